//! A model server on loopback that plays a script and keeps every request, for tests that must force what
//! a model does or see what it was sent. It speaks all five wire formats.

mod catalog;
mod request;
mod streams;
mod turn;

use std::collections::VecDeque;
use std::io::{self, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

pub use request::CapturedRequest;
use serde_json::json;
use turn::Ending;
pub use turn::Turn;

/// The one local model that the server lists as able to call tools.
pub const MODEL: &str = "scripted";
/// The one key that the server refuses outside a script.
pub const BAD_KEY: &str = "not-the-right-key";
/// What the server counts for every turn. The hosted vendors' formats say that some came from a cache.
pub const INPUT_TOKENS: u64 = 100;
pub const CACHED_TOKENS: u64 = 40;
pub const OUTPUT_TOKENS: u64 = 10;
/// An answer is written in pieces of this size, which cut through lines and characters.
const PIECE_BYTES: usize = 37;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Ollama,
    OpenAi,
    Responses,
    Anthropic,
    Gemini,
}

impl Format {
    pub const BOTH: [Self; 2] = [Self::Ollama, Self::OpenAi];
    pub const ALL: [Self; 5] = [Self::Ollama, Self::OpenAi, Self::Responses, Self::Anthropic, Self::Gemini];
}

struct Script {
    turns: VecDeque<Turn>,
    requests: Vec<CapturedRequest>,
    installed: Vec<String>,
    embedded: Vec<String>,
}

impl Script {
    fn turn_for(&mut self, request: &CapturedRequest) -> Option<Turn> {
        let own = self.turns.iter().position(|turn| turn.task.as_ref().is_some_and(|it| request.is_for(it)));
        self.turns.remove(own.or_else(|| self.turns.iter().position(|turn| turn.task.is_none()))?)
    }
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
        let script = Script {
            turns: turns.into_iter().collect(),
            requests: Vec::new(),
            installed: Vec::new(),
            embedded: Vec::new(),
        };
        let script = Arc::new(Mutex::new(script));
        let served = Arc::clone(&script);
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                // A client that hangs up early is the test's business, not the server's.
                let _ = answer(connection, &served);
            }
        });
        // Two decoys come first, so that choosing a default takes more than picking the first.
        Self { address, script }.with_installed(&["no-tools", "remote", MODEL])
    }

    pub fn with_installed(self, tags: &[&str]) -> Self {
        self.script.lock().expect("the server has not panicked").installed =
            tags.iter().map(|it| it.to_string()).collect();
        self
    }

    /// Starts again with another script, and no requests.
    pub fn play(&self, turns: impl IntoIterator<Item = Turn>) {
        let mut script = self.script.lock().expect("the server has not panicked");
        (script.turns, script.requests) = (turns.into_iter().collect(), Vec::new());
    }

    /// The value for `OLLAMA_HOST`.
    pub fn host(&self) -> String {
        self.address.to_string()
    }

    /// The variables that put Ollama and every hosted vendor here.
    pub fn addresses(&self) -> [(&'static str, String); 5] {
        [
            ("OLLAMA_HOST", ""),
            ("ANTHROPIC_BASE_URL", ""),
            ("OPENAI_BASE_URL", "/v1"),
            ("GOOGLE_GEMINI_BASE_URL", ""),
            ("OPENROUTER_BASE_URL", "/router/v1"),
        ]
        .map(|(name, path)| (name, format!("http://{}{path}", self.address)))
    }

    /// The value for `--model`. All but the compatible server's need [`Self::addresses`] too.
    pub fn spec(&self, format: Format) -> String {
        match format {
            Format::Ollama => format!("ollama:{MODEL}"),
            Format::OpenAi => format!("oai:http://{}/v1#{MODEL}", self.address),
            Format::Responses => format!("openai:{MODEL}"),
            Format::Anthropic => format!("anthropic:{MODEL}"),
            Format::Gemini => format!("gemini:{MODEL}"),
        }
    }

    /// The texts that it has been asked to embed since the last call.
    pub fn take_embedded(&self) -> Vec<String> {
        std::mem::take(&mut self.script.lock().expect("the server has not panicked").embedded)
    }

    /// The chat requests so far, oldest first.
    pub fn requests(&self) -> Vec<CapturedRequest> {
        self.script.lock().expect("the server has not panicked").requests.clone()
    }
}

fn answer(mut connection: TcpStream, script: &Mutex<Script>) -> io::Result<()> {
    let request = CapturedRequest::read(&connection)?;
    let mut script = script.lock().expect("the test has not panicked");
    let format = match request.path.trim_start_matches("/router") {
        "/api/chat" => Format::Ollama,
        "/v1/chat/completions" => Format::OpenAi,
        "/v1/responses" => Format::Responses,
        "/v1/messages" | "/v1/messages?beta=true" => Format::Anthropic,
        path if path.starts_with("/v1beta/models/") && path.ends_with(":streamGenerateContent?alt=sse") => {
            Format::Gemini
        }
        "/api/embed" | "/v1/embeddings" => {
            let texts: Vec<String> = serde_json::from_value(request.body["input"].clone())?;
            let body = catalog::embeddings(&texts, request.path == "/api/embed");
            script.embedded.extend(texts);
            return respond(&mut connection, 200, "", &body.to_string());
        }
        _ => {
            let (status, body) = catalog::answer(&request, &mut script.installed);
            return respond(&mut connection, status, "", &body);
        }
    };
    let turn = script.turn_for(&request).unwrap_or_else(|| Turn::reject(400, "the script has ended"));
    script.requests.push(request);
    let (status, body) = match (&turn.ending, format) {
        (Ending::Rejected(status), Format::Ollama) => (*status, json!({"error": turn.text}).to_string()),
        (Ending::Rejected(status), _) => (*status, json!({"error": {"message": turn.text}}).to_string()),
        _ => (200, turn.stream(format, script.requests.len())),
    };
    thread::spawn(move || {
        turn.meeting.inspect(|meeting| _ = meeting.wait());
        respond(&mut connection, status, &turn.headers, &body)?;
        if matches!(turn.ending, Ending::Stalled) {
            io::copy(&mut connection, &mut io::sink())
        } else {
            Ok(0)
        }
    });
    Ok(())
}

fn respond(connection: &mut TcpStream, status: u16, headers: &str, body: &str) -> io::Result<()> {
    connection.set_nodelay(true)?;
    let response = format!("HTTP/1.1 {status} Scripted\r\nConnection: close\r\n{headers}\r\n{body}");
    response.as_bytes().chunks(PIECE_BYTES).try_for_each(|piece| connection.write_all(piece))
}
