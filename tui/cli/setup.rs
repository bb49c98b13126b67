//! `models`, `login` and `logout`, and the questions that the server asks on the way to a model.

use std::process::Stdio;

use purlin_app::Outside;
use purlin_host::Environment;
use purlin_protocol::failure::Failure;
use purlin_protocol::methods;
use purlin_protocol::models::{AskParams, Question, YES};
use purlin_protocol::params::NoParams;
use purlin_protocol::run::RunParams;
use tokio::process::Command;

use crate::arguments::{Setup, TaskOptions};
use crate::client::Client;
use crate::console::{Console, FAINT, PLACE, STRONG, plain, plain_line};
use crate::ending::Exit;
use crate::{doctor, keyboard, records, task};

pub async fn run(setup: Setup, options: TaskOptions, client: &mut Client<'_>) -> Result<Exit, Failure> {
    let (command, argument) = match setup {
        Setup::Doctor => return doctor::run(client).await,
        Setup::Models { choice: None } if client.console.is_json() || !keyboard::is_conversing() => {
            let report = client.call::<methods::Models>(NoParams {}).await?;
            let text = format!("{} `purlin models NUMBER` chooses one.", report.text);
            return Ok(records::show(&report, &text, None, client.console));
        }
        Setup::Models { choice } => ("model", choice),
        Setup::Login { provider } => ("login", provider),
        Setup::Logout { provider } => ("logout", provider),
    };
    // Naming a model here is consent to download it. Installing a program is asked about all the same.
    let options = TaskOptions { yes: true, ..options };
    let task = format!("/{command} {}", argument.unwrap_or_default());
    task::run_once(RunParams { task, ..RunParams::default() }, options, client).await
}

/// Without a person, only a key is answered: from the pipe.
pub async fn answer(AskParams { title, question, .. }: &AskParams, console: &Console) -> Option<String> {
    let title = format!("{STRONG}{}{STRONG:#}", plain_line(title));
    match question {
        Question::Key { .. } if !keyboard::is_attended() => {
            keyboard::hidden_line(|| {}).await.map(|line| line.trim_start_matches('\u{feff}').to_owned())
        }
        _ if !keyboard::is_attended() => None,
        Question::Key { url } => {
            if let Some(url) = url {
                console.narrate(&format!("Keys are made at {PLACE}{}{PLACE:#}\n", plain_line(url)));
                Machine.open_page(url);
            }
            let key =
                keyboard::hidden_line(|| console.narrate(&format!("{title} {FAINT}(hidden){FAINT:#}: ")))
                    .await;
            console.narrate("\n");
            key
        }
        Question::Model { list } => {
            let hint = format!("{FAINT}(a number, a spec or auto; Enter changes nothing){FAINT:#}");
            line(&format!("{}\n{title} {hint}: ", plain(&list.text)), console).await
        }
        Question::Choice { options } => {
            let rows: String = options
                .iter()
                .zip(1..)
                .map(|(it, number)| format!("{number:>3}  {}\n", plain_line(it)))
                .collect();
            let answer = line(&format!("{rows}{title}: "), console).await?;
            let numbered =
                answer.parse::<usize>().ok().and_then(|number| options.get(number.checked_sub(1)?));
            Some(numbered.cloned().unwrap_or(answer))
        }
        Question::Confirm => agrees(&title, console).await.then(|| YES.to_owned()),
        Question::Command { command } => {
            let is_allowed = agrees(&format!("  $ {}\n{title}", plain_line(command)), console).await;
            let succeeds =
                async || Machine.run_command(command).await.inspect_err(|it| console.warn(it)).is_ok();
            (is_allowed && succeeds().await).then(|| YES.to_owned())
        }
    }
}

async fn line(prompt: &str, console: &Console) -> Option<String> {
    console.narrate(prompt);
    let line = keyboard::line().await;
    if line.is_none() {
        console.narrate("\n");
    }
    line.map(|line| line.trim().to_owned())
}

async fn agrees(question: &str, console: &Console) -> bool {
    keyboard::discard_typed_ahead();
    line(&format!("{question}? [y/N] "), console)
        .await
        .is_some_and(|it| ["y", YES].contains(&it.to_lowercase().as_str()))
}

/// The user's own.
pub struct Machine;

impl Outside for Machine {
    /// On this terminal, since an installer may ask for a password.
    async fn run_command(&self, line: &str) -> Result<(), String> {
        // Without `pipefail`, a download that fails is an empty script that succeeds.
        let (shell, options) =
            if cfg!(windows) { ("cmd", &["/C"][..]) } else { ("bash", &["-o", "pipefail", "-c"][..]) };
        let mut command = Command::new(shell);
        command.args(options).arg(line).env_clear().envs(Environment::from_process().for_children());
        let outcome = command.stdout(std::io::stderr()).kill_on_drop(true).status().await;
        let failure = outcome
            .map_or_else(|error| Some(error.to_string()), |it| (!it.success()).then(|| it.to_string()));
        failure.map_or(Ok(()), |failure| Err(format!("that command failed ({failure})")))
    }

    /// The address is on the screen, so a machine without a browser loses nothing.
    fn open_page(&self, url: &str) {
        let environment = Environment::from_process();
        let _ = open::commands(url).into_iter().find_map(|opener| {
            let mut opener = Command::from(opener);
            opener.env_clear().envs(environment.for_children());
            opener.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
        });
    }
}
