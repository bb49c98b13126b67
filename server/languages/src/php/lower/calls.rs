//! Calls, `new`, and attributes, which are calls of constructors too.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, start_of};
use crate::php::vocabulary::*;
use crate::syntax::Syntax;

/// PHPUnit's attributes whose string names a method of the same class.
const METHOD_ATTRIBUTES: &str = "DataProvider Depends DependsUsingDeepClone DependsUsingShallowClone";
/// These tell PHP or its analysers something, and let no framework find what bears them.
const QUIET_ATTRIBUTES: &str = "Attribute AllowDynamicProperties Deprecated NoDiscard Pure \
    ReturnTypeWillChange SensitiveParameter";

impl<'t> Lowerer<'t> {
    fn arguments(&mut self, list: Option<Node<'t>>) -> Box<[Argument]> {
        let argument = |node: Node<'t>| {
            let label = node.field("name").map(|token| {
                let label = self.facts.occurrence(token, Meaning::Lexical, Role::Reference);
                self.facts[label].namespaces = VARIABLES;
                label
            });
            let written = node.parts().last().copied().filter(|_| node.kind() == "argument").unwrap_or(node);
            let is_spread = written.kind() == "variadic_unpacking";
            let written = written.named_child(0).filter(|_| is_spread).unwrap_or(written);
            Argument { value: self.argument_value(written, true), label, is_spread }
        };
        list.into_iter().flat_map(Syntax::parts).map(argument).collect()
    }

    /// `f(...)` calls nothing, and is the function as a value.
    fn call(&mut self, node: Node<'_>, callee: ExpressionId, list: Option<Node<'t>>) -> ExpressionId {
        if list.and_then(|it| it.part("variadic_placeholder")).is_some() {
            return self.either(node, &[callee]);
        }
        let arguments = self.arguments(list);
        self.facts.expression(node, Shape::Call { callee, arguments })
    }

    pub(super) fn function_call(&mut self, node: Node<'t>) -> ExpressionId {
        let Some(function) = node.field("function") else { return self.facts.opaque(node) };
        let is_named = matches!(function.kind(), "name" | "qualified_name" | "relative_name");
        let callee = if is_named { self.qualified(function, FUNCTIONS) } else { self.value(function) };
        let name = if is_named { self.facts.text(function).trim_start_matches('\\') } else { "" };
        // Calling a variable is a use of it like any other.
        let callee = if is_named { callee } else { self.either(function, &[callee]) };
        let given = node.listed("arguments");
        let string = given.first().and_then(|it| self.plain_string(it.named_child(0)?));
        match (name.to_ascii_lowercase().as_str(), &given[..]) {
            ("assert", [claim, rest @ ..]) if claim.field("name").is_none() && claim.kind() == "argument" => {
                self.body.flow = self.condition(claim.parts().last().copied()).holds;
                rest.iter().for_each(|it| _ = self.value(*it));
                return self.facts.literal(node, SCALAR);
            }
            // These only look at their variables, and never set them.
            ("isset" | "empty", _) => {
                given.iter().for_each(|it| _ = self.value(*it));
                return self.facts.literal(node, SCALAR);
            }
            ("define", [first, ..]) if string.is_some() => self.postpone(*first),
            ("defined" | "constant", _) => self.constant_in_string(string),
            ("extract" | "get_defined_vars", _) => {
                self.body.function.into_iter().for_each(|it| self.flag(it, READS_BY_NAME));
            }
            ("get_object_vars", [object]) if self.facts.text(*object) == "$this" => {
                let class = self.class.as_ref().map(|it| it.declaration);
                class.into_iter().for_each(|it| self.flag(it, READS_BY_NAME));
            }
            _ => {}
        }
        let call = self.call(node, callee, node.field("arguments"));
        if lists("array_push array_unshift", name) {
            self.push_elements(node, call);
        }
        self.body.flow.is_unreachable |= lists("exit die", name);
        if name.eq_ignore_ascii_case("class_alias") && self.facts.owner.is_none() {
            self.class_alias(call);
        }
        call
    }

    /// The first argument of the call gains the others as elements.
    fn push_elements(&mut self, node: Node<'_>, call: ExpressionId) -> Option<()> {
        let array = node.listed("arguments").first()?.named_child(0)?;
        let Shape::Call { arguments, .. } = self.facts[call].shape.clone() else { return None };
        for argument in arguments.iter().skip(1) {
            let value = match argument.is_spread {
                true => self.facts.operation(start_of(node), VALUES, &[argument.value]),
                false => argument.value,
            };
            self.add_element(node, array, value);
        }
        Some(())
    }

    /// The second name is a symbol of its own: it is there to stay when the class is renamed.
    fn class_alias(&mut self, call: ExpressionId) -> Option<()> {
        let Shape::Call { arguments, .. } = &self.facts[call].shape else { return None };
        let (class, alias) = (arguments.first()?.value, arguments.get(1)?.value);
        let (Shape::Constant(full_name), at) = (self.facts[alias].shape.clone(), self.facts[alias].span)
        else {
            return None;
        };
        let (namespace, name) = split_name(full_name.trim_start_matches('\\'));
        let instance = self.facts.operation(start_of(at), INSTANCE, &[class]);
        let written = self.facts.operation(start_of(at), WRITTEN, &[instance]);
        let alias = self.within(None, ScopeId::FILE, |this| {
            this.open_namespace(namespace);
            this.facts.declare_implied(name, Kind::TypeAlias, at)
        });
        (self.facts[alias].namespaces, self.facts[alias].annotation) = (CLASSES, Some(written));
        Some(())
    }

    /// The constant that the first argument of `define` declares.
    pub(super) fn defined_constant(&mut self, argument: Node<'_>) {
        let name = argument.named_child(0).and_then(|it| self.plain_string(it));
        let Some(name) = name.filter(|it| is_identifier(self.facts.text(*it))) else { return };
        // It is global, whatever namespace the call is in.
        self.within(None, ScopeId::FILE, |this| this.declare(name, Kind::Constant, CONSTANTS, argument));
    }

    fn constant_in_string(&mut self, string: Option<Span>) {
        if let Some(name) = string.filter(|it| is_identifier(self.facts.text(*it))) {
            let namespace = self.facts.literal(start_of(name), NAMESPACE);
            let constant = self.documented_name(None, name, CONSTANTS);
            self.facts.adjust(constant, |it| it.meaning = Meaning::Key(namespace));
        }
    }

    pub(super) fn method_call(&mut self, node: Node<'t>) -> ExpressionId {
        let method = self.member(node, FUNCTIONS);
        let call = self.call(node, method, node.field("arguments"));
        let name = node.field("name").map_or("", |it| self.facts.text(it));
        if let (Shape::Call { arguments, .. }, "assertInstanceOf") = (&self.facts[call].shape, name)
            && let ([class, value, ..], [_, subject, ..]) = (&arguments[..], &node.listed("arguments")[..])
            && let Some(path) = subject.named_child(0).and_then(|it| self.path(it))
        {
            let operands = [value.value, class.value];
            let narrowed = self.facts.operation(node, NARROWED, &operands);
            self.body.flow.refine(path, narrowed, true);
        }
        self.tracked(node, call)
    }

    /// The call of a class's constructor, for which the token that names the class has a second meaning.
    fn construction(
        &mut self,
        node: Node<'_>,
        class: ExpressionId,
        token: Span,
        list: Option<Node<'t>>,
    ) -> ExpressionId {
        let token =
            self.facts.occurrence_of(class).filter(|it| it.namespaces == CLASSES).map_or(token, |name| {
                name.role = Role::Call;
                name.span
            });
        let constructor = self.facts.name_in(Some(class), token, FUNCTIONS);
        self.facts.adjust(constructor, |it| it.name = CONSTRUCTOR.into());
        let call = self.call(node, constructor, list);
        self.facts.operation(node, NEW, &[class, call])
    }

    pub(super) fn creation(&mut self, node: Node<'t>) -> ExpressionId {
        let Some(&written) = node.parts().first() else { return self.facts.opaque(node) };
        if written.kind() != "anonymous_class" {
            let class = self.class_operand(written);
            return self.construction(node, class, written.into(), node.part("arguments"));
        }
        self.effects += 1;
        let class = self.class(written);
        let keyword = written.children(&mut written.walk()).find(|it| it.kind() == "class");
        let keyword = keyword.map_or(start_of(written), Span::from);
        let class = self.facts.expression(keyword, Shape::Declared(class));
        self.construction(node, class, keyword, written.part("arguments"))
    }

    pub(super) fn attributes(&mut self, declaration: DeclarationId, node: Node<'t>) {
        for attribute in node.listed("attributes").into_iter().flat_map(Syntax::parts) {
            let Some(name) = attribute.named_child(0).filter(|_| attribute.kind() == "attribute") else {
                continue;
            };
            let class = self.qualified(name, CLASSES);
            let value = self.construction(attribute, class, name.into(), attribute.field("parameters"));
            self.facts[declaration].attributes.push(value);
            let name = split_name(self.facts.text(name)).1;
            let first =
                attribute.listed("parameters").first().and_then(|it| self.plain_string(*it.parts().last()?));
            if let Some(method) = first.filter(|_| lists(METHOD_ATTRIBUTES, name)) {
                let class = self.late_class(method);
                self.called_by_name(class, method);
            }
            let modifiers = match name {
                "Test" => Modifiers::TEST,
                "Override" => OVERRIDES,
                _ if lists(QUIET_ATTRIBUTES, name) => Modifiers::empty(),
                _ => Modifiers::DECORATED,
            };
            self.flag(declaration, modifiers);
        }
    }
}
