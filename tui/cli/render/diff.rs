//! A unified diff in colour, with the changed part of each rewritten line picked out.

use anstyle::Style;

use super::paint;
use crate::console::{BAD, GOOD, PLACE, STRONG};

pub fn diff(unified: &str) -> String {
    let lines: Vec<_> = unified.lines().collect();
    let mut painted = Vec::new();
    let mut rest = lines.as_slice();
    while let Some(first) = rest.first() {
        let removed = rest.iter().take_while(|line| line.starts_with('-')).count();
        let added = rest[removed..].iter().take_while(|line| line.starts_with('+')).count();
        let (block, after) = rest.split_at((removed + added).max(1));
        let (old, new) = block.split_at(removed);
        match block {
            [from, to] if from.starts_with("--- ") && to.starts_with("+++ ") => {
                painted.extend([paint(STRONG, from), paint(STRONG, to)]);
            }
            _ if removed + added == 0 => {
                painted.push(paint(if first.starts_with("@@") { PLACE } else { Style::new() }, first));
            }
            _ if removed == added => {
                painted.extend(old.iter().zip(new).map(|(line, other)| emphasise(BAD, line, other)));
                painted.extend(new.iter().zip(old).map(|(line, other)| emphasise(GOOD, line, other)));
            }
            _ => {
                painted.extend(old.iter().map(|line| paint(BAD, line)));
                painted.extend(new.iter().map(|line| paint(GOOD, line)));
            }
        }
        rest = after;
    }
    painted.into_iter().map(|line| line + "\n").collect()
}

/// Picks out what lies between the words that both lines start and end with.
fn emphasise(style: Style, line: &str, other: &str) -> String {
    let (ours, theirs) = (words(&line[1..]), words(&other[1..]));
    let same_start = ours.iter().zip(&theirs).take_while(|(left, right)| left == right).count();
    let endings = ours[same_start..].iter().rev().zip(theirs[same_start..].iter().rev());
    let end = ours.len() - endings.take_while(|(left, right)| left == right).count();
    paint(style, line[..1].to_owned() + &ours[..same_start].concat())
        + &paint(style.bold().underline(), ours[same_start..end].concat())
        + &paint(style, ours[end..].concat())
}

/// Names and numbers whole, and every other character on its own.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let name = text.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(text.len());
        let (word, rest) = text.split_at(name.max(first.len_utf8()));
        words.push(word);
        text = rest;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colour_changes_no_text_and_marks_the_renamed_word() {
        let unified = "--- a/a\n+++ b/a\n@@ -1,3 +1,2 @@\n-é.Status()\n+é.StatusCode()\n \n-gone\n";
        let painted = diff(unified);
        assert_eq!(anstream::adapter::strip_str(&painted).to_string(), unified);
        assert!(painted.contains(&paint(GOOD.bold().underline(), "StatusCode")));
    }
}
