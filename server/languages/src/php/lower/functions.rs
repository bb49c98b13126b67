//! Functions, methods, closures and property hooks.

use purlin_graph::Depth;
use purlin_graph::facts::*;
use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::docblocks::Doc;
use super::flow::{Exits, Flow};
use super::{Lowerer, start_of};
use crate::php::vocabulary::*;
use crate::syntax::Syntax;

/// The function that is being lowered, or the statements outside all functions.
pub struct Body {
    /// The scope of its variables.
    pub scope: ScopeId,
    pub function: Option<DeclarationId>,
    /// For an arrow function, the scopes whose variables it sees too.
    pub captured: Vec<ScopeId>,
    pub flow: Flow,
    /// The loops and switches around this point.
    pub exits: Vec<Exits>,
    pub returned: Vec<ExpressionId>,
    /// Each `yield`, as an array of what it gives.
    pub yielded: Vec<ExpressionId>,
    /// The types that a `@var` gives to the variables of the statement at hand.
    pub hints: FxHashMap<Name, ExpressionId>,
}

impl Body {
    pub fn new(scope: ScopeId, function: Option<DeclarationId>) -> Self {
        let (captured, flow, exits, returned, yielded, hints) = Default::default();
        Self { scope, function, captured, flow, exits, returned, yielded, hints }
    }
}

impl<'t> Lowerer<'t> {
    pub(super) fn named_function(&mut self, node: Node<'t>) {
        let Some(name) = node.field("name") else { return };
        let text = self.facts.text(name);
        let kind = match node.kind() {
            "function_definition" => Kind::Function,
            _ if text.eq_ignore_ascii_case(CONSTRUCTOR) => Kind::Constructor,
            _ => Kind::Method,
        };
        let function = self.declare(name, kind, FUNCTIONS, node);
        self.modifiers(function, node);
        self.facts[function].modifiers.set(Modifiers::ABSTRACT, node.field("body").is_none());
        self.in_function(function, |this| this.function_parts(function, node));
        let is_in_test_case = self.class.as_ref().is_some_and(|it| it.is_test_case);
        let fact = &mut self.facts[function];
        let is_test =
            fact.modifiers.contains(Modifiers::TEST) || (is_in_test_case && text.starts_with("test"));
        let is_run = kind == Kind::Method && fact.visibility == Visibility::Public;
        fact.modifiers.set(Modifiers::TEST, is_test && is_run && node.field("body").is_some());
    }

    /// Opens a scope for a function's templates, and one for its variables.
    fn in_function(&mut self, function: DeclarationId, lower: impl FnOnce(&mut Self)) {
        self.within(Some(function), self.outer_scope, |this| {
            this.outer_scope = this.facts.open(ScopeKind::Local);
            let body = Body::new(this.facts.open(ScopeKind::Local), Some(function));
            let outer = std::mem::replace(&mut this.body, body);
            lower(this);
            this.body = outer;
        });
    }

    fn anonymous_function(&mut self, node: Node<'_>) -> (DeclarationId, ExpressionId) {
        let function = self.facts.declare_implied("", Kind::Function, node);
        self.facts[function].namespaces = NOTHING;
        (function, self.facts.expression(node, Shape::Declared(function)))
    }

    pub(super) fn closure(&mut self, node: Node<'t>) -> ExpressionId {
        let mut captures = Vec::new();
        for capture in node.part("anonymous_function_use_clause").into_iter().flat_map(Syntax::parts) {
            let is_shared = capture.kind() == "by_ref";
            let variable = if is_shared { capture.named_child(0) } else { Some(capture) };
            captures.extend(variable.and_then(|it| Some((it, self.capture(it, is_shared)?))));
        }
        let (function, closure) = self.anonymous_function(node);
        let names: Vec<_> = captures.iter().map(|(variable, _)| self.facts.text(*variable)).collect();
        let flow = self.body.flow.of_variables(&names);
        self.in_function(function, |this| {
            this.body.flow = flow;
            for (variable, outer) in captures {
                this.declare_alias(None, outer, variable);
            }
            this.function_parts(function, node);
        });
        self.await_arguments(function, closure);
        closure
    }

    pub(super) fn arrow_function(&mut self, node: Node<'t>) -> ExpressionId {
        let (function, closure) = self.anonymous_function(node);
        let (around, flow) = (self.body.scope, self.body.flow.clone());
        let captured = [&self.body.captured[..], &[around]].concat();
        self.in_function(function, |this| {
            this.facts[this.outer_scope].parent = Some(around);
            (this.body.captured, this.body.flow) = (captured, flow);
            this.function_parts(function, node);
        });
        self.await_arguments(function, closure);
        closure
    }

    /// A closure's parameters take their types from the function that it is passed to.
    fn await_arguments(&mut self, function: DeclarationId, closure: ExpressionId) {
        for parameter in self.facts[function].parameters.clone() {
            let at = start_of(self.facts[parameter].extent);
            let itself = self.facts.expression(at, Shape::Declared(parameter));
            self.facts[parameter].value = Some(self.facts.operation(at, PASSED, &[closure, itself]));
        }
    }

    pub(super) fn hooks(&mut self, property: DeclarationId, node: Node<'t>) {
        for hook in node.part("property_hook_list").into_iter().flat_map(Syntax::parts) {
            let Some(keyword) = hook.part("name") else { continue };
            self.dismiss(keyword);
            let (function, _) = self.anonymous_function(hook);
            self.in_function(function, |this| {
                if hook.field("parameters").is_none() && this.facts.text(keyword).eq_ignore_ascii_case("set")
                {
                    let value = this.facts.declare_implied("value", Kind::Parameter, start_of(hook));
                    this.facts[value].namespaces = VARIABLES;
                    this.facts[value].annotation = this.facts[property].annotation;
                }
                this.function_parts(function, hook);
            });
        }
    }

    fn function_parts(&mut self, function: DeclarationId, node: Node<'t>) {
        let comment = self.docblock_of(node, node.field("name")).or_else(|| {
            // That of a closure may stand before the statement that assigns or returns it.
            let is_holder = |it: &Node<'_>| matches!(it.kind(), "assignment_expression" | "return_statement");
            let holder = node.field("name").is_none().then(|| node.parent())??;
            self.docblock_of(Some(holder).filter(is_holder)?, None)
        });
        let doc = self.docblock(comment);
        self.facts[function].generics = doc.generics[..].into();
        self.flag(function, doc.modifiers);
        self.attributes(function, node);
        let parameters = node.listed("parameters").into_iter().filter_map(|it| self.parameter(it, &doc));
        self.facts[function].parameters = parameters.collect();
        let written = node.field("return_type").map(|it| self.written_type(it));
        self.annotate(function, written, doc.result);

        let Some(body) = node.field("body").filter(|_| self.depth == Depth::Whole) else { return };
        let effects = self.effects;
        if body.kind() == "compound_statement" {
            self.statements(body);
        } else {
            let result = self.value(body);
            self.body.returned.push(result);
        }
        let (returned, yielded) =
            (std::mem::take(&mut self.body.returned), std::mem::take(&mut self.body.yielded));
        self.facts[function].modifiers.set(Modifiers::GENERATOR, !yielded.is_empty());
        if self.facts[function].annotation.is_none_or(|it| self.is_vague(it)) {
            let results = if yielded.is_empty() { returned } else { yielded };
            let is_open = !results.is_empty();
            self.facts[function].value = Some(self.either(body, &results));
            if is_open {
                return;
            }
        }
        if effects == self.effects && node.field("name").is_some() {
            self.facts.seal(body);
        }
    }

    fn parameter(&mut self, node: Node<'t>, doc: &Doc) -> Option<DeclarationId> {
        let variable = node.field("name")?;
        let variable = if variable.kind() == "by_ref" { variable.named_child(0)? } else { variable };
        let name = variable.named_child(0)?;
        let property =
            (node.kind() == "property_promotion_parameter").then(|| self.promote(name, node)).flatten();
        let parameter = self.declare(name, Kind::Parameter, VARIABLES, node);
        self.body.flow.forget(self.facts.text(variable));
        self.attributes(property.unwrap_or(parameter), node);

        let own_doc = self.docblock(self.docblock_of(node, Some(variable)));
        let documented = doc.type_of(self.facts.text(name)).or(own_doc.declared_type(self.facts.text(name)));
        let mut types = [node.field("type").map(|it| self.written_type(it)), documented];
        if node.kind() == "variadic_parameter" {
            self.flag(parameter, Modifiers::VARIADIC);
            types = types
                .map(|it| it.map(|element| self.array_type(self.facts[element].span, None, Some(element))));
        }
        self.annotate(parameter, types[0], types[1]);
        if let Some(default) = node.field("default_value") {
            self.flag(parameter, Modifiers::OPTIONAL);
            self.value(default);
        }
        if let Some(property) = property {
            self.flag(parameter, PROMOTED);
            self.annotate(property, types[0], types[1]);
            let passed = self.facts.expression(start_of(name), Shape::Declared(parameter));
            self.facts[property].value = Some(self.either(name, &[passed]));
            self.hooks(property, node);
        }
        Some(parameter)
    }
}
