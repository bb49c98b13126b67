//! The brackets among some tokens, those of template arguments too.

use std::ops::Range;

use super::tokens::{Class, Token};

/// Tokens, and where each bracket closes.
pub struct Brackets<'a, 't> {
    pub tokens: &'a [Token<'t>],
    closers: Vec<u32>,
}

impl<'a, 't> Brackets<'a, 't> {
    /// Template arguments longer than this are taken for comparisons.
    const LONGEST_ANGLE: usize = 400;

    pub fn new(tokens: &'a [Token<'t>]) -> Self {
        let mut closers: Vec<_> = (0..tokens.len() as u32).collect();
        let mut open: Vec<usize> = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let opener = match token.text {
                "(" | "[" | "{" => {
                    open.push(index);
                    continue;
                }
                ")" => "(",
                "]" => "[",
                "}" => "{",
                _ => continue,
            };
            // A brace closes whatever was left open inside it.
            while opener == "{" && open.pop_if(|it| tokens[*it].text != "{").is_some() {}
            if let Some(start) = open.pop_if(|it| tokens[*it].text == opener) {
                closers[start] = index as u32;
            }
        }
        Self { tokens, closers }
    }

    /// Empty past the end.
    pub fn text(&self, index: usize) -> &'t str {
        self.tokens.get(index).map_or("", |it| it.text)
    }

    pub fn before(&self, index: usize) -> &'t str {
        self.text(index.wrapping_sub(1))
    }

    pub fn is(&self, index: usize, test: impl Fn(&Token<'t>) -> bool) -> bool {
        self.tokens.get(index).is_some_and(test)
    }

    /// The index after a token, or after all that it opens.
    pub fn after(&self, index: usize) -> usize {
        self.closers.get(index).map_or(index, |it| *it as usize) + 1
    }

    /// What stands between a bracket and its partner.
    pub fn inside(&self, open: usize) -> Range<usize> {
        open + 1..(self.after(open) - 1).max(open + 1)
    }

    pub fn opens(&self, index: usize, bracket: &str) -> bool {
        self.text(index) == bracket && self.after(index) > index + 1
    }

    /// The indexes in a range that no bracket inside it holds.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |it| Some(self.after(*it)))
            .take_while(move |it| *it < range.end)
    }

    /// The index after the template arguments that start here, if they can be that.
    pub fn after_angle(&self, open: usize) -> Option<usize> {
        let (mut depth, is_list) = (0, self.before(open) == "template");
        (self.text(open) == "<").then_some(())?;
        for index in self.outermost(open..self.tokens.len()).take(Self::LONGEST_ANGLE) {
            match self.text(index) {
                "<" if index == open
                    || self.is(index - 1, |it| it.class != Class::Number && it.text != ")") =>
                {
                    depth += 1
                }
                ">" if depth == 1 => return Some(index + 1),
                ">" => depth -= 1,
                ";" | ")" | "]" | "}" => return None,
                _ if is_list || depth > 1 => {}
                // Between types, these join traits such as `a<T>::value`.
                "&&" | "||"
                    if matches!(self.text(index + 1), ">" | "," | "...") || self.before(index) == ">" => {}
                "&&" | "||" | "?" if self.before(index - 1) == "::" => {}
                "&&" | "||" | "?" | "=" | "<<" | "->" => return None,
                _ => {}
            }
        }
        None
    }

    /// The ranges between the commas of a list. With `angles`, template arguments are kept whole.
    pub fn split(&self, range: Range<usize>, angles: bool) -> Vec<Range<usize>> {
        let (mut parts, mut start, mut at) = (Vec::new(), range.start, range.start);
        while at < range.end {
            if self.text(at) == "," {
                parts.push(start..at);
                start = at + 1;
            }
            let is_generic = angles
                && self.is(at.wrapping_sub(1), |it| it.class != Class::Number && it.class != Class::Mark);
            at = is_generic.then(|| self.after_angle(at)).flatten().unwrap_or_else(|| self.after(at));
        }
        parts.extend((!range.is_empty()).then_some(start.min(range.end)..range.end));
        parts
    }
}
