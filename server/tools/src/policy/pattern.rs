//! The patterns of rules and hooks. In all but those for paths, `*` stands for any text and nothing else is special.

use globset::GlobBuilder;
use purlin_text::RelPath;
use reqwest::Url;

use crate::shell::{Script, Word};

fn matches(pattern: &str, text: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(mut rest) = pieces.next().and_then(|first| text.strip_prefix(first)) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    for piece in pieces {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    rest.ends_with(last)
}

pub fn matches_name(pattern: &str, tool: &str) -> bool {
    matches(&pattern.trim().to_ascii_lowercase(), &tool.to_ascii_lowercase())
}

fn tidy(rule: &str) -> String {
    rule.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `git push *` also takes in a bare `git push`.
fn matches_line(rule: &str, line: &str) -> bool {
    matches(rule, line) || rule.strip_suffix(" *").is_some_and(|bare| matches(bare, line))
}

pub(super) fn allows(rule: &str, words: &[Word]) -> bool {
    let spelled = |word: &Word| {
        if word.text.contains(char::is_whitespace) { format!("'{}'", word.text) } else { word.text.clone() }
    };
    matches_line(&tidy(rule), &words.iter().map(spelled).collect::<Vec<_>>().join(" "))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    /// It depends on what the shell makes of a word.
    Maybe,
    Yes,
}

/// A rule that refuses is read widely: more arguments do not get a command past it.
fn fit(rule: &str, words: &[Word]) -> Fit {
    let line = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
    if matches_line(rule, &line) || matches(&format!("{rule} *"), &line) {
        return Fit::Yes;
    }
    let Some(first) = words.iter().position(|word| !word.is_literal()) else { return Fit::No };
    let sure = &line
        [..words[..first].iter().map(|word| word.text.len() + 1).sum::<usize>() + words[first].sure_start];
    let start = rule.split('*').next().unwrap_or_default();
    let could_go_on =
        start.starts_with(sure) || (!start.is_empty() && start != rule && sure.starts_with(start));
    if could_go_on { Fit::Maybe } else { Fit::No }
}

fn best_fit(rule: &str, script: &Script) -> Fit {
    let rule = tidy(rule);
    script.launches.iter().map(|words| fit(&rule, words)).max().unwrap_or(Fit::No)
}

pub(super) fn denial(rule: &str, script: &Script) -> Option<String> {
    match best_fit(rule, script) {
        Fit::No => None,
        Fit::Maybe => Some(format!(
            "the line does not spell out all that it runs, so it may be `{rule}`, which `bash_deny` has"
        )),
        Fit::Yes => Some(format!("`bash_deny` has `{rule}`")),
    }
}

pub(crate) fn may_match_command(pattern: &str, script: &Script) -> bool {
    best_fit(pattern, script) != Fit::No
}

/// A pattern without a `/` goes by the file's name. The error says why it is no pattern.
pub(crate) fn matches_path(pattern: &str, path: &RelPath) -> Result<bool, String> {
    let glob =
        GlobBuilder::new(pattern.trim_start_matches("./")).build().map_err(|error| error.to_string())?;
    Ok(glob.compile_matcher().is_match(if pattern.contains('/') { path.as_str() } else { path.file_name() }))
}

/// The scheme, the host with its port, and the rest. A rule may leave out the first and the last.
fn url_parts(rule: &str) -> (&str, &str, &str) {
    let (scheme, rest) = rule.trim().split_once("://").unwrap_or(("*", rule.trim()));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    (scheme, authority, if path.is_empty() { "*" } else { path })
}

/// Each part is matched apart, so that no `*` reaches from the host into the path or back.
pub(super) fn matches_url(rule: &str, url: &Url) -> bool {
    let (scheme, authority, path) = url_parts(rule);
    let (authority, host) = (authority.to_ascii_lowercase(), url.host_str().unwrap_or_default());
    let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
    // In `127.0.0.1*` the star is for the port, and not for `.evil.test`.
    let authority = match authority
        .strip_suffix('*')
        .filter(|it| it.ends_with(char::is_alphanumeric) && !it.contains(':'))
    {
        Some(exact) => format!("{exact}:*"),
        None => authority,
    };
    let rest =
        [url.path(), if url.query().is_some() { "?" } else { "" }, url.query().unwrap_or_default()].concat();
    matches(&scheme.to_ascii_lowercase(), url.scheme())
        && (matches(&authority, &with_port) || (url.port().is_none() && matches(&authority, host)))
        && matches(path, &rest)
}

pub(super) fn names_a_host(rule: &str) -> bool {
    url_parts(rule).1.split(':').next().is_some_and(|host| host.contains(|it| it != '*' && it != '.'))
}
