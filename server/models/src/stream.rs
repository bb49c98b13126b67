//! Reads a streamed reply line by line, however the network has cut it up.

use std::pin::pin;
use std::time::Duration;

use futures::{Stream, StreamExt};

use crate::{ModelError, Sink};

/// Far beyond any real reply, framing included; it stops a server that never ends.
const MAX_STREAM_BYTES: usize = 128 * 1024 * 1024;
/// As JSON values, an event may take forty times its size in memory.
const MAX_EVENT_BYTES: usize = 4 << 20;

/// Builds an answer from the lines of one wire format.
pub(crate) trait Decoder {
    type Output;

    /// Takes one line, without its ending, and returns the answer if that line ends it.
    fn line(&mut self, line: &str, sink: &mut Sink<'_>) -> Result<Option<Self::Output>, ModelError>;

    /// The stream has closed before any line ended the answer.
    fn closed(&mut self, _sink: &mut Sink<'_>) -> Result<Self::Output, ModelError> {
        Err(ModelError::Cut)
    }
}

pub(crate) async fn within<Output>(
    patience: Duration,
    future: impl Future<Output = Output>,
) -> Result<Output, ModelError> {
    tokio::time::timeout(patience, future)
        .await
        .map_err(|_| ModelError::Stalled { seconds: patience.as_secs() })
}

pub(crate) async fn decode<Chunk: AsRef<[u8]>, Error, Reader: Decoder>(
    chunks: impl Stream<Item = Result<Chunk, Error>>,
    mut decoder: Reader,
    patience: Duration,
    sink: &mut Sink<'_>,
) -> Result<Reader::Output, ModelError> {
    let mut chunks = pin!(chunks);
    let mut line = Vec::new();
    let mut received = 0;
    while let Some(chunk) = within(patience, chunks.next()).await? {
        let chunk = chunk.map_err(|_| ModelError::Cut)?;
        received += chunk.as_ref().len();
        if received > MAX_STREAM_BYTES {
            return Err(ModelError::TooLarge { part: "stream", limit: MAX_STREAM_BYTES });
        }
        for piece in chunk.as_ref().split_inclusive(|byte| *byte == b'\n') {
            check_event_size(line.len() + piece.len())?;
            line.extend_from_slice(piece);
            if line.ends_with(b"\n") {
                if let Some(reply) = decoder.line(text_of(&line)?, sink)? {
                    return Ok(reply);
                }
                line.clear();
            }
        }
    }
    // What is left is either a last line without its newline or, if it cannot be read, part of one.
    let ending = text_of(&line).and_then(|line| match decoder.line(line, sink)? {
        Some(reply) => Ok(reply),
        None => decoder.closed(sink),
    });
    ending
        .map_err(|error| if matches!(error, ModelError::Malformed { .. }) { ModelError::Cut } else { error })
}

pub(crate) fn check_event_size(bytes: usize) -> Result<(), ModelError> {
    match bytes {
        ..=MAX_EVENT_BYTES => Ok(()),
        _ => Err(ModelError::TooLarge { part: "latest event", limit: MAX_EVENT_BYTES }),
    }
}

fn text_of(line: &[u8]) -> Result<&str, ModelError> {
    let text = str::from_utf8(line).map_err(|_| ModelError::malformed("it is not UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']))
}
