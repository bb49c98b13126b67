//! Each of the graph's reports as a page. What needs attention comes last, next to the prompt.

use purlin_protocol::failure::{Failure, FailureKind};
use purlin_protocol::graph::{CallersReport, GraphReport, IndexReport, SymbolsReport, Verdict};
use purlin_protocol::plan::{Intent, PlanReport};
use purlin_protocol::run::GraphResult;

use super::sections::{self, heading, join, symbol_table, titled};
use super::{count, diff, findings, paint};
use crate::console::{BAD, DOUBTFUL, FAINT, GOOD, PLACE, STRONG, plain_line};

pub fn graph_result(result: &GraphResult) -> String {
    match result {
        GraphResult::Symbols(report) => symbols(report),
        GraphResult::Callers(report) => callers(report),
        GraphResult::Impact(report) => findings::impact(report),
        GraphResult::Rename(report) | GraphResult::Signature(report) => plan(report),
        GraphResult::MissingImpls(report) => findings::missing_implementations(report),
        GraphResult::DeadCode(report) => findings::dead_code(report),
        GraphResult::TestGaps(report) => findings::test_gaps(report),
        GraphResult::Verify(report) => findings::verification(report),
        GraphResult::Context(report) => findings::leads(report),
    }
}

pub fn index(report: &IndexReport) -> String {
    let languages = report.languages.iter();
    let languages =
        languages.map(|language| format!("  {}  {}\n", language.name, count(language.files, "file")));
    let total = format!(
        "Indexed {}: {}, {}.\n",
        count(report.coverage.files, "file"),
        count(report.lines, "line"),
        count(report.symbols, "symbol")
    );
    join([sections::gaps(&report.coverage), total + &languages.collect::<String>()])
}

pub fn symbols(report: &SymbolsReport) -> String {
    let total = format!("{} found.\n", count(report.symbols.len(), "symbol"));
    join([symbol_table(&report.symbols), sections::gaps(&report.coverage), total])
}

pub fn candidates(failure: &Failure) -> String {
    let table = symbol_table(&failure.candidates);
    if failure.kind == FailureKind::UnknownSymbol { titled("Did you mean:".to_owned(), table) } else { table }
}

pub fn callers(report: &CallersReport) -> String {
    join([
        heading(&format!("Callers of {}", report.symbol.name), &report.symbol),
        sections::resolved_sites(report),
        sections::doubts(report),
        sections::tally(report),
    ])
}

pub fn plan(report: &PlanReport) -> String {
    let references = &report.references;
    let (unedited, warnings) = report.remarks();
    if !report.conflicts.is_empty() {
        let conflicts = report.conflicts.iter().map(|conflict| {
            let place = sections::place(&conflict.path, conflict.line, conflict.column);
            format!("  {place}  {}\n", plain_line(&conflict.message))
        });
        return titled(
            paint(BAD.bold(), format!("Cannot {} {}", report.verbs().0.to_lowercase(), report.change())),
            conflicts.collect(),
        );
    }
    let ambiguous =
        if report.include_ambiguous { "Ambiguous, edited as asked" } else { "Ambiguous, not edited" };
    join([
        heading(&report.title(), &references.symbol),
        sections::resolved_sites(references),
        diff(&report.diff),
        sections::mentions(&references.mentions, "Mentions in comments and strings, not edited"),
        sections::doubtful_sites(references, Verdict::Ambiguous, ambiguous),
        sections::doubtful_sites(references, Verdict::Unknown, "Unknown, not edited"),
        sections::remarks(warnings, DOUBTFUL, "Edited, and worth a look"),
        sections::remarks(unedited, DOUBTFUL, "Not edited"),
        sections::gaps(&references.coverage),
        sections::tally(references),
    ])
}

/// What the command did, and which flag comes next.
pub fn plan_next_step(report: &PlanReport) -> String {
    let files = count(report.planned_files.len(), "file");
    let mut text = if report.applied {
        paint(GOOD.bold(), format!("Changed {files}."))
    } else {
        format!("Nothing was changed. Add {} to edit {files}.", paint(STRONG, "--apply"))
    };
    let left = report.left_to_review();
    if report.applied && left > 0 {
        text += &paint(DOUBTFUL, format!(" Review the {} above.", count(left, "unedited site")));
    } else if report.applied && !report.complete {
        text += &paint(DOUBTFUL, " Review the places above that are not covered.");
    } else if matches!(report.intent, Intent::Rename { .. })
        && !report.include_ambiguous
        && report.references.count(Verdict::Ambiguous) > 0
    {
        text += &format!(" {} edits the ambiguous sites too.", paint(STRONG, "--include-ambiguous"));
    }
    text + "\n"
}

pub fn graph(report: &GraphReport) -> String {
    let mut callees = vec![String::new(); report.functions.len()];
    for call in &report.calls {
        let (Some(list), Some(callee)) = (callees.get_mut(call.caller), report.functions.get(call.callee))
        else {
            continue;
        };
        let doubt = match call.verdict {
            Verdict::Resolved => String::new(),
            Verdict::Ambiguous => paint(DOUBTFUL, "  ambiguous"),
            Verdict::Unknown => paint(DOUBTFUL, "  unknown"),
        };
        *list += &format!("  {} {}{doubt}\n", paint(FAINT, "->"), plain_line(&callee.name));
    }
    let functions = report.functions.iter().zip(callees).map(|(function, callees)| {
        let place = paint(PLACE, format!("{}:{}", function.path, function.line));
        format!("{}  {place}\n{callees}", paint(STRONG, &function.name))
    });
    let total =
        format!("{}, {}.\n", count(report.functions.len(), "function"), count(report.calls.len(), "call"));
    join([functions.collect(), sections::gaps(&report.coverage), total])
}
