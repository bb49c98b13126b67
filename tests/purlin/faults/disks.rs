//! A full disk and a read-only one, as real mounts, which bind root too.
//!
//! Each test starts itself again under `unshare`, so nobody else sees its mounts. That needs no privilege, but
//! the system has to allow user namespaces.

use std::io::{ErrorKind, Write};
use std::process::Command;

use super::*;
use crate::harness::{assert_has, done, edit, run};

const IS_INSIDE: &str = "PURLIN_TEST_HAS_OWN_MOUNTS";
const PAGE_BYTES: u64 = 4096;

fn with_own_mounts(test: impl FnOnce()) {
    if std::env::var_os(IS_INSIDE).is_some() {
        return test();
    }
    let mut again = Command::new("unshare");
    again.args(["--map-root-user", "--mount"]).arg(std::env::current_exe().unwrap()).env(IS_INSIDE, "1");
    again.args(["--exact", std::thread::current().name().unwrap()]);
    let finished = Finished::from(again.output().expect("`unshare` is installed")).exits_with(0);
    assert_has(finished.stdout, "1 passed");
}

/// A small file system in place of a folder, with that folder's files.
struct Disk(PathBuf);

impl Disk {
    fn at(folder: PathBuf) -> Self {
        let steps =
            r#"cp -a "$0" "$0.copy" && mount -t tmpfs -o size=4m none "$0" && cp -a "$0.copy/." "$0""#;
        assert!(Command::new("sh").args(["-c", steps]).arg(&folder).status().unwrap().success());
        Self(folder)
    }

    fn fill_but_for(&self, pages: u64) {
        let mut filler = fs::File::create(self.0.join("filler")).unwrap();
        let error =
            std::iter::repeat_with(|| filler.write_all(&[0; PAGE_BYTES as usize])).find_map(Result::err);
        assert_eq!(error.unwrap().kind(), ErrorKind::StorageFull);
        filler.set_len(filler.metadata().unwrap().len() - pages * PAGE_BYTES).unwrap();
    }

    fn free(&self) {
        fs::remove_file(self.0.join("filler")).unwrap();
    }

    fn remount(&self, options: &str) {
        let mut mount = Command::new("mount");
        assert!(
            mount.args(["-o", &format!("remount,bind,{options}")]).arg(&self.0).status().unwrap().success()
        );
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(&self.0).status();
    }
}

#[test]
fn an_edit_that_fills_the_projects_disk_is_taken_back() {
    with_own_mounts(|| {
        let project = project();
        // Each of them then needs a second page.
        let text = format!("{:<1$}", "package m\nvar _ = Old\n", PAGE_BYTES as usize);
        (0..USERS).for_each(|number| project.write(&user(number), &text));
        let (disk, old) = (Disk::at(project.root()), tree(&project));
        for (pages, first_to_fail) in [(0, "a.go".to_owned()), (5, user(4))] {
            disk.fill_but_for(pages);
            let refusal = project.run(&["rename", "Old", "Longer", "--apply"]).exits_with(1).stderr;
            assert_has(refusal, &format!("cannot write {first_to_fail} (No space left on device"));
            disk.free();
            assert_eq!(tree(&project), old);
        }

        disk.fill_but_for(0);
        let (_, requests) = run(&project, &["--yes", "see to it"], [edit("a.go", "Old", "New"), done()]);
        assert_has(requests[1].messages_from("tool")[0], "No space left on device");
        disk.free();
        assert_has(project.run(&["undo"]).exits_with(1).stderr, "nothing to undo");

        project.run(&RENAME).exits_with(0);
        disk.fill_but_for(0);
        assert_has(project.run(&["undo"]).exits_with(1).stderr, "No space left on device");
        disk.free();
        assert_eq!(tree(&project), renamed(&old));
        project.run(&["undo"]).exits_with(0);
        assert_eq!(tree(&project), old);
    });
}

/// Whatever room there is, an edit is whole or not made, and a task that is not kept says so. `hamper` comes before
/// each step, since one may free what an earlier process has left.
#[track_caller]
fn work_in_a_hampered_home(project: &Sandbox, hamper: impl Fn(), cause: &str) -> bool {
    let old = tree(project);
    hamper();
    assert_questions_are_answered(project);

    hamper();
    let task = run(project, &["see to pears"], [done()]).0.exits_with(0);
    assert_eq!(task.json()["reply"], "All done.");
    assert!(task.stderr.contains("not being saved") || project.stores("All done."), "{task:#?}");

    hamper();
    let renaming = project.run(&RENAME);
    let is_made = renaming.code == Some(0);
    assert_eq!(tree(project), if is_made { renamed(&old) } else { old });
    if !is_made {
        assert_has(renaming.exits_with(1).stderr, cause);
    }
    is_made
}

fn project_with_a_past() -> Sandbox {
    let project = project();
    run(&project, &["see to apples"], [done()]).0.exits_with(0);
    project.run(&RENAME).exits_with(0);
    project.run(&["undo"]).exits_with(0);
    assert_questions_are_answered(&project);
    project.write("notes.txt", "It has yet to be indexed.");
    project
}

#[track_caller]
fn assert_nothing_is_lost(project: &Sandbox) {
    assert_has(project.run(&["sessions"]).exits_with(0).stdout, "apples");
    assert_has(project.run(&["checkpoints"]).exits_with(0).stdout, "undone");
    assert_no_temporary_file_at_home(project);
}

#[test]
fn a_full_home_stops_no_question_and_loses_nothing() {
    with_own_mounts(|| {
        let mut made = Vec::new();
        for pages in [0, 3, 12, 30] {
            let project = project_with_a_past();
            let disk = Disk::at(project.home());
            let is_made =
                work_in_a_hampered_home(&project, || disk.fill_but_for(pages), "No space left on device");
            made.push(is_made);
            disk.free();
            assert_nothing_is_lost(&project);
        }
        assert!(made.contains(&false) && made.contains(&true), "{made:?}");
    });
}

#[test]
fn a_read_only_home_stops_no_question_and_loses_nothing() {
    with_own_mounts(|| {
        for (project, has_a_past) in [(project(), false), (project_with_a_past(), true)] {
            let disk = Disk::at(project.home());
            assert!(!work_in_a_hampered_home(&project, || disk.remount("ro"), "Read-only file system"));
            disk.remount("rw");
            if has_a_past {
                assert_nothing_is_lost(&project);
            }
            project.run(&RENAME).exits_with(0);
        }
    });
}
