//! The block tags of a doc comment: `@name {type} subject`.

use std::ops::Range;

use purlin_graph::facts::Span;

use crate::typescript::is_name_character;

#[derive(Clone)]
pub struct Tag<'t> {
    pub name: &'t str,
    /// From its opening brace to its closing one.
    pub braces: Option<Range<usize>>,
    /// The dotted name that follows, and its offset.
    pub subject: &'t str,
    pub subject_start: usize,
    /// The subject stands in square brackets.
    pub is_optional: bool,
}

impl Tag<'_> {
    pub fn is_parameter(&self) -> bool {
        matches!(self.name, "param" | "arg" | "argument")
    }

    /// Whether its subject is a type, when it has no braces.
    pub fn names_a_type(&self) -> bool {
        matches!(self.name, "extends" | "augments" | "implements" | "type" | "this")
    }

    /// The last name of the subject.
    pub fn last_name(&self) -> Range<usize> {
        let start = self.subject.rfind('.').map_or(0, |dot| dot + 1);
        self.subject_start + start..self.subject_start + self.subject.len()
    }
}

pub fn is_doc(source: &str, comment: Span) -> bool {
    source[comment.range()].starts_with("/**")
}

pub fn tags(source: &str, comment: Span) -> Vec<Tag<'_>> {
    let source = &source[..comment.end as usize];
    let mut tags = Vec::new();
    let mut offset = comment.start as usize;
    while let Some(at) = source[offset..].find('@').map(|found| offset + found) {
        offset = at + 1;
        if !source[..at].ends_with([' ', '\t', '\n', '*']) {
            continue;
        }
        let name = word(&source[offset..], char::is_alphabetic);
        offset = after_blanks(source, offset + name.len());
        let braces_at = |offset: usize| {
            let is_type = source[offset..].starts_with('{') && !source[offset..].starts_with("{@");
            is_type.then(|| offset..closing_brace(source, offset))
        };
        let braces = braces_at(offset).or_else(|| bare_generic(source, name, offset));
        if let Some(braces) = &braces {
            offset = after_blanks(source, braces.end);
            // The subject of a long type may stand on the next line.
            let next_line = source[offset..].trim_start_matches(['\r', '\n', ' ', '\t', '*']);
            if matches!(name, "param" | "property" | "typedef") {
                offset = source.len() - next_line.len();
            }
        }
        let is_optional = source[offset..].starts_with('[');
        let subject_start = offset + usize::from(is_optional);
        let subject =
            word(&source[subject_start..], |it| is_name_character(it) || it == '.').trim_end_matches('.');
        tags.push(Tag { name, braces, subject, subject_start, is_optional });
    }
    tags
}

/// In `@extends Base<T>`, the blanks around the type stand in for its braces.
fn bare_generic(source: &str, tag: &str, start: usize) -> Option<Range<usize>> {
    let line =
        source[start..].lines().next().filter(|_| matches!(tag, "extends" | "augments" | "implements"))?;
    let end = start + line.rfind('>')? + 1;
    let is_generic = line.trim_start_matches(|it| is_name_character(it) || it == '.').starts_with('<');
    (is_generic && source.as_bytes().get(end)?.is_ascii()).then(|| start - 1..end + 1)
}

pub fn word(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|it| !belongs(it)).unwrap_or(text.len())]
}

/// The dotted names of a text, with their offsets.
pub fn dotted_words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(|it| !is_name_character(it) && it != '.').map(|word| word.trim_matches('.'));
    words.filter(|word| !word.is_empty()).map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

fn after_blanks(source: &str, offset: usize) -> usize {
    offset + word(&source[offset..], |it| it == ' ' || it == '\t').len()
}

/// The offset after the brace that closes the one at `open`, or the end.
fn closing_brace(source: &str, open: usize) -> usize {
    let mut depth = 0;
    let closes = |byte: &u8| {
        depth += i32::from(*byte == b'{') - i32::from(*byte == b'}');
        depth == 0
    };
    source.as_bytes()[open..].iter().position(closes).map_or(source.len(), |length| open + length + 1)
}
