//! What a file's tokens say without a parse: its package, its classes, and where its bodies are.

use std::ops::Range;

use memchr::{memchr, memmem};
use purlin_graph::facts::Name;
use rustc_hash::FxHashSet;

/// Words, comments, literals and single marks, each with its offset.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 128..);
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let mut start = end;
        while bytes.get(start)?.is_ascii_whitespace() {
            start += 1;
        }
        let rest = &bytes[start..];
        let length = match rest {
            [b'/', b'/', ..] => memchr(b'\n', rest),
            [b'/', b'*', inside @ ..] => memmem::find(inside, b"*/").map(|at| at + 4),
            [b'"', b'"', b'"', ..] => quoted(rest, &rest[..3]),
            [b'"' | b'\'', ..] => quoted(rest, &rest[..1]),
            _ if is_in_word(rest[0]) => rest.iter().position(|byte| !is_in_word(*byte)),
            _ => Some(1),
        };
        end = start + length.unwrap_or(rest.len());
        Some((start, text.get(start..end)?))
    })
}

fn quoted(literal: &[u8], quote: &[u8]) -> Option<usize> {
    let mut at = quote.len();
    loop {
        match literal.get(at)? {
            b'\\' => at += 2,
            b'\n' if quote.len() == 1 => return Some(at),
            _ if literal[at..].starts_with(quote) => return Some(at + quote.len()),
            _ => at += 1,
        }
    }
}

fn is_comment(token: &str) -> bool {
    token.len() > 1 && token.starts_with('/')
}

/// The tokens outside comments. Gradle's scripts are near enough to Java for this.
pub fn code(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).map(|(_, token)| token).filter(|token| !is_comment(token))
}

fn starts_class(token: &str) -> bool {
    matches!(token, "class" | "interface" | "enum" | "record")
}

pub fn package(text: &str) -> String {
    let mut header = code(text).skip_while(|token| !matches!(*token, "package" | "import" | "{"));
    match header.next() {
        Some("package") => header.take_while(|token| !matches!(*token, ";" | "import" | "{")).collect(),
        _ => String::new(),
    }
}

/// `None` when the braces do not match.
pub fn top_level_classes(text: &str) -> Option<FxHashSet<Name>> {
    let (mut names, mut depth, mut previous) = (FxHashSet::default(), 0_usize, "");
    for token in code(text) {
        match token {
            "{" => depth += 1,
            "}" => depth = depth.checked_sub(1)?,
            _ if depth == 0 && starts_class(previous) => drop(names.insert(token.into())),
            _ => {}
        }
        previous = token;
    }
    (depth == 0).then_some(names)
}

/// Whether the header of some named class spells `name` after `extends` or `implements`.
pub fn may_extend(text: &str, name: &str) -> bool {
    let (mut is_in_header, mut is_in_supertypes, mut previous) = (false, false, "");
    code(text).any(|token| {
        match token {
            "{" | ";" => (is_in_header, is_in_supertypes) = (false, false),
            "extends" | "implements" => is_in_supertypes = is_in_header,
            _ => is_in_header |= starts_class(token) && previous != ".",
        }
        previous = token;
        is_in_supertypes && token == name
    })
}

/// The text without its block comments and without whatever lies in braces other than a class's.
pub fn outline_ranges(text: &str) -> Vec<Range<usize>> {
    let (mut ranges, mut kept_from) = (Vec::new(), 0);
    let (mut is_in_header, mut parentheses, mut previous) = (false, 0, "");
    let mut tokens = tokens(text);
    while let Some((at, token)) = tokens.next() {
        let mut skipped = at..at;
        match token {
            "(" => parentheses += 1,
            ")" => parentheses -= 1,
            ";" | "}" => is_in_header = false,
            "{" if is_in_header && parentheses == 0 => is_in_header = false,
            "{" => {
                let mut depth = 1;
                let closing = tokens.find(|(_, token)| {
                    depth += i32::from(*token == "{") - i32::from(*token == "}");
                    depth == 0
                });
                skipped = at + 1..closing.map_or(at + 1, |(end, _)| end);
            }
            _ if token.starts_with("/*") && text[..at].ends_with([' ', '\n']) => skipped.end += token.len(),
            _ => is_in_header |= starts_class(token) && previous != "." && parentheses == 0,
        }
        if !skipped.is_empty() {
            ranges.push(kept_from..skipped.start);
            kept_from = skipped.end;
        }
        previous = token;
    }
    ranges.push(kept_from..text.len());
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outline_keeps_nested_classes_and_drops_bodies() {
        let text =
            r#"class A { /** Doc. */ int f() { return "}".length() + '{'; } enum B { C { int d; } } }"#;
        let outline: String = outline_ranges(text).into_iter().map(|range| &text[range]).collect();
        assert_eq!(outline, "class A {  int f() {} enum B { C {} } }");
    }
}
