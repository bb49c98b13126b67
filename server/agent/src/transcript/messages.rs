//! The messages for a model that a conversation's entries amount to.

use std::collections::HashSet;

use purlin_models::{Message, ToolCall};

use super::{Entry, StoredCall, Transcript};
use crate::images;

const DROPPED: &str = "[dropped to make room; ask again if you need it]";
const PLANNED: &str = "[Gathered by Purlin, not written by the user. Not all of it need matter.]";
const FROM_TOOLS: &str = "[From those calls, not from the user.]";
const INTERRUPTED: &str =
    "Error: Purlin was stopped, so this call may have run in whole, in part or not at all";
/// An argument that is longer goes when the results around it do.
const KEPT_ARGUMENT_BYTES: usize = 400;

impl Transcript {
    /// Every call is followed by a result, even one that a kill cut short, so they are always valid to send.
    pub fn messages(&self, instructions: &str) -> Vec<Message> {
        let (ledger, start, whole_from) = self.window();
        let mut messages = vec![Message::System(instructions.to_owned())];
        let (mut preface, mut unanswered) = (ledger.map(|it| format!("{it}\n\n")), Vec::<&StoredCall>::new());
        let mut at_hand = HashSet::new();
        let mut later_image_bytes: usize = self.entries.iter().skip(start).map(images::bytes_of).sum();
        for (index, entry) in self.entries.iter().enumerate().skip(start) {
            at_hand.extend(entry.whole_file().filter(|_| index >= whole_from).map(|(path, _)| path));
            let is_dangling = entry.pointed_file().is_some_and(|path| !at_hand.contains(path));
            let output = |text: &str| {
                if is_dangling || (index < whole_from && text.len() > DROPPED.len()) { DROPPED } else { text }
                    .to_owned()
            };
            match entry {
                Entry::Result(_) if !unanswered.is_empty() => _ = unanswered.remove(0),
                _ => messages
                    .extend(unanswered.drain(..).map(|it| result(&it.id, &it.tool, INTERRUPTED.to_owned()))),
            }
            match entry {
                Entry::Task { text } | Entry::Queued { text } | Entry::Harness { text } => {
                    messages.push(Message::user(preface.take().unwrap_or_default() + text));
                }
                Entry::Attachment { path, text, .. } => {
                    if let Some(Message::User { text: task, .. }) = messages.last_mut() {
                        *task += &format!("\n\n<file path={path:?}>\n{}</file>", output(text));
                    }
                }
                Entry::Planned { pieces, skills, .. } => {
                    let Some(Message::User { text: task, .. }) = messages.last_mut() else { continue };
                    task.extend(skills.iter().map(|it| format!("\n\nFollow this skill:\n{it}")));
                    if index >= whole_from && !pieces.is_empty() {
                        let pieces: String =
                            pieces.iter().map(|it| format!("\n{}\n", it.text.trim_end())).collect();
                        *task += &format!("\n\n<context>\n{PLANNED}\n{pieces}</context>");
                    }
                }
                Entry::Image { path, image } => {
                    let mut task =
                        self.entries[index..].iter().take_while(|it| !matches!(it, Entry::Task { .. }));
                    let is_sent = index >= whole_from
                        && later_image_bytes <= images::MAX_BYTES_TOGETHER
                        && !task.any(|it| matches!(it, Entry::ImagesRefused));
                    later_image_bytes -= images::bytes_of(entry);
                    if matches!(messages.last(), Some(Message::ToolResult { .. })) {
                        messages.push(Message::user(FROM_TOOLS.to_owned()));
                    }
                    if let Some(Message::User { text, images }) = messages.last_mut() {
                        *text +=
                            &format!("\n\n<image path={path:?}{}/>", if is_sent { "" } else { " left_out" });
                        images.extend(is_sent.then(|| image.clone()));
                    }
                }
                Entry::Assistant { text, calls, native } => {
                    let tool_calls = calls.iter().map(|call| replayed(call, index < whole_from)).collect();
                    let native = native.clone().filter(|_| index >= whole_from);
                    messages.push(Message::Assistant { text: text.clone(), tool_calls, native });
                    unanswered = calls.iter().collect();
                }
                Entry::Result(it) => messages.push(result(&it.call_id, &it.tool, output(&it.text))),
                Entry::Ended { .. }
                | Entry::Compacted { .. }
                | Entry::Trimmed { .. }
                | Entry::ImagesRefused => {}
            }
        }
        messages.extend(preface.map(Message::user));
        messages
    }
}

fn result(call_id: &str, tool: &str, content: String) -> Message {
    Message::ToolResult { call_id: call_id.to_owned(), tool_name: tool.to_owned(), content }
}

fn replayed(call: &StoredCall, is_trimmed: bool) -> ToolCall {
    let mut arguments = call.arguments.clone();
    for value in arguments.as_object_mut().into_iter().flat_map(|it| it.values_mut()).filter(|_| is_trimmed) {
        if let Some(bytes) = value.as_str().map(str::len).filter(|bytes| *bytes > KEPT_ARGUMENT_BYTES) {
            *value = format!("[cut by Purlin: {bytes} bytes]").into();
        }
    }
    ToolCall { id: call.id.clone(), name: call.tool.clone(), arguments: arguments.to_string() }
}
