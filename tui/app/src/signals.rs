//! The signals that a full-screen program has to answer.

use std::io;

use futures::StreamExt;
use futures::stream::{BoxStream, SelectAll};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(windows, allow(dead_code, reason = "Windows has no job control"))]
pub(crate) enum Signal {
    End,
    Stop,
    Continued,
}

pub(crate) type Signals = SelectAll<BoxStream<'static, Signal>>;

/// Ctrl+C is a key in raw mode, so an interrupt can only come from outside, and is a wish to end.
#[cfg(unix)]
pub(crate) fn listen() -> io::Result<Signals> {
    use nix::sys::signal::Signal::{
        SIGALRM, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGUSR1, SIGUSR2,
    };
    use tokio::signal::unix::{SignalKind, signal};

    let endings = [SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2].map(|it| (it, Signal::End));
    let stream = |(number, meaning)| {
        let mut signal = signal(SignalKind::from_raw(number as i32))?;
        Ok(futures::stream::poll_fn(move |cx| signal.poll_recv(cx)).map(move |()| meaning).boxed())
    };
    endings.into_iter().chain([(SIGTSTP, Signal::Stop), (SIGCONT, Signal::Continued)]).map(stream).collect()
}

#[cfg(windows)]
pub(crate) fn listen() -> io::Result<Signals> {
    let mut signal = tokio::signal::windows::ctrl_close()?;
    Ok([futures::stream::poll_fn(move |cx| signal.poll_recv(cx)).map(|()| Signal::End).boxed()]
        .into_iter()
        .collect())
}

/// Returns once the process has been continued. With `whole_job`, so is whatever started it for the shell.
pub(crate) fn stop(whole_job: bool) {
    #[cfg(unix)]
    {
        use nix::sys::signal::{Signal::SIGSTOP, kill};
        use nix::unistd::{Pid, getpgrp, getsid};

        // Without a shell above it, nobody could continue it.
        if whole_job && getsid(None) == Ok(getpgrp()) {
            return;
        }
        let _ = kill(if whole_job { Pid::from_raw(0) } else { Pid::this() }, SIGSTOP);
    }
    #[cfg(windows)]
    let _ = whole_job;
}
