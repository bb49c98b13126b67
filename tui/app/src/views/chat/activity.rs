//! The chat's rail: the model's steps, the tools at work, and the events as they came.

use std::collections::VecDeque;
use std::time::Duration;

use purlin_protocol::delegation::{Helper, HelperStatus};
use purlin_protocol::run::{Event, Step, StepStatus};

use crate::canvas::Canvas;
use crate::pane::{Cut, Section};
use crate::text::{Row, row};
use crate::tokens::{FAINT, PLAIN, STRONG, Status};

const KEPT_EVENTS: usize = 200;
const LONGEST_EVENT: usize = 400;

struct Logged {
    /// Since its task began.
    time: Duration,
    kind: String,
    /// The other fields, each with its value as JSON.
    fields: String,
    /// Pieces of a stream share a line.
    repeats: usize,
}

#[derive(Default)]
pub(super) struct Activity {
    pub steps: Vec<Step>,
    /// The id, the tool and the subject of each call that has not finished.
    tools: Vec<[String; 3]>,
    /// Those of the latest task, as they are now.
    helpers: Vec<Helper>,
    log: VecDeque<Logged>,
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
        self.record(event, now.saturating_sub(self.began));
    }

    fn record(&mut self, event: &Event, time: Duration) {
        let Ok(serde_json::Value::Object(mut fields)) = serde_json::to_value(event) else { return };
        let kind =
            fields.shift_remove("kind").and_then(|kind| Some(kind.as_str()?.to_owned())).unwrap_or_default();
        let is_streamed = matches!(
            event,
            Event::Text { .. }
                | Event::Reasoning { .. }
                | Event::Download { .. }
                | Event::CommandOutput { .. }
        );
        let repeats =
            self.log.pop_back_if(|last| is_streamed && last.kind == kind).map_or(1, |last| last.repeats + 1);
        // The rail is narrow, and an id says least.
        let id = fields.shift_remove_entry("callId");
        let mut fields: String =
            fields.into_iter().chain(id).map(|(name, value)| format!(" {name}={value}")).collect();
        if fields.len() > LONGEST_EVENT {
            fields = format!("{}…", &fields[..fields.floor_char_boundary(LONGEST_EVENT)]);
        }
        self.log.push_back(Logged { time, kind, fields, repeats });
        self.log.drain(..self.log.len().saturating_sub(KEPT_EVENTS));
    }

    pub(super) fn sections(&self, canvas: &mut Canvas) -> Vec<Section> {
        let or_else =
            |rows: Vec<Row>, empty: &str| if rows.is_empty() { vec![row(FAINT, empty)] } else { rows };
        let steps = self.steps.iter().map(|Step { title, status }| match status {
            StepStatus::Pending => canvas.signed(Status::Idle, row(PLAIN, title)),
            StepStatus::Active if self.is_running => canvas.signed(Status::Working, row(STRONG, title)),
            StepStatus::Active => canvas.signed(Status::Stopped, row(PLAIN, title)),
            StepStatus::Done => canvas.signed(Status::Done, row(FAINT, title)),
        });
        let steps = or_else(steps.collect(), "none listed");
        let tools = self
            .tools
            .iter()
            .map(|[_, tool, subject]| canvas.signed(Status::Working, row(PLAIN, tool).aside(subject)));
        let events = self.log.iter().map(|Logged { time, kind, fields, repeats }| {
            let repeats = if *repeats > 1 { format!(" ×{repeats}") } else { String::new() };
            row(PLAIN, kind)
                .then(FAINT, format!("{repeats}{fields}"))
                .marked(FAINT, format!("{:>4.1} ", time.as_secs_f64()))
        });
        let mut sections = vec![
            Section::new("Steps", steps),
            Section::new("Tools", or_else(tools.collect(), "none at work")),
            Section { cut: Cut::End, ..Section::new("Events", or_else(events.collect(), "none yet")) },
        ];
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
