//! Builds Purlin from its parts, and serves it as a language server.
//!
//! This is the only crate that speaks LSP. It decides nothing about code or tasks: it turns messages into
//! questions for the workspace and runs for the agent, and never blocks the task that reads them.

mod fault;
mod lsp;
mod project;

pub use lsp::{framing, serve};
pub use purlin_config::Environment;
