//! A real Helix in a tmux server of its own, set up by `purlin helix --write`.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::awkward::Awkward;
use crate::program::{PURLIN, run, succeed};

/// Turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(90);
/// How long a key is given to show its effect, before it is pressed again.
const GLANCE: Duration = Duration::from_secs(3);

/// The background of a menu's selected entry, in the default theme.
const SELECTED: &str = "48;2;255;255;255m";

pub struct Helix<'a> {
    project: &'a Awkward,
}

impl<'a> Helix<'a> {
    /// Returns once Purlin answers.
    pub fn open(project: &'a Awkward, file: &str) -> Self {
        succeed(project.command(PURLIN).args(["helix", "--write"]));
        succeed(project.command("go").args(["telemetry", "off"]));
        let helix = Self { project };
        helix.tmux(&["new-session", "-d", "-x", "130", "-y", "30", "hx", file]);
        helix.tmux(&["set-option", "escape-time", "0"]);
        helix.see("NOR");
        helix.wait_for_purlin();
        helix
    }

    pub fn wait_for_purlin(&self) {
        self.until("Purlin starts", || {
            self.command("lsp-workspace-command purlin.cancel \"none\"");
            self.shows_soon("no task has the id")
        });
    }

    fn tmux_command(&self, arguments: &[&str]) -> std::process::Command {
        let inherited = std::env::var("PATH").unwrap();
        let path = format!("{}:{inherited}", Path::new(PURLIN).parent().unwrap().display());
        let mut tmux = self.project.command("tmux");
        tmux.env("PATH", path)
            .envs([("LANG", "C.UTF-8"), ("COLORTERM", "truecolor")])
            .env("TMPDIR", self.project.home());
        tmux.arg("-S").arg(self.project.home().join("tmux")).args(arguments);
        tmux
    }

    pub fn tmux(&self, arguments: &[&str]) -> String {
        succeed(&mut self.tmux_command(arguments))
    }

    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p"])
    }

    pub fn press(&self, text: &str) {
        self.tmux(&["send-keys", "-l", "--", text]);
    }

    /// Enters `text` from a key that starts insert mode. Escape is sent alone, or it would be read as Alt.
    pub fn write(&self, key: &str, text: &str) {
        self.press(&format!("{key}{text}"));
        self.see("INS");
        self.see(text);
        self.until("normal mode", || {
            self.tmux(&["send-keys", "Escape"]);
            self.shows_soon("NOR")
        });
    }

    pub fn command(&self, line: &str) {
        self.press(&format!(":{line}\r"));
    }

    pub fn go_to(&self, line: u32, column: u32) {
        self.press(&format!("{line}gg{column}g|"));
        self.see(&format!(" {line}:{column}\n"));
    }

    /// Picks from the code action menu, which has the entries of the language's own server too.
    #[track_caller]
    pub fn choose(&self, title: &str) {
        let coloured = || self.tmux(&["capture-pane", "-p", "-e"]);
        let selected = |screen: &str| Some(screen.split_once(SELECTED)?.1.lines().next()?.to_owned());
        self.press(" a");
        self.until("a menu", || selected(&coloured()).is_some());
        self.until(title, || {
            let entry = selected(&coloured());
            let is_there = entry.as_ref().is_some_and(|entry| entry.contains(title));
            if !is_there {
                self.tmux(&["send-keys", "Tab"]);
                poll(GLANCE, || selected(&coloured()) != entry);
            }
            is_there
        });
        self.press("\r");
    }

    fn shows_soon(&self, text: &str) -> bool {
        poll(GLANCE, || self.screen().contains(text))
    }

    #[track_caller]
    pub fn see(&self, text: &str) {
        self.until(text, || self.screen().contains(text));
    }

    #[track_caller]
    pub fn until(&self, what: &str, condition: impl FnMut() -> bool) {
        assert!(
            poll(PATIENCE, condition),
            "never saw {what}:\n{}",
            run(&mut self.tmux_command(&["capture-pane", "-p"])).stdout
        );
    }
}

impl Drop for Helix<'_> {
    fn drop(&mut self) {
        run(&mut self.tmux_command(&["kill-server"]));
    }
}

fn poll(limit: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while started.elapsed() < limit {
        if condition() {
            return true;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    false
}
