//! One word of a shell line, as far as it is known before the shell runs.

use tree_sitter::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    Literal,
    /// It has a wildcard, and so stands for the files that match.
    Pattern,
    /// It has a variable, a substitution or braces, and so may stand for any words or none.
    Computed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Word {
    /// Without its quotes and escapes. What is computed stands as it was written.
    pub text: String,
    pub certainty: Certainty,
    /// How many bytes at the start of `text` are sure.
    pub sure_start: usize,
    /// And at its end.
    pub sure_end: usize,
}

impl Word {
    pub fn literal(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            certainty: Certainty::Literal,
            sure_start: text.len(),
            sure_end: text.len(),
        }
    }

    /// Stands for words that the line does not show.
    pub fn unknown() -> Self {
        Self { text: "…".to_owned(), certainty: Certainty::Computed, sure_start: 0, sure_end: 0 }
    }

    pub fn of(node: Node, source: &str) -> Self {
        let mut word = Self::literal("");
        word.read(node, source);
        let braces =
            word.text.find('{').filter(|_| node.kind() == "concatenation" && is_brace_list(node, source));
        if let Some(start) = braces {
            (word.certainty, word.sure_start, word.sure_end) =
                (Certainty::Computed, word.sure_start.min(start), 0);
        }
        word
    }

    pub fn is_literal(&self) -> bool {
        self.certainty == Certainty::Literal
    }

    /// As the name of a program, without its folder.
    pub fn program(&self) -> Option<&str> {
        let name = self.text.rsplit('/').next()?;
        (self.is_literal() || name.len() < self.sure_end).then_some(name)
    }

    pub fn append(&mut self, other: &Self) {
        if self.is_literal() {
            self.sure_start += other.sure_start;
        }
        self.sure_end = other.sure_end + if other.is_literal() { self.sure_end } else { 0 };
        self.certainty = self.certainty.max(other.certainty);
        self.text += &other.text;
    }

    fn push(&mut self, text: &str, certainty: Certainty) {
        let sure = if certainty == Certainty::Literal { text.len() } else { 0 };
        self.append(&Self { text: text.to_owned(), certainty, sure_start: sure, sure_end: sure });
    }

    fn read(&mut self, node: Node, source: &str) {
        let text = &source[node.byte_range()];
        let inside = |opening: usize| text.get(opening..text.len().saturating_sub(1)).unwrap_or_default();
        match node.kind() {
            "word" | "number" | "variable_name" | "extglob_pattern" => self.unescape(text, None),
            "raw_string" => self.push(inside(1), Certainty::Literal),
            "ansi_c_string" if !text.contains('\\') => self.push(inside(2), Certainty::Literal),
            "string" => {
                let (mut from, end) = (node.start_byte() + 1, node.end_byte() - 1);
                for part in
                    node.named_children(&mut node.walk()).filter(|part| part.kind() != "string_content")
                {
                    self.unescape(source.get(from..part.start_byte()).unwrap_or_default(), Some("$`\"\\\n"));
                    self.push(&source[part.byte_range()], Certainty::Computed);
                    from = part.end_byte();
                }
                self.unescape(source.get(from..end).unwrap_or_default(), Some("$`\"\\\n"));
            }
            "concatenation" | "command_name" | "variable_assignment" => {
                node.children(&mut node.walk()).for_each(|part| self.read(part, source));
            }
            _ if !node.is_named() && text != "$" => self.push(text, Certainty::Literal),
            _ => self.push(text, Certainty::Computed),
        }
    }

    /// Within double quotes, only the `escapable` characters lose a backslash, and none is a wildcard.
    fn unescape(&mut self, text: &str, escapable: Option<&str>) {
        let mut characters = text.chars().peekable();
        while let Some(character) = characters.next() {
            let escaped =
                characters.next_if(|it| character == '\\' && escapable.is_none_or(|all| all.contains(*it)));
            let is_wild = escaped.is_none() && escapable.is_none() && "*?[".contains(character);
            if escaped != Some('\n') {
                let certainty = if is_wild { Certainty::Pattern } else { Certainty::Literal };
                self.push(escaped.unwrap_or(character).encode_utf8(&mut [0; 4]), certainty);
            }
        }
    }
}

/// `{a,b}` or `{a..z}`, outside quotes.
fn is_brace_list(node: Node, source: &str) -> bool {
    let mut cursor = node.walk();
    let bare: String = node
        .children(&mut cursor)
        .filter(|it| it.kind() == "word")
        .map(|it| &source[it.byte_range()])
        .collect();
    bare.split_once('{')
        .is_some_and(|(_, rest)| rest.contains('}') && (rest.contains(',') || rest.contains("..")))
}
