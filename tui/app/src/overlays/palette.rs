//! The command palette. It has no list of its own: it offers the views, their keys and the server's commands.

use purlin_protocol::commands::SlashCommand;
use purlin_protocol::methods::Commands;
use purlin_protocol::params::NoParams;

use super::{Choice, Picker};
use crate::app::BINDINGS;
use crate::pane::{Action, Binding, Context, View};

pub(crate) fn palette(views: &[Box<dyn View>], shown: usize, cx: &Context) -> Picker<Action> {
    let bound = |view: Option<usize>, binding: &Binding| {
        let owner = view.map(|view| format!("{}: ", views[view].title())).unwrap_or_default();
        let value = Action::Press(view, binding.key?);
        Some(Choice { label: format!("{owner}{}", binding.does), note: binding.keys.to_owned(), value })
    };
    let going = views.iter().enumerate().map(|(index, view)| Choice {
        label: format!("Go to {}", view.title()),
        note: (index + 1).to_string(),
        value: Action::Show(index),
    });
    let in_order = [shown].into_iter().chain((0..views.len()).filter(|view| *view != shown));
    let of_views =
        in_order.flat_map(|view| views[view].bindings().iter().filter_map(move |it| bound(Some(view), it)));
    let choices = going.chain(of_views).chain(BINDINGS.iter().filter_map(|it| bound(None, it))).collect();

    let commands = cx.server.ask::<Commands>(NoParams {});
    let command = |SlashCommand { name, arguments, description, path }| {
        let is_whole =
            path.is_none() && name != "model" && (arguments.is_empty() || arguments.starts_with('['));
        let value =
            if is_whole { Action::Send(format!("/{name}")) } else { Action::Draft(format!("/{name} ")) };
        Choice { label: description, note: format!("/{name}"), value }
    };
    Picker::new("Commands", choices, |action, cx| cx.actions.extend(action))
        .with_more(commands.map(move |report| report.commands.into_iter().map(command).collect()))
}
