//! The conversation as a list of entries. Each is laid out when it comes into sight, and kept until it changes.

mod events;

use std::rc::Rc;

use purlin_protocol::conversations::{Speaker, StoredMessage};
use purlin_protocol::plan::PlanReport;
use ratatui::layout::Rect;

use super::call::Call;
use super::entry::{Entry, Look};
use crate::canvas::Canvas;
use crate::input::Key;
use crate::text::Row;
use crate::text::code::Listing;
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

    pub(super) fn plan(&self, id: &Option<String>) -> Option<&PlanReport> {
        let id = id.as_ref()?;
        self.slots.iter().rev().find_map(|slot| match &slot.entry {
            Entry::Result(result) => result.plan().filter(|plan| plan.plan_id == *id),
            _ => None,
        })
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
