//! Written types, quoted ones included, and the declarations of type variables and aliases.

use std::ops::Range;

use purlin_graph::facts::*;
use tree_sitter::{Node, Tree};

use super::{Lowerer, string_content};
use crate::syntax::{self, Syntax};

/// A longer string or comment is not parsed as a type, which also bounds how deep it can nest.
const MAX_EMBEDDED_BYTES: usize = 2000;

impl Lowerer<'_> {
    pub(super) fn annotation(&mut self, node: Node<'_>) -> ExpressionId {
        self.read_as(true, node)
    }

    pub(super) fn read_as(&mut self, is_type: bool, node: Node<'_>) -> ExpressionId {
        let outer = std::mem::replace(&mut self.is_type, is_type);
        let expression = self.expression(node);
        self.is_type = outer;
        expression
    }

    pub(super) fn quoted_type(&mut self, string: Node<'_>) -> Option<ExpressionId> {
        self.embedded_type(string_content(string)?.byte_range())
    }

    /// The one type that a part of a string or a comment spells.
    pub(super) fn embedded_type(&mut self, part: Range<usize>) -> Option<ExpressionId> {
        let tree = self.parse_trimmed(part)?;
        let [only] = listed_types(&tree)?[..] else { return None };
        Some(self.deferred_type(only))
    }

    pub(super) fn parse_trimmed(&self, part: Range<usize>) -> Option<Tree> {
        let text = self.facts.text(part.clone());
        let start = part.end - text.trim_start().len();
        let range = start..start + text.trim().len();
        self.parse_embedded(&[range])
    }

    pub(super) fn parse_embedded(&self, ranges: &[Range<usize>]) -> Option<Tree> {
        if ranges.iter().any(|it| it.is_empty() || it.len() > MAX_EMBEDDED_BYTES) {
            return None;
        }
        let tree = syntax::parse(&tree_sitter_python::LANGUAGE.into(), self.facts.source(), Some(ranges));
        tree.ok().filter(|it| !it.root_node().has_error())
    }

    pub(super) fn deferred_type(&mut self, node: Node<'_>) -> ExpressionId {
        let outer = std::mem::replace(&mut self.is_deferred, true);
        let written = self.annotation(node);
        self.is_deferred = outer;
        written
    }

    /// `generic[arguments]`, which is a type or an item of a collection.
    pub(super) fn subscript(
        &mut self,
        node: Node<'_>,
        generic: Node<'_>,
        arguments: &[Node<'_>],
    ) -> ExpressionId {
        let name = self.last_name(generic);
        // Outside functions, `Optional["Node"]` is an alias or a base class, and `table["key"]` is not.
        let looks_generic = matches!(name, "list" | "dict" | "set" | "frozenset" | "tuple" | "type")
            || (name.trim_start_matches('_').starts_with(char::is_uppercase)
                && name.contains(char::is_lowercase));
        let is_type = self.is_type || (looks_generic && self.facts[self.body.scope].kind != ScopeKind::Local);
        let mut operands = vec![self.expression(generic)];
        for (index, argument) in arguments.iter().enumerate() {
            let is_value = name == "Literal" || (name == "Annotated" && index > 0);
            operands.push(self.read_as(is_type && !is_value, *argument));
        }
        let is_slice = matches!(arguments, [only] if only.kind() == "slice");
        let plain =
            self.facts.operation(node, if is_slice { Operator::Slice } else { Operator::Index }, &operands);
        self.narrowed(node, plain)
    }

    /// `T = TypeVar("T", bound=Base)`.
    pub(super) fn type_variable(
        &mut self,
        node: Node<'_>,
        name: Node<'_>,
        call: Node<'_>,
    ) -> Option<ExpressionId> {
        let arguments = call.field("arguments").filter(|_| name.kind() == "identifier")?.parts();
        if !matches!(self.last_name(call), "TypeVar" | "ParamSpec" | "TypeVarTuple") {
            return None;
        }
        let callee = self.expression(call.field("function")?);
        let made = self.facts.expression(call, Shape::Call { callee, arguments: Box::new([]) });
        let variable = self.declare(name, Kind::TypeParameter, node);
        for (index, argument) in arguments.into_iter().enumerate() {
            let label = argument.field("name").filter(|_| argument.kind() == "keyword_argument");
            let value = label.and(argument.field("value")).unwrap_or(argument);
            if let Some(label) = label {
                self.facts.occurrence(label, Meaning::Label(made), Role::Reference);
            }
            match (index, label.map(|label| self.facts.text(label))) {
                (0, None) => self.repeated_name(value, self.facts.text(name)),
                (_, None | Some("bound")) => {
                    let bound = self.annotation(value);
                    self.facts[variable].supertypes.push(bound);
                }
                (_, Some("default")) => self.facts[variable].annotation = Some(self.annotation(value)),
                _ => drop(self.expression(value)),
            }
        }
        self.body.flow.assign(self.facts.text(name), None);
        Some(self.facts.expression(node, Shape::Declared(variable)))
    }

    /// The string in `X = NewType("X", int)` and its like, which must go on matching the variable.
    pub(super) fn repeated_name(&mut self, string: Node<'_>, name: &str) {
        if let Some(content) = string_content(string).filter(|it| self.facts.text(*it) == name) {
            self.facts.occurrence(content, Meaning::Lexical, Role::Documentation);
        }
    }

    /// Opens a scope for `[T, U: Bound]`, if the owner has such a list.
    pub(super) fn type_parameters(&mut self, owner: DeclarationId, list: Option<Node<'_>>) {
        let Some(list) = list else { return };
        self.facts.open(ScopeKind::Local);
        for written in list.parts().into_iter().filter_map(|it| it.named_child(0)) {
            let mut name = written;
            while let Some(inner) = name.named_child(0) {
                name = inner;
            }
            let generic = self.declare(name, Kind::TypeParameter, written);
            self.facts[owner].generics.push(generic);
            if let Some(bound) = written.named_child(1).filter(|_| written.kind() == "constrained_type") {
                let constraints = bound.named_child(0).filter(|it| it.kind() == "tuple");
                for bound in constraints.map_or(vec![bound], Syntax::parts) {
                    let bound = self.annotation(bound);
                    self.facts[generic].supertypes.push(bound);
                }
            }
        }
    }

    pub(super) fn type_alias(&mut self, node: Node<'_>) {
        let (Some(left), Some(right)) =
            (node.field("left").and_then(|it| it.named_child(0)), node.field("right"))
        else {
            return;
        };
        let (name, generics) = match left.kind() {
            "identifier" => (left, None),
            "generic_type" => (left.named_child(0).unwrap_or(left), left.named_child(1)),
            // The grammar takes `type(x).y = z` for an alias.
            _ => return drop(self.expressions(&[left, right])),
        };
        let alias = self.declare(name, Kind::TypeAlias, node);
        self.inside(alias, |this| {
            this.type_parameters(alias, generics);
            this.facts[alias].annotation = Some(this.annotation(right));
        });
    }
}

/// The types of a text that holds nothing else but commas.
pub(super) fn listed_types(tree: &Tree) -> Option<Vec<Node<'_>>> {
    let statement = tree.root_node().named_child(0).filter(|it| it.kind() == "expression_statement")?;
    let is_type = |it: &Node<'_>| {
        matches!(it.kind(), "identifier" | "attribute" | "subscript" | "binary_operator" | "none")
    };
    Some(statement.parts()).filter(|parts| parts.iter().all(is_type))
}
