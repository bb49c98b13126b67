//! Counts, times and reports as plain text, the same for people and for models.

pub mod git;

use purlin_protocol::checkpoints::LeftAlone;
use purlin_store::Spending;
pub use purlin_store::now;

/// "1 file", "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "3 hours ago", for a time in milliseconds since 1970.
pub fn ago(time: i64) -> String {
    let minutes = usize::try_from(now().saturating_sub(time) / 60_000).unwrap_or(0);
    match minutes {
        0 => "just now".to_owned(),
        1..60 => counted(minutes, "minute") + " ago",
        60..1440 => counted(minutes / 60, "hour") + " ago",
        _ => match minutes / 1440 {
            days @ ..90 => counted(days, "day") + " ago",
            days @ ..730 => counted(days / 30, "month") + " ago",
            days => counted(days / 365, "year") + " ago",
        },
    }
}

pub fn left_out(LeftAlone { path, reason }: &LeftAlone) -> String {
    format!("{path}:1:1: not shown: {reason}")
}

pub fn listing(summary: String, lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().fold(summary + ".", |text, line| text + "\n" + &line)
}

/// The total, and then a line for each model.
pub fn spending(rows: &[(String, Spending)]) -> String {
    let line = |(model, spent): &(String, Spending)| {
        let Spending { model_calls, input_tokens, output_tokens, cached_tokens, cost_usd, .. } = spent;
        let cost = cost_usd.map_or("cost unknown".to_owned(), |dollars| format!("${dollars:.4}"));
        let cached = if *cached_tokens > 0 { format!(" ({cached_tokens} cached)") } else { String::new() };
        let calls = counted(*model_calls as usize, "call");
        format!("\n  {model}: {cost}, {calls}, {input_tokens} tokens in{cached}, {output_tokens} out")
    };
    total_cost(rows) + &rows.iter().map(line).collect::<String>()
}

pub fn total_cost(rows: &[(String, Spending)]) -> String {
    let known = rows.iter().filter_map(|(_, spent)| spent.cost_usd).fold(0.0, |sum, dollars| sum + dollars);
    match rows.iter().any(|(_, spent)| spent.cost_usd.is_none()) {
        false => format!("${known:.4}"),
        true if known > 0.0 => format!("${known:.4}, and more that is unknown"),
        true => "unknown".to_owned(),
    }
}
