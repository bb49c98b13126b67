//! A program in a tmux server of its own, with Purlin on its `PATH`.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::awkward::Awkward;
use crate::program::{PURLIN, run, succeed};

/// Turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(90);
/// How long a key is given to show its effect, before it is pressed again.
pub const GLANCE: Duration = Duration::from_secs(3);

pub struct Tmux<'a> {
    project: &'a Awkward,
}

impl<'a> Tmux<'a> {
    pub fn start(project: &'a Awkward, program: &[&str]) -> Self {
        let tmux = Self { project };
        tmux.tmux(&[&["new-session", "-d", "-x", "130", "-y", "30"], program].concat());
        tmux.tmux(&["set-option", "escape-time", "0"]);
        tmux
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

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        run(&mut self.tmux_command(&["kill-server"]));
    }
}

pub fn poll(limit: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while started.elapsed() < limit {
        if condition() {
            return true;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    false
}
