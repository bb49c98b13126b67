//! The commands that plan mode lets through. Whatever is not known to only read is refused.

use super::Script;
use super::word::{Certainty, Word};
use super::wrappers::git_subcommand;

/// No option of these writes a file or starts a program.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "basename", "cat", "cd", "cksum", "cmp", "column", "comm", "cut", "df", "diff", "dirname", "du", "echo", "egrep",
    "false", "fgrep", "fold", "grep", "head", "id", "jq", "ls", "md5sum", "nl", "nproc", "od", "paste", "pwd",
    "readlink", "realpath", "rev", "seq", "sha1sum", "sha256sum", "sleep", "stat", "strings", "tac", "tail", "test",
    "tr", "true", "type", "uname", "wc", "which", "whoami",
];

/// Each with its short options and the starts of its long ones that do.
const MOSTLY_HARMLESS: &[(&str, &str, &[&str])] = &[
    ("date", "s", &["--s"]),
    ("file", "C", &["--co"]),
    ("find", "", &["-delete", "-exec", "-fls", "-fprint", "-ok"]),
    ("printf", "v", &[]),
    ("rg", "", &["--pre", "--hostname-bin"]),
    ("sort", "o", &["--o", "--co"]),
    ("tree", "oR", &[]),
];

#[rustfmt::skip]
const GIT_READS: &[&str] = &[
    "blame", "cat-file", "check-ignore", "describe", "diff", "diff-tree", "for-each-ref", "grep", "log", "ls-files",
    "ls-tree", "merge-base", "name-rev", "rev-list", "rev-parse", "shortlog", "show", "show-ref", "status",
];
#[rustfmt::skip]
const GIT_LISTING_OPTIONS: &[&str] =
    &["--all", "--list", "--remotes", "--show-current", "--verbose", "-a", "-l", "-r", "-v", "-vv"];

/// The error says which part may change something.
pub(crate) fn refuse_unless_it_only_reads(script: &Script) -> Result<(), String> {
    if let Some(output) = script.outputs.first() {
        return Err(format!("the command writes to {}", output.text));
    }
    if let Some(reason) = script.complication.filter(|_| script.launches.contains(&vec![Word::unknown()])) {
        return Err(format!("there is no telling what the command does: {reason}"));
    }
    match script.commands.iter().find(|words| !only_reads(words)) {
        Some(words) => Err(format!("`{}` is not known to only read", texts(words).join(" "))),
        None => Ok(()),
    }
}

fn texts(words: &[Word]) -> Vec<&str> {
    words.iter().map(|word| word.text.as_str()).collect()
}

fn only_reads(words: &[Word]) -> bool {
    let texts = texts(words);
    let Some((&program, arguments)) = texts.split_first() else { return true };
    if HARMLESS.contains(&program) {
        return true;
    }
    // A computed word may turn out to be an option, and so may a file's name.
    let may_be_option =
        |it: &Word| it.certainty == Certainty::Computed || (!it.is_literal() && it.sure_start == 0);
    if words.iter().any(may_be_option) {
        return false;
    }
    match (program, arguments) {
        ("git", _) => {
            let (options, rest) = arguments.split_at(git_subcommand(words) - 1);
            options.iter().all(|it| !it.starts_with('-') || ["-C", "--no-pager", "--version"].contains(it))
                && git_only_reads(rest)
        }
        ("sed", ["-n", script, files @ ..]) => {
            script
                .strip_suffix('p')
                .is_some_and(|lines| lines.chars().all(|it| it.is_ascii_digit() || ",$".contains(it)))
                && !files.iter().any(|it| it.starts_with('-'))
        }
        ("uniq", _) => arguments.iter().all(|it| it.starts_with('-')),
        ("cargo" | "go" | "node" | "npm" | "python" | "python3" | "rustc", ["--version"])
        | ("go", ["version"]) => true,
        _ => MOSTLY_HARMLESS
            .iter()
            .any(|(name, short, long)| *name == program && !has_option(arguments, short, long)),
    }
}

fn has_option(arguments: &[&str], short: &str, long: &[&str]) -> bool {
    arguments.iter().any(|it| {
        long.iter().any(|start| it.starts_with(start))
            || (it.starts_with('-') && !it.starts_with("--") && it.contains(|letter| short.contains(letter)))
    })
}

fn git_only_reads(words: &[&str]) -> bool {
    let is_listing = |options: &[&str]| {
        let takes_patterns = options.contains(&"--list");
        options.iter().all(|it| GIT_LISTING_OPTIONS.contains(it) || (takes_patterns && !it.starts_with('-')))
    };
    // Git takes any unambiguous start of a long option.
    !has_option(words, "O", &["--ou", "--ext", "--op"])
        && match words {
            [] | ["config", "--get" | "--get-all", _] | ["config", "--list" | "-l"] | ["reflog"] => true,
            ["branch" | "remote" | "tag", options @ ..] => is_listing(options),
            ["stash" | "worktree", "list"] | ["stash" | "reflog", "show", ..] => true,
            [subcommand, ..] => GIT_READS.contains(subcommand),
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lines_that_are_known_to_read_pass() {
        let passes = |line| refuse_unless_it_only_reads(&Script::parse(line)).is_ok();
        for line in [
            "ls -la *.go && cat a | grep -c b 2>/dev/null",
            "git -C sub log --oneline -5; git branch -a; git diff HEAD~1 -- a.go",
            "find . -name '*.go' | sort -r | uniq -c",
            "sed -n 5,20p a; wc -l < a; echo \"$(git rev-parse HEAD)\"",
        ] {
            assert!(passes(line), "{line}");
        }
        for line in [
            "find . -delete",
            "find . -exec rm {} +",
            "find . $ACTION",
            "git branch -D main",
            "git branch new",
            "git diff --output=a",
            "git diff >/dev/null --output a",
            "git -c core.pager=sh log",
            "git stash",
            "ls\nrm a",
            "ls & rm a",
            "cat a > b",
            "cat a >& b",
            "echo $(rm a)",
            "cat <<END\n`rm a`\nEND",
            "cat <<END && rm a\nb\nEND",
            "sort -ro a b",
            "sed -i s/a/b/ a",
            "sed -n '1w b' a",
            "uniq a b",
            "PATH=. ls",
            "./cat a",
            "env rm a",
            "ls 'unclosed",
        ] {
            assert!(!passes(line), "{line}");
        }
    }
}
