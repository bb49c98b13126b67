//! Macros after a declaration's name: among its parameters, and between them and its body.

use std::ops::Range;

use super::respelling::{Level, Reason, Respelling};
use super::tokens::{Class, Token};
use crate::c::vocabulary::looks_like_macro;

impl<'t> Respelling<'_, 't> {
    /// `(CALL *name)`.
    pub(super) fn wrapped_declarator(&mut self, open: usize) {
        let inside = self.at.inside(open);
        if self.at.is(inside.start, Token::is_word)
            && (self.at.text(open + 2) == "*" || self.at.is(open + 2, Token::is_word))
        {
            self.set_aside(inside.start..inside.start + 1, Reason::Decoration);
        }
        self.member_pointers(inside);
    }

    /// Walks from a declarator's name to the end of the item.
    pub(super) fn after_name(&mut self, start: usize, end: usize, level: Level<'t>) -> usize {
        let (mut index, mut is_function) = (start, false);
        let is_old_style = !self.is_cpp
            && self.at.is(start + 1, Token::is_word)
            && self.at.inside(start).all(|it| {
                self.at.is(it, Token::is_word) != (self.at.text(it) == ",")
                    && self.at.is(it, Token::is_word) != self.at.is(it - 1, Token::is_word)
            });
        while index < end {
            let token = self.at.tokens[index];
            index = match token.text {
                "(" if level == Level::Body || is_function => {
                    self.expression(self.at.inside(index));
                    is_function = true;
                    self.at.after(index)
                }
                "(" => {
                    self.parameters(index);
                    is_function = true;
                    self.at.after(index)
                }
                "[" if self.at.text(index + 1) == "[" => self.attribute(index, self.at.after(index)),
                "[" => {
                    self.expression(self.at.inside(index));
                    self.at.after(index)
                }
                "=" if level == Level::Namespace && self.at.text(index + 1) == "delete" => {
                    self.write(index + 1, "0");
                    index + 2
                }
                "{" if is_function => return self.block(index, Level::Body),
                ":" | "->" | "requires" | "try" if is_function => return self.up_to_body(index, end),
                "asm" | "__asm__" | "__asm" => self.attribute(index, self.at.after(index + 1).min(end)),
                ")" | "const" | "volatile" | "&" | "&&" | "noexcept" | "throw" | "override" | "final" => {
                    index + 1
                }
                word if token.is_word() && self.is_attribute(word, index, is_function, is_old_style) => {
                    let after =
                        if self.at.opens(index + 1, "(") { self.at.after(index + 1) } else { index + 1 };
                    self.attribute(index, after)
                }
                // Parameters that are declared after the list, or a macro without its semicolon.
                _ if is_function && matches!(token.class, Class::Word | Class::Keyword) => return index,
                _ => break,
            };
        }
        self.up_to_semicolon(index, end)
    }

    pub(super) fn template_parameters(&mut self, list: Range<usize>) {
        for parameter in self.at.split(list, true) {
            if self.at.is(parameter.start, Token::is_word) && self.at.opens(parameter.start + 1, "(") {
                self.set_aside(parameter.start..self.at.after(parameter.start + 1), Reason::Glued);
            } else {
                let default =
                    parameter.clone().find(|it| self.at.text(*it) == "=").map_or(parameter.end, |it| it + 1);
                let has_declarator = matches!(self.at.before(parameter.end), "*" | "&" | "]" | ")")
                    || self.at.text(default) == "const";
                // The grammar takes only a plain type as a default.
                let glued = if has_declarator && matches!(self.at.text(parameter.start), "typename" | "class")
                {
                    default
                } else {
                    parameter.end
                };
                self.expression(parameter.start..glued);
                self.set_aside(glued..parameter.end, Reason::Glued);
            }
            self.note_item(parameter, ("template<", "\n> class _;"), "_");
        }
    }

    pub(super) fn up_to_semicolon(&mut self, start: usize, end: usize) -> usize {
        let last = self.at.outermost(start..end).find(|it| self.at.text(*it) == ";").unwrap_or(end);
        self.expression(start..last);
        last + 1
    }

    /// Sets a `requires` clause aside, if one starts here, and gives the index after it.
    pub(super) fn after_constraint(&mut self, start: usize) -> usize {
        let mut end = start;
        while matches!((end == start, self.at.text(end)), (true, "requires") | (false, "&&" | "||" | "::")) {
            end += 1 + usize::from(self.at.text(end + 1) == "requires");
            end = self.at.after_angle(end + 1).unwrap_or(self.at.after(end));
            end =
                if self.at.before(end) == ")" && self.at.text(end) == "{" { self.at.after(end) } else { end };
        }
        self.attribute(start, end.min(self.at.tokens.len()))
    }

    /// Whether a word after a declarator is a macro, and not the start of a parameter's declaration.
    fn is_attribute(&self, word: &str, index: usize, is_function: bool, is_old_style: bool) -> bool {
        let is_type = self.at.text(index + 1) == "*"
            || self.at.is(index + 1, |it| it.is_word() && !looks_like_macro(it.text));
        match is_function {
            true if is_old_style => !is_type,
            true => looks_like_macro(word) || !self.starts_line(index) || !is_type,
            false => looks_like_macro(word),
        }
    }

    fn parameters(&mut self, open: usize) {
        for parameter in self.at.split(self.at.inside(open), self.is_cpp) {
            self.nested(|this| {
                _ = this.declaration_or_expression(parameter.start, parameter.end, Level::Parameter)
            });
            // The grammar takes no list as a default.
            let default = self
                .at
                .outermost(parameter.clone())
                .find(|it| self.at.text(*it) == "{" && self.at.before(*it) == "=");
            default.into_iter().for_each(|start| self.set_aside(start..parameter.end, Reason::Glued));
            self.note_item(parameter, ("void _(", "\n);"), "_");
        }
    }

    /// Passes a trailing result or the initialisers of a constructor.
    fn up_to_body(&mut self, start: usize, end: usize) -> usize {
        let has_initialisers = self.at.text(start) == ":";
        let is_end = |it: &usize| match self.at.text(*it) {
            "{" => !has_initialisers || matches!(self.at.before(*it), ")" | "}" | "..."),
            mark => mark == ";",
        };
        let last = self.at.outermost(start..end).find(is_end).unwrap_or(end);
        self.expression(start..last);
        let mut after = if self.at.opens(last, "{") { self.block(last, Level::Body) } else { last + 1 };
        while self.at.text(start) == "try" && self.at.text(after) == "catch" {
            after = self.block(self.at.after(after + 1).min(end - 1), Level::Body);
        }
        after
    }
}
