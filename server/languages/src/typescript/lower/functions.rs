//! Functions, methods and signatures: their generics, parameters and bodies.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::patterns::Target;
use super::tags::Tag;
use super::{Frame, Lowerer, This, first_part};
use crate::syntax::Syntax;
use crate::typescript::vocabulary::*;

impl<'t> Lowerer<'t> {
    pub(super) fn function_declaration(&mut self, node: Node<'t>) {
        let Some(name) = node.field("name") else { return };
        let function = self.declare(name, Kind::Function, node);
        self.leading_name(function, node);
        let itself = self.facts.expression(name, Shape::Declared(function));
        let this = self.constructed_by(itself);
        self.signature(function, node, this);
    }

    /// In JavaScript any named function may be called with `new`.
    fn constructed_by(&mut self, function: ExpressionId) -> This {
        let span = self.facts[function].span;
        let instance = self.is_javascript.then(|| self.facts.operation(span, INSTANCE, &[function]));
        This { value: instance, holder: instance, ..This::default() }
    }

    pub(super) fn value_of_variable(&mut self, value: Node<'t>) -> ExpressionId {
        match value.kind() {
            "function_expression" => self.function_value(value, Self::constructed_by),
            _ => self.expression(value),
        }
    }

    /// A value that becomes a member. If it is a function, `this` is the object that has the member.
    pub(super) fn value_of_member(&mut self, value: Node<'t>, this: This) -> ExpressionId {
        match value.kind() {
            "function_expression" | "generator_function" | "method_definition" => {
                self.function_value(value, |_, _| this)
            }
            _ => self.expression(value),
        }
    }

    /// The callee of `function () {}.bind(this)`, whose function has the `this` of the code around it.
    pub(super) fn bound_to_this(&mut self, call: Node<'t>) -> Option<ExpressionId> {
        let callee = call.field("function")?;
        let bind = callee.field("property").filter(|it| self.facts.text(*it) == "bind")?;
        first_part(call.field("arguments")?).filter(|it| it.kind() == "this")?;
        let mut function = callee.field("object")?;
        if function.kind() == "parenthesized_expression" && function.parts().len() == 1 {
            function = first_part(function)?;
        }
        matches!(function.kind(), "function_expression" | "generator_function").then(|| {
            let function = self.value_of_member(function, self.this);
            self.member(function, bind, Namespaces::VALUES)
        })
    }

    /// A function as an expression. `this_of` says what `this` is when no context does.
    pub(super) fn function_value(
        &mut self,
        node: Node<'t>,
        this_of: impl FnOnce(&mut Self, ExpressionId) -> This,
    ) -> ExpressionId {
        if let Some(comment) = self.doc_before(node.start_byte(), &[]).filter(|_| self.doc.is_empty()) {
            self.doc = super::tags::tags(self.facts.source(), comment);
        }
        let outer = self.facts.scope;
        let own_name = node.field("name").filter(|_| node.kind() != "method_definition").map(|name| {
            self.facts.open(ScopeKind::Local);
            self.declare(name, Kind::Function, node)
        });
        let (function, expression) = self.nameless(Kind::Function, node);
        if let Some(own_name) = own_name {
            self.facts[own_name].value = Some(expression);
        }
        let this = if node.kind() == "arrow_function" {
            self.this
        } else {
            let this = this_of(self, expression);
            let operands: Vec<_> = [expression].into_iter().chain(this.value).collect();
            This { value: Some(self.facts.operation(node, CONTEXTUAL_THIS, &operands)), ..this }
        };
        self.signature(function, node, this);
        self.facts.scope = outer;
        expression
    }

    /// Everything after a function's name.
    pub(super) fn signature(&mut self, function: DeclarationId, node: Node<'t>, this: This) {
        let tags = std::mem::take(&mut self.doc);
        let keywords = [
            ("async", Modifiers::ASYNC),
            ("*", Modifiers::GENERATOR),
            ("get", Modifiers::GETTER),
            ("set", Modifiers::SETTER),
        ];
        let modifiers = &mut self.facts[function].modifiers;
        modifiers.insert(SIGNATURE);
        let is_tagged =
            self.is_javascript && tags.iter().any(|tag| matches!(tag.name, "abstract" | "virtual"));
        modifiers.set(Modifiers::ABSTRACT, is_tagged || node.field("body").is_none());
        modifiers.extend(keywords.iter().filter(|it| node.has_token(it.0)).map(|it| it.1));

        let outer_this = std::mem::replace(&mut self.this, this);
        let outer_guards = self.guards.len();
        self.forget_assignments();
        self.inside(function, |lowerer| {
            let variables = lowerer.facts.open(ScopeKind::Local);
            let frame = Frame { function: Some(function), variables, results: Vec::new() };
            let outer_frame = std::mem::replace(&mut lowerer.frame, frame);
            lowerer.generics(function, node);
            lowerer.doc_generics(function, &tags);
            lowerer.parameters(function, node, &tags);
            let result = node.field("return_type").or(node.field("type"));
            lowerer.facts[function].annotation = match result {
                Some(result) => Some(lowerer.written_type(result)),
                None => lowerer.doc_type_of(&tags, &["returns", "return"]),
            };
            lowerer.body(function, node);
            lowerer.frame = outer_frame;
        });
        self.guards.truncate(outer_guards);
        self.this = outer_this;
    }

    fn body(&mut self, function: DeclarationId, node: Node<'t>) {
        let is_typed = self.facts[function].annotation.is_some();
        let Some(body) = node.field("body").filter(|_| !(self.is_outline && is_typed)) else { return };
        self.sealed(body, is_typed, |lowerer| match body.kind() {
            "statement_block" => lowerer.statements(body),
            _ => lowerer.returned(body),
        });
        let results = std::mem::take(&mut self.frame.results);
        self.facts[function].value = Some(self.facts.operation(body, Operator::Either, &results));
    }

    pub(super) fn returned(&mut self, node: Node<'t>) {
        let value = self.expression(node);
        if !self.frame.function.is_some_and(|it| self.facts[it].modifiers.contains(Modifiers::GENERATOR)) {
            self.give_out(value);
        }
    }

    /// Records a value that the present function returns or yields.
    pub(super) fn give_out(&mut self, value: ExpressionId) {
        if let Some(function) = self.frame.function {
            self.facts[value].context = Context::Returned { function, index: None };
            self.frame.results.push(value);
        }
    }

    pub(super) fn generics(&mut self, owner: DeclarationId, node: Node<'t>) {
        for generic in node.listed("type_parameters") {
            let Some(name) = generic.field("name") else { continue };
            let parameter = self.declare(name, Kind::TypeParameter, generic);
            self.facts[owner].generics.push(parameter);
            let bound = generic.field("constraint").map(|it| self.written_type(it));
            self.facts[parameter].supertypes.extend(bound);
            self.facts[parameter].value = generic.field("value").map(|it| self.written_type(it));
        }
    }

    fn parameters(&mut self, function: DeclarationId, node: Node<'t>, tags: &[Tag<'t>]) {
        let listed = node.listed("parameters");
        let written = node.field("parameter").into_iter().chain(listed);
        for (position, parameter) in
            written.filter(|it| !it.is_error() && it.kind() != "decorator").enumerate()
        {
            self.parameter(function, parameter, position, tags);
        }
        if let Some(annotation) = self.doc_type_of(tags, &["this"]) {
            self.receiver(function, node, Some(annotation));
        }
        self.doc_parameter_names(tags);
    }

    fn receiver(&mut self, function: DeclarationId, node: Node<'t>, annotation: Option<ExpressionId>) {
        let (receiver, value) = self.nameless(Kind::Parameter, node);
        self.facts[receiver].annotation = annotation;
        self.facts[function].receiver = Some(receiver);
        self.this = This { value: Some(value), holder: None, ..self.this };
    }

    fn parameter(&mut self, function: DeclarationId, node: Node<'t>, position: usize, tags: &[Tag<'t>]) {
        self.decorators(node);
        let whole = node.field("pattern").or(node.field("left")).unwrap_or(node);
        if whole.kind() == "this" {
            let annotation = node.field("type").map(|it| self.written_type(it));
            return self.receiver(function, node, annotation);
        }
        let is_variadic = whole.kind() == "rest_pattern";
        let pattern = if is_variadic { first_part(whole).unwrap_or(whole) } else { whole };
        let target = Target::Declare { kind: Kind::Parameter, scope: self.facts.scope };
        let named = Some(pattern).filter(|it| it.kind() == "identifier");
        let parameter = match named.and_then(|name| self.variable(name, target, node.into())) {
            Some(parameter) => parameter,
            None => self.nameless(Kind::Parameter, node).0,
        };
        self.facts[function].parameters.push(parameter);
        let default = node.field("value").or(node.field("right"));
        let modifiers = &mut self.facts[parameter].modifiers;
        modifiers.set(Modifiers::VARIADIC, is_variadic);
        modifiers.set(Modifiers::OPTIONAL, default.is_some() || node.kind() == "optional_parameter");
        self.facts[parameter].annotation = match node.field("type") {
            Some(written) => Some(self.written_type(written)),
            None => self.doc_parameter_type(tags, parameter, position),
        };
        if let Some(default) = default {
            let value = self.expression(default);
            self.facts[parameter].value = Some(value);
            if let Some(annotation) = self.facts[parameter].annotation {
                self.facts[value].context = Context::Annotated(annotation);
            }
        }
        let is_property = node.has_token("readonly")
            || ["accessibility_modifier", "override_modifier"].iter().any(|it| node.part(it).is_some());
        match named {
            Some(name) if is_property => self.parameter_property(function, parameter, name, node),
            Some(_) => {}
            None => {
                let source = self.facts.expression(pattern, Shape::Declared(parameter));
                self.pattern(pattern, source, target);
            }
        }
    }

    fn parameter_property(
        &mut self,
        constructor: DeclarationId,
        parameter: DeclarationId,
        name: Node<'t>,
        node: Node<'t>,
    ) {
        let value = self.facts.expression(name, Shape::Declared(parameter));
        let outer = (self.facts.scope, self.facts.owner);
        (self.facts.scope, self.facts.owner) = (self.facts[constructor].scope, self.facts[constructor].owner);
        let field = self.declare(name, Kind::Field, node);
        (self.facts.scope, self.facts.owner) = outer;
        self.member_modifiers(field, node);
        self.facts[field].value = Some(value);
        for both in [field, parameter] {
            self.facts[both].modifiers.insert(PARAMETER_PROPERTY);
        }
    }

    pub(super) fn decorators(&mut self, node: Node<'t>) {
        for decorator in node.fields("decorator") {
            self.expression(decorator);
        }
    }
}
