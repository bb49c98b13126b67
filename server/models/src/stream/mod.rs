//! Reads a streamed reply line by line, however the network has cut it up.

use std::pin::pin;
use std::time::Duration;

use futures::{Stream, StreamExt};

use crate::{ModelError, Reply, TextSink};

/// Far beyond any real reply, framing included; it stops a server that never ends.
const MAX_STREAM_BYTES: usize = 128 * 1024 * 1024;

/// Builds a reply from the lines of one wire format.
pub(crate) trait Decoder {
    /// Takes one line, without its ending, and returns the reply if that line ends it.
    fn line(&mut self, line: &str, on_text: &mut TextSink<'_>) -> Result<Option<Reply>, ModelError>;

    /// The stream has closed before any line ended the reply.
    fn closed(&mut self, _on_text: &mut TextSink<'_>) -> Result<Reply, ModelError> {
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

pub(crate) async fn decode<Chunk: AsRef<[u8]>, Error>(
    chunks: impl Stream<Item = Result<Chunk, Error>>,
    mut decoder: impl Decoder,
    patience: Duration,
    on_text: &mut TextSink<'_>,
) -> Result<Reply, ModelError> {
    let mut chunks = pin!(chunks);
    let mut line = Vec::new();
    let mut received = 0;
    while let Some(chunk) = within(patience, chunks.next()).await? {
        let chunk = chunk.map_err(|_| ModelError::Cut)?;
        received += chunk.as_ref().len();
        if received > MAX_STREAM_BYTES {
            return Err(ModelError::malformed(format!("it is longer than {} MiB", MAX_STREAM_BYTES >> 20)));
        }
        for piece in chunk.as_ref().split_inclusive(|byte| *byte == b'\n') {
            line.extend_from_slice(piece);
            if line.ends_with(b"\n") {
                if let Some(reply) = decoder.line(text_of(&line)?, on_text)? {
                    return Ok(reply);
                }
                line.clear();
            }
        }
    }
    // What is left is either a last line without its newline or, if it cannot be read, part of one.
    let ending = text_of(&line).and_then(|line| match decoder.line(line, on_text)? {
        Some(reply) => Ok(reply),
        None => decoder.closed(on_text),
    });
    ending
        .map_err(|error| if matches!(error, ModelError::Malformed { .. }) { ModelError::Cut } else { error })
}

fn text_of(line: &[u8]) -> Result<&str, ModelError> {
    let text = str::from_utf8(line).map_err(|_| ModelError::malformed("it is not UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']))
}

#[cfg(test)]
mod tests;
