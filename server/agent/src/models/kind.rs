//! A task's domain and complexity, judged from its words. A mistake costs only a worse choice of model.

use purlin_config::{Complexity, Domain};
use purlin_models::routing::TaskKind;

use crate::wording;

/// The first domain that has one of the task's words is its own.
#[rustfmt::skip]
const DOMAINS: [(Domain, &[&str]); 5] = [
    (Domain::Debugging, &[
        "broken", "bug", "crash", "crashes", "deadlock", "debug", "exception", "failing", "fails", "flaky", "hangs",
        "leak", "panic", "panics", "race", "regression", "segfault", "traceback",
    ]),
    (Domain::Docs, &["changelog", "comment", "comments", "docs", "docstring", "docstrings", "document", "documentation", "readme", "typo"]),
    (Domain::Testing, &["benchmark", "coverage", "fuzz", "test", "tests"]),
    (Domain::Refactoring, &["deduplicate", "extract", "inline", "refactor", "restructure", "simplify", "split", "tidy"]),
    (Domain::Frontend, &["button", "css", "frontend", "html", "layout", "react", "stylesheet", "svelte", "ui", "vue"]),
];

#[rustfmt::skip]
const HARD: &[&str] = &[
    "architecture", "concurrency", "concurrent", "deadlock", "design", "distributed", "flaky", "intermittent", "leak",
    "migrate", "migration", "optimise", "optimize", "performance", "race", "redesign", "rewrite", "security",
];
const LONG_TASK_WORDS: usize = 120;
const SHORT_TASK_WORDS: usize = 25;

pub(crate) fn kind_of(task: &str) -> TaskKind {
    let lower = task.to_lowercase();
    // "And run the tests" ends tasks of every kind.
    let subject = ["run the test", "run tests", "check with"]
        .iter()
        .fold(lower.clone(), |text, it| text.replace(it, ""));
    let words: Vec<_> =
        subject.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty()).collect();
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    let domain = match DOMAINS.iter().find(|(_, wanted)| has(wanted)) {
        Some((Domain::Debugging, _)) => Domain::Debugging,
        _ if wording::is_graph_shaped(task) => Domain::Graph,
        _ if !wording::orders_a_change(task) && !has(&["implement", "build", "migrate", "redesign"]) => {
            Domain::Question
        }
        Some((domain, _)) => *domain,
        None if has(&["fix"]) => Domain::Debugging,
        None => Domain::General,
    };
    let complexity = match domain {
        _ if has(HARD) || words.len() > LONG_TASK_WORDS => Complexity::Hard,
        Domain::Graph | Domain::Docs | Domain::Question if words.len() <= SHORT_TASK_WORDS => {
            Complexity::Simple
        }
        _ => Complexity::Moderate,
    };
    TaskKind { domain, complexity }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tasks_are_classed_by_their_words() {
        for (task, kind) in [
            ("rename Get to something clearer", "simple graph"),
            ("Why does Parse crash? Look at all callers.", "moderate debugging"),
            ("fix the deadlock in the pool", "hard debugging"),
            ("fix the off-by-one in paging and run the tests", "moderate debugging"),
            ("Fix the typo in the README", "simple docs"),
            ("write tests for the parser", "moderate testing"),
            ("how are the tests laid out?", "simple question"),
            ("extract the retry loop into a function", "moderate refactoring"),
            ("add a logout button", "moderate frontend"),
            ("add paging to the orders endpoint", "moderate general"),
        ] {
            let TaskKind { domain, complexity } = kind_of(task);
            assert_eq!(format!("{complexity} {domain}"), kind, "{task}");
        }
    }
}
