//! A task's project on disk, in a temporary folder that goes when the project is dropped.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use purlin_config::Environment;
use tempfile::TempDir;

use crate::Result;
use crate::task::{Files, Replacement};

/// These would lead a build or git out of the project, into a folder that other trials or the user own.
const LEADING_AWAY: [&str; 6] =
    ["CARGO_BUILD_TARGET_DIR", "CARGO_TARGET_DIR", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GOWORK"];

pub struct Project {
    folder: TempDir,
}

impl Project {
    /// A git repository with the files as its one commit.
    pub fn create(files: &Files, environment: &Environment) -> Result<Self> {
        let project = Self { folder: TempDir::with_prefix("purlin-trial-")? };
        project.lay(files)?;
        for arguments in [&["init"][..], &["add", "--all"], &["commit", "--message", "Start"]] {
            let output = project
                .command("git", environment.for_children())
                // The user's own settings may sign commits or run hooks.
                .env("GIT_CONFIG_GLOBAL", project.beside("no-settings"))
                .env("GIT_CONFIG_NOSYSTEM", "1")
                .args(["-c", "user.name=Trial", "-c", "user.email=trial@example.com"])
                .args(arguments)
                .output()?;
            if !output.status.success() {
                return Err(format!("git failed: {}", String::from_utf8_lossy(&output.stderr)).into());
            }
        }
        Ok(project)
    }

    pub fn root(&self) -> PathBuf {
        self.folder.path().join("project")
    }

    /// A place that lasts as long as the project, and is no part of it.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes files, in place of any that have their names.
    pub fn lay(&self, files: &Files) -> Result<()> {
        for (path, text) in files {
            let path = self.root().join(path);
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            // What is there may be read-only, or a link that must not be written through.
            let _ = fs::remove_file(&path);
            fs::write(&path, text).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        }
        Ok(())
    }

    /// Says whether there was anything to replace.
    pub fn replace(&self, replacement: &Replacement) -> Result<bool> {
        let path = self.root().join(&replacement.path);
        let text = read(&path)?;
        fs::write(&path, text.replace(&replacement.old, &replacement.new))?;
        Ok(text.contains(&replacement.old))
    }

    /// A command that runs in the root, with no input and no variables but the given ones.
    pub fn command<'a>(
        &self,
        program: impl AsRef<OsStr>,
        variables: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(variables.filter(|(name, _)| !LEADING_AWAY.contains(name)));
        command.current_dir(self.root()).env("PWD", self.root()).stdin(Stdio::null());
        command
    }
}

/// Bytes that are not UTF-8 are replaced: a failing program may print anything.
pub fn read(path: &Path) -> Result<String> {
    let bytes = fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
