//! A page's accessibility tree as indented lines, with a number to act on each element by.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

const STATES: [&str; 7] = ["checked", "disabled", "expanded", "focused", "required", "selected", "url"];
const MAX_INDENT: usize = 24;

#[derive(Deserialize)]
pub(super) struct Tree {
    nodes: Vec<Node>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Node {
    node_id: String,
    ignored: bool,
    role: Datum,
    name: Datum,
    value: Datum,
    properties: Vec<Property>,
    child_ids: Vec<String>,
    #[serde(rename = "backendDOMNodeId")]
    element: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Datum {
    value: Value,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    value: Datum,
}

impl Datum {
    fn text(&self) -> String {
        match &self.value {
            Value::Null => String::new(),
            Value::String(text) => text.trim().to_owned(),
            other => other.to_string(),
        }
    }
}

impl Node {
    /// `None` for one that only lays out others, or repeats the node around it.
    fn line(&self, around: Option<&Self>) -> Option<String> {
        let (role, name, value) = (self.role.text(), self.name.text(), self.value.text());
        let is_repeated = around.is_some_and(|it| [&it.name, &it.value].iter().any(|it| it.text() == name));
        match role.as_str() {
            _ if self.ignored => return None,
            "InlineTextBox" | "LineBreak" | "ListMarker" => return None,
            "generic" | "none" | "paragraph" | "LabelText" if name.is_empty() => return None,
            "StaticText" => return (!name.is_empty() && !is_repeated).then(|| format!("{name:?}")),
            _ => {}
        }
        let mut parts = vec![role];
        parts.extend((!name.is_empty()).then(|| format!("{name:?}")));
        parts.extend((!value.is_empty()).then(|| format!("value={value:?}")));
        let states = self.properties.iter().filter(|it| STATES.contains(&&*it.name));
        parts.extend(states.filter_map(|state| match state.value.text().as_str() {
            "false" => None,
            "true" => Some(state.name.clone()),
            other => Some(format!("{}={}", state.name, &other[..other.floor_char_boundary(200)])),
        }));
        parts.extend(self.element.map(|id| format!("[ref={id}]")));
        Some(parts.join(" "))
    }
}

impl Tree {
    pub fn lines(&self) -> String {
        let mut unvisited: HashMap<_, _> = self.nodes.iter().map(|node| (&node.node_id, node)).collect();
        let (mut text, mut stack) =
            (String::new(), Vec::from_iter(self.nodes.first().map(|root| (root, None, 0))));
        while let Some((node, mut around, mut depth)) = stack.pop() {
            if let Some(line) = node.line(around) {
                text += &format!("{}{line}\n", "  ".repeat(MAX_INDENT.min(depth)));
                (around, depth) = (Some(node), depth + 1);
            }
            let children = node.child_ids.iter().rev().filter_map(|id| unvisited.remove(id));
            stack.extend(children.map(|child| (child, around, depth)));
        }
        text
    }
}
