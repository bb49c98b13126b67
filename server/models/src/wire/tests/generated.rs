//! Every wire format, with replies that are made, split and spoilt at random.

use fastrand::Rng;

use super::streams::Turn;
use super::*;
use purlin_fuzzing::{cases, one_of};

const FORMATS: [Format; 5] =
    [Format::Ollama, Format::Completions, Format::Responses, Format::Messages, Format::Gemini];

async fn decoded(format: Format, chunks: Vec<&[u8]>) -> Result<Reply, String> {
    let reply = match format {
        Format::Ollama => read::<ChatDecoder>(chunks).await,
        Format::Completions => read::<CompletionDecoder>(chunks).await,
        Format::Responses => read::<ResponseDecoder>(chunks).await,
        Format::Messages => read::<MessageDecoder>(chunks).await,
        Format::Gemini => read::<GeminiDecoder>(chunks).await,
    };
    reply.map(|it| it.completed(Request { messages: &[], tools: &[] }, "m")).map_err(|it| it.to_string())
}

/// Checks that it comes to the same whole as in pieces.
async fn outcome(format: Format, bytes: &[u8], random: &mut Rng) -> Result<Reply, String> {
    let (mut chunks, mut rest) = (Vec::new(), bytes);
    while !rest.is_empty() {
        let longest = [2, 9, 200][random.usize(..3)];
        chunks.extend(rest.split_off(..random.usize(..=longest).min(rest.len())));
    }
    let whole = decoded(format, vec![bytes]).await;
    assert_eq!(decoded(format, chunks).await, whole, "{}", bytes.escape_ascii());
    whole
}

/// The calls that the gate would be given with arguments that it can read.
fn runnable(outcome: &Result<Reply, String>) -> Vec<&ToolCall> {
    let calls =
        outcome.iter().filter(|it| it.finish == FinishReason::ToolCalls).flat_map(|it| &it.tool_calls);
    calls.filter(|call| serde_json::from_str::<Value>(&call.arguments).is_ok()).collect()
}

fn turns() -> impl Iterator<Item = (Format, Turn, Rng)> {
    let turn = |(mut random, format)| (format, Turn::new(&mut random), random);
    cases(1000).zip(FORMATS.into_iter().cycle()).map(turn)
}

#[tokio::test]
async fn a_turn_arrives_as_it_was_sent_however_it_is_framed_and_split() {
    for (format, turn, mut random) in turns() {
        let bytes = turn.stream(format, &mut random).bytes(format, &mut random);
        let reply = outcome(format, &bytes, &mut random).await;
        let finish = if turn.calls.is_empty() { FinishReason::Stop } else { FinishReason::ToolCalls };
        let found = reply.map(|it| (it.text, it.tool_calls, it.finish));
        assert_eq!(found, Ok((turn.text, turn.calls, finish)), "{}", bytes.escape_ascii());
    }
}

#[tokio::test]
async fn a_stream_that_is_cut_off_runs_all_of_its_calls_or_none() {
    for (format, turn, mut random) in turns() {
        let bytes = turn.stream(format, &mut random).bytes(format, &mut random);
        let bytes = &bytes[..random.usize(..bytes.len())];
        let outcome = outcome(format, bytes, &mut random).await;
        let calls = runnable(&outcome);
        assert!(calls.is_empty() || calls.into_iter().eq(&turn.calls), "{}", bytes.escape_ascii());
    }
}

#[tokio::test]
async fn a_reply_that_stops_short_and_is_called_complete_runs_no_part_of_a_call() {
    for (format, turn, mut random) in turns() {
        let mut stream = turn.stream(format, &mut random);
        stream.content.truncate(random.usize(..=stream.content.len()));
        let bytes = stream.bytes(format, &mut random);
        let outcome = outcome(format, &bytes, &mut random).await;
        // A call of which only the name came is just like one that takes no arguments.
        let is_sound = |call: &ToolCall| turn.calls.contains(call) || call.arguments == "{}";
        assert!(runnable(&outcome).into_iter().all(is_sound), "{}", bytes.escape_ascii());
    }
}

/// Gives one member, at any depth, a value of another kind or size.
fn spoil(value: &mut Value, random: &mut Rng) {
    let inner = match value {
        Value::Object(members) if !members.is_empty() => random.choice(members.values_mut()),
        Value::Array(items) if !items.is_empty() => random.choice(items.iter_mut()),
        _ => None,
    };
    match inner.filter(|_| random.u8(..6) > 0) {
        Some(inner) => spoil(inner, random),
        None => {
            let others =
                ["null", "true", "-1", "18446744073709551615", "1e308", "\"\"", "\"{\"", "[]", "[[]]", "{}"];
            *value = one_of(random, &others).parse().unwrap();
        }
    }
}

#[tokio::test]
async fn a_spoilt_stream_gives_an_error_or_a_reply_no_larger_than_itself() {
    for (format, turn, mut random) in turns() {
        let mut stream = turn.stream(format, &mut random);
        stream.content.append(&mut stream.ending);
        let [one, other] = [(); 2].map(|()| random.usize(..stream.content.len()));
        match random.u8(..5) {
            0 => stream.content.swap(one, other),
            1 => stream.content[one] = stream.content[other].clone(),
            2 => {}
            _ => spoil(&mut stream.content[one], &mut random),
        }
        let mut bytes = stream.bytes(format, &mut random);
        while random.u8(..3) == 0 {
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
        }
        if let Ok(reply) = outcome(format, &bytes, &mut random).await {
            let calls = reply.tool_calls.iter().map(|call| call.name.len() + call.arguments.len());
            assert!(reply.text.len() + calls.sum::<usize>() <= bytes.len(), "{}", bytes.escape_ascii());
            let last = reply.tool_calls.last().filter(|_| reply.finish == FinishReason::ToolCalls);
            let parsed = last.map(|call| serde_json::from_str::<serde_json::Map<_, _>>(&call.arguments));
            assert!(!parsed.is_some_and(|it| it.is_err_and(|it| it.is_eof())), "{}", bytes.escape_ascii());
        }
    }
}

#[tokio::test]
async fn a_reply_that_goes_on_and_on_is_refused_for_its_size() {
    let call = ToolCall { id: "a".into(), name: "b".into(), arguments: r#"{"c":"X"}"#.into() };
    let turns =
        [Turn { text: "X".into(), calls: Vec::new() }, Turn { text: String::new(), calls: vec![call] }];
    let random = &mut Rng::with_seed(0);
    for (format, turn) in FORMATS.into_iter().flat_map(|format| turns.iter().map(move |it| (format, it))) {
        let mut stream = turn.stream(format, random);
        stream.ending.clear();
        let part = String::from_utf8(stream.bytes(format, random)).unwrap().replace('X', &"x".repeat(9000));
        let error = decoded(format, vec![part.as_bytes(); 1000]).await.unwrap_err();
        assert!(error.contains("reply is longer than 4 MiB"), "{format:?}: {error}");
    }
}
