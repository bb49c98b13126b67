//! The direct route: a graph request carried out with no model, through the same gate.

mod cursor;
mod grammar;

use purlin_models::Message;
use purlin_protocol::run::{Event, Flag, GraphResult};
use purlin_tools::{ApplyRenamePlan, Bash, Call, Callers, Output, RenamePlan, ToolError};

pub(crate) use grammar::parse;
use grammar::{Apply, Request};

use crate::run::{Run, Stop};

pub(crate) async fn carry_out(run: &mut Run<'_>, task: &str, request: Request) -> Result<(), Stop> {
    run.host.emit(Event::Started { model: None });
    let ending = match request {
        Request::Callers { symbol } => callers(run, symbol).await,
        Request::Rename { symbol, new_name, apply } => rename(run, symbol, new_name, apply).await,
    };
    // A model that joins the conversation later needs to know what has been done in it.
    let text = match &ending {
        Ok(()) => run.reply.clone(),
        Err(stop) => format!("{}\nStopped: {}", run.reply, stop.message),
    };
    run.messages
        .extend([Message::User(task.to_owned()), Message::Assistant { text, tool_calls: Vec::new() }]);
    ending
}

async fn callers(run: &mut Run<'_>, symbol: String) -> Result<(), Stop> {
    let output = step(run, "callers", Callers { symbol }).await?;
    say(run, &output.text);
    Ok(())
}

async fn rename(
    run: &mut Run<'_>,
    symbol: String,
    new_name: String,
    apply: Option<Apply>,
) -> Result<(), Stop> {
    let include_ambiguous = apply.as_ref().is_some_and(|apply| apply.include_ambiguous);
    step(run, "plan", RenamePlan { symbol, new_name, include_ambiguous: Some(include_ambiguous) }).await?;
    if let Some(GraphResult::Rename(plan)) = run.gate.results().last() {
        ApplyRenamePlan::refuse_conflicts(plan).map_err(|error| Stop::from(&error))?;
    }
    let Some(Apply { check, .. }) = apply else {
        say(run, "This is a preview, and nothing was changed. To apply it, start the task with \"rename\".");
        return Ok(());
    };
    let applied = step(run, "apply", ApplyRenamePlan::default()).await?;
    say(run, &applied.text);
    match check {
        Some(command) => verify(run, command).await,
        None => Ok(()),
    }
}

async fn verify(run: &mut Run<'_>, command: String) -> Result<(), Stop> {
    let output = run.gate.pass("check", Bash { command }.into()).await.map_err(|error| {
        run.flags.extend((!matches!(error, ToolError::Cancelled)).then_some(Flag::CheckFailed));
        let mut stop = Stop::from(&error);
        stop.message = format!("the rename was applied but not checked: {}", stop.message);
        stop
    })?;
    let Some((command, ending)) = &output.command else { return Ok(()) };
    if let Some(mut stop) = Stop::for_check(command, *ending) {
        // Whoever reads only the task's result has not seen the command's events.
        run.reply += &format!("\n$ {command}\n{}", output.text);
        stop.message = format!("the rename was applied, but {}", stop.message);
        return Err(stop);
    }
    say(run, &format!("The check `{command}` passed."));
    Ok(())
}

async fn step(run: &mut Run<'_>, call_id: &str, call: impl Into<Call>) -> Result<Output, Stop> {
    run.gate.pass(call_id, call.into()).await.map_err(|error| Stop::from(&error))
}

fn say(run: &mut Run<'_>, sentence: &str) {
    run.host.emit(Event::Text { text: format!("{sentence}\n") });
    if !run.reply.is_empty() {
        run.reply.push('\n');
    }
    run.reply += sentence;
}
