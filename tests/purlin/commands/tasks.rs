//! The command line's part in a task: its streams, its prompts and Ctrl+C.

use super::{assert_contains, shop};

const RENAME: &str = "Rename Store.Save to Keep and apply the plan";

#[test]
fn a_sentence_is_a_task_with_or_without_run() {
    let shop = shop();
    let bare = shop.run(&["who calls Buy"]).exits_with(0);
    assert_contains(&bare.stdout, "in Serve");
    assert_eq!(shop.run(&["run", "who calls Buy"]).exits_with(0).stdout, bare.stdout);
}

#[test]
fn with_nobody_to_ask_the_answer_is_no() {
    let shop = shop();
    let before = shop.files();

    assert_contains(&shop.run(&[RENAME]).exits_with(1).stderr, "--yes");
    assert_eq!(shop.files(), before);

    assert_eq!(shop.run(&["--yes", "--json", RENAME]).exits_with(0).json()["changedFiles"][0], "cart.go");
}

#[test]
fn a_task_that_needs_a_model_says_how_to_get_one() {
    assert_contains(&shop().run(&["explain the checkout"]).exits_with(2).stderr, "--model");
}

#[test]
fn a_start_in_a_subfolder_is_pointed_out_unless_the_folder_is_named() {
    let shop = shop();
    shop.write("till/till.go", "package till\n");
    shop.commit();
    let narration = |folder: &str, options: &[&str]| {
        let mut command = shop.command();
        let output =
            command.current_dir(shop.root().join(folder)).args(options).arg("verify").output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    assert_contains(&narration("till", &[]), "only till is read");
    assert_eq!([narration("till", &["--dir", "."]), narration("", &[])], ["", ""]);
}

#[cfg(unix)]
mod at_a_terminal {
    use super::*;
    use crate::sandbox::Sandbox;
    use crate::terminal::Terminal;

    fn first_prompt(sandbox: &Sandbox) -> Terminal {
        let mut terminal = Terminal::start(sandbox.command().arg(RENAME));
        terminal.wait_for("[y/N]");
        terminal
    }

    #[test]
    fn a_long_impact_is_cut_to_its_totals_only_when_a_model_asked_for_it() {
        use crate::scripted_model::{Format, ScriptedModel, Turn};

        let callers: String = (0..30).map(|it| format!("func caller{it}() {{ hub() }}\n")).collect();
        let project = Sandbox::new(&[("a.go", &format!("package a\nfunc hub() {{}}\n{callers}"))]);
        let model = ScriptedModel::start([
            Turn::call("change_impact", serde_json::json!({"symbol": "hub"})),
            Turn::say("Many."),
        ]);
        let mut command = crate::harness::with_model(&project, &model, Format::OpenAi);
        let mut terminal = Terminal::start(command.arg("tell me about it"));
        terminal
            .wait_for("Affects 30 symbols")
            .wait_for("`purlin impact a.go:2:6` lists them")
            .wait_for("Many.");
        assert!(!terminal.screen.contains("caller29"), "{}", terminal.screen);
        Terminal::start(project.command().arg("impact of hub")).wait_for("caller29");
    }

    #[test]
    fn the_change_is_shown_once_and_only_a_yes_makes_it() {
        for (answer, code) in [("", 1), ("yep", 1), ("y", 0)] {
            let shop = shop();
            let mut prompt = first_prompt(&shop);
            assert_eq!(prompt.screen.matches("+++ b/cart.go").count(), 1, "{}", prompt.screen);

            prompt.press(answer).press("\n");

            assert_eq!(prompt.exit_code(), Some(code));
            assert_eq!(shop.read("cart.go").contains("Keep"), code == 0);
        }
    }

    #[test]
    fn a_file_that_changed_after_the_plan_stops_the_whole_apply() {
        let shop = shop();
        let mut prompt = first_prompt(&shop);
        shop.write("store.go", shop.read("store.go") + "// mine\n");
        let before = shop.files();

        prompt.press("y\n");

        prompt.wait_for("store.go changed");
        assert_eq!(prompt.exit_code(), Some(1));
        assert_eq!(shop.files(), before);
    }

    #[test]
    fn an_interrupt_cancels_and_changes_nothing() {
        let shop = shop();
        let before = shop.files();
        let mut prompt = first_prompt(&shop);

        prompt.interrupt();

        prompt.wait_for("cancelled");
        assert_eq!(prompt.exit_code(), Some(1));
        assert_eq!(shop.files(), before);
    }
}
