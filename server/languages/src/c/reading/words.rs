//! Valid code that the grammars do not know, and that one token gives away.

use super::respelling::{Reason, Respelling};
use super::tokens::Class;

impl Respelling<'_, '_> {
    /// Words that are keywords to the grammar alone, or that it lacks.
    pub(super) fn respell_words(&mut self) {
        for (index, token) in self.at.tokens.iter().enumerate() {
            match token.text {
                "_Bool" => self.write(index, "int"),
                "__restrict" | "__restrict__" | "_Nullable" | "_Nonnull" | "_Complex" => {
                    self.write(index, "")
                }
                // The grammar has no `typename A::B()`, and needs the keyword nowhere else before such a name.
                "typename" if self.is_cpp && self.is_qualified(index + 1) => self.write(index, ""),
                ">" if self.at.before(index) == "operator" && self.at.text(index + 1) == ">" => {
                    self.write(index, "<");
                    self.write(index + 1, "<");
                }
                // It takes no comma here.
                "decltype" if self.is_cpp => {
                    let last = self.at.split(self.at.inside(index + 1), true).pop();
                    self.set_aside(index + 2..last.map_or(0, |it| it.start), Reason::Decoration);
                }
                "switch" if self.at.text(self.at.after(index + 1)) != "{" => self.write(index, "if"),
                // It takes no default for a pointer without a name.
                "*" | "&"
                    if self.is_cpp
                        && self.at.text(index + 1) == "="
                        && !matches!(self.at.before(index), "[" | "operator" | ")" | "const") =>
                {
                    self.write_after(index, b'_');
                }
                "new" if self.is_cpp && self.at.before(index) != "operator" => {
                    let end = (index..index + 32)
                        .find(|it| matches!(self.at.text(*it), "(" | "[" | "{" | ";" | ")" | "<"))
                        .unwrap_or(index);
                    let is_lost = |it: &usize| {
                        self.at.text(*it) == "const" || (self.at.text(*it) == "*" && self.at.text(end) == "[")
                    };
                    (index..end)
                        .filter(is_lost)
                        .collect::<Vec<_>>()
                        .into_iter()
                        .for_each(|it| self.write(it, ""));
                }
                "size_t" | "ssize_t" | "ptrdiff_t" | "intptr_t" | "uintptr_t" | "nullptr_t" | "bool"
                | "int8_t" | "int16_t" | "int32_t" | "int64_t" | "uint8_t" | "uint16_t" | "uint32_t"
                | "uint64_t" | "NULL" | "offsetof" | "static_assert" | "TRUE" | "FALSE" | "true"
                | "false" | "noreturn" | "alignof" | "nullptr"
                    if token.class == Class::Word =>
                {
                    self.fill(token.span(), b'_');
                }
                // The grammar knows only the letters that a standard before C23 did.
                word if token.is_word() && (!word.is_ascii() || word.contains('#')) => {
                    self.fill(token.span(), b'_')
                }
                _ => {}
            }
        }
    }

    fn is_qualified(&self, name: usize) -> bool {
        self.at.text(name) == "::" || self.at.text(self.at.after_angle(name + 1).unwrap_or(name + 1)) == "::"
    }
}
