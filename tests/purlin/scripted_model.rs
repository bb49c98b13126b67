//! A model server on loopback that plays a script and keeps every request, for tests that must force what
//! a model does or see what it was sent. It speaks Ollama's format and OpenAI's.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

/// The one local model that the server lists as able to call tools.
pub const MODEL: &str = "scripted";
/// What the server counts for every turn.
pub const INPUT_TOKENS: u64 = 100;
pub const OUTPUT_TOKENS: u64 = 10;

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Ollama,
    OpenAi,
}

impl Format {
    pub const BOTH: [Self; 2] = [Self::Ollama, Self::OpenAi];
}

/// The answer to one chat request.
#[derive(Clone, Default)]
pub struct Turn {
    text: String,
    calls: Vec<(String, Value)>,
    ending: Ending,
}

#[derive(Clone, Default)]
enum Ending {
    #[default]
    Whole,
    OutOfTokens,
    BrokenOff,
    Stalled,
    Rejected(u16),
}

impl Turn {
    pub fn say(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    pub fn call(tool: &str, arguments: Value) -> Self {
        Self::default().and_call(tool, arguments)
    }

    /// An HTTP error in place of a reply.
    pub fn reject(status: u16, message: &str) -> Self {
        Self { ending: Ending::Rejected(status), ..Self::say(message) }
    }

    pub fn and_call(mut self, tool: &str, arguments: Value) -> Self {
        self.calls.push((tool.to_owned(), arguments));
        self
    }

    /// Ends with the finish reason `length`.
    pub fn out_of_tokens(self) -> Self {
        Self { ending: Ending::OutOfTokens, ..self }
    }

    /// Closes the connection in place of the final event.
    pub fn broken_off(self) -> Self {
        Self { ending: Ending::BrokenOff, ..self }
    }

    /// Stays silent in place of the final event, until the client hangs up.
    pub fn stalled(self) -> Self {
        Self { ending: Ending::Stalled, ..self }
    }

    fn finish_reason(&self) -> Option<&'static str> {
        match self.ending {
            Ending::Whole => Some("stop"),
            Ending::OutOfTokens => Some("length"),
            Ending::BrokenOff | Ending::Stalled | Ending::Rejected(_) => None,
        }
    }

    fn as_ollama_stream(&self) -> String {
        let words = self.text.split_inclusive(' ').map(|word| json!({"content": word}));
        let calls = self.calls.iter().map(
            |(name, arguments)| json!({"tool_calls": [{"function": {"name": name, "arguments": arguments}}]}),
        );
        let last = self.finish_reason().map(|reason| {
            json!({
                "model": MODEL, "done": true, "done_reason": reason,
                "prompt_eval_count": INPUT_TOKENS, "eval_count": OUTPUT_TOKENS,
            })
        });
        let chunks = words.chain(calls).map(|message| json!({"model": MODEL, "message": message}));
        chunks.chain(last).map(|chunk| format!("{chunk}\n")).collect()
    }

    fn as_openai_stream(&self, turn_number: usize) -> String {
        let mut deltas: Vec<_> =
            self.text.split_inclusive(' ').map(|word| json!({"content": word})).collect();
        for (index, (name, arguments)) in self.calls.iter().enumerate() {
            let id = format!("call_{turn_number}_{index}");
            deltas.push(json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name}}]}));
            for fragment in arguments.to_string().split_inclusive(':') {
                deltas.push(json!({"tool_calls": [{"index": index, "function": {"arguments": fragment}}]}));
            }
        }
        let mut events: Vec<_> = deltas
            .iter()
            .map(|delta| json!({"model": MODEL, "choices": [{"delta": delta}]}).to_string())
            .collect();
        if let Some(reason) = self.finish_reason() {
            let reason = if reason == "stop" && !self.calls.is_empty() { "tool_calls" } else { reason };
            let usage = json!({"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS});
            events.push(json!({"choices": [{"delta": {}, "finish_reason": reason}]}).to_string());
            events.push(json!({"choices": [], "usage": usage}).to_string());
            events.push("[DONE]".to_owned());
        }
        events.iter().map(|event| format!("data: {event}\n\n")).collect()
    }
}

/// A request as the server received it.
#[derive(Clone, Debug)]
pub struct CapturedRequest {
    pub path: String,
    pub authorization: Option<String>,
    pub body: Value,
}

impl CapturedRequest {
    /// The names of the tools on offer, in order.
    pub fn offered_tools(&self) -> Vec<&str> {
        self.list("tools").filter_map(|tool| tool["function"]["name"].as_str()).collect()
    }

    /// The text of each message with this role: `system`, `user`, `assistant` or `tool`.
    pub fn messages_from(&self, role: &str) -> Vec<&str> {
        let messages = self.list("messages").filter(|message| message["role"] == role);
        messages.filter_map(|message| message["content"].as_str()).collect()
    }

    fn list(&self, member: &str) -> impl Iterator<Item = &Value> + use<'_> {
        self.body[member].as_array().into_iter().flatten()
    }

    fn read(connection: &TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::new(connection);
        let lines = (&mut reader).lines().map_while(Result::ok);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let header = |wanted: &str| {
            let mut headers = head.iter().filter_map(|line| line.split_once(": "));
            headers.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.to_owned())
        };
        let mut body = vec![0; header("content-length").and_then(|length| length.parse().ok()).unwrap_or(0)];
        reader.read_exact(&mut body)?;
        Ok(Self {
            path: head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default().to_owned(),
            authorization: header("authorization"),
            body: serde_json::from_slice(&body).unwrap_or_default(),
        })
    }
}

struct Script {
    turns: VecDeque<Turn>,
    requests: Vec<CapturedRequest>,
}

/// Serves until the test process ends. A request past the end of the script gets an HTTP error.
pub struct ScriptedModel {
    address: SocketAddr,
    script: Arc<Mutex<Script>>,
}

impl ScriptedModel {
    pub fn start(turns: impl IntoIterator<Item = Turn>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a loopback port is free");
        let address = listener.local_addr().expect("a bound socket has an address");
        let script =
            Arc::new(Mutex::new(Script { turns: turns.into_iter().collect(), requests: Vec::new() }));
        let served = Arc::clone(&script);
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                // A client that hangs up early is the test's business, not the server's.
                let _ = answer(connection, &served);
            }
        });
        Self { address, script }
    }

    /// The value for `OLLAMA_HOST`.
    pub fn host(&self) -> String {
        self.address.to_string()
    }

    /// The value for `--model`. Ollama's also needs `OLLAMA_HOST` set to [`Self::host`].
    pub fn spec(&self, format: Format) -> String {
        match format {
            Format::Ollama => format!("ollama:{MODEL}"),
            Format::OpenAi => format!("oai:http://{}/v1#{MODEL}", self.address),
        }
    }

    /// The chat requests so far, oldest first.
    pub fn requests(&self) -> Vec<CapturedRequest> {
        self.script.lock().expect("the server has not panicked").requests.clone()
    }
}

fn answer(mut connection: TcpStream, script: &Mutex<Script>) -> io::Result<()> {
    let request = CapturedRequest::read(&connection)?;
    let format = match request.path.as_str() {
        "/api/chat" => Format::Ollama,
        "/v1/chat/completions" => Format::OpenAi,
        "/api/tags" => return respond(&mut connection, 200, &installed_models()),
        "/api/show" => return respond(&mut connection, 200, &model_details(&request.body["model"])),
        _ => return respond(&mut connection, 404, "no such page"),
    };
    let (turn, turn_number) = {
        let mut script = script.lock().expect("the test has not panicked");
        script.requests.push(request);
        let turn = script.turns.pop_front().unwrap_or_else(|| Turn::reject(400, "the script has ended"));
        (turn, script.requests.len())
    };
    let (status, body) = match (&turn.ending, format) {
        (Ending::Rejected(status), Format::Ollama) => (*status, json!({"error": turn.text}).to_string()),
        (Ending::Rejected(status), Format::OpenAi) => {
            (*status, json!({"error": {"message": turn.text}}).to_string())
        }
        (_, Format::Ollama) => (200, turn.as_ollama_stream()),
        (_, Format::OpenAi) => (200, turn.as_openai_stream(turn_number)),
    };
    respond(&mut connection, status, &body)?;
    if matches!(turn.ending, Ending::Stalled) {
        thread::spawn(move || io::copy(&mut connection, &mut io::sink()));
    }
    Ok(())
}

/// Two decoys come first, so that choosing a default takes more than picking the first.
fn installed_models() -> String {
    let in_the_cloud = json!({"name": "remote", "remote_host": "https://cloud.test"});
    json!({"models": [{"name": "no-tools"}, in_the_cloud, {"name": MODEL}]}).to_string()
}

fn model_details(model: &Value) -> String {
    let capabilities: &[&str] = if model == "no-tools" { &["completion"] } else { &["completion", "tools"] };
    json!({"capabilities": capabilities}).to_string()
}

fn respond(connection: &mut TcpStream, status: u16, body: &str) -> io::Result<()> {
    connection.write_all(format!("HTTP/1.1 {status} Scripted\r\nConnection: close\r\n\r\n{body}").as_bytes())
}
