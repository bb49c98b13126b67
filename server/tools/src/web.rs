//! The `web_fetch` tool.

mod address;
mod request;

use reqwest::Url;
use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use address::{Resolver, is_public, system_resolver};
pub(crate) use request::{Response, get};

use crate::tool::{Context, Effect};
use crate::{Access, Family, Tool, ToolError};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct WebFetch {
    /// An http or https address.
    url: String,
    /// Where to go on in a long page, as its last part said.
    offset: Option<usize>,
}

impl Tool for WebFetch {
    const NAME: &'static str = "web_fetch";
    const DESCRIPTION: &'static str = "Get a web page as text.";
    const FAMILY: Family = Family::Web;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.url.clone()
    }

    fn prepare(self, _context: &mut Context) -> Result<Effect, ToolError> {
        let invalid = |problem| ToolError::InvalidArguments { tool: Self::NAME, problem };
        let url =
            Url::parse(self.url.trim()).map_err(|error| invalid(format!("`url` is no address: {error}")))?;
        Ok(Effect::Fetch(url, self.offset.unwrap_or(0)))
    }
}
