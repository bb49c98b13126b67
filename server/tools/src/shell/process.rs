//! Runs one command so that it can neither hang the run nor outlive it.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::io::{self, Read};
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use purlin_config::Environment;
use purlin_text::tail;
use tokio::process::Child;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::ReadOnly;
use crate::Redactor;
use crate::child::{self, Leash};

/// How much of a command's output is kept. Compilers and test runners end with what matters.
const KEPT_BYTES: usize = 24_000;

/// More is captured, so that a secret which straddles the cut is still whole when it is looked for.
const CAPTURED_BYTES: usize = 2 * KEPT_BYTES;

/// How long to go on reading once the group is gone: a daemon that left it may hold the pipe for ever.
const DRAIN_TIME: Duration = Duration::from_millis(500);

const WATCH_INTERVAL: Duration = Duration::from_millis(250);
const WATCHED_BYTES: usize = 2000;

pub(crate) const NOBODY_IS_TYPING: [(&str, &str); 6] = [
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("GIT_EDITOR", "false"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("SSH_ASKPASS_REQUIRE", "never"),
    // A `git status` would otherwise rewrite the index.
    ("GIT_OPTIONAL_LOCKS", "0"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled,
    TimedOut(Duration),
    Cancelled,
}

impl Ending {
    pub fn code(self) -> Option<i32> {
        if let Self::Exited(code) = self { Some(code) } else { None }
    }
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

/// A program, with all that it runs under.
pub(crate) struct Job<'a> {
    /// The program and its arguments.
    pub words: &'a [String],
    pub folder: &'a Path,
    pub environment: &'a Environment,
    pub variables: &'a [(&'a str, String)],
    pub timeout: Duration,
    pub sandbox: Option<&'a ReadOnly>,
    /// Is shown the latest whole lines of the output, while it runs.
    pub watcher: &'a (dyn Fn(&str) + Sync),
}

impl Job<'_> {
    /// How it ended, and its standard output and error in the order they were written.
    pub async fn run(&self, redactor: &Redactor, cancel: &CancellationToken) -> io::Result<(Ending, String)> {
        let (reader, writer) = io::pipe()?;
        let (mut child, leash) = match self.sandbox {
            Some(sandbox) => sandbox.confine(|| self.start(writer)),
            None => self.start(writer),
        }?;
        let (tail, drained) = capture(reader);
        let ending = tokio::select! {
            status = child.wait() => status?.code().map_or(Ending::Signalled, Ending::Exited),
            () = tokio::time::sleep(self.timeout) => Ending::TimedOut(self.timeout),
            () = cancel.cancelled() => Ending::Cancelled,
            never = self.show_progress(&tail, redactor) => match never {},
        };
        drop(leash);
        let _ = tokio::time::timeout(DRAIN_TIME, drained).await;
        Ok((ending, tail.lock().text(redactor)))
    }

    /// A line that is not finished may hold half a secret, which could not be recognised.
    async fn show_progress(&self, output: &Mutex<Tail>, redactor: &Redactor) -> Infallible {
        let mut shown = String::new();
        loop {
            tokio::time::sleep(WATCH_INTERVAL).await;
            let text = output.lock().text(redactor);
            let latest = tail(&text[..text.rfind('\n').map_or(0, |end| end + 1)], WATCHED_BYTES);
            if latest != shown {
                (self.watcher)(latest);
                shown = latest.to_owned();
            }
        }
    }

    /// The builder goes at the end of this, and with it our copies of the pipe's write end.
    fn start(&self, output: io::PipeWriter) -> io::Result<(Child, Leash)> {
        let (program, arguments) = self.words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = child::command(program, self.folder, self.environment);
        command
            .args(arguments)
            .envs(NOBODY_IS_TYPING)
            .envs(self.variables.iter().cloned())
            .envs(self.sandbox.map(|sandbox| ("TMPDIR", sandbox.scratch.path())))
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(output);
        child::spawn(command)
    }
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
            tail.lock().push(&chunk[..length]);
        }
        let _ = finished.send(());
    });
    (tail, drained)
}

#[derive(Default)]
pub(crate) struct Tail {
    kept: VecDeque<u8>,
    dropped: usize,
}

impl Tail {
    pub fn push(&mut self, bytes: &[u8]) {
        self.kept.extend(bytes);
        let excess = self.kept.len().saturating_sub(CAPTURED_BYTES);
        self.kept.drain(..excess);
        self.dropped += excess;
    }

    pub fn text(&mut self, redactor: &Redactor) -> String {
        let captured = String::from_utf8_lossy(self.kept.make_contiguous());
        let whole_tokens = if self.dropped > 0 { tail(&captured, captured.len() - 1) } else { &captured };
        let examined: &str = if whole_tokens.is_empty() { &captured } else { whole_tokens };
        let text = redactor.redact(examined);
        // What is cut now has been looked at whole.
        let (cut, kept) = text.split_at(text.ceil_char_boundary(text.len().saturating_sub(KEPT_BYTES)));
        match self.dropped + (captured.len() - examined.len()) + cut.len() {
            0 => text,
            dropped => format!("[the first {dropped} bytes of output were dropped]\n{kept}"),
        }
    }
}
