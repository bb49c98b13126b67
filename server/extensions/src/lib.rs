//! What an agent can take up beyond its kernel: one catalog of tools, skills, MCP servers and plugins,
//! and bridges to other agents.
//!
//! A model pays only for what is active, so the catalog can be of any size. Nothing here acts for itself: its
//! tools pass the gate like any other. One entry that is broken is a warning, and never stops a run. Nothing
//! that came with a project is started before the user has trusted it.

mod bridges;
mod catalog;
mod foreign;
mod markdown;
mod mcp;
mod plugins;
mod priming;
mod skills;
mod trust;

pub use bridges::Bridge;
pub use catalog::{Capabilities, SKILL, TOOL};
pub use markdown::{FrontMatter, with_plain_endings};
pub use priming::{KERNEL, Primed};
pub use skills::is_in_a_skill;
