//! The command line's grammar.

mod browse;
mod delegation;
mod extensions;
mod knowledge;
mod questions;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Args, Parser, Subcommand, value_parser};
use clap_complete::Shell;
use purlin_protocol::run::RunParams;

use crate::help;

pub use browse::{Browse, Git};
pub use delegation::{Automations, Bridges, Delegation, Draft, Plan, Worktree, Worktrees};
pub use extensions::{Extensions, Mcp, Plugins};
pub use knowledge::{Knowledge, Memory, Skills};
pub use questions::Question;

/// A coding agent that knows your code's graph
#[derive(Debug, Parser)]
#[command(
    name = "purlin",
    version,
    override_usage = "purlin [OPTIONS]\n       purlin [OPTIONS] \"a task\"\n       purlin [OPTIONS] <COMMAND>"
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// The project's folder [default: .]
    #[arg(long = "dir", global = true, value_name = "PATH")]
    pub directory: Option<PathBuf>,
    /// Print one JSON object; narration goes to standard error
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten, next_help_heading = "Task options")]
    pub task_options: TaskOptions,
}

#[derive(Clone, Debug, Args)]
pub struct TaskOptions {
    /// Allow edits and commands without asking
    #[arg(long, global = true)]
    pub yes: bool,
    /// Like --yes, and the file tools reach outside the project too; deny rules still hold
    #[arg(long, global = true)]
    pub overdrive: bool,
    /// Look and plan, and change nothing
    #[arg(long, global = true)]
    pub plan: bool,
    /// Go on with this project's latest conversation
    #[arg(long = "continue", global = true, conflicts_with = "resume")]
    pub continues: bool,
    /// List this project's conversations, and ask which to go on with
    #[arg(long, global = true)]
    pub resume: bool,
    /// Print each event as a line of JSON; the last has the task's result
    #[arg(long, global = true)]
    pub events: bool,
    /// Take tasks at a plain prompt, in place of the full screen
    #[arg(long = "no-tui", global = true)]
    pub no_tui: bool,
    /// The model: auto, a short name such as sonnet, or PROVIDER:MODEL; `purlin models` lists them
    #[arg(long, global = true, value_name = "SPEC")]
    pub model: Option<String>,
    /// Use the model even for a task that the graph could do alone
    #[arg(long, global = true)]
    pub no_direct: bool,
    /// Stop after this many calls to the model
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub max_turns: Option<u32>,
    /// Start nothing more once a task has cost this many dollars
    #[arg(long, global = true, value_name = "USD", value_parser = dollars)]
    pub max_cost: Option<f64>,
    /// Show the model a PNG, JPEG, GIF or WebP file; may be repeated
    #[arg(long = "image", global = true, value_name = "PATH", value_parser = image_path)]
    pub images: Vec<String>,
    /// Have the model follow a skill, or one version of it; may be repeated
    #[arg(long = "skill", global = true, value_name = "NAME[@VERSION]", value_parser = not_blank)]
    pub skills: Vec<String>,
}

impl TaskOptions {
    /// With no task yet.
    pub fn run_params(&self) -> RunParams {
        let Self { yes, overdrive, plan, model, no_direct, max_turns, max_cost, images, skills, .. } =
            self.clone();
        RunParams {
            model,
            yes,
            overdrive,
            plan,
            no_direct,
            max_turns,
            max_cost,
            images,
            skills,
            ..RunParams::default()
        }
    }
}

#[derive(Debug, Subcommand)]
pub enum Command {
    #[command(flatten)]
    Request(Request),
    /// Serve an editor over standard input and output
    Lsp {
        /// Changes nothing; some editors always pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Serve the agent over the Agent Client Protocol, for Zed and other editors
    Acp,
    /// Run every project's automations when they are due, until it is stopped
    Daemon,
    /// Print Helix's languages.toml and config.toml with Purlin added to what you have
    Helix {
        /// Write them in place, and keep a copy of each as it was
        #[arg(long)]
        write: bool,
    },
    /// Print a shell's completions for Purlin
    Completions {
        /// Which shell
        shell: Shell,
    },
    /// Print the manual page, for man
    Man,
    /// Print the licences of the grammars that colour code in the terminal
    Licenses,
}

/// The commands for which this process is the client.
#[derive(Debug, Subcommand)]
pub enum Request {
    /// Carry out one task
    Run {
        /// What to do, in plain words
        #[arg(value_parser = not_blank)]
        task: String,
    },
    #[command(flatten)]
    Question(Question),
    #[command(flatten)]
    Browse(Browse),
    #[command(flatten)]
    Knowledge(Knowledge),
    #[command(flatten)]
    Extensions(Extensions),
    #[command(flatten)]
    Delegation(Delegation),
    #[command(flatten)]
    Record(Record),
    #[command(flatten)]
    Setup(Setup),
}

/// The commands that get Purlin ready: models, their keys, and a check of everything.
#[derive(Debug, Subcommand)]
pub enum Setup {
    /// Check the settings, the graph, the models, the keychain and the editors, and say how to mend each
    Doctor,
    /// List the models and choose this project's, downloading it if need be
    Models {
        /// A number from the list, a short name, a spec, or auto
        #[arg(value_parser = not_blank)]
        choice: Option<String>,
    },
    /// Keep a provider's key in the system's keychain; it is read from a hidden prompt or a pipe
    Login {
        /// anthropic, openai, gemini, openrouter, or a server's URL
        provider: Option<String>,
    },
    /// Delete a provider's key from the keychain
    Logout {
        /// anthropic, openai, gemini, openrouter, or a server's URL
        provider: Option<String>,
    },
}

/// The commands about what is kept for a project.
#[derive(Debug, Subcommand)]
pub enum Record {
    /// Revert what the last task changed, and keep your own edits
    Undo {
        /// Another task, by the number of its checkpoint
        #[arg(value_name = "N")]
        checkpoint: Option<u32>,
    },
    /// Make an undone task's changes again
    Redo {
        /// Another task, by the number of its checkpoint
        #[arg(value_name = "N")]
        checkpoint: Option<u32>,
    },
    /// List the checkpoints
    Checkpoints,
    /// Bring the project back to a checkpoint, after a preview
    Restore {
        /// The checkpoint's number
        #[arg(value_name = "N")]
        checkpoint: u32,
    },
    /// Show the hunks of the last task that changed something, or take some back
    Changes {
        /// Another task, by the number of its checkpoint
        #[arg(value_name = "N")]
        checkpoint: Option<u32>,
        /// Take these hunks back, and keep the rest and your own edits
        #[arg(long, value_name = "1,3", value_delimiter = ',')]
        reject: Vec<u32>,
    },
    /// Show the model and the branch that a task would start with, and with --continue what has been used
    Status,
    /// List this project's conversations, or show one
    Sessions {
        /// A number from the list, a name or an id
        session: Option<String>,
    },
    /// Let the hooks, allow rules and servers in .purlin/config.json count, as they are now
    Trust {
        /// Take that back
        #[arg(long)]
        revoke: bool,
    },
}

fn not_blank(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("it is empty") } else { Ok(text.to_owned()) }
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim_start_matches('$').parse::<f64>().ok();
    amount.filter(|amount| amount.is_finite() && *amount >= 0.0).ok_or("expected dollars, such as 0.50")
}

/// A path is from the working folder, as a shell completes it. If nothing is there, it is from the project's.
fn image_path(text: &str) -> Result<String, &'static str> {
    let found = std::path::absolute(text).ok().filter(|path| path.exists());
    not_blank(found.as_deref().and_then(|path| path.to_str()).unwrap_or(text))
}

pub enum Parsed {
    Arguments(Box<Arguments>),
    /// Help or the version was asked for.
    Help(String),
    Invalid(String),
}

/// Known before parsing, since a usage error is JSON too.
pub fn asks_for_json(words: &[OsString]) -> bool {
    words.iter().take_while(|word| *word != "--").any(|word| word == "--json" || word == "--events")
}

pub fn parse(mut words: Vec<OsString>) -> Parsed {
    let parsed = Arguments::try_parse_from(&words).or_else(|error| {
        let Some(index) = bare_task(&error, &words) else { return Err(error) };
        words.insert(index, "run".into());
        Arguments::try_parse_from(&words)
    });
    match parsed {
        Ok(arguments) => Parsed::Arguments(arguments.into()),
        Err(error) if error.use_stderr() => {
            let message = error.to_string().trim_start_matches("error: ").trim_end().to_owned();
            let is_a_lone_word = error.kind() == ErrorKind::InvalidSubcommand
                && error.get(ContextKind::SuggestedSubcommand).is_none()
                && message.contains("\"a task\"");
            Parsed::Invalid(
                message + if is_a_lone_word { " A task of one word needs `purlin run WORD`." } else { "" },
            )
        }
        Err(plain) => {
            // Only now is it worth adding the examples.
            let help = help::grammar().try_get_matches_from(&words).err().unwrap_or(plain);
            Parsed::Help(help.render().ansi().to_string())
        }
    }
}

/// Where a sentence stands in place of a subcommand. A lone word is far more likely a typing mistake.
fn bare_task(error: &clap::Error, words: &[OsString]) -> Option<usize> {
    match (error.kind(), error.get(ContextKind::InvalidSubcommand)) {
        (ErrorKind::InvalidSubcommand, Some(ContextValue::String(text)))
            if text.split_whitespace().count() > 1 =>
        {
            words.iter().position(|word| word == text.as_str())
        }
        _ => None,
    }
}
