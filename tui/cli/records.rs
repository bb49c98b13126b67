//! The commands about checkpoints, conversations and trust.

use purlin_protocol::checkpoints::{RejectParams, RestoreParams, UndoParams, UndoReport};
use purlin_protocol::commands::TrustParams;
use purlin_protocol::conversations::{SessionParams, StatusParams};
use purlin_protocol::failure::{Failure, FailureKind, refused, usage};
use purlin_protocol::methods;
use purlin_protocol::params::NoParams;
use serde::Serialize;

use crate::arguments::{Record, TaskOptions};
use crate::client::Client;
use crate::console::{Console, plain};
use crate::ending::{Envelope, Exit};
use crate::{changes, keyboard};

pub async fn ask(record: Record, options: &TaskOptions, client: &mut Client<'_>) -> Result<Exit, Failure> {
    let console = client.console;
    Ok(match record {
        Record::Undo { checkpoint } => {
            show_undo(&client.call::<methods::Undo>(UndoParams { checkpoint }).await?, console)
        }
        Record::Redo { checkpoint } => {
            show_undo(&client.call::<methods::Redo>(UndoParams { checkpoint }).await?, console)
        }
        Record::Restore { checkpoint } => show_undo(
            &client.call::<methods::Restore>(RestoreParams { checkpoint, yes: options.yes }).await?,
            console,
        ),
        Record::Changes { checkpoint, reject } if reject.is_empty() => {
            changes::show(&client.call::<methods::Changes>(UndoParams { checkpoint }).await?, console)
        }
        Record::Changes { checkpoint, reject: hunks } => {
            let checkpoint = match checkpoint {
                Some(checkpoint) => checkpoint,
                None => client.call::<methods::Changes>(UndoParams::default()).await?.checkpoint,
            };
            show_undo(&client.call::<methods::Reject>(RejectParams { checkpoint, hunks }).await?, console)
        }
        Record::Status => {
            let params = StatusParams {
                session_id: chosen_session(options, client).await?,
                model: options.model.clone(),
            };
            let report = client.call::<methods::Status>(params).await?;
            show(&report, &report.text, None, console)
        }
        Record::Checkpoints => {
            let report = client.call::<methods::Checkpoints>(NoParams {}).await?;
            show(&report, &report.text, None, console)
        }
        Record::Sessions { session: None } => {
            let report = client.call::<methods::Sessions>(NoParams {}).await?;
            show(&report, &report.text, None, console)
        }
        Record::Sessions { session: Some(session) } => {
            let report = client.call::<methods::Session>(SessionParams { session }).await?;
            show(&report, &report.text, None, console)
        }
        Record::Trust { revoke } => {
            let report = client.call::<methods::Trust>(TrustParams { revoke }).await?;
            show(&report, &report.text, None, console)
        }
    })
}

fn show_undo(report: &UndoReport, console: &Console) -> Exit {
    show(report, &report.text, report.failure().map(refused), console)
}

pub fn show(report: &impl Serialize, text: &str, failure: Option<Failure>, console: &Console) -> Exit {
    if console.is_json() {
        console.print_json(&Envelope::new(report, failure.as_ref()));
    } else {
        console.print(&(plain(text) + "\n"));
    }
    if failure.is_some() { Exit::Failed } else { Exit::Done }
}

/// The conversation that `--continue` or `--resume` means. `None` is a new one.
pub async fn chosen_session(
    options: &TaskOptions,
    client: &mut Client<'_>,
) -> Result<Option<String>, Failure> {
    if !options.continues && !options.resume {
        return Ok(None);
    }
    let list = client.call::<methods::Sessions>(NoParams {}).await?;
    let Some(latest) = list.sessions.first() else {
        client.console.warn("this project has no conversation yet, so this is a new one");
        return Ok(None);
    };
    if options.continues {
        return Ok(Some(latest.id.clone()));
    }
    client.console.narrate(&format!("{}\nWhich one? ", plain(&list.text)));
    let answer = tokio::select! {
        answer = keyboard::line() => answer.filter(|answer| !answer.trim().is_empty()),
        _ = client.interrupts.recv() => return Err(Failure::new(FailureKind::Cancelled, "cancelled")),
    };
    let unanswered = || usage("no conversation was chosen; --continue takes the latest");
    let session = answer.ok_or_else(unanswered)?.trim().to_owned();
    Ok(Some(client.call::<methods::Session>(SessionParams { session }).await?.session.id))
}
