//! Plays a model that answers at once, and prints the microseconds from each answer to the next request.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

use crate::Result;

const TURNS: usize = 30;

/// The project has the files `d0/f0.txt` and on. Each call differs, or the task would be stopped as a loop.
fn call(kind: &str, turn: usize) -> Result<Value> {
    let path = format!("d{turn}/f0.txt");
    let (name, arguments) = match kind {
        "read" => ("read_file", json!({"path": path})),
        "edit" => ("edit_file", json!({"path": path, "old_text": "first", "new_text": "first."})),
        "bash" => ("bash", json!({"command": format!("true {turn}")})),
        "bash-write" => ("bash", json!({"command": format!("echo >> {path}")})),
        _ => return Err("KIND is read, edit, bash or bash-write".into()),
    };
    Ok(json!({"tool_calls": [{"function": {"name": name, "arguments": arguments}}]}))
}

pub fn start(purlin: &str, command: &[&str]) -> Result<(TcpListener, Child)> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let task = Command::new(purlin)
        .args(["--yes", "--model", "ollama:instant"])
        .args(command)
        .env("OLLAMA_HOST", listener.local_addr()?.to_string())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    Ok((listener, task))
}

pub fn print_first_request(purlin: &str, task: &str) -> Result<()> {
    let (listener, mut task) = start(purlin, &["run", task])?;
    println!("{}", read_request(&listener.accept()?.0)?);
    Ok(task.kill().and_then(|()| task.wait()).map(drop)?)
}

pub fn measure(purlin: &str, kind: &str) -> Result<()> {
    let (listener, mut task) = start(purlin, &["run", "see to it"])?;
    let mut answered: Option<Instant> = None;
    for turn in 0..=TURNS {
        let (connection, _) = listener.accept()?;
        let request = read_request(&connection)?;
        answered.iter().for_each(|answered| println!("{} 0", answered.elapsed().as_micros()));
        if request.contains("\"Error: ") {
            task.kill()?;
            return Err(format!("a call failed before turn {turn}").into());
        }
        let message = if turn < TURNS { call(kind, turn)? } else { json!({"content": "Done."}) };
        answered = Some(Instant::now());
        answer(&connection, &message)?;
    }
    if task.wait()?.success() { Ok(()) } else { Err("the task failed".into()) }
}

pub fn answer(mut connection: &TcpStream, message: &Value) -> Result<()> {
    let reply = json!({"message": message, "done": true, "done_reason": "stop"});
    Ok(connection.write_all(format!("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{reply}\n").as_bytes())?)
}

pub fn read_request(connection: &TcpStream) -> Result<String> {
    let mut reader = BufReader::new(connection);
    let head = (&mut reader).lines().map_while(std::result::Result::ok).take_while(|line| !line.is_empty());
    let length = head.filter_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).last();
    Ok(std::io::read_to_string(reader.take(length.ok_or("the request has no length")?))?)
}
