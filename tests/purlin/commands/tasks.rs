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

#[cfg(unix)]
mod at_a_terminal {
    use std::fs::File;
    use std::io::{Read, Write};
    use std::process::Child;

    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    use super::*;
    use crate::sandbox::Sandbox;

    /// The binary on a pseudo-terminal, waiting at its first prompt.
    struct Prompt {
        child: Child,
        terminal: File,
        screen: String,
    }

    impl Prompt {
        fn reach(sandbox: &Sandbox) -> Self {
            let pty = nix::pty::openpty(None, None).unwrap();
            let side = || pty.slave.try_clone().unwrap();
            let child =
                sandbox.command().arg(RENAME).stdin(side()).stdout(side()).stderr(side()).spawn().unwrap();
            drop(pty.slave);
            let mut prompt = Self { child, terminal: pty.master.into(), screen: String::new() };
            prompt.wait_for("[y/N]");
            prompt
        }

        fn wait_for(&mut self, text: &str) {
            let mut chunk = [0; 4096];
            while !self.screen.contains(text) {
                let length = self.terminal.read(&mut chunk).unwrap_or(0);
                assert!(length > 0, "it ended before showing {text:?}:\n{}", self.screen);
                self.screen += &String::from_utf8_lossy(&chunk[..length]);
            }
        }

        fn answer(&mut self, line: &str) {
            writeln!(self.terminal, "{line}").unwrap();
        }

        fn exit_code(mut self) -> Option<i32> {
            self.child.wait().unwrap().code()
        }
    }

    #[test]
    fn the_change_is_shown_once_and_only_a_yes_makes_it() {
        for (answer, code) in [("", 1), ("yep", 1), ("y", 0)] {
            let shop = shop();
            let mut prompt = Prompt::reach(&shop);
            assert_eq!(prompt.screen.matches("+++ b/cart.go").count(), 1, "{}", prompt.screen);

            prompt.answer(answer);

            assert_eq!(prompt.exit_code(), Some(code));
            assert_eq!(shop.read("cart.go").contains("Keep"), code == 0);
        }
    }

    #[test]
    fn a_file_that_changed_after_the_plan_stops_the_whole_apply() {
        let shop = shop();
        let mut prompt = Prompt::reach(&shop);
        shop.write("store.go", shop.read("store.go") + "// mine\n");
        let before = shop.files();

        prompt.answer("y");

        prompt.wait_for("store.go changed");
        assert_eq!(prompt.exit_code(), Some(1));
        assert_eq!(shop.files(), before);
    }

    #[test]
    fn an_interrupt_cancels_and_changes_nothing() {
        let shop = shop();
        let before = shop.files();
        let mut prompt = Prompt::reach(&shop);

        kill(Pid::from_raw(prompt.child.id() as i32), Signal::SIGINT).unwrap();

        prompt.wait_for("cancelled");
        assert_eq!(prompt.exit_code(), Some(1));
        assert_eq!(shop.files(), before);
    }
}
