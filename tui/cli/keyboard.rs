//! Lines from standard input, while other things go on.

use std::io::{self, IsTerminal};

use tokio::sync::oneshot;

pub const MAX_LINE_BYTES: usize = 1024 * 1024;
/// Enough to tell that a line is too long, whatever its ending and its byte order mark.
const MOST_READ: u64 = MAX_LINE_BYTES as u64 + 8;

/// Whether there is a person to show something and to hear from.
pub fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Whether the output is for that person too, and not for a pager or a file.
pub fn is_conversing() -> bool {
    is_attended() && io::stdout().is_terminal()
}

/// What was typed before a question was on the screen is no answer to it.
pub fn discard_typed_ahead() {
    #[cfg(unix)]
    let _ = nix::sys::termios::tcflush(io::stdin(), nix::sys::termios::FlushArg::TCIFLUSH);
}

/// Like [`line`], but a terminal does not show it. `prompt` is called once that holds.
#[cfg(unix)]
pub async fn hidden_line(prompt: impl FnOnce()) -> Option<String> {
    use nix::sys::termios::{LocalFlags, SetArg, Termios, tcgetattr, tcsetattr};

    /// Puts the modes back even if Ctrl+C drops the reading.
    struct Restore(Termios);
    impl Drop for Restore {
        fn drop(&mut self) {
            let _ = tcsetattr(io::stdin(), SetArg::TCSANOW, &self.0);
        }
    }

    let terminal = tcgetattr(io::stdin()).ok().map(Restore);
    if let Some(Restore(modes)) = &terminal {
        let mut silent = modes.clone();
        silent.local_flags.remove(LocalFlags::ECHO);
        tcsetattr(io::stdin(), SetArg::TCSANOW, &silent).ok()?;
    }
    prompt();
    line().await
}

#[cfg(windows)]
pub async fn hidden_line(prompt: impl FnOnce()) -> Option<String> {
    prompt();
    if !io::stdin().is_terminal() {
        return line().await;
    }
    tokio::task::spawn_blocking(rpassword::read_password).await.ok()?.ok()
}

/// The next line, or `None` at the end of the input. At a Unix terminal, dropping the future loses nothing.
pub async fn line() -> Option<String> {
    let read = || {
        let mut bytes = Vec::new();
        let length =
            io::BufRead::read_until(&mut io::Read::take(io::stdin().lock(), MOST_READ), b'\n', &mut bytes)
                .ok()?;
        (length > 0).then(|| String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']).to_owned())
    };
    #[cfg(unix)]
    if io::stdin().is_terminal() {
        while !has_input() {
            tokio::time::sleep(std::time::Duration::from_millis(25)).await;
        }
        return read();
    }
    // Elsewhere a read cannot be cancelled, so it gets a thread that nothing waits for.
    let (sender, receiver) = oneshot::channel();
    std::thread::spawn(move || sender.send(read()));
    receiver.await.ok().flatten()
}

/// A terminal has input once a whole line has been entered.
#[cfg(unix)]
fn has_input() -> bool {
    use std::os::fd::AsFd;

    use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
    poll(&mut [PollFd::new(io::stdin().as_fd(), PollFlags::POLLIN)], PollTimeout::ZERO)
        .is_ok_and(|ready| ready > 0)
}
