//! Tool calls that a model printed as text, because its server has no parser for its format.
//!
//! A model also writes such text to show what a call looks like. So a call counts only at the very end of a
//! reply, where the model would wait for its result, and never after words that announce an example.

use serde_json::{Map, Value};

use crate::{ToolCall, ToolDefinition};

const EXAMPLE_WORDS: [&str; 9] =
    ["example", "e.g.", "for instance", "would", "could", "you can", "like this", "look like", "looks like"];

/// The reply's other text, and its calls. Each must name a tool that was offered.
pub(crate) fn calls_in(text: &str, tools: &[ToolDefinition]) -> Option<(String, Vec<ToolCall>)> {
    let (mut rest, mut calls) = (text.trim(), Vec::new());
    while let Some((before, found)) = last_block(rest, tools) {
        calls.extend(found.into_iter().rev());
        rest = before.trim_end();
    }
    calls.reverse();
    let lead = rest.rsplit("\n\n").next().unwrap_or_default().to_lowercase();
    let is_quoted =
        rest.matches("```").count() % 2 == 1 || EXAMPLE_WORDS.iter().any(|word| lead.contains(word));
    (!calls.is_empty() && !is_quoted).then(|| (rest.to_owned(), calls))
}

/// What stands before the calls that `text` ends with, and those calls.
fn last_block<'t>(text: &'t str, tools: &[ToolDefinition]) -> Option<(&'t str, Vec<ToolCall>)> {
    let (before, inside) = if let Some(open) = text.strip_suffix("</tool_call>") {
        open.rsplit_once("<tool_call>")?
    } else if let Some(open) = text.strip_suffix("```") {
        let (before, fenced) = open
            .rsplit_once("\n```")
            .filter(|it| !it.1.is_empty())
            .or_else(|| Some(("", open.strip_prefix("```")?)))?;
        (before, fenced.trim_start_matches(|it: char| it.is_alphabetic() || it == '_'))
    } else if text.ends_with("</function>") {
        text.split_at(text.rfind("<function=")?)
    } else {
        text.split_at(if text.starts_with(['{', '[']) { 0 } else { text.find("\n{")? })
    };
    let calls = from_tags(inside.trim(), tools).map(|call| vec![call]).or_else(|| from_json(inside))?;
    let is_offered = |call: &ToolCall| tools.iter().any(|tool| tool.name == call.name);
    (!calls.is_empty() && calls.iter().all(is_offered)).then_some((before, calls))
}

fn from_json(text: &str) -> Option<Vec<ToolCall>> {
    let values: Vec<Value> =
        serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>().ok()?;
    let objects =
        values.iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let call = |object: &Value| {
        let object = object.get("function").unwrap_or(object);
        // With a description it is a tool's definition.
        let arguments = object
            .get("arguments")
            .or(object.get("parameters"))
            .filter(|_| object.get("description").is_none())?;
        let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned);
        Some(ToolCall { id: String::new(), name: object["name"].as_str()?.to_owned(), arguments })
    };
    objects.map(call).collect()
}

/// Qwen's form, in which only the tool's schema says whether a value is text.
fn from_tags(text: &str, tools: &[ToolDefinition]) -> Option<ToolCall> {
    let (name, body) = text.strip_prefix("<function=")?.strip_suffix("</function>")?.split_once('>')?;
    // This is then a call that another one quotes, with the end of that.
    let ends_a_call =
        |(at, _)| body[..at].trim().is_empty() || body[..at].trim_end().ends_with("</parameter>");
    if body.match_indices("</function>").any(ends_a_call) {
        return None;
    }
    let schema = &tools.iter().find(|tool| tool.name == name)?.parameters["properties"];
    let mut arguments = Map::new();
    for parameter in body.split("<parameter=").skip(1) {
        let (key, value) = parameter.trim_end().strip_suffix("</parameter>")?.split_once('>')?;
        let value = value.strip_prefix('\n').unwrap_or(value);
        let value = value.strip_suffix('\n').unwrap_or(value);
        let typed = serde_json::from_str(value).ok().filter(|_| schema[key]["type"] != "string");
        arguments.insert(key.to_owned(), typed.unwrap_or_else(|| value.into()));
    }
    Some(ToolCall {
        id: String::new(),
        name: name.to_owned(),
        arguments: Value::Object(arguments).to_string(),
    })
}

#[cfg(test)]
mod tests;
