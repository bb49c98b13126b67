//! Server-sent events, which four of the formats are framed in.

use std::mem;

use serde::de::IgnoredAny;

use crate::error::ErrorBody;
use crate::stream::{Decoder, check_event_size};
use crate::{ModelError, Reply, Sink};

const MAX_STRAY_BYTES: usize = 16 << 10;

pub(super) trait EventDecoder {
    /// Takes an event's data, and returns the reply if that event ends it.
    fn event(&mut self, data: &str, sink: &mut Sink<'_>) -> Result<Option<Reply>, ModelError>;

    /// The stream has closed before any event ended the reply.
    fn closed(&mut self) -> Result<Reply, ModelError> {
        Err(ModelError::Cut)
    }
}

#[derive(Default)]
pub(super) struct Events<Inner> {
    inner: Inner,
    /// Of the event being read.
    data: String,
    /// JSON that is in no event. Gemini reports an error in mid-stream so.
    stray: String,
}

impl<Inner: EventDecoder> Decoder for Events<Inner> {
    type Output = Reply;

    fn line(&mut self, line: &str, sink: &mut Sink<'_>) -> Result<Option<Reply>, ModelError> {
        if !self.stray.is_empty() || line.starts_with(['{', '[', '<']) {
            self.stray.push_str(line);
            if let Ok(body) = serde_json::from_str::<ErrorBody>(&self.stray) {
                return Err(body.error.into());
            }
            let is_unfinished = serde_json::from_str::<IgnoredAny>(&self.stray).is_err_and(|it| it.is_eof());
            if !is_unfinished || self.stray.len() > MAX_STRAY_BYTES {
                return Err(ModelError::NoStream { start: mem::take(&mut self.stray) });
            }
        } else if let Some(data) = line.strip_prefix("data:") {
            check_event_size(self.data.len() + data.len())?;
            self.data.extend([data, "\n"]);
        } else if line.is_empty() {
            return match mem::take(&mut self.data).trim() {
                "" => Ok(None),
                "[DONE]" => self.inner.closed().map(Some),
                data => self.inner.event(data, sink),
            };
        }
        Ok(None)
    }

    fn closed(&mut self, sink: &mut Sink<'_>) -> Result<Reply, ModelError> {
        self.line("", sink)?.map_or_else(|| self.inner.closed(), Ok)
    }
}
