//! Asking the person at the terminal to allow an edit, a command or a fetch.

use purlin_protocol::run::{Action, Approval, Decision};

use crate::console::{Console, DOUBTFUL, FAINT, STRONG, plain, plain_line};
use crate::{keyboard, render};

/// Shows the exact change and waits for a line. Only a typed yes allows it.
///
/// `diff_on_screen` is a diff that the person is already looking at.
pub async fn ask(approval: &Approval, diff_on_screen: Option<&str>, console: &Console) -> Decision {
    let Approval { title, reason, always, action, .. } = approval;
    if !keyboard::is_attended() {
        let advice = reason.as_deref().unwrap_or("--yes allows it");
        console.warn(&format!("nobody can be asked here, so this is refused: {title} ({advice})"));
        return Decision::Unanswered;
    }
    let mut question = match action {
        Action::Edit { diff, .. } if diff_on_screen == Some(diff) => String::new(),
        Action::Edit { diff, .. } => render::diff(diff),
        Action::Command { command } if command.contains('\n') => {
            format!("  $ {}\n", plain(command).replace('\n', "\n    "))
        }
        Action::Command { .. } | Action::Fetch { .. } => String::new(),
    };
    question.extend(reason.iter().map(|reason| format!("{DOUBTFUL}{}{DOUBTFUL:#}\n", plain_line(reason))));
    question
        .extend(always.iter().map(|rule| format!("{FAINT}a: always allow {}{FAINT:#}\n", plain_line(rule))));
    keyboard::discard_typed_ahead();
    console.narrate(&format!("{question}{STRONG}{}? [y/N]{STRONG:#} ", plain_line(title)));
    match keyboard::line().await.map(|line| line.trim().to_lowercase()).as_deref() {
        Some("y" | "yes") => Decision::Allow,
        Some("a" | "always") if always.is_some() => Decision::Always,
        Some(_) => Decision::Deny,
        None => {
            console.narrate("\n");
            Decision::Unanswered
        }
    }
}
