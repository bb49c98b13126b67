//! Questions for a language's own server, which knows the types that the graph does not.

use purlin_text::Utf16Position;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::files::read_text;
use crate::{Access, Context, Effect, Family, Inquiry, Tool, ToolError};

/// A model counts columns badly, so it gives the name instead.
fn about(
    context: &Context,
    path: &str,
    (line, name): (u32, &str),
    inquiry: fn(Utf16Position) -> Inquiry,
) -> Result<Effect, ToolError> {
    let path = context.confine(path)?;
    let document = read_text(context, &path)?;
    let range =
        document.line_range(line).ok_or_else(|| ToolError::Failed(format!("{path} has no line {line}")))?;
    let (text, is_in_name) = (&document.text()[range.clone()], |it: char| it.is_alphanumeric() || it == '_');
    let is_whole =
        |at: &usize| !text[..*at].ends_with(is_in_name) && !text[at + name.len()..].starts_with(is_in_name);
    let start = text.match_indices(name).map(|(at, _)| at).find(is_whole).filter(|_| !name.is_empty());
    let start = start.ok_or_else(|| {
        ToolError::Failed(format!("`{name}` is not on line {line} of {path}: {}", text.trim()))
    })?;
    // In `store.Save` it is the last part that is meant.
    let last_part = name.rfind(['.', ':']).map_or(0, |at| at + 1);
    let position = document.utf16_position(range.start + start + last_part);
    Ok(Effect::Inquire(path, document, inquiry(position)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Hover {
    /// Relative to the project's root.
    path: String,
    /// Counted from 1.
    line: u32,
    /// The name as it is spelled on that line. Its first occurrence counts.
    name: String,
}

impl Tool for Hover {
    const NAME: &'static str = "lsp_hover";
    const DESCRIPTION: &'static str = "A name's type and documentation, from the language server.";
    const FAMILY: Family = Family::Search;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        format!("{} at {}:{}", self.name, self.path, self.line)
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        about(context, &self.path, (self.line, &self.name), Inquiry::Hover)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GoToDefinition {
    /// Relative to the project's root.
    path: String,
    /// Counted from 1.
    line: u32,
    /// The name as it is spelled on that line. Its first occurrence counts.
    name: String,
}

impl Tool for GoToDefinition {
    const NAME: &'static str = "lsp_definition";
    const DESCRIPTION: &'static str = "Where a name is defined, from the language server.";
    const FAMILY: Family = Family::Search;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        format!("{} at {}:{}", self.name, self.path, self.line)
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        about(context, &self.path, (self.line, &self.name), Inquiry::Definition)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct References {
    /// Relative to the project's root.
    path: String,
    /// Counted from 1.
    line: u32,
    /// The name as it is spelled on that line. Its first occurrence counts.
    name: String,
}

impl Tool for References {
    const NAME: &'static str = "lsp_references";
    const DESCRIPTION: &'static str = "The references to a name, from the language server.";
    const FAMILY: Family = Family::Search;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        format!("{} at {}:{}", self.name, self.path, self.line)
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        about(context, &self.path, (self.line, &self.name), Inquiry::References)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Format {
    /// Relative to the project's root.
    path: String,
}

impl Tool for Format {
    const NAME: &'static str = "lsp_format";
    const DESCRIPTION: &'static str = "Format a file with its language server.";
    const FAMILY: Family = Family::Files;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        self.path.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let path = context.confine(&self.path)?;
        let document = read_text(context, &path)?;
        Ok(Effect::Inquire(path, document, Inquiry::Format))
    }
}
