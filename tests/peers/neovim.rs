//! The plugin in a real Neovim, beside a real gopls. Each script in `neovim/` plays the user, and what reached the
//! disk or the model is checked here.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use crate::awkward::{Awkward, NOTES, OTHER, SHAPE, TOTAL, two_helpers, two_hunks_and_an_edit};
use crate::gin::Gin;
use crate::program::{PURLIN, assert_has, isolated, succeed, with_offline_go};
use crate::scripted_model::{CapturedRequest, ScriptedModel, Turn};

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
/// What `gin.lua` types at the end of logger.go, and does not save.
const TYPED_CALL: &str = "\nfunc typed(w ResponseWriter) (string, int) { return \"é😀\", w.StatusCode() }\n";
const COMMIT: &str =
    "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm all";

fn play(gin: &Gin, script: &str) {
    play_with(gin.command("nvim"), script);
}

pub fn play_with(mut neovim: Command, script: &str) {
    let scripts = format!("{REPOSITORY}/tests/peers/neovim");
    succeed(
        neovim
            .env("PURLIN_BINARY", PURLIN)
            .env("PURLIN_PLUGIN", format!("{REPOSITORY}/editors/nvim"))
            .env("LUA_PATH", format!("{scripts}/?.lua;;"))
            .args(["--headless", "--clean", "-n", "-l", &format!("{scripts}/{script}.lua")]),
    );
}

fn play_in(project: &Awkward, script: &str) {
    succeed(project.command("go").args(["telemetry", "off"]));
    play_with(with_offline_go(project.command("nvim")), script);
}

/// A copy of the manual's example.
struct Shop(TempDir);

impl Shop {
    fn new() -> Self {
        let shop = Self(TempDir::new().unwrap());
        fs::create_dir(shop.path("")).unwrap();
        succeed(shop.command("cp").args(["-R", &format!("{REPOSITORY}/docs/example/."), "."]));
        succeed(shop.command("go").args(["telemetry", "off"]));
        shop
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join("shop").join(file)
    }

    fn with(self, file: &str, text: &str) -> Self {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
        self
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn command(&self, program: &str) -> Command {
        let mut command = isolated(program, &self.0.path().join("home"));
        command.current_dir(self.path(""));
        with_offline_go(command)
    }

    /// Returns what the model was sent.
    fn play(&self, script: &str, turns: impl IntoIterator<Item = Turn>) -> Vec<CapturedRequest> {
        let model = ScriptedModel::start(turns);
        let mut neovim = self.command("nvim");
        neovim.envs(model.addresses());
        play_with(neovim, script);
        model.requests()
    }
}

fn bash(command: &str) -> Turn {
    Turn::call("bash", json!({"command": command}))
}

fn edit(path: &str, old: &str, new: &str) -> Turn {
    Turn::call("edit_file", json!({"path": path, "old_text": old, "new_text": new}))
}

fn replies() -> impl Iterator<Item = Turn> {
    (1..20).map(|number| Turn::say(&format!("Reply {number}.")))
}

fn renamed_by_gopls_with_the_typed_call() -> Gin {
    let expected = Gin::renamed_by_gopls();
    let logger = expected.root().join("logger.go");
    fs::write(&logger, fs::read_to_string(&logger).unwrap() + TYPED_CALL).unwrap();
    expected
}

#[test]
fn rename_with_graph_makes_the_edits_of_gopls_and_finds_an_unsaved_call() {
    let gin = Gin::copy();
    play(&gin, "rename");
    assert_eq!(gin.differences_from(&renamed_by_gopls_with_the_typed_call()), [""; 0]);
}

#[test]
fn a_task_edits_buffers_and_its_build_sees_them() {
    let gin = Gin::copy();
    play(&gin, "task");
    assert_eq!(gin.differences_from(&renamed_by_gopls_with_the_typed_call()), [""; 0]);
}

#[test]
fn reports_conflicts_and_doubtful_sites_go_to_the_quickfix_list() {
    let gin = Gin::copy();
    let before = gin.files();
    play(&gin, "quickfix");
    assert!(gin.files() == before, "the script saves nothing");
}

#[test]
fn a_preview_renames_the_ticked_and_the_unsaved_sites_and_keeps_line_endings() {
    let project = Awkward::new([]);
    play_in(&project, "preview");

    let typed = "\r\nfunc typed(s Square) { println(\"é😀\", s.Size(), one().Area(), two().Size()) }\r\n";
    assert_eq!(project.read("other.go"), format!("{OTHER}{typed}"));
    assert_eq!(project.read("shape.go"), SHAPE.replace("Area", "Size"));
    assert_eq!(project.read("total [1].go"), TOTAL.replace("Area", "Size"));
}

#[test]
fn a_rename_is_whole_or_nothing_and_sees_a_file_that_changed_under_a_hidden_buffer() {
    let project = Awkward::new([]);
    play_in(&project, "obstacles");
    assert_eq!(project.read("other.go"), format!("{OTHER}var pulled = Square{{}}.Size()\r\n"));
    assert_eq!(project.read("total [1].go"), TOTAL.replace("Area", "Size"));
}

#[test]
fn the_model_is_told_of_a_rejected_hunk_and_of_a_denial_and_undo_works() {
    let project = Awkward::new(two_hunks_and_an_edit());
    play_in(&project, "review");
    assert_eq!(project.read("notes.md"), NOTES.replace("one", "ONE"));
    assert_has(&project.told(), &["rejected", "EIGHT", "the last line stays", "not now"]);
}

#[test]
fn a_save_before_a_command_never_writes_over_a_newer_file() {
    let turns = [edit("notes.md", "one", "ONE"), bash("touch ran")];
    let project = Awkward::new(turns.into_iter().chain(replies()));
    play_in(&project, "saving");
    assert_eq!(project.read("notes.md"), "written elsewhere\n");
    assert!(!project.root().join("ran").exists());
    assert_has(&project.told(), &["unsaved edits to notes.md"]);
}

#[test]
fn a_question_takes_no_keys_from_a_user_who_is_typing_and_ends_with_its_task() {
    let shop = Shop::new();
    let requests = shop.play("typing", [bash("echo first > first"), bash("touch second")]);
    assert!(shop.path("first").exists() && !shop.path("second").exists());
    assert_has(&requests[1].body.to_string(), &["and be brief"]);
}

#[test]
fn code_actions_and_ranges_tell_the_model_what_the_user_is_looking_at() {
    let shop = Shop::new();
    let store = shop.read("store.go").replacen("\n\n", "\n// @purlin count the herons\n", 1);
    let requests = shop.with("store.go", &store).play("actions", replies());

    assert_has(&requests[0].messages_from("user").concat(), &["why a hundred?", "100 - s.percent"]);
    assert_has(&requests[1].messages_from("user").concat(), &["why a hundred?", "missing method Get"]);
    let later: String = requests[2..].iter().map(|request| request.messages_from("user").concat()).collect();
    assert_has(&later, &["missing method Get", "tests", "round up", "count the herons"]);
}

#[test]
fn buffers_of_any_filetype_are_edited_in_place_or_reloaded_in_each_project() {
    let shop = Shop::new()
        .with("NOTES", "on disk\n")
        .with("../other/pyproject.toml", "")
        .with("../other/a.py", "def inner(): ...\ndef outer(): inner()\n");
    let turns = [edit("NOTES", "typed", "edited"), bash("echo // appended >> go.mod; rm basket.go")];
    shop.play("buffers", turns.into_iter().chain(replies()));
    assert_eq!(shop.read("NOTES"), "edited, not saved\n");
}

#[test]
fn what_a_model_says_stays_text() {
    let call = Turn::call("%{execute('let g:obeyed = 1')}", json!({}));
    let reply = Turn::say("é\u{1b}]0;title\u{7}\0 after\n\nvim: set shiftwidth=13:");
    Shop::new().play("plain_text", [call, bash("touch a; echo \u{1b}[2K\rhidden"), reply]);
}

#[test]
fn a_killed_server_loses_no_conversation_and_a_killed_editor_leaves_no_server() {
    let turns = [bash("touch asked"), Turn::say("A heron."), Turn::say("Still thinking").stalled()];
    let requests = Shop::new().play("crash", turns);
    assert_has(&requests[1].messages_from("user").concat(), &["remember the heron", "which bird?"]);
}

#[test]
fn models_and_conversations_are_picked_and_a_key_leaves_no_trace() {
    let requests = Shop::new().play("models", replies());
    assert_eq!(requests[1].credentials.as_deref(), Some("x-api-key: sk-typed-and-never-shown"));
}

#[test]
fn lenses_hints_and_warnings_show_when_switched_on() {
    let shop = Shop::new();
    succeed(shop.command("sh").args(["-c", COMMIT]));
    shop.play("hints", []);
}

#[test]
fn completion_health_and_help_work() {
    Shop::new().play("manual", []);
}

#[test]
fn vim_pack_installs_the_plugin_from_its_subfolder_as_the_manual_says() {
    let manual = fs::read_to_string(format!("{REPOSITORY}/docs/neovim.md")).unwrap();
    let recipe = manual.split("```").find_map(|block| block.strip_prefix("lua\n")).unwrap();
    let shop = Shop::new().with("../home/recipe.lua", recipe);
    let checkout =
        format!("mkdir -p ~/src/purlin/editors && cd ~/src/purlin && cp -R \"$0\" editors && {COMMIT}");
    succeed(shop.command("sh").args(["-c", &checkout, &format!("{REPOSITORY}/editors/nvim")]));
    shop.play("install", []);
}

#[test]
fn helpers_are_shown_as_they_work() {
    Shop::new().play("helpers", two_helpers());
}
