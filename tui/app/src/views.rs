//! The views. Each is one module and one line below, which gives it its number key, its tab, its part of the
//! help and its entries in the palette.

mod browser;
mod capabilities;
mod chat;
mod files;
mod git;
mod runtime;

use purlin_protocol::run::RunParams;

use crate::pane::{Context, View};
use crate::run::Start;

/// The number of the view that shows a page.
const BROWSER: usize = 5;

/// The chat is first.
pub(crate) fn all(options: RunParams, start: Start, cx: &mut Context) -> Vec<Box<dyn View>> {
    vec![
        Box::new(chat::Chat::new(options, start, cx)),
        Box::new(files::Files::default()),
        Box::new(git::Git::default()),
        Box::new(capabilities::Capabilities::default()),
        Box::new(runtime::Runtime::default()),
        Box::new(browser::Browser::default()),
    ]
}
