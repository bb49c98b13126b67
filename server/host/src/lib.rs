//! Builds Purlin from its parts, and serves it: as a language server, over the Agent Client Protocol and over MCP.
//!
//! This is the only crate that serves any of them. It decides nothing about code or tasks: it turns messages into
//! questions for the workspace and runs for the agent, and never blocks the task that reads them.

mod acp;
mod checkers;
mod doctor;
mod fault;
mod intake;
mod lsp;
mod mcp;
mod outline;
mod project;
mod scheduler;
mod unattended;
mod wording;

use std::time::Duration;

pub use acp::serve as serve_acp;
pub use lsp::{framing, serve};
pub use mcp::{Offering, serve as serve_mcp};
pub use purlin_config::Environment;
pub use scheduler::serve as serve_automations;

/// How long tasks and edits get to wind down after the client has gone. Past that, an orphan process is the
/// greater harm: the journal covers an edit cut short.
const WIND_DOWN_LIMIT: Duration = Duration::from_secs(10);
