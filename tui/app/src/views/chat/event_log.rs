//! The latest events: a few words for each in the rail, and its fields on the rail's page.

use std::collections::VecDeque;
use std::time::Duration;

use purlin_protocol::run::Event;
use serde_json::Value;

use crate::pane::{Cut, Section};
use crate::text::words::rounded;
use crate::text::{Row, row};
use crate::tokens::{BAD, FAINT, PLAIN};

const KEPT_EVENTS: usize = 200;
const LONGEST_EVENT: usize = 400;

struct Logged {
    kind: String,
    /// Pieces of a stream share a line.
    repeats: usize,
    brief: Row,
    whole: Row,
}

#[derive(Default)]
pub(super) struct EventLog(VecDeque<Logged>);

impl EventLog {
    /// `time` is since the event's task began.
    pub(super) fn record(&mut self, event: &Event, time: Duration) {
        let Ok(Value::Object(mut fields)) = serde_json::to_value(event) else { return };
        let Some(Value::String(kind)) = fields.shift_remove("kind") else { return };
        let is_streamed = matches!(
            event,
            Event::Text { .. }
                | Event::Reasoning { .. }
                | Event::Download { .. }
                | Event::CommandOutput { .. }
        );
        let repeats =
            self.0.pop_back_if(|last| is_streamed && last.kind == kind).map_or(1, |last| last.repeats + 1);
        // An id says least.
        let id = fields.shift_remove_entry("callId");
        let fields: String =
            fields.into_iter().chain(id).map(|(name, value)| format!(" {name}={value}")).collect();
        let head = row(PLAIN, &kind)
            .then(FAINT, if repeats > 1 { format!(" ×{repeats}") } else { String::new() })
            .marked(FAINT, format!("{:>4.1} ", time.as_secs_f64()));
        let has_failed = matches!(event, Event::ToolFinished { error: Some(_), .. });
        let brief = head
            .clone()
            .then(if has_failed { BAD } else { FAINT }, cut(format!(" {}", gist(event))).trim_end());
        self.0.push_back(Logged { kind, repeats, brief, whole: head.then(FAINT, cut(fields)) });
        self.0.drain(..self.0.len().saturating_sub(KEPT_EVENTS));
    }

    pub(super) fn section(&self) -> Section {
        let (brief, whole): (Vec<_>, Vec<_>) =
            self.0.iter().map(|it| (it.brief.clone(), it.whole.clone())).unzip();
        let in_full = Some(whole).filter(|rows| !rows.is_empty());
        Section { cut: Cut::End, in_full, ..Section::new("Events", brief).or("none yet") }
    }
}

fn gist(event: &Event) -> String {
    match event {
        Event::Started { model: Some(name) }
        | Event::Download { model: name, .. }
        | Event::ToolStarted { tool: name, .. }
        | Event::ToolFinished { tool: name, .. } => name.clone(),
        Event::Usage { usage } => {
            format!("{} in, {} out", rounded(usage.input_tokens), rounded(usage.output_tokens))
        }
        Event::Helper { helper } => format!("{} {}", helper.id, helper.status),
        Event::FilesChanged { paths } => paths.join(", "),
        Event::CommandFinished { exit_code: Some(code), .. } => format!("exit {code}"),
        _ => String::new(),
    }
}

fn cut(text: String) -> String {
    match text.floor_char_boundary(LONGEST_EVENT) {
        end if end < text.len() => format!("{}…", &text[..end]),
        _ => text,
    }
}
