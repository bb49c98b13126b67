//! A word, with its quotations and what bash computes in it.

use std::mem;

use super::{Reader, WORD_ENDS};
use crate::shell::word::{Certainty, Word};
use crate::shell::wrappers::is_assignment;

/// Where a substitution stands, which decides what `\"` means between backticks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Bare,
    DoubleQuotes,
    Elsewhere,
}

impl Reader<'_> {
    pub(super) fn is_at_word(&mut self) -> bool {
        let (next, start) = (self.peek(), self.rest);
        let is_found = next.is_some_and(|it| !WORD_ENDS.contains(it)) || self.eat("<(") || self.eat(">(");
        self.rest = start;
        is_found
    }

    pub(super) fn word(&mut self) -> Word {
        self.word_and_bare_text().0
    }

    /// One that is no command's own, and may still name a file.
    pub(super) fn loose_word(&mut self) -> Word {
        let word = self.word();
        self.script.words.push(word.clone());
        word
    }

    /// With those of its characters that are neither quoted nor in a substitution.
    pub(super) fn word_and_bare_text(&mut self) -> (Word, String) {
        let (mut word, mut bare) = (Word::literal(""), String::new());
        while let Some(next) = self.peek() {
            let start = self.rest;
            if self.eat("<(") || self.eat(">(") {
                self.substitution();
                word.push(self.since(start), Certainty::Computed);
            } else if word.text.ends_with('=') && is_assignment(&word) && self.eat("(") {
                self.nested(Self::array);
                word.push(self.since(start), Certainty::Computed);
            } else if WORD_ENDS.contains(next) {
                break;
            } else if !self.quotation(&mut word) && !self.expansion(&mut word, Place::Bare) {
                self.take();
                bare.push(next);
                let certainty = if "*?[".contains(next) { Certainty::Pattern } else { Certainty::Literal };
                word.push(next.encode_utf8(&mut [0; 4]), certainty);
            }
        }
        if word.text == "[" {
            word = Word::literal("[");
        } else if let Some(start) = word.text.find('{').filter(|_| is_brace_list(&bare)) {
            (word.certainty, word.sure_start, word.sure_end) =
                (Certainty::Computed, word.sure_start.min(start), 0);
        }
        (word, bare)
    }

    fn array(&mut self) {
        self.skip_lines();
        while self.is_at_word() {
            let (word, bare) = self.word_and_bare_text();
            if leaves_subscript_open(&bare) {
                self.script.give_up();
            }
            self.script.words.push(word);
            self.skip_lines();
        }
        if !self.eat(")") {
            self.script.give_up();
        }
    }

    /// Says whether one starts here.
    fn quotation(&mut self, word: &mut Word) -> bool {
        let start = self.rest;
        if self.eat("\\") {
            let escaped = self.take_as_written().unwrap_or('\\');
            word.push(escaped.encode_utf8(&mut [0; 4]), Certainty::Literal);
        } else if self.eat("'") {
            word.push(&self.text_before('\'', false), Certainty::Literal);
        } else if self.eat("$'") {
            match self.text_before('\'', true) {
                text if text.contains('\\') => word.push(self.since(start), Certainty::Computed),
                text => word.push(&text, Certainty::Literal),
            }
        } else if self.eat("\"") || self.eat("$\"") {
            self.expanded_text(word, Place::DoubleQuotes);
        } else {
            return false;
        }
        true
    }

    /// As it is written.
    fn text_before(&mut self, closing: char, has_escapes: bool) -> String {
        let mut text = String::new();
        while let Some(next) = self.take_as_written() {
            if next == closing {
                return text;
            }
            text.push(next);
            if has_escapes && next == '\\' {
                text.extend(self.take_as_written());
            }
        }
        self.script.give_up();
        text
    }

    /// What stands in double quotes, or else all that is left, as in a here-document.
    pub(super) fn expanded_text(&mut self, word: &mut Word, place: Place) {
        let is_quoted = place == Place::DoubleQuotes;
        let is_escapable = |it: char| "$`\\".contains(it) || (is_quoted && it == '"');
        loop {
            while self.expansion(word, place) {}
            let next = match self.take() {
                None if is_quoted => return self.script.give_up(),
                Some('"') if is_quoted => None,
                Some('\\') if self.rest.starts_with(is_escapable) => self.take_as_written(),
                next => next,
            };
            let Some(next) = next else { return };
            word.push(next.encode_utf8(&mut [0; 4]), Certainty::Literal);
        }
    }

    /// Says whether one starts here.
    fn expansion(&mut self, word: &mut Word, place: Place) -> bool {
        let (Some('$' | '`'), start) = (self.peek(), self.rest) else { return false };
        if self.eat("`") {
            self.backticks(place);
        } else if self.eat("$((") {
            self.arithmetic();
        } else if self.eat("$(") {
            self.substitution();
        } else if self.eat("$[") {
            self.nested(|reader| reader.bracketed(Some('['), ']'));
        } else if self.eat("${") {
            // Since bash 5.3 these start commands.
            if self.peek().is_some_and(|it| " \t\n|".contains(it)) {
                self.script.give_up();
            }
            self.nested(|reader| reader.bracketed(None, '}'));
        } else if !self.attempt(|reader| reader.eat("$") && reader.variable()) {
            return false;
        }
        self.script.complicate("it has a substitution");
        word.push(self.since(start), Certainty::Computed);
        true
    }

    fn variable(&mut self) -> bool {
        self.take_if(|it| "@*#?-$!".contains(it)) || self.name()
    }

    pub(super) fn name(&mut self) -> bool {
        std::iter::from_fn(|| self.take_if(is_of_a_name).then_some(())).count() > 0
    }

    fn substitution(&mut self) {
        self.script.complicate("it has a substitution");
        let outside = (mem::take(&mut self.documents), mem::replace(&mut self.is_in_substitution, true));
        self.enclosed_list();
        if !self.documents.is_empty() {
            self.script.give_up();
        }
        (self.documents, self.is_in_substitution) = outside;
    }

    fn backticks(&mut self, place: Place) {
        let (written, mut line) = (self.text_before('`', true), String::new());
        if place == Place::Elsewhere && written.contains("\\\"") {
            self.script.give_up();
        }
        let is_escapable = |it: &char| "$`\\\n".contains(*it) || (place == Place::DoubleQuotes && *it == '"');
        let mut characters = written.chars().peekable();
        while let Some(next) = characters.next() {
            match characters.next_if(|it| next == '\\' && is_escapable(it)) {
                Some('\n') => {}
                escaped => line.push(escaped.unwrap_or(next)),
            }
        }
        self.apart(&line).nested(Reader::whole);
    }

    /// After its `((`. Those are two subshells if they do not close together, which is not followed.
    pub(super) fn arithmetic(&mut self) {
        self.nested(|reader| reader.bracketed(Some('('), ')'));
        if !self.eat(")") {
            self.script.give_up();
        }
    }

    /// Single quotes here hide a closing bracket from bash, and do not always hide a substitution.
    fn bracketed(&mut self, opening: Option<char>, closing: char) {
        let (mut open, mut inner) = (1, Word::literal(""));
        while open > 0 {
            let (Some(next), start) = (self.peek(), self.rest) else { return self.script.give_up() };
            if self.quotation(&mut inner) {
                let text = self.since(start).trim_start_matches('$');
                if text.starts_with('\'') && text.contains(['$', '`']) {
                    self.script.give_up();
                }
            } else if opening.is_none() && (self.eat("<(") || self.eat(">(")) {
                self.script.give_up();
            } else if !self.expansion(&mut inner, Place::Elsewhere) {
                self.take();
                open += i32::from(Some(next) == opening) - i32::from(next == closing);
                if open > 0 {
                    inner.push(next.encode_utf8(&mut [0; 4]), Certainty::Literal);
                }
            }
        }
        self.script.words.extend(opening.is_none().then(|| stand_in(&inner)).flatten());
    }

    /// What follows `=~`, in which brackets and `|` end no word.
    pub(super) fn regular_expression(&mut self) -> Vec<Word> {
        let (mut words, whole) = (Vec::new(), self.rest);
        loop {
            let start = self.rest;
            if self.is_at_word() {
                words.push(self.word());
            } else if self.eat("(") {
                self.nested(|reader| reader.bracketed(Some('('), ')'));
                if ["<(", ">(", "\n"].iter().any(|it| self.since(start).contains(it)) {
                    self.script.give_up();
                }
            } else if self.rest == whole || !self.eat("|") {
                return words;
            }
        }
    }
}

/// The `path` of `${name:-path}`, which may name a file as any word does.
fn stand_in(inside: &Word) -> Option<Word> {
    let rest = inside.text.get(1..)?.trim_start_matches(is_of_a_name);
    let text = rest.strip_prefix(':').unwrap_or(rest).strip_prefix(['-', '=', '+'])?;
    let mut value = Word::literal("");
    value.push(text, if text.contains(['*', '?', '[']) { Certainty::Computed } else { inside.certainty });
    Some(value)
}

fn is_of_a_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// `{a,b}` or `{a..z}`.
fn is_brace_list(bare: &str) -> bool {
    bare.split_once('{')
        .is_some_and(|(_, rest)| rest.contains('}') && (rest.contains(',') || rest.contains("..")))
}

/// Where an assignment may stand, bash reads from `name[` to the `]`, over spaces and all else.
pub(super) fn leaves_subscript_open(bare: &str) -> bool {
    bare.trim_start_matches(is_of_a_name).starts_with('[')
        && bare.matches('[').count() > bare.matches(']').count()
}
