//! The project's files, for a client to browse.

use purlin_protocol::failure::{Failure, refused};
use purlin_protocol::files::{FileReport, FilesReport};
use purlin_text::RelPath;

use crate::Workspace;

impl Workspace {
    pub fn files(&self) -> FilesReport {
        let files = self.refresh().paths().iter().map(RelPath::to_string).collect();
        FilesReport { files, gaps: self.scan_gaps() }
    }

    /// It costs no scan.
    pub fn file(&self, path: &RelPath) -> Result<FileReport, Failure> {
        let document = self.read(self.root(), path).map_err(refused)?;
        Ok(FileReport {
            path: path.to_string(),
            bytes: (document.byte_order_mark().len() + document.body().len()) as u64,
            content: (!document.is_binary()).then(|| document.text().to_owned()),
        })
    }
}
