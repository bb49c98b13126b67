//! Takes one checkpoint as a task would, in a process that has not yet looked at the project.

use std::sync::Arc;

use purlin_config::{Environment, Home};
use purlin_text::Root;
use purlin_workspace::{Recording, Workspace};

use crate::Result;

pub fn measure() -> Result<()> {
    let environment = Environment::from_process();
    let workspace = Arc::new(Workspace::open(Root::new(".")?, &Home::locate(&environment)?, environment)?);
    let recording =
        Recording::begin(workspace.clone(), "benchmark", workspace.configure()?.settings(&[]).checkpoints);
    recording.checkpoint().ok_or("there is no checkpoint")?;
    // A task goes on from here, and does not wait for anything to be freed.
    std::process::exit(0)
}
