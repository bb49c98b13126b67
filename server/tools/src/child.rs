//! Starting another program so that it cannot outlive Purlin, however Purlin ends.

use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use purlin_config::Environment;
use purlin_text::tail;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, Command};
use tokio::sync::watch;

use crate::shell::NOBODY_IS_TYPING;

const MAX_OUTPUT_BYTES: u64 = 8 << 20;
const COMPLAINT_BYTES: usize = 1500;
const LAST_WORDS_TIME: Duration = Duration::from_millis(200);

/// Its input is a pipe that only we hold, so it ends when we do, even by SIGKILL. A shell with job control
/// starts more groups than its own, and `/proc` says which processes share its session.
#[cfg(unix)]
const WATCHER: &str = r#"read -r _
kill -s KILL -- "-$0"
for stat in $(grep -lE "^[0-9]+ \(.*\) . [0-9]+ [0-9]+ $0 " /proc/[0-9]*/stat); do
  stat=${stat%/stat}
  kill -s KILL "${stat#/proc/}"
done
[ -z "$1" ] || rm -rf -- "$1""#;

/// `program` in `folder`, with the user's variables less the model providers' keys.
pub fn command(program: impl AsRef<OsStr>, folder: &Path, environment: &Environment) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env_clear().envs(environment.for_children());
    command
}

/// Starts it in a session of its own. That has no terminal, so a password prompt fails at once, and Ctrl+C
/// reaches only Purlin.
pub fn spawn(command: Command) -> io::Result<(Child, Leash)> {
    spawn_owning(command, None)
}

/// `scratch` is a folder that is deleted once it has been killed.
pub(crate) fn spawn_owning(mut command: Command, scratch: Option<&Path>) -> io::Result<(Child, Leash)> {
    #[cfg(unix)]
    {
        use process_wrap::tokio::{CommandWrap, CommandWrapper, ProcessSession};
        ProcessSession.pre_spawn(&mut command, &CommandWrap::with_new("", |_| {}))?;
    }
    let child = command.kill_on_drop(true).spawn()?;
    let leash = Leash::on(child.id().ok_or(io::ErrorKind::NotFound)?, scratch)?;
    Ok((child, leash))
}

/// Kills a session's processes when it is dropped, or when Purlin ends. Only on Unix does it hold any.
pub struct Leash {
    #[cfg(unix)]
    leader: nix::unistd::Pid,
    #[cfg(unix)]
    _watcher: Child,
}

#[cfg(unix)]
impl Leash {
    /// `leader` must lead a session of its own.
    pub fn on(leader: u32, scratch: Option<&Path>) -> io::Result<Self> {
        let mut watcher = Command::new("/bin/sh");
        watcher
            .args(["-c", WATCHER, &leader.to_string()])
            .args(scratch)
            .env_clear()
            .current_dir("/")
            .process_group(0);
        watcher.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let leader = nix::unistd::Pid::from_raw(leader.try_into().map_err(io::Error::other)?);
        Ok(Self { leader, _watcher: watcher.spawn()? })
    }

    /// Asks the leader's group to end, which gives it the chance to tidy up.
    pub fn ask_to_end(&self) {
        // This fails only when the group is already empty.
        let _ = nix::sys::signal::killpg(self.leader, nix::sys::signal::SIGTERM);
    }
}

#[cfg(unix)]
impl Drop for Leash {
    fn drop(&mut self) {
        let _ = nix::sys::signal::killpg(self.leader, nix::sys::signal::SIGKILL);
    }
}

#[cfg(not(unix))]
impl Leash {
    pub fn on(_leader: u32, _scratch: Option<&Path>) -> io::Result<Self> {
        Ok(Self {})
    }

    pub fn ask_to_end(&self) {}
}

/// Runs a program to its end and gives its output. The error is a sentence, with the end of what it complained of.
pub async fn output(mut command: Command, time_limit: Duration) -> Result<String, String> {
    let name =
        Path::new(command.as_std().get_program()).file_name().unwrap_or_default().display().to_string();
    command.envs(NOBODY_IS_TYPING).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (mut child, _leash) = spawn(command).map_err(|error| format!("cannot run {name}: {error}"))?;
    let (mut printed, complaints) = (Vec::new(), Complaints::of(&mut child));
    let running = async {
        if let Some(stdout) = child.stdout.take() {
            stdout.take(MAX_OUTPUT_BYTES + 1).read_to_end(&mut printed).await?;
        }
        child.wait().await
    };
    match tokio::time::timeout(time_limit, running).await {
        _ if printed.len() as u64 > MAX_OUTPUT_BYTES => {
            Err(format!("{name} printed over {} MiB", MAX_OUTPUT_BYTES >> 20))
        }
        Ok(Ok(status)) if status.success() => Ok(String::from_utf8_lossy(&printed).into_owned()),
        Ok(Ok(status)) => Err(format!("{name} failed ({status}){}", complaints.last_words().await)),
        Ok(Err(error)) => Err(format!("cannot hear from {name}: {error}")),
        Err(_) => Err(format!("{name} took over {time_limit:?}")),
    }
}

/// The end of a program's standard error, which is read as it comes so that the program never blocks on it.
#[derive(Clone)]
pub struct Complaints(watch::Receiver<Vec<u8>>);

impl Complaints {
    pub fn of(child: &mut Child) -> Self {
        let ((sender, receiver), stderr) = (watch::channel(Vec::new()), child.stderr.take());
        tokio::spawn(async move {
            let (Some(mut stderr), mut chunk) = (stderr, [0; 4096]) else { return };
            while let Ok(length @ 1..) = stderr.read(&mut chunk).await {
                sender.send_modify(|kept| {
                    kept.extend(&chunk[..length]);
                    kept.drain(..kept.len().saturating_sub(2 * COMPLAINT_BYTES));
                });
            }
        });
        Self(receiver)
    }

    /// To follow a sentence about its failure. Empty if it has said nothing.
    pub async fn last_words(&self) -> String {
        let mut news = self.0.clone();
        let _ = tokio::time::timeout(LAST_WORDS_TIME, async { while news.changed().await.is_ok() {} }).await;
        match tail(String::from_utf8_lossy(&news.borrow()).trim(), COMPLAINT_BYTES) {
            "" => String::new(),
            text => format!(". It said: {text}"),
        }
    }
}
