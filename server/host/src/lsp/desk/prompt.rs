//! A document to type an answer in. It is read from the disk, so the server need not be attached to it.

use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use purlin_protocol::actions::Input;
use tokio_util::sync::CancellationToken;
use tower_lsp::lsp_types::{Position, Range};

use super::{Desk, Kind};

const LOOK_INTERVAL: Duration = Duration::from_millis(50);
/// An editor that saves in place empties the file first.
const EMPTY_TIME: Duration = Duration::from_secs(3);
const ANSWER_LIMIT: Duration = Duration::from_secs(1800);
const RULE: &str = "------------------------------------------------------------";

impl Desk {
    /// `None` if the user gives up.
    pub(in crate::lsp) async fn prompt(&self, Input { title, initial, .. }: &Input) -> Option<String> {
        let footer = format!(
            "{RULE}\n{title}\n\nType above the line, and save to go on. Close this document to give up."
        );
        let text = format!("{initial}\n{footer}\n");
        let closed = CancellationToken::new();
        let (number, file, _) = self.write(&text, None, Kind::Prompt { closed: closed.clone() })?;
        let written = stamp(&file);
        let end = Position::new(0, initial.encode_utf16().count().try_into().unwrap_or(0));
        self.open_sheet(&mut self.state.lock(), number, Some(Range::new(Position::default(), end)));

        let waiting = closed.run_until_cancelled(wait_for_save(&file, written));
        let _ = tokio::time::timeout(ANSWER_LIMIT, waiting).await;
        self.retire(number);
        stamp(&file).filter(|now| Some(*now) != written)?;
        self.go_back();
        let saved = std::fs::read(&file).ok()?;
        let saved = String::from_utf8_lossy(&saved).replace("\r\n", "\n").replace(&footer, "");
        let answer = saved.split(RULE).next()?.trim_start_matches('\u{feff}').trim();
        (!answer.is_empty()).then(|| answer.to_owned())
    }
}

type Stamp = (SystemTime, u64);

fn stamp(file: &Path) -> Option<Stamp> {
    let metadata = file.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// A save has ended once the file looks the same twice, or has stayed empty for a while.
async fn wait_for_save(file: &Path, written: Option<Stamp>) {
    let (mut earlier, mut since) = (written, Instant::now());
    loop {
        tokio::time::sleep(LOOK_INTERVAL).await;
        let now = stamp(file);
        if now != earlier {
            (earlier, since) = (now, Instant::now());
        } else if now != written && now.is_some_and(|(_, length)| length > 0 || since.elapsed() > EMPTY_TIME)
        {
            return;
        }
    }
}
