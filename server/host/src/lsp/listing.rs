//! Results for an editor without a plugin: a line in its status bar, and the rest in a file that it opens.
//!
//! Lines start with `path:line:column`, which editors can follow. Each listing gets a new file, because an
//! editor does not reload one that it already shows.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use tempfile::TempPath;
use tower_lsp::lsp_types::request::ShowDocument;
use tower_lsp::lsp_types::{MessageType, ShowDocumentParams, Url};

use super::failure::refused;
use super::lock;
use super::outline::Outline;
use super::session::Session;

/// The files shown so far. They lie outside the project and go when the server does.
#[derive(Default)]
pub(super) struct Listings(Mutex<Vec<TempPath>>);

impl Listings {
    fn write(&self, outline: &Outline) -> io::Result<Url> {
        let mut file = tempfile::Builder::new().prefix("purlin-").suffix(".txt").tempfile()?;
        writeln!(file, "{}\n\n{}", outline.summary, outline.lines.join("\n"))?;
        let uri = Url::from_file_path(file.path()).map_err(|()| io::ErrorKind::InvalidFilename)?;
        lock(&self.0).push(file.into_temp_path());
        Ok(uri)
    }

    pub(super) fn remove_all(&self) {
        lock(&self.0).clear();
    }
}

impl Session {
    /// Returns at once; the listing follows.
    pub(super) fn present(self: &Arc<Self>, outline: Outline) {
        self.editor.show(outline.level, &outline.summary);
        if outline.lines.is_empty() {
            return;
        }
        let session = self.clone();
        tokio::spawn(async move {
            let written = session.blocking(move |session| {
                session
                    .listings
                    .write(&outline)
                    .map_err(|error| refused(format!("cannot write the list: {error}")))
            });
            match written.await {
                Ok(uri) => session.show_listing(uri).await,
                Err(failure) => session.editor.show(MessageType::ERROR, &failure.message),
            }
        });
    }

    /// Tried whatever the editor advertised, since some can and do not say so.
    async fn show_listing(&self, uri: Url) {
        let params =
            ShowDocumentParams { uri: uri.clone(), external: None, take_focus: Some(true), selection: None };
        if !self.editor.instruct::<ShowDocument>(params).await.is_ok_and(|shown| shown.success) {
            self.editor.show(MessageType::INFO, &format!("the list is in {uri}"));
        }
    }
}
