//! Making a conversation fit a model's window. Nothing that is stored is lost by it.

use purlin_models::{Message, ToolDefinition};
use purlin_protocol::run::Step;

use crate::ledger;
use crate::transcript::{Entry, Transcript};

/// Code takes more tokens than prose, and guessing too many is the safe mistake.
const BYTES_PER_TOKEN: f64 = 3.3;
const TOKENS_PER_MESSAGE: u64 = 6;
/// About what a screenshot takes, in the bytes of as much text.
const IMAGE_BYTES: usize = 5000;
const MAX_LEDGER_BYTES: usize = 12_000;

pub(crate) fn tokens(bytes: usize) -> u64 {
    (bytes as f64 / BYTES_PER_TOKEN).ceil() as u64
}

pub(crate) fn bytes(tokens: u64) -> usize {
    (tokens as f64 * BYTES_PER_TOKEN) as usize
}

pub(crate) fn tokens_of(messages: &[Message]) -> u64 {
    let bytes = |message: &Message| match message {
        Message::System(text) | Message::ToolResult { content: text, .. } => text.len(),
        Message::User { text, images } => text.len() + images.len() * IMAGE_BYTES,
        Message::Assistant { text, tool_calls, .. } => {
            text.len() + tool_calls.iter().map(|call| call.name.len() + call.arguments.len()).sum::<usize>()
        }
    };
    messages.iter().map(|message| tokens(bytes(message)) + TOKENS_PER_MESSAGE).sum()
}

pub(crate) fn tokens_of_tools(tools: &[ToolDefinition]) -> u64 {
    tokens(serde_json::to_string(tools).map_or(0, |text| text.len()))
}

/// The entry that folds everything before `kept_from` into a ledger. `None` if that has been done.
pub(crate) fn fold(transcript: &Transcript, kept_from: usize, steps: &[Step], room: u64) -> Option<Entry> {
    let is_new = |entry: &Entry| matches!(entry, Entry::Task { .. });
    transcript.entries.get(transcript.window().1..kept_from)?.iter().any(is_new).then(|| {
        let max_bytes = MAX_LEDGER_BYTES.min(bytes(room) / 4);
        Entry::Compacted {
            ledger: ledger::of_tasks(&transcript.entries[..kept_from], steps, max_bytes),
            kept_from,
        }
    })
}

/// The entry that drops the current task's oldest outputs to free `excess` tokens, for when folding was not
/// enough. What the model has yet to see stays. `None` if there is nothing to drop.
pub(crate) fn trim(transcript: &Transcript, excess: u64) -> Option<Entry> {
    let (entries, from) = (&transcript.entries, transcript.window().2);
    let latest_turn = entries.iter().rposition(|entry| matches!(entry, Entry::Assistant { .. }))?;
    let (mut freed, mut kept_from) = (0, from);
    for entry in entries.get(from..=latest_turn)? {
        freed += tokens(match entry {
            _ if freed >= excess => break,
            Entry::Result(result) => result.text.len(),
            Entry::Attachment { text, .. } => text.len(),
            Entry::Planned { pieces, .. } => pieces.iter().map(|piece| piece.text.len()).sum(),
            Entry::Image { .. } => IMAGE_BYTES,
            Entry::Assistant { calls, .. } => calls.iter().map(|call| call.arguments.to_string().len()).sum(),
            _ => 0,
        });
        kept_from += 1;
    }
    (kept_from > from).then_some(Entry::Trimmed { kept_from })
}
