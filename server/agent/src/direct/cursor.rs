//! The words, names and quotations of a sentence, taken from the front one at a time.
//!
//! A method that does not find what it was asked for leaves the cursor where it was.

/// Longer openers come first, so that a fence is not read as an empty quotation.
const QUOTES: [(&str, &str); 12] = [
    ("```", "```"),
    ("``", "``"),
    ("`", "`"),
    ("'", "'"),
    ("\"", "\""),
    ("‘", "’"),
    ("’", "’"),
    ("“", "”"),
    ("”", "”"),
    ("„", "“"),
    ("«", "»"),
    ("「", "」"),
];

/// Without its qualifiers.
const MAX_WORDS_OF_A_TYPE: usize = 3;
const QUALIFIERS: [&str; 5] = ["const", "signed", "struct", "unsigned", "volatile"];
const PUNCTUATION: [char; 11] = [',', ';', '.', ':', '!', '?', '？', '-', '–', '—', '…'];
pub(super) const QUESTION_MARKS: [char; 2] = ['?', '？'];

fn is_filler(c: char) -> bool {
    c.is_whitespace() || PUNCTUATION.contains(&c) || matches!(c, '(' | ')' | '&')
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(sentence: &'a str) -> Self {
        Self { rest: sentence.trim_start_matches('\u{feff}') }
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.rest.trim().is_empty()
    }

    /// Runs `parse`, and rewinds if it fails.
    pub(super) fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let parsed = parse(&mut ahead)?;
        *self = ahead;
        Some(parsed)
    }

    /// Takes the first of `phrases` that comes next, whatever its case and spacing.
    pub(super) fn take(&mut self, phrases: &[&str]) -> bool {
        self.expect(phrases).is_some()
    }

    /// [`Self::take`], for use with `?`.
    pub(super) fn expect(&mut self, phrases: &[&str]) -> Option<()> {
        phrases
            .iter()
            .find_map(|phrase| self.attempt(|ahead| phrase.split(' ').try_for_each(|word| ahead.word(word))))
    }

    fn word(&mut self, word: &str) -> Option<()> {
        let (found, after) = self.rest.trim_start().split_at_checked(word.len())?;
        // In `Type.member` and `type_name`, "type" is only the start of a name.
        let unpunctuated = after.trim_start_matches(['.', ':', '#']);
        let continues = unpunctuated.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        (found.eq_ignore_ascii_case(word) && !continues).then(|| self.rest = after)
    }

    /// Takes the `@` with which a prompt's completion marks a file or a symbol.
    pub(super) fn take_mark(&mut self) -> bool {
        let after = self.rest.trim_start().strip_prefix('@');
        after.filter(|it| !it.starts_with(char::is_whitespace)).map(|after| self.rest = after).is_some()
    }

    /// It stops at a question mark, which makes an order a question.
    pub(super) fn skip_punctuation(&mut self) {
        self.rest = self.rest.trim_start_matches(|c| is_filler(c) && !QUESTION_MARKS.contains(&c));
    }

    pub(super) fn skip_question_marks(&mut self) {
        self.rest = self.rest.trim_start_matches(is_filler);
    }

    /// The text up to the first closing quote. Guessing at a later one could swallow the user's next
    /// request into a shell command.
    pub(super) fn quotation(&mut self) -> Option<&'a str> {
        let text = self.rest.trim_start();
        let (inside, close) =
            QUOTES.iter().find_map(|(open, close)| Some((text.strip_prefix(open)?, close)))?;
        let (quoted, after) = inside.split_once(close)?;
        let quoted = Some(quoted.trim()).filter(|quoted| !quoted.is_empty())?;
        self.rest = after;
        Some(quoted)
    }

    /// An unquoted name, without the punctuation that follows it.
    pub(super) fn bare_name(&mut self) -> Option<&'a str> {
        let text = self.rest.trim_start();
        let mut in_parameters = false;
        let ends_name = |c: char| {
            in_parameters = c == '(' || (in_parameters && c != ')');
            !in_parameters && (c.is_whitespace() || matches!(c, ',' | ';' | '–' | '—'))
        };
        let name = text[..text.find(ends_name).unwrap_or(text.len())].trim_end_matches(PUNCTUATION);
        if name.is_empty() || QUOTES.iter().any(|(open, close)| name.contains(open) || name.contains(close)) {
            return None;
        }
        // A remark in brackets is no list of parameters.
        let counts = |word: &&str| {
            let word = word.rsplit('(').next().unwrap_or(word);
            !QUALIFIERS.contains(&word) && !word.starts_with(['*', '&'])
        };
        if name.split(',').any(|part| part.split_whitespace().filter(counts).count() > MAX_WORDS_OF_A_TYPE) {
            return None;
        }
        self.rest = &text[name.len()..];
        Some(name)
    }
}
