//! What a task's events, and the user's own changes, add to the transcript.

use purlin_protocol::delegation::{Helper, HelperStatus};
use purlin_protocol::failure::Failure;
use purlin_protocol::run::{Event, GraphResult, Outcome, TaskResult};

use super::{LONG_REPLY, Slot, Transcript};
use crate::input::Key;
use crate::pane::Applied;
use crate::text::markdown;
use crate::tokens::Status;
use crate::views::chat::activity::status_of;
use crate::views::chat::call::Call;
use crate::views::chat::entry::Entry;

impl Transcript {
    fn last_mut(&mut self) -> Option<&mut Entry> {
        self.entry_mut(self.slots.len().checked_sub(1)?)
    }

    /// The latest call that is at work and fits.
    fn call_mut(&mut self, fits: impl Fn(&Call) -> bool) -> Option<&mut Call> {
        let index = self.last(
            |entry| matches!(entry, Entry::Call(call) if call.status == Status::Working && fits(call)),
        )?;
        if let Entry::Call(call) = self.entry_mut(index)? { Some(call) } else { None }
    }

    pub(crate) fn hear(&mut self, event: &Event) {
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
        let is_its_preview = |entry: &Entry| match entry {
            Entry::Result(shown) => shown.plan().is_some_and(|it| it.title() == plan.title()),
            _ => false,
        };
        let preview = self.last(is_its_preview).and_then(|index| self.entry_mut(index));
        preview.map(|preview| *preview = Entry::Result(Box::new(result.clone()))).is_some()
    }

    pub(crate) fn finish(&mut self, result: &TaskResult) {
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
            let error = result.error.clone().filter(|error| !self.unfold_call_that_said(&error.message));
            self.push(Entry::Ending(Box::new(TaskResult {
                error,
                results: Vec::new(),
                reply: String::new(),
                ..result.clone()
            })));
        }
    }

    /// Says whether one of the last calls failed with `error`. Folded, it would show only the first line.
    fn unfold_call_that_said(&mut self, error: &str) -> bool {
        let has_said = |slot: &&mut Slot| match &slot.entry {
            Entry::Call(call) => call.error.as_deref() == Some(error),
            _ => false,
        };
        let Some(slot) = self.slots.iter_mut().rev().take(3).find(has_said) else { return false };
        (slot.is_unfolded, slot.lines) = (slot.is_unfolded || error.lines().nth(1).is_some(), None);
        true
    }

    pub(crate) fn note_applied(&mut self, applied: &Result<Applied, Failure>) {
        if let Ok(Applied::Plan(plan)) = applied {
            self.add_result(&GraphResult::from((**plan).clone()));
        }
        self.push(Entry::applied(applied));
        self.key(Key::Bottom);
    }
}
