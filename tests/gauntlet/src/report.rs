//! Printing a project's figures beside its floors, and the work list behind them.

use std::collections::BTreeMap;
use std::io::{self, Write};

use purlin_text::RelPath;

use crate::Options;
use crate::catalog::{Floors, Project, Purpose};
use crate::renames::Ruling;
use crate::tokens::Outcome;
use crate::trial::{Finding, Findings};

const MAX_EXCERPT_CHARACTERS: usize = 240;

pub struct Figure {
    label: &'static str,
    value: String,
    floor: String,
    passes: bool,
}

impl Figure {
    /// A count of faults.
    pub fn none(label: &'static str, count: usize) -> Self {
        Self { label, value: count.to_string(), floor: "none".to_owned(), passes: count == 0 }
    }

    pub fn share(label: &'static str, part: usize, whole: usize, floor: Option<f64>) -> Self {
        let share = part as f64 / whole.max(1) as f64;
        Self {
            label,
            value: format!("{share:.4} ({part} of {whole})"),
            floor: floor.map_or(String::new(), |floor| format!("at least {floor}")),
            passes: floor.is_none_or(|floor| share >= floor),
        }
    }
}

/// Whether the project reached every floor.
pub fn print(
    out: &mut impl Write,
    project: &Project,
    findings: &Findings,
    options: &Options,
) -> io::Result<bool> {
    let symbols = &findings.symbols;
    let purpose = if project.purpose == Purpose::HeldOut { "held out" } else { "used for tuning" };
    writeln!(out, "{} ({}, {purpose}), seed {}", project.name, project.language.name(), options.seed)?;
    let kinds = tally(symbols.iter().map(|it| &it.kind));
    let kinds: Vec<_> = kinds.iter().map(|(kind, count)| format!("{kind} {count}")).collect();
    let shared = symbols.iter().filter(|it| it.is_shared).count();
    writeln!(out, "  {} symbols, {shared} with shared names: {}", symbols.len(), kinds.join(", "))?;
    writeln!(
        out,
        "  the tool sees {} source files and misses {}",
        findings.files_seen, findings.files_unseen
    )?;
    if let Some(baseline) = &findings.baseline {
        writeln!(out, "  {} errors before any rename", baseline.len())?;
        for error in baseline.iter().take(if options.details { 10 } else { 0 }) {
            writeln!(out, "    {}", excerpt(error))?;
        }
    }

    let passed = print_figures(out, &figures(findings, &project.language.floors()))?;
    writeln!(out, "  renames")?;
    for (ruling, count) in tally(symbols.iter().map(|it| it.ruling)) {
        writeln!(out, "  {count:>7}  {}", ruling.wording())?;
    }
    writeln!(out, "  tokens")?;
    for (outcome, count) in tally(symbols.iter().flat_map(|it| it.outcomes.values())) {
        writeln!(out, "  {count:>7}  {}", wording(outcome))?;
    }
    if options.details || options.apart {
        symbols.iter().try_for_each(|symbol| print_misses(out, findings, symbol, options))?;
    }
    writeln!(out)?;
    Ok(passed)
}

/// Whether all of them pass.
pub fn print_figures(out: &mut impl Write, figures: &[Figure]) -> io::Result<bool> {
    for Figure { label, value, floor, passes } in figures {
        let line = format!("  {label:<40}{value:<26}{floor:<16}{}", if *passes { "" } else { "FAILS" });
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(figures.iter().all(|figure| figure.passes))
}

fn figures(findings: &Findings, floors: &Floors) -> Vec<Figure> {
    let symbols = &findings.symbols;
    let tokens = |test: fn(&Outcome) -> bool| {
        symbols.iter().flat_map(|it| it.outcomes.values()).filter(|it| test(it)).count()
    };
    let renames = |test: fn(Ruling) -> bool| symbols.iter().filter(|it| test(it.ruling)).count();
    let agreed = tokens(|it| *it == Outcome::Agreed);
    let resolved = agreed + tokens(|it| *it == Outcome::WronglyResolved);
    let mut figures = vec![
        Figure::none("true references excluded or absent", tokens(Outcome::is_lost)),
        Figure::share("precision of resolved", agreed, resolved, Some(floors.precision)),
        Figure::share(
            "true references resolved",
            agreed,
            tokens(Outcome::is_true_reference),
            Some(floors.recall),
        ),
    ];
    if findings.baseline.is_some() {
        let compiled = renames(|it| it == Ruling::Compiled);
        let applied = compiled + renames(|it| it == Ruling::Broken);
        let sound = renames(Ruling::is_sound);
        figures.extend([
            Figure::share("complete plans that compile", compiled, applied, Some(1.0)),
            Figure::share("renames complete or rightly refused", sound, symbols.len(), floors.sound_renames),
        ]);
    }
    figures
}

fn print_misses(
    out: &mut impl Write,
    findings: &Findings,
    symbol: &Finding,
    options: &Options,
) -> io::Result<()> {
    let is_listed = |outcome: &Outcome| match outcome {
        Outcome::Agreed => false,
        Outcome::Apart(_) => options.apart,
        _ => true,
    };
    let misses: Vec<_> = symbol.outcomes.iter().filter(|(_, outcome)| is_listed(outcome)).collect();
    if misses.is_empty() && symbol.ruling.is_sound() {
        return Ok(());
    }
    writeln!(out, "\n{}: {} {}: {}", symbol.declared, symbol.kind, symbol.name, symbol.ruling.wording())?;
    if !symbol.evidence.is_empty() {
        writeln!(out, "  ({})", excerpt(&symbol.evidence))?;
    }
    for (token, outcome) in misses {
        let document = findings.snapshot.read(&RelPath::new(&token.path)).ok();
        let line = document.as_ref().and_then(|it| it.line(token.line)).unwrap_or_default();
        writeln!(out, "  {token}: {}: {}", wording(outcome), excerpt(line))?;
    }
    Ok(())
}

fn wording(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Agreed => "true, resolved".to_owned(),
        Outcome::Excluded => "true, but excluded".to_owned(),
        Outcome::Absent => "true, but absent".to_owned(),
        Outcome::WronglyResolved => "false, but resolved".to_owned(),
        Outcome::Doubted { is_true, verdict, cause } => format!("{is_true}, {verdict} ({})", cause.code()),
        Outcome::Apart(reason) => format!("apart, {}", excerpt(reason)),
    }
}

fn excerpt(text: &str) -> String {
    text.trim().replace(char::is_control, " ").chars().take(MAX_EXCERPT_CHARACTERS).collect()
}

fn tally<T: Ord>(items: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}
