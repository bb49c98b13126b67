//! Macros in expressions: arguments that are no expressions, and words with no operator between them.

use std::ops::Range;

use super::respelling::{Level, Reason, Respelling};
use super::tokens::{Class, Token, span_of};
use crate::c::vocabulary::looks_like_macro;

impl Respelling<'_, '_> {
    pub(super) fn expression(&mut self, range: Range<usize>) {
        self.nested(|this| {
            this.member_pointers(range.clone());
            let mut index = range.start;
            while index < range.end.min(this.at.tokens.len()) {
                index = this.operand(index, range.end);
            }
        });
    }

    /// Walks a token with the brackets that it opens or calls, and gives the index after them.
    fn operand(&mut self, index: usize, end: usize) -> usize {
        let token = self.at.tokens[index];
        match token.text {
            "{" if self.holds_statements(index) => return self.block(index, Level::Body),
            "(" if self.is_cast(index) => {
                self.declaration_or_expression(index + 1, self.at.after(index) - 1, Level::Parameter);
            }
            "_Atomic" if self.at.opens(index + 1, "(") => {
                self.set_aside(index..self.at.after(index + 1), Reason::Glued);
                return self.at.after(index + 1);
            }
            "operator" if token.class == Class::Keyword => {
                let after = self.after_operator(index).min(end);
                self.fill(span_of(&self.at.tokens[index..after]), b'_');
                return after;
            }
            "(" | "[" | "{" => self.expression(self.at.inside(index)),
            "->" if self.at.text(index + 1) == "*" => self.write(index, ""),
            "." if self.at.text(index + 1) == "*" => self.write(index, ""),
            _ if token.is_word() => return self.word(index, end),
            _ => {}
        }
        self.at.after(index)
    }

    /// `(const char FAR *)`.
    fn is_cast(&self, open: usize) -> bool {
        let inside = self.at.inside(open);
        inside.len() > 2
            && self.at.before(inside.end) == "*"
            && self.at.tokens[inside]
                .iter()
                .all(|it| it.text == "*" || matches!(it.class, Class::Word | Class::Keyword))
    }

    fn holds_statements(&self, open: usize) -> bool {
        self.at
            .outermost(self.at.inside(open))
            .any(|it| matches!(self.at.text(it), ";" | "if" | "for" | "while" | "switch"))
    }

    fn word(&mut self, index: usize, end: usize) -> usize {
        let (word, is_call) = (self.at.text(index), self.at.opens(index + 1, "(") && index + 1 < end);
        let after = if is_call { self.at.after(index + 1) } else { index + 1 };
        let is_quoted = |it: &Token<'_>| it.class == Class::Quoted;
        let mut earlier = self.at.tokens[..index].iter().rev().take(8).skip_while(|it| it.is_word());
        let follows_string = earlier.next().is_some_and(is_quoted);
        let is_adjacent = after < end
            && self.at.is(after, |next| match is_call {
                true => next.is_word() || is_quoted(next),
                false => {
                    next.is_word()
                        && looks_like_macro(next.text)
                        && !matches!(self.at.text(after + 1), "=" | ":" | ";" | ")" | ",")
                }
            });
        let follows_number = self.at.is(index.wrapping_sub(1), |it| it.class == Class::Number);
        let leads_string = !is_call && after < end && self.at.is(after, is_quoted);
        if follows_string || follows_number || leads_string || (looks_like_macro(word) && is_adjacent) {
            self.set_aside(index..after, Reason::Decoration);
        } else if is_call
            && matches!(word, "offsetof" | "__builtin_offsetof" | "typeof" | "__typeof__" | "__typeof")
        {
            self.set_aside(index..after, Reason::Glued);
        } else if is_call {
            self.arguments(index + 1);
        }
        after
    }

    fn arguments(&mut self, open: usize) {
        for argument in self.at.split(self.at.inside(open), self.is_cpp) {
            if argument.is_empty() {
                if !self.write_after(argument.start - 1, b'0') {
                    self.write(argument.start - usize::from(self.at.text(argument.start) != ","), "");
                }
            } else if self.is_expression(argument.clone()) {
                self.expression(argument);
            } else {
                self.set_aside(argument, Reason::Glued);
            }
        }
    }

    fn is_expression(&self, range: Range<usize>) -> bool {
        let (first, last) = (self.at.tokens[range.start], self.at.tokens[range.end - 1]);
        let is_conversion = self.is_cpp
            && matches!(self.at.text(range.start + 1), "(" | "{")
            && self.at.text(range.start + 2) != "*";
        let starts_badly = match first.text {
            "{" => !self.is_cpp || self.holds_statements(range.start),
            "(" => self.at.after(range.start) == range.end && !self.is_expression_list(range.start),
            "typename" => !matches!(last.text, ")" | "}"),
            "return" | "goto" | "break" | "continue" | "if" | "for" | "while" | "do" | "switch" | "." => true,
            "throw" | "try" => self.is_cpp,
            _ => {
                first.is_specifier() || first.is_tag_keyword() || (first.is_type_keyword() && !is_conversion)
            }
        };
        let ends_badly = match last.text {
            ")" | "]" | "}" | "..." => false,
            "++" | "--" | ">" => range.len() == 1 || !self.is_cpp && last.text == ">",
            _ => last.class == Class::Mark || last.is_specifier(),
        };
        let is_declaration =
            first.is_word() && range.len() > 1 && self.at.is(range.start + 1, Token::is_word);
        !starts_badly
            && !ends_badly
            && !is_declaration
            && !self.at.outermost(range).any(|it| self.at.text(it) == ";")
    }

    fn is_expression_list(&self, open: usize) -> bool {
        let inside = self.at.inside(open);
        let is_plain = |it: Range<usize>| {
            !it.is_empty() && (matches!(self.at.text(it.start), "(" | "{") || self.is_expression(it))
        };
        !inside.is_empty() && self.at.split(inside, self.is_cpp).into_iter().all(is_plain)
    }

    /// The grammar lacks most forms of `Class::*`, which is a plain pointer to it without the class.
    pub(super) fn member_pointers(&mut self, range: Range<usize>) {
        let is_one = |it: &usize| {
            self.at.text(*it + 1) == "::" && self.at.text(*it + 2) == "*" && self.at.is(*it, Token::is_word)
        };
        for name in self.at.outermost(range).filter(is_one).collect::<Vec<_>>() {
            self.set_aside(name..name + 1, Reason::Decoration);
            self.write(name + 1, "");
        }
    }
}
