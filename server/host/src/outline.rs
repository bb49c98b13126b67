//! Each report as a summary and some plain lines, for an editor without a plugin.

use purlin_agent::counted;
use purlin_protocol::failure::Failure;
use purlin_protocol::findings::{Completeness, ImpactReport, VerifyReport};
use purlin_protocol::graph::{Coverage, References, Remark, Site, Symbol};
use purlin_protocol::plan::PlanReport;
use purlin_protocol::run::{GraphResult, Outcome, TaskResult};
use tower_lsp::lsp_types::MessageType;

/// A result in words.
pub(crate) struct Outline {
    pub(crate) level: MessageType,
    pub(crate) summary: String,
    pub(crate) lines: Vec<String>,
}

impl Outline {
    pub(crate) fn new(summary: String, lines: impl Iterator<Item = String>, coverage: &Coverage) -> Self {
        let gaps = coverage.gaps.iter();
        let gaps =
            gaps.map(|gap| format!("{}:{}:1: not seen: {}", gap.path, gap.line.unwrap_or(1), gap.message));
        let level = if coverage.gaps.is_empty() { MessageType::INFO } else { MessageType::WARNING };
        Self { level, summary, lines: lines.chain(gaps).collect() }
    }

    /// One line is a message. More are a list too.
    pub(crate) fn of_text(text: &str) -> Self {
        let mut lines = text.lines().map(str::to_owned);
        Self { level: MessageType::INFO, summary: lines.next().unwrap_or_default(), lines: lines.collect() }
    }

    pub(crate) fn of_failure(failure: &Failure) -> Self {
        let lines = failure.candidates.iter().map(|it| symbol_line("candidate", it)).collect();
        Self { level: MessageType::ERROR, summary: failure.message.clone(), lines }
    }

    pub(crate) fn of_task(task: &TaskResult) -> Self {
        let changed = match task.changed_files.len() {
            0 => String::new(),
            files => format!(", and changed {}", counted(files, "file")),
        };
        let (level, summary) = match (&task.error, task.outcome) {
            (Some(error), _) => (MessageType::ERROR, error.message.clone()),
            (None, _) if task.command.is_some() => return Self::of_text(&task.reply),
            (None, Outcome::NeedsReview) => {
                (MessageType::WARNING, format!("the task left sites to review{changed}."))
            }
            (None, _) => (MessageType::INFO, format!("the task is done{changed}.")),
        };
        let results = task.results.iter().flat_map(|result| Self::of_result(result).lines);
        let findings = task.findings.iter().map(|it| format!("{}:{}:1: {}", it.path, it.line, it.message));
        let files = task.changed_files.iter().map(|path| format!("{path}:1:1: changed"));
        let mut places = results.chain(findings).chain(files).peekable();
        let gap = (!task.reply.is_empty() && places.peek().is_some()).then(String::new);
        Self {
            level,
            summary,
            lines: task.reply.lines().map(str::to_owned).chain(gap).chain(places).collect(),
        }
    }

    pub(crate) fn of_result(result: &GraphResult) -> Self {
        match result {
            GraphResult::Symbols(report) => {
                let summary = format!("found {}.", counted(report.symbols.len(), "symbol"));
                Self::new(summary, report.symbols.iter().map(|it| symbol_line("match", it)), &report.coverage)
            }
            GraphResult::Callers(report) => {
                let summary =
                    format!("{} is used at {}.", report.symbol.name, counted(report.sites.len(), "site"));
                Self::new(summary, report.sites.iter().map(site_line), &report.coverage)
            }
            GraphResult::MissingImpls(report) => {
                let summary = format!(
                    "{} with missing members of {}.",
                    counted(report.symbols.len(), "type"),
                    report.symbol.name
                );
                let lines = report
                    .symbols
                    .iter()
                    .map(|it| symbol_line(&format!("lacks {}", it.missing.join(", ")), &it.symbol));
                Self::new(summary, lines, &report.coverage)
            }
            GraphResult::DeadCode(report) => {
                let (dead, exports) = (&report.symbols, &report.unreferenced_exports);
                let summary = format!(
                    "{} and {}.",
                    counted(dead.len(), "dead symbol"),
                    counted(exports.len(), "unreferenced export")
                );
                let exports = exports.iter().map(|it| symbol_line("unreferenced export", it));
                Self::new(
                    summary,
                    dead.iter().map(|it| symbol_line("dead", it)).chain(exports),
                    &report.coverage,
                )
            }
            GraphResult::TestGaps(report) => {
                let summary = format!(
                    "no test reaches {} of {}.",
                    report.symbols.len(),
                    counted(report.functions, "function")
                );
                let lines = report
                    .symbols
                    .iter()
                    .map(|it| symbol_line(&counted(it.dependents, "dependent"), &it.symbol));
                Self::new(summary, lines, &report.coverage)
            }
            GraphResult::Context(report) => {
                let summary = format!("found {} for the task.", counted(report.symbols.len(), "symbol"));
                Self::new(summary, report.text.lines().map(str::to_owned), &report.coverage)
            }
            GraphResult::Impact(report) => Self::of_impact(report),
            GraphResult::Verify(report) => Self::of_verification(report),
            GraphResult::Rename(report) | GraphResult::Signature(report) => Self::of_plan(report),
        }
    }

    /// The places of a result, for a reader that has no use for a diff or for the quoted code.
    pub(crate) fn places(result: &GraphResult) -> Vec<String> {
        match result {
            GraphResult::Context(_) => Vec::new(),
            GraphResult::Rename(plan) | GraphResult::Signature(plan) if plan.conflicts.is_empty() => {
                let (unedited, warnings) = plan.remarks();
                let lines = plan
                    .references
                    .sites
                    .iter()
                    .map(site_line)
                    .chain(unedited.iter().chain(warnings).map(remark_line));
                Self::new(String::new(), lines, &plan.references.coverage).lines
            }
            _ => Self::of_result(result).lines,
        }
    }

    fn of_verification(report: &VerifyReport) -> Self {
        let (level, summary) = match report.verdict {
            Completeness::Complete => (MessageType::INFO, "the change is complete.".to_owned()),
            Completeness::Review => (
                MessageType::WARNING,
                format!("{} to review.", counted(report.review.len() + report.unchecked.len(), "place")),
            ),
            Completeness::Incomplete => (
                MessageType::ERROR,
                format!("the change left {} behind.", counted(report.missed.len(), "site")),
            ),
        };
        let lines = report.missed.iter().chain(&report.review).map(remark_line);
        Self { level, ..Self::new(summary, lines, &Coverage { files: 0, gaps: report.unchecked.clone() }) }
    }

    fn of_impact(report: &ImpactReport) -> Self {
        let References { symbol, sites, coverage, .. } = &report.references;
        let summary = format!(
            "{} has {}, and reaches {} and {}.",
            symbol.name,
            counted(sites.len(), "site"),
            counted(report.affected.len(), "symbol"),
            counted(report.tests.len(), "test")
        );
        let affected = report.affected.iter().map(|it| symbol_line("affected", &it.symbol));
        Self::new(summary, sites.iter().map(site_line).chain(affected).chain(test_lines(report)), coverage)
    }

    /// Only the tests of an impact.
    pub(crate) fn of_tests(report: &ImpactReport) -> Self {
        let summary =
            format!("{} reaches {}.", report.references.symbol.name, counted(report.tests.len(), "test"));
        Self::new(summary, test_lines(report), &report.references.coverage)
    }

    pub(crate) fn of_plan(report: &PlanReport) -> Self {
        let (coverage, change) = (&report.references.coverage, report.change());
        let (verb, done) = (report.verbs().0.to_lowercase(), report.verbs().1.to_lowercase());
        if let Some(first) = report.conflicts.first() {
            let lines = report.conflicts.iter().map(|conflict| {
                format!("{}:{}:{}: {}", conflict.path, conflict.line, conflict.column, conflict.message)
            });
            let summary =
                format!("cannot {verb} {change}: {} ({}:{})", first.message, first.path, first.line);
            return Self { level: MessageType::ERROR, summary, lines: lines.collect() };
        }
        let doubtful = report.left_to_review();
        let review = match doubtful + coverage.gaps.len() {
            0 => String::new(),
            places => format!("; {} to review", counted(places, "place")),
        };
        let summary = format!(
            "{} {change} at {} in {}{review}.",
            if report.applied { done } else { format!("would {verb}") },
            counted(report.settled(), "site"),
            counted(report.planned_files.len(), "file"),
        );
        let diff = report.diff.lines().filter(|_| !report.applied).map(str::to_owned);
        let (unedited, warnings) = report.remarks();
        let lines =
            report.doubtful_sites().map(site_line).chain(unedited.iter().chain(warnings).map(remark_line));
        let mut outline = Self::new(summary, lines.chain(diff), coverage);
        if doubtful > 0 {
            outline.level = MessageType::WARNING;
        }
        outline
    }
}

fn test_lines(report: &ImpactReport) -> impl Iterator<Item = String> {
    let tests = report.tests.iter().map(|it| symbol_line("test", &it.symbol));
    tests.chain(report.test_commands.iter().map(|command| format!("run: {command}")))
}

pub(crate) fn site_line(site: &Site) -> String {
    let doubt = site.explanation.as_ref().map(|why| format!("    <- not certain: {why}")).unwrap_or_default();
    let opinion = site.second_opinion.as_ref().map(|opinion| format!("; {opinion}")).unwrap_or_default();
    format!("{}: {}{doubt}{opinion}", site.place(), site.text)
}

fn remark_line(remark: &Remark) -> String {
    format!("{}    <- {}", site_line(&remark.site), remark.message)
}

fn symbol_line(label: &str, Symbol { name, kind, path, line, column }: &Symbol) -> String {
    format!("{path}:{line}:{column}: {label}: {kind} {name}")
}
