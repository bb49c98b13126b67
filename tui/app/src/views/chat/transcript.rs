//! The conversation as a list of entries. Each is laid out when it comes into sight, and kept until it changes.

use std::rc::Rc;

use purlin_protocol::conversations::{Speaker, StoredMessage};
use purlin_protocol::delegation::{Helper, HelperStatus};
use purlin_protocol::failure::Failure;
use purlin_protocol::plan::PlanReport;
use purlin_protocol::run::{Event, GraphResult, Outcome, TaskError, TaskResult};
use ratatui::layout::Rect;

use super::activity::status_of;
use super::call::Call;
use super::entry::{Entry, Look};
use crate::canvas::Canvas;
use crate::input::Key;
use crate::pane::Applied;
use crate::text::code::Listing;
use crate::text::{Row, markdown};
use crate::tokens::Status;
use crate::widgets::{Scroll, selected};

/// Past this, the finished part of a streaming reply becomes an entry of its own, and is not laid out again.
const LONG_REPLY: usize = 4000;

struct Slot {
    entry: Entry,
    is_unfolded: bool,
    /// With the width that they are for.
    lines: Option<(usize, Rc<[Row]>)>,
    listings: Vec<Listing>,
}

pub(super) struct Transcript {
    slots: Vec<Slot>,
    scroll: Scroll,
    /// The entry that Enter would open.
    pub picked: Option<usize>,
    is_all_unfolded: bool,
    /// Whether a model writes the reply, which is then Markdown. Purlin's own is laid out already.
    is_models: bool,
    /// The length at which the streaming reply is next looked at for a finished part.
    next_split: usize,
}

impl Transcript {
    pub(super) fn new() -> Self {
        let (slots, picked, is_all_unfolded, is_models) = Default::default();
        let mut transcript = Self {
            slots,
            scroll: Scroll::following(),
            picked,
            is_all_unfolded,
            is_models,
            next_split: LONG_REPLY,
        };
        transcript.push(Entry::Welcome);
        transcript
    }

    pub(super) fn of(messages: Vec<StoredMessage>) -> Self {
        let mut transcript = Self { slots: Vec::new(), ..Self::new() };
        for StoredMessage { role, text, title, ending, outcome } in messages {
            transcript.push(match role {
                Speaker::User => Entry::Task(text),
                Speaker::Assistant => Entry::Reply(text),
                Speaker::Tool => Entry::Call(Call::stored(&title.unwrap_or_default(), text, ending).into()),
                Speaker::Harness => Entry::Call(Call::stored("Purlin to the model", text, None).into()),
            });
            match outcome.as_deref().and_then(|outcome| outcome.strip_prefix("failed: ")) {
                Some(reason) if reason.contains("cancelled") => {
                    transcript.push(Entry::Outcome(Status::Stopped, reason.to_owned()))
                }
                Some(reason) => transcript.push(Entry::Outcome(Status::Failed, reason.to_owned())),
                None => {}
            }
        }
        transcript
    }

    pub(super) fn push(&mut self, entry: Entry) {
        self.slots.push(Slot { entry, is_unfolded: self.is_all_unfolded, lines: None, listings: Vec::new() });
    }

    pub(super) fn entry(&self, index: usize) -> &Entry {
        &self.slots[index].entry
    }

    pub(super) fn entry_mut(&mut self, index: usize) -> Option<&mut Entry> {
        let slot = self.slots.get_mut(index)?;
        slot.lines = None;
        Some(&mut slot.entry)
    }

    pub(super) fn last(&self, is_wanted: impl Fn(&Entry) -> bool) -> Option<usize> {
        self.slots.iter().rposition(|slot| is_wanted(&slot.entry))
    }

    pub(super) fn back_from_the_pick(&self) -> impl Iterator<Item = &Entry> {
        self.slots
            .iter()
            .take(self.picked.map_or(usize::MAX, |picked| picked + 1))
            .rev()
            .map(|slot| &slot.entry)
    }

    fn last_mut(&mut self) -> Option<&mut Entry> {
        self.entry_mut(self.slots.len().checked_sub(1)?)
    }

    pub(super) fn plan(&self, id: &Option<String>) -> Option<&PlanReport> {
        let id = id.as_ref()?;
        self.slots.iter().rev().find_map(|slot| match &slot.entry {
            Entry::Result(result) => result.plan().filter(|plan| plan.plan_id == *id),
            _ => None,
        })
    }

    /// The latest call that is at work and fits.
    fn call_mut(&mut self, fits: impl Fn(&Call) -> bool) -> Option<&mut Call> {
        let index = self.last(
            |entry| matches!(entry, Entry::Call(call) if call.status == Status::Working && fits(call)),
        )?;
        if let Entry::Call(call) = self.entry_mut(index)? { Some(call) } else { None }
    }

    pub(super) fn hear(&mut self, event: &Event) {
        match event {
            Event::Started { model } => self.is_models = model.is_some(),
            Event::Text { text } => self.add_to_the_reply(text),
            Event::Reasoning { text } => match self.last_mut() {
                Some(Entry::Thought(thought)) => *thought += text,
                _ => self.push(Entry::Thought(text.clone())),
            },
            Event::Heard { text } => self.push(Entry::Task(text.clone())),
            Event::Download { model, done, total } => {
                self.slots.pop_if(
                    |slot| matches!(&slot.entry, Entry::Download { model: shown, .. } if shown == model),
                );
                self.push(Entry::Download {
                    model: model.clone(),
                    done: *done,
                    total: *total,
                    status: if done >= total { Status::Done } else { Status::Working },
                });
            }
            Event::ToolStarted { call_id, tool, subject } => {
                self.push(Entry::Call(Box::new(Call::new(call_id, tool, subject, Status::Working))));
            }
            Event::ToolFinished { call_id, error, output, .. } => {
                self.call_mut(|call| call.id == *call_id)
                    .into_iter()
                    .for_each(|call| call.finish(error, output));
            }
            Event::CommandFinished { command, exit_code, output } => {
                match self.call_mut(|call| call.exit_code.is_none() && call.tool != "bash_parallel") {
                    Some(call) => call.end_command(*exit_code, output),
                    None => {
                        let mut call = Call::new("", "command", command, Status::Working);
                        call.end_command(*exit_code, output);
                        call.finish(&None, &None);
                        self.push(Entry::Call(call.into()));
                    }
                }
            }
            Event::CommandOutput { output } => {
                self.call_mut(|_| true).into_iter().for_each(|call| call.output.clone_from(output));
            }
            Event::FilesChanged { paths } => {
                self.call_mut(|_| true)
                    .into_iter()
                    .for_each(|call| call.changed.extend(paths.iter().cloned()));
            }
            Event::Steps { steps } => {
                self.call_mut(|_| true).into_iter().for_each(|call| call.list_steps(steps));
            }
            Event::Helper { helper } if helper.status != HelperStatus::Waiting => self.show_helper(helper),
            Event::Result { result } => self.add_result(result),
            Event::Notice { message, loud } => {
                self.push(Entry::Notice { message: message.clone(), is_loud: *loud })
            }
            _ => {}
        }
    }

    /// A helper is shown as a call of its own, whose output is what it is at, and then its summary.
    fn show_helper(&mut self, helper: &Helper) {
        let id = format!("helper {}", helper.id);
        if self.call_mut(|call| call.id == id).is_none() {
            let own = Call::new(&id, &helper.id, &helper.title, Status::Working);
            let start = helper.title.trim_end_matches('…');
            match self.call_mut(|call| call.tool == "subagent" && call.subject.starts_with(start)) {
                Some(starter) => *starter = own,
                None => self.push(Entry::Call(Box::new(own))),
            }
        }
        if let Some(call) = self.call_mut(|call| call.id == id) {
            (call.status, call.output, call.changed) =
                (status_of(helper), helper.detail.clone(), helper.changed_files.clone());
        }
    }

    fn add_to_the_reply(&mut self, text: &str) {
        let (is_models, next_split) = (self.is_models, self.next_split);
        match self.last_mut() {
            Some(Entry::Said(said)) if !is_models => *said += text,
            Some(Entry::Reply(reply)) if is_models => {
                *reply += text;
                if reply.len() >= next_split {
                    let rest = match markdown::settled_length(reply) {
                        0 => None,
                        length => Some(reply.split_off(length)),
                    };
                    self.next_split = rest.as_ref().unwrap_or(reply).len() * 3 / 2 + LONG_REPLY;
                    rest.into_iter().for_each(|rest| self.push(Entry::Reply(rest)));
                }
            }
            _ if text.trim().is_empty() => {}
            _ => {
                self.next_split = LONG_REPLY;
                self.push(if is_models {
                    Entry::Reply(text.to_owned())
                } else {
                    Entry::Said(text.to_owned())
                });
            }
        }
    }

    fn add_result(&mut self, result: &GraphResult) {
        if !self.replace_preview(result) {
            self.push(Entry::Result(Box::new(result.clone())));
        }
    }

    /// A plan that has been applied takes the place of its preview. Says whether there was one.
    fn replace_preview(&mut self, result: &GraphResult) -> bool {
        let Some(plan) = result.plan().filter(|plan| plan.applied) else { return false };
        let is_its_preview = |entry: &Entry| matches!(entry, Entry::Result(shown) if shown.plan().is_some_and(|it| it.title() == plan.title()));
        let preview = self.last(is_its_preview).and_then(|index| self.entry_mut(index));
        preview.map(|preview| *preview = Entry::Result(Box::new(result.clone()))).is_some()
    }

    pub(super) fn finish(&mut self, result: &TaskResult) {
        self.is_models = false;
        result.results.iter().for_each(|result| _ = self.replace_preview(result));
        while let Some(call) = self.call_mut(|_| true) {
            call.status = Status::Stopped;
        }
        let download = self.last(|entry| matches!(entry, Entry::Download { status: Status::Working, .. }));
        if let Some(Entry::Download { status, .. }) = download.and_then(|index| self.entry_mut(index)) {
            *status = if result.ok { Status::Done } else { Status::Stopped };
        }
        let is_task = result.command.is_none() && result.outcome != Outcome::Misconfigured;
        if is_task || result.error.is_some() {
            let is_said = |error: &TaskError| {
                self.slots.iter().rev().take(3).any(|slot| matches!(&slot.entry, Entry::Call(call) if call.error.as_ref() == Some(&error.message)))
            };
            let error = result.error.clone().filter(|error| !is_said(error));
            self.push(Entry::Ending(Box::new(TaskResult {
                error,
                results: Vec::new(),
                reply: String::new(),
                ..result.clone()
            })));
        }
    }

    pub(super) fn note_applied(&mut self, applied: &Result<Applied, Failure>) {
        if let Ok(Applied::Plan(plan)) = applied {
            self.add_result(&GraphResult::from((**plan).clone()));
        }
        self.push(Entry::applied(applied));
        self.key(Key::Bottom);
    }

    pub(super) fn toggle(&mut self, index: usize) {
        let slot = &mut self.slots[index];
        (slot.is_unfolded, slot.lines) = (!slot.is_unfolded, None);
        self.scroll.reveal(index);
    }

    pub(super) fn toggle_all(&mut self) {
        self.is_all_unfolded = !self.is_all_unfolded;
        self.slots.iter_mut().for_each(|slot| (slot.is_unfolded, slot.lines) = (self.is_all_unfolded, None));
    }

    /// The first is the last one in sight.
    pub(super) fn pick_earlier(&mut self) {
        let end = self.picked.unwrap_or(if self.is_at_end() { usize::MAX } else { self.scroll.bottom() + 1 });
        self.pick(self.slots.iter().take(end).rposition(|slot| slot.entry.opens()).or(self.picked));
    }

    /// After the last comes the draft.
    pub(super) fn pick_later(&mut self) {
        let later = self.picked.map_or(0, |picked| picked + 1)..self.slots.len();
        self.pick(later.into_iter().find(|index| self.entry(*index).opens()));
        if self.picked.is_none() {
            self.key(Key::Bottom);
        }
    }

    fn pick(&mut self, index: Option<usize>) {
        self.picked = index;
        index.into_iter().for_each(|index| self.scroll.reveal(index));
    }

    /// Says whether `key` is a motion.
    pub(super) fn key(&mut self, key: Key) -> bool {
        self.scroll.key(if matches!(key, Key::Home | Key::End) { key.as_motion() } else { key })
    }

    /// How many lines of an entry are above the top of the screen, if any are.
    pub(super) fn lines_above(&self, index: usize) -> Option<usize> {
        self.scroll.lines_above(index)
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.scroll.is_at_end()
    }

    pub(super) fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let (columns, count) = (usize::from(area.width), self.slots.len());
        let mut lines = |index: usize| {
            let has_gap = index > 0 && !self.slots[index].entry.goes_on_from(&self.slots[index - 1].entry);
            let Slot { entry, is_unfolded, lines, listings } = &mut self.slots[index];
            if let Some((_, lines)) =
                lines.as_ref().filter(|(width, _)| *width == columns && !entry.is_animated())
            {
                return lines.clone();
            }
            let rows = entry.rows(Look { columns, is_unfolded: *is_unfolded, listings }, canvas);
            let gap = (has_gap && !rows.is_empty()).then(Row::default);
            let wrapped = gap.into_iter().chain(rows.iter().flat_map(|row| row.wrapped(columns)));
            lines.insert((columns, wrapped.collect())).1.clone()
        };
        let window = self.scroll.window(count, area.height.into(), &mut lines);
        let mut is_marked = false;
        let mark = |((index, _), row): (_, Row)| match Some(index) == self.picked && !row.is_empty() {
            true if !std::mem::replace(&mut is_marked, true) => selected(row.unmarked()),
            _ => row,
        };
        canvas.rows(area, window.into_iter().map(mark));
    }
}
