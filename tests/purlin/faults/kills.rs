//! SIGKILL at seeded moments of applies, undos, redos, runs and the recovery after them.
//!
//! A moment is a share of the time that the work takes when left alone, or a short while after one of its files
//! has changed. The second kind lands among the writes however fast the machine is.

use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::{Value, json};

use super::*;
use crate::harness::{activate, done, edit, event, read, with_model, write};
use crate::lsp::editor::Editor;
use crate::scripted_model::{Format, ScriptedModel, Turn};

const GLANCE: Duration = Duration::from_micros(200);
/// Past what the history keeps in its database.
const LARGE_BYTES: usize = 66_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Work {
    Apply,
    Undo,
    Redo,
    Run,
    Recovery,
}

#[derive(Clone, Copy, Debug, Default)]
struct Count {
    kills: usize,
    /// Those that left the project in no state that it may be in.
    half_made: usize,
    rollbacks: usize,
}

/// One project, which lives through all of its kills.
struct Victim {
    project: Sandbox,
    model: ScriptedModel,
    random: Rng,
    old: Tree,
    /// How long each kind took when it was last left alone.
    durations: BTreeMap<Work, Duration>,
    counts: BTreeMap<Work, Count>,
}

impl Victim {
    fn new(seed: u64) -> Self {
        let project = project();
        project.write("notes.txt", "first\n");
        let (model, old) = (ScriptedModel::start([]), tree(&project));
        let (durations, counts) = Default::default();
        Self { project, model, random: Rng::with_seed(seed), old, durations, counts }
    }

    fn kills(&self) -> usize {
        self.counts.values().map(|count| count.kills).sum()
    }

    fn purlin(&self, arguments: &[&str]) -> Command {
        let mut command = self.project.command();
        command.args(arguments);
        command
    }

    fn next_start(&self) -> Editor {
        Editor::start_with(self.project.command(), &self.project.root(), json!({"onDemand": true}))
    }

    /// `states` are those that the project may be in between two edits. The first of each kind of work is left alone.
    fn strike(&mut self, work: Work, mut command: Command, states: &[Tree]) {
        let watched = self.project.root().join(user(self.random.usize(..USERS / 2)));
        let (found, started) = (fs::read(&watched).unwrap(), Instant::now());
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let (share, is_aimed) = (self.random.f64(), self.random.bool());
        match self.durations.get(&work) {
            None => assert!(child.wait().unwrap().success(), "{work:?}"),
            Some(_) if is_aimed => {
                wait_until(&mut child, || fs::read(&watched).unwrap() != found);
                thread::sleep(GLANCE.mul_f64(share * 10.0));
            }
            Some(duration) => wait_until(&mut child, || started.elapsed() > duration.mul_f64(share)),
        }
        child.kill().unwrap();
        match child.wait().unwrap().code() {
            Some(code) => {
                assert_eq!(code, 0, "{work:?}");
                self.durations.insert(work, started.elapsed());
            }
            None => {
                let count = self.counts.entry(work).or_default();
                count.kills += 1;
                count.half_made += usize::from(!states.contains(&tree(&self.project)));
            }
        }
    }

    /// Returns the next start, and which of `states` it has left the project in.
    fn recover(&mut self, work: Work, states: &[Tree]) -> (Editor, usize) {
        if !states.contains(&tree(&self.project)) && self.random.bool() {
            self.strike(Work::Recovery, self.purlin(&["checkpoints"]), states);
        }
        let is_half_made = !states.contains(&tree(&self.project));
        let mut editor = self.next_start();
        editor.call("purlin/checkpoints", json!({}));
        let now = tree(&self.project);
        let state = states.iter().position(|state| *state == now);
        let state = state.unwrap_or_else(|| panic!("a killed {work:?} has left {now:#?}"));
        let is_said = editor.inbox.iter().any(|message| message.to_string().contains("has been rolled back"));
        self.counts.entry(work).or_default().rollbacks += usize::from(is_said && is_half_made);
        assert_no_temporary_file_at_home(&self.project);
        (editor, state)
    }

    #[track_caller]
    fn reverse(&self, editor: &mut Editor, method: &str, expected: &Tree) {
        let report = editor.call(method, json!({}));
        assert_eq!(
            (&report["conflicts"], &tree(&self.project)),
            (&json!([]), expected),
            "{method}: {report}"
        );
    }

    /// Each round starts from the old files, and ends with them. One that is to kill an undo or a redo has the
    /// `previous` round's server set that up.
    fn kill_an_edit(&mut self, work: Work, mut previous: Editor) -> Editor {
        let states = [self.old.clone(), renamed(&self.old)];
        if work != Work::Apply {
            previous.call("purlin/rename", json!({"symbol": "Old", "newName": "New"}));
        }
        if work == Work::Redo {
            self.reverse(&mut previous, "purlin/undo", &states[0]);
        }
        drop(previous);
        let arguments: &[_] = match work {
            Work::Undo => &["undo"],
            Work::Redo => &["redo"],
            _ => &RENAME,
        };
        self.strike(work, self.purlin(arguments), &states);

        let (mut editor, state) = self.recover(work, &states);
        if state == 0 && work != Work::Apply {
            self.reverse(&mut editor, "purlin/redo", &states[1]);
        }
        if state == 1 || work != Work::Apply {
            self.reverse(&mut editor, "purlin/undo", &states[0]);
        }
        editor
    }

    /// A task's turns, and the project before them and after each edit.
    fn script(&mut self) -> (Vec<Turn>, Vec<Tree>) {
        let made = format!("one\n{}", "\n".repeat(if self.random.usize(..8) == 0 { LARGE_BYTES } else { 0 }));
        let turns = vec![
            read("notes.txt").and_call(
                "edit_file",
                json!({"path": "notes.txt", "old_text": "first", "new_text": "second"}),
            ),
            write("new/folder/made.txt", &made),
            edit("notes.txt", "second", "third"),
            edit("new/folder/made.txt", "one", "two"),
            activate(&["rename_plan"]),
            Turn::call("rename_plan", json!({"symbol": "Old", "new_name": "New"})),
            Turn::call("apply_rename_plan", json!({})),
            done(),
        ];
        let (mut now, mut states) = (self.old.clone(), vec![self.old.clone()]);
        let remade = made.replace("one", "two");
        for (path, text) in [
            ("notes.txt", "second\n"),
            ("new/folder/made.txt", made.as_str()),
            ("notes.txt", "third\n"),
            ("new/folder/made.txt", remade.as_str()),
        ] {
            now.insert(path.to_owned(), Some(text.to_owned()));
            now.extend(path.match_indices('/').map(|(end, _)| (path[..end].to_owned(), None)));
            states.push(now.clone());
        }
        states.push(renamed(&now));
        (turns, states)
    }

    fn kill_a_run(&mut self, round: usize) -> Editor {
        let (task, (turns, states)) = (format!("see to it, number {round}."), self.script());
        self.model.play(turns.into_iter().map(|turn| turn.for_task(&task)));
        let mut command = with_model(&self.project, &self.model, Format::OpenAi);
        command.args(["--yes", &task]);
        self.strike(Work::Run, command, &states);

        let (mut editor, state) = self.recover(Work::Run, &states);
        let latest = editor.call("purlin/sessions", json!({}))["sessions"][0].take();
        if latest["title"] == task {
            self.go_on(&mut editor, &latest["id"]);
        } else {
            assert_eq!(state, 0, "a task that has edited is not on record");
        }
        if state > 0 {
            self.reverse(&mut editor, "purlin/undo", &self.old);
        }
        editor
    }

    fn go_on(&self, editor: &mut Editor, conversation: &Value) {
        // The killed process's last request may still take one.
        self.model.play([done(), done()]);
        let model = self.model.spec(Format::OpenAi);
        editor.call("purlin/run", json!({"task": "go on", "sessionId": conversation, "model": model}));
        let finished = event(editor, "finished");
        assert_eq!(finished["reply"], "All done.", "{finished}");
        let messages = self.model.requests().pop().unwrap().body["messages"].take();
        let messages = messages.as_array().unwrap();
        let calls = messages.iter().flat_map(|it| it["tool_calls"].as_array()).flatten().map(|it| &it["id"]);
        assert!(calls.eq(messages.iter().filter_map(|it| it.get("tool_call_id"))), "{messages:#?}");
    }

    fn suffer(mut self, kills: usize) -> BTreeMap<Work, Count> {
        let (mut editor, mut round) = (self.next_start(), 0);
        while self.kills() < kills {
            editor = match [Work::Apply, Work::Undo, Work::Redo, Work::Run][round % 4] {
                Work::Run => {
                    drop(editor);
                    self.kill_a_run(round)
                }
                work => self.kill_an_edit(work, editor),
            };
            round += 1;
        }
        for session in editor.call("purlin/sessions", json!({}))["sessions"].as_array().unwrap() {
            editor.call("purlin/session", json!({"session": session["id"]}));
        }
        for name in ["history.sqlite", "checkpoints.sqlite"] {
            let [file] = &stored(&self.project, "data", name)[..] else { panic!("{name} was set aside") };
            let database = rusqlite::Connection::open(file).unwrap();
            assert_eq!(
                database.query_one("PRAGMA integrity_check", [], |row| row.get(0)),
                Ok("ok".to_owned())
            );
        }
        self.counts
    }
}

fn wait_until(child: &mut Child, has_come: impl Fn() -> bool) {
    while !has_come() && child.try_wait().unwrap().is_none() {
        thread::sleep(GLANCE);
    }
}

fn kill(projects: usize, kills_in_each: usize) -> BTreeMap<Work, Count> {
    let seed: u64 = std::env::var("PURLIN_FUZZ_SEED").map_or(1, |seed| seed.parse().unwrap());
    let victims = (0..projects as u64).map(|number| Victim::new(seed.wrapping_mul(100).wrapping_add(number)));
    let threads: Vec<_> = victims.map(|victim| thread::spawn(move || victim.suffer(kills_in_each))).collect();
    let mut counts = BTreeMap::<_, Count>::new();
    for (work, count) in threads.into_iter().flat_map(|thread| thread.join().unwrap()) {
        let sum = counts.entry(work).or_default();
        sum.kills += count.kills;
        sum.half_made += count.half_made;
        sum.rollbacks += count.rollbacks;
    }
    counts.iter().for_each(|(work, count)| println!("{work:?}: {count:?}"));
    counts
}

#[test]
fn forty_kills_leave_every_edit_whole() {
    let counts = kill(1, 40);
    assert!(counts.values().any(|count| count.rollbacks > 0), "no kill landed among the writes: {counts:?}");
}

#[test]
#[ignore = "takes minutes: cargo test --test purlin -- --ignored faults::"]
fn a_thousand_kills_leave_every_edit_whole() {
    for (work, count) in kill(4, 250) {
        let is_proven = count.half_made > 0 && (count.rollbacks > 0 || work == Work::Recovery);
        assert!(is_proven, "no kill landed among the writes of {work:?}");
    }
}

#[test]
fn an_edit_that_was_recorded_and_never_made_does_not_stand_in_the_way_of_undo() {
    let project = Sandbox::new(&[("a", "first\n")]);
    let script = [edit("a", "first", "second"), edit("a", "second", "third"), done()];
    crate::harness::run(&project, &["--yes", "see to it"], script).0.exits_with(0);
    project.write("a", "second\n");

    project.run(&["undo"]).exits_with(0);

    assert_eq!(project.read("a"), "first\n");
}
