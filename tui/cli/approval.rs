//! Asking the person at the terminal to allow an edit or a command.

use std::io::{self, IsTerminal};

use purlin_protocol::run::{Action, Approval, Decision};
use tokio::sync::oneshot;

use crate::console::{Console, STRONG, plain, plain_line};
use crate::render;

/// Shows the exact change and waits for a line. Only a typed yes allows it.
///
/// `diff_on_screen` is a diff that the person is already looking at.
pub async fn ask(approval: &Approval, diff_on_screen: Option<&str>, console: &Console) -> Decision {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        console.warn(&format!(
            "nobody can be asked here, so this is refused: {} (--yes allows it)",
            approval.title
        ));
        return Decision::Unanswered;
    }
    let change = match &approval.action {
        Action::Edit { diff, .. } if diff_on_screen == Some(diff) => String::new(),
        Action::Edit { diff, .. } => render::diff(diff),
        Action::Command { command } => format!("  $ {}\n", plain(command).replace('\n', "\n    ")),
    };
    console.narrate(&format!("{change}{STRONG}{}? [y/N]{STRONG:#} ", plain_line(&approval.title)));
    match read_line().await {
        Some(line) if matches!(line.trim().to_lowercase().as_str(), "y" | "yes") => Decision::Allow,
        Some(_) => Decision::Deny,
        None => {
            console.narrate("\n");
            Decision::Unanswered
        }
    }
}

/// Reads on a thread of its own, because a read of the terminal cannot be cancelled.
async fn read_line() -> Option<String> {
    let (sender, receiver) = oneshot::channel();
    std::thread::spawn(move || sender.send(io::stdin().lines().next().and_then(Result::ok)));
    receiver.await.ok().flatten()
}
