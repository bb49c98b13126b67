//! Runs one shell command so that it can neither hang the run nor outlive it.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::Path;
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use purlin_config::Environment;
use tokio::process::Command;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

/// How much of a command's output is kept. Compilers and test runners end with what matters.
const KEPT_BYTES: usize = 24_000;

/// How long to go on reading once the group is gone: a daemon that left it may hold the pipe for ever.
const DRAIN_TIME: Duration = Duration::from_millis(500);

const PROVIDER_KEYS: [&str; 8] = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "OLLAMA_API_KEY",
    "OPENAI_API_KEY",
    "OPENROUTER_API_KEY",
    "PURLIN_OAI_API_KEY",
];

const NOBODY_IS_TYPING: [(&str, &str); 4] =
    [("PAGER", "cat"), ("GIT_PAGER", "cat"), ("GIT_EDITOR", "false"), ("GIT_TERMINAL_PROMPT", "0")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled,
    TimedOut(Duration),
    Cancelled,
}

impl std::fmt::Display for Ending {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Exited(code) => write!(formatter, "exit code {code}"),
            Self::Signalled => write!(formatter, "killed by a signal"),
            Self::TimedOut(limit) => {
                write!(formatter, "timed out after {limit:?}; PURLIN_BASH_TIMEOUT sets the limit in seconds")
            }
            Self::Cancelled => write!(formatter, "cancelled"),
        }
    }
}

/// How `command` ended, and its standard output and error in the order they were written.
pub(crate) async fn run(
    command: &str,
    folder: &Path,
    environment: &Environment,
    timeout: Duration,
    cancel: &CancellationToken,
) -> io::Result<(Ending, String)> {
    let (reader, writer) = io::pipe()?;
    let mut shell = Command::new("bash");
    shell
        .args(["-c", "--", command])
        .current_dir(folder)
        .env_clear()
        .envs(environment.iter().filter(|(name, _)| !PROVIDER_KEYS.contains(name)))
        .envs(NOBODY_IS_TYPING)
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .kill_on_drop(true);
    #[cfg(unix)]
    shell.process_group(0);
    let mut child = shell.spawn()?;
    // The builder holds our copies of the write end, which would keep the pipe from ever closing.
    drop(shell);

    let group = KillGroupOnDrop(child.id());
    let (tail, drained) = capture(reader);
    let ending = tokio::select! {
        status = child.wait() => status?.code().map_or(Ending::Signalled, Ending::Exited),
        () = tokio::time::sleep(timeout) => Ending::TimedOut(timeout),
        () = cancel.cancelled() => Ending::Cancelled,
    };
    drop(group);
    let _ = tokio::time::timeout(DRAIN_TIME, drained).await;
    let output = tail.lock().unwrap_or_else(PoisonError::into_inner).text();
    Ok((ending, output))
}

/// Reads on a thread of its own, which unlike a blocking task does not hold up the runtime's shutdown.
fn capture(mut reader: io::PipeReader) -> (Arc<Mutex<Tail>>, oneshot::Receiver<()>) {
    let tail = Arc::new(Mutex::new(Tail::default()));
    let (finished, drained) = oneshot::channel();
    let shared = Arc::downgrade(&tail);
    std::thread::spawn(move || {
        let mut chunk = [0; 8192];
        while let Ok(length @ 1..) = reader.read(&mut chunk)
            && let Some(tail) = shared.upgrade()
        {
            tail.lock().unwrap_or_else(PoisonError::into_inner).push(&chunk[..length]);
        }
        let _ = finished.send(());
    });
    (tail, drained)
}

#[derive(Default)]
struct Tail {
    kept: VecDeque<u8>,
    dropped: usize,
}

impl Tail {
    fn push(&mut self, bytes: &[u8]) {
        self.kept.extend(bytes);
        let excess = self.kept.len().saturating_sub(KEPT_BYTES);
        self.kept.drain(..excess);
        self.dropped += excess;
    }

    fn text(&mut self) -> String {
        let text = String::from_utf8_lossy(self.kept.make_contiguous());
        match self.dropped {
            0 => text.into_owned(),
            dropped => format!("[the first {dropped} bytes of output were dropped]\n{text}"),
        }
    }
}

/// Ends whatever the command left running, even if the run itself is dropped.
struct KillGroupOnDrop(Option<u32>);

impl Drop for KillGroupOnDrop {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(leader) = self.0.and_then(|id| i32::try_from(id).ok()) {
            // This fails only when the group is already empty.
            let _ = nix::sys::signal::killpg(nix::unistd::Pid::from_raw(leader), nix::sys::signal::SIGKILL);
        }
    }
}
