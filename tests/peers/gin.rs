//! A scratch copy of the gin web framework, as Debian ships it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::program::{isolated, succeed};

const DEBIAN_GOPATH: &str = "/usr/share/gocode";
const PACKAGE: &str = "src/github.com/gin-gonic/gin";

pub struct Gin {
    /// Both the home folder and the first entry of `GOPATH`.
    scratch: TempDir,
}

impl Gin {
    pub fn copy() -> Self {
        let gin = Self { scratch: TempDir::new().expect("a temporary folder") };
        fs::create_dir_all(gin.root()).expect("a folder for the copy");
        succeed(gin.command("cp").arg("-RL").arg(format!("{DEBIAN_GOPATH}/{PACKAGE}/.")).arg("."));
        // Go's tools otherwise leave a process behind that writes counters into the home folder.
        succeed(gin.command("go").args(["telemetry", "off"]));
        gin
    }

    pub fn root(&self) -> PathBuf {
        self.scratch.path().join(PACKAGE)
    }

    /// A command in the copy's root, with the variables under which gin builds.
    pub fn command(&self, program: &str) -> Command {
        let mut command = isolated(program, self.scratch.path());
        command
            .current_dir(self.root())
            .env("GO111MODULE", "off")
            .env("GOPATH", format!("{}:{DEBIAN_GOPATH}", self.scratch.path().display()))
            // Shared, so that the standard library is compiled once rather than once a test.
            .env("GOCACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("go-build"));
        command
    }

    /// The bytes of every file, by its path from the root.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let listing = succeed(self.command("find").args([".", "-type", "f", "-printf", "%P\\n"]));
        let read = |path: &str| fs::read(self.root().join(path)).expect("a listed file is readable");
        listing.lines().map(|path| (path.to_owned(), read(path))).collect()
    }

    /// The paths of the files that only one copy has, or whose bytes differ.
    pub fn differences_from(&self, other: &Self) -> Vec<String> {
        let (ours, theirs) = (self.files(), other.files());
        let mut paths: Vec<_> = ours.keys().chain(theirs.keys()).cloned().collect();
        paths.sort();
        paths.dedup();
        paths.retain(|path| ours.get(path) != theirs.get(path));
        paths
    }

    /// A copy in which gopls has renamed `ResponseWriter.Status` to `StatusCode`.
    pub fn renamed_by_gopls() -> Self {
        let gin = Self::copy();
        let source = fs::read_to_string(gin.root().join("response_writer.go")).expect("gin has this file");
        let offset = source.find("\tStatus() int").expect("the interface declares Status") + 1;
        let position = format!("response_writer.go:#{offset}");
        succeed(gin.command("gopls").args(["rename", "-w", &position, "StatusCode"]));
        gin
    }
}
