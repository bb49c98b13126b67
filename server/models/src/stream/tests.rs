//! Both wire formats, cut up and cut short at every byte.

use std::convert::Infallible;

use futures::stream;

use super::*;
use crate::ollama::ChatDecoder;
use crate::openai_compatible::CompletionDecoder;
use crate::{FinishReason, ToolCall, Usage};

const OLLAMA: &str = include_str!("samples/ollama.ndjson");
const OPENAI: &str = include_str!("samples/openai.sse");

/// What both samples say.
fn sample_reply() -> Reply {
    let call = |id: &str, name: &str, arguments: &str| ToolCall {
        id: id.to_owned(),
        name: name.to_owned(),
        arguments: arguments.to_owned(),
    };
    Reply {
        text: "Größe 名前 🦀".to_owned(),
        tool_calls: vec![call("a", "grep", r#"{"pattern":"é"}"#), call("b", "bash", r#"{"command":"ls"}"#)],
        finish: FinishReason::ToolCalls,
        usage: Usage { input_tokens: 12, output_tokens: 5 },
        model: "m".to_owned(),
    }
}

/// Decodes the chunks, and checks that the text which was streamed is the text of the reply.
async fn read<Format: Decoder + Default>(
    chunks: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> Result<Reply, ModelError> {
    let chunks = stream::iter(chunks).map(Ok::<_, Infallible>);
    let mut streamed = String::new();
    let reply = decode(chunks, Format::default(), Duration::MAX, &mut |text| streamed.push_str(text)).await?;
    assert_eq!(streamed, reply.text);
    Ok(reply)
}

async fn check_every_split<Format: Decoder + Default>(sample: &str) {
    let variants = [
        sample.to_owned(),
        format!("\u{feff}{}", sample.replace('\n', "\r\n")),
        format!("\n\n{}", sample.trim_end()),
    ];
    for bytes in variants.iter().map(String::as_bytes) {
        for split in 0..bytes.len() {
            let reply = read::<Format>([&bytes[..split], &bytes[split..]]).await;
            assert_eq!(reply.unwrap(), sample_reply(), "split at {split}");
        }
        assert_eq!(read::<Format>(bytes.chunks(1)).await.unwrap(), sample_reply());
    }
}

/// `final_event` is the text at whose end the reply is first known to be whole.
async fn check_every_cut<Format: Decoder + Default>(sample: &str, final_event: &str) {
    for length in 0..sample.find(final_event).unwrap() + final_event.len() {
        let result = read::<Format>([&sample.as_bytes()[..length]]).await;
        assert!(matches!(result, Err(ModelError::Cut)), "cut at {length}: {result:?}");
    }
}

#[tokio::test]
async fn a_reply_is_the_same_wherever_its_bytes_are_split() {
    check_every_split::<ChatDecoder>(OLLAMA).await;
    check_every_split::<CompletionDecoder>(OPENAI).await;
}

#[tokio::test]
async fn a_stream_that_ends_early_is_an_error() {
    check_every_cut::<ChatDecoder>(OLLAMA, r#""eval_count":5}"#).await;
    check_every_cut::<CompletionDecoder>(OPENAI, r#""finish_reason":"tool_calls"}]}"#).await;
}

#[tokio::test]
async fn the_finish_reason_shows_that_a_reply_is_whole_and_done_does_not() {
    let without_done = OPENAI.replace("data: [DONE]", "");
    assert_eq!(read::<CompletionDecoder>([without_done]).await.unwrap(), sample_reply());
    let without_reason = OPENAI.replace(r#""finish_reason":"tool_calls""#, r#""finish_reason":null"#);
    assert!(matches!(read::<CompletionDecoder>([without_reason]).await, Err(ModelError::Cut)));
}

#[tokio::test]
async fn calls_in_a_reply_that_ran_out_of_tokens_are_not_ready_to_run() {
    let ollama = read::<ChatDecoder>([OLLAMA.replace(r#""stop""#, r#""length""#)]).await;
    let openai = read::<CompletionDecoder>([OPENAI.replace(r#":"tool_calls""#, r#":"length""#)]).await;
    assert_eq!(
        [ollama.unwrap().finish, openai.unwrap().finish],
        [FinishReason::Length, FinishReason::Length]
    );
}

#[tokio::test]
async fn calls_without_an_index_stay_apart() {
    let fragments = [
        r#"{"id":"a","function":{"name":"grep","arguments":"{\"pattern\":"}}"#,
        r#"{"function":{"arguments":"\"é\"}"}}"#,
        r#"{"id":"b","function":{"name":"bash","arguments":"{\"command\":\"ls\"}"}}"#,
    ];
    let delta = format!(r#"{{"tool_calls":[{}]}}"#, fragments.join(","));
    let event = format!(r#"data: {{"choices":[{{"delta":{delta},"finish_reason":"stop"}}]}}"#);
    assert_eq!(read::<CompletionDecoder>([event]).await.unwrap().tool_calls, sample_reply().tool_calls);
}

#[tokio::test]
async fn an_error_in_mid_stream_is_reported_as_plain_text() {
    let ollama = read::<ChatDecoder>([r#"{"error":"out of\n\u001bmemory"}"#]).await;
    let openai = read::<CompletionDecoder>([r#"data: {"error":{"message":"out of\n\u001bmemory"}}"#]).await;
    for result in [ollama, openai] {
        assert!(
            matches!(&result, Err(ModelError::Failed { message }) if message == "out of memory"),
            "{result:?}"
        );
    }
}

#[tokio::test]
async fn a_web_page_is_not_taken_for_a_reply() {
    let page = ["<!doctype html>\n<p>Sign in</p>\n"];
    assert!(matches!(read::<ChatDecoder>(page).await, Err(ModelError::Malformed { .. })));
    assert!(matches!(read::<CompletionDecoder>(page).await, Err(ModelError::Malformed { .. })));
}

#[tokio::test]
async fn a_server_that_falls_silent_is_an_error() {
    let chunks = stream::iter([Ok::<_, Infallible>(&OLLAMA[..100])]).chain(stream::pending());
    let result = decode(chunks, ChatDecoder::default(), Duration::ZERO, &mut |_| {}).await;
    assert!(matches!(result, Err(ModelError::Stalled { .. })), "{result:?}");
}

#[tokio::test]
async fn a_stream_without_end_is_refused() {
    let megabyte = format!(": {}\n", "x".repeat(1 << 20));
    let result = read::<CompletionDecoder>(std::iter::repeat(&megabyte)).await;
    assert!(result.unwrap_err().to_string().contains("longer than 128 MiB"));
}
