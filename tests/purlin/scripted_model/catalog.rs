//! Everything that the server answers besides chat: its lists of models, downloads and embeddings.

use serde_json::{Value, json};

use super::{BAD_KEY, CapturedRequest};

/// `installed` are Ollama's tags. What a model can do is in its name: `no-tools`, `remote`, `vision`.
pub(super) fn answer(request: &CapturedRequest, installed: &mut Vec<String>) -> (u16, String) {
    let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
    let (model, credentials) =
        (request.body["model"].as_str().unwrap_or_default(), request.credentials.as_deref());
    let body = match path {
        _ if credentials.is_some_and(|it| it.ends_with(BAD_KEY)) => {
            return (401, format!("{BAD_KEY} is wrong"));
        }
        "/api/tags" => {
            let tag =
                |name: &String| json!({"name": name, "remote_host": name.contains("remote").then_some("x")});
            json!({"models": installed.iter().map(tag).collect::<Vec<_>>()})
        }
        "/api/show" => {
            let all = [
                ("completion", true),
                ("tools", !model.contains("no-tools")),
                ("vision", model.contains("vision")),
            ];
            json!({"capabilities": all.iter().filter(|it| it.1).map(|it| it.0).collect::<Vec<_>>()})
        }
        "/api/pull" if model.contains("absent") => {
            json!({"error": "pull model manifest: file does not exist"})
        }
        "/api/pull" => {
            installed.insert(0, model.to_owned());
            let layer =
                |done: u32| json!({"status": "pulling", "digest": "d", "total": 100, "completed": done});
            return (
                200,
                [layer(50), layer(100), json!({"status": "success"})].map(|it| format!("{it}\n")).concat(),
            );
        }
        "/v1/models" if credentials.is_some_and(|it| it.starts_with("x-api-key")) => anthropic_page(query),
        "/v1/models" => json!({"data": [{"id": "listed"}, {"id": "text-embedding-1"}]}),
        "/v1beta/models" => gemini_page(query),
        "/router/v1/models" => {
            let pricing = json!({"prompt": "0.001", "completion": "0.002"});
            let entry = |id: &str, takes: &str| json!({"id": id, "pricing": pricing, "supported_parameters": [takes]});
            json!({"data": [entry("maker/priced", "tools"), entry("maker/plain", "seed")]})
        }
        _ => return (404, "no such page".to_owned()),
    };
    (200, body.to_string())
}

/// All that this model knows is that a car is an automobile. OpenAI's items may come in any order.
pub(super) fn embeddings(texts: &[String], is_ollama: bool) -> Value {
    let vector =
        |text: &String| if text.contains("car") || text.contains("automobile") { [1, 0] } else { [0, 1] };
    let items = texts
        .iter()
        .enumerate()
        .rev()
        .map(|(index, text)| json!({"index": index, "embedding": vector(text)}));
    match is_ollama {
        true => json!({"embeddings": texts.iter().map(vector).collect::<Vec<_>>()}),
        false => json!({"data": items.collect::<Vec<_>>()}),
    }
}

fn anthropic_page(query: &str) -> Value {
    if query.contains("after_id=first") {
        return json!({"data": [{"id": "second"}, {"id": "gone", "lifecycle": "retired"}], "has_more": false});
    }
    json!({"data": [{"id": "first"}], "has_more": true, "last_id": "first"})
}

fn gemini_page(query: &str) -> Value {
    let model = |name: &str, method: &str| json!({"name": name, "supportedGenerationMethods": [method]});
    if query.contains("pageToken=a%2Bb") {
        return json!({"models": [model("models/second", "generateContent"), model("models/video", "predict")]});
    }
    json!({"models": [model("models/first", "generateContent")], "nextPageToken": "a+b"})
}
