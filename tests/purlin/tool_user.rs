//! A user who calls tools, on one server that stays up between the calls.

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::lsp::editor::Editor;
use crate::sandbox::Sandbox;

pub struct ToolUser(pub Editor);

impl ToolUser {
    pub fn of(project: &Sandbox) -> Self {
        Self(Editor::start(project))
    }

    pub fn with(project: &Sandbox, command: Command) -> Self {
        Self(Editor::start_with(command, &project.root(), json!({})))
    }

    #[track_caller]
    pub fn report(&mut self, tool: &str, arguments: Value) -> Value {
        self.0.call("purlin/tool", json!({"name": tool, "arguments": arguments, "yes": true}))
    }

    /// The result of a call that must go well.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> String {
        let report = self.report(tool, arguments);
        assert!(report["failure"].is_null(), "{report}");
        report["result"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn sees(&mut self, tool: &str, arguments: Value, part: &str) -> String {
        having(self.call(tool, arguments), part)
    }

    /// For a call that has a result, and counts as failed.
    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value, part: &str) -> String {
        let report = self.report(tool, arguments);
        assert!(report["failure"].is_string(), "{report}");
        having(report["result"].as_str().unwrap().to_owned(), part)
    }

    #[track_caller]
    pub fn is_refused(&mut self, tool: &str, arguments: Value, part: &str) -> String {
        let error = self.0.fail("purlin/tool", json!({"name": tool, "arguments": arguments, "yes": true}));
        having(error["message"].as_str().unwrap().to_owned(), part)
    }

    /// The names in one list of the catalog.
    pub fn listed(&mut self, list: &str) -> Vec<String> {
        let catalog = self.0.call("purlin/capabilities", json!({}));
        catalog[list].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap().to_owned()).collect()
    }

    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "its test reads /proc"))]
    pub fn kill(mut self) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -9 {}", self.0.process_id())])
                .status()
                .unwrap()
                .success()
        );
        self.0.wait_for_exit();
    }
}

#[track_caller]
fn having(text: String, part: &str) -> String {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
    text
}

/// Waits until no process works in a folder of the sandbox. Only Linux says where each works.
#[track_caller]
pub fn assert_nothing_runs_in(project: &Sandbox) {
    let (started, folder) = (Instant::now(), project.root().parent().unwrap().to_owned());
    loop {
        let processes = std::fs::read_dir("/proc").unwrap().flatten().map(|it| it.path());
        let left: Vec<_> = processes
            .filter(|it| it.join("cwd").read_link().is_ok_and(|it| it.starts_with(&folder)))
            .collect();
        if left.is_empty() {
            return;
        }
        let lines = left.iter().map(|it| std::fs::read_to_string(it.join("cmdline")).unwrap_or_default());
        assert!(started.elapsed() < Duration::from_secs(20), "{:?}", lines.collect::<Vec<_>>());
        std::thread::yield_now();
    }
}

/// A web server on loopback, whose origin it returns. `answer` gets a whole request, and gives all after `HTTP/1.0 `.
pub fn serve(answer: impl Fn(&str) -> String + Send + Sync + 'static) -> String {
    use std::io::{BufRead, BufReader, Read, Write};
    let (listener, answer) =
        (std::net::TcpListener::bind("127.0.0.1:0").unwrap(), std::sync::Arc::new(answer));
    let origin = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for (stream, answer) in listener.incoming().flatten().zip(std::iter::repeat(answer)) {
            std::thread::spawn(move || {
                let mut reader = BufReader::new(&stream);
                let head: Vec<_> =
                    (&mut reader).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
                let length = head
                    .iter()
                    .find_map(|it| it.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
                let mut request = head.join("\n") + "\n\n";
                let _ = reader.take(length.unwrap_or(0)).read_to_string(&mut request);
                let _ = (!head.is_empty()).then(|| write!(&stream, "HTTP/1.0 {}", answer(&request)));
            });
        }
    });
    origin
}

/// What a request asks for.
pub fn path_of(request: &str) -> &str {
    request.split(' ').nth(1).unwrap()
}
