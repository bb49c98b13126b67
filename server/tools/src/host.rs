//! What a run needs from whoever it runs for.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use purlin_config::LanguageServer;
use purlin_protocol::approval::{Approval, ApprovalResponse};
use purlin_protocol::plan::PlanReport;
use purlin_protocol::run::Event;
use purlin_text::{EditSet, Proposal, RelPath, Utf16Position};

/// An error or a warning of a language server's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    pub is_warning: bool,
    pub path: RelPath,
    pub line: u32,
    pub message: String,
    /// The program that says so.
    pub source: String,
}

/// The files that a call is about to read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sight {
    /// As the caller wrote it.
    File(String),
    /// It cannot say which.
    Any,
    /// Any of the project's code.
    Graph,
    /// The same for an edit, which would leave a stale file behind.
    Plan,
}

/// What a language's own server can be asked about a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inquiry {
    Hover(Utf16Position),
    Definition(Utf16Position),
    References(Utf16Position),
    Format,
}

#[derive(Debug)]
pub enum Finding {
    Text(String),
    /// Each an absolute path, and a place in that file.
    Places(Vec<(PathBuf, Utf16Position)>),
    Edits(Vec<(Range<Utf16Position>, String)>),
}

/// The user's side of one run: a terminal, or an editor with its buffers.
#[async_trait]
pub trait Host: Send + Sync {
    /// Passes on an event. Events must reach the user in order, and before any later question.
    fn emit(&self, event: Event);

    /// For an editor that does not report its buffers, and has to be asked for them.
    async fn catch_up(&self, _sight: &Sight) {}

    /// Asks the user. `proposal` is the change in question, if a part of it may be taken.
    /// The future is dropped if the run is cancelled.
    async fn approve(&self, approval: Approval, proposal: Option<&Arc<Proposal>>) -> ApprovalResponse;

    /// Makes the edits, whole or not at all: through the editor for open files, on disk for the rest.
    /// When it returns, the workspace's snapshot holds them. The error is a sentence for the user.
    async fn land(&self, title: &str, edits: &EditSet) -> Result<(), String>;

    /// Has the editor save whichever of `paths` differ from the disk, and returns those that still do.
    async fn save(&self, paths: &[RelPath]) -> Vec<RelPath>;

    /// Like [`Host::save`] before a command, with whatever the user has had Purlin change besides. It may wait
    /// for the user.
    async fn save_for_command(&self, paths: &[RelPath]) -> Vec<RelPath> {
        if paths.is_empty() { Vec::new() } else { self.save(paths).await }
    }

    /// All that is now said of the project by the editor, or by the servers that check `paths`. `None` if
    /// there is nobody to say, and an error if there is and no answer came.
    async fn diagnose(
        &self,
        server: &LanguageServer,
        paths: &[RelPath],
    ) -> Option<Result<Vec<Diagnostic>, String>>;

    /// The error is a sentence for the user.
    async fn inquire(
        &self,
        server: &LanguageServer,
        path: &RelPath,
        inquiry: Inquiry,
    ) -> Result<Finding, String>;

    /// Gives the plan's unknown sites the opinion of the language's own server, if there is one.
    async fn add_second_opinions(&self, server: &LanguageServer, plan: &mut PlanReport);
}
