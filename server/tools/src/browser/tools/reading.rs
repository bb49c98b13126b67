//! What a page shows, and what it has said and asked for.

use std::io::Write;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::page;
use crate::browser::page::{TEXT_OF, expression};
use crate::files::NewFile;
use crate::web::part_from;
use crate::wording::counted;
use crate::{Access, Context, Effect, Family, Picture, Reply, Tool, ToolError};

const MAX_WAIT_SECONDS: u32 = 120;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Text {
    /// A CSS selector, for the text of one element.
    selector: Option<String>,
    /// Where to go on in a long page, as its last part said.
    offset: Option<usize>,
}

impl Tool for Text {
    const NAME: &'static str = "browser_text";
    const DESCRIPTION: &'static str = "Get the text that the browser's page shows.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.selector.clone().unwrap_or_default()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (page, redactor) = (page(context)?, context.redactor.clone());
        Ok(Effect::act([], async move {
            Ok(part_from(&redactor.redact(&page.text(self.selector).await?), self.offset.unwrap_or(0)))
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Snapshot {
    /// Where to go on in a long page, as its last part said.
    offset: Option<usize>,
}

impl Tool for Snapshot {
    const NAME: &'static str = "browser_snapshot";
    const DESCRIPTION: &'static str = "Get the accessibility tree of the browser's page, with a ref for \
        each element to click or type into.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (page, redactor) = (page(context)?, context.redactor.clone());
        Ok(Effect::act([], async move {
            Ok(part_from(&redactor.redact(&page.outline().await?), self.offset.unwrap_or(0)))
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Wait {
    /// What it must show.
    text: Option<String>,
    /// A CSS selector that must match.
    selector: Option<String>,
    /// How long to wait at most. The default is 10.
    seconds: Option<u32>,
}

impl Tool for Wait {
    const NAME: &'static str = "browser_wait";
    const DESCRIPTION: &'static str = "Wait until the browser's page has a text or an element.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Note;

    fn subject(&self) -> String {
        self.text.clone().or(self.selector.clone()).unwrap_or_default()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let seconds = self.seconds.unwrap_or(10);
        if seconds > MAX_WAIT_SECONDS || (self.text.is_none() && self.selector.is_none()) {
            return Err(ToolError::invalid(
                Self::NAME,
                format!("give `text` or `selector`, and at most {MAX_WAIT_SECONDS} `seconds`"),
            ));
        }
        let (selector, text) =
            (json!(self.selector.as_deref().unwrap_or(":root")), json!(self.text.as_deref().unwrap_or("")));
        let shows = format!("(it) => (\n{}).call(it).includes({text})", expression(TEXT_OF));
        let condition = format!("[...document.querySelectorAll({selector})].some({shows}\n)");
        let page = page(context)?;
        Ok(Effect::act([], async move {
            match page.wait_until(&condition, Duration::from_secs(seconds.into())).await? {
                true => Ok("It is there.".to_owned()),
                false => {
                    Err(ToolError::Failed(format!("{:?} did not appear within {seconds}s", self.subject())))
                }
            }
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Screenshot {
    /// True for more than the part that is in view.
    #[serde(default)]
    full_page: bool,
}

impl Tool for Screenshot {
    const NAME: &'static str = "browser_screenshot";
    const DESCRIPTION: &'static str = "Look at a picture of the browser's page.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Note;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let page = page(context)?;
        Ok(Effect::act([], async move {
            let picture = Picture {
                caption: "the browser's page".to_owned(),
                bytes: decoded(&page.screenshot(self.full_page).await?)?,
            };
            let caveat = if self.full_page { " A very long page is cut off at its end." } else { "" };
            Ok(Reply { pictures: vec![picture], ..Reply::from(format!("The screenshot was taken.{caveat}")) })
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Pdf {
    /// Relative to the project's root. It must not exist.
    path: String,
}

impl Tool for Pdf {
    const NAME: &'static str = "browser_pdf";
    const DESCRIPTION: &'static str = "Save the browser's page as a PDF file.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        self.path.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (page, file) = (page(context)?, NewFile::at(&self.path, context)?);
        Ok(Effect::act([file.need(format!("Save the page as {}", file.path))], async move {
            let bytes = decoded(&page.pdf().await?)?;
            let mut staged = file.stage().map_err(ToolError::failed)?;
            staged.write_all(&bytes).and_then(|()| file.keep(staged)).map_err(ToolError::failed)?;
            Ok(format!("Saved {}: {}.", self.path, counted(bytes.len(), "byte")))
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Console {}

impl Tool for Console {
    const NAME: &'static str = "browser_console";
    const DESCRIPTION: &'static str = "Get the latest console messages and errors of the browser's page.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        Ok(or_none(&page(context)?.console()))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Network {}

impl Tool for Network {
    const NAME: &'static str = "browser_network";
    const DESCRIPTION: &'static str = "Get the latest requests of the browser's page, and how each went.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        Ok(or_none(&page(context)?.network()))
    }
}

fn or_none(lines: &[String]) -> Effect {
    Effect::Answer(if lines.is_empty() { "There are none.".to_owned() } else { lines.join("\n") })
}

fn decoded(base64: &str) -> Result<Vec<u8>, ToolError> {
    BASE64_STANDARD.decode(base64).map_err(ToolError::failed)
}
