//! A project's scratch copy. It keeps its place between runs, so that compilers' caches stay warm.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use purlin_text::{FileChange, Root, Snapshot};
use serde::Deserialize;
use xxhash_rust::xxh3::Xxh3;

use crate::Result;
use crate::catalog::{PROJECTS_FILE, Project};

/// What `prepare` prints.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    pub root: PathBuf,
    /// The oracle's program and arguments.
    pub oracle: Vec<String>,
    /// All that Purlin sees of the environment. The oracle gets them on top of ours.
    #[serde(default)]
    pub variables: BTreeMap<String, String>,
}

pub struct Scratch {
    pub setup: Setup,
    pub snapshot: Snapshot,
    /// Holds the answers of this version of the oracle about this version of the project.
    pub answers: PathBuf,
    /// Exists only while the copy is whole and unedited, so that an interrupted run leaves nothing wrong.
    seal: PathBuf,
    _lock: File,
}

impl Scratch {
    pub fn open(project: &Project, store: &Path) -> Result<Self> {
        let home = store.join(&project.name);
        fs::create_dir_all(&home)?;
        let lock = File::create(home.join("lock"))?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            eprintln!("Waiting for another run on {}", project.name);
        }
        lock.lock()?;

        let mut version = hash_of_oracle(&project.folder)?;
        let copy = home.join("copy");
        let seal = copy.join(format!("setup-{:016x}.json", version.digest()));
        if !seal.exists() {
            fs::write(&seal, prepare(project, &copy)?)?;
        }
        let setup: Setup = serde_json::from_slice(&fs::read(&seal)?)
            .map_err(|error| format!("`prepare` printed no setup ({error}); see {}", seal.display()))?;
        let snapshot = purlin_workspace::snapshot_of_disk(Root::new(&setup.root)?);
        for path in snapshot.paths() {
            version.update(path.as_str().as_bytes());
            if let Ok(document) = snapshot.read(path) {
                version.update(document.text().as_bytes());
            }
        }
        let answers = home.join(format!("answers-{:016x}", version.digest()));
        fs::create_dir_all(&answers)?;
        Ok(Self { setup, snapshot, answers, seal, _lock: lock })
    }

    /// Runs `inspect` while the changes are on disk.
    pub fn with_changes<T>(&self, changes: &[FileChange], inspect: impl FnOnce() -> Result<T>) -> Result<T> {
        let root = self.snapshot.root();
        let broken_seal = self.seal.with_extension("edited");
        fs::rename(&self.seal, &broken_seal)?;
        for change in changes {
            if change.moved_to.is_some() {
                fs::remove_file(root.resolve(&change.path)?)?;
            }
            fs::write(root.resolve(change.destination())?, change.after.to_bytes())?;
        }
        let outcome = inspect();
        for change in changes {
            fs::remove_file(root.resolve(change.destination())?)?;
            if let Some(before) = &change.before {
                fs::write(root.resolve(&change.path)?, before.to_bytes())?;
            }
        }
        fs::rename(&broken_seal, &self.seal)?;
        outcome
    }
}

/// Listing a project or an exception changes no answer, and neither does the linter.
fn hash_of_oracle(folder: &Path) -> Result<Xxh3> {
    let mut hash = Xxh3::new();
    let files = purlin_workspace::snapshot_of_disk(Root::new(folder)?);
    for path in files.paths().iter().filter(|path| ![PROJECTS_FILE, "lint"].contains(&path.as_str())) {
        hash.update(files.read(path)?.text().as_bytes());
    }
    Ok(hash)
}

fn prepare(project: &Project, copy: &Path) -> Result<Vec<u8>> {
    eprintln!("Preparing {}", project.name);
    if copy.exists() {
        fs::remove_dir_all(copy)?;
    }
    fs::create_dir(copy)?;
    let script = project.folder.join("prepare");
    let output = Command::new(&script).arg(&project.name).arg(copy).stderr(Stdio::inherit()).output();
    match output {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(output) => Err(format!("{} ended with {}", script.display(), output.status).into()),
        Err(error) => Err(format!("cannot start {}: {error}", script.display()).into()),
    }
}
