//! What the views other than the chat do with errors, pastes and little room.

use serde_json::json;

use super::{Rig, fixtures};
use crate::input::{Input, Key};

#[test]
fn an_error_is_shown_whole_and_the_next_key_is_the_views() {
    let fail = |message: &str| {
        let mut rig = Rig::new();
        rig.slowly("5r").write("make\r");
        let id = rig.take(|message| message["method"] == "purlin/tool").unwrap()["id"].clone();
        rig.receive(json!({"id": id, "error": {"code": -32803, "message": message}}));
        rig
    };
    fail(&format!("{}the end", "it failed ".repeat(20)))
        .shows("the end")
        .shows("[Processes 0]")
        .press(&[Key::Right])
        .shows("[Browser tabs 0]")
        .lacks("the end");
    fail(&"a line of a log\n".repeat(50)).shows("esc back");
}

#[test]
fn a_paste_goes_to_the_search_that_is_being_typed_unless_it_is_too_long() {
    let mut rig = Rig::new();
    rig.slowly("4").answer("purlin/capabilities", fixtures::capabilities()).write("/");
    rig.app.input(Input::Paste("x".repeat(16 * 1024 + 1)), rig.now);
    rig.shows("may have 16 KiB")
        .shows("[Tools 3]")
        .app
        .input(Input::Paste("web\npage\n".to_owned()), Default::default());
    rig.shows("web page").shows("[Tools 1]").lacks("16 KiB");
}

#[test]
fn a_narrow_screen_still_says_where_you_are() {
    let mut rig = Rig::new();
    let screen = rig.slowly("3W").screen_at((40, 12));
    for part in ["1 2 3 Git 4 5 6", "[Worktrees]", "ollama:scripted"] {
        assert!(screen.contains(part), "no {part:?} in:\n{screen}");
    }
}
