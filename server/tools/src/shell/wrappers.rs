//! Seeing through the programs that only start another.

use super::word::Word;

const SHELLS: [&str; 7] = ["ash", "bash", "dash", "fish", "ksh", "sh", "zsh"];

/// Their options differ too much to parse, so any of their first few plain words may be the program.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "builtin", "bundle", "bunx", "busybox", "chronic", "command", "coproc", "doas", "env", "exec", "flock", "ionice",
    "nice", "nohup", "npx", "parallel", "pipenv", "pnpm", "poetry", "setsid", "stdbuf", "strace", "su", "sudo",
    "taskset", "time", "timeout", "uv", "uvx", "watch", "xargs", "yarn",
];
const MAX_CANDIDATES: usize = 8;
const MAX_WRAPPED_WORDS: usize = 200_000;

/// They take a whole line in one word.
const TAKE_LINES: [&str; 8] = ["alias", "env", "flock", "parallel", "script", "su", "trap", "watch"];
const GIT_OPTIONS_WITH_VALUES: [&str; 6] =
    ["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"];

pub(super) fn without_assignments(words: &[Word]) -> &[Word] {
    &words[words.iter().take_while(|word| is_assignment(word)).count()..]
}

pub(super) fn is_assignment(word: &Word) -> bool {
    let rest = word.text.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || it == '_');
    let has_subscript = rest.starts_with('[') && (rest.contains("]=") || rest.contains("]+="));
    rest.len() < word.text.len() && (rest.starts_with('=') || rest.starts_with("+=") || has_subscript)
}

/// What it assigns, if it is an assignment.
pub(super) fn value_of(word: &Word) -> Option<&str> {
    word.text.split_once('=').filter(|_| is_assignment(word)).map(|(_, value)| value)
}

/// The programs that `command` may start, and the lines that it hands to a shell. `input` is its here-document.
pub(super) fn see_through(command: &[Word], input: Option<&str>) -> (Vec<Vec<Word>>, Vec<String>) {
    let (mut launches, mut scripts) = (Vec::new(), Vec::new());
    let bare = without_assignments(command);
    for mut words in [bare.to_vec()].into_iter().chain(wrapped(bare)) {
        let Some(first) = words.first() else { continue };
        let Some(program) = first.program().map(str::to_owned) else {
            launches.push(words);
            continue;
        };
        if first.text != program {
            launches.push(words.clone());
        }
        words[0] = Word::literal(&program);
        let arguments = &words[1..];
        match program.as_str() {
            "git" => launches.extend(git_without_options(&words)),
            python if python.starts_with("python") && arguments.len() > 1 && arguments[0].text == "-m" => {
                launches.push(arguments[1..].to_vec())
            }
            "eval" => {
                let texts = arguments.iter().map(|it| it.text.as_str()).skip_while(|it| *it == "--");
                scripts.push(texts.collect::<Vec<_>>().join(" "));
            }
            shell if SHELLS.contains(&shell) => match line_for_shell(arguments, input) {
                Ok(line) => scripts.extend(line),
                Err(unknown) => launches.push(vec![unknown]),
            },
            program if TAKE_LINES.contains(&program) => {
                let lines = arguments.iter().filter_map(|it| match program {
                    "alias" => value_of(it),
                    "env" if is_assignment(it) => None,
                    _ => Some(it.text.as_str()),
                });
                let is_line = |it: &&str| it.contains(char::is_whitespace) || program == "trap";
                scripts.extend(lines.filter(is_line).map(str::to_owned));
            }
            _ => {}
        }
        launches.push(words);
    }
    if bare.len() < command.len() {
        launches.push(command.to_vec());
    }
    (launches, scripts)
}

/// Each tail of `words` that may be a command of its own.
fn wrapped(words: &[Word]) -> Vec<Vec<Word>> {
    let is_among = |word: &Word, names: &[&str]| word.program().is_some_and(|it| names.contains(&it));
    let mut starts = Vec::new();
    let mut is_looking = words.first().is_some_and(|it| is_among(it, WRAPPERS));
    let (mut plain_words, has_find) = (0, words.iter().any(|it| is_among(it, &["find"])));
    for (index, word) in words.iter().enumerate().skip(1) {
        let is_plain =
            !word.text.starts_with(|it: char| it == '-' || it.is_ascii_digit()) && !is_assignment(word);
        if has_find && ["-exec", "-execdir", "-ok", "-okdir"].contains(&word.text.as_str()) {
            (is_looking, plain_words) = (true, 0);
        } else if is_looking && is_plain && is_among(word, WRAPPERS) {
            starts.extend(is_among(word, &TAKE_LINES).then_some(index));
            plain_words = 0;
        } else if is_looking
            && is_plain
            && (word.is_literal() || plain_words == 0)
            && plain_words < MAX_CANDIDATES
        {
            starts.push(index);
            plain_words += 1;
        }
    }
    if starts.len() > MAX_CANDIDATES * MAX_CANDIDATES || starts.len() * words.len() > MAX_WRAPPED_WORDS {
        return vec![vec![Word::unknown()]];
    }
    let tail = |start: usize| {
        let gets_more = words[..start].iter().any(|it| is_among(it, &["parallel", "xargs"]));
        let own = words[start..].iter().take_while(|it| !has_find || ![";", "+"].contains(&it.text.as_str()));
        own.cloned().chain(gets_more.then(Word::unknown)).collect()
    };
    starts.into_iter().map(tail).collect()
}

/// `None` for a shell that runs a file. The error stands for a line that it reads from elsewhere.
fn line_for_shell(arguments: &[Word], input: Option<&str>) -> Result<Option<String>, Word> {
    let is_option = |word: &Word| word.text.starts_with(['-', '+']);
    let has = |letter| {
        arguments
            .iter()
            .any(|it| it.text.starts_with('-') && !it.text.starts_with("--") && it.text.contains(letter))
    };
    let follows_option = |index: usize| {
        index > 0 && is_option(&arguments[index - 1]) && arguments[index - 1].text.ends_with(['o', 'O'])
    };
    let first = arguments
        .iter()
        .enumerate()
        .find(|(index, it)| !is_option(it) && !follows_option(*index))
        .map(|(_, it)| it);
    match first {
        Some(line) if has('c') => Ok(Some(line.text.clone())),
        Some(file) if !has('s') && !file.text.starts_with(['<', '…']) && file.text != "/dev/stdin" => {
            Ok(None)
        }
        None if arguments.iter().any(|it| it.text == "--version") => Ok(None),
        _ => input.map(|text| Some(text.to_owned())).ok_or_else(Word::unknown),
    }
}

fn git_without_options(words: &[Word]) -> Option<Vec<Word>> {
    let subcommand = git_subcommand(words);
    let is_unsure_option =
        |it: &Word| it.text.starts_with('-') && !it.is_literal() && !it.text[..it.sure_start].contains('=');
    let defines_alias = |it: &Word| it.text.to_lowercase().starts_with("alias.");
    let may_be_any = words[..subcommand].iter().any(|it| is_unsure_option(it) || defines_alias(it));
    let rest = if may_be_any { &[Word::unknown()][..] } else { &words[subcommand..] };
    (subcommand > 1).then(|| [&words[..1], rest].concat())
}

/// The index of the first word after git's own options.
pub(super) fn git_subcommand(words: &[Word]) -> usize {
    let mut index = 1;
    while let Some(option) = words.get(index).filter(|word| word.text.starts_with('-')) {
        index += if GIT_OPTIONS_WITH_VALUES.contains(&option.text.as_str()) { 2 } else { 1 };
    }
    index.min(words.len())
}
