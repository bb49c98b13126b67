//! What the words of a task say about its kind.
//!
//! These are judgements from wording alone, so nothing that depends on them may be hard to undo.

/// Only endings that are unlikely as a member's name: `Response.json` and `Mutex.lock` are symbols.
#[rustfmt::skip]
const FILE_EXTENSIONS: &[&str] = &[
    "c", "cc", "cpp", "cs", "cxx", "go", "h", "hh", "hpp", "hxx", "inl", "ipp", "java", "js", "jsx", "md",
    "php", "phtml", "png", "py", "rs", "sh", "tcc", "toml", "tpp", "ts", "tsx", "txt", "yaml", "yml",
];

/// Things that get renamed and that the graph does not hold.
#[rustfmt::skip]
const NOT_SYMBOLS: &[&str] = &[
    "branch", "column", "directories", "directory", "file", "files", "folder", "folders", "heading",
    "project", "repo", "repository", "table",
];

const CRYPTOGRAPHY: &[&str] = &["digital", "email", "gpg", "hmac", "jwt", "pgp", "token", "webhook"];

#[rustfmt::skip]
const GRAPH_PHRASES: &[&str] = &[
    "who calls", "what calls", "callers of", "all callers", "all the callers", "every caller", "call sites",
    "missing implementation", "missing implementations", "missing impls", "do not implement", "don't implement",
    "test gaps", "untested functions", "untested methods", "untested code", "functions have no tests",
    "dead code", "unused code", "unused functions", "unused methods", "never called",
];

pub(crate) fn is_file_name(word: &str) -> bool {
    word.ends_with('/') || word.rsplit_once('.').is_some_and(|(_, ending)| FILE_EXTENSIONS.contains(&ending))
}

pub(crate) fn is_pronoun(word: &str) -> bool {
    ["everything", "it", "me", "my", "our", "that", "them", "these", "this", "those"].contains(&word)
}

/// Whether the graph can answer the heart of `task`: a rename, a signature change, all callers,
/// missing implementations, test gaps or dead code.
pub(crate) fn is_graph_shaped(task: &str) -> bool {
    let task = task.to_lowercase();
    let words: Vec<&str> = task
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric() && c != '/'))
        .collect();
    let spaced = format!(" {} ", words.join(" "));
    renames_a_symbol(&words)
        || changes_a_signature(&words)
        || GRAPH_PHRASES.iter().any(|phrase| spaced.contains(&format!(" {phrase} ")))
}

/// Whether `task` spells out `command` as its check. "Why does `make` fail?" expects a failure.
pub(crate) fn names_as_check(task: &str, command: &str) -> bool {
    const LOOKED_BACK_BYTES: usize = 200;
    task.match_indices(command.trim()).any(|(start, found)| {
        let from = task.ceil_char_boundary(start.saturating_sub(LOOKED_BACK_BYTES));
        let (before, after) = (task[from..start].to_lowercase(), &task[start + found.len()..]);
        let mut last_words = before.split_whitespace().rev().take(6);
        !after.starts_with(char::is_alphanumeric)
            && !before.ends_with(char::is_alphanumeric)
            && last_words.any(|word| ["check", "verify"].contains(&word))
    })
}

/// Whether `task` plainly orders that files be changed. In doubt it does not, since this can fail a task.
pub(crate) fn orders_a_change(task: &str) -> bool {
    const NO_CHANGE: [&str; 8] = [
        "do not change",
        "don't change",
        "do not edit",
        "don't edit",
        "do not apply",
        "don't apply",
        "without changing",
        "no changes",
    ];
    #[rustfmt::skip]
    const NOT_FILES: [&str; 19] = [
        "branch", "commit", "explanation", "guess", "issue", "list", "me", "outline", "overview", "plan", "poem", "pr",
        "request", "sense", "story", "suggestion", "summary", "sure", "tag",
    ];
    let task = task.to_lowercase();
    let clauses = purlin_workspace::clauses(&task);
    let is_order = |words: &Vec<String>| {
        let object = words
            .iter()
            .skip(1)
            .find(|word| !["a", "an", "the", "new", "git", "short", "pull"].contains(&word.as_str()));
        purlin_workspace::is_verb_of_change(&words[0])
            && !words.ends_with(&["to".to_owned(), "git".to_owned()])
            && !object.is_some_and(|it| NOT_FILES.contains(&it.as_str()))
    };
    // In "how do I add a flag and update the docs", the second verb belongs to the question.
    let is_question = ["how", "what", "should", "plan", "preview"]
        .iter()
        .any(|it| clauses.first().is_some_and(|first| first[0] == *it));
    let later_sentences = task.split_once(['?', '\n']).or(task.split_once(". ")).map_or("", |(_, rest)| rest);
    let orders = if is_question { purlin_workspace::clauses(later_sentences) } else { clauses };
    orders.iter().any(is_order) && !NO_CHANGE.iter().any(|words| task.contains(words))
}

/// "Add a note" orders a change that no file shows.
pub(crate) fn is_about_notes_or_skills(task: &str) -> bool {
    let task = task.to_lowercase();
    let words: Vec<_> = task.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    words.array_windows().any(|[before, word]| match *word {
        "memory" => ["from", "project", "to", "your"].contains(before),
        "notes" => !["change", "patch", "release"].contains(before),
        _ => ["memories", "note", "skill", "skills"].contains(word),
    })
}

pub(crate) fn asks_for_tests(task: &str) -> bool {
    const PHRASES: [&str; 6] =
        ["run the test", "run tests", "tests pass", "test pass", "check with ", "verify with "];
    task.to_lowercase()
        .split([',', ';', '.'])
        .any(|part| !is_hedged(part) && PHRASES.iter().any(|it| part.contains(it)))
}

pub(crate) fn claims_tests_pass(reply: &str) -> bool {
    reply.to_lowercase().split(['\n', ';', '.', '!']).any(|sentence| {
        let words: Vec<_> =
            sentence.split(|it: char| !it.is_alphabetic()).filter(|it| !it.is_empty()).collect();
        let mut after_tests =
            words.iter().skip_while(|word| !["test", "tests", "suite"].contains(word)).take(5);
        after_tests.any(|word| ["pass", "passes", "passed", "passing", "green"].contains(word))
            && !is_hedged(sentence)
    })
}

fn is_hedged(sentence: &str) -> bool {
    const HEDGES: [&str; 10] =
        ["not", "no", "never", "should", "will", "would", "if", "whether", "once", "without"];
    sentence.contains("n't") || sentence.split_whitespace().any(|word| HEDGES.contains(&word))
}

/// Whether a test runner's output reports a failure.
pub(crate) fn shows_failure(output: &str) -> bool {
    let words: Vec<_> = output.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let counts_some = |pair: &[&str]| {
        ["failed", "failing"].contains(&pair[1]) && pair[0].parse::<u32>().is_ok_and(|it| it > 0)
    };
    words.iter().any(|word| ["FAIL", "FAILED", "FAILURE"].contains(word)) || words.windows(2).any(counts_some)
}

/// Whether a program with these words runs tests.
pub(crate) fn runs_tests(words: &[&str]) -> bool {
    const RUNNERS: [&str; 10] =
        ["ctest", "jest", "mocha", "nextest", "phpunit", "pytest", "rspec", "tox", "unittest", "vitest"];
    const LOOKERS: [&str; 12] =
        ["cat", "cd", "cp", "echo", "find", "git", "grep", "ls", "mkdir", "rm", "sed", "test"];
    let is_about_tests = |word: &&str| {
        word.split(|it: char| !it.is_alphabetic())
            .any(|part| ["test", "tests"].contains(&part) || RUNNERS.contains(&part))
    };
    words.first().is_some_and(|program| !LOOKERS.contains(program))
        && words.iter().take(4).any(is_about_tests)
}

fn renames_a_symbol(words: &[&str]) -> bool {
    const LONGEST_OBJECT: usize = 8;
    let is_noun = |at: usize| {
        let before = |distance: usize| at.checked_sub(distance).map_or("", |index| words[index]);
        ["a", "the"].contains(&before(1)) && !["plan", "preview"].contains(&before(2))
    };
    let verbs = (0..words.len()).filter(|&at| ["rename", "renaming"].contains(&words[at]) && !is_noun(at));
    verbs.into_iter().any(|at| {
        let following = words[at + 1..].iter().take(LONGEST_OBJECT);
        let object: Vec<_> =
            following.take_while(|word| !["to", "in", "and", "across"].contains(word)).collect();
        !object.is_empty() && !object.iter().any(|word| NOT_SYMBOLS.contains(word) || is_file_name(word))
    })
}

fn changes_a_signature(words: &[&str]) -> bool {
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    let names_a_signature = has(&["signature", "signatures"]) && !has(CRYPTOGRAPHY);
    let names_a_parameter = has(&["parameter", "parameters", "param", "argument", "arguments"])
        && !has(&["query", "url", "cli", "command-line"]);
    (names_a_signature && has(&["change", "changing", "update", "extend"]))
        || (names_a_parameter && has(&["add", "remove", "drop", "reorder", "swap"]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn graph_tasks_are_recognised() {
        for task in [
            "Rename Store.Get to Fetch and update the changelog file",
            "rename Get in store.go to something clearer",
            "plan a rename of Get and tell me the risks",
            "change the signature of Open to take a context",
            "add a timeout parameter to Dial",
            "Who calls `Close`, and why?",
            "fix all callers of Parse",
            "which types have missing implementations?",
            "show the test gaps",
            "delete dead code.",
        ] {
            assert!(is_graph_shaped(task), "{task}");
        }
    }

    #[test]
    fn a_check_is_a_command_that_the_task_says_to_check_with() {
        assert!(names_as_check("Fix it, then verify with `make test`.", "make test"));
        assert!(!names_as_check("Why does `make test` fail?", "make test"));
        assert!(!names_as_check("check the tools", "ls"));
    }

    #[test]
    fn only_a_plain_order_expects_a_change() {
        for task in [
            "Add a flag",
            "please fix the bug",
            "Why does Get fail? Fix it.",
            "read a.go and remove the loop",
        ] {
            assert!(orders_a_change(task), "{task}");
        }
        for task in [
            "How do I add a flag and update the docs?",
            "write a summary of this project",
            "create a new branch",
            "make sure that the tests pass",
            "plan a rename of Get, and rename nothing yet",
            "fix it in your head, but do not change any file",
            "thanks",
        ] {
            assert!(!orders_a_change(task), "{task}");
        }
    }

    #[test]
    fn a_claim_about_tests_is_told_from_a_hope() {
        assert!(claims_tests_pass("Fixed. All the tests now pass."));
        for reply in
            ["The tests should pass.", "I didn't check that the tests pass", "It passes nil to the test"]
        {
            assert!(!claims_tests_pass(reply), "{reply}");
        }
    }

    #[test]
    fn lookalikes_are_not() {
        for task in [
            "change the JWT signature check",
            "rename this file",
            "rename main.go to app.go",
            "rename the docs folder to manual",
            "add a rename button",
            "add a query parameter for paging",
            "fix the deadlock in the code",
        ] {
            assert!(!is_graph_shaped(task), "{task}");
        }
    }
}
