//! Telling a view's number from the start of a message, such as "2 things" or "32 tests fail".

use std::time::Duration;

use crate::input::{Key, NEXT_LETTER};

/// A slow hand is believed too, about a key that the view has no use for.
const SLOW_LETTER: Duration = Duration::from_millis(1500);

/// A view's digit that was pressed in an empty chat.
#[derive(Clone, Copy)]
pub(super) struct Digit {
    pub digit: char,
    pub pressed: Duration,
    /// It is the chat's own, and so has changed nothing.
    pub is_chats: bool,
}

impl Digit {
    /// The message that it turns out to start, if `key` goes on with one whatever the view would make of that.
    pub(super) fn followed_by(self, key: Key, now: Duration) -> Option<String> {
        let is_prompt = now.saturating_sub(self.pressed) < NEXT_LETTER;
        match key {
            Key::Enter if is_prompt || self.is_chats => Some(self.digit.to_string()),
            Key::Char('j' | '/') if !self.is_chats => None,
            Key::Char(next) if is_prompt || (self.is_chats && !matches!(next, '1'..='9' | '/' | '?')) => {
                Some(format!("{}{next}", self.digit))
            }
            _ => None,
        }
    }

    /// The same for a `key` that the view has not used.
    pub(super) fn followed_by_unused(self, key: Key, now: Duration) -> Option<String> {
        let Key::Char(next) = key else { return None };
        (now.saturating_sub(self.pressed) < SLOW_LETTER).then(|| format!("{}{next}", self.digit))
    }
}
