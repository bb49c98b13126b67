//! The chat's rail: the model's steps, the tools at work, and the events as they came.

use std::time::Duration;

use purlin_protocol::delegation::{Helper, HelperStatus};
use purlin_protocol::run::{Event, Step, StepStatus};

use super::event_log::EventLog;
use crate::canvas::Canvas;
use crate::pane::Section;
use crate::text::row;
use crate::tokens::{FAINT, PLAIN, STRONG, Status};

#[derive(Default)]
pub(super) struct Activity {
    pub steps: Vec<Step>,
    /// The id, the tool and the subject of each call that has not finished.
    tools: Vec<[String; 3]>,
    /// Those of the latest task, as they are now.
    helpers: Vec<Helper>,
    log: EventLog,
    began: Duration,
    is_running: bool,
    has_started: bool,
    doing: &'static str,
}

impl Activity {
    pub(super) fn begin(&mut self, now: Duration) {
        (self.began, self.is_running, self.has_started, self.doing) = (now, true, false, "working");
        self.helpers.clear();
    }

    /// Whether the task got as far as the conversation.
    pub(super) fn has_started(&self) -> bool {
        self.has_started
    }

    pub(super) fn doing(&self) -> &str {
        self.tools.last().map_or(self.doing, |[_, tool, _]| tool)
    }

    pub(super) fn hear(&mut self, event: &Event, now: Duration) {
        match event {
            Event::Started { .. } => (self.has_started, self.doing) = (true, "working"),
            Event::Text { .. } => self.doing = "writing",
            Event::Reasoning { .. } => self.doing = "thinking",
            Event::Usage { .. } => self.doing = "working",
            Event::Download { .. } => self.doing = "downloading",
            Event::Steps { steps } => self.steps.clone_from(steps),
            Event::Helper { helper } => match self.helpers.iter_mut().find(|it| it.id == helper.id) {
                Some(known) => known.clone_from(helper),
                None => self.helpers.push(Helper::clone(helper)),
            },
            Event::ToolStarted { call_id, tool, subject } => {
                self.tools.push([call_id, tool, subject].map(String::clone))
            }
            Event::ToolFinished { call_id, .. } => {
                self.tools.retain(|[id, ..]| id != call_id);
                self.doing = "working";
            }
            Event::Finished(_) => (self.tools, self.is_running) = (Vec::new(), false),
            _ => {}
        }
        self.log.record(event, now.saturating_sub(self.began));
    }

    pub(super) fn sections(&self, canvas: &mut Canvas) -> Vec<Section> {
        let steps = self.steps.iter().map(|Step { title, status }| match status {
            StepStatus::Pending => canvas.signed(Status::Idle, row(PLAIN, title)),
            StepStatus::Active if self.is_running => canvas.signed(Status::Working, row(STRONG, title)),
            StepStatus::Active => canvas.signed(Status::Stopped, row(PLAIN, title)),
            StepStatus::Done => canvas.signed(Status::Done, row(FAINT, title)),
        });
        let steps = Section::new("Steps", steps.collect()).or("none listed");
        let tools = self
            .tools
            .iter()
            .map(|[_, tool, subject]| canvas.signed(Status::Working, row(PLAIN, tool).aside(subject)));
        let tools = Section::new("Tools", tools.collect()).or("none at work");
        let mut sections = vec![steps, tools, self.log.section()];
        if !self.helpers.is_empty() {
            let line = |it: &Helper| {
                canvas.signed(
                    status_of(it),
                    row(PLAIN, &it.id).aside(it.detail.lines().next().unwrap_or(&it.title)),
                )
            };
            sections.insert(0, Section::new("Helpers", self.helpers.iter().map(line).collect()));
        }
        sections
    }
}

pub(super) fn status_of(helper: &Helper) -> Status {
    match helper.status {
        HelperStatus::Waiting => Status::Idle,
        HelperStatus::Running => Status::Working,
        HelperStatus::Done => Status::Done,
        HelperStatus::Failed => Status::Failed,
        HelperStatus::Blocked | HelperStatus::Cancelled => Status::Stopped,
    }
}
