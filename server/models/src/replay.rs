//! Making a conversation fit to send to one model, whichever models have spoken in it.

use std::collections::{HashSet, VecDeque};
use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3;

use crate::{Message, Native, Request, ToolCall};

/// The shortest of the vendors' limits.
const MAX_ID_BYTES: usize = 40;
const MAX_NAME_BYTES: usize = 64;

/// Which turns go back in their server's own words. The others are rebuilt from their text and calls.
pub(crate) struct Audience<'a> {
    pub model: &'a str,
    /// Whether a signature also covers all that came before it: instructions, tools and messages.
    pub binds_to_prefix: bool,
    /// The server has refused the reasoning in the messages before this one.
    pub refused_before: usize,
}

/// The messages to send, and a digest of the whole request.
pub(crate) fn prepare(request: Request<'_>, audience: &Audience<'_>) -> (Vec<Message>, String) {
    let (mut digest, mut ids, mut awaited) = (Xxh3::new(), HashSet::new(), VecDeque::new());
    let so_far = |digest: &Xxh3| format!("{:016x}", digest.finish());
    request.tools.hash(&mut digest);
    let mut messages = request.messages.to_vec();
    for (index, message) in messages.iter_mut().enumerate() {
        match message {
            Message::Assistant { tool_calls, native, .. } => {
                let is_valid = |native: &Native| {
                    native.model == audience.model
                        && index >= audience.refused_before
                        && (!audience.binds_to_prefix || native.prefix == so_far(&digest))
                };
                native.take_if(|native| !is_valid(native));
                for (position, call) in tool_calls.iter_mut().enumerate() {
                    let is_new = ids.insert(call.id.clone());
                    if native.is_none() {
                        make_acceptable(call, is_new, || format!("call_{index}_{position}_r"));
                    }
                }
                awaited = tool_calls.iter().map(|call| (call.id.clone(), call.name.clone())).collect();
            }
            // Results follow in the order of their calls.
            Message::ToolResult { call_id, tool_name, .. } => {
                if let Some(call) = awaited.pop_front() {
                    (*call_id, *tool_name) = call;
                }
            }
            Message::System(_) | Message::User { .. } => {}
        }
        if audience.binds_to_prefix {
            message.hash(&mut digest);
        }
    }
    (messages, so_far(&digest))
}

/// What one server wrote or let through, another refuses for ever after.
fn make_acceptable(call: &mut ToolCall, is_new: bool, fresh_id: impl Fn() -> String) {
    let is_plain = |text: &str, limit| {
        (1..=limit).contains(&text.len())
            && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it))
    };
    if !is_new || !is_plain(&call.id, MAX_ID_BYTES) {
        call.id = fresh_id();
    }
    if !is_plain(&call.name, MAX_NAME_BYTES) {
        "unknown_tool".clone_into(&mut call.name);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_and_names_that_a_vendor_would_refuse_are_replaced_in_calls_and_results_alike() {
        let turn = |id: &str, name: &str| {
            let call = ToolCall { id: id.into(), name: name.into(), arguments: "{}".into() };
            [
                Message::Assistant { text: String::new(), tool_calls: vec![call], native: None },
                Message::ToolResult { call_id: id.into(), tool_name: name.into(), content: String::new() },
            ]
        };
        let messages = [turn("a", "grep"), turn("a", "grep"), turn("functions.grep:0", "read file")].concat();
        let audience = Audience { model: "m", binds_to_prefix: false, refused_before: 0 };

        let (sent, _) = prepare(Request { messages: &messages, tools: &[] }, &audience);

        assert_eq!(
            sent,
            [turn("a", "grep"), turn("call_2_0_r", "grep"), turn("call_4_0_r", "unknown_tool")].concat()
        );
    }
}
