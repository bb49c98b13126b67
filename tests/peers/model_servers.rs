//! Real Ollama and real llama-server on loopback, serving a tiny model.
//!
//! The model can only imitate, so the chat templates in `tiny_model/` show it example turns whenever
//! `rename_plan` is on offer. They leave out the system prompt and the text of tool results: with greedy
//! sampling, its answer then depends on the task alone, and rewording a prompt cannot break these tests.
//! The examples give their arguments in the order of the tool's schema, which llama-server enforces.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tempfile::TempDir;

use crate::program::{isolated, missing, succeed};

pub const MODEL: &str = "tiny";
const START_UP_LIMIT: Duration = Duration::from_secs(120);

/// A server that is stopped when this is dropped.
pub struct ModelServer {
    process: Child,
    pub address: SocketAddr,
    home: TempDir,
}

impl ModelServer {
    pub fn ollama() -> Self {
        let server = Self::start("ollama", "/api/version", |command, _, address| {
            command.arg("serve").env("OLLAMA_HOST", address.to_string()).env("OLLAMA_NO_CLOUD", "1");
        });
        let modelfile = include_str!("tiny_model/Modelfile")
            .replace("{weights}", &weights())
            .replace("{template}", &with_examples(include_str!("tiny_model/ollama.tmpl")));
        let path = write(server.home.path(), "Modelfile", &modelfile);
        succeed(server.ollama_client().args(["create", MODEL, "--file"]).arg(path));
        server
    }

    pub fn llama() -> Self {
        Self::start("llama-server", "/health", |command, home, address| {
            let template = write(home, "chat.jinja", &with_examples(include_str!("tiny_model/llama.jinja")));
            command
                .args(["--offline", "--host", "127.0.0.1", "--port", &address.port().to_string()])
                .args(["--alias", MODEL, "--ctx-size", "1024", "--parallel", "1", "--threads", "1"])
                .args(["--temp", "0", "--predict", "100", "--jinja", "--chat-template-file"])
                .arg(template)
                .arg("--model")
                .arg(weights());
        })
    }

    /// With the model `minilm`.
    pub fn ollama_with_embeddings() -> Self {
        Self::start("ollama", "/api/version", |command, _, address| {
            command.arg("serve").env("OLLAMA_HOST", address.to_string()).env("OLLAMA_NO_CLOUD", "1");
            command.env("OLLAMA_MODELS", installed("minilm/models"));
        })
    }

    pub fn llama_with_embeddings() -> Self {
        Self::start("llama-server", "/health", |command, _, address| {
            command.args(["--offline", "--host", "127.0.0.1", "--port", &address.port().to_string()]).args([
                "--embeddings",
                "--threads",
                "1",
                "--model",
                &installed("minilm/minilm.gguf"),
            ]);
        })
    }

    fn start(
        program: &str,
        health_path: &str,
        configure: impl FnOnce(&mut Command, &Path, SocketAddr),
    ) -> Self {
        let home = TempDir::new().expect("a temporary folder");
        let address =
            TcpListener::bind("127.0.0.1:0").and_then(|port| port.local_addr()).expect("a free port");
        let log = File::create(home.path().join("log")).expect("a log file");
        let mut command = isolated(program, home.path());
        command.stdout(log.try_clone().expect("a second handle")).stderr(log);
        configure(&mut command, home.path(), address);
        let Ok(process) = command.spawn() else { missing(&command) };
        let mut server = Self { process, address, home };

        // Neither server has a way to announce that it is ready.
        let started = Instant::now();
        while !server.answers(health_path).unwrap_or(false) {
            assert!(matches!(server.process.try_wait(), Ok(None)), "{program} exited while starting");
            assert!(started.elapsed() < START_UP_LIMIT, "{program} never became ready");
            thread::sleep(Duration::from_millis(100));
        }
        server
    }

    fn answers(&self, path: &str) -> io::Result<bool> {
        let mut connection = TcpStream::connect(self.address)?;
        connection.set_read_timeout(Some(START_UP_LIMIT))?;
        connection.write_all(format!("GET {path} HTTP/1.0\r\nHost: {}\r\n\r\n", self.address).as_bytes())?;
        let mut status = [0; "HTTP/1.0 200".len()];
        connection.read_exact(&mut status)?;
        Ok(status.ends_with(b"200"))
    }

    fn ollama_client(&self) -> Command {
        let mut command = isolated("ollama", self.home.path());
        command.env("OLLAMA_HOST", self.address.to_string());
        command
    }
}

impl Drop for ModelServer {
    fn drop(&mut self) {
        if thread::panicking() {
            let log = fs::read_to_string(self.home.path().join("log")).unwrap_or_default();
            eprintln!("The server's log:\n{log}");
        }
        // A kill would leave Ollama's model runner, a child process of its own, behind.
        if matches!(self.process.try_wait(), Ok(None)) {
            let _ = kill(Pid::from_raw(self.process.id().cast_signed()), Signal::SIGTERM);
            let _ = self.process.wait();
        }
    }
}

fn weights() -> String {
    installed("tiny-model/tiny.gguf")
}

fn installed(path: &str) -> String {
    std::env::var("PURLIN_PEERS").expect("tests/peers/run sets PURLIN_PEERS") + "/" + path
}

fn with_examples(template: &str) -> String {
    template.replace("EXAMPLES", include_str!("tiny_model/examples.txt"))
}

fn write(folder: &Path, name: &str, text: &str) -> PathBuf {
    let path = folder.join(name);
    fs::write(&path, text).expect("the folder is writable");
    path
}
