//! The plugin in a real Neovim, beside a real gopls, on gin. Each script in `neovim/` plays the user.

use std::fs;
use std::process::Command;

use crate::gin::Gin;
use crate::program::{PURLIN, succeed};

/// What `editor.lua` types at the end of logger.go, and does not save.
const TYPED_CALL: &str = "\nfunc typed(w ResponseWriter) (string, int) { return \"é😀\", w.StatusCode() }\n";

fn play(gin: &Gin, script: &str) {
    play_with(gin.command("nvim"), script);
}

pub fn play_with(mut neovim: Command, script: &str) {
    let repository = env!("CARGO_MANIFEST_DIR");
    let scripts = format!("{repository}/tests/peers/neovim");
    succeed(
        neovim
            .env("PURLIN_BINARY", PURLIN)
            .env("PURLIN_PLUGIN", format!("{repository}/editors/nvim"))
            .env("LUA_PATH", format!("{scripts}/?.lua;;"))
            .args(["--headless", "--clean", "-n", "-l", &format!("{scripts}/{script}.lua")]),
    );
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
fn impact_conflicts_and_doubtful_sites_go_to_the_quickfix_list() {
    let gin = Gin::copy();
    let before = gin.files();
    play(&gin, "quickfix");
    assert!(gin.files() == before, "the script saves nothing");
}
