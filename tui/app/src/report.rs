//! Each of the graph's results as a page, for the screen and for the command line. What needs attention
//! comes last, next to the prompt.

pub mod delegation;
mod findings;
pub mod knowledge;
pub mod sections;

use purlin_protocol::checkpoints::LeftAlone;
use purlin_protocol::graph::{CallersReport, SymbolsReport, Verdict};
use purlin_protocol::plan::PlanReport;
use purlin_protocol::run::GraphResult;

pub use findings::{dead_code, impact, impact_tally, missing_implementations, test_gaps, verification};
use sections::{heading, join, sentence, symbol_table, titled};

use crate::text::words::count;
use crate::text::{Row, diff, row};
use crate::tokens::{BAD, DOUBTFUL, GUTTER, PLACE, PLAIN};

pub fn graph_result(result: &GraphResult) -> Vec<Row> {
    match result {
        GraphResult::Symbols(report) => symbols(report),
        GraphResult::Callers(report) => callers(report),
        GraphResult::Impact(report) => impact(report),
        GraphResult::Rename(report) | GraphResult::Signature(report) => plan(report),
        GraphResult::MissingImpls(report) => missing_implementations(report),
        GraphResult::DeadCode(report) => dead_code(report),
        GraphResult::TestGaps(report) => test_gaps(report),
        GraphResult::Verify(report) => verification(report),
        GraphResult::Context(report) => findings::leads(report),
    }
}

pub fn symbols(report: &SymbolsReport) -> Vec<Row> {
    let total = sentence(format!("{} found.", count(report.symbols.len(), "symbol")));
    join([symbol_table(&report.symbols), sections::gaps(&report.coverage), total])
}

pub fn callers(report: &CallersReport) -> Vec<Row> {
    join([
        heading(&format!("Callers of {}", report.symbol.name), &report.symbol),
        sections::resolved_sites(report),
        sections::doubts(report),
        vec![sections::tally(report)],
    ])
}

pub fn plan(report: &PlanReport) -> Vec<Row> {
    plan_around(report, diff::patch(&report.diff))
}

/// With `changes` between the sites that it edits and those that it does not.
pub(crate) fn plan_around(report: &PlanReport, changes: Vec<Row>) -> Vec<Row> {
    let references = &report.references;
    if !report.conflicts.is_empty() {
        let conflicts = report.conflicts.iter().map(|conflict| {
            sections::placed(&conflict.path, conflict.line, conflict.column, row(PLAIN, &conflict.message))
        });
        let title = format!("Cannot {} {}", report.verbs().0.to_lowercase(), report.change());
        return titled(BAD.bold(), &title, conflicts.collect());
    }
    let doubtful = |verdict, is_edited: bool, title| {
        let sites =
            references.sites.iter().filter(|it| it.verdict == verdict && report.leaves(it) != is_edited);
        titled(DOUBTFUL.bold(), title, sites.flat_map(sections::doubtful_site).collect())
    };
    join([
        heading(&report.title(), &references.symbol),
        sections::resolved_sites(references),
        changes,
        sections::mentions(&references.mentions, "Mentions in comments and strings, not edited"),
        doubtful(Verdict::Ambiguous, true, "Ambiguous, edited as asked"),
        doubtful(Verdict::Unknown, true, "Unknown, edited as asked"),
        doubtful(Verdict::Ambiguous, false, "Ambiguous, not edited"),
        doubtful(Verdict::Unknown, false, "Unknown, not edited"),
        plan_warnings(report),
        vec![sections::tally(references)],
    ])
}

/// What a plan cannot see or do, besides its doubtful sites.
pub(crate) fn plan_warnings(report: &PlanReport) -> Vec<Row> {
    let (unedited, warnings) = report.remarks();
    join([
        sections::remarks(warnings, DOUBTFUL, "Edited, and worth a look"),
        sections::remarks(unedited, DOUBTFUL, "Not edited"),
        sections::gaps(&report.references.coverage),
    ])
}

/// The files that a diff leaves out.
pub(crate) fn not_shown(files: &[LeftAlone]) -> Vec<Row> {
    let entries = files.iter().map(|file| row(PLACE, &file.path).aside(&file.reason).indented(GUTTER));
    titled(DOUBTFUL.bold(), "Not shown", entries.collect())
}
