//! Every wire format, cut up and cut short at every byte.

mod generated;
mod streams;

use std::convert::Infallible;
use std::time::Duration;

use futures::{StreamExt, stream};
use serde_json::json;

use super::ollama::decoder::ChatDecoder;
use super::*;
use crate::stream::{Decoder, decode};
use crate::{FinishReason, ToolCall, Usage};

type CompletionDecoder = Events<completions::decoder::Chunks>;
type ResponseDecoder = Events<responses::decoder::Items>;
type MessageDecoder = Events<messages::decoder::Blocks>;
type GeminiDecoder = Events<gemini::decoder::Parts>;

const OLLAMA: &str = include_str!("samples/ollama.ndjson");
const OPENAI: &str = include_str!("samples/completions.sse");
const RESPONSES: &str = include_str!("samples/responses.sse");
const MESSAGES: &str = include_str!("samples/messages.sse");
const GEMINI: &str = include_str!("samples/gemini.sse");

/// What all the samples say.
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
        usage: Usage { input_tokens: 12, output_tokens: 5, cache_read_tokens: 8, cache_write_tokens: 0 },
        model: "m".to_owned(),
        ..Reply::default()
    }
}

/// Decodes the chunks, and checks that the text which was streamed is the text of the reply.
async fn read<Format: Decoder<Output = Reply> + Default>(
    chunks: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> Result<Reply, ModelError> {
    let chunks = stream::iter(chunks).map(Ok::<_, Infallible>);
    let mut streamed = String::new();
    let mut sink = |delta: Delta<'_>| {
        if let Delta::Text(text) = delta {
            streamed.push_str(text);
        }
    };
    let reply = decode(chunks, Format::default(), Duration::MAX, &mut sink)
        .await
        .map_err(|it| it.scrubbed(Some("k3y")))?;
    assert_eq!(streamed, reply.text);
    Ok(reply)
}

/// Returns what would be sent back as the server's own words.
async fn check_every_split<Format: Decoder<Output = Reply> + Default>(
    sample: &str,
    cache_read_tokens: u64,
) -> Value {
    let whole = read::<Format>([sample]).await.unwrap();
    let usage = Usage { cache_read_tokens, ..sample_reply().usage };
    assert_eq!(whole, Reply { native: whole.native.clone(), usage, ..sample_reply() });
    let variants = [
        sample.to_owned(),
        format!("\u{feff}{}", sample.replace('\n', "\r\n")),
        format!("\n\n{}", sample.trim_end()),
    ];
    for bytes in variants.iter().map(String::as_bytes) {
        for split in 0..bytes.len() {
            let reply = read::<Format>([&bytes[..split], &bytes[split..]]).await;
            assert_eq!(reply.unwrap(), whole, "split at {split}");
        }
        assert_eq!(read::<Format>(bytes.chunks(1)).await.unwrap(), whole);
    }
    whole.native.unwrap().parts.into()
}

/// `final_event` is the text at whose end the reply is first known to be whole.
async fn check_every_cut<Format: Decoder<Output = Reply> + Default>(sample: &str, final_event: &str) {
    for length in 0..sample.find(final_event).unwrap() + final_event.len() {
        let result = read::<Format>([&sample.as_bytes()[..length]]).await;
        assert!(matches!(result, Err(ModelError::Cut)), "cut at {length}: {result:?}");
    }
}

#[tokio::test]
async fn a_reply_is_the_same_wherever_its_bytes_are_split() {
    assert_eq!(check_every_split::<ChatDecoder>(OLLAMA, 0).await, json!(["hidden"]));
    assert_eq!(
        check_every_split::<CompletionDecoder>(OPENAI, 8).await,
        json!([{"reasoning_content": "hidden"}])
    );

    let items = check_every_split::<ResponseDecoder>(RESPONSES, 8).await;
    assert_eq!([&items[0]["encrypted_content"], &items[1]["phase"]], ["c2ln", "commentary"]);

    let blocks = check_every_split::<MessageDecoder>(MESSAGES, 8).await;
    assert_eq!(blocks[0], json!({"type": "thinking", "thinking": "hidden", "signature": "c2ln"}));
    assert_eq!([&blocks[1]["data"], &blocks[4]["input"]["command"]], ["c2VhbGVk", "ls"]);

    let parts = check_every_split::<GeminiDecoder>(GEMINI, 8).await;
    assert_eq!([&parts[1]["text"], &parts[2]["thoughtSignature"]], ["Größe 名前 🦀", "c2ln"]);
    assert_eq!(parts.as_array().unwrap().len(), 4);
}

#[tokio::test]
async fn openrouters_reasoning_is_put_together_and_its_bill_is_kept() {
    let details = [
        json!({"type": "reasoning.text", "index": 0, "text": "a", "signature": null}),
        json!({"type": "reasoning.text", "index": 0, "text": "b", "signature": "s"}),
        json!({"type": "reasoning.encrypted", "data": "x"}),
        json!({"type": "reasoning.encrypted", "data": "y"}),
    ];
    let chunks = details.iter().map(|it| json!({"choices": [{"delta": {"reasoning_details": [it]}}]}));
    let last = json!({"choices": [{"finish_reason": "stop"}], "usage": {"cost": 0.25}});

    let reply =
        read::<CompletionDecoder>(chunks.chain([last]).map(|it| format!("data: {it}\n\n"))).await.unwrap();

    let joined = json!({"type": "reasoning.text", "index": 0, "text": "ab", "signature": "s"});
    assert_eq!(reply.native.unwrap().parts, [json!({"reasoning_details": [joined, details[2], details[3]]})]);
    assert_eq!(reply.cost, Some(0.25));
}

#[tokio::test]
async fn a_stream_that_ends_early_is_an_error() {
    check_every_cut::<ChatDecoder>(OLLAMA, r#""eval_count":5}"#).await;
    check_every_cut::<CompletionDecoder>(OPENAI, r#""finish_reason":"tool_calls"}]}"#).await;
    check_every_cut::<ResponseDecoder>(RESPONSES, r#""output_tokens":5}}}"#).await;
    check_every_cut::<MessageDecoder>(MESSAGES, r#"{"type":"message_stop"}"#).await;
    check_every_cut::<GeminiDecoder>(GEMINI, r#""STOP"}]}"#).await;
}

#[tokio::test]
async fn the_finish_reason_shows_that_a_reply_is_whole_and_done_does_not() {
    let without_done = OPENAI.replace("data: [DONE]", "");
    assert_eq!(read::<CompletionDecoder>([without_done]).await.unwrap().usage, sample_reply().usage);
    let without_reason = OPENAI.replace(r#""finish_reason":"tool_calls""#, r#""finish_reason":null"#);
    assert!(matches!(read::<CompletionDecoder>([without_reason]).await, Err(ModelError::Cut)));
}

#[tokio::test]
async fn calls_in_a_reply_that_ran_out_of_tokens_are_not_ready_to_run() {
    let incomplete = RESPONSES.replace(".completed", ".incomplete");
    for reply in [
        read::<ChatDecoder>([OLLAMA.replace(r#""stop""#, r#""length""#)]).await,
        read::<CompletionDecoder>([OPENAI.replace(r#":"tool_calls""#, r#":"length""#)]).await,
        read::<ResponseDecoder>([incomplete.replace(r#"ls":null"#, r#"ls":{"reason":"max_output_tokens"}"#)])
            .await,
        read::<ResponseDecoder>([RESPONSES.replace(r#"{\"command\":\"ls\"}"#, "{")]).await,
        read::<MessageDecoder>([MESSAGES.replace(r#"n":"tool_use""#, r#"n":"max_tokens""#)]).await,
        read::<GeminiDecoder>([GEMINI.replace("STOP", "CONTINUATION")]).await,
    ] {
        let reply = reply.unwrap().completed(Request { messages: &[], tools: &[] }, "m");
        assert_eq!((reply.finish, reply.native), (FinishReason::Length, None));
    }
}

#[tokio::test]
async fn a_refusal_or_a_blocked_prompt_is_no_normal_ending() {
    let refused = read::<MessageDecoder>([MESSAGES.replace(r#"n":"tool_use""#, r#"n":"refusal""#)]).await;
    let blocked = read::<GeminiDecoder>([r#"data: {"promptFeedback":{"blockReason":"SAFETY"}}"#]).await;
    assert_eq!(
        [refused.unwrap().finish, blocked.unwrap().finish],
        ["refusal", "SAFETY"].map(|it| FinishReason::Other(it.into()))
    );
}

#[tokio::test]
async fn calls_with_no_index_or_the_same_one_stay_apart() {
    let fragments = [
        r#"{INDEX"id":"a","function":{"name":"grep","arguments":"{\"pattern\":"}}"#,
        r#"{INDEX"function":{"arguments":"\"é\"}"}}"#,
        r#"{INDEX"id":"b","function":{"name":"bash","arguments":"{\"command\":\"ls\"}"}}"#,
    ];
    for index in ["", r#""index":0,"#] {
        let delta = format!(r#"{{"tool_calls":[{}]}}"#, fragments.join(",").replace("INDEX", index));
        let event = format!(r#"data: {{"choices":[{{"delta":{delta},"finish_reason":"stop"}}]}}"#);
        assert_eq!(read::<CompletionDecoder>([event]).await.unwrap().tool_calls, sample_reply().tool_calls);
    }
}

#[tokio::test]
async fn an_error_in_mid_stream_is_reported_as_plain_text_without_the_key() {
    let with = |frame: &str| [frame.replace("ERROR", r#""message":"out of\n\u001bk3y""#)];
    for (result, is_lasting) in [
        (read::<ChatDecoder>([r#"{"error":"out of\n\u001bk3y"}"#]).await, false),
        (read::<CompletionDecoder>(with(r#"data: {"error":{ERROR,"code":402}}"#)).await, true),
        (
            read::<ResponseDecoder>(with(r#"data: {"type":"error","code":"invalid_prompt",ERROR}"#)).await,
            true,
        ),
        (read::<ResponseDecoder>(with(r#"data: {"type":"error","error":{ERROR}}"#)).await, false),
        (
            read::<ResponseDecoder>(with(r#"data: {"type":"response.failed","response":{"error":{ERROR}}}"#))
                .await,
            false,
        ),
        (
            read::<MessageDecoder>(with(
                r#"data: {"type":"error","error":{"type":"overloaded_error",ERROR}}"#,
            ))
            .await,
            false,
        ),
        (read::<GeminiDecoder>(with("{\n  \"error\": {\"code\": 503,\n ERROR}\n}\n")).await, false),
    ] {
        let Err(ModelError::Failed { message, retry }) = result else { panic!("{result:?}") };
        assert_eq!((message.as_str(), retry == Retry::Never), ("out of ***", is_lasting));
    }
}

#[tokio::test]
async fn a_web_page_is_not_taken_for_a_reply() {
    let page = ["<!doctype html>\n<p>Sign in</p>\n"];
    assert!(matches!(read::<ChatDecoder>(page).await, Err(ModelError::Malformed { .. })));
    assert!(matches!(read::<CompletionDecoder>(page).await, Err(ModelError::NoStream { .. })));
    assert!(matches!(read::<MessageDecoder>([r#"{"content": []}"#]).await, Err(ModelError::NoStream { .. })));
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
