//! Macros in the heads of classes and among enumerators.

use std::ops::Range;

use super::respelling::{Level, Reason, Respelling};
use super::tokens::{Class, Token};
use crate::c::vocabulary::looks_like_macro;

impl Respelling<'_, '_> {
    /// Walks `struct API name : base { ... }`, and gives the index after it.
    pub(super) fn tagged_type(&mut self, keyword: usize, end: usize) -> usize {
        let is_enum = self.at.text(keyword) == "enum";
        let first = keyword + 1 + usize::from(self.at.is(keyword + 1, Token::is_tag_keyword));
        let (mut names, mut index): (Vec<Range<usize>>, _) = (Vec::new(), first);
        while index < end && self.at.text(index) != "final" {
            let next = match self.at.text(index) {
                "[" if self.at.text(index + 1) == "[" => self.at.after(index),
                word if (looks_like_macro(word) || word == "alignas") && self.at.opens(index + 1, "(") => {
                    self.at.after(index + 1)
                }
                word if word == "::" || self.at.is(index, Token::is_word) => self.after_name_at(index),
                _ => break,
            };
            names.push(index..next);
            index = next;
        }
        let is_call = |it: &Range<usize>| matches!(self.at.before(it.end), ")" | "]");
        let is_plain =
            |it: &Range<usize>| !is_call(it) && (it.len() > 1 || !looks_like_macro(self.at.text(it.start)));
        let has_body = matches!(self.at.text(index), "{" | "final")
            || (self.at.text(index) == ":" && !self.at.is(index + 1, |it| it.class == Class::Number));
        let is_announced = self.at.text(index) == ";" && self.at.text(keyword) == "class";
        if !(has_body || is_announced) || names.iter().filter(|it| is_plain(it)).count() > 1 {
            let name = names.iter().position(|it| !is_call(it)).unwrap_or(names.len());
            names[..name].iter().for_each(|it| self.set_aside(it.clone(), Reason::Decoration));
            return names.get(name).map_or(index, |it| it.end);
        }
        let name = names.iter().rfind(|it| is_plain(it)).or(names.iter().rfind(|it| !is_call(it))).cloned();
        for other in names.into_iter().filter(|it| Some(it) != name.as_ref()) {
            self.set_aside(other, Reason::Decoration);
        }
        let open =
            self.at.outermost(index..end).find(|it| matches!(self.at.text(*it), "{" | ";")).unwrap_or(end);
        self.expression(index..open);
        if !self.at.opens(open, "{") {
            return open;
        }
        if is_enum {
            if name.is_none() {
                self.set_aside(index..open, Reason::Decoration);
            }
            self.enumerators(open);
            return self.at.after(open);
        }
        let own =
            name.and_then(|name| name.clone().rfind(|it| *it == name.start || self.at.before(*it) == "::"));
        self.block(open, Level::Class(own.map_or("", |it| self.at.text(it))))
    }

    fn enumerators(&mut self, open: usize) {
        for Range { mut start, end } in self.at.split(self.at.inside(open), self.is_cpp) {
            while start < end && self.at.opens(start + 1, "(") {
                self.set_aside(start..self.at.after(start + 1), Reason::Invocation);
                start = self.at.after(start + 1);
                if start == end && self.at.text(end) == "," {
                    self.write(end, "");
                }
            }
            let value = self.at.outermost(start..end).find(|it| self.at.text(*it) == "=").unwrap_or(end);
            self.set_aside(start + 1..value, Reason::Decoration);
            self.expression(value..end);
        }
    }
}
