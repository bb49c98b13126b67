//! What secrets look like.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::{MARKER_OPENING, Secret};

pub(super) const PRIVATE_KEY: &str = "private-key";
pub(super) const KINDS: [&str; 9] =
    ["api-key", "aws-key", "github-token", "jwt", "password", PRIVATE_KEY, "secret", "slack-token", "token"];
pub(super) const SHORTEST_KEY: usize = 8;

/// A 16,384-bit key has fewer.
const LONGEST_PRIVATE_KEY: usize = 16_000;
const LONGEST_VALUE: usize = 4096;

/// Each has one group, which is the secret.
const SHAPES: [(&str, &str); 15] = [
    ("aws-key", r"\b((?:AKIA|ASIA)[0-9A-Z]{16})\b"),
    ("github-token", r"\b(gh[pousr]_[0-9A-Za-z]{20,}|github_pat_\w{20,})"),
    ("slack-token", r"\b(xox[abeprs]-[0-9A-Za-z-]{10,})"),
    (
        "api-key",
        r"\b(sk-[\w-]{20,}|[rs]k_(?:live|test)_\w{16,}|AIza[\w-]{30,}|glpat-[\w-]{20,}|(?:hf|npm)_[0-9A-Za-z]{30,})",
    ),
    ("jwt", r"\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)"),
    ("password", r#"://[^\s:/@"']*:([^\s/"']+|[^\s/"'0-9][^\s"']*)@"#),
    ("token", r#"(?i:authorization)["']?\s*[:=,]\s*["'`]?(?i:bearer|basic|token) +([\w.~+/=-]{8,})"#),
    ("token", r"\bBearer +([\w.~+/=-]{20,})"),
    (
        "password",
        r#"(?:--password|\b(?:ENV|ARG) \w*(?:PASSWORD|SECRET|TOKEN|API_KEY)) +["']?([^\s"'=-][^\s"']*)"#,
    ),
    ("password", r#"\bcurl\b[^\n]* (?:-u|--user) +["']?[^\s:]+:([^\s"']+)"#),
    ("password", r#"\bmysql\w* [^\n]*? -p["']?([^\s"']{4,})"#),
    ("password", r"\bmachine\s+\S+\s+login\s+\S+\s+password\s+(\S+)"),
    ("password", r#";\s*Pwd=([^\s;"']+)"#),
    (
        "secret",
        r#"\(\s*["'][A-Z_]*(?:PASSWORD|SECRET|SECRET_KEY|TOKEN|API_KEY)["']\s*,\s*["']([^"'\n]{4,})["']\s*\)"#,
    ),
    ("secret", r#"name: +\w*(?:PASSWORD|SECRET|SECRET_KEY|TOKEN|API_KEY)\s+value: +["']?([^\s"']+)"#),
];

/// The end of a name that says what it holds, up to where its value starts.
const NAMED: &str = concat!(
    r"(?i)(pass(?:word|wd|phrase)?|pwd|secret(?:_?key(?:_base)?)?|token|credentials?|(?-i:_KEY)",
    r"|(?:api|access|private|auth|signing|encryption)[_-]?key)",
    r"(?:_(?:\d+|dev|local|new|old|prod|production|staging|test))?",
    r#"(?:\\?["']?\]?(?:(?:[ \t]*:[ \t]*&?\w+| string)[ \t]+=|[ \t]*(?::=|=>|=|:))[ \t]*|>)"#
);

static PATTERNS: LazyLock<(Regex, Regex)> = LazyLock::new(|| {
    let compile =
        |pattern: &str| RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid");
    (compile(&SHAPES.map(|(_, pattern)| pattern).join("|")), compile(NAMED))
});

/// In no order, and they may overlap. Of two that start together, the first has the better kind.
pub(super) fn find(text: &str) -> Vec<Secret> {
    let (shapes, named) = &*PATTERNS;
    let mut found = private_keys(text);
    for groups in shapes.captures_iter(text.as_bytes()) {
        let matched = SHAPES.iter().zip(groups.iter().skip(1)).find_map(|((kind, _), it)| Some((*kind, it?)));
        let matched = matched.filter(|(_, value)| !is_placeholder(&text[value.range()]));
        found.extend(matched.map(|(kind, value)| Secret { range: value.range(), kind }));
    }
    for groups in named.captures_iter(text.as_bytes()) {
        let (Some(word), Some(all)) = (groups.get(1), groups.get(0)) else { continue };
        let before = &text[..word.start()];
        let prefix =
            before.bytes().rev().take(64).take_while(|it| it.is_ascii_alphanumeric() || *it == b'_').count();
        let assignment = Assignment {
            name: &text[word.start() - prefix..word.end()],
            word: text[word.range()].to_ascii_lowercase(),
            is_in_tag: before[..before.len() - prefix].ends_with('<'),
            is_in_code: before[..before.len() - prefix].ends_with("? \"")
                || before[..before.len() - prefix].ends_with("self."),
            separator: text[word.end()..all.end()]
                .trim_start_matches(|it: char| it == '_' || it.is_alphanumeric()),
            rest: &text[all.end()..text.floor_char_boundary(all.end() + LONGEST_VALUE)],
        };
        let shifted = |(range, kind): (Range<usize>, _)| Secret {
            range: all.end() + range.start..all.end() + range.end,
            kind,
        };
        found.extend(assignment.secret().map(shifted));
    }
    found
}

struct Assignment<'a> {
    name: &'a str,
    /// The telling end of the name, in lower case.
    word: String,
    is_in_tag: bool,
    /// After `self.`, or as one arm of `a ? "password" : "text"`.
    is_in_code: bool,
    separator: &'a str,
    rest: &'a str,
}

impl Assignment<'_> {
    fn secret(&self) -> Option<(Range<usize>, &'static str)> {
        let kind = self.kind()?;
        let line = self.rest.split(['\n', '\r']).next()?;
        let (range, is_literal) = self.value(line)?;
        let value = &line[range.clone()];
        let after = line[range.end..].trim_start();
        let is_last = after.is_empty() || after.starts_with('#');
        let is_password = kind == "password" || (kind == "secret" && !self.word.starts_with("credential"));
        let is_secret = if self.word == "_key" {
            value.len() >= 2 * SHORTEST_KEY && is_unique(value) && !is_code(value) && !value.contains(' ')
        } else if self.is_shouted()
            && (self.separator == "=" || (self.separator == ": " && is_last && !is_code(value)))
        {
            is_literal || !(value.contains('(') && line.contains(')'))
        } else if is_literal {
            let is_arm = self.is_in_code && self.separator.contains(':');
            !is_arm
                && !self.is_named_by(value)
                && if is_password { value.len() >= 4 } else { self.may_be_key(value) }
        } else {
            // In code a name is followed by more, and a type has a capital.
            let is_name = value.chars().all(|it| it.is_alphanumeric() || it == '_');
            let goes_on = self.separator != "=" && !is_last;
            let is_type =
                kind != "password" && value.starts_with(char::is_uppercase) && value.len() < 2 * SHORTEST_KEY;
            let is_word =
                is_password && is_last && value.len() >= 6 && !value.starts_with(char::is_uppercase);
            let is_in_code = is_code(value) || (is_name && (goes_on || is_type || self.is_in_code));
            !is_in_code
                && !self.is_named_by(value)
                && (is_word || (has_digit(value) && (is_password || is_unique(value))))
        };
        (is_secret && !is_placeholder(value)).then_some((range, kind))
    }

    fn kind(&self) -> Option<&'static str> {
        let is_part_of_a_name = self.name.len() > self.word.len()
            && self.name.as_bytes()[self.name.len() - self.word.len() - 1] == b'_';
        match self.word.as_str() {
            "pass" | "pwd" => (is_part_of_a_name && self.is_shouted()).then_some("password"),
            word if word.starts_with("pass") => Some("password"),
            "token" => Some("token"),
            word if word.starts_with("api") => Some("api-key"),
            _ => Some("secret"),
        }
    }

    /// Where the value is in `line`, and whether quotes or tags show it to be text.
    fn value(&self, line: &str) -> Option<(Range<usize>, bool)> {
        if self.separator == ">" {
            return line.find("</").filter(|_| self.is_in_tag).map(|end| (0..end, true));
        }
        let prefix = usize::from(line.starts_with(['b', 'r', 'u']));
        match ["\\\"", "\"", "'", "`"].into_iter().find(|quote| line[prefix..].starts_with(quote)) {
            Some(quote) => {
                let start = prefix + quote.len();
                let inside = &line[start..];
                let is_closing = |at: &usize| !inside[..*at].ends_with('\\');
                let end =
                    inside.match_indices(quote).map(|(at, _)| at).find(is_closing).unwrap_or(inside.len());
                // In `"Password: ", end` the quote closes the name's own string.
                (!inside.starts_with([',', ')', ' ', ';'])).then_some((start..start + end, true))
            }
            None => {
                let end = line.find([' ', '\t', '"', '\'', '`']).unwrap_or(line.len());
                let is_next_pair =
                    |at: &usize| line[*at + 1..end].split_once('=').is_some_and(|(_, it)| !it.is_empty());
                let end =
                    line[..end].match_indices(['&', ';']).map(|(at, _)| at).find(is_next_pair).unwrap_or(end);
                let end = line[..end].trim_end_matches([';', ',', '\\']).len();
                (!line.starts_with(['=', ':', '>'])).then_some((0..end, false))
            }
        }
    }

    fn is_shouted(&self) -> bool {
        !self.name.contains(char::is_lowercase)
    }

    /// `password = new_password`, and `Password: "Enter your password"`.
    fn is_named_by(&self, value: &str) -> bool {
        let value = value.to_ascii_lowercase();
        !has_digit(&value)
            && value
                .split(['_', ' ', '.', '/'])
                .chain(value.strip_prefix('/').into_iter().flat_map(|it| it.split('-')))
                .any(|it| it == self.word)
    }

    /// A lexer's token is a word, and a service's is not.
    fn may_be_key(&self, value: &str) -> bool {
        value.len() >= SHORTEST_KEY
            && !value.contains(' ')
            && (has_digit(value) || !["token", "credentials"].contains(&&*self.name.to_lowercase()))
    }
}

fn is_code(value: &str) -> bool {
    const WORDS: [&str; 8] =
        ["boolean", "number", "object", "optional", "required", "string", "undefined", "unknown"];
    let is_path = value.contains('.')
        && value.split('.').all(|it| it.starts_with(|c: char| c.is_alphabetic() || c == '_'));
    let is_type = value.strip_prefix(['i', 'u', 'f']).is_some_and(|bits| bits.parse::<u8>().is_ok());
    value.contains(['(', ')', '[', '{', '<'])
        || value.contains("::")
        || value.contains("->")
        || value.starts_with(['&', '*', '!'])
        || value.parse::<u16>().is_ok_and(|number| number < 1000)
        || is_path
        || is_type
        || WORDS.contains(&value)
}

fn is_placeholder(value: &str) -> bool {
    const WORDS: [&str; 6] = ["false", "nil", "none", "null", "true", "..."];
    let is_variable = value
        .strip_prefix('$')
        .is_some_and(|it| it.starts_with(['{', '(']) || it.chars().all(|c| c.is_alphabetic() || c == '_'));
    value.chars().all(|it| it == '*')
        || is_variable
        || value.starts_with(['<', '{'])
        || value.contains(MARKER_OPENING)
        || value == "%s"
        || WORDS.iter().any(|word| word.eq_ignore_ascii_case(value))
}

fn has_digit(value: &str) -> bool {
    value.contains(|it: char| it.is_ascii_digit())
}

/// Whether `value` is unlikely to turn up anywhere by chance.
pub(super) fn is_unique(value: &str) -> bool {
    value.len() >= SHORTEST_KEY && has_digit(value) && value.contains(char::is_alphabetic)
}

/// Each line of base64 after a key's opening line, until its closing one.
fn private_keys(text: &str) -> Vec<Secret> {
    let is_base64 = |it: char| it.is_ascii_alphanumeric() || "+/=".contains(it);
    let mut found = Vec::new();
    for (at, opening) in text.match_indices("-----BEGIN ") {
        let rest = &text[at + opening.len()..text.floor_char_boundary(at + LONGEST_PRIVATE_KEY)];
        let mut parts = rest.splitn(3, "-----");
        let (Some(label), Some(body)) = (parts.next().filter(|it| it.contains("PRIVATE KEY")), parts.next())
        else {
            continue;
        };
        let (mut start, mut was_long) = (at + opening.len() + label.len() + "-----".len(), false);
        for line in body.split_inclusive('\n') {
            let runs = line.split(|it| !is_base64(it));
            let is_long = runs.clone().any(|run| run.len() >= 20);
            let is_key_line = is_long || (was_long && parts.clone().next().is_some());
            let mut runs = runs.filter(|run| is_key_line && run.len() >= 4 && !line.contains(MARKER_OPENING));
            if let Some(first) = runs.next() {
                let offset = |run: &str| start + run.as_ptr().addr() - line.as_ptr().addr();
                let last = runs.next_back().unwrap_or(first);
                found.push(Secret { range: offset(first)..offset(last) + last.len(), kind: PRIVATE_KEY });
            }
            (start, was_long) = (start + line.len(), is_long);
        }
    }
    found
}
