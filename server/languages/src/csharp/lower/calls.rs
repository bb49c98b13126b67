//! Calls of methods, indexers and constructors, and what initialises a new object.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, operands};
use crate::csharp::vocabulary::*;
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn call(
        &mut self,
        span: impl Into<Span>,
        callee: ExpressionId,
        list: Option<Node<'_>>,
    ) -> ExpressionId {
        let nodes = list.map(Syntax::parts).unwrap_or_default();
        let arguments = nodes.into_iter().filter(|it| !it.is_error()).map(|it| self.argument(it)).collect();
        let call = self.call_with(span, callee, arguments);
        // Arguments that do not parse cannot be counted, and so choose no overload.
        if list.is_some_and(|it| {
            it.has_error() && it.children(&mut it.walk()).any(|it| it.is_error() || it.is_missing())
        }) {
            self.facts[callee].context = Context::None;
        }
        call
    }

    pub(super) fn call_with(
        &mut self,
        span: impl Into<Span>,
        callee: ExpressionId,
        arguments: Vec<Argument>,
    ) -> ExpressionId {
        let role = self.last_name(callee).map(|it| it.role);
        let call = self.facts.expression(span, Shape::Call { callee, arguments: arguments.into() });
        if let Some(role @ (Role::Implied | Role::Documentation)) = role {
            self.adjust_last_name(callee, |it| it.role = role);
        }
        call
    }

    pub(super) fn implied_call(
        &mut self,
        base: ExpressionId,
        name: &str,
        span: std::ops::Range<usize>,
        arguments: Vec<Argument>,
    ) -> ExpressionId {
        let callee = self.implied_member(base, name, span.start, METHODS);
        self.call_with(span, callee, arguments)
    }

    pub(super) fn argument(&mut self, node: Node<'_>) -> Argument {
        let label = node.field("name").map(|name| {
            let token = self.token(name);
            self.facts.occurrence(token, Meaning::Lexical, Role::Reference)
        });
        Argument { value: self.argument_value(node), label, is_spread: false }
    }

    pub(super) fn argument_value(&mut self, node: Node<'_>) -> ExpressionId {
        let Some(inner) = operands(node).pop() else { return self.facts.opaque(node) };
        if node.has_token("out") && inner.kind() == "declaration_expression" {
            let written = self.type_unless_inferred(inner);
            let target = self.facts.operation(inner, TARGET, &[]);
            inner.field("name").into_iter().for_each(|it| self.designation(it, written, target));
            let value = match written {
                Some(written) => self.facts.operation(inner, VALUE_OF, &[written]),
                None => self.facts.literal(inner, ANY_VALUE),
            };
            let parent = self.facts.operation(inner, OUT_ARGUMENT, &[value]);
            self.facts[target].context = Context::Slot { parent, index: 0 };
            return parent;
        }
        let value = self.value(inner);
        if node.has_token("out") {
            self.facts.operation(inner, OUT_ARGUMENT, &[value])
        } else if node.has_token("ref") || inner.kind() == "ref_expression" {
            self.facts.operation(inner, REF_ARGUMENT, &[value])
        } else {
            value
        }
    }

    pub(super) fn invocation(&mut self, node: Node<'_>) -> ExpressionId {
        let (function, list) = (node.field("function"), node.field("arguments"));
        if let Some(keyword) = function.filter(|it| self.facts.text(*it) == "nameof") {
            self.name(None, keyword, Namespaces::empty());
            list.into_iter().for_each(|it| self.anything(it));
            return self.facts.literal(node, "String");
        }
        let callee = self.value_field(node, "function");
        self.call(node, callee, list)
    }

    pub(super) fn element_access(&mut self, node: Node<'_>) -> ExpressionId {
        match (node.field("subscript"), self.receiver) {
            (Some(list), _) => {
                let base = self.value_field(node, "expression");
                self.index(node, base, list)
            }
            (None, Some(base)) if self.facts.source()[..node.start_byte()].trim_end().ends_with('?') => {
                self.index(node, base, node)
            }
            // The grammar also takes a collection for the end of `a?[b]`.
            (None, _) => {
                let elements: Vec<_> = node.parts().into_iter().map(|it| self.argument_value(it)).collect();
                self.facts.enclose(node, COLLECTION, &elements)
            }
        }
    }

    fn index(&mut self, whole: Node<'_>, base: ExpressionId, list: Node<'_>) -> ExpressionId {
        let callee = self.implied_member(base, INDEXER, list.start_byte(), METHODS);
        self.call(whole, callee, Some(list))
    }

    /// A second meaning for the token that names the class.
    pub(super) fn constructor_of(&mut self, class: ExpressionId) -> ExpressionId {
        self.adjust_last_name(class, |it| it.role = Role::Call);
        let end = self.facts[class].span.end;
        let token = self.last_name(class).map_or(Span { start: end, end }, |it| it.span);
        let is_alias = self.aliases.contains(self.facts.text(token));
        let constructor = self.name(Some(class), token, CONSTRUCTORS);
        if is_alias {
            self.adjust_last_name(constructor, |it| it.name = Name::default());
        }
        constructor
    }

    /// One that a keyword stands for, whose name the file does not tell.
    fn unnamed_constructor(&mut self, object: ExpressionId, keyword: Node<'_>) -> ExpressionId {
        let constructor = self.name(Some(object), keyword, CONSTRUCTORS);
        self.adjust_last_name(constructor, |it| it.name = Name::default());
        constructor
    }

    /// `: this(...)` and `: base(...)`.
    pub(super) fn constructor_initialiser(&mut self, node: Node<'_>) {
        let Some(&keyword) = operands(node).first() else { return };
        let object = self.value(keyword);
        let constructor = self.unnamed_constructor(object, keyword);
        self.call(node, constructor, node.part("argument_list"));
    }

    pub(super) fn creation(&mut self, node: Node<'_>) -> ExpressionId {
        let list = node.part("argument_list");
        let (call, object) = if node.field("type").is_some() {
            let class = self.type_field(node, "type");
            let constructor = self.constructor_of(class);
            (self.call(node, constructor, list), class)
        } else {
            let target = self.facts.operation(node, TARGET, &[]);
            let object = self.facts.operation(node, UNWRAP, &[target]);
            let constructor = self.unnamed_constructor(object, node.child(0).unwrap_or(node));
            let parent = self.call(node, constructor, list);
            self.facts[target].context = Context::Slot { parent, index: 0 };
            (parent, object)
        };
        if let Some(initialiser) = node.part("initializer_expression") {
            let object = self.facts.operation(initialiser, VALUE_OF, &[object]);
            self.initialiser(initialiser, object);
        }
        call
    }

    fn initialiser(&mut self, node: Node<'_>, object: ExpressionId) {
        for entry in operands(node).into_iter().filter(|it| !it.is_error()) {
            match entry.field("left").filter(|_| entry.kind() == "assignment_expression") {
                Some(target) => self.set_member(object, target, entry.field("right")),
                None => {
                    let values =
                        if entry.kind() == "initializer_expression" { operands(entry) } else { vec![entry] };
                    let argument = |it| Argument { value: self.value(it), label: None, is_spread: false };
                    let arguments = values.into_iter().map(argument).collect();
                    self.implied_call(object, "Add", entry.byte_range(), arguments);
                }
            }
        }
    }

    /// `Name = value` or `[key] = value`, for an object that is being made.
    pub(super) fn set_member(&mut self, object: ExpressionId, target: Node<'_>, value: Option<Node<'_>>) {
        let member = match target.kind() {
            "identifier" => self.name(Some(object), target, VALUES),
            "element_binding_expression" => self.index(target, object, target),
            _ => self.value(target),
        };
        match value {
            Some(nested) if nested.kind() == "initializer_expression" => self.initialiser(nested, member),
            Some(value) => {
                let value = self.value(value);
                self.facts[value].context = Context::Like(member);
            }
            None => {}
        }
    }
}
