//! The arguments of a command twin: its method's parameters as one object, or values typed in a row.

use purlin_protocol::actions::Input;
use purlin_protocol::failure::{Failure, usage};
use purlin_protocol::methods;
use purlin_protocol::params::{
    BaseParams, ContextParams, ImpactParams, RenameParams, SignatureParams, Subject, SubjectParams,
    SymbolsParams,
};
use purlin_protocol::run::{CancelParams, Focus, RunParams};
use serde_json::{Value, json};
use tower_lsp::lsp_types::request::Request;

use super::actions::{ASK_TITLE, EDIT_PREFIX, EDIT_TITLE, new_name_input};
use super::commands::{ASK, EDIT, RENAME, RENAME_PLAN, REPLY, RUN};
use super::methods::Call;
use super::plans::PlanRequest;

const SUBJECT: &str = r#""Type.member", or "FILE" LINE COLUMN"#;
const CHANGE: &str = r#""add" "DECLARATION=ARGUMENT", "remove" "NAME" or "order" "A,B","#;

/// The methods whose values are their fields in order, each with how many must be given.
const IN_A_ROW: [(&str, &[&str], usize); 8] = [
    (methods::Search::METHOD, &["query", "path"], 1),
    (methods::Why::METHOD, &["path"], 0),
    (methods::Memory::METHOD, &["query"], 0),
    (methods::Remember::METHOD, &["title", "text"], 2),
    (methods::ChangeMemory::METHOD, &["action", "note"], 1),
    (methods::Capabilities::METHOD, &["query"], 0),
    (methods::Skill::METHOD, &["name"], 1),
    (methods::Tool::METHOD, &["name", "arguments"], 1),
];

pub(super) fn read(method: &str, command: &str, arguments: &[Value]) -> Result<Call, Failure> {
    if let [params @ Value::Object(_)] = arguments {
        return Call::read(method, params);
    }
    let (call, expected) = match method {
        methods::Symbols::METHOD => {
            (text(arguments).map(|query| Call::Symbols(SymbolsParams { query })), r#""NAME""#.into())
        }
        methods::Impact::METHOD => (
            subject(arguments).map(|subject| Call::Impact(ImpactParams { subject, depth: None })),
            SUBJECT.into(),
        ),
        methods::Callers::METHOD => {
            (subject(arguments).map(|subject| Call::Callers(SubjectParams { subject })), SUBJECT.into())
        }
        methods::RenamePlan::METHOD => {
            (rename(arguments).map(Call::Plan), format!(r#""NewName" and {SUBJECT}"#))
        }
        methods::Rename::METHOD => {
            (rename(arguments).map(Call::Apply), format!(r#""NewName" and {SUBJECT}"#))
        }
        methods::SignaturePlan::METHOD => {
            (signature(arguments).map(Call::Plan), format!("{CHANGE} and {SUBJECT}"))
        }
        methods::Signature::METHOD => {
            (signature(arguments).map(Call::Apply), format!("{CHANGE} and {SUBJECT}"))
        }
        methods::MissingImpls::METHOD => {
            (subject(arguments).map(|subject| Call::MissingImpls(SubjectParams { subject })), SUBJECT.into())
        }
        methods::TestGaps::METHOD => {
            (base(arguments).map(Call::TestGaps), r#"nothing, or "REVISION""#.into())
        }
        methods::Verify::METHOD => (base(arguments).map(Call::Verify), r#"nothing, or "REVISION""#.into()),
        methods::Context::METHOD => (
            text(arguments).map(|task| Call::Context(ContextParams { task, ..ContextParams::default() })),
            r#""A TASK""#.into(),
        ),
        methods::Run::METHOD => (
            text(arguments).map(|task| Call::Run(RunParams { task, ..RunParams::default() })),
            r#""A TASK""#.into(),
        ),
        methods::Cancel::METHOD => (
            text(arguments).map(|run_id| Call::Cancel(CancelParams { run_id })),
            r#"nothing, or "RUN-ID""#.into(),
        ),
        methods::Undo::METHOD
        | methods::Redo::METHOD
        | methods::Restore::METHOD
        | methods::Changes::METHOD
            if arguments.len() == 1 =>
        {
            return Call::read(method, &json!({"checkpoint": arguments[0]}));
        }
        methods::Session::METHOD if arguments.len() == 1 => {
            return Call::read(method, &json!({"session": arguments[0]}));
        }
        methods::Status::METHOD if arguments.len() == 1 => {
            return Call::read(method, &json!({"sessionId": arguments[0]}));
        }
        methods::Reject::METHOD => match arguments {
            [checkpoint, hunks @ ..] if !hunks.is_empty() => {
                return Call::read(method, &json!({"checkpoint": checkpoint, "hunks": hunks}));
            }
            _ => (None, "a checkpoint's number, and the ids of hunks".into()),
        },
        methods::File::METHOD | methods::Related::METHOD => match arguments {
            [path] => return Call::read(method, &json!({"path": path})),
            _ => (None, r#""PATH""#.into()),
        },
        methods::GitDiff::METHOD | methods::GitLog::METHOD => match arguments {
            [] | [_] | [_, _] => {
                let revision = arguments.first().filter(|revision| *revision != "");
                return Call::read(method, &json!({"revision": revision, "path": arguments.get(1)}));
            }
            _ => (None, r#"nothing, "REVISION", or "REVISION" "PATH""#.into()),
        },
        _ if let Some((_, fields, least)) = IN_A_ROW.iter().find(|row| row.0 == method) => {
            if (*least..=fields.len()).contains(&arguments.len()) {
                let named = fields.iter().map(|field| (*field).to_owned()).zip(arguments.iter().cloned());
                return Call::read(method, &Value::Object(named.collect()));
            }
            (None, fields.join(" and ").to_uppercase())
        }
        methods::Queue::METHOD if arguments.len() == 2 => {
            return Call::read(method, &json!({"runId": arguments[0], "text": arguments[1]}));
        }
        _ if arguments.is_empty() => return Call::read(method, &Value::Object(Default::default())),
        _ => (None, "nothing".into()),
    };
    call.ok_or_else(|| usage(format!("{command} takes {expected}")))
}

/// `"TEXT" "FILE" LINE END-LINE`.
pub(super) fn task_about_lines(command: &str, arguments: &[Value]) -> Result<Call, Failure> {
    let (text, path, line, end_line): (String, String, u32, u32) =
        serde_json::from_value(arguments.into())
            .map_err(|_| usage(format!(r#"{command} takes "TEXT" "FILE" LINE END-LINE"#)))?;
    let focus = vec![Focus { path, line: Some(line), end_line: Some(end_line), diagnostics: Vec::new() }];
    let prefix = if command == EDIT && !text.trim().is_empty() { EDIT_PREFIX } else { "" };
    Ok(Call::Run(RunParams { task: format!("{prefix}{text}"), focus, ..RunParams::default() }))
}

/// A text that is typed, or stands in an object's `field`.
pub(super) fn words(arguments: &[Value], field: &str) -> Option<String> {
    text(arguments).or_else(|| Some(arguments.first()?.get(field)?.as_str()?.to_owned()))
}

/// What the user has yet to type. A plugin may have filled it in and left `input` there.
pub(super) fn missing_input(command: &str, argument: &Value) -> Option<Input> {
    let for_a_cursor =
        || (command == RENAME && argument.get("position").is_some()).then(|| new_name_input("it", ""));
    let input =
        serde_json::from_value(argument.get("input").cloned().unwrap_or_default()).ok().or_else(for_a_cursor);
    input.filter(|input: &Input| argument.get(&input.field).is_none())
}

/// The same for typed values, whose first is left empty to be asked for in a document, where it needs no escapes.
pub(super) fn missing_text(command: &str, arguments: &[Value]) -> Option<Input> {
    let title = match command {
        _ if !arguments.first()?.as_str()?.is_empty() => return None,
        RENAME | RENAME_PLAN => "The new name",
        ASK => ASK_TITLE,
        EDIT => EDIT_TITLE,
        RUN => "The task",
        REPLY => "Reply",
        _ => return None,
    };
    Some(Input { title: title.into(), ..Input::default() })
}

/// Where among typed values the FILE is: before a LINE.
pub(super) fn file(arguments: &[Value]) -> Option<usize> {
    arguments.windows(2).position(|pair| pair[0].is_string() && pair[1].is_u64())
}

fn text(arguments: &[Value]) -> Option<String> {
    let [Value::String(text)] = arguments else { return None };
    Some(text.clone())
}

fn subject(arguments: &[Value]) -> Option<Subject> {
    let symbol = match arguments {
        [Value::String(path), line, column] => format!("{path}:{}:{}", line.as_u64()?, column.as_u64()?),
        _ => text(arguments)?,
    };
    Some(Subject::Symbol { symbol })
}

/// The new name comes first, so that a key can fill in the rest and leave the cursor on it.
fn rename(arguments: &[Value]) -> Option<PlanRequest> {
    let (new_name, rest) = arguments.split_at_checked(1)?;
    let params = RenameParams::new(subject(rest)?, text(new_name)?);
    Some(PlanRequest::rename(params))
}

fn signature(arguments: &[Value]) -> Option<PlanRequest> {
    let [Value::String(verb), Value::String(what), rest @ ..] = arguments else { return None };
    let change = Some(format!("{verb} {what}"));
    PlanRequest::signature(SignatureParams { change, ..SignatureParams::new(subject(rest)?) }).ok()
}

fn base(arguments: &[Value]) -> Option<BaseParams> {
    Some(BaseParams { base: if arguments.is_empty() { None } else { Some(text(arguments)?) } })
}
