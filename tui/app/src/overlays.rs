//! What opens over a view and takes the keys until it closes.

mod form;
mod keys;
mod page;
mod palette;
mod peek;
mod picker;
mod review;

pub(crate) use form::{Confirm, Form, draw_prompt};
pub(crate) use keys::keys;
pub(crate) use page::Page;
pub(crate) use palette::palette;
pub(crate) use picker::{Choice, Picker, choice_row};
pub(crate) use review::Review;

use crate::pane::Context;

const DIALOG_WIDTH: u16 = 76;

/// Hears what the user chose, or `None` if they left.
type Reply<T> = Box<dyn Fn(Option<T>, &mut Context)>;
