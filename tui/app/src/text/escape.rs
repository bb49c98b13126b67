//! Keeping other people's text from acting on a terminal.

/// Text from a file, a model or a command, made safe to print. Lines and tabs are kept.
pub fn plain(text: &str) -> String {
    escape(&text.replace("\r\n", "\n"), &['\n', '\t'])
}

/// Like [`plain`], for text that must stay on one line.
pub fn plain_line(text: &str) -> String {
    escape(text, &['\t'])
}

/// Escapes rather than drops, so that an approval never hides a part of what it allows.
fn escape(text: &str, kept: &[char]) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders_text = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders_text || (character.is_control() && !kept.contains(&character)) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_become_visible_text() {
        assert_eq!(plain("é\t\u{1b}[2J\r\nrm\rls\u{202e}"), "é\t\\u{1b}[2J\nrm\\rls\\u{202e}");
        assert_eq!(plain_line("a\nb"), "a\\nb");
    }
}
