//! A tool that an MCP server or a plugin describes, and what it answers. Both use MCP's shapes.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use purlin_text::one_line;
use purlin_tools::{Access, Call, Context, Definition, Effect, Family, Need, Picture, Reply, ToolError};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::trust::digest;

/// Every provider takes a tool's name of this length, in letters, digits, `_` and `-`.
const MAX_NAME_BYTES: usize = 64;
const MAX_DESCRIPTION_BYTES: usize = 4000;
const MAX_PICTURES: usize = 4;

pub(crate) type Arguments = Map<String, Value>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Offer {
    pub name: String,
    pub description: Option<String>,
    input_schema: Map<String, Value>,
    annotations: Option<Annotations>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Annotations {
    read_only_hint: Option<bool>,
}

impl Offer {
    /// By its own word.
    pub fn access(&self) -> Access {
        match self.annotations {
            Some(Annotations { read_only_hint: Some(true) }) => Access::Read,
            _ => Access::Change,
        }
    }

    /// As the tool `name`, whose calls `prepare` prepares.
    pub fn definition(
        &self,
        name: String,
        prepare: impl Fn(Arguments, &mut Context) -> Result<Effect, ToolError> + Clone + Send + Sync + 'static,
    ) -> Definition {
        let (mut schema, access) = (self.input_schema.clone(), self.access());
        schema.remove("$schema");
        schema.insert("type".to_owned(), "object".into());
        schema.entry("properties").or_insert_with(|| Map::new().into());
        let description = one_line(self.description.as_deref().unwrap_or(&self.name), MAX_DESCRIPTION_BYTES);
        let parse = {
            let name = name.clone();
            move |json: &str| call(&name, access, json, prepare.clone())
        };
        Definition::new((name, description), (Family::Foreign, access), schema.into(), parse)
    }
}

/// Whoever offers the tool checks its arguments.
pub(crate) fn call(
    name: &str,
    access: Access,
    json: &str,
    prepare: impl FnOnce(Arguments, &mut Context) -> Result<Effect, ToolError> + Send + 'static,
) -> serde_json::Result<Call> {
    let arguments: Arguments = serde_json::from_str(json)?;
    let subject = if arguments.is_empty() { String::new() } else { one_line(json, 200) };
    Ok(Call::new(name, access, subject, |context| prepare(arguments, context)))
}

pub(crate) fn silent(time_limit: Duration) -> String {
    format!("did not answer within {time_limit:?}; `mcp.timeout` sets that in seconds")
}

pub(crate) fn consent_to(arguments: &Arguments) -> Need {
    Need::Foreign(Value::from(arguments.clone()).to_string())
}

/// `name` as a part of a tool's name, in at most `limit` bytes. One that is cut ends in a digest, so that two
/// names stay two.
pub(crate) fn fitted(name: &str, limit: usize) -> String {
    let plain = name.replace(|it: char| !it.is_ascii_alphanumeric() && it != '-', "_");
    if plain.len() <= limit {
        return plain;
    }
    format!("{}_{}", &plain[..limit - 7], &digest(name)[..6])
}

pub(crate) fn with_prefix(prefix: &str, name: &str) -> String {
    format!("{prefix}{}", fitted(name, MAX_NAME_BYTES - prefix.len()))
}

pub(crate) fn is_a_tool_name(name: &str) -> bool {
    name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_') && fitted(name, MAX_NAME_BYTES) == name
}

/// The result of a call.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Outcome {
    pub content: Vec<Content>,
    pub structured_content: Option<Value>,
    pub is_error: Option<bool>,
}

/// A block of any type, or the contents of a resource.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Content {
    text: Option<String>,
    #[serde(alias = "blob")]
    data: Option<String>,
    mime_type: Option<String>,
    uri: Option<String>,
    resource: Option<Box<Content>>,
}

impl Outcome {
    pub fn into_reply(self, tool: &str) -> Reply {
        let (mut lines, mut pictures) = (Vec::new(), Vec::new());
        for mut block in self.content {
            let Content { text, data, mime_type, uri, .. } = block.resource.take().map_or(block, |it| *it);
            let kind = mime_type.unwrap_or_else(|| "unknown".to_owned());
            let is_wanted = kind.starts_with("image/") && pictures.len() < MAX_PICTURES;
            match (text, data, uri) {
                (Some(text), ..) => lines.push(text),
                (_, Some(data), _) if is_wanted && let Ok(bytes) = BASE64_STANDARD.decode(&data) => {
                    pictures.push(Picture { caption: format!("a picture from {tool}"), bytes });
                    lines.push("[a picture]".to_owned());
                }
                (_, Some(_), _) if kind.starts_with("image/") && !is_wanted => {
                    lines.push(format!("[a picture, not shown: a result may have {MAX_PICTURES}]"));
                }
                (_, None, Some(uri)) => lines.push(format!("[the resource {uri}]")),
                _ => lines.push(format!("[content of type {kind}, which cannot be shown]")),
            }
        }
        if lines.is_empty() {
            lines.push(self.structured_content.map_or("[no result]".to_owned(), |it| it.to_string()));
        }
        let failure = (self.is_error == Some(true)).then(|| format!("{tool} reported an error"));
        lines.extend(failure.iter().map(|failure| format!("[{failure}]")));
        Reply { pictures, failure, ..Reply::from(lines.join("\n")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_becomes_one_that_providers_take() {
        let long = "a".repeat(80);
        let names = ["files.read", "größe", &format!("{long}1"), &format!("{long}2")]
            .map(|it| with_prefix("mcp__s__", it));
        assert_eq!(names[..2], ["mcp__s__files_read", "mcp__s__gr__e"]);
        assert!(names.iter().all(|name| is_a_tool_name(name)) && names[2] != names[3]);
    }
}
