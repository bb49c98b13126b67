//! Preprocessor lines: what a macro is defined as, and which branches of a conditional are parsed.

use std::ops::Range;

use purlin_graph::facts::Span;
use purlin_graph::word_offsets;

use super::brackets::Brackets;
use super::tokens::{Lexed, Token};
use crate::c::vocabulary::looks_like_macro;

/// In lines, inside a macro's definition.
const LONGEST_COMMENT: usize = 50;

pub struct Directive<'t> {
    pub span: Span,
    /// Those after the `#`.
    pub tokens: Vec<Token<'t>>,
    /// How many tokens of code come before it.
    pub position: usize,
}

pub struct Definition<'a, 't> {
    pub name: Token<'t>,
    /// `None` for a macro without parentheses. A bare `...` is among them.
    pub parameters: Option<Vec<Token<'t>>>,
    pub is_variadic: bool,
    pub body: &'a [Token<'t>],
}

impl<'t> Directive<'t> {
    pub fn word(&self) -> &'t str {
        self.tokens.first().map_or("", |it| it.text)
    }

    pub fn definition(&self) -> Option<Definition<'_, 't>> {
        let [_, name, rest @ ..] = &self.tokens[..] else { return None };
        (self.word() == "define" && name.is_word()).then_some(())?;
        if !rest.first().is_some_and(|it| it.text == "(" && it.start == name.span().end) {
            return Some(Definition { name: *name, parameters: None, is_variadic: false, body: rest });
        }
        let close = rest.iter().position(|it| it.text == ")")?;
        let parameters = rest[1..close].split(|it| it.text == ",").filter_map(|it| it.first().copied());
        let is_variadic = rest[close - 1].text == "...";
        Some(Definition {
            name: *name,
            parameters: Some(parameters.collect()),
            is_variadic,
            body: &rest[close + 1..],
        })
    }
}

impl Definition<'_, '_> {
    /// The position of the parameter that a word of the body stands for.
    pub fn parameter(&self, word: &str) -> Option<usize> {
        let word = if word == "__VA_ARGS__" {
            "..."
        } else if word == "..." {
            ""
        } else {
            word
        };
        self.parameters.as_ref()?.iter().position(|it| it.text == word)
    }
}

/// The `#define` lines of a text, found without lexing the rest. One in a comment is among them.
pub fn definitions_in(text: &str) -> Vec<Directive<'_>> {
    let line_of = |word: usize| {
        let before = text[..word].trim_end_matches([' ', '\t']).strip_suffix('#')?;
        let goes_on = |end: &usize| {
            let line = &text[word..*end];
            line.trim_end_matches([' ', '\t', '\r']).ends_with('\\')
                || line.rsplit('\n').take(LONGEST_COMMENT).find_map(is_in_comment) == Some(true)
        };
        let mut ends = memchr::memchr_iter(b'\n', &text.as_bytes()[word..]).map(|it| word + it);
        Some(before.len()..ends.find(|it| !goes_on(it)).unwrap_or(text.len()))
    };
    let mut definitions: Vec<Directive<'_>> = Vec::new();
    for word in word_offsets(text, "define") {
        let line = definitions
            .last()
            .is_none_or(|last| last.span.end as usize <= word)
            .then(|| line_of(word))
            .flatten();
        definitions
            .extend(line.into_iter().flat_map(|it| Lexed::from(text, it).directives.into_iter().take(1)));
    }
    definitions
}

/// Whether a line ends inside a comment, if it opens or closes one.
fn is_in_comment(line: &str) -> Option<bool> {
    let (opened, closed) = (line.rfind("/*"), line.rfind("*/"));
    opened.or(closed).map(|_| opened > closed)
}

/// Parts the code into what is parsed and the branches that are left out. All branches of a conditional
/// are parsed if they can stand one after another. Else only the first is. `#if 0` may hold anything.
pub fn choose_branches<'t>(
    code: Vec<Token<'t>>,
    directives: &[Directive<'t>],
) -> (Vec<Token<'t>>, Vec<Vec<Token<'t>>>) {
    let mut is_left_out = vec![false; code.len()];
    let mut left_out = Vec::new();
    let mut open: Vec<Vec<(usize, bool)>> = Vec::new();
    for directive in directives {
        let is_dead = matches!(directive.tokens[..], [_, only] if only.text == "0");
        let branch = (directive.position, is_dead);
        match directive.word() {
            "if" | "ifdef" | "ifndef" => open.push(vec![branch]),
            "else" | "elif" | "elifdef" | "elifndef" => {
                open.last_mut().into_iter().for_each(|it| it.push(branch))
            }
            "endif" => {
                let starts = open.pop().filter(|it| it.len() > 1 || it[0].1).unwrap_or_default();
                let ends = starts.iter().skip(1).map(|it| it.0).chain([directive.position]);
                let branches: Vec<_> = starts.iter().zip(ends).map(|(it, end)| (it.0..end, it.1)).collect();
                let kept = |range: &Range<usize>, is_left_out: &[bool]| -> Vec<_> {
                    range.clone().filter(|it| !is_left_out[*it]).map(|it| code[it]).collect()
                };
                let live = || branches.iter().filter(|it| !it.1 && !it.0.is_empty());
                let first = live().next().map(|it| it.0.clone());
                let can_follow = live().all(|it| is_whole(&kept(&it.0, &is_left_out)));
                for (range, is_dead) in &branches {
                    let is_sketch = || code[range.clone()].iter().any(|it| it.text == "...");
                    let is_prose = *is_dead && (is_sketch() || !is_whole(&kept(range, &is_left_out)));
                    if is_prose || (!can_follow && Some(range) != first.as_ref()) {
                        left_out.push(kept(range, &is_left_out));
                        is_left_out[range.clone()].fill(true);
                    }
                }
            }
            _ => {}
        }
    }
    (code.iter().zip(is_left_out).filter(|it| !it.1).map(|it| *it.0).collect(), left_out)
}

/// Whether a branch is whole statements, declarations or items of a list.
fn is_whole(branch: &[Token<'_>]) -> bool {
    let brackets = Brackets::new(branch);
    let outermost: Vec<_> = brackets.outermost(0..branch.len()).collect();
    let is_stray = |it: &usize| {
        matches!(brackets.text(*it), "(" | "[" | "{" | ")" | "]" | "}") && brackets.after(*it) == it + 1
    };
    let ends_whole = match outermost[..] {
        [] => true,
        [.., last] if matches!(brackets.text(last), ";" | "{" | "," | ":") => true,
        [.., end, name, open] if brackets.text(open) == "(" && looks_like_macro(brackets.text(name)) => {
            matches!(brackets.text(end), ";" | "{" | "(")
        }
        [.., end, name] => matches!(brackets.text(end), ";" | "{") && looks_like_macro(brackets.text(name)),
        _ => false,
    };
    ends_whole && !outermost.iter().any(is_stray) && !matches!(brackets.text(0), "else" | "{" | ":")
}
