//! Running a task: how a client starts one, and the events that stream back.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use crate::approval::{Action, Approval, ApprovalParams, ApprovalResponse, Decision};
use crate::delegation::Helper;
use crate::findings::{
    ContextReport, DeadCodeReport, ImpactReport, MissingImplsReport, TestGapsReport, VerifyReport,
};
use crate::graph::{CallersReport, SymbolsReport};
use crate::plan::{Intent, PlanReport};

/// The parameters of `purlin/run`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunParams {
    /// What to do, or a slash command.
    pub task: String,
    /// The conversation to continue. Without it, a new one starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    /// A model spec, such as `ollama:TAG`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The user has agreed in advance to every edit and command.
    #[serde(default)]
    pub yes: bool,
    /// Like `yes`, and files outside the project may be read and changed too. Deny rules still hold.
    #[serde(default)]
    pub overdrive: bool,
    /// Refuse whatever would change anything.
    #[serde(default)]
    pub plan: bool,
    /// Send the task to the model even if the direct route understands it.
    #[serde(default)]
    pub no_direct: bool,
    /// The most model calls that the task may make.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_turns: Option<u32>,
    /// In dollars. Once the task has cost this much, no call and no tool is started.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_cost: Option<f64>,
    /// The paths of images for the model to see, absolute or from the root.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<String>,
    /// What the user is looking at, for the model to read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub focus: Vec<Focus>,
    /// Skills to activate from the start, each as `NAME` or `NAME@VERSION`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<String>,
    /// One tool to call in place of asking a model. `task` then only names the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<ToolCall>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolCall {
    pub name: String,
    #[serde(default)]
    pub arguments: serde_json::Map<String, serde_json::Value>,
}

/// A file, or some of its lines.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Focus {
    /// Absolute, or from the root.
    pub path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The last line. `line`, if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end_line: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diagnostics: Vec<LineMessage>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LineMessage {
    pub line: u32,
    pub message: String,
}

/// The answer to `purlin/run`, sent before the work is done.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunResponse {
    pub run_id: String,
    pub session_id: String,
}

/// The parameters of `purlin/cancel`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CancelParams {
    pub run_id: String,
}

/// The parameters of `purlin/queue`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct QueueParams {
    pub run_id: String,
    pub text: String,
}

/// The parameters of the `purlin/event` notification.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EventParams {
    pub run_id: String,
    #[serde(flatten)]
    pub event: Event,
}

/// One step of a run. Every run ends with exactly one [`Event::Finished`].
///
/// Strings in here come from models, files and commands: a client must show them as plain text.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Event {
    /// `model` is absent on the direct route.
    Started {
        model: Option<String>,
    },
    /// The next piece of the reply. The direct route's reply arrives this way too.
    Text {
        text: String,
    },
    /// The next piece of what the model thinks aloud. It is no part of the reply.
    Reasoning {
        text: String,
    },
    /// A queued message, as the model is about to read it.
    Heard {
        text: String,
    },
    /// How far the download of a model is, in bytes.
    Download {
        model: String,
        done: u64,
        total: u64,
    },
    /// `subject` is what the call is about, in a few words: a path, a symbol, a command.
    ToolStarted {
        call_id: String,
        tool: String,
        subject: String,
    },
    /// `error` says why the call failed or was refused.
    ToolFinished {
        call_id: String,
        tool: String,
        error: Option<String>,
        /// Who let it act, if it needed that.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        allowed_by: Option<Consent>,
        /// The start of what the model is given. Only with the option `details`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        output: Option<String>,
    },
    /// What the task has used so far, after each call to the model. Only with the option `details`.
    Usage {
        usage: Usage,
    },
    /// The model's list of steps, whole.
    Steps {
        steps: Vec<Step>,
    },
    /// An answer from the graph, in full. The model is given only its counts.
    Result {
        result: Box<GraphResult>,
    },
    /// A helper has begun, moved on or ended.
    Helper {
        helper: Box<Helper>,
    },
    /// Edits have landed.
    FilesChanged {
        paths: Vec<String>,
    },
    /// The last lines that a running command has printed. Only with the option `details`.
    CommandOutput {
        output: String,
    },
    /// A command has ended. `exit_code` is absent if it was stopped; `output` may be only the tail.
    CommandFinished {
        command: String,
        exit_code: Option<i32>,
        output: String,
    },
    /// Something that the user should know, and that does not end the run.
    Notice {
        message: String,
        /// A safeguard is off: show it so that it cannot be missed.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        loud: bool,
    },
    Finished(Box<TaskResult>),
}

impl Event {
    pub fn notice(message: impl ToString) -> Self {
        Self::Notice { message: message.to_string(), loud: false }
    }

    /// As it is stored, and as a client without the option `details` gets it.
    pub fn without_details(self) -> Option<Self> {
        match self {
            Self::Usage { .. } | Self::CommandOutput { .. } => None,
            Self::ToolFinished { call_id, tool, error, allowed_by, .. } => {
                Some(Self::ToolFinished { call_id, tool, error, allowed_by, output: None })
            }
            other => Some(other),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Consent {
    /// The configuration, or an earlier "always".
    Rule,
    /// The task's `yes` or `overdrive`.
    Yes,
    User,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    /// What the step is, in a few words.
    pub title: String,
    pub status: StepStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum StepStatus {
    Pending,
    Active,
    Done,
}

impl std::fmt::Display for Step {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mark = match self.status {
            StepStatus::Pending => ' ',
            StepStatus::Active => '>',
            StepStatus::Done => 'x',
        };
        write!(formatter, "[{mark}] {}", self.title)
    }
}

/// A graph payload: the fields of the command of the same name, and a `kind`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum GraphResult {
    Symbols(SymbolsReport),
    Callers(CallersReport),
    Impact(ImpactReport),
    Rename(PlanReport),
    Signature(PlanReport),
    MissingImpls(MissingImplsReport),
    DeadCode(DeadCodeReport),
    TestGaps(TestGapsReport),
    Verify(VerifyReport),
    Context(ContextReport),
}

impl GraphResult {
    pub fn plan(&self) -> Option<&PlanReport> {
        match self {
            Self::Rename(plan) | Self::Signature(plan) => Some(plan),
            _ => None,
        }
    }
}

impl From<PlanReport> for GraphResult {
    fn from(plan: PlanReport) -> Self {
        match plan.intent {
            Intent::Rename { .. } => Self::Rename(plan),
            Intent::Signature { .. } => Self::Signature(plan),
        }
    }
}

/// How a task ended.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskResult {
    /// True when `outcome` is `done` or `needsReview`.
    pub ok: bool,
    pub outcome: Outcome,
    /// Present when `ok` is false.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<TaskError>,
    pub reply: String,
    /// The spec of the model that was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Why that one, if the user did not name it and it is not the usual one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model_reason: Option<String>,
    pub usage: Usage,
    pub changed_files: Vec<String>,
    pub duration_ms: u64,
    pub session_id: String,
    pub flags: Vec<Flag>,
    /// The places behind the flags `incompleteChange`, `stubs`, `emptyTests` and `deadCode`.
    pub findings: Vec<Finding>,
    pub results: Vec<GraphResult>,
    pub steps: Vec<Step>,
    pub savings: Savings,
    /// How many secrets of each kind were kept from the model.
    pub redactions: BTreeMap<String, u32>,
    /// The checkpoint that `undo` would go back to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<u32>,
    /// The built-in slash command that this was, without its slash.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// Queued messages that the task ended too soon to read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
    /// How each of its helpers ended. `usage` includes theirs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub helpers: Vec<Helper>,
}

/// Something that a guard found in the task's own change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub flag: Flag,
    pub path: String,
    pub line: u32,
    pub message: String,
}

/// Tokens that were not sent, by estimate. Each is counted once, though it would have been sent at every call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Savings {
    /// Repeated reads that became pointers.
    pub pointer_tokens: u64,
    pub compacted_tokens: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TaskError {
    pub message: String,
}

/// The class of a task's ending. A command line has one exit code for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    /// Exit 0.
    Done,
    /// Exit 1: it failed, was refused or cancelled, or reached a limit.
    #[default]
    Failed,
    /// Exit 2: it could not start as asked, for want of a model, say.
    Misconfigured,
    /// Exit 3: a plan was applied or a change verified, and sites remain to be reviewed.
    NeedsReview,
}

/// A reason not to take a task's reply at its word. The harness sets these, never the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Flag {
    Cancelled,
    /// The command that was to verify the work failed, or could not run.
    CheckFailed,
    CostLimit,
    /// The change left something that nothing reaches.
    DeadCode,
    /// An applied plan or a verified change left sites to review.
    DoubtfulSites,
    /// The change added a test that does nothing.
    EmptyTests,
    /// The change left sites on an old name or signature.
    IncompleteChange,
    /// The task asked for a change, and no file differs.
    NoChange,
    /// An edit, a command or a fetch was declined or denied, or nobody could be asked.
    NotApproved,
    /// The model kept making the same call.
    RepeatedCall,
    /// The model's last reply hit its length limit.
    ReplyCutOff,
    /// The change added a placeholder for code.
    Stubs,
    /// The task or the reply speaks of a check that has not run since the last edit.
    TestsNotRun,
    TurnLimit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The part of the input that was read from a cache.
    #[serde(default)]
    pub cached_tokens: u64,
    /// `null` when the model's price is not known.
    pub cost_usd: Option<f64>,
    pub model_calls: u32,
}
