//! What a file may declare and extend, found far more quickly than by parsing it.
//!
//! It goes by keywords and lines alone, and reads strings as code, so no syntax error hides a name.
//! It may name too much, and the facts of the file have the last word.

use super::vocabulary::split_name;

/// It parts the lists of an outline in its headnotes.
const DIVIDER: &str = "-";
/// No heritage clause or list of constants that is longer is read to its end.
const MAX_CLAUSE_BYTES: usize = 16 << 10;

/// As in `class_alias(Current::class, 'Former')`.
const MAX_ALIAS_WORDS: usize = 3;

/// The keywords that are common in comments too.
const PROSE_WORDS: [&[u8]; 9] =
    [b"namespace", b"class", b"interface", b"trait", b"enum", b"function", b"extends", b"implements", b"use"];
/// How far back the start of a line is looked for.
const MAX_LINE_BYTES: usize = 200;

#[derive(Debug, Default, PartialEq)]
pub struct Outline<'t> {
    pub namespaces: Vec<&'t str>,
    /// Classes, functions and constants, without their namespace.
    pub declared: Vec<&'t str>,
    /// What its classes extend, implement or use, without their namespace.
    pub inherited: Vec<&'t str>,
}

impl<'t> Outline<'t> {
    pub fn of(text: &'t str) -> Self {
        let mut outline = Self::default();
        let mut renamed = Vec::new();
        let (mut words, mut previous, mut first_body) = (Words { text, at: 0 }, "", None);
        while let Some(word) = words.next() {
            let is_member = || {
                ["public", "protected", "private", "static", "final", "abstract"]
                    .iter()
                    .any(|it| it.eq_ignore_ascii_case(previous))
                    && text[..words.at - word.len()].trim_end_matches([' ', '\t']).ends_with(previous)
            };
            let mut lowered = [0; 12];
            let keyword = lowered.get_mut(..word.len()).map_or(&[][..], |room| {
                room.copy_from_slice(word.as_bytes());
                room.make_ascii_lowercase();
                room
            });
            match keyword {
                _ if PROSE_WORDS.contains(&keyword) && is_on_comment_line(&text[..words.at]) => {}
                b"namespace" => outline.namespaces.extend(words.adjacent()),
                b"class" | b"interface" | b"trait" | b"enum" => {
                    outline.declared.extend(words.adjacent());
                    first_body = first_body.or_else(|| Some(words.at + words.clause(b"{").len()));
                }
                b"function" if !is_member() => outline.declared.extend(words.adjacent()),
                b"const" if !is_member() => outline.declared.extend(assigned_names(words.clause(b";"))),
                b"define" | b"\\define" if text[words.at..].trim_start().starts_with('(') => {
                    outline.declared.extend(words.clone().next());
                }
                b"class_alias" | b"\\class_alias" => {
                    let names: Vec<_> =
                        Words { text: words.clause(b";"), at: 0 }.take(MAX_ALIAS_WORDS).collect();
                    outline.inherited.extend(names.first());
                    outline
                        .namespaces
                        .extend(names.iter().skip(1).map(|it| split_name(it).0).filter(|it| !it.is_empty()));
                    outline.declared.extend(names.iter().skip(1));
                }
                b"extends" | b"implements" if !text[..words.at - word.len()].ends_with(['@', '-']) => {
                    outline.inherited.extend(words.listed());
                }
                b"use" if first_body.is_some_and(|it| it < words.at) => {
                    outline.inherited.extend(words.listed())
                }
                b"as" => renamed.extend(words.adjacent().map(|alias| (previous, alias))),
                _ => {}
            }
            previous = word;
        }
        renamed.retain(|(_, alias)| outline.inherited.iter().any(|it| it.eq_ignore_ascii_case(alias)));
        outline.inherited.extend(renamed.into_iter().map(|(original, _)| original));
        for name in outline.declared.iter_mut().chain(&mut outline.inherited) {
            *name = split_name(name).1;
        }
        outline
    }

    pub fn into_notes(self) -> Vec<&'t str> {
        [self.namespaces, self.declared, self.inherited].join(&DIVIDER)
    }

    pub fn from_notes(notes: &[&'t str]) -> Self {
        let mut lists = notes.split(|it| *it == DIVIDER).map(<[_]>::to_vec);
        let mut next = || lists.next().unwrap_or_default();
        Self { namespaces: next(), declared: next(), inherited: next() }
    }
}

/// Whether the end of `text` is on a line that starts as a comment's do, and that has not gone back to code.
fn is_on_comment_line(text: &str) -> bool {
    let recent = &text[text.floor_char_boundary(text.len().saturating_sub(MAX_LINE_BYTES))..];
    recent.rsplit_once(['\n', '\r']).is_some_and(|(_, line)| {
        ["* ", "//", "/*"].iter().any(|it| line.trim_start().starts_with(it))
            && !line.contains("*/")
            && !line.contains("?>")
    })
}

fn assigned_names(text: &str) -> impl Iterator<Item = &str> {
    let mut words = Words { text, at: 0 };
    let with_rest = std::iter::from_fn(move || Some((words.next()?, &text[words.at..])));
    with_rest.filter(|(_, rest)| rest.trim_start().starts_with('=')).map(|(word, _)| word)
}

/// The names of a text, each with its namespace.
#[derive(Clone)]
struct Words<'t> {
    text: &'t str,
    at: usize,
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\' | 0x80..)
}

impl<'t> Iterator for Words<'t> {
    type Item = &'t str;

    fn next(&mut self) -> Option<&'t str> {
        let bytes = self.text.as_bytes();
        let start = self.at + bytes[self.at..].iter().position(|it| is_name_byte(*it))?;
        self.at =
            bytes[start..].iter().position(|it| !is_name_byte(*it)).map_or(bytes.len(), |it| start + it);
        Some(&self.text[start..self.at])
    }
}

impl<'t> Words<'t> {
    /// The text up to the first of these bytes.
    fn clause(&self, ends: &[u8]) -> &'t str {
        let rest = &self.text[self.at..self.text.floor_char_boundary(self.at + MAX_CLAUSE_BYTES)];
        &rest[..rest.bytes().position(|it| ends.contains(&it)).unwrap_or(rest.len())]
    }

    fn skip_blanks(&mut self) {
        loop {
            let rest =
                self.text[self.at..].trim_start_matches(|it: char| it.is_ascii_whitespace() || it == '&');
            self.at = self.text.len() - rest.len();
            let end = match rest.as_bytes() {
                [b'/', b'*', ..] => "*/",
                [b'/', b'/', ..] | [b'#', ..] => "\n",
                _ => return,
            };
            let Some(length) = self.clause(b"").find(end) else { return };
            self.at += length + end.len();
        }
    }

    fn take_adjacent(&mut self) -> Option<&'t str> {
        self.skip_blanks();
        self.text.as_bytes().get(self.at).filter(|it| is_name_byte(**it))?;
        self.next()
    }

    /// The next name, if only blanks and comments stand before it.
    fn adjacent(&self) -> Option<&'t str> {
        self.clone().take_adjacent()
    }

    /// The next names, as long as commas part them.
    fn listed(&self) -> Vec<&'t str> {
        let (mut words, mut names) = (self.clone(), Vec::new());
        while let Some(name) = words.take_adjacent() {
            names.push(name);
            words.skip_blanks();
            if !self.text[words.at..].starts_with(',') {
                break;
            }
            words.at += 1;
        }
        names
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outline_has_what_is_declared_and_inherited_and_survives_its_notes() {
        let text = "<?php NAMESPACE App\\Shop; use Lib\\Root as Base, Lib\\Other as Idle;
            const A = 1, B = 2; \\define('C', 3); function &make() {}
            /**
             * The class that extends nothing.
             */ final CLASS /* the */ Cart extends Base implements \\Countable, // and
                Priced { use Lib\\Logs; public const D = 4; public function total() {} }";
        let outline = Outline::of(text);
        assert_eq!(outline.namespaces, ["App\\Shop"]);
        assert_eq!(outline.declared, ["A", "B", "C", "make", "Cart"]);
        assert_eq!(outline.inherited, ["Base", "Countable", "Priced", "Logs", "Root"]);
        assert_eq!(Outline::from_notes(&Outline::of(text).into_notes()), outline);
    }
}
