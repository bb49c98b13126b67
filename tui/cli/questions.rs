//! The graph commands. Each is one request, printed for a person or as JSON.

use purlin_app::report;
use purlin_app::text::Row;
use purlin_protocol::failure::{Failure, refused};
use purlin_protocol::findings::{Completeness, VerifyReport};
use purlin_protocol::methods;
use purlin_protocol::params::{
    BaseParams, ContextParams, ImpactParams, InitParams, NoParams, RenameParams, SignatureParams, Subject,
    SubjectParams, SymbolsParams,
};
use purlin_protocol::plan::PlanReport;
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
            show(&client.call::<methods::Symbols>(SymbolsParams { query }).await?, report::symbols, console)
        }
        Question::Callers { symbol } => {
            let params = SubjectParams { subject: Subject::Symbol { symbol } };
            show(&client.call::<methods::Callers>(params).await?, report::callers, console)
        }
        Question::Impact { subject, depth } => {
            let params = ImpactParams { subject: Subject::Symbol { symbol: subject }, depth };
            show(&client.call::<methods::Impact>(params).await?, report::impact, console)
        }
        Question::Rename { symbol, new_name, apply, include_ambiguous, pick, second_opinion } => {
            let params = RenameParams {
                include_ambiguous,
                pick,
                second_opinion,
                ..RenameParams::new(Subject::Symbol { symbol }, new_name)
            };
            let report = if apply {
                client.call::<methods::Rename>(params).await?
            } else {
                client.call::<methods::RenamePlan>(params).await?.report
            };
            show_plan(&report, console)
        }
        Question::Signature { symbol, add, remove, order, apply } => {
            let params =
                SignatureParams { add, remove, order, ..SignatureParams::new(Subject::Symbol { symbol }) };
            let report = if apply {
                client.call::<methods::Signature>(params).await?
            } else {
                client.call::<methods::SignaturePlan>(params).await?.report
            };
            show_plan(&report, console)
        }
        Question::MissingImpls { symbol } => {
            let params = SubjectParams { subject: Subject::Symbol { symbol } };
            show(
                &client.call::<methods::MissingImpls>(params).await?,
                report::missing_implementations,
                console,
            )
        }
        Question::DeadCode => {
            show(&client.call::<methods::DeadCode>(NoParams {}).await?, report::dead_code, console)
        }
        Question::TestGaps { changed, base } => {
            let params = BaseParams { base: base.or_else(|| changed.then(|| "HEAD".to_owned())) };
            show(&client.call::<methods::TestGaps>(params).await?, report::test_gaps, console)
        }
        Question::Verify { base } => {
            show_verification(&client.call::<methods::Verify>(BaseParams { base }).await?, console)
        }
        Question::Context { task, terms, budget } => show(
            &client.call::<methods::Context>(ContextParams { task, terms, budget }).await?,
            render::context,
            console,
        ),
        Question::Init { force } => {
            show(&client.call::<methods::Init>(InitParams { force }).await?, render::init, console)
        }
    })
}

fn show<Report: Serialize>(report: &Report, page: fn(&Report) -> Vec<Row>, console: &Console) -> Exit {
    if console.is_json() {
        console.print_json(&Envelope::new(report, None));
    } else {
        console.print(&render::page(&page(report)));
    }
    Exit::Done
}

fn show_verification(report: &VerifyReport, console: &Console) -> Exit {
    let failure = report.missed.first().map(|first| {
        let message = format!(
            "{}:{}:{}: left behind: {}",
            first.site.path, first.site.line, first.site.column, first.message
        );
        refused(message)
    });
    if console.is_json() {
        console.print_json(&Envelope::new(report, failure.as_ref()));
    } else {
        console.print(&render::page(&report::verification(report)));
    }
    match report.verdict {
        Completeness::Complete => Exit::Done,
        Completeness::Review => Exit::NeedsReview,
        Completeness::Incomplete => Exit::Failed,
    }
}

fn show_plan(report: &PlanReport, console: &Console) -> Exit {
    let refusal = report.conflicts.first().map(|first| {
        let message = format!("{}:{}:{}: {}", first.path, first.line, first.column, first.message);
        refused(message)
    });
    if console.is_json() {
        console.print_json(&Envelope::new(report, refusal.as_ref()));
    } else if refusal.is_some() {
        console.narrate(&render::page(&report::plan(report)));
    } else {
        console.print(&render::page(&[report::plan(report), vec![render::plan_next_step(report)]].concat()));
    }
    match refusal {
        Some(_) => Exit::Failed,
        None if report.applied && !report.complete => Exit::NeedsReview,
        None => Exit::Done,
    }
}
