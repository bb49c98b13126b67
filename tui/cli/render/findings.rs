//! The pages of the reports that reach beyond one symbol's name.

use purlin_protocol::findings::{
    Completeness, ContextReport, DeadCodeReport, Evidence, ImpactReport, InitReport, Lack, Lead,
    MissingImplsReport, Reached, Relation, TestGapsReport, Untested, VerifyReport,
};

use super::sections::{self, heading, join, noted_table, symbol_table, titled};
use super::{count, paint};
use crate::console::{BAD, DOUBTFUL, FAINT, GOOD, STRONG, plain, plain_line};

/// A change to a central symbol reaches most of a project.
const LISTED_REACHED: usize = 40;
const LISTED_STEPS: usize = 3;

pub fn impact(report: &ImpactReport) -> String {
    let references = &report.references;
    let commands = report.test_commands.iter().map(|command| format!("  {}\n", plain_line(command)));
    let reach = format!(
        "Affects {} and {}.\n",
        count(report.affected.len(), "symbol"),
        count(report.tests.len(), "test")
    );
    join([
        heading(&format!("Impact of {}", references.symbol.name), &references.symbol),
        sections::resolved_sites(references),
        titled(paint(STRONG, "Affected, nearest first"), reached(&report.affected)),
        titled(paint(STRONG, "Tests"), reached(&report.tests)),
        titled(paint(STRONG, "Run them with"), commands.collect()),
        sections::doubts(references),
        sections::tally(references) + &reach,
    ])
}

fn reached(all: &[Reached]) -> String {
    let path = |reached: &Reached| match &reached.via[..] {
        [] | [_] => String::new(),
        [between @ .., _] if between.len() <= LISTED_STEPS => format!("via {}", between.join(", ")),
        [between @ .., _] => {
            format!("via {} and {} more", between[..LISTED_STEPS].join(", "), between.len() - LISTED_STEPS)
        }
    };
    noted_table(all.iter().take(LISTED_REACHED).map(|it| (&it.symbol, path(it))))
        + &sections::more(all.len(), LISTED_REACHED)
}

pub fn missing_implementations(report: &MissingImplsReport) -> String {
    let table = |is_guess: bool| {
        let lacking = report.symbols.iter().filter(|lack| (lack.evidence == Evidence::Shape) == is_guess);
        noted_table(
            lacking.map(|Lack { symbol, missing, .. }| (symbol, format!("lacks {}", missing.join(", ")))),
        )
    };
    join([
        heading(&format!("Missing implementations of {}", report.symbol.name), &report.symbol),
        table(false),
        titled(paint(DOUBTFUL.bold(), "Alike, but never used as one"), table(true)),
        sections::gaps(&report.coverage),
        format!(
            "{} with members missing, {} with none.\n",
            count(report.symbols.len(), "type"),
            report.implemented
        ),
    ])
}

pub fn dead_code(report: &DeadCodeReport) -> String {
    let (dead, exports) = (&report.symbols, &report.unreferenced_exports);
    join([
        titled(paint(STRONG, "Exported, and not used in this project"), symbol_table(exports)),
        titled(paint(STRONG, "Dead"), symbol_table(dead)),
        sections::gaps(&report.coverage),
        format!("{}, {}.\n", count(dead.len(), "dead symbol"), count(exports.len(), "unreferenced export")),
    ])
}

pub fn test_gaps(report: &TestGapsReport) -> String {
    let rows = report
        .symbols
        .iter()
        .map(|Untested { symbol, dependents }| (symbol, count(*dependents, "dependent")));
    let since =
        report.base.as_ref().map(|base| format!(" changed since {}", plain_line(base))).unwrap_or_default();
    let (functions, tests) = (count(report.functions, "function"), count(report.tests, "test"));
    join([
        titled(paint(STRONG, "Untested, most depended-on first"), noted_table(rows)),
        sections::gaps(&report.coverage),
        format!("No test reaches {} of {functions}{since}. The project has {tests}.\n", report.symbols.len()),
    ])
}

pub fn verification(report: &VerifyReport) -> String {
    let changes =
        noted_table(report.changes.iter().map(|change| (&change.symbol, change.description.clone())));
    let (style, verdict) = match report.verdict {
        Completeness::Complete => (GOOD, "Complete"),
        Completeness::Review => (DOUBTFUL, "Review"),
        Completeness::Incomplete => (BAD, "Incomplete"),
    };
    let tally = format!(
        "{} since {}, {} left behind, {} to review.",
        count(report.changes.len(), "changed contract"),
        plain_line(&report.base),
        count(report.missed.len(), "site"),
        report.review.len() + report.unchecked.len(),
    );
    join([
        titled(paint(STRONG, "Changed contracts"), changes),
        titled(paint(DOUBTFUL.bold(), "Not checked"), sections::gap_rows(&report.unchecked)),
        sections::remarks(&report.review, DOUBTFUL, "May be left behind"),
        sections::remarks(&report.missed, BAD, "Left behind"),
        format!("{} {tally}\n", paint(style.bold(), format!("{verdict}:"))),
    ])
}

pub fn context(report: &ContextReport) -> String {
    let total =
        format!("{}, about {}.", count(report.symbols.len(), "symbol"), count(report.tokens, "token"));
    join([plain(&report.text), sections::gaps(&report.coverage), paint(FAINT, total) + "\n"])
}

/// What a model was given in a task, without the source.
pub fn leads(report: &ContextReport) -> String {
    let note = |lead: &Lead| match (lead.relation, &lead.of) {
        (Relation::Caller, Some(of)) => format!("uses {of}"),
        (Relation::Callee, Some(of)) => format!("called by {of}"),
        (Relation::Test, Some(of)) => format!("tests {of}"),
        _ => String::new(),
    };
    noted_table(report.symbols.iter().map(|lead| (&lead.symbol, note(lead))))
}

pub fn init(report: &InitReport) -> String {
    let done = format!("{} {}.", if report.replaced { "Replaced" } else { "Wrote" }, report.path);
    join([sections::gaps(&report.coverage), paint(GOOD.bold(), done) + "\n"])
}
