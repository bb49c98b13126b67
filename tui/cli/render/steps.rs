//! The narration of a task: a line or two for each step, and one at the end.

use purlin_protocol::run::{Event, Flag, Step, StepStatus, TaskResult};

use super::{count, paint};
use crate::console::{BAD, DOUBTFUL, FAINT, GOOD, STRONG, plain};

/// Enough of a command's output to see why it failed.
const OUTPUT_LINES: usize = 20;
const FILES_NAMED: usize = 8;

/// Empty for an event that is not narration.
pub fn step(event: &Event) -> String {
    let line = match event {
        Event::Started { model: Some(model) } => paint(FAINT, format!("Using {model}")),
        Event::ToolStarted { tool, subject, .. } => paint(FAINT, format!("• {tool} {subject}").trim_end()),
        Event::ToolFinished { error: Some(error), .. } => {
            format!("  {}", paint(BAD, error.lines().next().unwrap_or("failed")))
        }
        Event::FilesChanged { paths } => {
            let (named, rest) = paths.split_at(paths.len().min(FILES_NAMED));
            let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
            format!("  {}", paint(GOOD, format!("changed {}{more}", named.join(", "))))
        }
        Event::Steps { steps } => {
            let style = |step: &Step| if step.status == StepStatus::Active { STRONG } else { FAINT };
            return steps
                .iter()
                .map(|step| format!("  {}\n", paint(style(step), step.to_string())))
                .collect();
        }
        Event::CommandFinished { exit_code, output, .. } => command_ending(*exit_code, output),
        _ => return String::new(),
    };
    line + "\n"
}

fn command_ending(exit_code: Option<i32>, output: &str) -> String {
    let output = plain(output);
    let hidden = output.lines().count().saturating_sub(OUTPUT_LINES);
    let cut = (hidden > 0).then(|| paint(FAINT, format!("({} not shown)", count(hidden, "earlier line"))));
    let status = match exit_code {
        Some(0) => paint(GOOD, "exit 0"),
        Some(code) => paint(BAD, format!("exit {code}")),
        None => paint(BAD, "stopped"),
    };
    let lines = cut.into_iter().chain(output.lines().skip(hidden).map(str::to_owned)).chain([status]);
    lines.map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n")
}

pub fn task_summary(result: &TaskResult) -> String {
    let usage = result.usage;
    let mut parts = vec![format!("{} changed", count(result.changed_files.len(), "file"))];
    if usage.model_calls == 0 {
        parts.push("no model call".to_owned());
    } else {
        parts.push(count(usage.model_calls as usize, "model call"));
        let cached = if usage.cached_tokens > 0 {
            format!(" ({} cached)", usage.cached_tokens)
        } else {
            String::new()
        };
        parts.push(format!("{} tokens in{cached}, {} out", usage.input_tokens, usage.output_tokens));
        parts.push(usage.cost_usd.map_or_else(|| "cost unknown".to_owned(), |cost| format!("${cost:.4}")));
    }
    for (tokens, means) in
        [(result.savings.pointer_tokens, "pointers"), (result.savings.compacted_tokens, "compaction")]
    {
        parts.extend((tokens > 0).then(|| format!("{tokens} tokens saved by {means}")));
    }
    parts.push(format!("{:.1} s", result.duration_ms as f64 / 1000.0));
    let flags = result.flags.iter().map(|flag| paint(DOUBTFUL, format!(" · {}", wording(*flag))));
    format!("{}{}\n", paint(FAINT, parts.join(" · ")), flags.collect::<String>())
}

fn wording(flag: Flag) -> &'static str {
    match flag {
        Flag::Cancelled => "cancelled",
        Flag::CheckFailed => "the check failed",
        Flag::CostLimit => "the cost limit was reached",
        Flag::DeadCode => "new dead code",
        Flag::DoubtfulSites => "doubtful sites remain",
        Flag::EmptyTests => "empty tests",
        Flag::IncompleteChange => "sites were left behind",
        Flag::NoChange => "nothing was changed",
        Flag::RepeatedCall => "the model went in circles",
        Flag::Stubs => "stubs",
        Flag::TestsNotRun => "not tested since the last edit",
        Flag::NotApproved => "a step was not approved",
        Flag::ReplyCutOff => "the reply was cut off",
        Flag::TurnLimit => "the turn limit was reached",
    }
}
