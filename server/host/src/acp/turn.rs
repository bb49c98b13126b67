//! One prompt's task, for which this stands for the user.

use std::collections::{HashMap, HashSet};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use agent_client_protocol::v1::schema::{
    ContentBlock, ContentChunk, CurrentModeUpdate, PromptResponse, SessionUpdate, StopReason,
    ToolCallContent, ToolCallStatus, ToolCallUpdate, ToolCallUpdateFields,
};
use async_trait::async_trait;
use futures::FutureExt;
use parking_lot::Mutex;
use purlin_agent::{Caller, CancellationToken, Diagnostic, Finding, Host, Inbox, Inquiry, Sight};
use purlin_config::LanguageServer;
use purlin_protocol::approval::{Approval, ApprovalResponse, Decision};
use purlin_protocol::failure::{Failure, usage};
use purlin_protocol::plan::PlanReport;
use purlin_protocol::run::{Event, Flag, Outcome, TaskResult};
use purlin_text::{EditSet, Proposal, RelPath};
use serde_json::json;
use tokio::sync::watch;

use super::buffers::Buffers;
use super::threads::Thread;
use super::{permission, prompt, updates};
use crate::fault::crashed;

pub(super) struct Turn {
    thread: Arc<Thread>,
    buffers: Buffers,
    cancel: CancellationToken,
    /// A call's id must be new to its session, even one that an earlier process began.
    started: u128,
    progress: Mutex<Progress>,
    _unfinished: watch::Receiver<()>,
}

#[derive(Default)]
struct Progress {
    has_begun: bool,
    calls: usize,
    /// The ids of the helpers that have been shown.
    helpers: HashSet<String>,
    /// The calls under way, by the agent's id for each.
    open: HashMap<String, Call>,
    result: Option<TaskResult>,
}

struct Call {
    number: usize,
    content: Vec<ToolCallContent>,
}

impl Turn {
    pub fn new(thread: Arc<Thread>, cancel: CancellationToken, unfinished: watch::Receiver<()>) -> Self {
        let started = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
        let buffers = Buffers::new(thread.clone());
        Self { thread, buffers, cancel, started, progress: Mutex::default(), _unfinished: unfinished }
    }

    pub async fn take(self, blocks: Vec<ContentBlock>) -> Result<PromptResponse, Failure> {
        let (thread, mode) = (&self.thread, self.thread.mode());
        let (mut params, conversation, notices) = {
            let mut state = thread.state.lock();
            (state.options.clone(), state.conversation.clone(), std::mem::take(&mut state.notices))
        };
        let _images = prompt::read(blocks, thread, &mut params)?;
        notices.into_iter().for_each(|notice| self.emit(Event::notice(notice)));

        let caller = Caller { host: &self, prompter: None, cancel: &self.cancel, inbox: &Inbox::default() };
        let _ =
            AssertUnwindSafe(thread.project.agent().run(params, &conversation, caller)).catch_unwind().await;
        let result = self.progress.lock().result.take().unwrap_or_else(|| crashed(conversation.id()));
        if result.session_id != conversation.id() {
            thread.state.lock().conversation = thread.project.agent().session(Some(&result.session_id))?;
        }
        if thread.mode() != mode {
            thread.send(SessionUpdate::CurrentModeUpdate(CurrentModeUpdate::new(thread.mode())));
        }
        self.conclude(result)
    }

    /// The protocol has no reason for "it failed", so that is said in the chat and under `_meta`.
    fn conclude(&self, result: TaskResult) -> Result<PromptResponse, Failure> {
        let TaskResult { ok, outcome, error, flags, findings, changed_files, usage: spent, .. } = result;
        let reason = match &flags {
            _ if self.cancel.is_cancelled() => StopReason::Cancelled,
            flags if flags.contains(&Flag::TurnLimit) => StopReason::MaxTurnRequests,
            flags if flags.contains(&Flag::ReplyCutOff) => StopReason::MaxTokens,
            _ => StopReason::EndTurn,
        };
        for finding in findings {
            self.thread.send(updates::aside(
                "Found",
                &format!("{}:{}: {}", finding.path, finding.line, finding.message),
            ));
        }
        match (error, outcome) {
            _ if reason == StopReason::Cancelled => {}
            (Some(error), Outcome::Misconfigured) => return Err(usage(error.message)),
            (Some(error), _) => self.thread.send(updates::aside("Not done", &error.message)),
            (None, Outcome::NeedsReview) => {
                self.thread.send(updates::aside("To review", "some sites were left as they are"))
            }
            (None, _) => {}
        }
        let account = json!({"ok": ok, "outcome": outcome, "flags": flags, "changedFiles": changed_files, "usage": spent});
        Ok(PromptResponse::new(reason).meta(serde_json::Map::from_iter([("purlin".to_owned(), account)])))
    }

    fn call_id(&self, number: usize) -> String {
        format!("{:x}-{number}", self.started)
    }

    /// The id of the call that is acting, since one that does runs alone. Else a new one.
    fn acting_call(&self) -> String {
        let mut progress = self.progress.lock();
        let latest = progress.open.values().map(|call| call.number).max();
        self.call_id(latest.unwrap_or_else(|| {
            progress.calls += 1;
            progress.calls
        }))
    }

    fn add_content(&self, content: impl IntoIterator<Item = ToolCallContent>) {
        if let Some(call) = self.progress.lock().open.values_mut().max_by_key(|call| call.number) {
            call.content.extend(content);
        }
    }

    fn update_for(&self, event: Event) -> Option<SessionUpdate> {
        let mut progress = self.progress.lock();
        Some(match event {
            Event::Started { .. } => {
                progress.has_begun = true;
                return None;
            }
            // A slash command's reply is laid out in columns.
            Event::Text { text } if !progress.has_begun => updates::said(updates::fenced("", &text)),
            Event::Text { text } => updates::said(text),
            Event::Reasoning { text } => SessionUpdate::AgentThoughtChunk(ContentChunk::new(text.into())),
            Event::Notice { message, loud } => {
                updates::aside(if loud { "Warning" } else { "Note" }, &message)
            }
            Event::Steps { steps } => updates::plan(steps),
            // The model is never given the sites, so only this shows them.
            Event::Result { result } => updates::said(format!("\n{}", updates::listing(&result))),
            Event::ToolStarted { call_id, tool, subject } => {
                progress.calls += 1;
                let number = progress.calls;
                progress.open.insert(call_id, Call { number, content: Vec::new() });
                SessionUpdate::ToolCall(updates::tool_call(
                    self.call_id(number),
                    &tool,
                    &subject,
                    &self.thread.folder,
                ))
            }
            Event::ToolFinished { call_id, error, .. } => {
                let Call { number, mut content } = progress.open.remove(&call_id)?;
                let status = if error.is_some() || self.cancel.is_cancelled() {
                    ToolCallStatus::Failed
                } else {
                    ToolCallStatus::Completed
                };
                content.extend(error.map(|error| updates::fenced("", &error).into()));
                let fields = ToolCallUpdateFields::new().status(status).content(content);
                SessionUpdate::ToolCallUpdate(ToolCallUpdate::new(self.call_id(number), fields))
            }
            Event::CommandFinished { exit_code, output, .. } => {
                drop(progress);
                let ending = exit_code.map_or("stopped".to_owned(), |code| format!("exit code {code}"));
                self.add_content([updates::fenced("", &format!("{}\n[{ending}]", output.trim_end())).into()]);
                return None;
            }
            Event::Helper { helper } => {
                let is_new = progress.helpers.insert(helper.id.clone());
                updates::helper(format!("{:x}-{}", self.started, helper.id), &helper, is_new)
            }
            Event::Finished(result) => {
                progress.result = Some(*result);
                return None;
            }
            Event::Download { .. }
            | Event::FilesChanged { .. }
            | Event::Heard { .. }
            | Event::Usage { .. }
            | Event::CommandOutput { .. } => return None,
        })
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.thread.state.lock().running = None;
    }
}

#[async_trait]
impl Host for Turn {
    fn emit(&self, event: Event) {
        let notices = self.thread.project.workspace.take_notices().into_iter().map(Event::notice);
        notices
            .chain([event])
            .filter_map(|event| self.update_for(event))
            .for_each(|update| self.thread.send(update));
    }

    async fn catch_up(&self, sight: &Sight) {
        self.buffers.catch_up(sight).await;
    }

    async fn approve(&self, approval: Approval, proposal: Option<&Arc<Proposal>>) -> ApprovalResponse {
        let (id, is_for_a_call) = (self.acting_call(), !self.progress.lock().open.is_empty());
        let answer = permission::ask(&self.thread, id.clone(), approval, proposal.map(Arc::as_ref)).await;
        let status = match answer.decision {
            Decision::Deny | Decision::Unanswered => ToolCallStatus::Failed,
            _ if is_for_a_call => ToolCallStatus::InProgress,
            _ => ToolCallStatus::Completed,
        };
        if status != ToolCallStatus::Failed || !is_for_a_call {
            self.thread.send(SessionUpdate::ToolCallUpdate(ToolCallUpdate::new(
                id,
                ToolCallUpdateFields::new().status(status),
            )));
        }
        answer
    }

    async fn land(&self, _title: &str, edits: &EditSet) -> Result<(), String> {
        let changes = self.buffers.land(edits).await?;
        self.add_content(updates::diffs(&changes, &self.thread.folder));
        Ok(())
    }

    async fn save(&self, paths: &[RelPath]) -> Vec<RelPath> {
        self.buffers.unsaved(paths).await
    }

    async fn diagnose(
        &self,
        server: &LanguageServer,
        paths: &[RelPath],
    ) -> Option<Result<Vec<Diagnostic>, String>> {
        self.thread.project.checkers.diagnose(server, paths).await
    }

    async fn inquire(
        &self,
        server: &LanguageServer,
        path: &RelPath,
        inquiry: Inquiry,
    ) -> Result<Finding, String> {
        self.thread.project.checkers.inquire(server, path, inquiry).await
    }

    async fn add_second_opinions(&self, server: &LanguageServer, plan: &mut PlanReport) {
        if let Err(problem) = self.thread.project.checkers.add_second_opinions(server, plan).await {
            self.emit(Event::notice(problem));
        }
    }
}
