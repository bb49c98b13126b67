//! What is known of particular models without asking anyone. It ages, and so has a date.

use purlin_config::Vendor::{self, Anthropic, Gemini, OpenAi};

use crate::price::{Price, Surcharge};

pub const DATE: &str = "2026-12-26";

/// Each family's current model.
pub const SHORT_NAMES: [(&str, Vendor, &str); 7] = [
    ("sonnet", Anthropic, "claude-sonnet-5-6"),
    ("haiku", Anthropic, "claude-haiku-5-5"),
    ("opus", Anthropic, "claude-opus-5-6"),
    ("fable", Anthropic, "claude-fable-5-2"),
    ("gpt", OpenAi, "gpt-6.3-astra"),
    ("gpt-mini", OpenAi, "gpt-6-luna"),
    ("gemini", Gemini, "gemini-4-carbon"),
];

/// Coding models in Ollama's library that can call tools, each with its download in gigabytes.
const DOWNLOADS: [(&str, f64); 7] = [
    ("gpt-oss:120b", 65.0),
    ("qwen3.5:35b", 24.0),
    ("qwen3-coder:30b", 19.0),
    ("qwen3.5:27b", 17.0),
    ("gpt-oss:20b", 14.0),
    ("qwen3.5:9b", 6.6),
    ("qwen3.5:4b", 3.4),
];

const HAIKU_LONG: Option<Surcharge> = Some(Surcharge { above_tokens: 100_000, input: 5.0, output: 5.0 });
const GPT_LONG: Option<Surcharge> = Some(Surcharge { above_tokens: 272_000, input: 2.0, output: 1.5 });

/// The vendor, the id, the window in tokens, dollars for a million tokens of input, output, cache reads and
/// cache writes, and what a long request costs more.
type Row = (Vendor, &'static str, u32, [f64; 4], Option<Surcharge>);

#[rustfmt::skip]
const HOSTED: [Row; 21] = [
    (Anthropic, "claude-fable-5-2",  1_000_000, [ 8.0, 40.0, 0.2,  10.0  ], None),
    (Anthropic, "claude-fable-5-1",  1_000_000, [10.0, 50.0, 0.25, 12.5  ], None),
    (Anthropic, "claude-opus-5-6",   1_000_000, [ 4.0, 20.0, 0.2,   5.0  ], None),
    (Anthropic, "claude-opus-5-5",   1_000_000, [ 4.0, 20.0, 0.2,   5.0  ], None),
    (Anthropic, "claude-opus-5",     1_000_000, [ 5.0, 25.0, 0.5,   6.25 ], None),
    (Anthropic, "claude-sonnet-5-6", 1_000_000, [ 2.0, 10.0, 0.1,   2.5  ], None),
    (Anthropic, "claude-sonnet-5-5", 1_000_000, [ 2.0, 10.0, 0.1,   2.5  ], None),
    (Anthropic, "claude-sonnet-5",   1_000_000, [ 2.0, 10.0, 0.2,   2.5  ], None),
    (Anthropic, "claude-sonnet-4-6", 1_000_000, [ 3.0, 15.0, 0.3,   3.75 ], None),
    (Anthropic, "claude-haiku-5-5",  1_000_000, [ 0.1,  0.5, 0.01,  0.125], HAIKU_LONG),
    (Anthropic, "claude-haiku-4-5",    200_000, [ 1.0,  5.0, 0.1,   1.25 ], None),
    (OpenAi,    "gpt-6.3-astra",       922_000, [ 8.0, 40.0, 0.4,  10.0  ], GPT_LONG),
    (OpenAi,    "gpt-6.2-astra",       922_000, [ 8.0, 40.0, 0.4,  10.0  ], GPT_LONG),
    (OpenAi,    "gpt-6.2-sol",         922_000, [ 2.0, 10.0, 0.1,   2.5  ], GPT_LONG),
    (OpenAi,    "gpt-6.1-sol",         922_000, [ 2.0, 10.0, 0.1,   2.5  ], GPT_LONG),
    (OpenAi,    "gpt-6.1-terra",       922_000, [ 1.0,  5.0, 0.05,  1.25 ], GPT_LONG),
    (OpenAi,    "gpt-6-luna",          922_000, [ 0.1,  0.5, 0.01,  0.125], GPT_LONG),
    (Gemini,    "gemini-4-carbon",   1_048_576, [ 4.0, 20.0, 0.2,   4.0  ], None),
    (Gemini,    "gemini-4-neon",     1_048_576, [ 3.0, 15.0, 0.15,  3.0  ], None),
    (Gemini,    "gemini-4-hydrogen", 1_048_576, [ 1.5,  7.5, 0.075, 1.5  ], None),
    (Gemini,    "gemini-3.8-flash",  1_048_576, [0.75, 3.75, 0.075, 0.75 ], None),
];

/// The window and the price. A dated snapshot counts as its model, but a newer model borrows nothing.
pub(crate) fn hosted(vendor: Vendor, model: &str) -> Option<(u32, Price)> {
    let is_date = |rest: &str| {
        rest.starts_with("-20") && rest.replace('-', "").parse::<u32>().is_ok_and(|it| it > 20_000_000)
    };
    let is_named = |id: &str| model.strip_prefix(id).is_some_and(|rest| rest.is_empty() || is_date(rest));
    let (_, _, window, [input, output, cache_read, cache_write], surcharge) =
        HOSTED.into_iter().find(|row| row.0 == vendor && is_named(row.1))?;
    Some((window, Price { input, output, cache_read, cache_write, surcharge }))
}

/// Whether Anthropic's `model` is known to take adaptive thinking. An older one would refuse the request.
pub(crate) fn thinks_adaptively(model: &str) -> bool {
    hosted(Anthropic, model).is_some() && !model.starts_with("claude-haiku-4")
}

/// The tags and sizes in bytes of the downloads that would run in `memory` bytes, the largest first.
pub fn downloads_for(memory: u64) -> impl Iterator<Item = (&'static str, u64)> {
    // Beside the weights there must be room for the context, and for everything else on the machine.
    let fits = move |gigabytes: f64| (gigabytes * 1.1 + 3.0) * 1e9 <= memory as f64;
    DOWNLOADS.into_iter().filter(move |(_, size)| fits(*size)).map(|(tag, size)| (tag, (size * 1e9) as u64))
}

/// In bytes, or a container's share of them.
pub fn machine_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    Some(system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory).min(system.total_memory()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_name_has_a_price_and_a_newer_model_borrows_none() {
        assert!(SHORT_NAMES.iter().all(|(_, vendor, model)| hosted(*vendor, model).is_some()));
        assert_eq!(hosted(Anthropic, "claude-haiku-4-5-20251001"), hosted(Anthropic, "claude-haiku-4-5"));
        assert!(hosted(OpenAi, "gpt-6-luna-2026-09-01").is_some());
        assert_eq!((hosted(Anthropic, "claude-opus-5-20"), hosted(OpenAi, "claude-opus-5")), (None, None));
    }

    #[test]
    fn only_what_fits_is_offered() {
        let largest = |gibibytes: u64| downloads_for(gibibytes << 30).next().map(|(tag, _)| tag);
        assert_eq!(
            [4, 8, 16, 24].map(largest),
            [None, Some("qwen3.5:4b"), Some("qwen3.5:9b"), Some("qwen3-coder:30b")]
        );
    }
}
