//! The keys that start, stop, install and remove MCP servers and plugins, and use bridges.

use serde_json::json;

use crate::input::Key;
use crate::overlays::{Confirm, Form};
use crate::pane::Telling::{FirstLine, Whole};
use crate::pane::{Action, Binding, Context, hint};

pub(super) const SERVERS: usize = 2;
pub(super) const PLUGINS: usize = 3;
pub(super) const BRIDGES: usize = 4;

/// Says whether `key` does anything on this tab, where the entry named `chosen` is under the cursor.
pub(super) fn key(tab: usize, chosen: Option<&str>, key: Key, cx: &mut Context) -> bool {
    let named = |name| json!({"name": name});
    match (tab, key, chosen) {
        (SERVERS, Key::Enter, Some(name)) => cx.call("mcp_connect", json!({"server": name}), FirstLine),
        (SERVERS, Key::Char('x'), Some(name)) => {
            cx.call("mcp_disconnect", json!({"server": name}), FirstLine)
        }
        (SERVERS, Key::Char('d'), Some(name)) => {
            cx.push(Confirm::for_call(&format!("Remove {name}?"), "mcp_remove", json!({"server": name})))
        }
        (SERVERS, Key::Char('s'), _) => cx.push(Form::for_call(
            "Search the MCP registry",
            ("mcp_registry_search", Whole),
            |query| json!({"query": query}),
        )),
        (SERVERS, Key::Char('i'), _) => cx.push(Form::for_call(
            "Install the server of this name in the registry",
            ("mcp_install", Whole),
            named,
        )),
        (PLUGINS, Key::Enter, Some(name)) => cx.call("plugin_reload", named(name.to_owned()), FirstLine),
        (PLUGINS, Key::Char('x'), Some(name)) => {
            cx.call("plugin_deactivate", named(name.to_owned()), FirstLine)
        }
        (PLUGINS, Key::Char('d'), Some(name)) => cx.push(Confirm::for_call(
            &format!("Delete {name} and its data?"),
            "plugin_remove",
            named(name.to_owned()),
        )),
        (PLUGINS, Key::Char('n'), _) => {
            cx.push(Form::for_call("Name the new plugin", ("plugin_scaffold", FirstLine), named))
        }
        (PLUGINS, Key::Char('i'), _) => {
            let title = "Install and run a plugin: a path, a git URL or an npm name";
            cx.push(Form::for_call(title, ("plugin_install", FirstLine), |source| json!({"source": source})))
        }
        (BRIDGES, Key::Enter, Some(name)) => cx.act(Action::Draft(format!("/bridge {name} "))),
        _ => return false,
    }
    true
}

pub(super) fn hints(tab: usize, has_choice: bool) -> Option<Vec<Binding>> {
    let (start, own) = match tab {
        SERVERS => ("connect", hint("s", "registry")),
        PLUGINS => ("trust and start", hint("n", "new")),
        BRIDGES => return Some(vec![hint("←→", "tab"), hint("enter", "hand it a task")]),
        _ => return None,
    };
    let on_choice =
        [hint("enter", start), hint("x", "stop"), hint("d", "remove")].into_iter().filter(|_| has_choice);
    Some([hint("←→", "tab")].into_iter().chain(on_choice).chain([hint("i", "install"), own]).collect())
}
