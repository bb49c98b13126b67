//! The table of `purlin/*` methods. Each is a type that ties its name to its parameters and result.
//!
//! Long requests report through LSP's own `$/progress`: under the `workDoneToken` in their parameters
//! if there is one, else under a token that the server creates if the client allows that.

use lsp_types::WorkspaceEdit;
use lsp_types::notification::Notification;
use lsp_types::request::Request;
use schemars::{JsonSchema, Schema, schema_for};
use serde::{Deserialize, Serialize};

use crate::capabilities::{
    CapabilitiesParams, CapabilitiesReport, SkillParams, SkillReport, ToolParams, ToolReport,
};
use crate::checkpoints::{
    ChangesReport, CheckpointsReport, RejectParams, RestoreParams, UndoParams, UndoReport,
};
use crate::commands::{
    CommandsReport, CompleteParams, Completions, DiagnosticsParams, TrustParams, TrustReport,
};
use crate::context::{WhyParams, WhyReport};
use crate::conversations::{SessionParams, SessionReport, SessionsReport, StatusParams, StatusReport};
use crate::doctor::DoctorReport;
use crate::files::{FileReport, FilesReport, PathParams, RelatedReport};
use crate::findings::{
    ContextReport, DeadCodeReport, ImpactReport, InitReport, MissingImplsReport, TestGapsReport, VerifyReport,
};
use crate::git::{
    GitBranchesReport, GitDiffParams, GitDiffReport, GitLogParams, GitLogReport, GitStashReport,
    GitStatusReport, GitWorktreesReport,
};
use crate::graph::{CallersReport, GraphReport, IndexReport, SymbolsReport};
use crate::memory::{ChangeMemoryParams, MemoryParams, MemoryReport, RememberParams};
use crate::models::{AskParams, AskResponse, ModelsReport};
use crate::params::{
    BaseParams, ContextParams, ImpactParams, InitParams, NoParams, RenameParams, SignatureParams,
    SubjectParams, SymbolsParams,
};
use crate::plan::PlanReport;
use crate::run::{
    ApprovalParams, ApprovalResponse, CancelParams, EventParams, QueueParams, RunParams, RunResponse,
};
use crate::runtime::{PageReport, RuntimeParams, RuntimeReport};
use crate::search::{SearchParams, SearchReport};

/// One row of [`METHODS`].
#[derive(Clone, Copy, Debug)]
pub struct Method {
    pub name: &'static str,
    pub sender: Sender,
    pub params: fn() -> Schema,
    /// `None` for a notification.
    pub result: Option<fn() -> Schema>,
}

/// The side that sends a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender {
    Client,
    Server,
}

impl Method {
    /// Its name under `workspace/executeCommand`, for editors that cannot send custom requests.
    pub fn twin(&self) -> Option<String> {
        (self.sender == Sender::Client && self.result.is_some()).then(|| self.name.replace('/', "."))
    }
}

macro_rules! methods {
    ($($(#[$doc:meta])* $sender:ident sends $marker:ident = $name:literal ($params:ty) $(-> $result:ty)?;)*) => {
        $(
            $(#[$doc])*
            #[derive(Debug)]
            pub enum $marker {}
            methods!(@implement $marker $name $params $(, $result)?);
        )*

        /// Every method, in the order of the manual.
        pub const METHODS: &[Method] = &[$(Method {
            name: $name,
            sender: Sender::$sender,
            params: || schema_for!($params),
            result: methods!(@result $($result)?),
        }),*];
    };
    (@implement $marker:ident $name:literal $params:ty, $result:ty) => {
        impl Request for $marker {
            type Params = $params;
            type Result = $result;
            const METHOD: &'static str = $name;
        }
    };
    (@implement $marker:ident $name:literal $params:ty) => {
        impl Notification for $marker {
            type Params = $params;
            const METHOD: &'static str = $name;
        }
    };
    (@result $result:ty) => { Some(|| schema_for!($result)) };
    (@result) => { None };
}

methods! {
    /// Reads the whole project and says what is in it.
    Client sends Index = "purlin/index" (NoParams) -> IndexReport;
    /// Finds declarations by name.
    Client sends Symbols = "purlin/symbols" (SymbolsParams) -> SymbolsReport;
    /// Says what a change to a symbol or a file may touch.
    Client sends Impact = "purlin/impact" (ImpactParams) -> ImpactReport;
    /// Lists the calls of a symbol.
    Client sends Callers = "purlin/callers" (SubjectParams) -> CallersReport;
    /// Gives the whole call graph.
    Client sends Graph = "purlin/graph" (NoParams) -> GraphReport;
    /// Plans a rename and changes nothing. Conflicts are part of the answer, not an error.
    Client sends RenamePlan = "purlin/renamePlan" (RenameParams) -> PlanResponse;
    /// Plans a rename and applies it. A plan with conflicts comes back with `applied` false.
    Client sends Rename = "purlin/rename" (RenameParams) -> PlanReport;
    /// Plans a change of parameters and changes nothing.
    Client sends SignaturePlan = "purlin/signaturePlan" (SignatureParams) -> PlanResponse;
    /// Plans a change of parameters and applies it.
    Client sends Signature = "purlin/signature" (SignatureParams) -> PlanReport;
    /// Lists the types that lack a member of an interface, a trait or an abstract class.
    Client sends MissingImpls = "purlin/missingImpls" (SubjectParams) -> MissingImplsReport;
    /// Lists what no entry point, export or test can reach.
    Client sends DeadCode = "purlin/deadCode" (NoParams) -> DeadCodeReport;
    /// Lists the functions that no test can reach.
    Client sends TestGaps = "purlin/testGaps" (BaseParams) -> TestGapsReport;
    /// Finds the sites that a change has left behind.
    Client sends Verify = "purlin/verify" (BaseParams) -> VerifyReport;
    /// Gathers the code that bears on a task.
    Client sends Context = "purlin/context" (ContextParams) -> ContextReport;
    /// Writes PURLIN.md.
    Client sends Init = "purlin/init" (InitParams) -> InitReport;
    /// Starts a task and answers at once, before any of its events.
    Client sends Run = "purlin/run" (RunParams) -> RunResponse;
    /// Stops a task, which still ends with its `finished` event.
    Client sends Cancel = "purlin/cancel" (CancelParams) -> ();
    /// Hands a running task a message, which the model reads at its next turn.
    Client sends Queue = "purlin/queue" (QueueParams) -> ();
    /// Reverts what a task changed, and keeps the user's edits.
    Client sends Undo = "purlin/undo" (UndoParams) -> UndoReport;
    /// Makes the changes of an undone task again.
    Client sends Redo = "purlin/redo" (UndoParams) -> UndoReport;
    /// Lists the checkpoints.
    Client sends Checkpoints = "purlin/checkpoints" (NoParams) -> CheckpointsReport;
    /// Brings the project back to a checkpoint, once the user has approved the diff.
    Client sends Restore = "purlin/restore" (RestoreParams) -> UndoReport;
    /// Gives the hunks of a task's changes.
    Client sends Changes = "purlin/changes" (UndoParams) -> ChangesReport;
    /// Takes some of those hunks back, and keeps the rest and the user's edits.
    Client sends Reject = "purlin/reject" (RejectParams) -> UndoReport;
    /// Lists the project's files.
    Client sends Files = "purlin/files" (NoParams) -> FilesReport;
    /// Gives a file's text.
    Client sends File = "purlin/file" (PathParams) -> FileReport;
    /// Says what a file declares, which files it uses, and which use it.
    Client sends Related = "purlin/related" (PathParams) -> RelatedReport;
    /// Lists the files that differ from HEAD.
    Client sends GitStatus = "purlin/gitStatus" (NoParams) -> GitStatusReport;
    /// Gives the uncommitted changes, or those of a commit.
    Client sends GitDiff = "purlin/gitDiff" (GitDiffParams) -> GitDiffReport;
    /// Lists commits.
    Client sends GitLog = "purlin/gitLog" (GitLogParams) -> GitLogReport;
    /// Lists the branches.
    Client sends GitBranches = "purlin/gitBranches" (NoParams) -> GitBranchesReport;
    /// Lists the stash.
    Client sends GitStash = "purlin/gitStash" (NoParams) -> GitStashReport;
    /// Lists the worktrees.
    Client sends GitWorktrees = "purlin/gitWorktrees" (NoParams) -> GitWorktreesReport;
    /// Finds the chunks of the project's text that best match some words.
    Client sends Search = "purlin/search" (SearchParams) -> SearchReport;
    /// Says what a conversation's latest task was given, and why.
    Client sends Why = "purlin/why" (WhyParams) -> WhyReport;
    /// Lists or searches the notes.
    Client sends Memory = "purlin/memory" (MemoryParams) -> MemoryReport;
    /// Saves a note.
    Client sends Remember = "purlin/remember" (RememberParams) -> MemoryReport;
    /// Refreshes, deletes or restores a note, or tidies them all.
    Client sends ChangeMemory = "purlin/changeMemory" (ChangeMemoryParams) -> MemoryReport;
    /// Lists or searches the tools and skills.
    Client sends Capabilities = "purlin/capabilities" (CapabilitiesParams) -> CapabilitiesReport;
    /// Gives one skill, with its versions and their trials.
    Client sends Skill = "purlin/skill" (SkillParams) -> SkillReport;
    /// Calls one tool, under the same rules as a model.
    Client sends Tool = "purlin/tool" (ToolParams) -> ToolReport;
    /// Lists the processes, the browser's tabs and the jobs that have ended.
    Client sends Runtime = "purlin/runtime" (RuntimeParams) -> RuntimeReport;
    /// Gives a picture of the browser's current tab, with its console and its requests.
    Client sends Page = "purlin/page" (NoParams) -> PageReport;
    /// Says which model and modes a conversation has, and what it has used.
    Client sends Status = "purlin/status" (StatusParams) -> StatusReport;
    /// Checks the settings, the storage, the graph, the models, the keychain and the editors.
    Client sends Doctor = "purlin/doctor" (NoParams) -> DoctorReport;
    /// Lists the conversations.
    Client sends Sessions = "purlin/sessions" (NoParams) -> SessionsReport;
    /// Gives one conversation, whole.
    Client sends Session = "purlin/session" (SessionParams) -> SessionReport;
    /// Trusts the project's settings as they are now.
    Client sends Trust = "purlin/trust" (TrustParams) -> TrustReport;
    /// Lists the models that there are to choose from.
    Client sends Models = "purlin/models" (NoParams) -> ModelsReport;
    /// Lists the slash commands.
    Client sends Commands = "purlin/commands" (NoParams) -> CommandsReport;
    /// Keeps a text that was not sent in the prompt's history.
    Client sends AddToHistory = "purlin/addToHistory" (CompleteParams) -> ();
    /// Completes a slash command, its argument, or an `@` that names a file or a symbol.
    Client sends Complete = "purlin/complete" (CompleteParams) -> Completions;
    /// Passes on what the editor's other servers say of a document.
    Client sends Diagnostics = "purlin/diagnostics" (DiagnosticsParams);
    /// One step of a task.
    Server sends RunEvent = "purlin/event" (EventParams);
    /// Asks the user to allow an edit or a command.
    Server sends AskApproval = "purlin/approval" (ApprovalParams) -> ApprovalResponse;
    /// Asks the user something that setting up a model needs.
    Server sends Ask = "purlin/ask" (AskParams) -> AskResponse;
    /// Asks the editor to save buffers, so that a command sees their text.
    Server sends Save = "purlin/save" (SaveParams) -> ();
}

/// The answer to `purlin/renamePlan` and `purlin/signaturePlan`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PlanResponse {
    #[serde(flatten)]
    pub report: PlanReport,
    /// The plan for an editor to apply. `null` when there are conflicts.
    #[schemars(with = "serde_json::Value")]
    pub edit: Option<WorkspaceEdit>,
    /// On request: `edit` with the doubtful sites too, which are annotated as needing confirmation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Value>")]
    pub preview: Option<WorkspaceEdit>,
}

/// Parameters of `purlin/save`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SaveParams {
    /// The open documents whose text is not on disk, as the editor itself spelled them.
    pub uris: Vec<String>,
}
