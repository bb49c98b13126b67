//! Runs outside programs, apart from the user's settings and keys.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU16, Ordering};

pub const PURLIN: &str = env!("CARGO_BIN_EXE_purlin");

/// A command that inherits nothing but `PATH`, with `home` as the user's home.
pub fn isolated(program: &str, home: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap_or_default())
        .env("HOME", home)
        .env("PURLIN_HOME", home.join("purlin"))
        // Nothing can listen on port 0, so a model that the user has running is never found.
        .env("OLLAMA_HOST", "127.0.0.1:0")
        .envs(
            ["ANTHROPIC", "OPENAI", "GOOGLE_GEMINI", "OPENROUTER"]
                .map(|it| (format!("{it}_BASE_URL"), "http://127.0.0.1:0")),
        )
        .env("PURLIN_KEYCHAIN", "off")
        .stdin(Stdio::null());
    command
}

/// What a finished program left behind.
#[derive(Debug)]
pub struct Outcome {
    pub exit_code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

#[track_caller]
pub fn run(command: &mut Command) -> Outcome {
    let Ok(output) = command.output() else { missing(command) };
    Outcome {
        exit_code: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// Runs a command that must succeed, and returns its standard output.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let Outcome { exit_code, stdout, stderr } = run(command);
    assert_eq!(exit_code, Some(0), "{command:?} failed:\n{stdout}\n{stderr}");
    stdout
}

#[track_caller]
pub fn missing(command: &Command) -> ! {
    panic!("cannot start {:?}; run these tests through tests/peers/run", command.get_program())
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "not all of {parts:?} in:\n{text}");
}

/// A server that a test has started, and that ends with it.
pub struct Daemon(pub std::process::Child);

impl Daemon {
    /// Returns once it listens on `port` of this machine.
    #[track_caller]
    pub fn start(command: &mut Command, port: u16) -> Self {
        let Ok(child) = command.stdout(Stdio::null()).spawn() else { missing(command) };
        let (daemon, listens) = (Self(child), || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
        assert!(
            crate::tmux::poll(std::time::Duration::from_secs(60), listens),
            "{command:?} does not listen"
        );
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = nix::sys::signal::kill(
            nix::unistd::Pid::from_raw(self.0.id().cast_signed()),
            nix::sys::signal::SIGTERM,
        );
        let _ = self.0.wait();
    }
}

/// It is below the ports that the system hands out, so no other test gets it before its server starts.
pub fn unused_port() -> u16 {
    static NEXT: AtomicU16 = AtomicU16::new(21_000);
    let mut ports = std::iter::repeat_with(|| NEXT.fetch_add(1, Ordering::Relaxed));
    ports.find(|port| std::net::TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

/// Go's build cache is shared by all tests, which makes gopls quick.
pub fn with_offline_go(mut command: Command) -> Command {
    command.envs([("GOPROXY", "off"), ("GOTOOLCHAIN", "local")]);
    command.env("GOCACHE", format!("{}/go-build", env!("CARGO_TARGET_TMPDIR")));
    command
}

/// A folder that `tests/peers/run` has installed something in.
pub fn installed(folder: &str) -> std::path::PathBuf {
    Path::new(&std::env::var_os("PURLIN_PEERS").expect("run these tests through tests/peers/run"))
        .join(folder)
}
