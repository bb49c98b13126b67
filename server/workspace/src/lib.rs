//! The live project: the disk, the editor's buffers and the graph, kept in step.
//!
//! [`Workspace`] is the one writer of snapshots and the one place where edits reach the disk. It never
//! writes under a buffer with unsaved changes, and keeps nothing of its own inside the project.

mod apply;
mod buffers;
mod journal;
mod plans;
mod questions;
mod reports;
mod scan;
mod workspace;

pub use apply::ApplyError;
pub use plans::Plan;
pub use questions::{Questions, Subject};
pub use reports::failure as query_failure;
pub use scan::snapshot_of_disk;
pub use workspace::Workspace;
