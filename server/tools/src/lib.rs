//! What an agent can do to a project, and the one [`Gate`] that every such call passes.
//!
//! A tool only reads a snapshot and says what should happen. It never writes a file, starts a process
//! or asks the user: the gate does all three, so a new tool cannot forget a safeguard. This crate knows
//! no model and no editor.

mod error;
mod files;
mod gate;
mod graph;
mod host;
mod memory;
mod registry;
mod search;
mod shell;
mod tool;

pub use error::ToolError;
pub use gate::{Gate, Output, Permissions};
pub use graph::{
    ApplyRenamePlan, Callers, ChangeImpact, DeadCode, InitProject, MissingImplementations, RenamePlan,
    SignaturePlan, TestGaps, VerifyChange,
};
pub use host::Host;
pub use memory::Memory;
pub use registry::{Definition, Registry};
pub use shell::{Bash, Ending};
pub use tool::{Call, Family, Tool};
