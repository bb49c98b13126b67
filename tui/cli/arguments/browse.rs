//! The grammar of the commands that show the project's files and its repository.

use clap::{Subcommand, value_parser};

use super::not_blank;

#[derive(Debug, Subcommand)]
pub enum Browse {
    /// List the project's files
    Files,
    /// Print a file
    File {
        /// From the project's folder
        #[arg(value_parser = not_blank)]
        path: String,
    },
    /// Show what a file declares, which files it uses, and which use it
    Related {
        /// From the project's folder
        #[arg(value_parser = not_blank)]
        path: String,
    },
    /// Look at the git repository; nothing in it is changed
    #[command(subcommand, arg_required_else_help = false)]
    Git(Git),
}

#[derive(Debug, Subcommand)]
pub enum Git {
    /// List the files that differ from HEAD
    Status,
    /// Show the uncommitted changes, or those of a commit or a stash
    Diff {
        /// A commit or a stash, to compare with its first parent
        #[arg(value_name = "REV", value_parser = not_blank)]
        revision: Option<String>,
        /// Only this file or folder
        #[arg(long, value_parser = not_blank)]
        path: Option<String>,
    },
    /// List commits, the latest first
    Log {
        /// Where to start [default: HEAD]
        #[arg(value_name = "REV", value_parser = not_blank)]
        revision: Option<String>,
        /// Only those that changed this file, under any of its names, or this folder
        #[arg(long, value_parser = not_blank)]
        path: Option<String>,
        /// The most to list [default: 100]
        #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
        limit: Option<u32>,
    },
    /// List the local and remote branches
    Branches,
    /// List the stash
    Stash,
    /// List the worktrees
    Worktrees,
}
