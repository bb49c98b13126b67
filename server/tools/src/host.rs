//! What a run needs from whoever it runs for.

use async_trait::async_trait;
use purlin_config::LanguageServer;
use purlin_protocol::plan::PlanReport;
use purlin_protocol::run::{Approval, Decision, Event};
use purlin_text::{EditSet, RelPath};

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

/// The user's side of one run: a terminal, or an editor with its buffers.
#[async_trait]
pub trait Host: Send + Sync {
    /// Passes on an event. Events must reach the user in order, and before any later question.
    fn emit(&self, event: Event);

    /// Asks the user. `edits` is the change in question, for clients that can preview one.
    /// The future is dropped if the run is cancelled.
    async fn approve(&self, approval: Approval, edits: Option<&EditSet>) -> Decision;

    /// Makes the edits, whole or not at all: through the editor for open files, on disk for the rest.
    /// When it returns, the workspace's snapshot holds them. The error is a sentence for the user.
    async fn land(&self, title: &str, edits: &EditSet) -> Result<(), String>;

    /// Has the editor save whichever of `paths` differ from the disk, and returns those that still do.
    async fn save(&self, paths: &[RelPath]) -> Vec<RelPath>;

    /// All that is now said of the project by the editor, or by the servers that check `paths`. `None` if
    /// there is nobody to say, and an error if there is and no answer came.
    async fn diagnose(
        &self,
        server: &LanguageServer,
        paths: &[RelPath],
    ) -> Option<Result<Vec<Diagnostic>, String>>;

    /// Gives the plan's unknown sites the opinion of the language's own server, if there is one.
    async fn add_second_opinions(&self, server: &LanguageServer, plan: &mut PlanReport);
}
