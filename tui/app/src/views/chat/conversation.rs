//! The conversation with the server: one task at a time, what waits for it, and what it has cost.

use std::collections::VecDeque;

use purlin_protocol::conversations::{
    SessionParams, SessionReport, SessionsReport, StatusParams, StatusReport,
};
use purlin_protocol::methods;
use purlin_protocol::params::NoParams;
use purlin_protocol::run::{
    CancelParams, Event, EventParams, Flag, QueueParams, RunParams, RunResponse, TaskError, TaskResult, Usage,
};

use super::activity::Activity;
use super::entry::{Entry, status_of};
use super::questions;
use super::transcript::Transcript;
use crate::input::Key;
use crate::pane::{Action, Context, Demand, Mode};
use crate::run::Start;
use crate::server::Remote;
use crate::tokens::Status;

struct Task {
    accepted: Remote<RunResponse>,
    id: Option<String>,
    is_cancelling: bool,
    /// The conversation's, before this task.
    usage_before: Usage,
}

struct Queued {
    text: String,
    /// To the running task. It stays here until the model has read it.
    is_offered: bool,
}

pub(super) struct Conversation {
    pub transcript: Transcript,
    pub activity: Activity,
    options: RunParams,
    id: Option<String>,
    is_stored: bool,
    task: Option<Task>,
    queue: VecDeque<Queued>,
    /// What was queued for a task that was then cancelled.
    unsent: Vec<String>,
    /// How the last task ended.
    ending: Status,
    status: Remote<StatusReport>,
    /// For `--continue`.
    latest: Remote<SessionsReport>,
    earlier: Remote<SessionReport>,
}

impl Conversation {
    pub(super) fn new(options: RunParams, start: Start, cx: &mut Context) -> Self {
        let mut conversation = Self {
            transcript: Transcript::new(),
            activity: Activity::default(),
            id: None,
            is_stored: false,
            task: None,
            // As a command, so that `/plan off` can end it.
            queue: options
                .plan
                .then(|| Queued { text: "/plan".to_owned(), is_offered: false })
                .into_iter()
                .collect(),
            options: RunParams { plan: false, ..options },
            unsent: Vec::new(),
            ending: Status::Idle,
            status: Remote::default(),
            latest: Remote::default(),
            earlier: Remote::default(),
        };
        match start {
            Start::New => {}
            Start::Latest => conversation.latest = cx.server.ask::<methods::Sessions>(NoParams {}),
            Start::Chosen => cx.push(questions::sessions(cx)),
        }
        conversation.ask_for_status(cx);
        conversation
    }

    pub(super) fn is_running(&self) -> bool {
        self.task.is_some()
    }

    /// Whether there is something to come back to.
    pub(super) fn is_stored(&self) -> bool {
        self.is_stored
    }

    pub(super) fn queued(&self) -> impl Iterator<Item = &str> {
        self.queue.iter().map(|queued| queued.text.as_str())
    }

    pub(super) fn take_unsent(&mut self) -> Vec<String> {
        std::mem::take(&mut self.unsent)
    }

    pub(super) fn send(&mut self, text: String, cx: &mut Context) {
        self.queue.push_back(Queued { text, is_offered: false });
        self.transcript.key(Key::Bottom);
        self.update(cx);
    }

    /// Says whether there was a task to cancel.
    pub(super) fn cancel(&mut self, cx: &mut Context) -> bool {
        let Some(task) = &mut self.task else { return false };
        // A task that will not stop must not hold the terminal.
        if std::mem::replace(&mut task.is_cancelling, true) {
            cx.push(questions::leaving());
        }
        task.id.iter().for_each(|id| cx.server.tell::<methods::Cancel>(CancelParams { run_id: id.clone() }));
        true
    }

    pub(super) fn ask_for_status(&mut self, cx: &Context) {
        if self.task.is_none() {
            let params = StatusParams { session_id: self.id.clone(), model: self.options.model.clone() };
            self.status.renew(cx.server.ask::<methods::Status>(params));
        }
    }

    pub(super) fn update(&mut self, cx: &mut Context) {
        self.take_up_records(cx);
        match self.task.as_mut().and_then(|task| Some((task.accepted.take()?, task))) {
            Some((Ok(RunResponse { run_id, session_id }), task)) => {
                (task.id, self.id) = (Some(run_id.clone()), Some(session_id));
                if task.is_cancelling {
                    cx.server.tell::<methods::Cancel>(CancelParams { run_id });
                }
            }
            Some((Err(failure), _)) => {
                let (error, session_id) =
                    (Some(TaskError { message: failure.message }), self.id.clone().unwrap_or_default());
                self.finish(&TaskResult { error, session_id, ..TaskResult::default() }, cx);
            }
            None => {}
        }
        match &self.task {
            Some(Task { id: Some(run_id), is_cancelling: false, .. }) => {
                for queued in self.queue.iter_mut().filter(|it| !it.is_offered && !it.text.starts_with('/')) {
                    queued.is_offered = true;
                    cx.server.tell::<methods::Queue>(QueueParams {
                        run_id: run_id.clone(),
                        text: queued.text.clone(),
                    });
                }
            }
            None if !self.latest.is_awaited() && !self.earlier.is_awaited() => self.start_the_next(cx),
            _ => {}
        }
        (cx.standing.status, cx.standing.doing) = match (&self.task, self.ending) {
            (Some(task), _) if task.is_cancelling => (Status::Working, "cancelling".to_owned()),
            (Some(_), _) => (Status::Working, self.activity.doing().to_owned()),
            (None, Status::Failed) => (Status::Failed, "failed".to_owned()),
            (None, Status::Stopped) => (Status::Stopped, "stopped".to_owned()),
            (None, Status::Doubtful) => (Status::Doubtful, "to review".to_owned()),
            (None, _) => (Status::Idle, "ready".to_owned()),
        };
    }

    fn take_up_records(&mut self, cx: &mut Context) {
        match self.latest.take().map(|list| list.map(|list| list.sessions.into_iter().next())) {
            Some(Ok(Some(latest))) => self.switch_to(latest.id, cx),
            Some(Ok(None)) => self
                .transcript
                .push(Entry::notice("this project has no conversation yet, so this is a new one")),
            Some(Err(failure)) => self.transcript.push(Entry::notice(&failure.message)),
            None => {}
        }
        match self.earlier.take() {
            Some(Ok(report)) => {
                (self.transcript, self.activity) = (Transcript::of(report.messages), Activity::default());
                (self.activity.steps, self.is_stored) = (report.steps, true);
            }
            Some(Err(failure)) => self.transcript.push(Entry::notice(&failure.message)),
            None => {}
        }
        match self.status.take() {
            Some(Ok(StatusReport { model, plan, shows_secrets, usage, branch, .. })) => {
                let RunParams { yes, overdrive, .. } = self.options;
                let modes = [
                    (shows_secrets, Mode::ShowsSecrets),
                    (overdrive, Mode::Overdrive),
                    (yes && !overdrive, Mode::Yes),
                    (plan, Mode::Plan),
                ];
                cx.standing.modes = modes.into_iter().filter(|it| it.0).map(|it| it.1).collect();
                (cx.standing.model, cx.standing.branch) =
                    (Some(model.unwrap_or_else(|| "no model".to_owned())), branch);
                match &mut self.task {
                    Some(task) => task.usage_before = usage,
                    None => cx.standing.usage = usage,
                }
            }
            // A task would say the same, but the sooner the better.
            Some(Err(failure)) if self.id.is_none() => cx.flash(failure.message),
            Some(Err(_)) | None => {}
        }
    }

    fn switch_to(&mut self, id: String, cx: &Context) {
        self.earlier = cx.server.ask::<methods::Session>(SessionParams { session: id.clone() });
        self.id = Some(id);
        self.ask_for_status(cx);
    }

    fn start_the_next(&mut self, cx: &mut Context) {
        let Some(Queued { text, .. }) = self.queue.pop_front() else { return };
        self.queue.iter_mut().for_each(|queued| queued.is_offered = false);
        self.transcript.push(Entry::Task(super::composer::without_a_key(&text)));
        self.activity.begin(cx.now);
        let accepted = cx.server.ask::<methods::Run>(RunParams {
            task: text,
            session_id: self.id.clone(),
            ..self.options.clone()
        });
        self.task = Some(Task { accepted, id: None, is_cancelling: false, usage_before: cx.standing.usage });
        cx.standing.since = Some(cx.now);
    }

    pub(super) fn hear(&mut self, EventParams { run_id, event }: &EventParams, cx: &mut Context) {
        let Some(task) = self.task.as_ref().filter(|task| task.id.as_ref() == Some(run_id)) else { return };
        self.activity.hear(event, cx.now);
        match event {
            Event::Finished(result) => return self.finish(result, cx),
            Event::Started { model: Some(model) } => cx.standing.model = Some(model.clone()),
            Event::Usage { usage } => cx.standing.usage = sum(task.usage_before, *usage),
            Event::Heard { .. } => {
                _ = self.queue.iter().position(|it| it.is_offered).map(|first| self.queue.remove(first))
            }
            Event::FilesChanged { .. } => cx.act(Action::Changed),
            _ => {}
        }
        self.transcript.hear(event);
    }

    fn finish(&mut self, result: &TaskResult, cx: &mut Context) {
        let Some(task) = self.task.take() else { return };
        (cx.standing.since, self.ending) = (None, status_of(result));
        cx.standing.usage = sum(task.usage_before, result.usage);
        self.transcript.finish(result);
        if result.command.is_none() {
            // They are in the conversation now, or would stop every later task as they stopped this one.
            self.options.images.clear();
            self.options.skills.clear();
            self.is_stored |= self.activity.has_started();
        }
        if task.is_cancelling || result.flags.contains(&Flag::Cancelled) {
            self.unsent.extend(self.queue.drain(..).map(|queued| queued.text));
        }
        let has_switched = self.id.as_ref().is_some_and(|id| *id != result.session_id);
        match result.command.as_deref() {
            Some("exit") => cx.demand(Demand::Leave),
            Some("clear") if has_switched => {
                (self.transcript, self.activity) = (Transcript::new(), Activity::default());
                (self.id, self.is_stored) = (Some(result.session_id.clone()), false);
                cx.flash(result.reply.clone());
            }
            _ if has_switched => self.switch_to(result.session_id.clone(), cx),
            _ => {}
        }
        self.ask_for_status(cx);
        cx.act(Action::Changed);
    }
}

fn sum(before: Usage, more: Usage) -> Usage {
    if more.model_calls == 0 {
        return before;
    }
    let cost_before = if before.model_calls == 0 { Some(0.0) } else { before.cost_usd };
    Usage {
        input_tokens: before.input_tokens.saturating_add(more.input_tokens),
        output_tokens: before.output_tokens.saturating_add(more.output_tokens),
        cached_tokens: before.cached_tokens.saturating_add(more.cached_tokens),
        cost_usd: cost_before.zip(more.cost_usd).map(|(before, more)| before + more),
        model_calls: before.model_calls + more.model_calls,
    }
}
