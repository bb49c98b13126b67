//! The grammar of the commands about MCP servers and plugins.

use clap::{Subcommand, ValueEnum};
use serde::Serialize;

use super::not_blank;

#[derive(Debug, Subcommand)]
pub enum Extensions {
    /// List, try or install MCP servers, or be one
    Mcp {
        #[command(subcommand)]
        action: Option<Mcp>,
    },
    /// List, install, create or switch plugins
    Plugins {
        #[command(subcommand)]
        action: Option<Plugins>,
    },
}

#[derive(Debug, Subcommand)]
pub enum Mcp {
    /// List the servers that are defined, without starting any
    List,
    /// Start a server, and list its tools, resources and prompts
    Connect {
        /// As `purlin mcp` lists it
        server: String,
    },
    /// Search the MCP registry by name
    Search {
        /// A part of the name
        #[arg(value_parser = not_blank)]
        query: String,
    },
    /// Add a server from the registry, for every project
    Install {
        /// Its whole name, as a search shows it
        name: String,
        /// Its name here [default: the last part of NAME]
        #[arg(long = "as", value_name = "NAME")]
        alias: Option<String>,
    },
    /// Remove a server that was installed from the registry
    Remove {
        /// As `purlin mcp` lists it
        server: String,
    },
    /// Offer Purlin's tools to another agent, over standard input and output
    Serve {
        /// Offer nothing that writes, whatever --tools says
        #[arg(long)]
        read_only: bool,
        /// Offer these: names or patterns with *, between commas [default: those that only read]
        #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = not_blank)]
        tools: Vec<String>,
    },
}

#[derive(Debug, Subcommand)]
pub enum Plugins {
    /// List the plugins
    List,
    /// Install a plugin for every project, or replace the one of its name
    Install {
        /// A folder or a JavaScript file, a git URL or an npm name
        source: String,
        /// Which of those it is
        #[arg(long, value_enum, default_value_t = SourceKind::Auto)]
        kind: SourceKind,
    },
    /// Write the first files of a plugin in .purlin/plugins
    #[command(alias = "new")]
    Scaffold {
        /// The plugin's name
        name: String,
    },
    /// Trust a plugin as it is now, so that it starts with the agent
    #[command(alias = "reload")]
    Activate {
        /// The plugin's name
        name: String,
    },
    /// Keep a plugin from starting
    Deactivate {
        /// The plugin's name
        name: String,
    },
    /// Delete an installed plugin and its data
    Remove {
        /// The plugin's name
        name: String,
    },
}

#[derive(Clone, Copy, Debug, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum SourceKind {
    Auto,
    Local,
    Git,
    Npm,
}
