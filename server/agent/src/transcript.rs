//! A conversation as it is stored: entries that are only ever added, and the messages that they amount to.

use std::collections::HashSet;

use purlin_models::{Image, Message, Native, ToolCall};
use purlin_protocol::context::Part;
use purlin_store::History;
use purlin_tools::{READ_POINTER, Redactor};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const DROPPED: &str = "[dropped to make room; ask again if you need it]";
const PLANNED: &str = "[Gathered by Purlin, not written by the user. Not all of it need matter.]";
const FROM_TOOLS: &str = "[From those calls, not from the user.]";
const INTERRUPTED: &str =
    "Error: Purlin was stopped, so this call may have run in whole, in part or not at all";
/// An argument that is longer goes when the results around it do.
const KEPT_ARGUMENT_BYTES: usize = 400;

/// Stored as JSON. A field that is added needs a default, and none may be renamed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Entry {
    Task {
        text: String,
    },
    /// From the user, in the middle of a task.
    Queued {
        text: String,
    },
    Attachment {
        path: String,
        text: String,
        is_whole: bool,
    },
    Image {
        path: String,
        image: Image,
    },
    /// The server would not take this task's images, so later tasks go without them.
    ImagesRefused,
    /// What the planner chose for a task, and the tools that were primed for it.
    Planned {
        pieces: Vec<Piece>,
        tools: Vec<String>,
        /// The texts of those that the user asked for. They are part of the task, and are never trimmed.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        skills: Vec<String>,
    },
    /// From a guard.
    Harness {
        text: String,
    },
    Assistant {
        text: String,
        calls: Vec<StoredCall>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        native: Option<Native>,
    },
    Result(CallResult),
    Ended {
        outcome: String,
        changed_files: Vec<String>,
    },
    /// From here on, `ledger` stands for the entries before `kept_from`.
    Compacted {
        ledger: String,
        kept_from: usize,
    },
    /// From here on, the results and attachments before `kept_from` are left out.
    Trimmed {
        kept_from: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Piece {
    pub part: Part,
    /// What it is a text of.
    #[serde(default)]
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredCall {
    pub id: String,
    pub tool: String,
    /// A string if what the model wrote was no JSON.
    pub arguments: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CallResult {
    pub call_id: String,
    pub tool: String,
    pub subject: String,
    pub text: String,
    /// How it failed, or how its command ended.
    pub ending: Option<String>,
    /// The file that `text` holds all of.
    pub whole_read: Option<String>,
    /// The file that `text` is a pointer to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points_to: Option<String>,
    /// The tools that it made callable.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub activated: Vec<String>,
}

impl Entry {
    /// A reply that no model wrote.
    pub fn said(text: String) -> Self {
        Self::Assistant { text, calls: Vec::new(), native: None }
    }

    pub fn redacted(&self, redactor: &Redactor) -> Self {
        let mut entry = self.clone();
        let texts = match &mut entry {
            Self::Task { text }
            | Self::Queued { text }
            | Self::Harness { text }
            | Self::Attachment { text, .. } => vec![text],
            Self::Planned { pieces, skills, .. } => {
                pieces.iter_mut().flat_map(|it| [&mut it.name, &mut it.text]).chain(skills).collect()
            }
            Self::Compacted { ledger, .. } => vec![ledger],
            Self::Assistant { text, calls, native } => {
                native.iter_mut().flat_map(|it| &mut it.parts).for_each(|part| redactor.redact_json(part));
                calls.iter_mut().for_each(|call| redactor.redact_json(&mut call.arguments));
                vec![text]
            }
            Self::Result(CallResult { subject, text, ending, .. }) => {
                ending.iter_mut().chain([subject, text]).collect()
            }
            Self::Ended { outcome, .. } => vec![outcome],
            Self::Image { path, .. } => vec![path],
            Self::Trimmed { .. } | Self::ImagesRefused => Vec::new(),
        };
        texts.into_iter().for_each(|text| *text = redactor.redact(text));
        // A signature would not fit the altered turn.
        if matches!(self, Self::Assistant { .. })
            && entry != *self
            && let Self::Assistant { native, .. } = &mut entry
        {
            *native = None;
        }
        entry
    }

    fn pointed_file(&self) -> Option<&str> {
        match self {
            Self::Attachment { path, text, .. } if text == READ_POINTER => Some(path),
            Self::Result(result) => result.points_to.as_deref(),
            _ => None,
        }
    }

    /// The path and the text, if this has all of a file.
    fn whole_file(&self) -> Option<(&str, &str)> {
        match self {
            Self::Attachment { path, text, is_whole: true } => Some((path, text)),
            Self::Result(result) => Some((result.whole_read.as_ref()?, &result.text)),
            _ => None,
        }
    }
}

impl From<&ToolCall> for StoredCall {
    fn from(call: &ToolCall) -> Self {
        let arguments =
            serde_json::from_str(&call.arguments).unwrap_or_else(|_| call.arguments.as_str().into());
        Self { id: call.id.clone(), tool: call.name.clone(), arguments }
    }
}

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

    /// Every call is followed by a result, even one that a kill cut short, so they are always valid to send.
    pub fn messages(&self, instructions: &str) -> Vec<Message> {
        let (ledger, start, whole_from) = self.window();
        let mut messages = vec![Message::System(instructions.to_owned())];
        let (mut preface, mut unanswered) = (ledger.map(|it| format!("{it}\n\n")), Vec::<&StoredCall>::new());
        let mut at_hand = HashSet::new();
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
                    let is_sent = index >= whole_from && !task.any(|it| matches!(it, Entry::ImagesRefused));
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
