//! The direct route: a graph request carried out with no model, through the same gate.

mod cursor;
#[cfg(test)]
mod fuzz;
mod grammar;
mod names;
mod questions;

use purlin_protocol::findings::Completeness;
use purlin_protocol::run::{Event, Flag, GraphResult};
use purlin_tools::{
    ApplyRenamePlan, Bash, Call, Callers, ChangeImpact, DeadCode, Ending, Host, InitProject,
    MissingImplementations, Output, Ran, RenamePlan, SignaturePlan, TestGaps, ToolError, VerifyChange,
};
use purlin_workspace::ParameterChange;

use grammar::Apply;
pub(crate) use grammar::{Request, parse};
use questions::Question;

use crate::run::Run;
use crate::stop::Stop;
use crate::transcript::Entry;

pub(crate) async fn carry_out(run: &mut Run<'_>, request: Request) -> Result<(), Stop> {
    let ending = match request {
        Request::Question(question) => ask(run, question).await,
        Request::Rename { symbol, new_name, apply } => {
            let include_ambiguous = apply.as_ref().map(|apply| apply.include_ambiguous);
            change(run, RenamePlan { symbol, new_name, include_ambiguous }.into(), "rename", apply).await
        }
        Request::Signature { symbol, change: ParameterChange { add, remove, order }, apply } => {
            change(run, SignaturePlan { symbol, add, remove, order }.into(), "change", Some(apply)).await
        }
    };
    // A model that joins the conversation later needs to know what has been done in it.
    let text = match &ending {
        Ok(()) => run.result.reply.clone(),
        Err(stop) => format!("{}\nStopped: {}", run.result.reply, stop.message),
    };
    run.push(Entry::said(text));
    ending
}

async fn ask(run: &mut Run<'_>, question: Question) -> Result<(), Stop> {
    let call: Call = match question {
        Question::Callers { symbol } => Callers { symbol }.into(),
        Question::Impact { subject } => ChangeImpact::of(subject).into(),
        Question::MissingImplementations { symbol } => MissingImplementations { symbol }.into(),
        Question::DeadCode => DeadCode::default().into(),
        Question::TestGaps { only_changes } => {
            TestGaps { base: only_changes.then(|| "HEAD".to_owned()), list_from: None }.into()
        }
        Question::Verify { base } => VerifyChange { base, list_from: None }.into(),
        Question::Init => InitProject {}.into(),
    };
    let output = step(run, "question", call).await?;
    say(run, &output.text);
    let Some(GraphResult::Verify(report)) = run.gate.results().pop() else { return Ok(()) };
    match report.verdict {
        Completeness::Complete => {}
        Completeness::Review => run.flags.extend([Flag::DoubtfulSites]),
        Completeness::Incomplete => {
            return Err(Stop::flagged(Flag::CheckFailed, "the change left sites behind"));
        }
    }
    Ok(())
}

/// `noun` is what the messages call the change.
async fn change(run: &mut Run<'_>, plan: Call, noun: &str, apply: Option<Apply>) -> Result<(), Stop> {
    step(run, "plan", plan).await?;
    if let Some(plan) = run.gate.results().last().and_then(GraphResult::plan) {
        ApplyRenamePlan::refuse_conflicts(plan).map_err(|error| Stop::from(&error))?;
    }
    let Some(Apply { check, .. }) = apply else {
        say(run, "This is a preview, and nothing was changed. To apply it, start the task with \"rename\".");
        return Ok(());
    };
    let applied = match pass(run, "apply", ApplyRenamePlan::default().into()).await {
        Err(ToolError::PlanMode(_)) => {
            say(run, "Plan mode is on, so this is a preview, and nothing was changed.");
            return Ok(());
        }
        applied => applied.map_err(|error| Stop::from(&error))?,
    };
    say(run, &applied.text);
    match check {
        Some(command) => check_with(run, noun, command).await,
        None => Ok(()),
    }
}

async fn check_with(run: &mut Run<'_>, noun: &str, command: String) -> Result<(), Stop> {
    let output = pass(run, "check", Bash { command }.into()).await.map_err(|error| {
        run.flags.extend((!matches!(error, ToolError::Cancelled)).then_some(Flag::CheckFailed));
        let mut stop = Stop::from(&error);
        stop.message = format!("the {noun} was applied but not checked: {}", stop.message);
        stop
    })?;
    let Some(Ran { line: command, ending, .. }) = output.commands.first() else { return Ok(()) };
    if let Some(mut stop) = Stop::for_check(command, *ending) {
        // Whoever reads only the task's result has not seen the command's events.
        run.result.reply += &format!("\n$ {command}\n{}", output.text);
        stop.message = format!("the {noun} was applied, but {}", stop.message);
        return Err(stop);
    }
    say(run, &format!("The check `{command}` passed."));
    Ok(())
}

/// A task that is one call, whose result is its reply.
pub(crate) async fn call(run: &mut Run<'_>, call: Call) -> Result<(), Stop> {
    let output = pass(run, "call", call).await.map_err(|error| match error {
        ToolError::InvalidArguments { problem, .. } => Stop::misconfigured(problem),
        error => Stop::from(&error),
    })?;
    say(run, &output.text);
    if output.ending() == Some(Ending::Cancelled) {
        return Err(Stop::cancelled());
    }
    output.fault().map_or(Ok(()), |fault| Err(Stop::failed(fault)))
}

async fn step(run: &mut Run<'_>, call_id: &str, call: impl Into<Call>) -> Result<Output, Stop> {
    pass(run, call_id, call.into()).await.map_err(|error| Stop::from(&error))
}

async fn pass(run: &mut Run<'_>, call_id: &str, call: Call) -> Result<Output, ToolError> {
    let (tool, subject) = (call.name().to_owned(), run.redactor.redact(call.subject()));
    let result = run.gate.pass(call_id, call).await;
    run.evidence.note(&tool, &subject, result.is_err()).await;
    result
}

fn say(run: &mut Run<'_>, sentence: &str) {
    run.log.emit(Event::Text { text: format!("{sentence}\n") });
    if !run.result.reply.is_empty() {
        run.result.reply.push('\n');
    }
    run.result.reply += sentence;
}
