//! How much of a reply a decoder holds. The stream's own length says little, since most of that is framing.

use serde::Serialize;

use crate::ModelError;

/// About a million tokens, and the longest real replies have an eighth of that.
const MAX_REPLY_BYTES: usize = 4 << 20;
/// What a call or a block counts for besides its text, so that there cannot be very many.
const PART_BYTES: usize = 512;

#[derive(Default)]
pub(super) struct Size(usize);

impl Size {
    pub fn add_text(&mut self, text: &str) -> Result<(), ModelError> {
        self.add(text.len())
    }

    pub fn add_part(&mut self, part: &impl Serialize) -> Result<(), ModelError> {
        self.add(PART_BYTES + serde_json::to_vec(part).map_or(0, |it| it.len()))
    }

    fn add(&mut self, bytes: usize) -> Result<(), ModelError> {
        self.0 += bytes;
        match self.0 {
            ..=MAX_REPLY_BYTES => Ok(()),
            _ => Err(ModelError::TooLarge { part: "reply", limit: MAX_REPLY_BYTES }),
        }
    }
}
