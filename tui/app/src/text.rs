//! Styled text, before it has met a theme or a width.
//!
//! A [`Piece`] can be made only by escaping its text, and nothing else reaches the screen. So what a file, a
//! command or a model says can never act on the terminal.

pub(crate) mod code;
pub mod diff;
mod escape;
pub(crate) mod markdown;
pub mod words;
mod wrap;

pub use escape::{plain, plain_line};
pub(crate) use wrap::{breaks, cells, width};

use crate::tokens::{Band, FAINT, Ink, PLAIN};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub ink: Ink,
    text: String,
}

impl Piece {
    pub fn new(ink: Ink, text: impl AsRef<str>) -> Self {
        Self { ink, text: plain_line(text.as_ref()) }
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

/// A line of a project's file, counted from 1. Line 0 is the file as a whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub path: String,
    pub line: u32,
}

/// A long list is cut where it is printed, and whole where it can be scrolled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shown {
    #[default]
    Always,
    InPrint,
    OnScreen,
}

/// One line, of any length.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    /// The gutter of its first line on the screen.
    lead: Vec<Piece>,
    /// The gutter of the others, just as wide.
    hang: Vec<Piece>,
    pieces: Vec<Piece>,
    /// The background from its end to the edge.
    pub(crate) fill: Band,
    /// Where Enter leads.
    pub(crate) place: Option<Place>,
    pub shown: Shown,
}

pub fn row(ink: Ink, text: impl AsRef<str>) -> Row {
    Row::default().then(ink, text)
}

/// A row for each line of `text`.
pub fn rows(ink: Ink, text: &str) -> Vec<Row> {
    text.lines().map(|line| row(ink, line)).collect()
}

impl Row {
    pub fn then(mut self, ink: Ink, text: impl AsRef<str>) -> Self {
        self.push(ink, text);
        self
    }

    pub(crate) fn push(&mut self, ink: Ink, text: impl AsRef<str>) {
        let piece = Piece::new(ink, text);
        match self.pieces.last_mut() {
            _ if piece.text.is_empty() => {}
            Some(last) if last.ink == ink => last.text += &piece.text,
            _ => self.pieces.push(piece),
        }
    }

    /// A quiet remark after two spaces, unless it is empty.
    pub(crate) fn aside(self, text: impl AsRef<str>) -> Self {
        if text.as_ref().is_empty() { self } else { self.then(PLAIN, "  ").then(FAINT, text) }
    }

    pub(crate) fn and(mut self, other: Self) -> Self {
        self.pieces.extend(other.lead.into_iter().chain(other.pieces));
        self
    }

    /// Puts `marker` in the gutter of the first line.
    pub(crate) fn marked(mut self, ink: Ink, marker: impl AsRef<str>) -> Self {
        let marker = Piece::new(ink, marker);
        self.hang.insert(0, Piece::new(PLAIN, " ".repeat(width(&marker.text))));
        self.lead.insert(0, marker);
        self
    }

    /// Puts `bar` in the gutter of every line.
    pub(crate) fn barred(mut self, ink: Ink, bar: &str) -> Self {
        self.hang.insert(0, Piece::new(ink, bar));
        self.lead.insert(0, Piece::new(ink, bar));
        self
    }

    /// Without the first part of its gutter.
    pub(crate) fn unmarked(mut self) -> Self {
        self.lead.drain(..self.lead.len().min(1));
        self.hang.drain(..self.hang.len().min(1));
        self
    }

    pub(crate) fn indented(self, columns: usize) -> Self {
        self.barred(PLAIN, &" ".repeat(columns))
    }

    /// Sets the background of all that it holds so far, except where a piece has its own.
    pub(crate) fn on(mut self, band: Band) -> Self {
        let pieces = self.lead.iter_mut().chain(&mut self.hang).chain(&mut self.pieces);
        for own in pieces.map(|piece| &mut piece.ink.band).chain([&mut self.fill]) {
            if *own == Band::None {
                *own = band;
            }
        }
        self
    }

    pub(crate) fn at(self, path: &str, line: u32) -> Self {
        Self { place: Some(Place { path: path.to_owned(), line }), ..self }
    }

    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.lead.iter().chain(&self.pieces)
    }

    pub(crate) fn width(&self) -> usize {
        self.pieces().map(|piece| width(&piece.text)).sum()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    pub(crate) fn text(&self) -> String {
        self.pieces().map(Piece::text).collect()
    }
}
