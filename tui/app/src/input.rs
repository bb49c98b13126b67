//! What the terminal sends, as keys, pastes and news of itself.

use std::time::Duration;

use anstyle::RgbColor;
use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEventKind};
use ratatui::layout::Position;

use crate::theme::Background;

/// A key that follows another this soon belongs to the same word.
pub(crate) const NEXT_LETTER: Duration = Duration::from_millis(300);
const WHEEL_LINES: isize = 3;
/// `11;rgba:RRRR/GGGG/BBBB/AAAA`.
const LONGEST_REPORT: usize = 27;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Key {
    Char(char),
    Ctrl(char),
    Alt(char),
    Enter,
    /// Enter with Shift or Alt, or Ctrl+J.
    NewLine,
    Tab,
    BackTab,
    Esc,
    Backspace,
    Delete,
    Up,
    Down,
    Left,
    Right,
    Home,
    End,
    PageUp,
    PageDown,
    /// Ctrl+Home.
    Top,
    /// Ctrl+End.
    Bottom,
    Help,
    /// Lines, downwards.
    Wheel(isize),
    /// The left button, on this cell.
    Click(Position),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    Key(Key),
    Paste(String),
    Resized,
    Focused,
    Background(Background),
}

/// The answer to the question for the background comes among the keys. Picking it out there means that no
/// frame waits for it, and that nothing typed meanwhile is lost.
#[derive(Default)]
pub(crate) struct Decoder {
    report: Option<String>,
}

impl Decoder {
    pub(crate) fn decode(&mut self, event: Event) -> Option<Input> {
        Some(match event {
            Event::Key(event) if event.kind == KeyEventKind::Release => return None,
            Event::Key(event) => return self.unless_reported(key(event)?),
            Event::Mouse(event) if event.kind == MouseEventKind::ScrollUp => {
                Input::Key(Key::Wheel(-WHEEL_LINES))
            }
            Event::Mouse(event) if event.kind == MouseEventKind::ScrollDown => {
                Input::Key(Key::Wheel(WHEEL_LINES))
            }
            Event::Mouse(event) if event.kind == MouseEventKind::Down(MouseButton::Left) => {
                Input::Key(Key::Click(Position::new(event.column, event.row)))
            }
            // Terminals send a pasted line feed as a carriage return.
            Event::Paste(text) => Input::Paste(text.replace("\r\n", "\n").replace('\r', "\n")),
            Event::Resize(..) => Input::Resized,
            Event::FocusGained => Input::Focused,
            Event::Mouse(_) | Event::FocusLost => return None,
        })
    }

    fn unless_reported(&mut self, key: Key) -> Option<Input> {
        match (self.report.take(), key) {
            (_, Key::Alt(']')) => self.report = Some(String::new()),
            (Some(report), Key::Alt('\\') | Key::Ctrl('g')) => {
                return background(&report).map(Input::Background);
            }
            (Some(mut report), Key::Char(next))
                if report.len() < LONGEST_REPORT
                    && "11;".chars().nth(report.len()).is_none_or(|it| it == next) =>
            {
                report.push(next);
                self.report = Some(report);
            }
            _ => return Some(Input::Key(key)),
        }
        None
    }
}

fn background(report: &str) -> Option<Background> {
    let mut channels = report.split_once(':')?.1.split('/');
    let mut next = || u8::from_str_radix(channels.next()?.repeat(2).get(..2)?, 16).ok();
    Some(Background::of(RgbColor(next()?, next()?, next()?)))
}

fn key(KeyEvent { code, modifiers, .. }: KeyEvent) -> Option<Key> {
    let (ctrl, alt) = (modifiers.contains(KeyModifiers::CONTROL), modifiers.contains(KeyModifiers::ALT));
    Some(match code {
        // AltGr arrives as both.
        KeyCode::Char(character) if ctrl == alt => Key::Char(character),
        KeyCode::Char('j') if ctrl => Key::NewLine,
        KeyCode::Char('h') if ctrl => Key::Backspace,
        KeyCode::Char(character) if ctrl => Key::Ctrl(character),
        KeyCode::Char(character) => Key::Alt(character),
        KeyCode::Enter if modifiers.is_empty() => Key::Enter,
        KeyCode::Enter => Key::NewLine,
        KeyCode::Backspace if ctrl || alt => Key::Ctrl('w'),
        KeyCode::Up if ctrl || alt => Key::Ctrl('p'),
        KeyCode::Down if ctrl || alt => Key::Ctrl('n'),
        KeyCode::Left if ctrl || alt => Key::Alt('b'),
        KeyCode::Right if ctrl || alt => Key::Alt('f'),
        KeyCode::Home if ctrl => Key::Top,
        KeyCode::End if ctrl => Key::Bottom,
        KeyCode::Tab => Key::Tab,
        KeyCode::BackTab => Key::BackTab,
        KeyCode::Esc => Key::Esc,
        KeyCode::Backspace => Key::Backspace,
        KeyCode::Delete => Key::Delete,
        KeyCode::Up => Key::Up,
        KeyCode::Down => Key::Down,
        KeyCode::Left => Key::Left,
        KeyCode::Right => Key::Right,
        KeyCode::Home => Key::Home,
        KeyCode::End => Key::End,
        KeyCode::PageUp => Key::PageUp,
        KeyCode::PageDown => Key::PageDown,
        KeyCode::F(1) => Key::Help,
        _ => return None,
    })
}

impl Key {
    /// Where nothing can be typed, vi's letters move too.
    pub(crate) fn as_motion(self) -> Self {
        match self {
            Self::Char('h') => Self::Left,
            Self::Char('j') => Self::Down,
            Self::Char('k') => Self::Up,
            Self::Char('l') => Self::Right,
            Self::Home => Self::Top,
            Self::End | Self::Char('G') => Self::Bottom,
            other => other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_terminals_report_is_picked_out_of_the_typing_around_it() {
        let mut decoder = Decoder::default();
        let text = |text: &'static str| text.chars().map(Key::Char);
        let keys =
            text("a").chain([Key::Alt(']')]).chain(text("11;rgb:fdfd/f6f6/e3e3")).chain([Key::Alt('\\')]);
        let keys = keys.chain([Key::Alt(']')]).chain(text("11;rgb:1/1/2")).chain([
            Key::Ctrl('g'),
            Key::Alt(']'),
            Key::Char('b'),
        ]);
        let inputs: Vec<_> = keys.filter_map(|key| decoder.unless_reported(key)).collect();
        let [light, dark] = [Background::Light, Background::Dark].map(Input::Background);
        assert_eq!(inputs, [Input::Key(Key::Char('a')), light, dark, Input::Key(Key::Char('b'))]);
    }
}
