//! Runs a plan of independent nodes, and plays a slow model for it.

use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::Result;
use crate::turns::{answer, read_request, start};

/// Beside the project.
const FILE: &str = "../plan.json";
const THINKING: Duration = Duration::from_secs(1);

/// It fails unless every node is done, which for an edit takes a change.
pub fn run(purlin: &str, count: usize, mode: &str) -> Result<()> {
    let edits = mode == "edit";
    let task = if edits { "Add a file of notes on the router" } else { "Explain the router" };
    let nodes: Vec<_> =
        (0..count).map(|id| json!({"id": id.to_string(), "task": task, "mode": mode})).collect();
    std::fs::write(FILE, json!({"nodes": nodes}).to_string())?;
    let (listener, mut plan) = start(purlin, &["plan", "run", FILE, "--parallel", "8"])?;
    thread::spawn(move || {
        for connection in listener.incoming().flatten() {
            thread::spawn(move || take_turn(&connection, edits));
        }
    });
    if plan.wait()?.success() { Ok(()) } else { Err("the plan failed".into()) }
}

/// One call, and then a summary.
fn take_turn(connection: &TcpStream, edits: bool) -> Result<()> {
    let has_called = read_request(connection)?.contains(r#""role":"tool""#);
    let call = if edits {
        json!({"name": "write_file", "arguments": {"path": "notes.txt", "content": "Notes.\n"}})
    } else {
        json!({"name": "read_file", "arguments": {"path": "gin.go"}})
    };
    thread::sleep(THINKING);
    answer(
        connection,
        &if has_called { json!({"content": "Done."}) } else { json!({"tool_calls": [{"function": call}]}) },
    )
}
