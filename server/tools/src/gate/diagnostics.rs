//! What a language server says of an edit, less what it said before.

use std::collections::{BTreeSet, HashMap};
use std::pin::pin;
use std::time::Duration;

use purlin_protocol::run::Event;
use purlin_text::RelPath;
use tokio::time::timeout;

use super::Gate;
use crate::files::shortened;
use crate::{Diagnostic, ToolError};

/// A server that is starting may take far longer, and the task would seem to hang.
const SILENT_WAIT: Duration = Duration::from_secs(3);
const LISTED: usize = 15;
const MESSAGE_BYTES: usize = 400;

impl Gate<'_> {
    pub(super) async fn diagnose(&self, paths: &[RelPath]) -> Result<Option<Vec<Diagnostic>>, ToolError> {
        if !self.setup.mode.has_model || paths.iter().any(RelPath::is_outside) {
            return Ok(None);
        }
        let mut asking = pin!(
            self.unless_cancelled(self.setup.host.diagnose(&self.setup.settings.language_server, paths))
        );
        let found = match timeout(SILENT_WAIT, &mut asking).await {
            Ok(found) => found?,
            Err(_) => {
                self.say_once("waiting for the language's server, which checks each edit".to_owned());
                asking.await?
            }
        };
        let say = |reason: &String| self.say_once(format!("edits get no diagnostics: {reason}"));
        Ok(found.and_then(|found| found.inspect_err(say).ok()))
    }

    /// The lines to add to an edit's result. Without the `known` ones, there is no telling which are new.
    pub(super) async fn new_diagnostics(&self, known: Option<Vec<Diagnostic>>, paths: &[RelPath]) -> String {
        let Some(known) = known else { return String::new() };
        let Ok(Some(now)) = self.diagnose(paths).await else {
            return "\nThe edit could not be checked.".to_owned();
        };
        let mut new = added(&known, now, paths);
        new.retain(|it| !self.root.denies(&it.path));
        if new.is_empty() {
            return String::new();
        }
        let lines = new.iter().take(LISTED).map(|Diagnostic { is_warning, path, line, message, source }| {
            let message = shortened(&self.redactor.redact(&message.replace('\n', " ")), MESSAGE_BYTES);
            format!(
                "\n{path}:{line}: {}: {message} ({source})",
                if *is_warning { "warning" } else { "error" }
            )
        });
        let more = (new.len() > LISTED).then(|| format!("\nand {} more", new.len() - LISTED));
        let report = format!("new since this edit:{}", lines.chain(more).collect::<String>());
        self.setup.host.emit(Event::notice(format!("diagnostics that are {report}")));
        format!("\nDiagnostics that are {report}")
    }
}

/// An edit moves lines, so a diagnostic is known by its file and its words. Errors come first.
fn added(known: &[Diagnostic], mut now: Vec<Diagnostic>, edited: &[RelPath]) -> Vec<Diagnostic> {
    let mut counts: HashMap<_, usize> = HashMap::new();
    known.iter().for_each(|it| *counts.entry((it.path.clone(), it.message.clone())).or_default() += 1);
    // Of several with the same words, one that has kept its line is the likeliest to be the old one.
    let unmoved: BTreeSet<_> = known.iter().collect();
    now.sort_by_cached_key(|it| !unmoved.contains(it));
    now.retain(|it| {
        counts
            .get_mut(&(it.path.clone(), it.message.clone()))
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
            .is_none()
    });
    now.sort_by_cached_key(|it| (it.is_warning, !edited.contains(&it.path), it.clone()));
    now
}
