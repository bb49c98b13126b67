//! One program on a pseudo-terminal, with a thread each to read it, to type into it and to wait for it.

use std::error::Error;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::{Arc, Weak, mpsc};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use portable_pty::{Child, ChildKiller, CommandBuilder, MasterPty, PtySize, native_pty_system};
use purlin_config::Environment;
use purlin_protocol::runtime::ProcessEntry;
use tokio::sync::watch;
use tokio::time::timeout;

use super::terminal::{COLUMNS, ROWS, Terminal};
use crate::child::Leash;
use crate::runtime::Jobs;
use crate::wording::now;
use crate::{Ending, Reply, ToolError};

/// A program that has printed nothing for so long has said what it had to say.
const QUIET: Duration = Duration::from_millis(300);
/// How often a flood of output is looked through.
const GLANCE: Duration = Duration::from_millis(20);
const GRACE: Duration = Duration::from_secs(2);
const DRAIN_TIME: Duration = Duration::from_millis(500);
const QUEUED_WRITES: usize = 64;
/// A terminal that gathers whole lines drops the rest of a longer one. Linux takes four times what macOS does.
const LONGEST_LINE: usize = if cfg!(target_os = "linux") { 4095 } else { 1023 };

pub(super) struct Launch {
    /// The command line, without its secrets.
    pub shown: String,
    pub words: Vec<String>,
    pub folder: PathBuf,
    pub environment: Environment,
    pub jobs: Jobs,
}

pub(crate) struct Process {
    entry: ProcessEntry,
    state: watch::Sender<State>,
    keyboard: mpsc::SyncSender<Vec<u8>>,
    /// What has been typed since the last Enter.
    unentered: Mutex<String>,
    leash: Arc<Mutex<Option<Leash>>>,
    killer: Mutex<Box<dyn ChildKiller + Send + Sync>>,
    #[cfg_attr(not(unix), expect(dead_code, reason = "it keeps the terminal open"))]
    master: Mutex<Box<dyn MasterPty + Send>>,
}

struct State {
    terminal: Terminal,
    ending: Option<Ending>,
}

impl Process {
    pub(super) fn start(id: u32, launch: Launch) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let Launch { shown, words, folder, environment, jobs } = launch;
        let size = PtySize { rows: ROWS.get(), cols: COLUMNS.get(), ..PtySize::default() };
        let pair = native_pty_system().openpty(size)?;
        let mut command = CommandBuilder::from_argv(words.into_iter().map(Into::into).collect());
        command.cwd(folder);
        command.env_clear();
        let ours = [("TERM", "xterm-256color"), ("PAGER", "cat"), ("GIT_PAGER", "cat")];
        environment.for_children().chain(ours).for_each(|(name, value)| command.env(name, value));

        let (reader, mut writer) = (pair.master.try_clone_reader()?, pair.master.take_writer()?);
        let child = pair.slave.spawn_command(command)?;
        let leash = Arc::new(Mutex::new(Some(Leash::on(child.process_id().ok_or("it has no id")?, None)?)));
        let (keyboard, typed) = mpsc::sync_channel::<Vec<u8>>(QUEUED_WRITES);
        thread::spawn(move || typed.into_iter().try_for_each(|bytes| writer.write_all(&bytes)));

        let process = Self {
            entry: ProcessEntry { id, command: shown, started: now(), ending: None },
            state: watch::Sender::new(State { terminal: Terminal::new(), ending: None }),
            keyboard,
            unentered: Mutex::default(),
            killer: child.clone_killer().into(),
            master: pair.master.into(),
            leash,
        };
        let drained = process.follow(reader);
        process.await_end(child, drained, jobs);
        Ok(process)
    }

    /// The channel closes when there is no more to read.
    fn follow(&self, mut reader: Box<dyn Read + Send>) -> mpsc::Receiver<()> {
        let (state, keyboard, (reading, drained)) =
            (self.state.clone(), self.keyboard.clone(), mpsc::channel());
        thread::spawn(move || {
            let mut chunk = [0; 8192];
            while let Ok(length @ 1..) = reader.read(&mut chunk) {
                state.send_modify(|state| {
                    if let Some(answer) = state.terminal.take_in(&chunk[..length]) {
                        let _ = keyboard.try_send(answer.into());
                    }
                });
            }
            drop(reading);
        });
        drained
    }

    fn await_end(&self, mut child: Box<dyn Child + Send + Sync>, drained: mpsc::Receiver<()>, jobs: Jobs) {
        let (state, entry, leash) = (self.state.clone(), self.entry.clone(), Arc::downgrade(&self.leash));
        thread::spawn(move || {
            let status = child.wait().ok().filter(|status| status.signal().is_none());
            let ending = status.map_or(Ending::Signalled, |it| Ending::Exited(it.exit_code().cast_signed()));
            drop(Weak::upgrade(&leash).and_then(|leash| leash.lock().take()));
            let _ = drained.recv_timeout(DRAIN_TIME);
            jobs.note_end(entry.command, entry.started, ending);
            state.send_modify(|state| state.ending = Some(ending));
        });
    }

    pub fn ending(&self) -> Option<Ending> {
        self.state.borrow().ending
    }

    pub fn entry(&self) -> ProcessEntry {
        ProcessEntry { ending: self.ending().map(|it| it.to_string()), ..self.entry.clone() }
    }

    pub fn output(&self) -> String {
        self.state.borrow().terminal.text()
    }

    /// What has not been read yet, and how the process stands.
    pub(super) fn news(&self) -> String {
        let mut news = String::new();
        self.state.send_if_modified(|state| {
            news = state.terminal.take_news();
            false
        });
        let standing = self.ending().map_or("running".to_owned(), |it| it.to_string());
        format!(
            "{}\n[process {}: {standing}]",
            if news.is_empty() { "[no new output]" } else { &news },
            self.entry.id
        )
    }

    /// Waits for a text, or else for some output and then a pause.
    pub(super) async fn read(&self, wait_for: Option<&str>, patience: Duration) -> Reply {
        let mut changes = self.state.subscribe();
        let has_come = |state: &State| {
            let news = state.terminal.news();
            wait_for.map_or(!news.is_empty(), |text| news.contains(text))
        };
        let waiting = async {
            while !has_come(&changes.borrow_and_update()) && self.ending().is_none() {
                let _ = changes.changed().await;
                tokio::time::sleep(GLANCE).await;
            }
            while wait_for.is_none()
                && self.ending().is_none()
                && timeout(QUIET, changes.changed()).await.is_ok()
            {}
        };
        let _ = timeout(patience, waiting).await;
        let missing = wait_for.filter(|_| !has_come(&self.state.borrow()));
        let failure = missing.map(|text| format!("{text:?} did not appear"));
        let note = failure.as_ref().map_or(String::new(), |failure| format!("\n[{failure}]"));
        Reply { failure, ..Reply::from(self.news() + &note) }
    }

    /// The rules must see a line whole, although it is typed in pieces.
    pub(super) fn line_with(&self, text: &str) -> String {
        format!("{}{text}", self.unentered.lock()).replace('\r', "\n")
    }

    pub(super) fn write(&self, text: &str, enter: bool) -> Result<(), ToolError> {
        if let Some(ending) = self.ending() {
            return Err(ToolError::Failed(format!("process {} has ended ({ending})", self.entry.id)));
        }
        let keys = text.replace("\r\n", "\r").replace('\n', "\r") + if enter { "\r" } else { "" };
        let line = self.line_with(&keys);
        if line.split('\n').any(|it| it.len() > LONGEST_LINE) && self.gathers_lines() {
            return Err(ToolError::Failed(format!(
                "its terminal takes lines of up to {LONGEST_LINE} bytes; put the text in a file"
            )));
        }
        self.keyboard.try_send(keys.into()).map_err(|_| ToolError::failed("it is not reading its input"))?;
        *self.unentered.lock() = line.rsplit(['\n', '\u{3}']).next().unwrap_or_default().to_owned();
        Ok(())
    }

    #[cfg(unix)]
    fn gathers_lines(&self) -> bool {
        // By name, since the flag's type is that of the library's own version of `nix`.
        let settings = self.master.lock().get_termios();
        settings.is_some_and(|it| it.local_flags.iter_names().any(|(name, _)| name == "ICANON"))
    }

    #[cfg(not(unix))]
    fn gathers_lines(&self) -> bool {
        false
    }

    /// Asks it to end, and kills it if it does not.
    pub(super) async fn stop(&self) {
        let mut changes = self.state.subscribe();
        let mut has_ended =
            async |limit| timeout(limit, changes.wait_for(|it| it.ending.is_some())).await.is_ok();
        self.leash.lock().iter().for_each(Leash::ask_to_end);
        if !has_ended(GRACE).await {
            let _ = self.killer.lock().kill();
            drop(self.leash.lock().take());
            has_ended(GRACE).await;
        }
    }
}
