//! Catches a rewrite in which a note stands where code used to be.
//!
//! A model that writes "rest unchanged" believes that it has kept the code. Saving that deletes it.

use std::collections::HashSet;

use crate::{READ_POINTER, ToolError};

/// What a harness puts in place of text that it did not show.
const MARKERS: [&str; 4] = [READ_POINTER, "[REDACTED", "[cut by Purlin", "; read on with offset "];

const COMMENT_OPENERS: [&str; 9] = ["//", "/*", "{/*", "#", "<!--", "--", "... ", "…", "[..."];

/// How such a note names the missing code.
#[rustfmt::skip]
const SUBJECTS: [&str; 14] = [
    "rest", "the rest", "remaining", "the remaining", "remainder", "existing", "keep existing", "other",
    "previous", "original", "everything else", "unchanged", "same as", "code",
];

/// How it says that the code is still there.
const EXCUSES: [&str; 9] =
    ["...", "…", "unchanged", "the same", "as before", "as is", "omitted", "code here", "rest of the file"];

pub(super) fn refuse(old: &str, new: &str) -> Result<(), ToolError> {
    let (old_lines, new_lines) = (trimmed_lines(old), trimmed_lines(new));
    if old_lines.is_subset(&new_lines) {
        return Ok(());
    }
    let is_new_marker =
        |line: &str| MARKERS.iter().any(|marker| line.contains(marker) && !old.contains(marker));
    let mut added = new.lines().map(str::trim).filter(|line| !old_lines.contains(line));
    match added.find(|line| is_new_marker(line) || is_note_of_omission(line)) {
        None => Ok(()),
        Some(line) => Err(ToolError::Failed(format!(
            "nothing was changed: the line {line:?} looks like a stand-in for text that would be lost. \
             Write that text out, or change only the parts that differ with edit_file"
        ))),
    }
}

fn trimmed_lines(text: &str) -> HashSet<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

fn is_note_of_omission(line: &str) -> bool {
    if !COMMENT_OPENERS.iter().any(|opener| line.starts_with(opener)) {
        return false;
    }
    let line = line.to_lowercase();
    let words = line.trim_start_matches(|c: char| !c.is_alphabetic());
    let opens_with = |subject: &&str| {
        words.strip_prefix(subject).is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
    };
    SUBJECTS.iter().any(opens_with) && EXCUSES.iter().any(|excuse| line.contains(excuse))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stand_ins_are_refused() {
        for line in [
            "// ... rest unchanged",
            "  # ... existing code ...",
            "/* The rest of the file stays the same */",
            "<!-- other sections omitted -->",
            "... (remaining methods as before)",
            "key = \"[REDACTED:token]\"",
            "data = 'aaa[cut by Purlin: 900 bytes]",
        ] {
            assert!(refuse("first\nsecond\n", &format!("first\n{line}\n")).is_err(), "{line}");
        }
    }

    #[test]
    fn ordinary_text_is_not() {
        for line in
            ["// Sort leaves the rest unchanged.", "// Restore puts back the same state", "...rest,", "..."]
        {
            assert!(refuse("first\nsecond\n", &format!("first\n{line}\n")).is_ok(), "{line}");
        }
    }

    #[test]
    fn a_note_that_was_there_or_displaces_nothing_is_kept() {
        assert!(refuse("a\n// rest unchanged\n", "b\n// rest unchanged\n").is_ok());
        assert!(refuse("a\n", "a\n// rest unchanged\n").is_ok());
    }
}
