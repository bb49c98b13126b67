//! The YAML between the `---` lines that open a SKILL.md.

use std::collections::BTreeMap;

use purlin_config::likely;
use purlin_text::split_header;
use yaml_rust2::parser::{Event, Parser};

use crate::with_plain_endings;

const MAX_NAME_BYTES: usize = 64;
const MAX_DESCRIPTION_BYTES: usize = 2000;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Header {
    pub name: String,
    pub description: String,
}

/// A skill whose own name is missing, or is more of a title, takes that of its `folder`.
pub(super) fn read(text: &str, folder: &str) -> Result<Header, String> {
    let text = with_plain_endings(text);
    let (header, body) =
        split_header(&text).ok_or("it does not open with a header between two `---` lines")?;
    let blank_lines = text[..text.len() - text.trim_start().len()].matches('\n').count();
    let fields = fields(header, blank_lines)?;
    let field = |key: &str| fields.get(key).map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "));
    let name = field("name")
        .into_iter()
        .chain([folder.to_owned()])
        .map(|it| it.to_lowercase())
        .find(|it| is_name(it));
    let name = name.ok_or(NAMING)?;
    match field("description").filter(|it| !it.is_empty()) {
        None => Err(match likely("description", fields.keys().map(String::as_str)) {
            Some(key) if key != "description" => format!("its header has no `description`, but a `{key}`"),
            _ => "its header has no `description`".to_owned(),
        }),
        Some(it) if it.len() > MAX_DESCRIPTION_BYTES => {
            Err(format!("its description has over {MAX_DESCRIPTION_BYTES} bytes"))
        }
        Some(_) if body.trim().is_empty() => Err("it has no instructions after its header".to_owned()),
        Some(description) => Ok(Header { name, description }),
    }
}

pub(super) const NAMING: &str =
    "a skill's name has at most 64 small letters, digits, hyphens and underscores";

pub(super) fn is_name(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len())
        && name.starts_with(char::is_alphanumeric)
        && name.chars().all(|it| (it.is_alphanumeric() && !it.is_uppercase()) || "-_".contains(it))
}

/// The texts at the top, under their keys in lower case. It goes by events, so that no alias is ever expanded.
fn fields(header: &str, lines_before: usize) -> Result<BTreeMap<String, String>, String> {
    let (mut parser, mut depth) = (Parser::new_from_str(header), 0);
    let (mut fields, mut key) = (BTreeMap::new(), None::<String>);
    loop {
        let (event, marker) = parser.next_token().map_err(|error| {
            let line = error.marker().line() + lines_before;
            format!("its header is not YAML at line {line}: {}. Quote a value that has a colon", error.info())
        })?;
        let line = marker.line() + lines_before;
        let text = match event {
            Event::DocumentEnd | Event::StreamEnd => return Ok(fields),
            Event::SequenceStart(..) if depth == 0 => {
                return Err(format!("its header is a list at line {line}, where `description:` should be"));
            }
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                depth += 1;
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => {
                depth -= 1;
                String::new()
            }
            Event::Scalar(text, ..) => text,
            Event::Alias(_) => String::new(),
            _ => continue,
        };
        if depth != 1 {
            continue;
        }
        match key.take() {
            Some(key)
                if ["name", "description"].contains(&&*key)
                    && fields.get(&key).is_some_and(|it| *it != text) =>
            {
                return Err(format!("its header has a second `{key}` at line {line}"));
            }
            Some(key) => _ = fields.insert(key, text),
            None => key = Some(text.to_lowercase()),
        }
    }
}

#[cfg(test)]
mod fuzz;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_may_be_written_as_people_write_it() {
        for text in [
            "---\nname: ship\ndescription: Ship it now\n---\nGo.",
            "\r\n--- \r\nName: Ship\r\ntools: [a, {name: b}]\r\nDescription: >-\r\n  Ship it\r\n  now\r\n---\r\nGo.",
            "---\rdescription: Ship it now\r---\rGo.",
            "---\nname: Ship It!\nmetadata:\n  description: no\ndescription: \"Ship it now\" # yes\n---\nGo.",
        ] {
            assert_eq!(
                read(text, "ship"),
                Ok(Header { name: "ship".into(), description: "Ship it now".into() })
            );
        }
    }

    #[test]
    fn a_fault_is_named() {
        for (text, fault) in [
            ("Go.", "does not open"),
            ("---\ndescription: a\nGo.", "does not open"),
            ("\n---\nname: a\ndescription: Use when: x\n---\nGo.", "not YAML at line 4"),
            ("---\nname: a\ndescription:\n---\nGo.", "no `description`"),
            ("---\ndescription: [a]\n---\nGo.", "no `description`"),
            ("---\ndescripton: a\n---\nGo.", "but a `descripton`"),
            ("---\ndescription: a\nDescription: b\n---\nGo.", "a second `description` at line 3"),
            ("---\n- description\n- a\n---\nGo.", "is a list at line 2"),
            ("---\ndescription: a\n---\n", "no instructions"),
        ] {
            assert!(read(text, "a").unwrap_err().contains(fault), "{text:?}: {:?}", read(text, "a"));
        }
        assert_eq!(read("---\ndescription: a\n---\nGo.", "a b"), Err(NAMING.to_owned()));
    }
}
