//! Each screen at three sizes, and what must hold of all of them.

use ratatui::style::Color;
use serde_json::json;

use super::{Rig, SMALL, fixtures};
use crate::input::Key;
use crate::run::Start;
use crate::theme::{Background, Depth, Theme};

/// The least that is promised, the least with a rail, and a large one.
const SIZES: [(u16, u16); 3] = [SMALL, (108, 28), (150, 36)];

type Scene = fn(&mut Rig);

const SCENES: [(&str, Scene); 9] = [
    ("working", working),
    ("approval", approval),
    ("review", |rig| {
        approval(rig);
        rig.slowly("r").write("ynyn");
    }),
    ("models", |rig| _ = rig.write("/mod\r").answer("purlin/models", fixtures::models())),
    ("palette", |rig| {
        _ = rig.press(&[Key::Ctrl('k')]).answer("purlin/commands", fixtures::commands()).write("undo")
    }),
    ("keys", |rig| _ = rig.write("?")),
    ("files", files),
    ("git", git),
    ("capabilities", capabilities),
];

fn capabilities(rig: &mut Rig) {
    rig.slowly("4").answer("purlin/capabilities", fixtures::capabilities()).press(&[Key::Down]);
}

fn working(rig: &mut Rig) {
    let steps = [("Read the store", "done"), ("Round the price", "active"), ("Run the tests", "pending")];
    rig.start("Round the sale price")
        .hear([json!({"kind": "steps", "steps": steps.map(|(title, status)| json!({"title": title, "status": status}))})])
        .hear(fixtures::tool("1", "read_file", "store.go", fixtures::SOURCE))
        .hear(fixtures::text("It **truncates** 価格:\n\n```go\nreturn n / 100 // \x1b]0;x\x07\n```\n\n- Add `50` first"))
        .hear([
            json!({"kind": "usage", "usage": {"inputTokens": 12345, "outputTokens": 678, "costUsd": 0.0472, "modelCalls": 2}}),
            json!({"kind": "toolStarted", "callId": "2", "tool": "bash", "subject": "go test ./..."}),
        ])
        .write("and the basket\rtwo\\\rlines");
}

fn approval(rig: &mut Rig) {
    rig.start("rename sale.Get to Price")
        .hear([json!({"kind": "result", "result": fixtures::plan()})])
        .ask("purlin/approval", fixtures::approval());
}

fn files(rig: &mut Rig) {
    let files = ["README.md", "cmd/till/main.go", "store.go", "資料/a.txt"];
    rig.write("2")
        .pause()
        .answer("purlin/files", json!({"files": files, "gaps": []}))
        .press(&[Key::Right, Key::End])
        .answer("purlin/file", json!({"path": "store.go", "bytes": 170, "content": fixtures::SOURCE}))
        .answer("purlin/related", fixtures::related());
}

fn git(rig: &mut Rig) {
    let change =
        |path, state, staged| json!({"path": path, "state": state, "staged": staged, "unstaged": true});
    let changes = [change("store.go", "modified", true), change("資料/a.txt", "untracked", false)];
    rig.write("3")
        .answer("purlin/gitStatus", json!({"changes": changes, "text": ""}))
        .answer("purlin/gitDiff", json!({"diff": fixtures::diff(), "notShown": []}))
        .answer("purlin/gitLog", fixtures::log());
}

#[test]
fn each_screen_at_three_sizes() {
    for (name, scene) in SCENES {
        let mut rig = Rig::new();
        scene(&mut rig);
        insta::assert_snapshot!(
            name,
            SIZES.map(|size| format!("{size:?}\n{}", rig.screen_at(size))).join("\n")
        );
    }
}

#[test]
fn the_rail_hides_below_108_columns_and_opens_as_a_page() {
    let mut rig = Rig::new();
    working(&mut rig);
    assert_eq!([107, 108].map(|width| rig.screen_at((width, 30)).contains("Run the tests")), [false, true]);
    rig.press(&[Key::Ctrl('t')]).shows("Run the tests").shows("toolStarted tool=\"read_file\"");
}

#[test]
fn no_size_and_no_key_makes_it_panic() {
    use Key::*;
    let keys = [
        Enter, Tab, BackTab, Esc, Up, Down, Left, Right, PageUp, PageDown, Top, Bottom, Backspace, NewLine,
        Help,
    ];
    let keys: Vec<_> = keys
        .into_iter()
        .chain("1234/@ rfoyc]語".chars().map(Char))
        .chain("kgotrspwc".chars().map(Ctrl))
        .collect();
    let mut random = fastrand::Rng::with_seed(8);
    for (_, scene) in SCENES.into_iter().cycle().take(3 * SCENES.len()) {
        let mut rig = Rig::new();
        scene(&mut rig);
        for _ in 0..40 {
            rig.press(&[keys[random.usize(..keys.len())]]).draw((random.u16(..120), random.u16(..20)));
        }
    }
}

#[test]
fn each_depth_keeps_to_its_own_colours() {
    let colours = |depth, background| {
        let mut colours = Vec::new();
        for (_, scene) in SCENES {
            let mut rig = Rig::starting(Start::New, Theme { depth, background, graphics: None });
            scene(rig.answer("purlin/commands", fixtures::commands()));
            colours.extend(rig.draw(SIZES[1]).content.iter().flat_map(|cell| [cell.fg, cell.bg]));
        }
        colours.retain(|colour| *colour != Color::Reset);
        colours
    };
    let are_all =
        |colours: Vec<Color>, fits: fn(&Color) -> bool| !colours.is_empty() && colours.iter().all(fits);
    let (dark, light) = (Some(Background::Dark), Some(Background::Light));
    assert_eq!(colours(Depth::NoColor, dark), []);
    assert!(are_all(colours(Depth::Sixteen, dark), |it| matches!(it, Color::Indexed(1..7))));
    assert!(are_all(colours(Depth::True, None), |it| matches!(it, Color::Indexed(1..7))));
    assert!(are_all(colours(Depth::Indexed, light), |it| matches!(it, Color::Indexed(16..))));
    assert!(are_all(colours(Depth::True, dark), |it| matches!(it, Color::Rgb(..))));
    assert_ne!(colours(Depth::True, dark), colours(Depth::True, light));
}

#[test]
fn only_a_screen_with_something_at_work_asks_to_be_drawn_again() {
    for (name, scene) in SCENES {
        let mut rig = Rig::new();
        scene(&mut rig);
        rig.draw(SIZES[2]);
        assert_eq!(rig.stale_after.is_some(), name == "working", "{name}");
    }
}

#[test]
fn a_file_that_the_cursor_has_left_is_no_longer_asked_about() {
    let mut rig = Rig::new();
    rig.write("2").answer("purlin/files", json!({"files": ["a.go", "b.go"], "gaps": []}));
    let asked = rig.take(|message| message["method"] == "purlin/related").unwrap();
    rig.press(&[Key::Down]);
    assert!(
        rig.take(|message| message["method"] == "$/cancelRequest" && message["params"]["id"] == asked["id"])
            .is_some()
    );
}

#[test]
fn a_search_of_the_catalog_goes_to_the_tab_that_has_a_match_and_enter_starts_a_task_with_it() {
    let mut rig = Rig::new();
    capabilities(&mut rig);
    rig.write("/registry 2").shows("Tools 0  [Skills 1]").write("\r");
    assert_eq!(rig.params("purlin/skill"), Some(json!({"name": "ship"})));
    rig.press(&[Key::Right]).shows("Nothing matches").press(&[Key::Left]);
    rig.pause().write("\r").shows("❯ /skill ship").lacks("Skills 1");
}
