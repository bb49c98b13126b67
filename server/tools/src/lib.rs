//! What an agent can do to a project, and the one [`Gate`] that every such call passes.
//!
//! A tool only reads and says what should happen. It never writes a file, starts a process, opens a
//! connection or asks the user: the gate does all four, so a new tool cannot forget a safeguard. This crate
//! knows no model and no editor.

mod capabilities;
mod error;
mod files;
mod gate;
mod graph;
mod host;
mod memory;
mod notes;
mod policy;
mod registry;
mod search;
mod secrets;
mod shell;
mod steps;
mod tool;
mod web;

pub use capabilities::{Activation, Catalog};
pub use error::ToolError;
pub use files::{READ_POINTER, ReadFile, numbered_lines};
pub use gate::{Gate, Mode, Output, Setup, Supervision};
pub use graph::{
    ApplyRenamePlan, Callers, ChangeImpact, DeadCode, InitProject, MissingImplementations, RenamePlan,
    SignaturePlan, TestGaps, VerifyChange,
};
pub use host::{Diagnostic, Host, Sight};
pub use memory::Memory;
pub use notes::recalled;
pub use policy::Grant;
pub use registry::{Definition, Registry};
pub use secrets::{Redactor, count_redactions};
pub use shell::{Bash, Ending, Script};
pub use tool::{Access, Call, Context, Effect, Family, Keeping, Tool, counted};
