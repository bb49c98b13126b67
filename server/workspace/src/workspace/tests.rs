//! The workspace against a real folder.

use std::fs;

use purlin_text::{Edit, EditError, EditSet, Utf16Position};
use tempfile::TempDir;

use super::*;
use crate::apply;

struct Project {
    folder: TempDir,
    home: TempDir,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Self { folder: TempDir::new().unwrap(), home: TempDir::new().unwrap() };
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.folder.path().join(path)).unwrap()
    }

    fn top_level(&self) -> Vec<String> {
        let entries = fs::read_dir(self.folder.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn open(&self) -> Workspace {
        let environment = Environment::from_pairs([("PURLIN_HOME", self.home.path().to_str().unwrap())]);
        let home = Home::locate(&environment).unwrap();
        Workspace::open(Root::new(self.folder.path()).unwrap(), &home, environment).unwrap()
    }
}

/// Replaces `old` with `new` in each file.
fn plan(workspace: &Workspace, paths: &[&str]) -> EditSet {
    let snapshot = workspace.refresh();
    let mut edits = EditSet::new();
    for path in paths.iter().map(|path| RelPath::new(path)) {
        let document = snapshot.read(&path).unwrap();
        let start = document.text().find("old").unwrap();
        edits
            .edit(path, &document, vec![Edit { range: start..start + 3, replacement: "new".into() }])
            .unwrap();
    }
    edits
}

/// Leaves things as a process would that was killed after `count` writes.
fn apply_and_die(workspace: Workspace, edits: &EditSet, count: usize) {
    let steps = apply::steps(&workspace.root, edits).unwrap();
    workspace.journal.lock().unwrap().begin(&steps).unwrap();
    steps.iter().take(count).for_each(|step| step.perform(&workspace.root).unwrap());
}

fn listed(workspace: &Workspace) -> Vec<String> {
    workspace.refresh().paths().iter().map(RelPath::to_string).collect()
}

#[test]
fn ignore_files_hold_with_and_without_a_repository() {
    let project = Project::new(&[
        (".gitignore", "\u{feff}build/\r\n\r\n*.log\r\n!keep.log\r\n"),
        ("sub/.ignore", "generated.go"),
        ("build/a.go", ""),
        ("a.log", ""),
        ("keep.log", ""),
        ("sub/a.go", ""),
        ("sub/generated.go", ""),
    ]);
    let expected = [".gitignore", "keep.log", "sub/.ignore", "sub/a.go"];
    assert_eq!(listed(&project.open()), expected);
    project.write(".git/HEAD", "");
    assert_eq!(listed(&project.open()), expected);
}

#[test]
fn a_buffer_hides_the_disk_until_it_is_closed() {
    let project = Project::new(&[("a", "saved")]);
    let (workspace, path) = (project.open(), RelPath::new("a"));
    workspace.open_buffer(path.clone(), "saved");
    assert_eq!(workspace.modified_buffers(), []);

    let start = Utf16Position { line: 0, character: 0 };
    workspace.change_buffer(&path, Some(start..start), "un");
    assert_eq!(workspace.refresh().read(&path).unwrap().text(), "unsaved");
    assert_eq!(workspace.modified_buffers(), [RelPath::new("a")]);

    workspace.close_buffer(&path);
    assert_eq!(workspace.snapshot().read(&path).unwrap().text(), "saved");
}

#[test]
fn an_apply_changes_only_the_edited_bytes() {
    let project = Project::new(&[]);
    project.write("a", b"\xef\xbb\xbf\xe9\r\nold\nend");
    let workspace = project.open();

    assert_eq!(workspace.apply(&plan(&workspace, &["a"])).unwrap(), [RelPath::new("a")]);

    assert_eq!(fs::read(project.folder.path().join("a")).unwrap(), b"\xef\xbb\xbf\xe9\r\nnew\nend");
    assert!(workspace.snapshot().read(&RelPath::new("a")).unwrap().text().contains("new"));
    assert_eq!(project.top_level(), ["a"]);
}

#[test]
fn drift_in_one_file_stops_them_all() {
    let project = Project::new(&[("a", "old"), ("b", "old")]);
    let workspace = project.open();
    let edits = plan(&workspace, &["a", "b"]);
    project.write("b", "old, and mine");

    let error = workspace.apply(&edits).unwrap_err();

    assert!(matches!(error, ApplyError::Edit(EditError::Drift(path)) if path.as_str() == "b"));
    assert_eq!([project.read("a"), project.read("b")], ["old", "old, and mine"]);
}

#[test]
fn the_disk_is_never_written_under_a_modified_buffer() {
    let project = Project::new(&[("a", "old"), ("b", "old")]);
    let workspace = project.open();
    let edits = plan(&workspace, &["a", "b"]);
    workspace.open_buffer(RelPath::new("b"), "old, typing");

    assert!(matches!(workspace.apply(&edits), Err(ApplyError::ModifiedBuffer(_))));
    assert_eq!([project.read("a"), project.read("b")], ["old", "old"]);
}

#[test]
fn a_failed_write_undoes_the_ones_before_it() {
    let project = Project::new(&[("a", "old")]);
    let workspace = project.open();
    let mut edits = plan(&workspace, &["a"]);
    edits.create(RelPath::new("b"), "a file");
    edits.create(RelPath::new("b/c"), "and a folder of the same name");

    assert!(workspace.apply(&edits).is_err());
    assert_eq!((project.read("a"), project.top_level()), ("old".into(), vec!["a".into()]));
}

#[test]
fn a_kill_at_any_step_is_rolled_back_or_finished_at_the_next_start() {
    for count in 0..=3 {
        let project = Project::new(&[("a", "old"), ("b", "old")]);
        let workspace = project.open();
        let mut edits = plan(&workspace, &["a", "b"]);
        edits.move_file(RelPath::new("b"), RelPath::new("new/folder/b"));
        apply_and_die(workspace, &edits, count);

        let notices = project.open().take_notices();

        if count == 3 {
            assert_eq!([project.read("a"), project.read("new/folder/b")], ["new", "new"]);
            assert_eq!((project.top_level(), notices), (vec!["a".into(), "new".into()], vec![]));
        } else {
            assert_eq!([project.read("a"), project.read("b")], ["old", "old"]);
            assert_eq!((project.top_level(), notices.len()), (vec!["a".into(), "b".into()], 1));
        }
        assert!(project.open().take_notices().is_empty());
    }
}

#[test]
fn recovery_clears_a_half_written_file_and_keeps_the_users_later_edit() {
    let project = Project::new(&[("a", "old"), ("b", "old"), ("c", "old")]);
    let workspace = project.open();
    let edits = plan(&workspace, &["a", "b", "c"]);
    apply_and_die(workspace, &edits, 2);
    fs::write(purlin_text::staging_path(&project.folder.path().join("c")), "ne").unwrap();
    project.write("a", "mine");

    let notices = project.open().take_notices();

    assert_eq!([project.read("a"), project.read("b"), project.read("c")], ["mine", "old", "old"]);
    assert_eq!(project.top_level(), ["a", "b", "c"]);
    assert!(notices[0].ends_with("changed since: a"), "{notices:?}");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_link_is_written_through_once_and_stays_a_link() {
        let project = Project::new(&[("real", "old")]);
        let link = project.folder.path().join("link");
        symlink("real", &link).unwrap();
        let workspace = project.open();

        workspace.apply(&plan(&workspace, &["link", "real"])).unwrap();

        assert!(link.is_symlink());
        assert_eq!(project.read("real"), "new");
    }

    #[test]
    fn a_link_that_leaves_the_project_is_neither_read_nor_written() {
        let (project, outside) = (Project::new(&[]), Project::new(&[("a", "old")]));
        symlink(outside.folder.path().join("a"), project.folder.path().join("file")).unwrap();
        symlink(outside.folder.path(), project.folder.path().join("folder")).unwrap();
        let workspace = project.open();
        let mut edits = EditSet::new();
        edits.create(RelPath::new("folder/b"), "new");

        assert!(workspace.refresh().read(&RelPath::new("file")).is_err());
        assert!(matches!(workspace.apply(&edits), Err(ApplyError::Path(_))));
        assert_eq!(outside.top_level(), ["a"]);
    }

    #[test]
    fn a_moved_file_keeps_its_mode_and_a_read_only_one_is_refused() {
        let project = Project::new(&[("script", "old"), ("locked", "old")]);
        let place = |name: &str| project.folder.path().join(name);
        fs::set_permissions(place("script"), fs::Permissions::from_mode(0o750)).unwrap();
        fs::set_permissions(place("locked"), fs::Permissions::from_mode(0o444)).unwrap();
        let workspace = project.open();
        let mut edits = EditSet::new();
        edits.move_file(RelPath::new("script"), RelPath::new("moved"));

        workspace.apply(&edits).unwrap();

        assert_eq!(fs::metadata(place("moved")).unwrap().permissions().mode() & 0o777, 0o750);
        assert!(matches!(workspace.apply(&plan(&workspace, &["locked"])), Err(ApplyError::ReadOnly(_))));
    }
}
