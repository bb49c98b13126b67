//! The values and exceptions of a page's scripts, as its console would show them.

use std::fmt;

use serde::Deserialize;
use serde_json::Value;

/// A value in the page.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Remote {
    pub r#type: String,
    pub subtype: Option<String>,
    pub value: Option<Value>,
    description: Option<String>,
    pub object_id: Option<String>,
    preview: Option<Preview>,
}

#[derive(Deserialize)]
struct Preview {
    properties: Vec<PreviewedProperty>,
}

#[derive(Deserialize)]
struct PreviewedProperty {
    name: String,
    #[serde(default)]
    value: String,
}

#[derive(Deserialize)]
pub(super) struct Thrown {
    text: String,
    exception: Option<Remote>,
}

impl fmt::Display for Remote {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.value, &self.preview, &self.description) {
            (Some(Value::String(text)), ..) => formatter.write_str(text),
            (Some(value), ..) => write!(formatter, "{value}"),
            (_, Some(preview), _) if self.subtype.as_deref() == Some("array") => {
                write!(
                    formatter,
                    "[{}]",
                    preview.properties.iter().map(|it| &*it.value).collect::<Vec<_>>().join(", ")
                )
            }
            (_, Some(preview), _) if self.subtype.is_none() => {
                let properties = preview.properties.iter().map(|it| format!("{}: {}", it.name, it.value));
                write!(formatter, "{{{}}}", properties.collect::<Vec<_>>().join(", "))
            }
            (.., Some(description)) => formatter.write_str(description),
            _ => formatter.write_str(if self.r#type == "object" { "null" } else { &self.r#type }),
        }
    }
}

impl fmt::Display for Thrown {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.exception {
            Some(exception) => exception.fmt(formatter),
            None => formatter.write_str(&self.text),
        }
    }
}

/// What `console.log` makes of its arguments, of which the first may have places such as `%s` for the others.
pub(super) fn printed(arguments: &[Remote]) -> String {
    let (mut rest, mut line) = (arguments.iter().skip(1), String::new());
    let first = arguments.first().map(Remote::to_string).unwrap_or_default();
    let is_pattern = arguments.len() > 1 && arguments[0].r#type == "string";
    let mut characters = first.chars().peekable();
    while let Some(character) = characters.next() {
        let is_place = |it: &char| *it == '%' || ("sdifoOc".contains(*it) && rest.len() > 0);
        match characters.next_if(|it| is_pattern && character == '%' && is_place(it)) {
            None | Some('%') => line.push(character),
            // A style has no text.
            Some(kind) => line.extend(rest.next().filter(|_| kind != 'c').map(Remote::to_string)),
        }
    }
    rest.fold(line, |line, argument| format!("{line} {argument}"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_places_in_a_console_message_are_filled_in() {
        for (arguments, line) in [
            (&["%s is %d%%", "a", "5", "more"][..], "a is 5% more"),
            (&["%cwarn%c: %o %s", "color: red", "", "%s"], "warn: %s %s"),
            (&["100%s %%"], "100%s %%"),
            (&["50% done", "now"], "50% done now"),
        ] {
            let remote = |it| serde_json::from_value(json!({"type": "string", "value": it})).unwrap();
            assert_eq!(printed(&Vec::from_iter(arguments.iter().map(remote))), line);
        }
    }
}
