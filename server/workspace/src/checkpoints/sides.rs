//! One file on each side of a change, and carrying that change over to a file that has moved on.

use purlin_store::Version;
use purlin_text::{Document, MAX_FILE_BYTES, RelPath, merge};

use super::capture::stamp;
use super::contents::{self, Contents};
use super::manifest::{PLAIN_FILE, is_link};
use crate::Workspace;

const OVERLAP: &str = "it has been edited since, in the same place";

/// A file's bytes, or where a link leads. Where there is neither, `Option<Side>` is `None`.
#[derive(Clone, Debug)]
pub(super) struct Side {
    pub document: Document,
    pub mode: u32,
}

impl Side {
    pub fn load(contents: &Contents, version: Option<Version>) -> Result<Option<Self>, String> {
        let Some(Version { content, mode }) = version else { return Ok(None) };
        let bytes = contents.get(&content).map_err(|error| error.to_string())?;
        Ok(Some(Self { document: Document::from_bytes(bytes.ok_or("its copy is gone")?), mode }))
    }

    pub fn is_text(&self) -> bool {
        self.document.is_utf8() && !self.document.is_binary() && !is_link(self.mode)
    }
}

/// The file on disk, and in the editor if it is open. The error says why there is no telling.
pub(super) fn current(workspace: &Workspace, path: &RelPath) -> Result<(Option<Side>, Option<Side>), String> {
    let root = workspace.root();
    if root.confine(path.directory()).map_err(|error| error.to_string())?.as_str() != path.directory() {
        return Err("one of its folders has become a link".to_owned());
    }
    let disk = match stamp(root, path) {
        _ if root.denies(path) => return Err("`paths_deny` covers it".to_owned()),
        Some(stamp) if stamp.length > MAX_FILE_BYTES => return Err("it is over 16 MiB now".to_owned()),
        Some(stamp) => {
            let bytes = contents::read(root, path, stamp.mode).map_err(|error| error.to_string())?;
            Some(Side { document: Document::from_bytes(bytes), mode: stamp.mode })
        }
        None if root.join(path).exists() => return Err("a folder has taken its place".to_owned()),
        None => match root.join(path).ancestors().skip(1).find(|above| above.exists()) {
            Some(above) if !above.is_dir() => return Err("a file has taken its folder's place".to_owned()),
            _ => None,
        },
    };
    let mode = disk.as_ref().map_or(PLAIN_FILE, |disk| disk.mode);
    Ok((disk, workspace.buffer(path).map(|document| Side { document, mode })))
}

/// Whether two sides hold the same. Editors send no byte order mark, so that does not count.
pub(super) fn is_same(left: &Option<Side>, right: &Option<Side>) -> bool {
    let key = |side: &Option<Side>| side.as_ref().map(|it| (it.document.hash(), is_link(it.mode)));
    key(left) == key(right)
}

/// `now` with the change from `from` to `to` made in it, and everything else as it is.
pub(super) fn carry(
    now: Option<Side>,
    from: &Option<Side>,
    to: &Option<Side>,
) -> Result<Option<Side>, String> {
    let is_untouched = is_same(&now, from);
    let (Some(now), Some(from), Some(to)) = (&now, from, to) else {
        return match (is_untouched, is_same(&now, to)) {
            (true, _) => Ok(to.clone()),
            (_, true) => Ok(now),
            _ if now.is_none() => Err("it has been deleted since".to_owned()),
            _ => Err("it has been edited since".to_owned()),
        };
    };
    let body = if is_untouched || now.document.hash() == to.document.hash() {
        to.document.body().to_vec()
    } else if from.document.hash() == to.document.hash() {
        now.document.body().to_vec()
    } else if [now, from, to].into_iter().all(Side::is_text) {
        merge(from.document.text(), now.document.text(), to.document.text()).ok_or(OVERLAP)?.into_bytes()
    } else {
        return Err("it has been edited since".to_owned());
    };
    let marked = if from.document.byte_order_mark() == to.document.byte_order_mark() { now } else { to };
    Ok(Some(Side {
        document: Document::from_bytes([marked.document.byte_order_mark(), &body].concat()),
        mode: if from.mode == to.mode { now.mode } else { to.mode },
    }))
}
