//! The arguments of a command twin: its method's parameters as one object, or values typed in a row.

use purlin_protocol::failure::Failure;
use purlin_protocol::methods;
use purlin_protocol::params::{CallersParams, ImpactParams, RenameParams, Subject, SymbolsParams};
use purlin_protocol::run::{CancelParams, RunParams};
use serde_json::Value;
use tower_lsp::lsp_types::request::Request;

use super::failure::usage;
use super::methods::Call;

const SUBJECT: &str = r#""Type.member", or "FILE" LINE COLUMN"#;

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
            (subject(arguments).map(|subject| Call::Callers(CallersParams { subject })), SUBJECT.into())
        }
        methods::RenamePlan::METHOD => {
            (rename(arguments).map(Call::RenamePlan), format!(r#""NewName" and {SUBJECT}"#))
        }
        methods::Rename::METHOD => {
            (rename(arguments).map(Call::Rename), format!(r#""NewName" and {SUBJECT}"#))
        }
        methods::Run::METHOD => (
            text(arguments).map(|task| Call::Run(RunParams { task, ..RunParams::default() })),
            r#""A TASK""#.into(),
        ),
        methods::Cancel::METHOD => (
            text(arguments).map(|run_id| Call::Cancel(CancelParams { run_id })),
            r#"nothing, or "RUN-ID""#.into(),
        ),
        _ if arguments.is_empty() => return Call::read(method, &Value::Null),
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
fn rename(arguments: &[Value]) -> Option<RenameParams> {
    let (new_name, rest) = arguments.split_at_checked(1)?;
    Some(RenameParams { subject: subject(rest)?, new_name: text(new_name)?, include_ambiguous: false })
}
