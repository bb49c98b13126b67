//! Numbers, times and a task's ending, in words.

use std::time::Duration;

use purlin_protocol::run::{Flag, TaskResult};

use super::{Row, row};
use crate::tokens::{DOUBTFUL, FAINT};

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Those of `parts` that say something, with a dot between them.
pub(crate) fn dotted(parts: impl IntoIterator<Item = Option<impl AsRef<str>>>) -> String {
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    parts.iter().map(AsRef::<str>::as_ref).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

/// "950", "12.3k", "4.5M".
pub(crate) fn rounded(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        1000..999_950 => format!("{:.1}k", number as f64 / 1e3),
        999_950..999_950_000 => format!("{:.1}M", number as f64 / 1e6),
        _ => format!("{:.1}G", number as f64 / 1e9),
    }
}

pub(crate) fn cost(dollars: Option<f64>) -> String {
    dollars.map_or_else(|| "cost unknown".to_owned(), |dollars| format!("${dollars:.4}"))
}

/// "3h ago", for a time in milliseconds since 1970.
pub(crate) fn age(time: i64, now: Duration) -> String {
    match now.as_secs().saturating_sub(time.max(0) as u64 / 1000) / 60 {
        0 => "just now".to_owned(),
        minutes @ 1..60 => format!("{minutes}m ago"),
        minutes @ 60..1440 => format!("{}h ago", minutes / 60),
        minutes @ 1440..525_600 => format!("{}d ago", minutes / 1440),
        minutes => format!("{}y ago", minutes / 525_600),
    }
}

pub fn task_summary(result: &TaskResult) -> Row {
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
        parts.push(cost(usage.cost_usd));
    }
    for (tokens, means) in
        [(result.savings.pointer_tokens, "pointers"), (result.savings.compacted_tokens, "compaction")]
    {
        parts.extend((tokens > 0).then(|| format!("{tokens} tokens saved by {means}")));
    }
    parts.push(format!("{:.1}s", result.duration_ms as f64 / 1000.0));
    let flagged = |line: Row, flag: &Flag| line.then(DOUBTFUL, format!(" · {}", wording(*flag)));
    result.flags.iter().fold(row(FAINT, parts.join(" · ")), flagged)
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
