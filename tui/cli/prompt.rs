//! The line editor. It blocks, so it has a thread of its own, and asks the rest of us for completions.

use std::sync::mpsc;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{Behavior, CompletionType, Config, Context, Editor};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

const HISTORY_LINES: usize = 1000;

pub enum Reading {
    Line(String),
    /// The line so far, and where to send what it may become.
    Tab(String, mpsc::Sender<Vec<String>>),
    End,
}

pub struct Prompt {
    wanted: mpsc::Sender<()>,
    readings: UnboundedReceiver<Reading>,
    /// To put back if we are ended in the middle of a line, while the editor has the terminal raw.
    #[cfg(unix)]
    terminal: Option<nix::sys::termios::Termios>,
}

impl Prompt {
    pub fn open(history: Vec<String>) -> Self {
        let ((wanted, requests), (sender, readings)) = (mpsc::channel(), unbounded_channel());
        // Whatever ends the thread closes the channel, and that is read as the end of the input.
        std::thread::spawn(move || edit_lines(&history, &requests, &sender));
        Self {
            wanted,
            readings,
            #[cfg(unix)]
            terminal: nix::sys::termios::tcgetattr(std::io::stdin()).ok(),
        }
    }

    /// Starts on the next line. Until then the editor leaves the terminal alone.
    pub fn show(&self) {
        let _ = self.wanted.send(());
    }

    pub async fn next(&mut self) -> Reading {
        self.readings.recv().await.unwrap_or(Reading::End)
    }
}

#[cfg(unix)]
impl Drop for Prompt {
    fn drop(&mut self) {
        use nix::sys::termios::{SetArg, tcsetattr};
        let _ = self.terminal.as_ref().map(|modes| tcsetattr(std::io::stdin(), SetArg::TCSANOW, modes));
    }
}

fn edit_lines(
    history: &[String],
    requests: &mpsc::Receiver<()>,
    readings: &UnboundedSender<Reading>,
) -> rustyline::Result<()> {
    // With the output in a pipe, the prompt still belongs on the terminal.
    let config = Config::builder().behavior(Behavior::PreferTerm).completion_type(CompletionType::List);
    let mut editor = Editor::<_, DefaultHistory>::with_config(
        config.max_history_size(HISTORY_LINES)?.auto_add_history(true).build(),
    )?;
    editor.set_helper(Some(Completion(readings.clone())));
    for line in history {
        editor.add_history_entry(line.replace(|it: char| it.is_control() && it != '\n', " "))?;
    }
    for () in requests {
        let line = match editor.readline("› ") {
            Err(ReadlineError::Interrupted) => String::new(),
            line => line?,
        };
        let _ = readings.send(Reading::Line(line));
    }
    Ok(())
}

struct Completion(UnboundedSender<Reading>);

impl Completer for Completion {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let (sender, answer) = mpsc::channel();
        let _ = self.0.send(Reading::Tab(line[..cursor].to_owned(), sender));
        let word = line[..cursor].rfind(' ').map_or(0, |space| space + 1);
        let lines = answer.recv().unwrap_or_default();
        Ok((word, lines.iter().filter_map(|line| line.get(word..)).map(crate::console::plain_line).collect()))
    }
}

impl rustyline::hint::Hinter for Completion {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Completion {}
impl rustyline::validate::Validator for Completion {}
impl rustyline::Helper for Completion {}
