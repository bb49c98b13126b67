//! Finding the commands in a line, by bash's own rules for where a word, a comment or a quotation ends.
//!
//! A grammar that was made for highlighting differs from bash in just those rules, and each difference lets a
//! command pass for text. This does not check syntax: bash runs less of a faulty line than is found here, never
//! more. Where it cannot follow bash, it gives up, and the line may then be any command.

mod redirects;
mod words;

use super::Script;
use super::word::Word;
use super::wrappers::is_assignment;

/// How deep brackets and substitutions may nest.
const MAX_NESTING: usize = 32;
const WORD_ENDS: &str = " \t\n;&|()<>";
/// The reserved words that only stand between commands.
const JOINTS: [&str; 12] =
    ["!", "{", "}", "do", "done", "elif", "else", "fi", "if", "then", "until", "while"];

#[derive(Default)]
pub(super) struct Command {
    pub words: Vec<Word>,
    /// What each redirect of its input gives it, if the line shows that.
    pub inputs: Vec<Option<String>>,
}

/// The commands of `line`. All else that is found goes into `script`.
pub(super) fn read(line: &str, script: &mut Script) -> Vec<Command> {
    let mut commands = Vec::new();
    let (documents, is_in_substitution) = Default::default();
    Reader { rest: line, script, commands: &mut commands, documents, is_in_substitution, depth: 0 }.whole();
    commands.retain(|command| !command.words.is_empty());
    commands
}

struct Reader<'a> {
    rest: &'a str,
    script: &'a mut Script,
    commands: &'a mut Vec<Command>,
    /// The here-documents that start after this line.
    documents: Vec<redirects::Document>,
    is_in_substitution: bool,
    depth: usize,
}

/// What a list of commands was ended by.
#[derive(PartialEq, Eq)]
enum End {
    Text,
    Parenthesis,
    Arm,
    Case,
}

impl<'a> Reader<'a> {
    /// To bash, an escaped line break is not there.
    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start_matches("\\\n");
        self.rest.chars().next()
    }

    fn take(&mut self) -> Option<char> {
        self.peek().and_then(|_| self.take_as_written())
    }

    fn take_as_written(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn take_if(&mut self, is_wanted: impl Fn(char) -> bool) -> bool {
        self.peek().is_some_and(is_wanted) && self.take().is_some()
    }

    /// Leaves the text as it was, unless `read` says that it has found what it wants.
    fn attempt(&mut self, read: impl FnOnce(&mut Self) -> bool) -> bool {
        self.peek();
        let start = self.rest;
        let is_found = read(self);
        self.rest = if is_found { self.rest } else { start };
        is_found
    }

    fn eat(&mut self, text: &str) -> bool {
        self.attempt(|reader| text.chars().all(|it| reader.take() == Some(it)))
    }

    fn keyword(&mut self, text: &str) -> bool {
        self.attempt(|reader| reader.eat(text) && reader.peek().is_none_or(|it| WORD_ENDS.contains(it)))
    }

    fn since(&self, start: &'a str) -> &'a str {
        &start[..start.len() - self.rest.len()]
    }

    /// A comment goes with them. A carriage return or any other space is a letter like the rest.
    fn skip_blanks(&mut self) {
        while self.take_if(|it| it == ' ' || it == '\t') {}
        if self.peek() == Some('#') {
            self.rest = self.rest.trim_start_matches(|it| it != '\n');
        }
    }

    fn line_break(&mut self) -> bool {
        let is_found = self.eat("\n");
        if is_found {
            self.read_documents();
        }
        is_found
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.line_break() {
            self.skip_blanks();
        }
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self)) {
        if self.depth == MAX_NESTING {
            self.rest = "";
            return self.script.give_up();
        }
        self.depth += 1;
        read(self);
        self.depth -= 1;
    }

    /// For text that bash cuts out first and reads later.
    fn apart<'t>(&'t mut self, text: &'t str) -> Reader<'t> {
        let (documents, is_in_substitution) = Default::default();
        let Self { script, commands, depth, .. } = self;
        Reader { rest: text, script, commands, documents, is_in_substitution, depth: *depth }
    }

    fn whole(&mut self) {
        while self.list() != End::Text {
            self.script.give_up();
        }
    }

    /// Up to the `)` that closes it.
    fn enclosed_list(&mut self) {
        self.nested(|reader| {
            if reader.list() != End::Parenthesis {
                reader.script.give_up();
            }
        });
    }

    fn list(&mut self) -> End {
        let mut current = None;
        loop {
            self.skip_blanks();
            let may_open = current.is_none_or(|it: usize| is_only_a_prefix(&self.commands[it].words));
            if self.peek().is_none() {
                return End::Text;
            } else if self.eat(")") {
                return End::Parenthesis;
            } else if self.eat(";;&") || self.eat(";;") || self.eat(";&") {
                return End::Arm;
            } else if may_open && self.keyword("esac") {
                return End::Case;
            } else if self.redirect(&mut current) {
                continue;
            } else if self.line_break()
                || self.take_if(|it| ";&|".contains(it))
                || (may_open && self.compound())
            {
                current = None;
            } else if self.peek() == Some('(') {
                self.function(current.take());
            } else {
                self.argument(&mut current, may_open);
            }
        }
    }

    /// A command gets its place when it starts, and so comes before those in its substitutions.
    fn begin(&mut self, current: &mut Option<usize>) -> usize {
        *current.get_or_insert_with(|| {
            self.commands.push(Command::default());
            self.commands.len() - 1
        })
    }

    fn argument(&mut self, current: &mut Option<usize>, may_open: bool) {
        let (index, (word, bare)) = (self.begin(current), self.word_and_bare_text());
        let words = &mut self.commands[index].words;
        let may_assign = may_open || words.last().is_none_or(is_assignment);
        if may_assign && !bare.starts_with('[') && words::leaves_subscript_open(&bare) {
            self.script.give_up();
        }
        words.push(word);
    }

    /// Reads the start of a compound command, or all of one in which not every word is a command's.
    fn compound(&mut self) -> bool {
        if self.eat("((") {
            self.script.complicate("it defines names");
            self.arithmetic();
        } else if self.eat("(") {
            self.enclosed_list();
        } else if self.keyword("[[") {
            self.condition();
        } else if self.keyword("for") || self.keyword("select") {
            self.loop_values();
        } else if self.keyword("case") {
            self.nested(Self::case);
        } else if self.keyword("function") {
            self.script.complicate("it defines names");
            self.skip_blanks();
            self.word();
            self.empty_parentheses();
        } else {
            return JOINTS.iter().any(|it| self.keyword(it));
        }
        true
    }

    fn empty_parentheses(&mut self) -> bool {
        self.attempt(|reader| {
            ["(", ")"].iter().all(|it| {
                reader.skip_blanks();
                reader.eat(it)
            })
        })
    }

    /// A `(` after a word makes that the name of a function.
    fn function(&mut self, named: Option<usize>) {
        match named.filter(|it| self.commands[*it].words.len() == 1 && self.empty_parentheses()) {
            Some(index) => {
                self.script.complicate("it defines names");
                self.commands[index].words.clear();
            }
            None => self.script.give_up(),
        }
    }

    /// To the rules, it is a `test`.
    fn condition(&mut self) {
        let index = self.begin(&mut None);
        self.commands[index].words.push(Word::literal("test"));
        while !self.keyword("]]") {
            if self.peek().is_none_or(|it| it == ';' || it == '#') {
                return self.script.give_up();
            } else if self.is_at_word() {
                let word = self.word();
                let is_match = word.text == "=~";
                self.commands[index].words.push(word);
                while self.take_if(|it| it == ' ' || it == '\t') {}
                if is_match && self.peek().is_some_and(|it| it != '#' && it != ']') {
                    let words = self.regular_expression();
                    self.commands[index].words.extend(words);
                }
            } else if !self.line_break() {
                self.take();
            }
        }
    }

    fn loop_values(&mut self) {
        self.script.complicate("it defines names");
        self.skip_blanks();
        self.word();
        self.skip_lines();
        if self.keyword("in") {
            self.skip_blanks();
            while self.is_at_word() {
                self.loose_word();
                self.skip_blanks();
            }
        }
    }

    fn case(&mut self) {
        self.skip_blanks();
        self.loose_word();
        self.skip_lines();
        let mut end = if self.keyword("in") { End::Arm } else { End::Text };
        while end == End::Arm {
            self.skip_lines();
            end = match self.keyword("esac") {
                true => End::Case,
                false if self.patterns() => self.list(),
                false => End::Text,
            };
        }
        if end != End::Case {
            self.script.give_up();
        }
    }

    /// Says whether they end with their `)`.
    fn patterns(&mut self) -> bool {
        self.eat("(");
        loop {
            self.skip_blanks();
            self.word();
            self.skip_blanks();
            if !self.eat("|") {
                return self.eat(")");
            }
        }
    }
}

/// A reserved word is still one after these.
fn is_only_a_prefix(words: &[Word]) -> bool {
    match words {
        [first] | [first, _] if first.text == "coproc" => true,
        [first, options @ ..] if options.len() <= 4 => {
            first.text == "time" && options.iter().all(|it| ["-p", "--", "time"].contains(&it.text.as_str()))
        }
        _ => false,
    }
}
