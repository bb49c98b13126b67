//! Starting the full-screen client, when there is a person and a terminal for it.

use std::path::Path;

use purlin_app::{Launch, Start, Theme};
use purlin_host::Environment;
use purlin_protocol::failure::{Failure, usage};
use purlin_protocol::params::InitializationOptions;

use crate::arguments::{Arguments, TaskOptions};
use crate::client::Client;
use crate::console::Console;
use crate::ending::Exit;
use crate::setup::Machine;
use crate::{keyboard, render};

pub fn is_wanted(arguments: &Arguments, console: &Console) -> bool {
    arguments.command.is_none()
        && !arguments.task_options.no_tui
        && !console.is_json()
        && keyboard::is_conversing()
        && Environment::from_process().get("TERM") != Some("dumb")
}

pub async fn run(
    root: &Path,
    options: TaskOptions,
    warning: Option<String>,
    console: &Console,
) -> Result<Exit, Failure> {
    let environment = Environment::from_process();
    let theme = Theme::from_variables(|name| environment.get(name));
    let launch = Launch {
        project: root.file_name().unwrap_or(root.as_os_str()).to_string_lossy().into_owned(),
        options: options.run_params(),
        start: match options {
            TaskOptions { continues: true, .. } => Start::Latest,
            TaskOptions { resume: true, .. } => Start::Chosen,
            _ => Start::New,
        },
        theme: theme.map_err(usage)?,
        warning,
    };
    let wanted = InitializationOptions {
        prompts: true,
        review: true,
        details: true,
        automations: true,
        ..Default::default()
    };
    let client = Client::start(root, wanted, console).await?;
    let session = async |connection| {
        let ending = purlin_app::run(connection, launch, &Machine).await;
        console.narrate(&render::page(&ending.farewell));
        ending.failure.map_or(Ok(Exit::Done), Err)
    };
    client.hand_over(session).await
}
