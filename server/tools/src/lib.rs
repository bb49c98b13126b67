//! What an agent can do to a project, and the one [`Gate`] that every such call passes.
//!
//! A tool only reads and says what should happen. Nothing of that is written, started or sent until the gate
//! has allowed it, so a new tool cannot forget a safeguard. This crate knows no model and no editor.

mod act;
mod browser;
mod capabilities;
mod cells;
pub mod child;
mod context;
mod effect;
mod error;
mod files;
mod gate;
mod graph;
mod host;
mod machine;
mod memory;
mod notes;
mod policy;
mod processes;
mod registry;
mod runtime;
mod search;
mod secrets;
mod shell;
mod steps;
mod tool;
mod web;
pub mod wording;

pub use act::{Need, Picture, Reply};
pub use capabilities::{Activation, Catalog, Loading};
pub use context::Context;
pub use effect::{Effect, Keeping};
pub use error::ToolError;
pub use files::entries::hex;
pub use files::{READ_POINTER, ReadFile, numbered_lines};
pub use gate::{Delegate, Gate, Kinship, Mode, Output, Passing, Ran, Setup, Supervision, blocking};
pub use graph::{
    ApplyRenamePlan, Callers, ChangeImpact, DeadCode, InitProject, MissingImplementations, RenamePlan,
    SignaturePlan, TestGaps, VerifyChange,
};
pub use host::{Diagnostic, Finding, Host, Inquiry, Sight};
pub use memory::Memory;
pub use notes::recalled;
pub use policy::{Grant, matches_name};
pub use registry::{Definition, Registry};
pub use runtime::Runtime;
pub use secrets::{Redactor, count_redactions};
pub use shell::{Bash, Ending, Invocation, Script};
pub use tool::{Access, Call, Family, Tool};
pub use web::{FetchRules, client_builder, innermost_cause, json_from};
pub use wording::counted;
