//! Line mode: one conversation, a task or a slash command to a line.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};

use purlin_protocol::commands::CompleteParams;
use purlin_protocol::failure::{Failure, usage};
use purlin_protocol::methods;
use purlin_protocol::params::NoParams;
use purlin_protocol::run::Flag;

use crate::arguments::TaskOptions;
use crate::client::Client;
use crate::console::FAINT;
use crate::ending::Exit;
use crate::prompt::{Prompt, Reading};
use crate::task::{Conversation, exit_for};
use crate::{help, keyboard, records};

/// Lines from a pipe are a script, which fails if any of them does. A person has seen each ending already.
pub async fn converse(options: TaskOptions, client: &mut Client<'_>) -> Result<Exit, Failure> {
    let id = records::chosen_session(&options, client).await?;
    // As a command, so that `/plan off` can end it.
    let pending = VecDeque::from_iter(options.plan.then(|| "/plan".to_owned()));
    let options = TaskOptions { plan: false, ..options };
    let mut conversation = Conversation { options, id, pending, takes_typing: true };
    let mut prompt = None;
    if io::stdin().is_terminal() {
        client
            .console
            .narrate(&format!("{FAINT}Type a task. /help lists the commands, and Ctrl+D leaves.{FAINT:#}\n"));
        prompt = Some(Prompt::open(client.call::<methods::Commands>(NoParams {}).await?.history));
    }
    let mut exit = Exit::Done;
    while !client.interrupts.must_end {
        let line = match conversation.pending.pop_front() {
            Some(line) => line,
            None => match next_line(prompt.as_mut(), client).await? {
                Some(line) if line.len() > keyboard::MAX_LINE_BYTES => {
                    return Err(usage(
                        "a line may have 1 MiB. Save the text as a file, and name that with @",
                    ));
                }
                Some(line) if line.trim().is_empty() => continue,
                Some(line) => line,
                None => break,
            },
        };
        let result = conversation.run(line, client).await?;
        if prompt.is_none() && exit == Exit::Done {
            exit = exit_for(&result);
        }
        if result.command.as_deref() == Some("exit") {
            break;
        }
        if result.flags.contains(&Flag::Cancelled) {
            conversation.pending.drain(..).for_each(|line| client.console.warn(&format!("not sent: {line}")));
        }
    }
    if prompt.is_none() && conversation.id.is_none() {
        if client.console.is_json() {
            return Err(usage("no task was given, as an argument or on standard input"));
        }
        client.console.print(&help::grammar().render_help().ansi().to_string());
    }
    Ok(exit)
}

/// `None` when it is time to leave.
async fn next_line(prompt: Option<&mut Prompt>, client: &mut Client<'_>) -> Result<Option<String>, Failure> {
    let Some(prompt) = prompt else {
        return Ok(tokio::select! {
            line = keyboard::line() => line.map(|line| line.trim_start_matches('\u{feff}').to_owned()),
            () = client.interrupts.recv() => None,
        });
    };
    prompt.show();
    loop {
        let reading = tokio::select! {
            reading = prompt.next() => reading,
            () = client.interrupts.recv() => if client.interrupts.must_end { Reading::End } else { continue },
        };
        match reading {
            Reading::Line(line) => return Ok(Some(line)),
            Reading::End => return Ok(None),
            Reading::Tab(line, answer) => {
                let _ = answer.send(client.call::<methods::Complete>(CompleteParams { line }).await?.lines);
            }
        }
    }
}
