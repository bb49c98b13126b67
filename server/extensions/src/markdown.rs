//! Markdown that people write for a model: skills, commands and a project's instructions.

/// `text` with each line ending as `\n`.
pub fn with_plain_endings(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// A header's fields as editors read them in commands and rules, where they need not be YAML: `globs: *.ts` is not.
pub struct FrontMatter<'a> {
    header: &'a str,
    pub body: &'a str,
}

impl<'a> FrontMatter<'a> {
    /// `text` has plain endings. Without a header, it has no fields and is all body.
    pub fn of(text: &'a str) -> Self {
        let (header, body) = purlin_text::split_header(text).unwrap_or(("", text));
        Self { header, body: body.trim() }
    }

    /// On one line, with the indented lines and the items that follow it. A missing one is empty.
    pub fn field(&self, name: &str) -> String {
        let mut lines = self.header.lines();
        let first = lines.find_map(|line| {
            let (key, value) = line.split_once(':')?;
            key.trim_end().eq_ignore_ascii_case(name).then_some(value.trim())
        });
        let first = first.filter(|it| ![">", ">-", "|", "|-", "[]"].contains(it));
        let more = lines.take_while(|line| line.starts_with([' ', '\t']) || line.starts_with("- "));
        let text = first.into_iter().chain(more).map(str::trim).collect::<Vec<_>>().join(" ");
        let unquoted = |quote| text.trim().strip_prefix(quote)?.strip_suffix(quote);
        ['"', '\''].into_iter().find_map(unquoted).unwrap_or(text.trim()).to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_may_be_written_as_people_write_it() {
        for (header, expected) in [
            ("about: Use when: it's \"late\"", "Use when: it's \"late\""),
            ("globs: *.ts\nAbout : 'a b'", "a b"),
            ("about: >-\n  a\n\tb\nother: c", "a b"),
            ("about:\n- a\n- b", "- a - b"),
            ("about: []", ""),
            ("other:\n  about: a", ""),
        ] {
            let text = format!("---\n{header}\n---\n\nBody\n");
            let read = FrontMatter::of(&text);
            assert_eq!((read.field("about").as_str(), read.body), (expected, "Body"));
        }
    }
}
