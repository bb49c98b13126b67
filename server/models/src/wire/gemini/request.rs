//! The body of a request to `streamGenerateContent`. Gemini caches a repeated start unasked.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::wire::{Piece, alternating, instructions, unless_blank};
use crate::{Message, Request, ToolDefinition};

/// Gemini refuses a turn whose first call has no signature, and takes this for one that another model made.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Body<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    system_instruction: Option<Instructions>,
    contents: Vec<Content<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<[Tools<'a>; 1]>,
}

#[derive(Serialize)]
struct Instructions {
    parts: [Text<String>; 1],
}

#[derive(Serialize)]
struct Text<Words> {
    text: Words,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tools<'a> {
    function_declarations: Vec<Declaration<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Declaration<'a> {
    name: &'a str,
    description: &'a str,
    /// `parameters` would take only a subset of JSON Schema.
    parameters_json_schema: &'a Value,
}

#[derive(Serialize)]
struct Content<'a> {
    role: &'static str,
    parts: Vec<Piece<'a, Part<'a>>>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Part<'a> {
    Text(Text<&'a str>),
    Image {
        inline_data: Blob<'a>,
    },
    Call {
        function_call: Call<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        thought_signature: Option<&'static str>,
    },
    Response {
        function_response: Response<'a>,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Blob<'a> {
    mime_type: &'a str,
    data: &'a str,
}

#[derive(Serialize)]
struct Call<'a> {
    id: &'a str,
    name: &'a str,
    args: Map<String, Value>,
}

#[derive(Serialize)]
struct Response<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    name: &'a str,
    response: Output<'a>,
}

#[derive(Serialize)]
struct Output<'a> {
    output: &'a str,
}

impl<'a> Body<'a> {
    pub(crate) fn new(request: Request<'a>) -> Self {
        let system = Some(instructions(request.messages)).filter(|text| !text.is_empty());
        let declare = |ToolDefinition { name, description, parameters }: &'a ToolDefinition| Declaration {
            name,
            description,
            parameters_json_schema: parameters,
        };
        let tools = Tools { function_declarations: request.tools.iter().map(declare).collect() };
        let mut calls_have_ids = true;
        let turns = alternating(request.messages.iter().map(|message| parts(message, &mut calls_have_ids)));
        Self {
            system_instruction: system.map(|text| Instructions { parts: [Text { text }] }),
            contents: turns.into_iter().map(|(role, parts)| Content { role, parts }).collect(),
            tools: (!request.tools.is_empty()).then_some([tools]),
        }
    }
}

/// A response has an id only if its call had one, and older models give none.
fn parts<'a>(message: &'a Message, calls_have_ids: &mut bool) -> (&'static str, Vec<Piece<'a, Part<'a>>>) {
    let words = |text| unless_blank(text).map(|text| Part::Text(Text { text }));
    match message {
        Message::System(_) => ("user", Vec::new()),
        Message::User { text, images } => {
            let images = images.iter().map(|it| Blob { mime_type: &it.media_type, data: &it.base64 });
            let images = images.map(|inline_data| Part::Image { inline_data });
            ("user", images.chain(words(text)).map(Piece::Built).collect())
        }
        Message::Assistant { native: Some(native), .. } => {
            *calls_have_ids = native.parts.iter().any(|part| part["functionCall"]["id"].is_string());
            ("model", native.parts.iter().map(Piece::Native).collect())
        }
        Message::Assistant { text, tool_calls, .. } => {
            *calls_have_ids = true;
            let calls = tool_calls.iter().enumerate().map(|(position, call)| Part::Call {
                function_call: Call { id: &call.id, name: &call.name, args: call.replayable_arguments() },
                thought_signature: (position == 0).then_some(NO_SIGNATURE),
            });
            ("model", words(text).into_iter().chain(calls).map(Piece::Built).collect())
        }
        Message::ToolResult { call_id, tool_name, content } => {
            let id = calls_have_ids.then_some(call_id.as_str());
            let function_response = Response { id, name: tool_name, response: Output { output: content } };
            ("user", vec![Piece::Built(Part::Response { function_response })])
        }
    }
}
