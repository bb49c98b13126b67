//! Purlin's full-screen terminal client, and the styled text that it shares with the command line.
//!
//! It knows Purlin by the protocol alone: it never reads the project, the settings or the store. Only
//! [`run`] touches the terminal or the clock; the rest turns inputs and messages into frames, and is tested so.

mod app;
mod canvas;
pub mod connection;
mod input;
mod overlays;
mod pane;
mod picture;
mod preview;
pub mod report;
mod run;
mod server;
mod signals;
mod terminal;
#[cfg(test)]
mod tests;
pub mod text;
mod theme;
pub mod tokens;
mod views;
mod widgets;

pub use run::{Ending, Launch, Outside, Start, run};
pub use terminal::Screen;
pub use theme::Theme;

/// What the grammars that colour code ask to have said wherever they go, as Markdown.
pub fn grammar_licenses() -> String {
    let notice =
        |it: &two_face::acknowledgement::License| format!("## {}\n\n{}\n\n", it.rel_path.display(), it.text);
    two_face::acknowledgement::listing().for_syntaxes().iter().map(notice).collect()
}
