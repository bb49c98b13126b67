//! Runs a command for a limited time, and leaves none of its processes behind.

use std::io;
use std::process::{Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

/// `None` when the time ran out.
pub fn run_within(limit: Duration, command: &mut Command) -> io::Result<Option<ExitStatus>> {
    #[cfg(unix)]
    let _group = Group::around(command)?;
    let mut child = command.spawn()?;
    let started = Instant::now();
    while started.elapsed() < limit {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        thread::sleep(Duration::from_millis(10));
    }
    child.kill()?;
    child.wait()?;
    Ok(None)
}

/// A process group whose leader kills it when its input closes: when this is dropped, or the runner is
/// interrupted. A test in an endless loop is a child of `go` or `cargo`, and would outlive them.
#[cfg(unix)]
struct Group {
    leader: std::process::Child,
}

#[cfg(unix)]
impl Group {
    fn around(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;

        let leader = Command::new("/bin/sh")
            .args(["-c", "read -r line; kill -s KILL 0"])
            .stdin(std::process::Stdio::piped())
            .process_group(0)
            .spawn()?;
        command.process_group(leader.id().cast_signed());
        Ok(Self { leader })
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        // Waiting closes the input first.
        let _ = self.leader.wait();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_command_that_ends_in_time_gives_its_status() {
        let status = run_within(Duration::from_secs(60), Command::new("sh").args(["-c", "exit 7"])).unwrap();
        assert_eq!(status.unwrap().code(), Some(7));
    }

    #[test]
    fn a_late_command_is_killed_with_its_children() {
        let (output, writer) = io::pipe().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", "(sleep 30; echo survived) & wait"]).stdout(writer);
        assert_eq!(run_within(Duration::from_millis(100), &mut command).unwrap(), None);
        drop(command);
        // The pipe ends only when no process holds it.
        assert_eq!(io::read_to_string(output).unwrap(), "");
    }
}
