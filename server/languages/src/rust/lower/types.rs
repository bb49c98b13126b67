//! Paths, written types, generics and bounds.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use crate::rust::vocabulary::{form, operator, space};
use crate::syntax::Syntax;

impl Lowerer<'_> {
    /// A path whose last name is looked for in `within`.
    pub(super) fn path(&mut self, node: Node<'_>, within: Namespaces) -> ExpressionId {
        match (node.kind(), node.field("name")) {
            ("scoped_identifier" | "scoped_type_identifier", Some(name)) => {
                let base = match node.field("path") {
                    Some(path) => self.path(path, space::QUALIFIER),
                    None => self.implied("::", node.start_byte(), Meaning::Lexical, space::TYPES),
                };
                let member = self.reference(name, Meaning::Member(base), within);
                self.facts[member].span = node.into();
                member
            }
            ("generic_type" | "generic_type_with_turbofish" | "generic_pattern", _) => {
                let Some(generic) = node.named_child(0) else { return self.facts.opaque(node) };
                let generic = self.path(generic, within - space::INFERRED);
                self.instantiation(node, generic)
            }
            ("bracketed_type", _) => self.first_type(node),
            (
                "identifier" | "type_identifier" | "primitive_type" | "self" | "super" | "crate"
                | "metavariable",
                _,
            ) => self.reference(node, Meaning::Lexical, within),
            _ => self.facts.opaque(node),
        }
    }

    pub(super) fn instantiation(&mut self, node: Node<'_>, generic: ExpressionId) -> ExpressionId {
        let mut arguments = Vec::new();
        for argument in node.listed("type_arguments") {
            let lowered = match argument.kind() {
                "lifetime" => {
                    self.label(argument);
                    continue;
                }
                "trait_bounds" => {
                    self.bounds(Some(argument));
                    continue;
                }
                "type_binding" => {
                    let Some(name) = argument.field("name") else { continue };
                    let key = self.reference(name, Meaning::Key(generic), space::TYPES);
                    let value = self.field_type(argument, "type");
                    self.facts.operation(argument, operator::BINDING, &[key, value])
                }
                "block" => self.expression(argument),
                // Syntax cannot tell a constant from a type here.
                "type_identifier" | "scoped_type_identifier" if self.looks_constant(argument) => {
                    self.path(argument, Namespaces::ORDINARY)
                }
                _ => self.written_type(argument),
            };
            arguments.push(lowered);
        }
        self.facts.expression(node, Shape::Instantiation { generic, arguments: arguments.into() })
    }

    fn looks_constant(&self, path: Node<'_>) -> bool {
        let name = self.facts.text(path.field("name").unwrap_or(path));
        name != "_" && !name.contains(char::is_lowercase)
    }

    fn field_type(&mut self, node: Node<'_>, field: &str) -> ExpressionId {
        match node.field(field) {
            Some(written) => self.written_type(written),
            None => self.facts.opaque(node),
        }
    }

    fn first_type(&mut self, node: Node<'_>) -> ExpressionId {
        match node.parts().first() {
            Some(written) => self.written_type(*written),
            None => self.facts.opaque(node),
        }
    }

    pub(super) fn written_type(&mut self, node: Node<'_>) -> ExpressionId {
        let (form, parts) = match node.kind() {
            "type_identifier" if self.facts.text(node) == "_" => return self.unknown(node),
            "reference_type" => {
                node.child_of_kind("lifetime").into_iter().for_each(|lifetime| self.label(lifetime));
                (form::REFERENCE, vec![self.field_type(node, "type")])
            }
            "pointer_type" => (form::RAW_POINTER, vec![self.field_type(node, "type")]),
            "array_type" => {
                let length = node.field("length").map(|length| self.expression(length));
                (
                    if length.is_some() { Form::Array } else { Form::Slice },
                    vec![self.field_type(node, "element")],
                )
            }
            "tuple_type" if !node.has_token(",") => return self.first_type(node),
            "tuple_type" | "unit_type" => {
                (Form::Tuple, node.parts().into_iter().map(|part| self.written_type(part)).collect())
            }
            "never_type" => (form::NEVER, Vec::new()),
            "qualified_type" => {
                (form::QUALIFIED, vec![self.field_type(node, "type"), self.field_type(node, "alias")])
            }
            "function_type" => (form::CALLABLE, self.scoped(|this| this.signature(node))),
            // The grammar reads `&dyn A + B` as `(&dyn A) + B`.
            "bounded_type" if node.named_child(0).is_some_and(|it| it.kind() == "reference_type") => {
                node.parts().into_iter().skip(1).for_each(|part| self.bound(part, &mut Vec::new()));
                return self.first_type(node);
            }
            "abstract_type" | "dynamic_type" | "bounded_type" => {
                let mut bounds = Vec::new();
                self.bound(node, &mut bounds);
                (form::BOUNDED, bounds)
            }
            "macro_invocation" => {
                self.invocation(node, false);
                return self.unknown(node);
            }
            _ => return self.path(node, space::TYPES),
        };
        self.facts.expression(node, Shape::Compound(form, parts.into()))
    }

    fn signature(&mut self, node: Node<'_>) -> Vec<ExpressionId> {
        let lifetimes = node.child_of_kind("for_lifetimes").map(Syntax::parts).unwrap_or_default();
        lifetimes.into_iter().for_each(|lifetime| self.declare_label(lifetime));
        if let Some(name) = node.field("trait") {
            self.path(name, space::TYPES);
        }
        let mut parts = Vec::new();
        for parameter in node.listed("parameters") {
            parameter.field("pattern").into_iter().for_each(|name| self.word(name));
            let written = parameter.field("type").filter(|_| parameter.kind() == "parameter");
            parts.push(self.written_type(written.unwrap_or(parameter)));
        }
        parts.push(match node.field("return_type") {
            // In `Fn() -> T + Send` the bound is the closure's.
            Some(result) if result.kind() == "bounded_type" => self.result_before_bounds(result),
            Some(result) => self.written_type(result),
            None => self.facts.expression(node, Shape::Compound(Form::Tuple, [].into())),
        });
        parts
    }

    fn result_before_bounds(&mut self, node: Node<'_>) -> ExpressionId {
        node.parts().into_iter().skip(1).for_each(|part| self.bound(part, &mut Vec::new()));
        match node.named_child(0).filter(|first| first.kind() == "bounded_type") {
            Some(first) => self.result_before_bounds(first),
            None => self.first_type(node),
        }
    }

    pub(super) fn bounds(&mut self, list: Option<Node<'_>>) -> Vec<ExpressionId> {
        let mut bounds = Vec::new();
        list.into_iter().for_each(|list| self.bound(list, &mut bounds));
        bounds
    }

    fn bound(&mut self, node: Node<'_>, bounds: &mut Vec<ExpressionId>) {
        match node.kind() {
            "lifetime" => self.label(node),
            "trait_bounds"
            | "bounded_type"
            | "abstract_type"
            | "dynamic_type"
            | "higher_ranked_trait_bound"
            | "tuple_type" => node.parts().into_iter().for_each(|part| self.bound(part, bounds)),
            "type_parameters" => {
                let lifetimes = node.parts().into_iter().filter_map(|parameter| parameter.field("name"));
                lifetimes.for_each(|lifetime| self.declare_label(lifetime));
            }
            "removed_trait_bound" | "use_bounds" => {
                node.parts().into_iter().for_each(|part| self.bound(part, &mut Vec::new()));
            }
            _ => bounds.push(self.written_type(node)),
        }
    }

    /// Declares an item's generics. Their bounds and its `where` clause become its predicates.
    pub(super) fn generics(&mut self, node: Node<'_>, item: DeclarationId) {
        for (preamble, parameter) in
            node.field("type_parameters").map(|it| self.with_preambles(it)).unwrap_or_default()
        {
            self.attributes(&preamble, None);
            let Some(name) = parameter.field("name") else { continue };
            let generic = match parameter.kind() {
                "lifetime_parameter" => {
                    self.declare_label(name);
                    self.bounds(parameter.field("bounds"));
                    continue;
                }
                "const_parameter" => self.declare(name, Kind::Constant, parameter, Namespaces::ORDINARY),
                _ => self.declare(name, Kind::TypeParameter, parameter, space::TYPES),
            };
            self.facts[item].generics.push(generic);
            self.facts[generic].annotation = parameter.field("type").map(|it| self.written_type(it));
            self.facts[generic].value = parameter.field("default_type").map(|it| self.written_type(it));
            if let Some(default) = parameter.field("value") {
                self.expression(default);
            }
            if parameter.field("bounds").is_some() {
                let name = self.facts[generic].name.clone();
                let subject = self.implied(&name, parameter.start_byte(), Meaning::Lexical, space::TYPES);
                self.predicate(parameter, subject, item);
            }
        }
        for predicate in node.child_of_kind("where_clause").map(Syntax::parts).unwrap_or_default() {
            let mut subjects = Vec::new();
            predicate.field("left").into_iter().for_each(|left| self.bound(left, &mut subjects));
            let subject = subjects.pop().unwrap_or_else(|| self.unknown(predicate));
            self.predicate(predicate, subject, item);
        }
    }

    fn predicate(&mut self, node: Node<'_>, subject: ExpressionId, item: DeclarationId) {
        let operands: Vec<_> = [subject].into_iter().chain(self.bounds(node.field("bounds"))).collect();
        let predicate = self.facts.operation(node, operator::PREDICATE, &operands);
        self.facts[item].attributes.push(predicate);
    }
}
