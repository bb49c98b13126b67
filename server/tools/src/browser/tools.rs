//! The browser's tools. Going somewhere is a fetch; acting on a page is asked about as an MCP server's tool is.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::Url;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::page::{Element, Page, TEXT_OF, expression, key_named};
use super::{Launch, nothing_is_open};
use crate::files::entries::staged_beside;
use crate::web::{address_for, part_from};
use crate::wording::counted;
use crate::{Access, Context, Definition, Effect, Family, Need, Picture, Reply, Tool, ToolError};

const MAX_WAIT_SECONDS: u32 = 120;

pub(crate) fn tools() -> Vec<Definition> {
    vec![
        Definition::of::<Start>(),
        Definition::of::<Close>(),
        Definition::of::<Tabs>(),
        Definition::of::<Navigate>(),
        Definition::of::<Text>(),
        Definition::of::<Snapshot>(),
        Definition::of::<Click>(),
        Definition::of::<Type>(),
        Definition::of::<Scroll>(),
        Definition::of::<Evaluate>(),
        Definition::of::<Wait>(),
        Definition::of::<Screenshot>(),
        Definition::of::<Pdf>(),
        Definition::of::<Console>(),
        Definition::of::<Network>(),
    ]
}

/// The current tab, which from now on goes by this call's rules.
fn page(context: &Context) -> Result<Page, ToolError> {
    let chromium = context.resources.runtime.browser.running().ok_or_else(nothing_is_open)?;
    chromium.border.go_by(context.fetch_rules());
    chromium.page()
}

fn acting(deed: String, context: &Context) -> [Need; 1] {
    let tabs = context.resources.runtime.browser.tabs();
    let url = tabs.into_iter().find(|tab| tab.current).map(|tab| tab.url).unwrap_or_default();
    [Need::Foreign(format!("{deed} at {url}"))]
}

fn element(number: Option<u64>, selector: Option<String>) -> Option<Element> {
    number.map(Element::Numbered).or(selector.map(Element::Selected))
}

fn named(number: Option<u64>, selector: Option<&String>) -> String {
    number.map(|id| format!("ref {id}")).or(selector.cloned()).unwrap_or_default()
}

fn is_host_and_port(text: &str) -> bool {
    text.split('/')
        .next()
        .and_then(|it| it.rsplit_once(':'))
        .is_some_and(|(_, port)| port.parse::<u16>().is_ok())
}

fn or_none(lines: &[String]) -> Effect {
    Effect::Answer(if lines.is_empty() { "There are none.".to_owned() } else { lines.join("\n") })
}

/// Where a new file is to go, and the consent that this needs.
fn new_file(path: &str, context: &Context) -> Result<(std::path::PathBuf, Need), ToolError> {
    let path = context.confine(path)?;
    match context.root.join(&path) {
        place if place.exists() => {
            Err(ToolError::Failed(format!("{path} exists already; choose another name")))
        }
        place => Ok((place, Need::Write { title: format!("Save the page as {path}"), paths: vec![path] })),
    }
}

fn save(place: &Path, bytes: &[u8]) -> Result<(), ToolError> {
    let mut staged = staged_beside(place).map_err(ToolError::failed)?;
    staged.write_all(bytes).map_err(ToolError::failed)?;
    staged.persist_noclobber(place).map(drop).map_err(ToolError::failed)
}

fn decoded(base64: &str) -> Result<Vec<u8>, ToolError> {
    BASE64_STANDARD.decode(base64).map_err(ToolError::failed)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Start {}

impl Tool for Start {
    const NAME: &'static str = "browser_launch";
    const DESCRIPTION: &'static str = "Start the browser with an empty tab. browser_navigate does so too.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Note;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (launch, runtime) = (Launch::of(context)?, context.resources.runtime.clone());
        Ok(Effect::act([], async move {
            let chromium = runtime.browser.launched(launch).await?;
            let page = if let Ok(page) = chromium.page() { page } else { chromium.open_tab().await? };
            Ok(page.settled().await)
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Close {}

impl Tool for Close {
    const NAME: &'static str = "browser_close";
    const DESCRIPTION: &'static str = "Close the browser. Its cookies and history go with it.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Note;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let runtime = context.resources.runtime.clone();
        Ok(Effect::act([], async move {
            Ok(if runtime.browser.close().await {
                "The browser is closed."
            } else {
                "No browser was running."
            }
            .to_owned())
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Tabs {
    /// The tab for the other tools to act on.
    switch: Option<u32>,
    /// The tab to close.
    close: Option<u32>,
}

impl Tool for Tabs {
    const NAME: &'static str = "browser_tabs";
    const DESCRIPTION: &'static str = "List the browser's tabs, switch to one or close one.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Note;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let chromium = context.resources.runtime.browser.running().ok_or_else(nothing_is_open)?;
        Ok(Effect::act([], async move {
            self.switch.map(|id| chromium.tabs.switch_to(id)).transpose()?;
            if let Some(id) = self.close {
                let target = chromium.tabs.with(id, |tab| tab.target.target_id.clone())?;
                chromium.cdp.order(None, "Target.closeTarget", json!({"targetId": target})).await?;
                chromium.tabs.until(|tabs| tabs.iter().all(|tab| tab.id != id)).await;
            }
            let lines: Vec<_> = chromium.tabs.list().iter().map(ToString::to_string).collect();
            Ok(if lines.is_empty() { "No tab is open.".to_owned() } else { lines.join("\n") })
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Navigate {
    /// An http or https address, or a file's path.
    url: String,
    /// True to keep the current tab as it is.
    #[serde(default)]
    new_tab: bool,
}

impl Tool for Navigate {
    const NAME: &'static str = "browser_navigate";
    const DESCRIPTION: &'static str =
        "Open a web page or a project's HTML file in a real browser, which runs its scripts.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Note;

    fn subject(&self) -> String {
        self.url.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let url = match self.url.contains("://") {
            true => address_for(Self::NAME, &self.url)?,
            false if is_host_and_port(&self.url) => address_for(Self::NAME, &format!("http://{}", self.url))?,
            false => {
                let place = context.root.join(&context.confine(&self.url)?);
                let problem =
                    "`url` is no file of the project's, and does not begin with http:// or https://";
                Url::from_file_path(&place)
                    .ok()
                    .filter(|_| place.is_file())
                    .ok_or_else(|| ToolError::invalid(Self::NAME, problem))?
            }
        };
        let (launch, runtime) = (Launch::of(context)?, context.resources.runtime.clone());
        Ok(Effect::act((url.scheme() != "file").then(|| Need::Fetch(url.clone())), async move {
            let chromium = runtime.browser.launched(launch).await?;
            chromium.border.agree_to(&url);
            chromium.border.admit(&url).await?;
            let page = match chromium.page() {
                Ok(page) if !self.new_tab => page,
                _ => chromium.open_tab().await?,
            };
            page.navigate(&url).await?;
            Ok(page.settled().await
                + &page.bad_status().map_or(String::new(), |status| format!("\n[{status}]")))
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Text {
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
struct Snapshot {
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
struct Click {
    /// The element's, from browser_snapshot.
    r#ref: Option<u64>,
    /// A CSS selector, in place of `ref`.
    selector: Option<String>,
    /// With `y`, a screenshot's pixel in place of an element.
    x: Option<f64>,
    /// From the top.
    y: Option<f64>,
}

impl Tool for Click {
    const NAME: &'static str = "browser_click";
    const DESCRIPTION: &'static str = "Click an element or a point of the browser's page.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.x
            .zip(self.y)
            .map_or_else(|| named(self.r#ref, self.selector.as_ref()), |(x, y)| format!("{x}, {y}"))
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (page, needs) = (page(context)?, acting(self.subject(), context));
        let target = element(self.r#ref, self.selector);
        if target.is_some() == self.x.zip(self.y).is_some() {
            return Err(ToolError::invalid(Self::NAME, "give `ref`, or `selector`, or `x` and `y`"));
        }
        Ok(Effect::act(needs, async move {
            let point = match &target {
                Some(element) => page.middle_of(element).await?,
                None => self.x.zip(self.y).unwrap_or_default(),
            };
            page.click(point).await?;
            Ok(page.settled().await)
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Type {
    /// The element's, from browser_snapshot.
    r#ref: Option<u64>,
    /// A CSS selector, in place of `ref`.
    selector: Option<String>,
    /// What to type, or the option to choose.
    text: Option<String>,
    /// A key to press after it, such as Enter, Tab or ArrowDown.
    key: Option<String>,
}

impl Tool for Type {
    const NAME: &'static str = "browser_type";
    const DESCRIPTION: &'static str =
        "Type into the browser's page: in place of a field's text, or else where the focus is.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        let parts = [
            Some(named(self.r#ref, self.selector.as_ref())),
            self.text.as_ref().map(|it| format!("{it:?}")),
            self.key.clone(),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ").trim().to_owned()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let key = self
            .key
            .as_deref()
            .map(key_named)
            .transpose()
            .map_err(|it| ToolError::invalid(Self::NAME, it))?;
        if self.text.is_none() && key.is_none() {
            return Err(ToolError::invalid(Self::NAME, "give `text`, `key` or both"));
        }
        let page = page(context)?;
        Ok(Effect::act(acting(self.subject(), context), async move {
            match (element(self.r#ref, self.selector), self.text) {
                (Some(element), text) => page.fill(&element, text.as_deref()).await?,
                (None, Some(text)) => page.insert(&text).await?,
                (None, None) => {}
            }
            if let Some(key) = key {
                page.press(key).await?;
            }
            Ok(page.settled().await)
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Scroll {
    /// Down, or up if negative.
    pixels: i32,
}

impl Tool for Scroll {
    const NAME: &'static str = "browser_scroll";
    const DESCRIPTION: &'static str = "Scroll the browser's page.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Note;

    fn subject(&self) -> String {
        self.pixels.to_string()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let page = page(context)?;
        Ok(Effect::act([], async move {
            page.scroll(self.pixels).await?;
            Ok(page.settled().await)
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Evaluate {
    /// It may use `await`.
    expression: String,
}

impl Tool for Evaluate {
    const NAME: &'static str = "browser_evaluate";
    const DESCRIPTION: &'static str = "Run JavaScript in the browser's page, and get its value.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.expression.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let page = page(context)?;
        Ok(Effect::act(acting(self.subject(), context), async move {
            Ok(page.evaluate(&self.expression).await?.to_string())
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Wait {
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
struct Screenshot {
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
            Ok(Reply { pictures: vec![picture], ..Reply::from("The screenshot was taken.".to_owned()) })
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Pdf {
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
        let (page, (place, need)) = (page(context)?, new_file(&self.path, context)?);
        Ok(Effect::act([need], async move {
            let bytes = decoded(&page.pdf().await?)?;
            save(&place, &bytes)?;
            Ok(format!("Saved {}: {}.", self.path, counted(bytes.len(), "byte")))
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Console {}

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
struct Network {}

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
