//! The files that a shell line names. Any word may be one, from any folder that the line goes to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use purlin_text::{PathError, RelPath, Root};

use crate::shell::{Certainty, Script, Word};

const MAX_FOLDERS: usize = 32;
const MAX_ALTERNATIVES: usize = 1000;
const MAX_MATCHES: usize = 100_000;
/// No system opens a longer path.
const MAX_PATH_BYTES: usize = 4096;

#[derive(Default)]
pub(super) struct Named {
    pub paths: BTreeSet<RelPath>,
    /// Whether the line names more than were looked at.
    pub is_cut: bool,
}

/// The error is the first that is denied.
pub(super) fn resolve(script: &Script, root: &Root, home: Option<&str>) -> Result<Named, PathError> {
    let check = |place: PathBuf, written: &str| match root.confine(place) {
        Err(PathError::Denied(_)) => Err(PathError::Denied(written.into())),
        found => Ok(found.ok()),
    };
    let joined = script.launches.iter().flat_map(|words| operands(words));
    let mut named = Named::default();
    let words: BTreeSet<_> =
        script.words.iter().chain(joined).flat_map(|word| spellings(word, home, &mut named.is_cut)).collect();
    let folders = folders(script, root, home);
    named.is_cut |= folders.len() > MAX_FOLDERS;
    for folder in folders {
        for (text, role) in &words {
            let matches = if *role == Role::Pattern { expand(&folder, text) } else { Vec::new() };
            named.is_cut |= matches.len() > MAX_MATCHES;
            for place in matches.into_iter().chain([folder.join(text)]) {
                // `secrets/**` covers all that is in the folder, and so must stop a command on the folder.
                if place.is_dir() && !root.path().starts_with(&place) {
                    check(place.join("\u{1}"), text)?;
                }
                named.paths.extend(check(place, text)?.filter(|_| *role != Role::Part));
            }
        }
    }
    Ok(named)
}

fn expand(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    // To bash `**` is `*`. The library would follow it through every link.
    let mut pattern: Vec<char> = pattern.chars().collect();
    pattern.dedup_by(|a, b| *a == '*' && *b == '*');
    let pattern =
        Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(String::from_iter(pattern));
    // The shell's `*` passes over hidden files. The library's option for that would have `.e*` do so too.
    let is_hidden =
        |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let found = glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten();
    found.filter(|place| !is_hidden(place) || is_hidden(&pattern)).take(MAX_MATCHES + 1).collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Whole,
    Pattern,
    /// The end of a word, such as an option's value. It counts for denied paths only.
    Part,
}

fn spellings(word: &Word, home: Option<&str>, is_cut: &mut bool) -> Vec<(String, Role)> {
    let role = |text: &str| {
        if !word.is_literal() && text.contains(['*', '?', '[']) { Role::Pattern } else { Role::Whole }
    };
    let mut texts = vec![expand_home(&word.text, home)];
    if word.certainty == Certainty::Computed {
        // What follows a variable may start from the root, as it does after `$PWD`.
        let after_variable = word.text.rsplit_once(['$', ')']).and_then(|(_, rest)| rest.split_once('/'));
        texts.extend(after_variable.map(|(_, rest)| rest.to_owned()));
        texts = texts.iter().flat_map(|text| alternatives(text)).collect();
        *is_cut |= texts.len() > MAX_ALTERNATIVES;
    }
    let mut found: Vec<_> =
        texts.into_iter().map(|text| (role(&text), text)).map(|(role, text)| (text, role)).collect();
    // `--file=a`, `HEAD:a`, `-d @a`, `-fa`.
    if !word.text.contains([' ', '\n']) && !word.text.contains("://") {
        let after_sign = word.text.rsplit_once(['=', ':', '@']).map(|(_, rest)| rest);
        let after_letter =
            word.text.strip_prefix('-').and_then(|it| it.get(1..)).filter(|_| !word.text.starts_with("--"));
        found
            .extend(after_sign.into_iter().chain(after_letter).map(|it| (expand_home(it, home), Role::Part)));
    }
    found.retain(|(text, _)| !text.is_empty() && text.len() <= MAX_PATH_BYTES && !text.contains('\n'));
    found
}

/// `a/{b,c}` as `a/b` and `a/c`, up to a point.
fn alternatives(text: &str) -> Vec<String> {
    let (mut pending, mut done) = (vec![text.to_owned()], Vec::new());
    while let Some(text) = pending.pop().filter(|_| done.len() <= MAX_ALTERNATIVES) {
        let parts = text.rsplit_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
        match parts.filter(|_| text.len() <= MAX_PATH_BYTES) {
            Some((start, (list, end))) => pending.extend(list.split(',').map(|it| [start, it, end].concat())),
            None => done.push(text),
        }
    }
    done
}

/// The words of a command, less those that are plainly text: what is printed, searched for, or left out.
fn operands(words: &[Word]) -> impl Iterator<Item = &Word> {
    const TAKE_TEXT: [&str; 8] =
        ["--exclude", "--exclude-dir", "--glob", "--message", "-iname", "-ipath", "-name", "-path"];
    let program = words[0].text.as_str();
    let takes_options = ["diff", "find", "git", "grep", "rg", "rsync", "tar", "tree"].contains(&program);
    let is_option = |word: &Word| word.text.starts_with('-');
    let is_search = ["grep", "rg"].contains(&program)
        && !words.iter().any(|it| ["-e", "-f", "--files"].contains(&&*it.text));
    let pattern = words.iter().skip(1).position(|it| !is_option(it)).filter(|_| is_search).map(|at| at + 1);
    let is_text = move |index: usize| {
        let takes_text = |option: &str| match option {
            "-I" => program == "tree",
            "-g" => program == "rg",
            "-m" | "-am" => program == "git",
            _ => takes_options && TAKE_TEXT.contains(&option),
        };
        ["echo", "printf"].contains(&program)
            || Some(index) == pattern
            || words[index].text.split_once('=').is_some_and(|(option, _)| takes_text(option))
            || takes_text(&words[index - 1].text)
    };
    (0..words.len()).filter(move |index| *index == 0 || !is_text(*index)).map(|index| &words[index])
}

pub(crate) fn expand_home(text: &str, home: Option<&str>) -> String {
    let rest = ["~", "$HOME", "${HOME}"].iter().find_map(|it| text.strip_prefix(it));
    match rest.filter(|rest| rest.is_empty() || rest.starts_with('/')).zip(home) {
        Some((rest, home)) => format!("{home}{rest}"),
        None => text.to_owned(),
    }
}

/// The root, and wherever a `cd` or a `-C` may lead from one of the folders before it.
fn folders(script: &Script, root: &Root, home: Option<&str>) -> Vec<PathBuf> {
    let mut folders = vec![root.path().to_owned()];
    for pair in script.launches.iter().flat_map(|words| words.windows(2)) {
        if ["cd", "pushd", "-C", "--"].contains(&pair[0].text.as_str()) {
            let target = expand_home(&pair[1].text, home);
            let reached: Vec<_> =
                folders.iter().filter_map(|it| it.join(&target).canonicalize().ok()).collect();
            for folder in reached.into_iter().filter(|it| it.is_dir()) {
                if folders.len() <= MAX_FOLDERS && !folders.contains(&folder) {
                    folders.push(folder);
                }
            }
        }
    }
    folders
}
