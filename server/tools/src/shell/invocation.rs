//! What is to be run, in the two forms that it is needed in: as a line for the rules, and as words for the system.

use std::time::Duration;

use super::{Script, Word, refuse_unless_it_only_reads};
use crate::ToolError;

pub struct Invocation {
    /// As the user is shown it, and as rules and hooks see it.
    pub(crate) line: String,
    pub(crate) script: Script,
    pub(crate) words: Vec<String>,
    /// What the user is asked, if that is not to run `line`.
    pub(crate) title: Option<String>,
    /// Its tool vouches for that, so plan mode lets it through.
    only_reads: bool,
    pub(crate) own_variables: Vec<(String, String)>,
    /// In place of that of any command.
    pub(crate) time_limit: Option<Duration>,
}

impl Invocation {
    fn of(line: String, words: Vec<String>) -> Self {
        let (title, only_reads, own_variables, time_limit) = Default::default();
        Self { script: Script::parse(&line), line, words, title, only_reads, own_variables, time_limit }
    }

    /// A line for bash.
    pub fn line(line: String) -> Self {
        let words = ["bash", "-c", "--", &line].map(str::to_owned).into();
        Self::of(line, words)
    }

    /// A program and its arguments, which no shell reads.
    pub fn words(words: Vec<String>) -> Result<Self, ToolError> {
        let line = shlex::try_join(words.iter().map(String::as_str))
            .map_err(|_| ToolError::Failed("an argument holds a NUL character".to_owned()))?;
        Ok(Self::of(line, words))
    }

    /// Text for a program that is running. That may be a shell, so it is judged as a line if it reads as one.
    pub(crate) fn typed(text: &str, title: String) -> Result<Self, ToolError> {
        let mut typed = Self::line(text.to_owned()).titled(title);
        if text.contains(|it: char| it.is_control() && !"\n\u{3}\u{4}".contains(it)) {
            // A key that edits or recalls a line leaves no telling what it will be.
            typed.script = Script::parse("$unknown");
        } else if typed.script.launches.contains(&vec![Word::unknown()]) || typed.script.commands.is_empty() {
            typed.script = Script::parse(&as_plain_commands(text));
        }
        Ok(typed)
    }

    pub fn titled(self, title: String) -> Self {
        Self { title: Some(title), ..self }
    }

    /// For another agent, which is given more than its task: the code around it, its keys, and time.
    pub fn in_full(
        self,
        words: Vec<String>,
        own_variables: Vec<(String, String)>,
        time_limit: Duration,
    ) -> Self {
        Self { words, own_variables, time_limit: Some(time_limit), ..self }
    }

    pub fn that_only_reads(self) -> Self {
        Self { only_reads: true, ..self }
    }

    /// The error says which part may change something.
    pub(crate) fn refuse_unless_it_only_reads(&self) -> Result<(), String> {
        if self.only_reads { Ok(()) } else { refuse_unless_it_only_reads(&self.script) }
    }
}

/// What is no whole shell line may be the start of one, or be for another program. Each part that could become a
/// command is taken for one, with its words as they stand.
fn as_plain_commands(text: &str) -> String {
    let command = |part: &str| {
        let words = part
            .split_whitespace()
            .skip_while(|it| ["do", "then", "else", "elif", "if", "while", "until", "!"].contains(it));
        words.map(|word| format!("'{}' ", word.replace(['\'', '"', '\\', '\0'], ""))).collect::<String>()
    };
    let parts = text.split([';', '&', '|', '(', ')', '{', '}', '`', '\n', '\u{3}', '\u{4}']).map(command);
    parts.chain(["'typed'".to_owned()]).filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n")
}
