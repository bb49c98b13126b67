//! The gauntlet: Purlin's verdicts and renames against each language's own tools, on real projects.
//!
//! Nothing here knows a language beyond its floors, and Purlin never has a say in what is sampled.
//! `tests/gauntlet/run` starts this from the repository's root; docs/gauntlet.md is the manual.

mod catalog;
mod oracle;
mod renames;
mod report;
mod sample;
mod scratch;
mod seeding;
mod tokens;
mod trial;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

use catalog::{Project, Purpose};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Measures Purlin against each language's own tools. Exits with 1 below a floor, 2 if it cannot measure.
#[derive(Parser)]
#[command(name = "tests/gauntlet/run")]
struct Options {
    /// Projects by name, or a language for all its tuning projects [default: every tuning project]
    projects: Vec<String>,
    /// Draws another sample
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many symbols to sample
    #[arg(long, default_value_t = 200, default_value_if("quick", "true", "60"))]
    symbols: usize,
    /// How many complete plans to compile, besides those the tool disputes; 0 compiles nothing at all
    #[arg(long, default_value_t = 30, default_value_if("quick", "true", "5"))]
    renames: usize,
    /// List every miss
    #[arg(long)]
    details: bool,
    /// List every miss, and every token that was counted apart
    #[arg(long)]
    apart: bool,
    /// A small sample of the projects marked `quick`
    #[arg(long, conflicts_with = "held_out")]
    quick: bool,
    /// The held-out projects instead of the tuning ones
    #[arg(long)]
    held_out: bool,
    /// Test `verify` on half-done changes to the sample, in place of the renames
    #[arg(long)]
    verify: bool,
}

impl Options {
    fn selects(&self, project: &Project) -> bool {
        let is_named = |name: &str| self.projects.iter().any(|it| it == name);
        let purpose = if self.held_out { Purpose::HeldOut } else { Purpose::Tuning };
        let is_in_group = if self.quick { project.quick } else { project.purpose == purpose };
        is_named(&project.name)
            || (is_in_group && (self.projects.is_empty() || is_named(project.language.name())))
    }
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Whether every project reached its floors.
fn run(options: &Options) -> Result<bool> {
    let peers = std::env::var_os("PURLIN_PEERS").ok_or("start the gauntlet with tests/gauntlet/run")?;
    let store = PathBuf::from(peers).join("gauntlet");
    let projects = catalog::read(Path::new("tests/gauntlet/oracles"))?;
    let selected: Vec<_> = projects.iter().filter(|project| options.selects(project)).collect();
    let is_found = |name: &String| selected.iter().any(|it| it.name == *name || it.language.name() == name);
    if selected.is_empty() || !options.projects.iter().all(is_found) {
        let names: Vec<_> = projects.iter().map(|project| project.name.as_str()).collect();
        return Err(format!("no such project; choose among: {}", names.join(", ")).into());
    }
    let mut passed = true;
    for project in selected {
        passed &= measure(project, &store, options).map_err(|error| format!("{}: {error}", project.name))?;
    }
    Ok(passed)
}

fn measure(project: &Project, store: &Path, options: &Options) -> Result<bool> {
    let scratch = scratch::Scratch::open(project, store)?;
    let mut oracle = oracle::Oracle::new(&scratch);
    let survey = oracle.survey()?;
    let sample = trial::draw(&scratch, &mut oracle, &survey, options)?;
    if options.verify {
        return seeding::run(&mut std::io::stdout(), project, &sample, options);
    }
    let findings = trial::run(project, &mut oracle, &sample, options)?;
    Ok(report::print(&mut std::io::stdout(), project, &findings, options)?)
}
