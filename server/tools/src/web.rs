//! The tools that reach the web.

mod address;
pub(crate) mod download;
mod html;
mod request;
mod rules;
pub(crate) mod search;

use reqwest::Url;
use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use address::{Resolver, is_public, system_resolver};
pub(crate) use request::{Response, get};
pub use request::{client_builder, innermost_cause, json_from};
pub use rules::FetchRules;
pub(crate) use rules::unfetched;

use crate::{Access, Context, Effect, Family, Tool, ToolError};

pub(crate) const MAX_REDIRECTS: usize = 10;
const PART_BYTES: usize = 30_000;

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
        Ok(Effect::Fetch(address_for(Self::NAME, &self.url)?, self.offset.unwrap_or(0)))
    }
}

pub(crate) fn address_for(tool: &str, url: &str) -> Result<Url, ToolError> {
    Url::parse(url.trim()).map_err(|error| ToolError::invalid(tool, format!("`url` is no address: {error}")))
}

/// As much of a long text as one result holds.
pub(crate) fn part_from(text: &str, offset: usize) -> String {
    let start = text.floor_char_boundary(offset);
    match text.floor_char_boundary(start + PART_BYTES) {
        _ if text[start..].trim().is_empty() => "[there is no text]".to_owned(),
        end if end == text.len() => text[start..].to_owned(),
        end => format!(
            "{}\n[bytes {start} to {end} of {}; read on with offset {end}]",
            &text[start..end],
            text.len()
        ),
    }
}
