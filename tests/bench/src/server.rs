//! A running `purlin lsp`, asked one thing at a time.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::Result;

pub struct Server {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    last_id: u32,
}

impl Server {
    pub fn start(purlin: &str) -> Result<Self> {
        let mut process =
            Command::new(purlin).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = process.stdin.take().zip(process.stdout.take()).ok_or("no pipes")?;
        let mut server = Self { process, input, output: BufReader::new(output), last_id: 0 };
        server
            .ask("initialize", json!({"capabilities": {}, "initializationOptions": {"standalone": true}}))?;
        server.tell("initialized", json!({}))?;
        Ok(server)
    }

    pub fn tell(&mut self, method: &str, params: Value) -> Result<()> {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}))
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}))?;
        loop {
            let mut message = self.receive()?;
            if message["id"] == self.last_id && message["method"].is_null() {
                let result = message.get_mut("result").map(Value::take);
                return result.ok_or_else(|| format!("{method} {params}: {}", message["error"]).into());
            }
        }
    }

    pub fn peak_kibibytes(&self) -> Result<u64> {
        self.status("VmHWM")
    }

    /// One number of the process's status. Memory is in kibibytes.
    pub fn status(&self, field: &str) -> Result<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let value = status.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'));
        Ok(value.ok_or_else(|| format!("no {field}"))?.trim_end_matches("kB").trim().parse()?)
    }

    pub fn descriptors(&self) -> Result<usize> {
        Ok(fs::read_dir(format!("/proc/{}/fd", self.process.id()))?.count())
    }

    pub fn stop(self) -> Result<()> {
        let Self { mut process, input, .. } = self;
        drop(input);
        Ok(process.wait().map(drop)?)
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        let body = message.to_string();
        Ok(self.input.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?)
    }

    fn receive(&mut self) -> Result<Value> {
        let mut header = String::new();
        self.output.read_line(&mut header)?;
        self.output.read_line(&mut String::new())?;
        let mut body =
            vec![0; header.strip_prefix("Content-Length:").ok_or("the server ended")?.trim().parse()?];
        self.output.read_exact(&mut body)?;
        Ok(serde_json::from_slice(&body)?)
    }
}
