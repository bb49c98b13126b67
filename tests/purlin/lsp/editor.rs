//! A small editor: it keeps buffers, applies workspace edits to them, and answers only when a test says so.

use std::collections::{BTreeMap, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};

use purlin_protocol::lsp_types::Url;
use serde_json::{Value, json};

use crate::sandbox::{PATIENCE, Sandbox};

pub struct Editor {
    process: Child,
    input: Option<ChildStdin>,
    output: Receiver<Value>,
    /// What has arrived and no test has asked for yet, oldest first.
    pub inbox: VecDeque<Value>,
    root: PathBuf,
    last_id: i64,
    /// Version and text, by URI.
    buffers: BTreeMap<String, (i64, String)>,
    pub capabilities: Value,
}

impl Editor {
    pub fn start(sandbox: &Sandbox) -> Self {
        Self::start_with(sandbox.command(), &sandbox.root(), json!({}))
    }

    pub fn start_with(command: Command, root: &Path, options: Value) -> Self {
        let mut editor = Self::launch(command, root);
        let params = json!({"rootUri": editor.uri(""), "capabilities": {}, "initializationOptions": options});
        editor.capabilities = editor.call("initialize", params)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    /// A server that has not been initialized.
    pub fn launch(mut command: Command, root: &Path) -> Self {
        let mut process = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(process.stdout.take().unwrap());
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            while read_message(&mut stdout).is_some_and(|message| sender.send(message).is_ok()) {}
        });
        Self {
            input: process.stdin.take(),
            process,
            output,
            inbox: VecDeque::new(),
            root: root.into(),
            last_id: 0,
            buffers: BTreeMap::new(),
            capabilities: Value::Null,
        }
    }

    pub fn uri(&self, path: &str) -> String {
        Url::from_file_path(self.root.join(path)).unwrap().into()
    }

    pub fn cursor(&self, path: &str, line: u32, character: u32) -> Value {
        json!({"textDocument": {"uri": self.uri(path)}, "position": {"line": line, "character": character}})
    }

    pub fn send_body(&mut self, body: &[u8]) {
        let header = format!("Content-Length: {}\r\n\r\n", body.len());
        self.input.as_mut().unwrap().write_all(&[header.as_bytes(), body].concat()).unwrap();
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.send_body(message.to_string().as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    /// Returns the request's id, without waiting.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        json!(self.last_id)
    }

    pub fn answer(&mut self, request: &Value, result: Value) {
        self.send(json!({"id": request["id"], "result": result}));
    }

    /// Answers as an editor does to a method that it has never heard of.
    pub fn decline(&mut self, request: &Value) {
        self.send(json!({"id": request["id"], "error": {"code": -32601, "message": "unknown method"}}));
    }

    /// The oldest message that matches. The others stay in the inbox.
    #[track_caller]
    pub fn take(&mut self, matches: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.inbox.iter().position(&matches) {
            return self.inbox.remove(index).unwrap();
        }
        loop {
            match self.output.recv_timeout(PATIENCE) {
                Ok(message) if matches(&message) => return message,
                Ok(message) => self.inbox.push_back(message),
                Err(error) => panic!("{error}, with this unread: {:#?}", self.inbox),
            }
        }
    }

    #[track_caller]
    pub fn expect(&mut self, method: &str) -> Value {
        self.take(|message| message["method"] == method)
    }

    #[track_caller]
    pub fn message(&mut self) -> String {
        self.expect("window/showMessage")["params"]["message"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn response(&mut self, id: &Value) -> Value {
        self.take(|message| message.get("method").is_none() && message["id"] == *id)
    }

    #[track_caller]
    pub fn result(&mut self, id: &Value) -> Value {
        let response = self.response(id);
        response.get("result").unwrap_or_else(|| panic!("no result in {response:#}")).clone()
    }

    #[track_caller]
    pub fn error(&mut self, id: &Value) -> Value {
        let response = self.response(id);
        response.get("error").unwrap_or_else(|| panic!("no error in {response:#}")).clone()
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let id = self.request(method, params);
        self.result(&id)
    }

    #[track_caller]
    pub fn fail(&mut self, method: &str, params: Value) -> Value {
        let id = self.request(method, params);
        self.error(&id)
    }

    pub fn execute(&mut self, command: &str, arguments: Value) -> Value {
        self.request("workspace/executeCommand", json!({"command": command, "arguments": arguments}))
    }

    pub fn open(&mut self, path: &str, text: &str) {
        self.open_uri(&self.uri(path), text);
    }

    pub fn open_uri(&mut self, uri: &str, text: &str) {
        self.buffers.insert(uri.to_owned(), (1, text.to_owned()));
        let document = json!({"uri": uri, "languageId": "go", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn close(&mut self, path: &str) {
        self.buffers.remove(&self.uri(path));
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(path)}}));
    }

    pub fn buffer(&self, path: &str) -> &str {
        &self.buffers[&self.uri(path)].1
    }

    pub fn insert(&mut self, path: &str, line: u32, character: u32, text: &str) {
        let position = json!({"line": line, "character": character});
        self.change(&self.uri(path), &json!({"start": position, "end": position}), text);
    }

    fn change(&mut self, uri: &str, range: &Value, new_text: &str) {
        let (version, text) = self.buffers.get_mut(uri).unwrap();
        text.replace_range(offset(text, &range["start"])..offset(text, &range["end"]), new_text);
        *version += 1;
        let document = json!({"uri": uri, "version": version});
        let changes = json!([{"range": range, "text": new_text}]);
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    }

    /// Applies one entry of `documentChanges`, opening its file if need be. Its version must be right.
    pub fn apply_to_document(&mut self, change: &Value) {
        let uri = change["textDocument"]["uri"].as_str().unwrap();
        assert_eq!(change["textDocument"]["version"].as_i64(), self.buffers.get(uri).map(|buffer| buffer.0));
        if !self.buffers.contains_key(uri) {
            self.open_uri(uri, &read_uri(uri));
        }
        for edit in change["edits"].as_array().unwrap().iter().rev() {
            self.change(uri, &edit["range"], edit["newText"].as_str().unwrap());
        }
    }

    pub fn apply(&mut self, edit: &Value) {
        for change in edit["documentChanges"].as_array().unwrap() {
            self.apply_to_document(change);
        }
    }

    /// Takes the next `workspace/applyEdit`. As in real editors, the reply leaves before the changes.
    #[track_caller]
    pub fn accept_edit(&mut self) {
        let request = self.expect("workspace/applyEdit");
        self.answer(&request, json!({"applied": true}));
        self.apply(&request["params"]["edit"]);
    }

    /// Takes the next `window/showDocument`, and returns its URI.
    #[track_caller]
    pub fn shown_uri(&mut self) -> String {
        let request = self.expect("window/showDocument");
        self.answer(&request, json!({"success": true}));
        request["params"]["uri"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn shown_document(&mut self) -> String {
        read_uri(&self.shown_uri())
    }

    /// Types in the prompt that is opened next, and saves it.
    #[track_caller]
    pub fn fill_in(&mut self, text: &str) {
        let uri = self.shown_uri();
        let rest = read_uri(&uri).split_once('\n').unwrap().1.to_owned();
        std::fs::write(Url::parse(&uri).unwrap().to_file_path().unwrap(), format!("{text}\n{rest}")).unwrap();
    }

    pub fn actions(&mut self, uri: &str, start: (u32, u32), end: (u32, u32), context: Value) -> Vec<Value> {
        let [start, end] =
            [start, end].map(|(line, character)| json!({"line": line, "character": character}));
        let params =
            json!({"textDocument": {"uri": uri}, "range": {"start": start, "end": end}, "context": context});
        serde_json::from_value(self.call("textDocument/codeAction", params)).unwrap()
    }

    pub fn actions_at(&mut self, uri: &str, cursor: (u32, u32)) -> Vec<Value> {
        self.actions(uri, cursor, cursor, json!({"diagnostics": []}))
    }

    /// Runs an action's command, and returns the request's id.
    #[track_caller]
    pub fn pick(&mut self, actions: &[Value], title: &str) -> Value {
        let action = actions.iter().find(|action| action["title"] == title);
        let command = &action.unwrap_or_else(|| panic!("no {title} in {actions:#?}"))["command"];
        self.execute(command["command"].as_str().unwrap(), command["arguments"].clone())
    }

    #[track_caller]
    pub fn choose(&mut self, uri: &str, cursor: (u32, u32), title: &str) -> Value {
        let actions = self.actions_at(uri, cursor);
        self.pick(&actions, title)
    }

    pub fn process_id(&self) -> u32 {
        self.process.id()
    }

    pub fn hang_up(&mut self) {
        self.input = None;
    }

    /// Waits for the server to end by itself, and returns its exit code.
    #[track_caller]
    pub fn wait_for_exit(&mut self) -> Option<i32> {
        loop {
            match self.output.recv_timeout(PATIENCE) {
                Ok(message) => self.inbox.push_back(message),
                Err(RecvTimeoutError::Disconnected) => return self.process.wait().unwrap().code(),
                Err(RecvTimeoutError::Timeout) => panic!("the server is still running"),
            }
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // A server that is left to end by itself removes its temporary files.
        self.hang_up();
        while self.output.recv_timeout(PATIENCE).is_ok() {}
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub fn read_uri(uri: &str) -> String {
    std::fs::read_to_string(Url::parse(uri).unwrap().to_file_path().unwrap()).unwrap()
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, character] = ["line", "character"].map(|field| position[field].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let before: Vec<u16> = text[start..].encode_utf16().take(character).collect();
    start + String::from_utf16(&before).unwrap().len()
}

fn read_message(stdout: &mut BufReader<ChildStdout>) -> Option<Value> {
    let mut header = String::new();
    stdout.read_line(&mut header).ok().filter(|&bytes| bytes > 0)?;
    let length = header.trim().strip_prefix("Content-Length: ").expect("only LSP on standard output");
    let mut body = vec![0; "\r\n".len() + length.parse::<usize>().unwrap()];
    stdout.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
