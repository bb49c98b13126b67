//! Splitting text into tokens without parsing it, for what must be known of every file.

use unicode_ident::{is_xid_continue, is_xid_start};

/// Strings inside the holes of strings are followed this far.
const MAX_STRING_DEPTH: usize = 32;

/// Words, strings, directives and single marks, each with its offset. Comments are left out, and so
/// is the `@` of a word.
pub fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at;
            let first = *bytes.get(at)?;
            at += 1;
            match (first, bytes.get(at)) {
                (b' ' | b'\t' | b'\r' | b'\n', _) => continue,
                (b'/', Some(b'/')) => {
                    at = line_end(bytes, at);
                    continue;
                }
                (b'/', Some(b'*')) => {
                    at = memchr::memmem::find(&bytes[at + 1..], b"*/").map_or(bytes.len(), |it| at + it + 3);
                    continue;
                }
                (b'#', _) => at = line_end(bytes, at),
                (b'"' | b'\'' | b'$', _) | (b'@', Some(b'"' | b'$')) => at = string_end(bytes, start, 0),
                (b'@', _) => continue,
                (b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | 0x80.., _) => {
                    at = start + word_length(&text[start..]);
                    if at == start {
                        at += text[start..].chars().next().map_or(1, char::len_utf8);
                        continue;
                    }
                }
                _ => {}
            }
            return Some((start, &text[start..at]));
        }
    })
}

pub fn word_length(text: &str) -> usize {
    let is_plain = |it: &u8| it.is_ascii_alphanumeric() || *it == b'_';
    let plain = text.as_bytes().iter().position(|it| !is_plain(it)).unwrap_or(text.len());
    match text.as_bytes().get(plain) {
        Some(0x80..) => text.find(|it| !is_xid_continue(it)).unwrap_or(text.len()),
        _ => plain,
    }
}

pub fn is_word(token: &str) -> bool {
    token.starts_with(|first| first == '_' || is_xid_start(first))
}

fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |it| from + it)
}

/// A string that lacks its end stops with its line, unless it may have several.
fn string_end(bytes: &[u8], start: usize, depth: usize) -> usize {
    let run = |from: usize, of: &[u8]| bytes[from..].iter().take_while(|it| of.contains(it)).count();
    let prefix = &bytes[start..start + run(start, b"$@")];
    let mut at = start + prefix.len();
    let Some(&quote @ (b'"' | b'\'')) = bytes.get(at) else { return at };
    let (is_verbatim, quotes) = (prefix.contains(&b'@'), run(at, b"\""));
    if quotes >= 3 && !is_verbatim {
        let closing = memchr::memmem::find(&bytes[at + quotes..], &bytes[at..at + quotes]);
        return closing.map_or(bytes.len(), |it| at + it + 2 * quotes);
    }
    let mut holes = 0usize;
    at += 1;
    while let Some(&byte) = bytes.get(at) {
        let is_doubled = bytes.get(at + 1) == Some(&byte);
        match byte {
            b'"' | b'\'' | b'$' | b'@' if holes > 0 && depth < MAX_STRING_DEPTH => {
                at = string_end(bytes, at, depth + 1) - 1;
            }
            b'{' if holes == 0 && is_doubled => at += 1,
            b'{' if prefix.contains(&b'$') => holes += 1,
            b'}' => holes = holes.saturating_sub(1),
            b'\\' if !is_verbatim => at += 1,
            b'"' if is_verbatim && is_doubled => at += 1,
            b'\n' if !is_verbatim && holes == 0 => return at,
            _ if byte == quote => return at + 1,
            _ => {}
        }
        at += 1;
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_and_comments_hide_what_they_hold() {
        let text = r##"a /* b */ @"c""\" $"{d("}")}" '"' """e"f""" @größe 😀 // g
            #if h
            "i"##;
        let found: Vec<_> = tokens(text).map(|it| it.1).collect();
        let strings = [r#"@"c""\""#, r#"$"{d("}")}""#, r#"'"'"#, r#""""e"f""""#];
        assert_eq!(found, [&["a"], &strings[..], &["größe", "#if h", "\"i"]].concat());
    }
}
