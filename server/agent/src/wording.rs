//! What the words of a task say about its kind.
//!
//! These are judgements from wording alone, so nothing that depends on them may be hard to undo.

/// Whether `task` spells out `command` as its check. "Why does `make` fail?" expects a failure.
pub(crate) fn names_as_check(task: &str, command: &str) -> bool {
    task.match_indices(command.trim()).any(|(start, found)| {
        let (before, after) = (task[..start].to_lowercase(), &task[start + found.len()..]);
        let mut last_words = before.split_whitespace().rev().take(6);
        !after.starts_with(char::is_alphanumeric)
            && !before.ends_with(char::is_alphanumeric)
            && last_words.any(|word| ["check", "verify"].contains(&word))
    })
}
