//! The types and members that a syntax error has swallowed. A name that may mean one is unknown, and
//! does not go on to a namesake further out.

use purlin_graph::facts::{Meaning, OccurrenceFact, Span};
use purlin_graph::{Declaration, SourceFile, word_offsets};

use super::index::{TYPE, declared_namespaces};
use super::project::Nearness;
use super::rules::CSharpRules;
use super::scanner::is_word;
use super::vocabulary::*;

const TYPE_KEYWORDS: [&str; 5] = ["class", "enum", "interface", "record", "struct"];
/// The words that can stand before a name that is used. Any other is the type of one that is declared.
const OPERATOR_WORDS: [&str; 12] =
    ["as", "await", "case", "else", "in", "is", "new", "not", "out", "ref", "return", "throw"];

/// The word, or else the one character, that a text ends with before any spaces.
fn last_token(text: &str) -> &str {
    let text = text.trim_end();
    let word_start = text.trim_end_matches(|it: char| it.is_alphanumeric() || it == '_').len();
    &text[word_start.min(text.char_indices().next_back().map_or(0, |it| it.0))..]
}

fn has_lost_type(file: &SourceFile, name: &str) -> bool {
    file.has_syntax_errors()
        && !file.declarations_named(name).any(|it| it.kind.is_type())
        && word_offsets(file.text(), name).any(|at| TYPE_KEYWORDS.contains(&last_token(&file.text()[..at])))
}

/// Whether a word after this offset is not understood, and looks like the name in a member's declaration.
fn has_lost_member(file: &SourceFile, from: u32, name: &str) -> bool {
    let is_lost = |at: usize| {
        let (text, word) = (file.text(), Span::from(at..at + name.len()));
        let before = last_token(&text[..at]);
        let follows_type = match before {
            ">" => !text[..at].trim_end().ends_with("=>"),
            _ => matches!(before, "]" | "?") || (is_word(before) && !OPERATOR_WORDS.contains(&before)),
        };
        word.start >= from
            && follows_type
            && text[at + name.len()..].trim_start().starts_with(['(', '{', '=', ';', '<'])
            && file
                .all::<OccurrenceFact>()
                .all(|it| it.span != word || matches!(it.meaning, Meaning::Opaque(_)))
    };
    file.has_syntax_errors() && word_offsets(file.text(), name).any(is_lost)
}

impl<'g> CSharpRules<'g> {
    /// The files in sight that declare a type of this name in code that does not parse.
    fn files_losing(&self, from: &'g SourceFile, name: &'g str) -> impl Iterator<Item = &'g SourceFile> {
        let files = self.index().files(TYPE, name).iter().copied();
        files.filter(move |it| {
            self.project.nearness(from, it) != Nearness::Unrelated && has_lost_type(it, name)
        })
    }

    pub fn may_have_lost_type(&self, from: &'g SourceFile, namespace: &str, name: &'g str) -> bool {
        from.is_in_project()
            && self
                .files_losing(from, name)
                .any(|it| declared_namespaces(it).iter().any(|it| it == namespace))
    }

    pub fn may_have_lost_member(&self, class: Declaration<'g>, name: &str) -> bool {
        let is_in_lost_part =
            || self.files_losing(class.file, class.name()).any(|it| has_lost_member(it, 0, name));
        class.file.is_in_project()
            && (self.parts(class).iter().any(|it| has_lost_member(it.file, it.extent.start, name))
                || (class.has(PARTIAL) && is_in_lost_part()))
    }
}
