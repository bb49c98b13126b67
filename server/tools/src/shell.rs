//! The tools that run lines for bash.

mod inspection;
mod invocation;
mod process;
mod reader;
mod sandbox;
mod script;
mod word;
mod wrappers;

use std::num::NonZeroU32;
use std::time::Duration;

use purlin_config::Environment;
use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use inspection::refuse_unless_it_only_reads;
pub use invocation::Invocation;
pub use process::Ending;
pub(crate) use process::{Job, NOBODY_IS_TYPING, Tail};
pub(crate) use sandbox::ReadOnly;
pub use script::Script;
pub(crate) use word::{Certainty, Word};

use crate::{Access, Context, Effect, Family, Tool, ToolError};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);
const MAX_SIDE_BY_SIDE: usize = 8;
/// Linux takes no longer argument.
const MAX_COMMAND_BYTES: usize = 128 * 1024 - 1;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Bash {
    /// The command line.
    pub command: String,
}

impl Bash {
    /// Lets a task refuse a bad setting at its start, rather than between an edit and its check.
    pub fn check_settings(environment: &Environment) -> Result<(), ToolError> {
        timeout(environment).map(drop)
    }
}

impl Tool for Bash {
    const NAME: &'static str = "bash";
    const DESCRIPTION: &'static str = "Run a command in the project's root and get its output and exit code. \
        Each call is a new shell with no input; whatever it leaves running is stopped.";
    const FAMILY: Family = Family::Shell;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        self.command.clone()
    }

    fn prepare(self, _context: &mut Context) -> Result<Effect, ToolError> {
        Ok(Effect::Commands(vec![checked_line(Self::NAME, self.command)?]))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct BashParallel {
    /// Command lines that do not depend on one another.
    commands: Vec<String>,
}

impl Tool for BashParallel {
    const NAME: &'static str = "bash_parallel";
    const DESCRIPTION: &'static str =
        "Run several commands at the same time, and get each one's output and exit code.";
    const FAMILY: Family = Family::Shell;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        self.commands.join(" & ")
    }

    fn prepare(self, _context: &mut Context) -> Result<Effect, ToolError> {
        if !(1..=MAX_SIDE_BY_SIDE).contains(&self.commands.len()) {
            return Err(ToolError::invalid(Self::NAME, format!("give 1 to {MAX_SIDE_BY_SIDE} commands")));
        }
        self.commands
            .into_iter()
            .map(|it| checked_line(Self::NAME, it))
            .collect::<Result<_, _>>()
            .map(Effect::Commands)
    }
}

pub(crate) fn checked_line(tool: &str, command: String) -> Result<Invocation, ToolError> {
    let problem = match command.as_str() {
        command if command.trim().is_empty() => "`command` is empty",
        command if command.len() > MAX_COMMAND_BYTES => "`command` is over 128 KiB; write it to a file",
        command if command.contains('\0') => "`command` holds a NUL character",
        _ => return Ok(Invocation::line(command)),
    };
    Err(ToolError::invalid(tool, problem))
}

pub(crate) fn timeout(environment: &Environment) -> Result<Duration, ToolError> {
    let Some(text) = environment.get("PURLIN_BASH_TIMEOUT") else { return Ok(DEFAULT_TIMEOUT) };
    let seconds: NonZeroU32 = text.trim().parse().map_err(|_| {
        ToolError::Failed(format!(
            "PURLIN_BASH_TIMEOUT is {text:?}; set it to a positive whole number of seconds"
        ))
    })?;
    Ok(Duration::from_secs(seconds.get().into()))
}
