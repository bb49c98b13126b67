//! The agent benchmark: gives tasks to a model through Purlin, and lets compilers and tests judge the work.
//!
//! It knows Purlin only as a program that prints events. It never takes Purlin's word for a success, never
//! skips a task in silence, and never counts a trial that the model had no part in. See docs/trials.md.

mod events;
mod judge;
mod limit;
mod measured;
mod project;
mod report;
mod task;
mod trial;

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use purlin_config::{Environment, Home};

use crate::report::Report;
use crate::task::Task;
use crate::trial::Contestant;

/// An error ends the run, and its text is for the user.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// With fewer trials of each task, a score is too much luck to be kept.
const TRIALS_TO_RECORD: u32 = 3;

/// Measures how well a model does tasks through Purlin. The model's commands run unasked and unsandboxed.
#[derive(Parser)]
#[command(args_override_self = true)]
struct Arguments {
    /// The model, as `purlin --model` takes it
    #[arg(long, value_name = "SPEC", required_unless_present = "check")]
    model: Option<String>,
    /// How often to try each task
    #[arg(long, value_name = "N", default_value = "3")]
    trials: NonZeroU32,
    /// Only the tasks of this kind (graph or bug), or with this in their name
    #[arg(long, value_name = "WORD")]
    only: Option<String>,
    /// The most that one trial may cost
    #[arg(long, value_name = "USD")]
    max_cost: Option<String>,
    /// Purlin's settings for each trial, such as prices and addresses
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// With no model, show that each judge fails the untouched project and passes its solution
    #[arg(long, conflicts_with_all = ["model", "trials", "max_cost", "config", "json"])]
    check: bool,
    /// The program to measure
    #[arg(long, value_name = "PATH", required_unless_present = "check")]
    purlin: Option<PathBuf>,
}

fn main() -> ExitCode {
    run(&Arguments::parse(), &Environment::from_process()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

fn run(arguments: &Arguments, environment: &Environment) -> Result<ExitCode> {
    let tasks = task::choose(task::load(Path::new(task::FOLDER))?, arguments.only.as_deref())?;
    task::require_programs(&tasks, environment)?;
    let (Some(model), Some(purlin)) = (&arguments.model, &arguments.purlin) else {
        return check(&tasks, environment);
    };
    let home = Home::locate(environment)?;
    let config = arguments.config.as_deref().map(project::read).transpose()?;
    let purlin = std::path::absolute(purlin)?;
    let contestant = Contestant { purlin, model, max_cost: arguments.max_cost.as_deref(), config };

    let mut report = Report::default();
    // Round by round, so that a server's bad minutes do not all fall on one task.
    for round in 1..=arguments.trials.get() {
        for task in &tasks {
            let trial = contestant.attempt(task, environment).map_err(|error| {
                format!("the run stopped at {}, and nothing is recorded: {error}", task.name)
            })?;
            eprintln!("{} {round}/{}: {trial}", task.name, arguments.trials);
            report.add(task, &trial);
        }
    }
    if arguments.json {
        println!("{}", serde_json::to_string(&report)?);
    } else {
        print!("{report}");
    }

    if arguments.only.is_some() || arguments.trials.get() < TRIALS_TO_RECORD {
        eprintln!("Not recorded: that takes every task, and at least {TRIALS_TO_RECORD} trials.");
    } else if let Some((model, score)) = report.score_of_one_model() {
        eprintln!("Recorded in {}.", measured::record(home.data_folder(), model, score)?.display());
    } else {
        eprintln!("Not recorded: the trials did not all use the same model.");
    }
    Ok(ExitCode::SUCCESS)
}

fn check(tasks: &[Task], environment: &Environment) -> Result<ExitCode> {
    let mut code = ExitCode::SUCCESS;
    for task in tasks {
        match judge::flaw(task, environment)? {
            None => println!("{}: fails untouched, passes solved", task.name),
            Some(flaw) => {
                println!("{}: {flaw}", task.name);
                code = ExitCode::FAILURE;
            }
        }
    }
    Ok(code)
}
