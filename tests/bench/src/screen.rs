//! Times a full-screen program from the far side of its terminal, and prints microseconds.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags, poll};
use nix::pty::{Winsize, openpty};
use purlin_config::{Environment, Home};
use purlin_store::{History, ProjectData};
use serde_json::json;

use crate::Result;

const SIZE: Winsize = Winsize { ws_row: 50, ws_col: 160, ws_xpixel: 0, ws_ypixel: 0 };
/// After this long without output, a frame has ended. It is longer than the pause between two frames.
const QUIET_MS: u16 = 40;
const PATIENCE_MS: u16 = 20_000;
const KEYS: usize = 100;
const IDLE: Duration = Duration::from_secs(5);

/// A conversation of tasks and replies with code, whose text is also printed.
pub fn store_conversation(messages: usize) -> Result<()> {
    let home = Home::locate(&Environment::from_process())?;
    let history = History::open(&ProjectData::new(home.data_folder(), &std::env::current_dir()?))?;
    let run = history.begin_run("long", "A long conversation")?;
    for number in 0..messages / 2 {
        let task = format!("Explain step {number}, and show the code.");
        let reply = format!(
            "Step **{number}** reads `items` and sums 価格, which {}is all.\n\n- first\n- second\n\n```go\n\
             func step{number}(items []string) (sum int) {{\n{}\treturn sum\n}}\n```\n\nmessage{}",
            "is long and has to be wrapped, and that ".repeat(6),
            "\tsum += price(items[0], \"tea\") * 2 // in cents\n".repeat(6),
            2 * number + 2,
        );
        println!("{task}\n\n{reply}\n");
        history.add_message(run, &json!({"kind": "task", "text": task}).to_string())?;
        history.add_message(run, &json!({"kind": "assistant", "text": reply, "calls": []}).to_string())?;
    }
    Ok(())
}

struct Terminal {
    master: File,
    child: Child,
}

/// `what` is `start` (until `ready` is drawn), `page` or `type` (a key to the end of its frame), or `idle` (CPU time).
pub fn measure(what: &str, ready: &str, command: &[&str]) -> Result<()> {
    let pty = openpty(&SIZE, None)?;
    let mut leader = Command::new("setsid");
    leader.arg("--ctty").args(command).envs([("TERM", "xterm-256color"), ("COLORTERM", "truecolor")]);
    leader
        .env("PURLIN_THEME", "dark")
        .stdin(pty.slave.try_clone()?)
        .stdout(pty.slave.try_clone()?)
        .stderr(pty.slave);
    let started = Instant::now();
    let mut terminal = Terminal { master: pty.master.into(), child: leader.spawn()? };
    let mut output = Vec::new();
    while !output.windows(ready.len()).any(|it| it == ready.as_bytes()) {
        output.extend(terminal.read(PATIENCE_MS)?.ok_or_else(|| format!("it never showed {ready}"))?);
    }
    let report = |time: Duration| println!("{} 0", time.as_micros());
    if what == "start" {
        report(started.elapsed());
        return Ok(());
    }
    while terminal.read(1000)?.is_some() {}
    let key: &[u8] = match what {
        "page" => b"\x1b[5~",
        "type" => b"x",
        "idle" => {
            let before = terminal.cpu_time()?;
            std::thread::sleep(IDLE);
            report(terminal.cpu_time()?.saturating_sub(before));
            return Ok(());
        }
        _ => return Err("WHAT is start, page, type or idle".into()),
    };
    (0..KEYS).try_for_each(|_| terminal.press(key).map(report))
}

impl Terminal {
    fn read(&mut self, patience: u16) -> Result<Option<Vec<u8>>> {
        if poll(&mut [PollFd::new(self.master.as_fd(), PollFlags::POLLIN)], patience)? == 0 {
            return Ok(None);
        }
        let mut chunk = vec![0; 65536];
        let length = self.master.read(&mut chunk)?;
        Ok(Some(chunk[..length].to_vec()))
    }

    fn press(&mut self, key: &[u8]) -> Result<Duration> {
        let pressed = Instant::now();
        self.master.write_all(key)?;
        self.read(PATIENCE_MS)?.ok_or("the key drew nothing")?;
        let mut time = pressed.elapsed();
        while self.read(QUIET_MS)?.is_some() {
            time = pressed.elapsed();
        }
        Ok(time)
    }

    /// Of the threads that it has now.
    fn cpu_time(&self) -> Result<Duration> {
        let of_thread = |thread: std::io::Result<fs::DirEntry>| {
            let statistics = fs::read_to_string(thread?.path().join("schedstat"))?;
            Ok(Duration::from_nanos(statistics.split(' ').next().unwrap_or_default().parse()?))
        };
        fs::read_dir(format!("/proc/{}/task", self.child.id()))?.map(of_thread).sum()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
