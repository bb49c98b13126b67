//! Allowing a task's rename with some of its doubtful sites.

use serde_json::{Value, json};

use super::editor::Editor;
use super::{heard, start_with_model};
use crate::harness::{assert_has, done, edit, event};
use crate::sandbox::Sandbox;
use crate::scripted_model::{ScriptedModel, Turn};

const STORE: &str = "\
class Store:
    def save(self): ...

# 4
# 5
# 6

def run(other):
    Store().save(); other.save()
";
const USER: &str = "def use(thing):\n    thing.save()\n";
const BOTH: [&str; 2] = ["store.py:9:27", "user.py:2:11"];

struct Asked {
    editor: Editor,
    model: ScriptedModel,
    question: Value,
    sandbox: Sandbox,
}

impl Asked {
    fn about(task: &str, script: impl IntoIterator<Item = Turn>) -> Self {
        Self::within(Sandbox::new(&[("store.py", STORE), ("user.py", USER)]), task, script)
    }

    fn within(sandbox: Sandbox, task: &str, script: impl IntoIterator<Item = Turn>) -> Self {
        let (mut editor, model) = start_with_model(&sandbox, json!({"review": true}), script);
        editor.call("purlin/run", json!({"task": task}));
        Self { question: editor.expect("purlin/approval"), editor, model, sandbox }
    }

    fn directly() -> Self {
        Self::about("rename Store.save to keep", [])
    }

    /// Returns the task's result.
    fn allow(&mut self, pick: &[&str], rejected: &[u32]) -> Value {
        self.editor.answer(&self.question, json!({"decision": "allow", "pick": pick, "rejected": rejected}));
        event(&mut self.editor, "finished")
    }

    fn texts(&self) -> [String; 2] {
        ["store.py", "user.py"].map(|path| self.sandbox.read(path))
    }
}

#[test]
fn picked_sites_count_as_edited_and_are_undone_with_the_rest() {
    let mut asked = Asked::directly();
    let id = asked.question["params"]["planId"].clone();
    assert_eq!(event(&mut asked.editor, "result")["result"]["planId"], id);
    let result = asked.allow(&BOTH, &[]);
    assert_eq!(asked.texts(), [STORE, USER].map(|text| text.replace("save", "keep")));
    assert_eq!(
        json!([result["outcome"], result["flags"], result["changedFiles"]]),
        json!(["done", [], ["store.py", "user.py"]])
    );
    assert_has(result["reply"].as_str().unwrap(), "4 sites in 2 files");
    let [plan] = &result["results"].as_array().unwrap()[..] else { panic!("{result:#}") };
    assert_eq!(
        json!([plan["planId"], plan["complete"], plan["sites"][3]["picked"]]),
        json!([id, true, true])
    );
    asked.editor.call("purlin/undo", json!({}));
    assert_eq!(asked.texts(), [STORE, USER]);
}

#[test]
fn a_model_hears_of_the_picks() {
    let plan = Turn::call("rename_plan", json!({"symbol": "Store.save", "new_name": "keep"}));
    let mut asked =
        Asked::about("see to the rename", [plan, Turn::call("apply_rename_plan", json!({})), done(), done()]);
    assert_eq!(asked.allow(&BOTH[1..], &[])["outcome"], "needsReview");
    assert_has(
        heard(&asked.model, "tool"),
        "3 sites in 2 files. Left unchanged, for review: 1 doubtful site",
    );
}

#[test]
fn a_rejected_hunk_stays_out_though_a_site_on_its_line_is_picked() {
    let mut asked = Asked::directly();
    assert_eq!(asked.allow(&BOTH[..1], &[2])["outcome"], "needsReview");
    assert_eq!(asked.texts(), [&STORE.replace("save", "keep").replace("().keep", "().save"), USER]);
}

#[test]
fn a_pick_that_is_no_site_or_whose_file_has_changed_or_that_is_for_no_rename_changes_nothing() {
    let refusal = |mut asked: Asked, pick| {
        let before = asked.texts();
        let result = asked.allow(&[pick], &[]);
        assert_eq!(asked.texts(), before);
        result["error"]["message"]
            .as_str()
            .filter(|_| result["model"].is_null())
            .map_or_else(|| heard(&asked.model, "tool"), str::to_owned)
    };
    assert_has(refusal(Asked::directly(), "user.py:1:1"), "user.py:1:1 is not a site");
    let asked = Asked::directly();
    asked.sandbox.write("user.py", USER.replace("thing", "other") + "\n");
    assert_has(refusal(asked, BOTH[1]), "user.py changed");
    assert_has(
        refusal(Asked::about("see to it", [edit("user.py", "use", "try"), done()]), BOTH[1]),
        "no rename",
    );
}

#[test]
fn a_pick_does_not_reach_into_a_guarded_folder() {
    let sandbox = Sandbox::new(&[("store.py", STORE), (".purlin/hook.py", USER)]);
    let mut asked = Asked::within(sandbox, "rename Store.save to keep", []);
    let result = asked.allow(&[".purlin/hook.py:2:11"], &[]);
    assert_has(result["error"]["message"].as_str().unwrap(), "belongs to Purlin or to git");
    assert_eq!(["store.py", ".purlin/hook.py"].map(|path| asked.sandbox.read(path)), [STORE, USER]);
}

#[test]
fn the_command_line_picks_too() {
    let sandbox = Sandbox::new(&[("store.py", STORE), ("user.py", USER)]);
    let rename = ["rename", "Store.save", "keep", "--apply", "--pick", BOTH[0], "--pick"];
    sandbox.run(&[&rename[..], &["user.py"]].concat()).exits_with(2);
    sandbox.run(&[&rename[..], &BOTH[1..]].concat()).exits_with(0);
    assert_eq!(sandbox.read("user.py"), USER.replace("save", "keep"));
}
