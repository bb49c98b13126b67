//! The pages of the commands that no task gives as a result.

use purlin_app::report::sections::{gaps, join, sentence, symbol_table, titled};
use purlin_app::text::words::count;
use purlin_app::text::{Row, row, rows};
use purlin_app::tokens::{DOUBTFUL, FAINT, GOOD, PLACE, PLAIN, STRONG};
use purlin_protocol::failure::{Failure, FailureKind};
use purlin_protocol::findings::{ContextReport, InitReport};
use purlin_protocol::graph::{GraphReport, IndexReport, Verdict};
use purlin_protocol::plan::{Intent, PlanReport};

pub fn index(report: &IndexReport) -> Vec<Row> {
    let mut total = sentence(format!(
        "Indexed {}: {}, {}.",
        count(report.coverage.files, "file"),
        count(report.lines, "line"),
        count(report.symbols, "symbol")
    ));
    let languages = report.languages.iter();
    total.extend(languages.map(|it| row(PLAIN, format!("  {}  {}", it.name, count(it.files, "file")))));
    join([gaps(&report.coverage), total])
}

pub fn candidates(failure: &Failure) -> Vec<Row> {
    let table = symbol_table(&failure.candidates);
    if failure.kind == FailureKind::UnknownSymbol { titled(PLAIN, "Did you mean:", table) } else { table }
}

pub fn context(report: &ContextReport) -> Vec<Row> {
    let total =
        format!("{}, about {}.", count(report.symbols.len(), "symbol"), count(report.tokens, "token"));
    join([rows(PLAIN, &report.text), gaps(&report.coverage), vec![row(FAINT, total)]])
}

pub fn init(report: &InitReport) -> Vec<Row> {
    let done = format!("{} {}.", if report.replaced { "Replaced" } else { "Wrote" }, report.path);
    join([gaps(&report.coverage), vec![row(GOOD.bold(), done)]])
}

/// What the command did, and which flag comes next.
pub fn plan_next_step(report: &PlanReport) -> Row {
    let files = count(report.planned_files.len(), "file");
    let line = if report.applied {
        row(GOOD.bold(), format!("Changed {files}."))
    } else {
        row(PLAIN, "Nothing was changed. Add ")
            .then(STRONG, "--apply")
            .then(PLAIN, format!(" to edit {files}."))
    };
    let left = report.left_to_review();
    if report.applied && left > 0 {
        line.then(DOUBTFUL, format!(" Review the {} above.", count(left, "unedited site")))
    } else if report.applied && !report.complete {
        line.then(DOUBTFUL, " Review the places above that are not covered.")
    } else if matches!(report.intent, Intent::Rename { .. })
        && report.doubtful_sites().any(|site| site.verdict == Verdict::Ambiguous)
    {
        line.then(STRONG, " --include-ambiguous").then(PLAIN, " edits the ambiguous sites too.")
    } else {
        line
    }
}

pub fn graph(report: &GraphReport) -> Vec<Row> {
    let functions = report.functions.iter();
    let mut functions: Vec<_> = functions
        .map(|it| vec![row(STRONG, &it.name).then(PLACE, format!("  {}:{}", it.path, it.line))])
        .collect();
    for call in &report.calls {
        let (Some(list), Some(callee)) = (functions.get_mut(call.caller), report.functions.get(call.callee))
        else {
            continue;
        };
        let doubt = match call.verdict {
            Verdict::Resolved => "",
            Verdict::Ambiguous => "  ambiguous",
            Verdict::Unknown => "  unknown",
        };
        list.push(row(FAINT, "  -> ").then(PLAIN, &callee.name).then(DOUBTFUL, doubt));
    }
    let total =
        format!("{}, {}.", count(report.functions.len(), "function"), count(report.calls.len(), "call"));
    join([functions.concat(), gaps(&report.coverage), sentence(total)])
}
