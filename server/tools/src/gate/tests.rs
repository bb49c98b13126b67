//! The gate and the file, search and shell tools, on a real folder.

use std::fs;

use async_trait::async_trait;
use parking_lot::Mutex;
use purlin_config::{Config, Environment, Home, LanguageServer, Settings};
use purlin_protocol::approval::ApprovalResponse;
use purlin_protocol::plan::PlanReport;
use purlin_protocol::run::{Action, Approval, Decision};
use purlin_store::History;
use purlin_text::{EditSet, Proposal};
use purlin_workspace::{SearchAids, Workspace};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use super::output::MAX_RESULT_BYTES;
use super::*;
use crate::{Catalog, Diagnostic, Finding, Host, Inquiry, Registry};

/// A project, and a user who gives the same answer to every question.
struct Project {
    #[cfg_attr(not(unix), expect(dead_code, reason = "it is held, and only tests of links read it"))]
    folder: TempDir,
    workspace: Arc<Workspace>,
    environment: Environment,
    cancel: CancellationToken,
    memory: Mutex<Memory>,
    history: History,
    settings: Settings,
    resolver: Resolver,
    decision: Decision,
    asked: Mutex<Vec<Approval>>,
    while_asking: fn(&Project),
    editor_can_save: bool,
}

#[async_trait]
impl Host for Project {
    fn emit(&self, _event: Event) {}

    async fn approve(&self, approval: Approval, _: Option<&Arc<Proposal>>) -> ApprovalResponse {
        self.asked.lock().push(approval);
        (self.while_asking)(self);
        self.decision.into()
    }

    async fn land(&self, _title: &str, edits: &EditSet) -> Result<(), String> {
        self.workspace.apply(edits).map(drop).map_err(|error| error.to_string())
    }

    async fn save(&self, paths: &[RelPath]) -> Vec<RelPath> {
        if self.editor_can_save { Vec::new() } else { paths.to_vec() }
    }

    async fn diagnose(&self, _: &LanguageServer, _: &[RelPath]) -> Option<Result<Vec<Diagnostic>, String>> {
        None
    }

    async fn inquire(
        &self,
        server: &LanguageServer,
        path: &RelPath,
        inquiry: Inquiry,
    ) -> Result<Finding, String> {
        Err(format!("{server:?} was asked {inquiry:?} of {path}"))
    }

    async fn add_second_opinions(&self, _: &LanguageServer, _: &mut PlanReport) {}
}

struct NoCatalog;

#[async_trait::async_trait]
impl super::Delegate for NoCatalog {
    async fn carry_out(
        &self,
        _: Box<dyn std::any::Any + Send>,
        _: &mut super::Passing<'_, '_>,
    ) -> Result<super::Output, ToolError> {
        Err(ToolError::Cancelled)
    }
}

impl Catalog for NoCatalog {
    fn describe(&self, _: &str) -> Vec<String> {
        Vec::new()
    }

    fn activate(&self, name: &str, _: &crate::Context) -> Result<crate::Loading, ToolError> {
        Err(ToolError::Failed(name.to_owned()))
    }
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("project")).unwrap();
        let environment = Environment::from_pairs([
            ("PURLIN_HOME", folder.path().join("home").display().to_string()),
            ("PATH", std::env::var("PATH").unwrap()),
        ]);
        let root = Root::new(folder.path().join("project")).unwrap();
        let workspace =
            Workspace::open(root, &Home::locate(&environment).unwrap(), environment.clone()).unwrap();
        let project = Self {
            folder,
            workspace: Arc::new(workspace),
            environment,
            cancel: CancellationToken::new(),
            memory: Default::default(),
            history: History::in_memory(),
            settings: Config::default().settings(&[]),
            resolver: Arc::new(|_| Err(std::io::ErrorKind::NotFound.into())),
            decision: Decision::Allow,
            asked: Mutex::default(),
            while_asking: |_| {},
            editor_can_save: true,
        };
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    #[cfg(unix)]
    fn with_variable(self, name: &str, value: &str) -> Self {
        let environment = Environment::from_pairs(self.environment.iter().chain([(name, value)]));
        Self { environment, ..self }
    }

    fn place(&self, path: &str) -> std::path::PathBuf {
        self.workspace.root().path().join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.place(path).parent().unwrap()).unwrap();
        fs::write(self.place(path), text).unwrap();
    }

    fn text(&self, path: &str) -> String {
        fs::read_to_string(self.place(path)).unwrap()
    }

    fn gate(&self) -> Gate<'_> {
        let setup = Setup {
            workspace: self.workspace.clone(),
            environment: &self.environment,
            host: self,
            cancel: &self.cancel,
            history: &self.history,
            conversation: "test",
            title: "test".to_owned(),
            settings: self.settings.clone(),
            mode: Mode { redacts: true, ..Mode::default() },
            redactor: Redactor::new(&self.environment),
            catalog: Arc::new(NoCatalog),
            search: SearchAids { redact: Arc::new(str::to_owned), embedder: None },
            runtime: Arc::default(),
            delegate: &NoCatalog,
            kinship: Default::default(),
            grants_within: None,
        };
        Gate::resolving_by(self.resolver.clone(), setup, self.memory.lock().clone())
    }

    async fn call(&self, tool: &str, arguments: Value) -> Result<String, String> {
        let gate = self.gate();
        let result = gate.pass("id", call(tool, arguments)).await;
        *self.memory.lock() = gate.with_memory(|memory| memory.clone());
        result.map(|output| output.text).map_err(|error| error.to_string())
    }

    async fn read(&self, path: &str) -> Result<String, String> {
        self.call("read_file", json!({"path": path})).await
    }

    async fn edit(&self, path: &str, old: &str, new: &str) -> Result<String, String> {
        self.call("edit_file", json!({"path": path, "old_text": old, "new_text": new})).await
    }

    async fn rewrite(&self, path: &str, content: &str) -> Result<String, String> {
        self.call("write_file", json!({"path": path, "content": content})).await
    }

    async fn bash(&self, command: &str) -> Result<String, String> {
        self.call("bash", json!({"command": command})).await
    }
}

fn call(tool: &str, arguments: Value) -> Call {
    Registry::native().validate(tool, &arguments.to_string()).unwrap()
}

#[track_caller]
fn assert_refused(result: Result<String, String>, reason: &str) {
    assert!(result.as_ref().is_err_and(|error| error.contains(reason)), "{result:?}");
}

mod commands;
mod fetch;
mod files;
mod patches;

#[tokio::test]
async fn without_approval_nothing_happens() {
    for (decision, reason) in [(Decision::Deny, "declined"), (Decision::Unanswered, "--yes")] {
        let project = Project { decision, ..Project::new(&[("a", "old\n")]) };
        assert_eq!(project.read("a").await.unwrap(), "1\told\n");
        assert_refused(project.edit("a", "old", "new").await, reason);
        assert_refused(project.rewrite("b", "new").await, reason);
        assert_refused(project.bash("touch c").await, reason);

        assert_eq!(project.text("a"), "old\n");
        assert!(!project.place("b").exists() && !project.place("c").exists());
        let asked = project.asked.lock();
        let titles: Vec<_> = asked.iter().map(|approval| approval.title.as_str()).collect();
        assert_eq!(titles, ["Edit a", "Create b", "Run `touch c`"]);
        assert!(matches!(&asked[0].action, Action::Edit { diff, .. } if diff.ends_with("-old\n+new\n")));
    }
}

#[cfg(unix)]
#[tokio::test]
async fn no_path_leads_out_of_the_project() {
    let project = Project::new(&[]);
    let outside = project.folder.path().join("outside");
    fs::write(&outside, "private").unwrap();
    std::os::unix::fs::symlink(&outside, project.place("link")).unwrap();
    std::os::unix::fs::symlink(project.folder.path(), project.place("up")).unwrap();

    for path in ["../outside", "link", "up/outside", "up/new", outside.to_str().unwrap()] {
        assert_refused(project.read(path).await, "outside the project");
        assert_refused(project.edit(path, "private", "x").await, "outside the project");
        assert_refused(project.rewrite(path, "x").await, "outside the project");
        assert_refused(
            project.call("grep", json!({"pattern": ".", "path": path})).await,
            "outside the project",
        );
    }
    assert!(project.call("grep", json!({"pattern": "private"})).await.unwrap().starts_with("No matches"));
    assert!(project.asked.lock().is_empty());
}

#[tokio::test]
async fn a_file_that_changes_while_the_user_decides_is_kept() {
    let project =
        Project { while_asking: |project| project.write("a", "theirs"), ..Project::new(&[("a", "old")]) };
    assert_refused(project.edit("a", "old", "ours").await, "changed after");
    assert_eq!(project.text("a"), "theirs");
}

#[tokio::test]
async fn an_edit_that_is_taken_back_is_no_change() {
    let project = Project::new(&[("a", "old")]);
    let gate = project.gate();
    let edit = |old, new| call("edit_file", json!({"path": "a", "old_text": old, "new_text": new}));
    gate.pass("1", edit("old", "new")).await.unwrap();
    assert_eq!(gate.changed_files(), ["a"]);
    gate.pass("2", edit("new", "old")).await.unwrap();
    assert!(gate.changed_files().is_empty());
}

#[test]
fn a_long_result_keeps_both_ends() {
    let text = bounded(format!("start{}end", "語".repeat(MAX_RESULT_BYTES)));
    assert!(text.starts_with("start") && text.ends_with("end") && text.contains("[cut by Purlin"));
    assert!(text.len() < MAX_RESULT_BYTES + 100);
}
