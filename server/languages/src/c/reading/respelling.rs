//! The copy of a text that is parsed, and the walk over its statements and declarations that finds
//! what the grammar would stumble on.

use std::ops::Range;

use purlin_graph::facts::Span;
use purlin_graph::{Depth, MAX_NESTING};

use super::brackets::Brackets;
use super::recovery::Item;
use super::tokens::{Class, Token, span_of};
use crate::c::vocabulary::looks_like_macro;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level<'t> {
    Namespace,
    /// In the class with this name.
    Class(&'t str),
    Body,
    Parameter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A macro among the words of a declaration, or in an expression.
    Decoration,
    /// A macro where a declaration or a statement could start.
    Invocation,
    /// A macro that is the head of the function whose body follows.
    Head,
    /// It is one word to the grammar.
    Glued,
    /// A statement or a declaration that does not parse.
    Broken,
}

/// Tokens that the grammar does not see.
pub struct Aside {
    pub tokens: Range<usize>,
    pub reason: Reason,
}

pub struct Respelling<'a, 't> {
    pub(super) at: Brackets<'a, 't>,
    pub(super) is_cpp: bool,
    text: &'t str,
    pub bytes: Vec<u8>,
    /// Where `bytes` start in the file.
    offset: u32,
    depth: Depth,
    nesting: usize,
    is_too_deep: bool,
    pub(super) items: Vec<Item>,
    pub asides: Vec<Aside>,
}

impl<'a, 't> Respelling<'a, 't> {
    pub fn new(text: &'t str, part: Span, tokens: &'a [Token<'t>], is_cpp: bool, depth: Depth) -> Self {
        Self {
            at: Brackets::new(tokens),
            is_cpp,
            text,
            bytes: text.as_bytes()[part.range()].to_vec(),
            offset: part.start,
            depth,
            nesting: 0,
            is_too_deep: false,
            items: Vec::new(),
            asides: Vec::new(),
        }
    }

    pub fn run(&mut self, level: Level<'t>) -> Result<(), String> {
        self.respell_words();
        self.items(0..self.at.tokens.len(), level);
        if self.is_too_deep { Err(format!("it nests deeper than {MAX_NESTING} levels")) } else { Ok(()) }
    }

    pub fn fill(&mut self, span: Span, byte: u8) {
        self.bytes[(span.start - self.offset) as usize..(span.end - self.offset) as usize].fill(byte);
    }

    /// Writes a shorter text over a token.
    pub(super) fn write(&mut self, index: usize, text: &str) {
        let span = self.at.tokens[index].span();
        self.fill(span, b' ');
        self.bytes[(span.start - self.offset) as usize..][..text.len()].copy_from_slice(text.as_bytes());
    }

    /// Puts a byte in place of the white space after a token, if there is any.
    pub(super) fn write_after(&mut self, index: usize, byte: u8) -> bool {
        let next = self.bytes.get_mut((self.at.tokens[index].span().end - self.offset) as usize);
        next.filter(|it| it.is_ascii_whitespace()).map(|it| *it = byte).is_some()
    }

    pub(super) fn blank(&mut self, tokens: Range<usize>) {
        self.fill(span_of(&self.at.tokens[tokens]), b' ');
    }

    pub(super) fn set_aside(&mut self, tokens: Range<usize>, reason: Reason) {
        if !tokens.is_empty() {
            let span = span_of(&self.at.tokens[tokens.clone()]);
            self.fill(span, if reason == Reason::Glued { b'_' } else { b' ' });
            self.asides.push(Aside { tokens, reason });
        }
    }

    /// Runs `walk` unless brackets nest too deeply here.
    pub(super) fn nested(&mut self, walk: impl FnOnce(&mut Self)) {
        self.is_too_deep |= self.nesting >= MAX_NESTING;
        if !self.is_too_deep {
            self.nesting += 1;
            walk(self);
            self.nesting -= 1;
        }
    }

    /// Walks what a brace holds, and gives the index after it.
    pub(super) fn block(&mut self, open: usize, level: Level<'t>) -> usize {
        let inside = self.at.inside(open);
        if level == Level::Body && self.depth == Depth::Outline && !inside.is_empty() {
            self.blank(inside.clone());
            self.asides.push(Aside { tokens: inside, reason: Reason::Broken });
        } else {
            self.nested(|this| this.items(inside, level));
        }
        self.at.after(open)
    }

    pub(super) fn items(&mut self, range: Range<usize>, level: Level<'t>) {
        let mut start = range.start;
        while start < range.end {
            let (next, is_whole) = match self.lead(start, range.end, level) {
                Some(next) => (next, false),
                None => (self.declaration_or_expression(start, range.end, level), true),
            };
            let next = next.clamp(start + 1, range.end);
            if is_whole {
                let (frame, filler) = match level {
                    Level::Class(_) => (("struct _{", "\n};"), ""),
                    Level::Body => (("{", "\n}"), ";"),
                    _ => (("", "\n"), ""),
                };
                self.note_item(start..next, frame, filler);
            }
            start = next;
        }
    }

    pub(super) fn starts_line(&self, index: usize) -> bool {
        let gap = self.at.tokens[index - 1].span().end as usize..self.at.tokens[index].start as usize;
        self.text[gap].contains('\n')
    }

    /// Passes over what only leads to another item, or holds others.
    fn lead(&mut self, start: usize, end: usize, level: Level<'t>) -> Option<usize> {
        let (token, next) = (self.at.tokens[start], self.at.text(start + 1));
        match token.text {
            ";" | "}" => Some(start + 1),
            "{" => Some(self.block(start, Level::Body)),
            _ if token.is_word() && next == ":" && level == Level::Body => Some(start + 2),
            word if next == ":"
                && token.is_word()
                && !self.at.is(start + 2, |it| it.class == Class::Number)
                && (word == "signals" || looks_like_macro(word)) =>
            {
                self.write(start + 1, "");
                self.set_aside(start..start + 1, Reason::Decoration);
                Some(start + 2)
            }
            _ if token.class != Class::Keyword => None,
            "else" | "do" | "try" => Some(start + 1),
            "if" | "while" | "switch" | "for" | "catch" => {
                let is_wrapped = self.at.is(start + 1, Token::is_word);
                let open = start + 1 + usize::from(next == "constexpr" || is_wrapped);
                self.set_aside(start + 1..start + 1 + usize::from(is_wrapped), Reason::Decoration);
                let tokens = self.at.inside(open);
                self.expression(tokens.clone());
                let (frame, filler) = match token.text {
                    "for" => (("{for(", "\n);}"), ";;"),
                    "catch" => (("void _(", "\n);"), "_"),
                    _ => (("{if(", "\n);}"), "0"),
                };
                self.note_item(tokens, frame, filler);
                Some(self.at.after(open))
            }
            "case" | "default" => {
                let colon =
                    self.at.outermost(start..end).find(|it| matches!(self.at.text(*it), ":" | ";"))?;
                if let Some(range) = (start..colon).find(|it| self.at.text(*it) == "...") {
                    self.write(range, "-");
                }
                self.expression(start + 1..colon);
                Some(colon + 1)
            }
            "public" | "private" | "protected" => {
                let has_remark = next != ":" && self.at.text(start + 2) == ":";
                self.set_aside(start + 1..start + 1 + usize::from(has_remark), Reason::Decoration);
                Some(start + 2 + usize::from(has_remark))
            }
            "extern" if self.at.is(start + 1, |it| it.class == Class::Quoted) => {
                match self.at.opens(start + 2, "{") {
                    true => Some(self.block(start + 2, Level::Namespace)),
                    false => Some(start + 2),
                }
            }
            "inline" if next == "namespace" => Some(start + 1),
            "namespace" => {
                let open = self.at.outermost(start..end).find(|it| matches!(self.at.text(*it), "{" | ";"))?;
                let second = (start + 2..open)
                    .find(|it| self.at.is(*it, Token::is_word) && self.at.is(it - 1, Token::is_word));
                self.set_aside(second.unwrap_or(open)..open, Reason::Decoration);
                Some(self.block(open, Level::Namespace))
            }
            _ => None,
        }
    }
}
