//! The pages of the reports that reach beyond one symbol's name.

use purlin_protocol::findings::{
    Completeness, ContextReport, DeadCodeReport, Evidence, ImpactReport, Lack, Lead, MissingImplsReport,
    Reached, Relation, TestGapsReport, Untested, VerifyReport,
};

use super::sections::{self, heading, join, noted_table, sentence, symbol_table, titled};
use crate::text::words::count;
use crate::text::{Row, row};
use crate::tokens::{BAD, DOUBTFUL, GOOD, GUTTER, PLAIN, STRONG};

/// A change to a central symbol reaches most of a project.
const PRINTED_REACHED: usize = 40;
const LISTED_STEPS: usize = 3;

pub fn impact(report: &ImpactReport) -> Vec<Row> {
    let references = &report.references;
    let commands = report.test_commands.iter().map(|command| row(PLAIN, command).indented(GUTTER));
    join([
        heading(&format!("Impact of {}", references.symbol.name), &references.symbol),
        sections::resolved_sites(references),
        titled(STRONG, "Affected, nearest first", reached(&report.affected)),
        titled(STRONG, "Tests", reached(&report.tests)),
        titled(STRONG, "Run them with", commands.collect()),
        sections::doubts(references),
        impact_tally(report),
    ])
}

pub fn impact_tally(report: &ImpactReport) -> Vec<Row> {
    let (symbols, tests) = (count(report.affected.len(), "symbol"), count(report.tests.len(), "test"));
    vec![sections::tally(&report.references), row(PLAIN, format!("Affects {symbols} and {tests}."))]
}

fn reached(all: &[Reached]) -> Vec<Row> {
    let path = |reached: &Reached| match &reached.via[..] {
        [] | [_] => String::new(),
        [between @ .., _] if between.len() <= LISTED_STEPS => format!("via {}", between.join(", ")),
        [between @ .., _] => {
            format!("via {} and {} more", between[..LISTED_STEPS].join(", "), between.len() - LISTED_STEPS)
        }
    };
    sections::cut_in_print(noted_table(all.iter().map(|it| (&it.symbol, path(it)))), PRINTED_REACHED)
}

pub fn missing_implementations(report: &MissingImplsReport) -> Vec<Row> {
    let table = |is_guess: bool| {
        let lacking = report.symbols.iter().filter(|lack| (lack.evidence == Evidence::Shape) == is_guess);
        noted_table(
            lacking.map(|Lack { symbol, missing, .. }| (symbol, format!("lacks {}", missing.join(", ")))),
        )
    };
    let lacking = count(report.symbols.len(), "type");
    join([
        heading(&format!("Missing implementations of {}", report.symbol.name), &report.symbol),
        table(false),
        titled(DOUBTFUL.bold(), "Alike, but never used as one", table(true)),
        sections::gaps(&report.coverage),
        sentence(format!("{lacking} with members missing, {} with none.", report.implemented)),
    ])
}

pub fn dead_code(report: &DeadCodeReport) -> Vec<Row> {
    let (dead, exports) = (&report.symbols, &report.unreferenced_exports);
    join([
        titled(STRONG, "Exported, and not used in this project", symbol_table(exports)),
        titled(STRONG, "Dead", symbol_table(dead)),
        sections::gaps(&report.coverage),
        sentence(format!(
            "{}, {}.",
            count(dead.len(), "dead symbol"),
            count(exports.len(), "unreferenced export")
        )),
    ])
}

pub fn test_gaps(report: &TestGapsReport) -> Vec<Row> {
    let entries = report.symbols.iter();
    let entries = entries.map(|Untested { symbol, dependents }| (symbol, count(*dependents, "dependent")));
    let since = report.base.as_ref().map(|base| format!(" changed since {base}")).unwrap_or_default();
    let (functions, tests) = (count(report.functions, "function"), count(report.tests, "test"));
    join([
        titled(STRONG, "Untested, most depended-on first", noted_table(entries)),
        sections::gaps(&report.coverage),
        sentence(format!(
            "No test reaches {} of {functions}{since}. The project has {tests}.",
            report.symbols.len()
        )),
    ])
}

pub fn verification(report: &VerifyReport) -> Vec<Row> {
    let changes =
        noted_table(report.changes.iter().map(|change| (&change.symbol, change.description.clone())));
    let (ink, verdict) = match report.verdict {
        Completeness::Complete => (GOOD, "Complete:"),
        Completeness::Review => (DOUBTFUL, "Review:"),
        Completeness::Incomplete => (BAD, "Incomplete:"),
    };
    let tally = format!(
        " {} since {}, {} left behind, {} to review.",
        count(report.changes.len(), "changed contract"),
        report.base,
        count(report.missed.len(), "site"),
        report.review.len() + report.unchecked.len(),
    );
    join([
        titled(STRONG, "Changed contracts", changes),
        titled(DOUBTFUL.bold(), "Not checked", sections::gap_rows(&report.unchecked)),
        sections::remarks(&report.review, DOUBTFUL, "May be left behind"),
        sections::remarks(&report.missed, BAD, "Left behind"),
        vec![row(ink.bold(), verdict).then(PLAIN, tally)],
    ])
}

/// What a model was given in a task, without the source.
pub(super) fn leads(report: &ContextReport) -> Vec<Row> {
    let note = |lead: &Lead| match (lead.relation, &lead.of) {
        (Relation::Caller, Some(of)) => format!("uses {of}"),
        (Relation::Callee, Some(of)) => format!("called by {of}"),
        (Relation::Test, Some(of)) => format!("tests {of}"),
        _ => String::new(),
    };
    noted_table(report.symbols.iter().map(|lead| (&lead.symbol, note(lead))))
}
