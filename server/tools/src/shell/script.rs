//! What a shell line would run.

use super::reader::{self, Command};
use super::word::Word;
use super::wrappers;

/// How deep shells may start shells before we stop looking.
const MAX_DEPTH: usize = 6;
/// The memory that all of a line's launches may take. Wrappers around shells multiply them.
const MAX_LAUNCH_BYTES: usize = 32 << 20;
const UNREADABLE: &str = "it cannot be parsed";

#[derive(Debug, Default)]
pub struct Script {
    /// Each simple command as it is written, assignments and all.
    pub(crate) commands: Vec<Vec<Word>>,
    /// Each program that they would start, seen through wrappers and shells, in every form that a rule may
    /// have been written for. A guess too many is harmless here, since only refusals go by it.
    pub(crate) launches: Vec<Vec<Word>>,
    /// The words that are no command's own, such as a redirect's, since they too may name a file.
    pub(crate) words: Vec<Word>,
    /// The files that redirects write.
    pub(crate) outputs: Vec<Word>,
    /// Why the commands are not all that there is to it.
    pub(crate) complication: Option<&'static str>,
}

impl Script {
    pub fn parse(line: &str) -> Self {
        Self::parse_at(line, 0, &mut 0)
    }

    /// The words of each program that the line would start.
    pub fn launches(&self) -> impl Iterator<Item = Vec<&str>> {
        self.launches.iter().map(|words| words.iter().map(|word| word.text.as_str()).collect())
    }

    /// The programs of the commands as written, with nothing of their arguments.
    pub fn programs(&self) -> impl Iterator<Item = &str> {
        self.commands.iter().filter_map(|words| wrappers::without_assignments(words).first()?.program())
    }

    /// The line may be any command.
    pub(super) fn give_up(&mut self) {
        if self.complication.replace(UNREADABLE) != Some(UNREADABLE) {
            self.launches.push(vec![Word::unknown()]);
        }
    }

    pub(super) fn complicate(&mut self, reason: &'static str) {
        self.complication.get_or_insert(reason);
    }

    fn parse_at(line: &str, depth: usize, spent: &mut usize) -> Self {
        let mut script = Self::default();
        if depth > MAX_DEPTH || *spent > MAX_LAUNCH_BYTES {
            script.give_up();
            return script;
        }
        let commands = reader::read(line, &mut script);
        if script.words.iter().any(hides_a_command) {
            script.give_up();
        }
        for Command { mut words, inputs } in commands {
            if words[0].text == "[" {
                words[0] = Word::literal("test");
                words.pop_if(|last| last.text == "]");
            }
            if *spent > MAX_LAUNCH_BYTES || evaluated(&words).any(hides_a_command) {
                script.give_up();
            }
            if *spent <= MAX_LAUNCH_BYTES {
                let input = if let [only] = &inputs[..] { only.as_deref() } else { None };
                script.follow(&words, input, depth, spent);
            }
            let assignments = &words[..words.len() - wrappers::without_assignments(&words).len()];
            script.words.extend(assignments.iter().chain(evaluated(&words)).filter_map(assigned_value));
            script.commands.push(words);
        }
        script
    }

    fn follow(&mut self, command: &[Word], input: Option<&str>, depth: usize, spent: &mut usize) {
        let (launches, lines) = wrappers::see_through(command, input);
        *spent += launches.iter().flatten().map(|word| size_of::<Word>() + word.text.len()).sum::<usize>();
        *spent += lines.iter().map(String::len).sum::<usize>();
        self.launches.extend(launches);
        for inner in lines.iter().map(|line| Self::parse_at(line, depth + 1, spent)) {
            self.launches.extend(inner.launches);
            self.words.extend(inner.words);
            self.outputs.extend(inner.outputs);
        }
    }
}

fn assigned_value(word: &Word) -> Option<Word> {
    let mut value = Word::literal("");
    value.push(wrappers::value_of(word)?, word.certainty);
    Some(value)
}

/// The words that bash may take for a variable's name, or for arithmetic.
fn evaluated(command: &[Word]) -> impl Iterator<Item = &Word> {
    const BUILTINS: [&str; 9] =
        ["declare", "export", "let", "local", "read", "readonly", "test", "typeset", "unset"];
    let takes_all = match wrappers::without_assignments(command) {
        [program, option, ..] if program.text == "printf" => option.text.starts_with("-v"),
        [program, ..] => BUILTINS.contains(&program.text.as_str()),
        [] => true,
    };
    command.iter().filter(move |_| takes_all)
}

/// In `test -v 'a[$(b)]'`, the quotes do not keep `b` from running.
fn hides_a_command(word: &Word) -> bool {
    let mut subscripts = word.text.split('[').skip(1).filter_map(|rest| rest.split(']').next());
    word.is_literal() && subscripts.any(|it| it.contains("$(") || it.contains('`'))
}
