//! The browser's tools. Going somewhere is a fetch; acting on a page is asked about as an MCP server's tool is.

mod acting;
mod navigation;
mod reading;

use super::nothing_is_open;
use super::page::Page;
use crate::{Context, Definition, ToolError};

pub(crate) fn tools() -> Vec<Definition> {
    vec![
        Definition::of::<navigation::Start>(),
        Definition::of::<navigation::Close>(),
        Definition::of::<navigation::Tabs>(),
        Definition::of::<navigation::Navigate>(),
        Definition::of::<reading::Text>(),
        Definition::of::<reading::Snapshot>(),
        Definition::of::<acting::Click>(),
        Definition::of::<acting::Type>(),
        Definition::of::<acting::Scroll>(),
        Definition::of::<acting::Evaluate>(),
        Definition::of::<reading::Wait>(),
        Definition::of::<reading::Screenshot>(),
        Definition::of::<reading::Pdf>(),
        Definition::of::<reading::Console>(),
        Definition::of::<reading::Network>(),
    ]
}

/// The current tab, which from now on goes by this call's rules.
fn page(context: &Context) -> Result<Page, ToolError> {
    let chromium = context.resources.runtime.browser.running().ok_or_else(nothing_is_open)?;
    chromium.border.go_by(context.fetch_rules());
    chromium.page()
}
