//! The graph commands. Each is one request, printed for a person or as JSON.

use purlin_protocol::failure::{Failure, FailureKind};
use purlin_protocol::graph::RenameReport;
use purlin_protocol::methods;
use purlin_protocol::params::{CallersParams, ImpactParams, NoParams, RenameParams, Subject, SymbolsParams};
use serde::Serialize;

use crate::arguments::Question;
use crate::client::Client;
use crate::console::Console;
use crate::ending::{Envelope, Exit};
use crate::render;

pub async fn ask(question: Question, client: &mut Client<'_>) -> Result<Exit, Failure> {
    let console = client.console;
    Ok(match question {
        Question::Index => show(&client.call::<methods::Index>(NoParams {}).await?, render::index, console),
        Question::Graph => show(&client.call::<methods::Graph>(NoParams {}).await?, render::graph, console),
        Question::Symbols { query } => {
            show(&client.call::<methods::Symbols>(SymbolsParams { query }).await?, render::symbols, console)
        }
        Question::Callers { symbol } => {
            let params = CallersParams { subject: Subject::Symbol { symbol } };
            show(&client.call::<methods::Callers>(params).await?, render::callers, console)
        }
        Question::Impact { subject, depth } => {
            let params = ImpactParams { subject: Subject::Symbol { symbol: subject }, depth };
            show(&client.call::<methods::Impact>(params).await?, render::impact, console)
        }
        Question::Rename { symbol, new_name, apply, include_ambiguous } => {
            let params = RenameParams { subject: Subject::Symbol { symbol }, new_name, include_ambiguous };
            let report = if apply {
                client.call::<methods::Rename>(params).await?
            } else {
                client.call::<methods::RenamePlan>(params).await?.report
            };
            show_rename(&report, console)
        }
    })
}

fn show<Report: Serialize>(report: &Report, render: fn(&Report) -> String, console: &Console) -> Exit {
    if console.is_json() {
        console.print_json(&Envelope::new(report, None));
    } else {
        console.print(&render(report));
    }
    Exit::Done
}

fn show_rename(report: &RenameReport, console: &Console) -> Exit {
    let refusal = report.conflicts.first().map(|first| {
        let message = format!("{}:{}:{}: {}", first.path, first.line, first.column, first.message);
        Failure::new(FailureKind::Refused, message)
    });
    if console.is_json() {
        console.print_json(&Envelope::new(report, refusal.as_ref()));
    } else if refusal.is_some() {
        console.narrate(&render::rename(report));
    } else {
        console.print(&(render::rename(report) + &render::rename_next_step(report)));
    }
    match refusal {
        Some(_) => Exit::Failed,
        None if report.applied && !report.complete => Exit::NeedsReview,
        None => Exit::Done,
    }
}
