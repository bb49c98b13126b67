//! Attributes, and the doc comments that stand among them.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, children};
use crate::rust::vocabulary::{flag, space};
use crate::syntax::Syntax;

/// Attributes whose arguments never name anything in the code.
const INERT: [&str; 14] = [
    "allow",
    "cfg",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "feature",
    "forbid",
    "inline",
    "link",
    "repr",
    "should_panic",
    "target_feature",
    "warn",
];

/// More attributes by which nothing finds a function.
const HINTS: [&str; 7] =
    ["async_trait", "cfg_attr", "cold", "instrument", "must_use", "skip", "track_caller"];

/// The keys of serde, and of the libraries that follow it, whose strings are paths.
const PATH_KEYS: [&str; 11] = [
    "default",
    "deserialize_with",
    "from",
    "getter",
    "into",
    "remote",
    "schema_with",
    "serialize_with",
    "skip_serializing_if",
    "try_from",
    "with",
];

/// What stands before an item, a field or a statement.
#[derive(Default)]
pub(super) struct Preamble<'n> {
    attributes: Vec<Node<'n>>,
    comments: Vec<Span>,
    /// Whether it lies in an `extern` block.
    pub is_foreign: bool,
}

impl<'t> Lowerer<'t> {
    /// The named children of `list`, each with its preamble. Inner attributes and docs are lowered here.
    pub(super) fn with_preambles<'n>(&mut self, list: Node<'n>) -> Vec<(Preamble<'n>, Node<'n>)> {
        let (mut inner, mut outer) = (Preamble::default(), Preamble::default());
        let mut nodes = Vec::new();
        for node in list.named_children(&mut list.walk()) {
            match node.kind() {
                "attribute_item" => outer.attributes.extend(node.parts()),
                "inner_attribute_item" => inner.attributes.extend(node.parts()),
                "line_comment" | "block_comment" => match self.facts.text(node).get(2..3) {
                    Some("!") => inner.comments.push(node.into()),
                    Some("/" | "*") => outer.comments.push(node.into()),
                    _ => {}
                },
                _ => nodes.push((std::mem::take(&mut outer), node)),
            }
        }
        self.attributes(&inner, None);
        self.attributes(&outer, None);
        nodes
    }

    /// Lowers the attributes of a node that holds them as its own children.
    pub(super) fn inner_attributes(&mut self, node: Node<'_>) {
        for (preamble, _) in self.with_preambles(node) {
            self.attributes(&preamble, None);
        }
    }

    pub(super) fn is_conditional(&self, preamble: &Preamble<'_>) -> bool {
        preamble
            .attributes
            .iter()
            .any(|it| it.named_child(0).is_some_and(|name| self.facts.text(name) == "cfg"))
    }

    pub(super) fn attributes(&mut self, preamble: &Preamble<'_>, item: Option<DeclarationId>) {
        if self.is_whole {
            self.doc_links(&preamble.comments);
        }
        if let Some(item) = item.filter(|_| preamble.is_foreign) {
            self.facts[item].modifiers |= Modifiers::EXTERNAL;
        }
        for attribute in &preamble.attributes {
            self.attribute(&children(*attribute), item);
        }
    }

    /// `tokens` are a path, then a token tree or `=` and a value.
    fn attribute(&mut self, tokens: &[Node<'_>], item: Option<DeclarationId>) {
        let path_length =
            tokens.iter().position(|it| matches!(it.kind(), "token_tree" | "=")).unwrap_or(tokens.len());
        let (path, rest) = tokens.split_at(path_length);
        let Some(&last) = path.last() else { return };
        let name = self.facts.text(last.field("name").unwrap_or(last));
        self.macro_path(path);
        if let Some(item) = item {
            self.mark(item, name, rest);
        }
        let Some(tree) = rest.first().filter(|it| it.kind() == "token_tree") else {
            if let Some(&value) = rest.get(1).filter(|_| self.is_whole && !name.starts_with("project")) {
                self.expression(value);
            }
            return;
        };
        let tokens = super::tokens::inside(*tree);
        for (index, piece) in tokens.split(|it| it.kind() == ",").enumerate() {
            match name {
                "cfg_attr" if index == 0 => self.words(piece),
                "cfg_attr" | "unsafe" => self.attribute(piece, item),
                "derive" => {
                    let derived = self.macro_path(piece);
                    item.into_iter().for_each(|item| self.facts[item].attributes.extend(derived));
                }
                _ if !self.is_whole => {}
                _ if INERT.contains(&name) => self.words(piece),
                "error" => self.error_message(piece, item),
                _ => self.setting(piece),
            }
        }
    }

    fn mark(&mut self, item: DeclarationId, name: &str, rest: &[Node<'_>]) {
        let modifiers = match name {
            "test" | "rstest" | "test_case" | "bench" => Modifiers::TEST,
            "no_mangle" => Modifiers::EXTERNAL,
            "cfg" if rest.first().is_some_and(|it| is_test_condition(self.facts.text(*it))) => {
                flag::CONDITIONAL | flag::FOR_TESTS
            }
            "cfg" => flag::CONDITIONAL,
            "ctor" | "export_name" | "global_allocator" | "panic_handler" | "used" => Modifiers::DECORATED,
            // On anything but a function, an attribute is most often a setting for a derive.
            _ if self.facts[item].kind.is_callable() && !INERT.contains(&name) && !HINTS.contains(&name) => {
                Modifiers::DECORATED
            }
            "macro_export" => flag::EXPORTED,
            "macro_use" => flag::MACRO_USE,
            "pin" => flag::PINNED,
            "stub_common" => flag::COMMON,
            "stub_bare" => flag::BARE,
            _ => Modifiers::empty(),
        };
        self.facts[item].modifiers |= modifiers;
        match (name, rest) {
            ("proc_macro" | "proc_macro_attribute", _) => self.facts[item].namespaces |= space::MACROS,
            ("link_name", _) => self.facts[item].modifiers -= Modifiers::EXTERNAL,
            ("path", [_, value]) => {
                let path = self.facts.constant(*value, self.facts.text(self.string_content(*value)));
                self.facts[item].attributes.push(path);
            }
            _ => {}
        }
    }

    /// A path, as one node or as tokens, to an attribute or a derive.
    fn macro_path(&mut self, tokens: &[Node<'_>]) -> Option<ExpressionId> {
        let names: Vec<_> = tokens.iter().filter(|it| it.is_named()).collect();
        let mut path = None;
        for (index, &&name) in names.iter().enumerate() {
            let within = if index + 1 == names.len() { space::MACROS } else { space::TYPES };
            path = Some(match path {
                Some(base) => self.reference(name, Meaning::Member(base), within),
                None => self.path(name, within),
            });
        }
        path
    }

    pub(super) fn words(&mut self, tokens: &[Node<'_>]) {
        for &token in tokens {
            match token.kind() {
                "identifier" => self.word(token),
                "token_tree" => self.words(&children(token)),
                _ => {}
            }
        }
    }

    /// One argument of a library's attribute: a key, and perhaps a value or further settings.
    fn setting(&mut self, tokens: &[Node<'_>]) {
        match tokens {
            [key, equals, value @ ..] if equals.kind() == "=" => {
                self.word(*key);
                match value {
                    [string] if string.kind().ends_with("string_literal") => {
                        if PATH_KEYS.contains(&self.facts.text(*key)) {
                            self.quoted_path(*string, self.facts.text(*key));
                        }
                    }
                    _ => _ = self.as_macro_argument(|this| this.piece(value)),
                }
            }
            [key] if !self.facts.text(*key).starts_with(char::is_uppercase) => self.words(tokens),
            [key, tree] if tree.kind() == "token_tree" => {
                self.word(*key);
                super::tokens::inside(*tree).split(|it| it.kind() == ",").for_each(|it| self.setting(it));
            }
            _ => _ = self.as_macro_argument(|this| this.piece(tokens)),
        }
    }

    /// In `#[error("{name}", .other)]`, the format string and the arguments see the item's fields.
    fn error_message(&mut self, tokens: &[Node<'_>], item: Option<DeclarationId>) {
        let (Some(item), Some(&first)) = (item, tokens.first()) else { return self.setting(tokens) };
        let own = self.facts.expression(first, Shape::Declared(item));
        if first.kind().ends_with("string_literal") {
            for capture in self.captures(first) {
                self.reference(capture, Meaning::Key(own), space::FIELDS);
                // Without such a field it is a constant.
                self.reference(capture, Meaning::Lexical, space::VALUES);
            }
        } else if let [dot, name, rest @ ..] = tokens
            && dot.kind() == "."
        {
            let field = self.reference(*name, Meaning::Key(own), space::FIELDS);
            self.loose(rest, Some(field));
        } else {
            self.setting(tokens);
        }
    }

    /// `#[project = Name]` and `#[pin_project(project = Name)]` give a pinned enum's view a name.
    pub(super) fn projections(&mut self, node: Node<'_>, preamble: &Preamble<'_>) {
        let Some(original) = node.field("name").map(|name| self.facts.text(name)) else { return };
        for attribute in &preamble.attributes {
            let tokens = children(attribute.field("arguments").unwrap_or(*attribute));
            for window in tokens.windows(3) {
                if self.facts.text(window[0]).starts_with("project") && window[1].kind() == "=" {
                    let target =
                        self.implied(original, node.start_byte(), Meaning::Lexical, space::QUALIFIER);
                    let alias = self.declare(window[2], Kind::TypeAlias, *attribute, space::TYPES);
                    self.facts[alias].annotation = Some(target);
                }
            }
        }
    }
}

fn is_test_condition(condition: &str) -> bool {
    let condition: String = condition.split_whitespace().collect();
    condition == "(test)"
        || condition.starts_with("(all(test,")
        || (condition.starts_with("(all(") && condition.ends_with(",test))"))
}
