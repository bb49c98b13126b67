//! The bounds on a client's message, whichever protocol it speaks.

use std::io;

use futures::{Stream, StreamExt};
use tokio::io::AsyncRead;
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead};

use crate::framing::MAX_BODY_BYTES;

/// A parsed value takes some hundred bytes however few spell it, so the size of a message does not bound its cost.
const MAX_VALUES: usize = 1_000_000;

/// Counts the items of lists and objects in JSON without parsing it.
pub(crate) fn check_values(json: &[u8]) -> Result<(), String> {
    if json.len() <= MAX_VALUES {
        return Ok(());
    }
    let (mut values, mut is_in_string, mut bytes) = (0, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => _ = bytes.next(),
            b',' | b'[' | b'{' if !is_in_string => values += 1,
            _ => {}
        }
        if values > MAX_VALUES {
            return Err(format!("a message has more than {MAX_VALUES} values, which is the limit"));
        }
    }
    Ok(())
}

/// The messages of a protocol that has one on each line. One that is out of bounds is an error.
pub(crate) fn lines(reader: impl AsyncRead) -> impl Stream<Item = io::Result<String>> {
    let codec = AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_BODY_BYTES as usize);
    FramedRead::new(reader, codec).map(|line| match line {
        Ok(line) => {
            check_values(&line).map_err(io::Error::other)?;
            // What is not UTF-8 is no JSON either, and each protocol has its own answer to that.
            Ok(String::from_utf8(line.into()).unwrap_or_else(|_| char::REPLACEMENT_CHARACTER.into()))
        }
        Err(AnyDelimiterCodecError::Io(error)) => Err(error),
        Err(AnyDelimiterCodecError::MaxChunkLengthExceeded) => {
            Err(io::Error::other(format!("a message is over the limit of {} MiB", MAX_BODY_BYTES >> 20)))
        }
    })
}
