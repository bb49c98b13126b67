//! The grammar of the commands that ask the graph.

use clap::{ArgGroup, Subcommand, value_parser};

use super::not_blank;

#[derive(Debug, Subcommand)]
pub enum Question {
    /// Read the whole project and say what is in it
    Index,
    /// Find declarations by name
    Symbols {
        /// A name, or a part of one
        query: String,
    },
    /// Show what a change to a symbol or a file may touch
    Impact {
        /// name, Type.member, path:line:column, or a file's path
        #[arg(value_name = "SYMBOL_OR_FILE", value_parser = not_blank)]
        subject: String,
        /// How many levels of callers to follow [default: all]
        #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
        depth: Option<u32>,
    },
    /// List the places that call a symbol
    Callers {
        /// name, Type.member or path:line:column
        #[arg(value_parser = not_blank)]
        symbol: String,
    },
    /// Preview a rename, or make it with --apply
    Rename {
        /// name, Type.member or path:line:column
        #[arg(value_parser = not_blank)]
        symbol: String,
        /// The new name, without its owner
        #[arg(value_name = "NEW")]
        new_name: String,
        /// Write the changes
        #[arg(long)]
        apply: bool,
        /// Edit the ambiguous sites too
        #[arg(long)]
        include_ambiguous: bool,
        /// Edit this ambiguous or unknown site too; may be repeated
        #[arg(long, value_name = "PATH:LINE:COLUMN", value_parser = place)]
        pick: Vec<String>,
        /// Ask the language's own server about the unknown sites
        #[arg(long)]
        second_opinion: bool,
    },
    /// Preview a change of parameters, or make it with --apply
    #[command(group(ArgGroup::new("change").args(["add", "remove", "order"]).required(true).multiple(true)))]
    Signature {
        /// name, Type.member or path:line:column
        #[arg(value_parser = not_blank)]
        symbol: String,
        /// A parameter as the language writes it, and what calls will pass for it
        #[arg(long, value_name = "DECLARATION=ARGUMENT")]
        add: Vec<String>,
        /// A parameter to take out
        #[arg(long, value_name = "NAME")]
        remove: Vec<String>,
        /// Parameters, old or new, in their new order
        #[arg(long, value_name = "A,B", value_delimiter = ',')]
        order: Vec<String>,
        /// Write the changes
        #[arg(long)]
        apply: bool,
    },
    /// List the types that lack a member of an interface, a trait or an abstract class
    MissingImpls {
        /// The type, or one of its members
        #[arg(value_parser = not_blank)]
        symbol: String,
    },
    /// List what no entry point, export or test reaches
    DeadCode,
    /// List the functions that no test reaches
    TestGaps {
        /// Only those with uncommitted changes
        #[arg(long, alias = "diff")]
        changed: bool,
        /// Only those changed since this revision
        #[arg(long, value_name = "REV", value_parser = not_blank)]
        base: Option<String>,
    },
    /// Find the sites that a change has left behind
    Verify {
        /// The revision to compare the working tree with [default: HEAD]
        #[arg(long, value_name = "REV", value_parser = not_blank)]
        base: Option<String>,
    },
    /// Gather the code that bears on a task, as a model is given it
    Context {
        /// A question or a change, in plain words
        #[arg(value_parser = not_blank)]
        task: String,
        /// Names, words or phrases to look for [default: those of the task]
        terms: Vec<String>,
        /// The most tokens to fill [default: 2000]
        #[arg(long, value_name = "N")]
        budget: Option<u32>,
    },
    /// Write PURLIN.md, a map of the project
    Init {
        /// Replace an existing one
        #[arg(long)]
        force: bool,
    },
    /// Print every function and the calls between them
    Graph,
}

fn place(text: &str) -> Result<String, &'static str> {
    let parts: Vec<_> = text.rsplitn(3, ':').collect();
    match parts[..] {
        [column, line, _] if [column, line].iter().all(|it| it.parse::<u32>().is_ok()) => {
            Ok(text.trim_start_matches("./").to_owned())
        }
        _ => Err("expected a site as the preview lists it, such as store.go:12:6"),
    }
}
