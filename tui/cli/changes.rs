//! Printing changes: a task's hunks with their ids, and a diff from git.

use purlin_protocol::checkpoints::{ChangesReport, LeftAlone};
use purlin_protocol::git::GitDiffReport;

use crate::console::{Console, plain};
use crate::ending::Exit;
use crate::{records, render};

pub fn show(report: &ChangesReport, console: &Console) -> Exit {
    if console.is_json() {
        return records::show(report, "", None, console);
    }
    let ChangesReport { checkpoint, title, files, reverted, not_shown } = report;
    let mut text = plain(&format!("Checkpoint {checkpoint}: {title}\n"));
    let mut has_standing_hunk = false;
    for (path, hunk) in files.iter().flat_map(|file| file.hunks.iter().map(|hunk| (&file.path, hunk))) {
        let is_reverted = reverted.contains(&hunk.id);
        has_standing_hunk |= !is_reverted;
        text +=
            &plain(&format!("\n[{}] {path}{}\n", hunk.id, if is_reverted { " (taken back)" } else { "" }));
        text += &render::diff(&hunk.diff);
    }
    text += &left_out(not_shown);
    if has_standing_hunk {
        text += &format!("\n`purlin changes {checkpoint} --reject ID,ID` takes hunks back.\n");
    } else if files.is_empty() && not_shown.is_empty() {
        text += "It changed no file.\n";
    }
    console.print(&text);
    Exit::Done
}

pub fn show_diff(report: &GitDiffReport, console: &Console) -> Exit {
    if console.is_json() {
        return records::show(report, "", None, console);
    }
    let message = report.message.as_ref().map(|message| plain(message) + "\n\n").unwrap_or_default();
    let changes = render::diff(&report.diff) + &left_out(&report.not_shown);
    console.print(&(message + if changes.is_empty() { "Nothing differs.\n" } else { &changes }));
    Exit::Done
}

fn left_out(files: &[LeftAlone]) -> String {
    let lines: String = files.iter().map(|it| plain(&format!("  {}: {}\n", it.path, it.reason))).collect();
    if lines.is_empty() { lines } else { format!("\nNot shown:\n{lines}") }
}
