//! A position in a sequence of blocks, each of any number of lines.
//!
//! It is a block and a line in that block, never a count from the start. So a frame lays out only what it
//! shows, and what is being read stays put when something above it grows or folds.

use std::ops::Range;
use std::rc::Rc;

use crate::input::Key;
use crate::text::Row;

type Position = (usize, usize);

#[derive(Debug, Default)]
pub(crate) struct Scroll {
    top: Position,
    /// The last block in sight.
    bottom: usize,
    /// Whether the end is in sight.
    is_at_end: bool,
    /// The end, once in sight, stays so.
    follows: bool,
    /// What the keys have asked for since the last frame, which alone knows the heights.
    lines_to_go: isize,
    to_reveal: Option<Range<usize>>,
    height: usize,
}

impl Scroll {
    pub(crate) fn following() -> Self {
        Self { is_at_end: true, follows: true, ..Self::default() }
    }

    /// Says whether `key` is a motion.
    pub(crate) fn key(&mut self, key: Key) -> bool {
        let page = self.height.saturating_sub(2).max(1) as isize;
        match key {
            Key::Up => self.lines_to_go -= 1,
            Key::Down => self.lines_to_go += 1,
            Key::Wheel(lines) => self.lines_to_go += lines,
            Key::PageUp => self.lines_to_go -= page,
            Key::PageDown => self.lines_to_go += page,
            Key::Top => self.jump(0),
            Key::Bottom => self.jump(usize::MAX),
            _ => return false,
        }
        true
    }

    /// Puts `block` at the top, or as near to it as the end allows.
    pub(crate) fn jump(&mut self, block: usize) {
        (self.top, self.is_at_end, self.lines_to_go, self.to_reveal) = ((block, 0), false, 0, None);
    }

    /// Moves no further than it takes to show `block`, or its start.
    pub(crate) fn reveal(&mut self, block: usize) {
        self.reveal_all(block..block + 1);
    }

    pub(crate) fn reveal_all(&mut self, blocks: Range<usize>) {
        (self.to_reveal, self.lines_to_go) = (Some(blocks), 0);
    }

    pub(crate) fn top(&self) -> usize {
        self.top.0
    }

    pub(crate) fn lines_above(&self, block: usize) -> Option<usize> {
        Some(self.top.1).filter(|lines| self.top.0 == block && *lines > 0)
    }

    pub(crate) fn bottom(&self) -> usize {
        self.bottom
    }

    pub(crate) fn is_at_end(&self) -> bool {
        self.is_at_end
    }

    /// The lines in sight, each with its block and its number there.
    pub(crate) fn window(
        &mut self,
        blocks: usize,
        height: usize,
        lines: &mut impl FnMut(usize) -> Rc<[Row]>,
    ) -> Vec<(Position, Row)> {
        let mut length = |block| lines(block).len();
        let end = back((blocks, 0), height, &mut length);
        let mut top = if self.follows && self.is_at_end { end } else { self.top.min(end) };
        if top < end {
            top.1 = top.1.min(length(top.0).saturating_sub(1));
        }
        if let Some(wanted) = self.to_reveal.take().filter(|wanted| wanted.end <= blocks) {
            top = top.max(back((wanted.end, 0), height, &mut length)).min((wanted.start, 0));
        }
        top = match std::mem::take(&mut self.lines_to_go) {
            lines @ ..0 => back(top, lines.unsigned_abs(), &mut length),
            lines => forward(top, lines.unsigned_abs(), blocks, &mut length).min(end),
        };
        (self.top, self.is_at_end, self.height) = (top, top == end, height);

        let (mut window, mut first) = (Vec::new(), top.1);
        for block in top.0..blocks {
            if window.len() == height {
                break;
            }
            let rows = lines(block);
            self.bottom = block;
            let numbered =
                rows.iter().enumerate().skip(std::mem::take(&mut first)).take(height - window.len());
            window.extend(numbered.map(|(line, row)| ((block, line), row.clone())));
        }
        window
    }
}

fn back(
    (mut block, mut line): Position,
    mut lines: usize,
    length: &mut impl FnMut(usize) -> usize,
) -> Position {
    while lines > line && block > 0 {
        (lines, block) = (lines - line, block - 1);
        line = length(block);
    }
    (block, line.saturating_sub(lines))
}

fn forward(
    (mut block, line): Position,
    lines: usize,
    blocks: usize,
    length: &mut impl FnMut(usize) -> usize,
) -> Position {
    let mut line = line + lines;
    while lines > 0
        && block < blocks
        && let Some(rest) = line.checked_sub(length(block))
    {
        (block, line) = (block + 1, rest);
    }
    (block, line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_moves_as_an_offset_into_all_the_lines_would() {
        let heights = [3, 0, 1, 7, 0, 2, 1];
        let all: Vec<_> =
            heights.iter().enumerate().flat_map(|(block, n)| (0..*n).map(move |it| (block, it))).collect();
        let (mut scroll, mut offset) = (Scroll::following(), all.len() - 4);
        for step in [0, -1, -3, -20, 2, 1, 1, 5, 40, -2] {
            scroll.key(Key::Wheel(step));
            offset = offset.saturating_add_signed(step).min(all.len() - 4);
            let window =
                scroll.window(heights.len(), 4, &mut |block| vec![Row::default(); heights[block]].into());
            assert_eq!(window.iter().map(|it| it.0).collect::<Vec<_>>(), all[offset..offset + 4], "{step}");
        }
    }

    #[test]
    fn only_the_blocks_in_sight_and_at_the_end_are_laid_out() {
        let (mut scroll, mut asked) = (Scroll::default(), std::collections::HashSet::new());
        scroll.jump(5000);
        scroll.window(10_000, 20, &mut |block| (asked.insert(block), [Row::default()]).1.into());
        assert_eq!(asked.len(), 40);
    }
}
