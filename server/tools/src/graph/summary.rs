//! The graph's answers in the few words that a model is given. Their length does not grow with the project.

use std::collections::BTreeSet;

use purlin_protocol::findings::{
    Completeness, DeadCodeReport, ImpactReport, MissingImplsReport, TestGapsReport, VerifyReport,
};
use purlin_protocol::graph::{Coverage, Opinion, References, Remark, Site, Symbol, Verdict};
use purlin_protocol::plan::PlanReport;

use crate::files::shortened;
use crate::wording::counted;

const SYMBOLS_LISTED: usize = 25;
const CONFLICTS_LISTED: usize = 5;
const SITES_PER_PAGE: usize = 50;
const COMMANDS_LISTED: usize = 3;
const COMMAND_BYTES: usize = 600;
const SITE_BYTES: usize = 200;

pub(super) fn symbols(symbols: &[Symbol]) -> String {
    list(symbols, SYMBOLS_LISTED, symbol)
}

pub(super) fn symbol(symbol: &Symbol) -> String {
    format!("{} ({}) {}:{}:{}", symbol.name, symbol.kind, symbol.path, symbol.line, symbol.column)
}

pub(super) fn site(site: &Site) -> String {
    let doubt = site.cause.as_ref().map(|cause| format!(" [doubtful: {cause}]")).unwrap_or_default();
    format!("{}:{}:{}{doubt} {}", site.path, site.line, site.column, shortened(&site.text, SITE_BYTES))
}

pub(super) fn remark(remark: &Remark) -> String {
    format!("{} [{}]", site(&remark.site), remark.message)
}

pub(super) fn conflicts(plan: &PlanReport) -> String {
    list(&plan.conflicts, CONFLICTS_LISTED, |conflict| {
        format!("{}:{}:{}: {}", conflict.path, conflict.line, conflict.column, conflict.message)
    })
}

fn list<Item>(items: &[Item], limit: usize, line: impl Fn(&Item) -> String) -> String {
    let more = (items.len() > limit).then(|| format!("and {} more", items.len() - limit));
    items.iter().take(limit).map(line).chain(more).map(|line| format!("\n  {line}")).collect()
}

pub(super) fn gaps(coverage: &Coverage) -> String {
    let Some(first) = coverage.gaps.first() else { return String::new() };
    let count = counted(coverage.gaps.len(), "gap");
    format!(" The search has {count}, such as {}: {}.", first.path, first.message)
}

pub(super) fn references(references: &References) -> String {
    let files: BTreeSet<_> = references.sites.iter().map(|site| &site.path).collect();
    format!(
        "{}: {} in {} ({} resolved, {} ambiguous, {} unknown).{}",
        references.symbol.name,
        counted(references.sites.len(), "site"),
        counted(files.len(), "file"),
        references.count(Verdict::Resolved),
        references.count(Verdict::Ambiguous),
        references.count(Verdict::Unknown),
        gaps(&references.coverage),
    )
}

pub(super) fn impact(report: &ImpactReport) -> String {
    let commands = list(&report.test_commands, COMMANDS_LISTED, |command| shortened(command, COMMAND_BYTES));
    format!(
        "{} It affects {} and {}.{}{commands}",
        references(&report.references),
        counted(report.affected.len(), "symbol"),
        counted(report.tests.len(), "test"),
        if commands.is_empty() { "" } else { " To run them:" },
    )
}

pub(super) fn missing_implementations(report: &MissingImplsReport) -> String {
    format!(
        "{}: {} with members missing, {} with none.{}{}",
        report.symbol.name,
        counted(report.symbols.len(), "type"),
        report.implemented,
        gaps(&report.coverage),
        list(&report.symbols, SYMBOLS_LISTED, |it| format!(
            "{} lacks {}",
            symbol(&it.symbol),
            shortened(&it.missing.join(", "), SITE_BYTES)
        )),
    )
}

pub(super) fn dead_code(report: &DeadCodeReport) -> String {
    let exports = counted(report.unreferenced_exports.len(), "unreferenced export");
    format!("{}, and {exports}.{}", counted(report.symbols.len(), "dead symbol"), gaps(&report.coverage))
}

pub(super) fn test_gaps(report: &TestGapsReport) -> String {
    format!(
        "No test reaches {} of {}.{}",
        report.symbols.len(),
        counted(report.functions, "function"),
        gaps(&report.coverage)
    )
}

pub(super) fn verification(report: &VerifyReport) -> String {
    let verdict = match report.verdict {
        Completeness::Complete => "The change is complete",
        Completeness::Review => "The change needs review",
        Completeness::Incomplete => "The change is incomplete",
    };
    format!(
        "{verdict}: {}, {} left behind, {} doubtful.{}",
        counted(report.changes.len(), "changed contract"),
        counted(report.missed.len(), "site"),
        report.review.len(),
        gaps(&Coverage { files: 0, gaps: report.unchecked.clone() }),
    )
}

/// What a change of parameters leaves for the model to edit.
pub(super) fn unedited(plan: &PlanReport) -> String {
    let (unedited, warnings) = plan.remarks();
    list(unedited, CONFLICTS_LISTED, remark) + &list(warnings, CONFLICTS_LISTED, remark)
}

pub(super) fn plan(plan: &PlanReport) -> String {
    let opening = format!("Plan {}, {}. {}", plan.plan_id, plan.change(), references(&plan.references));
    if !plan.conflicts.is_empty() {
        return format!("{opening} It cannot be applied:{}", conflicts(plan));
    }
    format!(
        "{opening} Complete: {}. Mentions in comments and strings: {}. The user has the full plan. \
         Nothing has changed yet; apply_rename_plan makes the edits.",
        if plan.complete { "yes" } else { "no" },
        plan.references.mentions.len(),
    )
}

pub(crate) fn second_opinions(plan: &PlanReport) -> String {
    let opinions = || plan.references.sites.iter().filter_map(|site| site.second_opinion.as_ref());
    let Some(first) = opinions().next() else { return String::new() };
    let count = |says| opinions().filter(|it| it.says == says).count();
    format!(
        " A second opinion of {} on the unknown sites, which the plan still leaves alone: {} are this symbol, \
         {} are something else, {} unsure.",
        first.server,
        count(Opinion::Same),
        count(Opinion::Other),
        count(Opinion::Unsure)
    )
}

/// "A.b to c: 4 sites in 2 files".
pub(super) fn extent(plan: &PlanReport) -> String {
    format!(
        "{}: {} in {}",
        plan.change(),
        counted(plan.settled(), "site"),
        counted(plan.planned_files.len(), "file"),
    )
}

pub(super) fn applied(plan: &PlanReport) -> String {
    let review = match plan.left_to_review() {
        0 if plan.complete => String::new(),
        0 => " It is not complete: review the places that are not covered.".to_owned(),
        count => format!(" Left unchanged, for review: {}.", counted(count, "doubtful site")),
    };
    format!("{} {}.{review}{}", plan.verbs().1, extent(plan), gaps(&plan.references.coverage))
}

/// The lines from the `first` on, if the model asked for them with this `parameter`.
pub(super) fn page(lines: impl Iterator<Item = String>, first: Option<usize>, parameter: &str) -> String {
    let Some(skipped) = first.map(|first| first.saturating_sub(1)) else { return String::new() };
    let mut rest = lines.skip(skipped);
    let page: String = rest.by_ref().take(SITES_PER_PAGE).map(|line| format!("\n{line}")).collect();
    match rest.next() {
        Some(_) => format!("{page}\n[go on with {parameter} {}]", skipped + SITES_PER_PAGE + 1),
        None => format!("{page}\n[no more]"),
    }
}
