//! The page of keys.

use super::Page;
use crate::app::BINDINGS;
use crate::pane::{Binding, View};
use crate::report::sections::{join, titled};
use crate::text::{row, width};
use crate::tokens::{ACCENT, GUTTER, PLAIN, STRONG};

pub(crate) fn keys(view: &dyn View) -> Page {
    let column = view.bindings().iter().chain(BINDINGS).map(|it| width(it.keys)).max().unwrap_or(0) + 2;
    let line =
        |it: &Binding| row(PLAIN, it.does).marked(ACCENT, format!("{:column$}", it.keys)).indented(GUTTER);
    let section =
        |(title, bindings): (&str, &[Binding])| titled(STRONG, title, bindings.iter().map(line).collect());
    Page::new(join([(view.title(), view.bindings()), ("Everywhere", BINDINGS)].map(section)))
}
