//! Redirects, and the here-documents that follow their line.

use std::mem;

use super::Reader;
use super::words::Place;
use crate::shell::word::{Certainty, Word};

/// Each before any that it starts with.
const OPERATORS: [&str; 12] = ["<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"];
/// A longer number may be too large for a descriptor, and is then a word.
const MAX_DIGITS: usize = 9;
const DISCARDED: [&str; 3] = ["/dev/null", "/dev/stderr", "/dev/stdout"];

pub(super) struct Document {
    last_line: String,
    is_indented: bool,
    /// Nothing in it is computed.
    is_quoted: bool,
    /// The command that has it as its input.
    owner: Option<usize>,
}

impl Reader<'_> {
    /// Says whether one starts here.
    pub(super) fn redirect(&mut self, current: &mut Option<usize>) -> bool {
        let (mut operator, mut is_numbered, mut is_named) = ("", false, false);
        let is_found = self.attempt(|reader| {
            is_named = reader.attempt(|it| it.eat("{") && it.name() && it.eat("}"));
            let digits =
                (0..MAX_DIGITS).take_while(|_| !is_named && reader.take_if(|it| it.is_ascii_digit()));
            is_numbered = digits.count() > 0 || is_named;
            if reader.is_at_word() || (is_numbered && reader.peek() == Some('&')) {
                return false;
            }
            operator = OPERATORS.into_iter().find(|it| reader.eat(it)).unwrap_or_default();
            !operator.is_empty()
        });
        if is_found && is_named {
            self.script.complicate("it defines names");
        }
        if is_found {
            let command = self.begin(current);
            self.target(operator, command, is_numbered);
        }
        is_found
    }

    fn target(&mut self, operator: &str, command: usize, is_numbered: bool) {
        self.skip_blanks();
        let (start, owner) = (self.rest, (!is_numbered).then_some(command));
        let is_closed = operator.ends_with('&') && self.eat("-");
        if !is_closed && !self.is_at_word() {
            return self.script.give_up();
        }
        if operator.starts_with('<') && (is_numbered || !operator.starts_with("<<")) {
            self.commands[command].inputs.push(None);
        }
        match operator {
            _ if is_closed => return,
            "<<" | "<<-" => {
                let Word { text: last_line, certainty, .. } = self.word();
                if certainty == Certainty::Computed {
                    self.script.give_up();
                }
                let is_quoted = self.since(start).replace("\\\n", "").contains(['\'', '"', '\\']);
                self.documents.push(Document { last_line, is_indented: operator == "<<-", is_quoted, owner });
            }
            "<<<" => {
                let text = self.loose_word().text;
                self.feed(owner, text);
            }
            _ => {
                let target = self.loose_word();
                if DISCARDED.contains(&target.text.as_str())
                    || (operator.ends_with('&') && is_a_descriptor(&target.text))
                {
                    return;
                }
                // Bash expands the name of a file after `>&` twice.
                if operator == ">&" && target.is_literal() && target.text.contains(['$', '`', '(']) {
                    self.script.give_up();
                }
                self.script.outputs.extend(operator.contains('>').then_some(target));
            }
        }
        self.script.complicate("it has a redirect");
    }

    fn feed(&mut self, owner: Option<usize>, text: String) {
        if let Some(owner) = owner {
            self.commands[owner].inputs.push(Some(text));
        }
    }

    pub(super) fn read_documents(&mut self) {
        for document in mem::take(&mut self.documents) {
            let mut text = self.body(&document);
            if !document.is_quoted {
                let mut expanded = Word::literal("");
                self.apart(&text).expanded_text(&mut expanded, Place::Elsewhere);
                text = expanded.text;
            }
            self.feed(document.owner, text);
        }
    }

    fn body(&mut self, document: &Document) -> String {
        let (mut body, mut joined) = (String::new(), String::new());
        while !self.rest.is_empty() {
            let part;
            (part, self.rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
            let backslashes = part.len() - part.trim_end_matches('\\').len();
            joined += part;
            if !document.is_quoted && backslashes % 2 == 1 {
                joined.pop();
                continue;
            }
            let line = if document.is_indented { joined.trim_start_matches('\t') } else { &joined };
            match line.strip_prefix(&document.last_line) {
                Some("") => return body,
                // Bash takes this for its last line too, and goes on with what is left of it.
                Some(rest) if self.is_in_substitution && rest.contains(')') => self.script.give_up(),
                _ => {}
            }
            body.extend([line, "\n"]);
            joined.clear();
        }
        body + &joined
    }
}

fn is_a_descriptor(text: &str) -> bool {
    (1..=MAX_DIGITS).contains(&text.len()) && text.bytes().all(|it| it.is_ascii_digit())
}
