//! Cutting text short between tokens. Half of a key would no longer look like one, and so escape redaction.

/// The start of `text`, of at most `limit` bytes.
pub fn head(text: &str, limit: usize) -> &str {
    match text.split_at(text.floor_char_boundary(limit)) {
        (kept, cut) if cut.starts_with(is_in_token) => kept.trim_end_matches(is_in_token),
        (kept, _) => kept,
    }
}

/// The end of `text`, of at most `limit` bytes.
pub fn tail(text: &str, limit: usize) -> &str {
    match text.split_at(text.ceil_char_boundary(text.len().saturating_sub(limit))) {
        (cut, kept) if cut.ends_with(is_in_token) => kept.trim_start_matches(is_in_token),
        (_, kept) => kept,
    }
}

fn is_in_token(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_-+/.:@".contains(character)
}

/// The start of `text`, with each run of white space as one space.
pub fn one_line(text: &str, max_bytes: usize) -> String {
    let kept = head(text, max_bytes);
    kept.split_whitespace().collect::<Vec<_>>().join(" ") + if kept.len() < text.len() { "…" } else { "" }
}

/// A Markdown file's header with its two `---` lines, and the body.
pub fn split_header(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let mut lines = text.split_inclusive('\n');
    let mut length = lines.next().filter(|first| first.trim_end() == "---")?.len();
    lines.find(|line| {
        length += line.len();
        line.trim_end() == "---"
    })?;
    Some(text.split_at(length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_kept_whole_or_not_at_all() {
        assert_eq!((head("é sk-12345 b", 8), head("é sk-12345 b", 11)), ("é ", "é sk-12345"));
        assert_eq!((tail("a sk-12345 é", 8), tail("short", 99)), (" é", "short"));
    }
}
