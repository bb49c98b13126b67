//! The branches of `#if`, and parsing a file so that all of them are read.
//!
//! Most files parse with every branch left in. The others are parsed once for each choice of branches.

use std::borrow::Cow;
use std::ops::Range;

use purlin_graph::word_offsets;
use tree_sitter::Tree;

use super::scanner;
use crate::syntax;

/// The branches that this many further parses do not reach are unknown.
const MAX_VARIANTS: usize = 12;
/// With more symbols than this, conditions are taken to be able to hold together.
const MAX_SYMBOLS: usize = 14;
const MAX_CONDITION_TOKENS: usize = 400;

/// A condition, and whether it must hold or fail.
pub type Test<'t> = (&'t str, bool);

pub struct Branch<'t> {
    pub range: Range<usize>,
    /// Its own condition and those of the branches before it, without those around it.
    pub tests: Vec<Test<'t>>,
    /// The first of the branches of which a build has at most one.
    group: usize,
    parent: Option<usize>,
}

#[derive(Default)]
pub struct Directives<'t> {
    lines: Vec<Range<usize>>,
    /// In the order of their starts.
    pub branches: Vec<Branch<'t>>,
}

impl<'t> Directives<'t> {
    pub fn of(text: &'t str) -> Self {
        let mut found = Self::default();
        if !text.contains('#') {
            return found;
        }
        let mut open: Vec<usize> = Vec::new();
        for (start, token) in scanner::tokens(text) {
            let Some(line) = token.strip_prefix('#').map(str::trim_start) else { continue };
            let end = start + token.len();
            found.lines.push(start..end);
            let (word, rest) = line.split_at(scanner::word_length(line));
            let closed = matches!(word, "elif" | "else" | "endif").then(|| open.pop()).flatten();
            if let Some(closed) = closed {
                found.branches[closed].range.end = start;
            }
            let (mut tests, group) = match (word, closed.map(|it| &found.branches[it])) {
                ("if", _) => (Vec::new(), found.branches.len()),
                ("elif" | "else", Some(last)) => {
                    (last.tests.iter().map(|it| (it.0, false)).collect(), last.group)
                }
                _ => continue,
            };
            tests.extend((word != "else").then_some((rest, true)));
            found.branches.push(Branch {
                range: end..text.len(),
                tests,
                group,
                parent: open.last().copied(),
            });
            open.push(found.branches.len() - 1);
        }
        found
    }

    /// What must hold for a build to have the code at this offset.
    pub fn tests_at(&self, offset: usize) -> Vec<Test<'t>> {
        let last = self.branches.partition_point(|it| it.range.start <= offset).checked_sub(1);
        let around = self.lineage(last).map(|it| &self.branches[it]).filter(|it| it.range.contains(&offset));
        around.flat_map(|it| it.tests.iter().copied()).collect()
    }

    fn lineage(&self, branch: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(branch, |it| self.branches[*it].parent)
    }

    /// Which branches one build has that has as many of `wanted` as it can. The first of them it has even
    /// if no build does.
    fn choose(&self, wanted: &[usize]) -> Vec<bool> {
        let mut choices: Vec<Option<usize>> = vec![None; self.branches.len()];
        let mut held: Vec<Test<'t>> = Vec::new();
        for branch in wanted.iter().copied().chain(0..self.branches.len()) {
            let path = || self.lineage(Some(branch));
            let tests: Vec<_> = path().flat_map(|it| self.branches[it].tests.iter().copied()).collect();
            let is_related = |old: &&Test<'t>| {
                let mut symbols = scanner::tokens(old.0).map(|it| it.1).filter(|it| scanner::is_word(it));
                symbols.any(|symbol| tests.iter().any(|it| it.0.contains(symbol)))
            };
            let is_possible = || {
                tests.iter().all(|it| held.contains(it))
                    || can_hold(&held.iter().filter(is_related).chain(&tests).copied().collect::<Vec<_>>())
            };
            let is_free = path().all(|it| choices[self.branches[it].group].is_none_or(|chosen| chosen == it));
            if is_free && (wanted.first() == Some(&branch) || is_possible()) {
                path().for_each(|it| choices[self.branches[it].group] = Some(it));
                held.extend(tests.iter().filter(|it| !held.contains(it)).collect::<Vec<_>>());
            }
        }
        self.branches.iter().enumerate().map(|(index, it)| choices[it.group] == Some(index)).collect()
    }

    fn parse(&self, text: &str, is_kept: impl Fn(usize) -> bool) -> Result<Tree, String> {
        let grammar = tree_sitter_c_sharp::LANGUAGE.into();
        if self.lines.is_empty() {
            return syntax::parse(&grammar, text, None);
        }
        let mut bytes = text.as_bytes().to_vec();
        let dropped = self.branches.iter().enumerate().filter(|it| !is_kept(it.0)).map(|it| &it.1.range);
        for range in self.lines.iter().chain(dropped) {
            bytes[range.clone()].fill(b' ');
        }
        syntax::parse(&grammar, &String::from_utf8_lossy(&bytes), None)
    }
}

/// The grammar takes `async` and `await` for keywords everywhere, so where they are names they are respelled.
fn with_plain_names(text: &str) -> Cow<'_, str> {
    let is_name = |at: &usize| {
        let after = text[at + "async".len()..].trim_start();
        after.starts_with([',', ')', ';', '=', '.', '?', ':', '&', '|', '}', ']', '{'])
            || after.starts_with("!=")
    };
    let mut plain = Cow::Borrowed(text);
    for at in ["async", "await"].into_iter().flat_map(|it| word_offsets(text, it)).filter(is_name) {
        plain.to_mut().replace_range(at..=at, "_");
    }
    plain
}

/// A parse with other branches than the main one.
pub struct Variant {
    pub tree: Tree,
    /// The branches that no earlier parse has.
    pub fresh: Vec<Range<usize>>,
}

pub struct Parsed {
    pub main: Tree,
    pub variants: Vec<Variant>,
    /// The branches that the main parse lacks.
    pub left_out: Vec<Range<usize>>,
}

impl Parsed {
    pub fn new(text: &str) -> Result<Self, String> {
        let directives = Directives::of(text);
        let text = &*with_plain_names(text);
        let whole = directives.parse(text, |_| true)?;
        let mut parsed = Self { main: whole, variants: Vec::new(), left_out: Vec::new() };
        if !parsed.main.root_node().has_error() {
            return Ok(parsed);
        }
        let chosen = directives.choose(&[]);
        let mut unread: Vec<_> = (0..chosen.len()).filter(|it| !chosen[*it]).collect();
        let ranges = |of: &[usize]| of.iter().map(|it| directives.branches[*it].range.clone()).collect();
        if !unread.is_empty() {
            (parsed.main, parsed.left_out) = (directives.parse(text, |it| chosen[it])?, ranges(&unread));
        }
        while !unread.is_empty() && parsed.variants.len() < MAX_VARIANTS {
            let chosen = directives.choose(&unread);
            let fresh: Vec<_>;
            (fresh, unread) = unread.iter().partition(|it| chosen[**it]);
            parsed
                .variants
                .push(Variant { tree: directives.parse(text, |it| chosen[it])?, fresh: ranges(&fresh) });
        }
        Ok(parsed)
    }
}

/// Whether some build passes all these tests.
pub fn can_hold(tests: &[Test<'_>]) -> bool {
    can_hold_without(tests, None)
}

/// Whether every build that passes `given` passes `wanted`.
pub fn implies(given: &[Test<'_>], wanted: &[Test<'_>]) -> bool {
    wanted.iter().all(|it| given.contains(it)) || !can_hold_without(given, Some(wanted))
}

fn can_hold_without<'t>(passed: &[Test<'t>], failed: Option<&[Test<'t>]>) -> bool {
    let read = |tests: &[Test<'t>]| -> Vec<(Vec<&'t str>, bool)> {
        tests.iter().map(|it| (scanner::tokens(it.0).map(|it| it.1).collect(), it.1)).collect()
    };
    let (passed, failed) = (read(passed), failed.map(read));
    let all = || passed.iter().chain(failed.iter().flatten()).map(|it| &it.0);
    let mut symbols: Vec<_> = all().flatten().copied().filter(|it| scanner::is_word(it)).collect();
    symbols.sort_unstable();
    symbols.dedup();
    if symbols.len() > MAX_SYMBOLS || all().any(|it| it.len() > MAX_CONDITION_TOKENS) {
        return true;
    }
    (0..1u64 << symbols.len().saturating_sub(6)).any(|round| {
        let passes = |tests: &[(Vec<&str>, bool)]| {
            tests.iter().fold(u64::MAX, |all, (tokens, wanted)| {
                let value = Evaluation { tokens, symbols: &symbols, round }.either();
                all & if *wanted { value } else { !value }
            })
        };
        passes(&passed) & !failed.as_deref().map_or(0, passes) != 0
    })
}

/// Works a condition out for 64 builds at once, one to a bit.
struct Evaluation<'a> {
    tokens: &'a [&'a str],
    symbols: &'a [&'a str],
    /// Gives the symbols after the sixth.
    round: u64,
}

impl Evaluation<'_> {
    fn eat(&mut self, marks: &[&str]) -> bool {
        let is_next = self.tokens.starts_with(marks);
        self.tokens = &self.tokens[if is_next { marks.len() } else { 0 }..];
        is_next
    }

    fn either(&mut self) -> u64 {
        let value = self.both();
        if self.eat(&["|", "|"]) { value | self.either() } else { value }
    }

    fn both(&mut self) -> u64 {
        let mut value = self.operand();
        if self.eat(&["=", "="]) {
            value = !(value ^ self.operand());
        } else if self.eat(&["!", "="]) {
            value ^= self.operand();
        }
        if self.eat(&["&", "&"]) { value & self.both() } else { value }
    }

    fn operand(&mut self) -> u64 {
        let Some((first, rest)) = self.tokens.split_first() else { return u64::MAX };
        self.tokens = rest;
        match (*first, self.symbols.binary_search(first)) {
            ("!", _) => !self.operand(),
            ("(", _) => {
                let value = self.either();
                self.eat(&[")"]);
                value
            }
            ("false", _) => 0,
            ("true", _) | (_, Err(_)) => u64::MAX,
            (_, Ok(index @ ..6)) => u64::MAX / ((1 << (1 << index)) + 1),
            (_, Ok(index)) => (self.round >> (index - 6) & 1).wrapping_neg(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditions_are_compared_by_their_meaning() {
        assert!(can_hold(&[("A || B", true), ("A", false)]));
        assert!(!can_hold(&[("!(A || B) // remark", true), ("B == true", true)]));
        assert!(implies(&[("!(A || B || C || D || E || F || G || H)", true)], &[("!H && !A", true)]));
        assert!(!implies(&[("A || B || C || D || E || F || G || H", true)], &[("H", false)]));
    }
}
