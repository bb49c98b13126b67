//! What the server was sent.

use std::io::{self, BufRead, BufReader, Read};
use std::net::TcpStream;

use serde_json::Value;

/// A request as the server received it.
#[derive(Clone, Debug)]
pub struct CapturedRequest {
    pub path: String,
    /// From whichever header a vendor takes its key in, with that header's name.
    pub credentials: Option<String>,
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

    /// The user's messages, without what the planner has added to them.
    pub fn tasks(&self) -> Vec<&str> {
        self.messages_from("user").into_iter().filter_map(|it| it.split("\n\n<context>").next()).collect()
    }

    pub fn is_for(&self, start_of_task: &str) -> bool {
        self.tasks().first().is_some_and(|task| task.starts_with(start_of_task))
    }

    fn list(&self, member: &str) -> impl Iterator<Item = &Value> + use<'_> {
        self.body[member].as_array().into_iter().flatten()
    }

    pub(super) fn read(connection: &TcpStream) -> io::Result<Self> {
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
            credentials: ["authorization", "x-api-key", "x-goog-api-key"]
                .iter()
                .find_map(|name| Some(format!("{name}: {}", header(name)?))),
            body: serde_json::from_slice(&body).unwrap_or_default(),
        })
    }
}
