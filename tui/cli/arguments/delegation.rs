//! The grammar of the commands about plans, worktrees, bridges and automations.

use std::path::PathBuf;

use clap::{Args, Subcommand, value_parser};
use serde::Serialize;
use serde_json::Value;

use super::knowledge::json;
use super::not_blank;

#[derive(Debug, Subcommand)]
pub enum Delegation {
    /// Run a graph of tasks in parallel, or go on with one
    Plan {
        #[command(subcommand)]
        action: Plan,
    },
    /// List, review, integrate or discard the work that helpers have left
    Worktrees {
        #[command(subcommand)]
        action: Option<Worktrees>,
    },
    /// List the other agents that a task can be handed to, or hand one over
    Bridges {
        #[command(subcommand)]
        action: Option<Bridges>,
    },
    /// List, create or see to what runs on a schedule
    Automations {
        #[command(subcommand)]
        action: Option<Automations>,
    },
}

#[derive(Debug, Subcommand)]
pub enum Plan {
    /// Run the plan in a JSON file
    Run {
        /// {"nodes": [{"id", "task", "dependsOn", "mode": "inspect" or "edit"}]}
        file: PathBuf,
        #[command(flatten)]
        parallel: Parallel,
    },
    /// Run the nodes of a plan that are not done
    Resume {
        /// Its number [default: the latest]
        id: Option<u32>,
        #[command(flatten)]
        parallel: Parallel,
    },
    /// List the plans that have been run
    List,
    #[command(flatten)]
    Worktree(Worktree),
}

#[derive(Debug, Args)]
pub struct Parallel {
    /// How many nodes may run at once [default: 4]
    #[arg(long = "parallel", value_name = "N", value_parser = value_parser!(u8).range(1..=16))]
    pub limit: Option<u8>,
}

#[derive(Debug, Subcommand)]
pub enum Worktrees {
    /// List them
    List,
    #[command(flatten)]
    Worktree(Worktree),
}

#[derive(Debug, Subcommand)]
pub enum Worktree {
    /// Show a worktree's diff, and verify its change
    Review {
        /// As `purlin worktrees` lists it
        name: String,
    },
    /// Merge its changes into your files, without a commit
    Integrate {
        /// As `purlin worktrees` lists it
        name: String,
    },
    /// Delete it and its branch
    Discard {
        /// As `purlin worktrees` lists it
        name: String,
    },
}

#[derive(Debug, Subcommand)]
pub enum Bridges {
    /// List them, and whether each is installed
    List,
    /// Hand a task to one
    Run {
        /// Its name, or auto for the one that suits the task
        bridge: String,
        /// What to do, in plain words
        #[arg(value_parser = not_blank)]
        task: String,
    },
}

#[derive(Debug, Subcommand)]
pub enum Automations {
    /// List this project's
    List,
    /// Schedule a job. It is granted your rules as they are now, and --yes, --plan, --max-cost, --max-turns and --model
    #[command(alias = "add")]
    Create(Box<Draft>),
    /// Change one. What you leave out stays, but a new job needs --yes and --allow anew
    Edit(Box<Draft>),
    /// Keep one from running
    Pause {
        /// The automation's name
        name: String,
    },
    /// Let it run again
    Resume {
        /// The automation's name
        name: String,
    },
    /// Run one now
    Run {
        /// The automation's name
        name: String,
    },
    /// Show how its latest runs went
    History {
        /// The automation's name
        name: String,
    },
    /// Delete it and its history
    #[command(alias = "remove")]
    Delete {
        /// The automation's name
        name: String,
    },
}

#[derive(Debug, Args, Serialize)]
pub struct Draft {
    /// The automation's name
    name: String,
    /// A task for the agent
    #[arg(long, group = "job")]
    prompt: Option<String>,
    /// A command line
    #[arg(long, group = "job")]
    command: Option<String>,
    /// A tool to call
    #[arg(long, group = "job")]
    tool: Option<String>,
    /// Its arguments, as an object
    #[arg(long = "args", value_name = "JSON", requires = "tool", value_parser = json)]
    arguments: Option<Value>,
    /// An interval, such as 15m or 1d
    #[arg(long, group = "schedule", value_name = "INTERVAL")]
    every: Option<String>,
    /// A cron line of five fields
    #[arg(long, group = "schedule", value_name = "LINE")]
    cron: Option<String>,
    /// Once, such as "2031-03-14 09:30" or "in 20m"
    #[arg(long, group = "schedule", value_name = "TIME")]
    at: Option<String>,
    /// For --cron or --at [default: this machine's]
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,
    /// A pattern of commands that it may run; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = not_blank)]
    allow: Vec<String>,
}
