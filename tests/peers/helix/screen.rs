//! A real Helix in a tmux server of its own, set up by `purlin helix --write`.

use std::ops::Deref;

use crate::awkward::Awkward;
use crate::program::{PURLIN, succeed};
use crate::tmux::{GLANCE, Tmux, poll};

/// The background of a menu's selected entry, in the default theme.
const SELECTED: &str = "48;2;255;255;255m";

pub struct Helix<'a>(Tmux<'a>);

impl<'a> Deref for Helix<'a> {
    type Target = Tmux<'a>;

    fn deref(&self) -> &Tmux<'a> {
        &self.0
    }
}

impl<'a> Helix<'a> {
    /// Returns once Purlin answers.
    pub fn open(project: &'a Awkward, file: &str) -> Self {
        succeed(project.command(PURLIN).args(["helix", "--write"]));
        succeed(project.command("go").args(["telemetry", "off"]));
        let helix = Self(Tmux::start(project, &["hx", file]));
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
}
