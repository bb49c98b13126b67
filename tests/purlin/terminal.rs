//! The binary on a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::process::{Child, Command};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::sandbox::{PATIENCE, eventually};

pub struct Terminal {
    child: Child,
    master: File,
    pub screen: String,
    /// How much of the screen has been waited for.
    seen: usize,
}

impl Terminal {
    /// With `setsid`, so that it is the program's own terminal and never the one that runs the tests.
    pub fn start(command: &Command) -> Self {
        let pty = nix::pty::openpty(None, None).unwrap();
        let side = || pty.slave.try_clone().unwrap();
        let mut leader = Command::new("setsid");
        leader.arg("--ctty").arg(command.get_program()).args(command.get_args());
        leader.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        leader.current_dir(command.get_current_dir().unwrap()).envs([("TERM", "xterm"), ("NO_COLOR", "1")]);
        let child = leader.stdin(side()).stdout(side()).stderr(side()).spawn().unwrap();
        Self { child, master: pty.master.into(), screen: String::new(), seen: 0 }
    }

    /// Waits until `text` appears after whatever was last waited for.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        let mut chunk = [0; 4096];
        while !self.screen[self.seen..].contains(text) {
            let output = PollFd::new(self.master.as_fd(), PollFlags::POLLIN);
            let ready = poll(&mut [output], PollTimeout::try_from(PATIENCE).unwrap());
            assert_ne!(ready, Ok(0), "it never showed {text:?}:\n{}", self.screen);
            let length = self.master.read(&mut chunk).unwrap_or(0);
            assert!(length > 0, "it ended before showing {text:?}:\n{}", self.screen);
            self.screen += &String::from_utf8_lossy(&chunk[..length]);
        }
        self.seen += self.screen[self.seen..].find(text).unwrap() + text.len();
        self
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.master.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn interrupt(&self) {
        kill(Pid::from_raw(self.child.id() as i32), Signal::SIGINT).unwrap();
    }

    #[track_caller]
    pub fn exit_code(&mut self) -> Option<i32> {
        eventually(|| self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
