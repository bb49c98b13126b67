//! What is to be run, in the two forms that it is needed in: as a line for the rules, and as words for the system.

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
}

impl Invocation {
    /// A line for bash.
    pub fn line(line: String) -> Self {
        let words = ["bash", "-c", "--", &line].map(str::to_owned).into();
        Self { script: Script::parse(&line), line, words, title: None, only_reads: false }
    }

    /// A program and its arguments, which no shell reads.
    pub fn words(words: Vec<String>) -> Result<Self, ToolError> {
        let line = shlex::try_join(words.iter().map(String::as_str))
            .map_err(|_| ToolError::Failed("an argument holds a NUL character".to_owned()))?;
        Ok(Self { script: Script::parse(&line), line, words, title: None, only_reads: false })
    }

    /// Text for a program that is running. That may be a shell, so it is judged as a line if it reads as one.
    pub(crate) fn typed(text: &str, title: String) -> Result<Self, ToolError> {
        let mut typed = Self::line(text.to_owned()).titled(title);
        if typed.script.launches.contains(&vec![Word::unknown()]) || typed.script.commands.is_empty() {
            typed.script = Self::words(vec![text.to_owned()])?.script;
        }
        Ok(typed)
    }

    pub fn titled(self, title: String) -> Self {
        Self { title: Some(title), ..self }
    }

    pub fn that_only_reads(self) -> Self {
        Self { only_reads: true, ..self }
    }

    /// The error says which part may change something.
    pub(crate) fn refuse_unless_it_only_reads(&self) -> Result<(), String> {
        if self.only_reads { Ok(()) } else { refuse_unless_it_only_reads(&self.script) }
    }
}
