//! A throwaway project and home, and the binary cut off from the user's own settings, keys and servers.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Port 0 can never be listened on, so a test that sets up no model finds none.
const NOWHERE: &str = "http://127.0.0.1:0";
const PROVIDER_ADDRESSES: [&str; 5] =
    ["OLLAMA_HOST", "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "OPENROUTER_BASE_URL"];

/// Turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// For what gives no sign when it happens, and for what Purlin gives up on after a moment.
#[track_caller]
pub fn eventually(mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub struct Sandbox {
    folder: TempDir,
}

impl Sandbox {
    /// A project of these paths and texts.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let sandbox = Self { folder: TempDir::new().unwrap() };
        fs::create_dir(sandbox.root()).unwrap();
        fs::create_dir(sandbox.home()).unwrap();
        sandbox.configure(json!({}));
        for (path, text) in files {
            sandbox.write(path, text);
        }
        sandbox
    }

    /// The user's settings. Unless they say otherwise, no language server that happens to be installed is started.
    pub fn configure(&self, mut settings: Value) {
        settings.as_object_mut().unwrap().entry("lsp").or_insert(json!({"disabled": true}));
        fs::write(self.home().join("config.json"), settings.to_string()).unwrap();
    }

    pub fn has(&self, path: &str) -> bool {
        self.root().join(path).symlink_metadata().is_ok()
    }

    /// Whether any file of Purlin's own holds `text`.
    pub fn stores(&self, text: &str) -> bool {
        files_under(&self.home())
            .values()
            .any(|bytes| bytes.windows(text.len()).any(|it| it == text.as_bytes()))
    }

    pub fn root(&self) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join("project")
    }

    pub fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root().join(path)).unwrap()
    }

    /// Makes a shell script a program, and returns a `PATH` of such programs and the few that they need.
    #[cfg(unix)]
    pub fn install(&self, name: &str, script: &str) -> PathBuf {
        let folder = self.folder.path().join("bin");
        // A child writes it: a file that this process has open while another test forks cannot be run.
        let steps = r#"mkdir -p "$0" && printf '#!/bin/sh\n%s\n' "$2" > "$0/$1" && chmod +x "$0/$1" &&
            for it in bash sh setsid; do ln -sf "$(command -v $it)" "$0"; done"#;
        assert!(
            Command::new("sh")
                .args(["-c", steps])
                .arg(&folder)
                .args([name, script])
                .status()
                .unwrap()
                .success()
        );
        folder
    }

    /// Commits everything, in a new repository if there is none.
    pub fn commit(&self) {
        self.git(&["init"]);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message=test"]);
    }

    /// Returns its output.
    pub fn git(&self, arguments: &[&str]) -> String {
        self.try_git(arguments).exits_with(0).stdout
    }

    pub fn try_git(&self, arguments: &[&str]) -> Finished {
        let mut git = Command::new("git");
        git.current_dir(self.root()).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        git.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "init.defaultBranch=main",
        ]);
        git.args(arguments).output().unwrap().into()
    }

    /// Every file in the project with its bytes, to compare before and after.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        files_under(&self.root())
    }

    /// The binary, started in the project, with nothing on its input and only `PATH` inherited.
    pub fn command(&self) -> Command {
        self.isolate(Command::new(env!("CARGO_BIN_EXE_purlin")))
    }

    /// The same with a gigabyte of memory, on Linux. Other systems have no such cap to set.
    pub fn capped(&self) -> Command {
        if !cfg!(target_os = "linux") {
            return self.command();
        }
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", r#"ulimit -d 1000000 && exec "$0" "$@""#, env!("CARGO_BIN_EXE_purlin")]);
        // The cap counts each thread's stack, used or not.
        let mut command = self.isolate(shell);
        command.env("RAYON_NUM_THREADS", "1");
        command
    }

    fn isolate(&self, mut command: Command) -> Command {
        command
            .current_dir(self.root())
            .stdin(Stdio::null())
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", self.home())
            .env("PURLIN_HOME", self.home())
            .env("PURLIN_KEYCHAIN", "off")
            .env("PURLIN_MODEL_RETRIES", "0")
            .envs(PROVIDER_ADDRESSES.map(|name| (name, NOWHERE)));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Finished {
        self.command().args(arguments).output().unwrap().into()
    }
}

fn files_under(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(files_under(&path));
        } else if let Ok(bytes) = fs::read(&path) {
            files.insert(path, bytes);
        }
    }
    files
}

/// What a run of the binary left behind.
#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Finished {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Finished {
    #[track_caller]
    pub fn exits_with(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Fails unless standard output is exactly one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }
}
