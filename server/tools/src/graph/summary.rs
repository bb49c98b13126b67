//! The graph's answers in the few words that a model is given. Their length does not grow with the project.

use std::collections::BTreeSet;

use purlin_protocol::graph::{Coverage, ImpactReport, References, RenameReport, Site, Symbol, Verdict};

use crate::files::shortened;
use crate::tool::counted;

const SYMBOLS_LISTED: usize = 25;
const CONFLICTS_LISTED: usize = 5;
const SITES_PER_PAGE: usize = 50;
const SITE_BYTES: usize = 200;

pub(super) fn symbols(symbols: &[Symbol]) -> String {
    list(symbols, SYMBOLS_LISTED, |symbol| {
        format!("{} ({}) {}:{}:{}", symbol.name, symbol.kind, symbol.path, symbol.line, symbol.column)
    })
}

pub(super) fn conflicts(plan: &RenameReport) -> String {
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
    format!(
        "{} It affects {} and {}. The user has the full list.",
        references(&report.references),
        counted(report.affected.len(), "symbol"),
        counted(report.tests.len(), "test"),
    )
}

pub(super) fn plan(plan: &RenameReport) -> String {
    let opening = format!("Plan {}, to {}. {}", plan.plan_id, plan.new_name, references(&plan.references));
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

/// "A.b to c: 4 sites in 2 files".
pub(super) fn extent(plan: &RenameReport) -> String {
    format!(
        "{} to {}: {} in {}",
        plan.references.symbol.name,
        plan.new_name,
        counted(plan.references.sites.len() - plan.sites_to_review().count(), "site"),
        counted(plan.planned_files.len(), "file"),
    )
}

pub(super) fn applied(plan: &RenameReport) -> String {
    let review = match plan.sites_to_review().count() {
        0 if plan.complete => String::new(),
        0 => " It is not complete: review the places that are not covered.".to_owned(),
        count => format!(" Left unchanged, for review: {}.", counted(count, "doubtful site")),
    };
    format!("Renamed {}.{review}{}", extent(plan), gaps(&plan.references.coverage))
}

pub(super) fn page_of_sites(sites: &[Site], first: usize) -> String {
    let skipped = first.saturating_sub(1);
    let line = |site: &Site| {
        let doubt = site.cause.as_ref().map(|cause| format!(" [doubtful: {cause}]")).unwrap_or_default();
        format!("\n{}:{}:{}{doubt} {}", site.path, site.line, site.column, shortened(&site.text, SITE_BYTES))
    };
    let page: String = sites.iter().skip(skipped).take(SITES_PER_PAGE).map(line).collect();
    match skipped.saturating_add(SITES_PER_PAGE) {
        shown if shown < sites.len() => format!("{page}\n[go on with list_sites_from {}]", shown + 1),
        _ => format!("{page}\n[no more sites]"),
    }
}
