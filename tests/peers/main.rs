//! Purlin against the real programs that it works with. `tests/peers/run` installs them and runs this;
//! `cargo test` leaves it out. A missing program fails a test, and never skips it.

// Clippy exempts only the bodies of test functions, and here everything is test code.
#![allow(clippy::unwrap_used)]

mod acp;
mod awkward;
mod bridges;
mod browser;
mod diagnostics;
mod doctor;
mod embeddings;
mod full_screen;
mod gin;
mod headline;
mod helix;
mod host_tools;
mod keychain;
#[path = "../purlin/lsp"]
#[allow(dead_code, reason = "the other suite uses the rest")]
mod lsp {
    pub mod editor;
}
mod mcp;
mod model_servers;
mod neovim;
mod plugins;
mod program;
#[path = "../purlin/sandbox.rs"]
#[allow(dead_code, reason = "the other suite uses the rest")]
mod sandbox;
#[path = "../purlin/scripted_model/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the other suite uses the rest")]
mod scripted_model;
#[path = "../purlin/terminal.rs"]
#[allow(dead_code, reason = "the other suite uses the rest")]
mod terminal;
mod tmux;
mod tool_calling;
#[path = "../purlin/tool_user.rs"]
mod tool_user;
mod vscode;
