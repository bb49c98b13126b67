//! The grammar of the commands about search, context, notes, tools and skills.

use clap::{ArgGroup, Subcommand, value_parser};
use serde_json::Value;

use super::not_blank;

#[derive(Debug, Subcommand)]
pub enum Knowledge {
    /// Find the code and docs that best match some words
    Search {
        /// Words or names; punctuation is text
        #[arg(required = true, value_name = "QUERY")]
        words: Vec<String>,
        /// Only in this file or folder
        #[arg(long, value_parser = not_blank)]
        path: Option<String>,
        /// The most to list [default: 10]
        #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100))]
        limit: Option<u32>,
    },
    /// Show what the last task's model was given, and why
    Why {
        /// Only why this file was or was not
        #[arg(value_parser = not_blank)]
        path: Option<String>,
    },
    /// List, search, save or tidy the notes that outlast a conversation
    Memory {
        #[command(subcommand)]
        action: Option<Memory>,
    },
    /// List the skills, or show, create or improve one
    Skills {
        #[command(subcommand)]
        action: Option<Skills>,
    },
    /// List the tools
    Tools {
        /// Only those with some of these words
        #[arg(value_name = "WORDS")]
        words: Vec<String>,
    },
    /// Call one tool, under the same rules as a model
    Tool {
        /// As `purlin tools` lists it
        #[arg(value_parser = not_blank)]
        name: String,
        /// Its arguments, as an object; `purlin tools NAME` lists them
        #[arg(long, value_name = "JSON", default_value = "{}", value_parser = json)]
        args: Value,
    },
}

#[derive(Debug, Subcommand)]
pub enum Memory {
    /// List the notes
    List {
        /// Those that have been deleted
        #[arg(long)]
        deleted: bool,
    },
    /// List the notes that best match some words
    Search {
        /// Words to look for
        #[arg(required = true, value_name = "QUERY")]
        words: Vec<String>,
    },
    /// Show a note, with its earlier texts
    Show {
        /// Its id or title
        note: String,
    },
    /// Save a note, or replace the one of this title and keep its text
    #[command(alias = "add")]
    Save {
        /// A few words to find it by
        title: String,
        /// What to remember, or - to read it from standard input
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// A file that it is about, whose change makes it stale; may be repeated
        #[arg(long = "source", value_name = "PATH", value_parser = not_blank)]
        sources: Vec<String>,
        /// For every project
        #[arg(long)]
        global: bool,
    },
    /// Say that a stale note still holds for its files as they are now
    Refresh {
        /// Its id or title
        note: String,
    },
    /// Delete a note, so that it can be restored
    Delete {
        /// Its id or title
        note: String,
        /// For good, with its earlier texts
        #[arg(long)]
        purge: bool,
    },
    /// Bring a deleted note back
    Restore {
        /// Its id or title
        note: String,
    },
    /// Delete the notes that repeat another or whose files are all gone, and list the stale ones
    Tidy,
}

#[derive(Debug, Subcommand)]
pub enum Skills {
    /// List the skills
    #[command(alias = "search")]
    List {
        /// Only those with some of these words
        #[arg(value_name = "WORDS")]
        words: Vec<String>,
    },
    /// Show a skill, with its candidates and earlier versions
    Show {
        /// The skill's name, and one of its versions if you like
        #[arg(value_name = "NAME[@VERSION]")]
        name: String,
    },
    /// Create a skill in .purlin/skills
    Create {
        /// The skill's name
        name: String,
        /// What it does and when to use it
        description: String,
        /// Its instructions, or - to read them from standard input
        #[arg(allow_hyphen_values = true)]
        body: String,
    },
    /// Keep another text for a skill as a candidate, and print its version
    Improve {
        /// The skill's name
        name: String,
        /// The whole SKILL.md or its instructions, or - to read them from standard input
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Record how one task went with the skill's text and with a candidate
    #[command(group(ArgGroup::new("outcome").args(["sessions", "scores"]).required(true)))]
    Evaluate {
        /// The skill's name
        name: String,
        /// The candidate's version
        version: String,
        /// The conversations that ran it with --skill NAME and --skill NAME@VERSION, for Purlin to judge
        #[arg(long, num_args = 2, value_names = ["BASELINE", "CANDIDATE"])]
        sessions: Vec<String>,
        /// Your own scores from 0 to 1, which are labelled self-reported
        #[arg(long, num_args = 2, value_names = ["BASELINE", "CANDIDATE"], requires = "task")]
        scores: Vec<f64>,
        /// What those scores are for
        #[arg(long)]
        task: Option<String>,
    },
    /// Make a candidate the skill's text, if its trials bear it out
    Promote {
        /// The skill's name
        name: String,
        /// The candidate's version
        version: String,
    },
}

pub(super) fn json(text: &str) -> Result<Value, String> {
    serde_json::from_str(text).map_err(|error| format!("it is not JSON: {error}"))
}
