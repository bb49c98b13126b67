//! LSP's envelope: headers, a blank line, and a body of `Content-Length` bytes.

use std::io;

use serde::Serialize;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};

/// Room for the largest file that Purlin reads, even if every byte of it needs an escape.
pub const MAX_BODY_BYTES: u64 = 128 * 1024 * 1024;

const MAX_HEADER_BYTES: u64 = 4096;

/// What came next on the stream.
#[derive(Debug, PartialEq, Eq)]
pub enum Frame {
    Body(Vec<u8>),
    /// Something that was skipped, and why. The stream can still be read.
    Malformed(String),
    End,
}

pub async fn read(reader: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Frame> {
    let mut length = None;
    let mut has_headers = false;
    loop {
        let mut line = Vec::new();
        if (&mut *reader).take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).await? == 0 {
            return Ok(Frame::End);
        }
        let line = String::from_utf8_lossy(line.trim_ascii()).to_ascii_lowercase();
        if line.is_empty() && has_headers {
            break;
        }
        has_headers |= !line.is_empty();
        // Not only at the start: the body of a message without a length runs into the next header.
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse::<u64>().ok();
        }
    }
    let Some(length) = length else {
        return Ok(Frame::Malformed("a message has no valid Content-Length header".into()));
    };
    let mut rest = reader.take(length);
    if length > MAX_BODY_BYTES {
        tokio::io::copy_buf(&mut rest, &mut tokio::io::sink()).await?;
        let limit = MAX_BODY_BYTES >> 20;
        return Ok(Frame::Malformed(format!("a message has {length} bytes, and the limit is {limit} MiB")));
    }
    let mut body = Vec::new();
    rest.read_to_end(&mut body).await?;
    Ok(if rest.limit() == 0 { Frame::Body(body) } else { Frame::End })
}

pub async fn write(writer: &mut (impl AsyncWrite + Unpin), message: &impl Serialize) -> io::Result<()> {
    let body = serde_json::to_vec(message)?;
    let header = format!("Content-Length: {}\r\n\r\n", body.len());
    writer.write_all(&[header.as_bytes(), &body].concat()).await?;
    writer.flush().await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn reading_recovers_after_a_message_without_a_length() {
        let mut stream: &[u8] = b"Size: 2\r\n\r\n{}content-length: 2\r\nContent-Type: x\r\n\r\n[]\r\n";
        assert!(matches!(read(&mut stream).await.unwrap(), Frame::Malformed(_)));
        assert_eq!(read(&mut stream).await.unwrap(), Frame::Body(b"[]".to_vec()));
        assert_eq!(read(&mut stream).await.unwrap(), Frame::End);
    }

    #[tokio::test]
    async fn a_huge_length_is_refused_and_a_cut_body_is_the_end() {
        let mut huge: &[u8] = b"Content-Length: 99999999999999\r\n\r\n{}";
        assert!(matches!(read(&mut huge).await.unwrap(), Frame::Malformed(why) if why.contains("128 MiB")));
        let mut cut: &[u8] = b"Content-Length: 10\r\n\r\n{}";
        assert_eq!(read(&mut cut).await.unwrap(), Frame::End);
    }
}
