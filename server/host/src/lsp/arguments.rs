//! The arguments of a command twin: its method's parameters as one object, or values typed in a row.

use purlin_protocol::failure::Failure;
use purlin_protocol::methods;
use purlin_protocol::params::{
    BaseParams, ContextParams, ImpactParams, RenameParams, SignatureParams, Subject, SubjectParams,
    SymbolsParams,
};
use purlin_protocol::run::{CancelParams, RunParams};
use serde_json::{Value, json};
use tower_lsp::lsp_types::request::Request;

use super::failure::usage;
use super::methods::Call;
use super::plans::PlanRequest;

const SUBJECT: &str = r#""Type.member", or "FILE" LINE COLUMN"#;
const CHANGE: &str = r#""add" "DECLARATION=ARGUMENT", "remove" "NAME" or "order" "A,B","#;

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
        methods::Undo::METHOD | methods::Redo::METHOD | methods::Restore::METHOD if arguments.len() == 1 => {
            return Call::read(method, &json!({"checkpoint": arguments[0]}));
        }
        methods::Session::METHOD if arguments.len() == 1 => {
            return Call::read(method, &json!({"session": arguments[0]}));
        }
        methods::Queue::METHOD if arguments.len() == 2 => {
            return Call::read(method, &json!({"runId": arguments[0], "text": arguments[1]}));
        }
        _ if arguments.is_empty() => return Call::read(method, &Value::Object(Default::default())),
        _ => (None, "nothing".into()),
    };
    call.ok_or_else(|| usage(format!("{command} takes {expected}")))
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
    let params = RenameParams {
        subject: subject(rest)?,
        new_name: text(new_name)?,
        include_ambiguous: false,
        second_opinion: false,
    };
    Some(PlanRequest::rename(params))
}

fn signature(arguments: &[Value]) -> Option<PlanRequest> {
    let [Value::String(verb), Value::String(what), rest @ ..] = arguments else { return None };
    let mut params =
        SignatureParams { subject: subject(rest)?, add: Vec::new(), remove: Vec::new(), order: Vec::new() };
    match verb.as_str() {
        "add" => params.add.push(what.clone()),
        "remove" => params.remove.push(what.clone()),
        "order" => params.order.extend(what.split(',').map(str::to_owned)),
        _ => return None,
    }
    Some(PlanRequest::signature(params))
}

fn base(arguments: &[Value]) -> Option<BaseParams> {
    Some(BaseParams { base: if arguments.is_empty() { None } else { Some(text(arguments)?) } })
}
