//! The live project: the disk, the editor's buffers and the graph, kept in step.
//!
//! [`Workspace`] is the one writer of snapshots and the one place where edits reach the disk. It never
//! writes under a buffer with unsaved changes, and keeps nothing of its own inside the project.

mod apply;
mod branches;
mod buffers;
mod cache;
mod checkpoints;
mod files;
mod git;
mod journal;
mod notes;
mod plans;
mod questions;
mod reports;
mod revision;
mod scan;
mod search;
mod watch;
mod workspace;

pub use apply::ApplyError;
pub use branches::Branches;
pub use checkpoints::{Direction, Recording, Reversal, UNATTENDED, rejection_title};
pub use git::Git;
pub use notes::{Draft, Notes, why_stale};
pub use plans::Plan;
pub use purlin_graph::ParameterChange;
pub use questions::{
    ContextRequest, Goal, Meaning, Offer, Questions, Review, Subject, clauses, is_change, is_verb_of_change,
    mentions,
};
pub use reports::{failure as query_failure, hunk as reviewed_hunk};
pub use scan::snapshot_of_disk;
pub use search::{
    Embedder, Findings, Hit, Query, Role, SearchAids, SearchRequest, may_hold_credentials, terms_of,
};
pub use workspace::Workspace;
