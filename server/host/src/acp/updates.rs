//! Purlin's reports in the words of the protocol. A client draws text as Markdown, so what is not prose is fenced.

use std::path::Path;

use agent_client_protocol::v1::schema::{
    AvailableCommand, AvailableCommandInput, AvailableCommandsUpdate, ContentChunk, Diff, Plan, PlanEntry,
    PlanEntryPriority, PlanEntryStatus, SessionUpdate, ToolCall, ToolCallContent, ToolCallLocation,
    ToolCallStatus, ToolCallUpdate, ToolCallUpdateFields, ToolKind, UnstructuredCommandInput,
};
use purlin_protocol::commands::{CommandsReport, SlashCommand};
use purlin_protocol::conversations::{SessionReport, Speaker, StoredMessage};
use purlin_protocol::delegation::{Helper, HelperStatus};
use purlin_protocol::run::{GraphResult, Step, StepStatus};
use purlin_text::FileChange;

use crate::outline::Outline;

/// A chat is no place for more. The command line has them all.
const MAX_LISTED: usize = 500;

pub(super) fn said(text: impl Into<String>) -> SessionUpdate {
    SessionUpdate::AgentMessageChunk(ContentChunk::new(text.into().into()))
}

/// The fence is longer than any in the text, so that the text cannot close it.
pub(super) fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end_matches('\n'))
}

/// A sentence of Purlin's own, which may quote a file or a server, set apart from the model's.
pub(super) fn aside(label: &str, text: &str) -> SessionUpdate {
    let escape = |it: char| ["\\`*_[]<>&".contains(it).then_some('\\'), Some(it)].into_iter().flatten();
    let text: String = text.trim().chars().flat_map(escape).collect();
    said(format!("\n\n> **{label}:** {}\n\n", text.replace('\n', "\n> ")))
}

pub(super) fn listing(result: &GraphResult) -> String {
    let Outline { summary, mut lines, .. } = Outline::of_result(result);
    let more = lines.drain(MAX_LISTED.min(lines.len())..).count();
    lines.extend((more > 0).then(|| format!("and {more} more lines")));
    fenced("", &format!("{summary}\n{}", lines.join("\n")))
}

pub(super) fn tool_call(id: String, tool: &str, subject: &str, folder: &Path) -> ToolCall {
    let (kind, is_about_a_file) = match tool {
        "read_file" => (ToolKind::Read, true),
        "edit_file" | "write_file" => (ToolKind::Edit, true),
        "apply_rename_plan" | "init_project" | "skill_create" | "skill_promote_validated" => {
            (ToolKind::Edit, false)
        }
        "bash" => (ToolKind::Execute, false),
        "web_fetch" => (ToolKind::Fetch, false),
        "update_steps" => (ToolKind::Think, false),
        "grep" | "list_files" | "search" | "search_symbols" | "code_context" | "change_impact"
        | "rename_plan" => (ToolKind::Search, false),
        _ => (ToolKind::Other, false),
    };
    let location =
        (is_about_a_file && !subject.is_empty()).then(|| ToolCallLocation::new(folder.join(subject)));
    let title = if kind == ToolKind::Execute { subject.to_owned() } else { format!("{tool} {subject}") };
    ToolCall::new(id, title.trim_end())
        .kind(kind)
        .status(ToolCallStatus::InProgress)
        .locations(Vec::from_iter(location))
}

pub(super) fn diffs(changes: &[FileChange], folder: &Path) -> Vec<ToolCallContent> {
    let diff = |change: &FileChange| {
        let before = change.before.as_ref().map(|before| before.text().to_owned());
        Diff::new(folder.join(change.destination().as_str()), change.after.text()).old_text(before).into()
    };
    changes.iter().map(diff).collect()
}

pub(super) fn plan(steps: Vec<Step>) -> SessionUpdate {
    let entry = |Step { title, status }| {
        let status = match status {
            StepStatus::Pending => PlanEntryStatus::Pending,
            StepStatus::Active => PlanEntryStatus::InProgress,
            StepStatus::Done => PlanEntryStatus::Completed,
        };
        PlanEntry::new(title, PlanEntryPriority::Medium, status)
    };
    SessionUpdate::Plan(Plan::new(steps.into_iter().map(entry).collect()))
}

/// Without `/exit`: the editor closes its own threads.
pub(super) fn commands(report: CommandsReport) -> SessionUpdate {
    let command = |SlashCommand { name, arguments, description, .. }| {
        let hint = (!arguments.is_empty()).then(|| UnstructuredCommandInput::new(arguments));
        AvailableCommand::new(name, description).input(hint.map(AvailableCommandInput::Unstructured))
    };
    let commands = report.commands.into_iter().filter(|it| it.name != "exit").map(command);
    SessionUpdate::AvailableCommandsUpdate(AvailableCommandsUpdate::new(commands.collect()))
}

pub(super) fn replay(stored: SessionReport) -> impl Iterator<Item = SessionUpdate> {
    let update = |(number, StoredMessage { role, text, title, .. }): (usize, StoredMessage)| match role {
        Speaker::User => SessionUpdate::UserMessageChunk(ContentChunk::new(text.into())),
        Speaker::Assistant => said(text + "\n\n"),
        Speaker::Harness => aside("Purlin", &text),
        Speaker::Tool => {
            let call = ToolCall::new(format!("stored-{number}"), title.unwrap_or_default());
            let status =
                if text.starts_with("Error: ") { ToolCallStatus::Failed } else { ToolCallStatus::Completed };
            SessionUpdate::ToolCall(call.status(status).content(vec![fenced("", &text).into()]))
        }
    };
    let steps = (!stored.steps.is_empty()).then(|| plan(stored.steps));
    stored.messages.into_iter().enumerate().map(update).chain(steps)
}

/// A helper is shown as a call of its own.
pub(super) fn helper(id: String, helper: &Helper, is_new: bool) -> SessionUpdate {
    let status = match helper.status {
        HelperStatus::Waiting => ToolCallStatus::Pending,
        HelperStatus::Running => ToolCallStatus::InProgress,
        HelperStatus::Done => ToolCallStatus::Completed,
        HelperStatus::Failed | HelperStatus::Blocked | HelperStatus::Cancelled => ToolCallStatus::Failed,
    };
    let content = Vec::from_iter((!helper.detail.is_empty()).then(|| fenced("", &helper.detail).into()));
    match is_new {
        true => SessionUpdate::ToolCall(
            ToolCall::new(id, format!("{}: {}", helper.id, helper.title)).status(status).content(content),
        ),
        false => SessionUpdate::ToolCallUpdate(ToolCallUpdate::new(
            id,
            ToolCallUpdateFields::new().status(status).content(content),
        )),
    }
}
