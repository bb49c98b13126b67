//! Running `git` itself, without the user's hooks.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use git2::Oid;
use purlin_protocol::failure::{Failure, refused};

use super::{Branches, failed};

impl Branches<'_> {
    /// Gives its output. `index` stands in for the worktree's own.
    pub(super) fn run(
        &self,
        folder: &Path,
        index: Option<&Path>,
        arguments: &[&str],
        input: &[u8],
    ) -> Result<Vec<u8>, Failure> {
        let mut git = Command::new("git");
        let is_placing = |name: &str| ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"].contains(&name);
        git.env_clear()
            .envs(self.workspace.environment().for_children().filter(|(name, _)| !is_placing(name)));
        git.envs(index.map(|index| ("GIT_INDEX_FILE", index))).current_dir(folder);
        git.args([
            "-c",
            "core.hooksPath=/dev/null",
            "-c",
            "core.splitIndex=false",
            "-c",
            "submodule.recurse=false",
        ]);
        // Ctrl+C is for Purlin, which then keeps what a helper has done.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut git, 0);
        let mut running = || {
            let mut given = (!input.is_empty()).then(tempfile::tempfile).transpose()?;
            given.as_mut().map(|file| file.write_all(input).and_then(|()| file.rewind())).transpose()?;
            git.args(arguments).stdin(given.map_or(Stdio::null(), Stdio::from)).output()
        };
        match running().map_err(|error| refused(format!("cannot run git: {error}")))? {
            output if output.status.success() => Ok(output.stdout),
            output => Err(refused(format!(
                "git {} failed: {}",
                arguments[0],
                String::from_utf8_lossy(&output.stderr).trim()
            ))),
        }
    }

    pub(super) fn run_for_id(
        &self,
        folder: &Path,
        index: Option<&Path>,
        arguments: &[&str],
        input: &[u8],
    ) -> Result<Oid, Failure> {
        String::from_utf8_lossy(&self.run(folder, index, arguments, input)?).trim().parse().map_err(failed)
    }
}
