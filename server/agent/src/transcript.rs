//! A conversation as it is stored: entries that are only ever added, and what of them the model still has.

mod entry;
mod messages;

pub(crate) use entry::{CallResult, Entry, Piece, StoredCall};
use purlin_store::History;

#[derive(Clone, Debug, Default)]
pub(crate) struct Transcript {
    pub entries: Vec<Entry>,
}

impl Transcript {
    pub fn load(history: &History, conversation: &str) -> Result<Self, String> {
        let bodies = history.messages(conversation).map_err(|error| error.to_string())?;
        let entries: Result<_, _> = bodies.iter().map(|body| serde_json::from_slice(body)).collect();
        let unreadable =
            |error| format!("the conversation is damaged, or a newer Purlin has written to it: {error}");
        Ok(Self { entries: entries.map_err(unreadable)? })
    }

    /// The ledger, the first entry that is still sent, and the first whose output is.
    pub fn window(&self) -> (Option<&str>, usize, usize) {
        let (mut ledger, mut start, mut whole_from) = (None, 0, 0);
        for entry in &self.entries {
            match entry {
                Entry::Compacted { ledger: text, kept_from } => {
                    (ledger, start) = (Some(text.as_str()), *kept_from)
                }
                Entry::Trimmed { kept_from } => whole_from = *kept_from,
                _ => {}
            }
        }
        let end = self.entries.len();
        (ledger, start.min(end), whole_from.max(start).min(end))
    }

    /// The latest whole text of `path` that the model still has.
    pub fn text_of(&self, path: &str) -> Option<&str> {
        let mut files = self.entries[self.window().2..].iter().rev().filter_map(Entry::whole_file);
        files.find(|(known, _)| *known == path).map(|(_, text)| text)
    }

    /// The paths and texts of what has been attached or read whole, and the model still has.
    pub fn quoted(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries[self.window().2..].iter().filter_map(|entry| match entry {
            Entry::Attachment { path, text, .. } => Some((path.as_str(), text.as_str())),
            _ => entry.whole_file(),
        })
    }

    /// What the planner has chosen before, and the model still has.
    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.entries[self.window().2..].iter().flat_map(|entry| match entry {
            Entry::Planned { pieces, .. } => &pieces[..],
            _ => &[],
        })
    }

    /// The tools that were primed or activated since the last compaction, in that order.
    pub fn activated(&self) -> impl Iterator<Item = &String> {
        self.entries[self.window().1..].iter().flat_map(|entry| match entry {
            Entry::Planned { tools, .. } | Entry::Result(CallResult { activated: tools, .. }) => &tools[..],
            _ => &[],
        })
    }

    /// Where the latest task starts.
    pub fn task_start(&self) -> usize {
        self.entries.iter().rposition(|entry| matches!(entry, Entry::Task { .. })).unwrap_or(0)
    }

    /// Whether the latest task has had a reply.
    pub fn has_answer(&self) -> bool {
        self.entries[self.task_start()..].iter().any(|entry| matches!(entry, Entry::Assistant { .. }))
    }
}
