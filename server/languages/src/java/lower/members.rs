//! Methods, constructors, fields, parameters and local variables.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use crate::java::vocabulary::*;
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn class_member(&mut self, node: Node<'_>) {
        match node.kind() {
            "method_declaration" | "annotation_type_element_declaration" => self.method(node, Kind::Method),
            "constructor_declaration" | "compact_constructor_declaration" => {
                self.method(node, Kind::Constructor)
            }
            "field_declaration" | "constant_declaration" => self.variables(node, Kind::Field),
            "enum_constant" => self.enum_constant(node),
            "enum_body_declarations" => node.parts().into_iter().for_each(|it| self.class_member(it)),
            _ => self.statement(node),
        }
    }

    fn method(&mut self, node: Node<'_>, kind: Kind) {
        let Some(name) = node.field("name") else { return };
        let constructed = self.class.filter(|_| kind == Kind::Constructor);
        if let Some(class) = constructed {
            // Any other name is a method that has lost its result type.
            if self.facts[class].name != self.facts.text(name) {
                return;
            }
            // The token names the class first, so that a rename from here renames the class.
            self.facts.occurrence(name, Meaning::Declares(class), Role::Declaration);
        }
        let method =
            self.declare(name, kind, if constructed.is_some() { CONSTRUCTORS } else { METHODS }, node);
        self.inside(method, |this| {
            let (mut modifiers, visibility) = this.modifiers(node);
            let is_abstract = node.field("body").is_none() && !modifiers.contains(Modifiers::EXTERNAL);
            modifiers.set(Modifiers::ABSTRACT, is_abstract);
            if visibility == Visibility::Public && this.is_old_style_test(name) {
                modifiers |= Modifiers::TEST;
            }
            (this.facts[method].modifiers, this.facts[method].visibility) = (modifiers, visibility);
            this.facts.open(ScopeKind::Local);
            this.type_parameters(method, node);
            this.annotations(node);
            let result = node.field("type").map(|it| this.written_type(it));
            let result = result.map(|it| this.with_dimensions(it, node.field("dimensions")));
            this.facts[method].annotation = result;
            let receiver = node.listed("parameters").into_iter().find(|it| this.is_receiver(*it));
            this.facts[method].receiver = receiver.map(|it| this.receiver_parameter(it));
            this.facts[method].parameters = match constructed {
                Some(record) if node.field("parameters").is_none() => this.facts[record].parameters.clone(),
                _ => this.parameters(node.listed("parameters")).into(),
            };
            for thrown in node.part("throws").map(Syntax::parts).unwrap_or_default() {
                this.written_type(thrown);
            }
            this.javadoc(node, Some(method));
            let outer = std::mem::take(&mut this.returned);
            for body in [node.field("body"), node.field("value")].into_iter().flatten() {
                this.statement(body);
            }
            if let Some(body) = node.field("body") {
                this.facts.seal(body);
            }
            for value in std::mem::replace(&mut this.returned, outer) {
                this.facts[value].context = result.map_or(Context::None, Context::Annotated);
            }
        });
    }

    /// JUnit 3 runs the methods named `test...` of a class that extends its `TestCase`.
    fn is_old_style_test(&self, name: Node<'_>) -> bool {
        let superclass = self.class.and_then(|class| self.facts[class].supertypes.first());
        self.facts.text(name).starts_with("test")
            && superclass.is_some_and(|it| self.facts.text(self.facts[*it].span).contains("Test"))
    }

    /// The grammar takes one that has an annotation for a parameter named `this`.
    fn is_receiver(&self, node: Node<'_>) -> bool {
        node.kind() == "receiver_parameter"
            || node.field("name").is_some_and(|it| self.facts.text(it) == "this")
    }

    /// `A this`, which is only there to bear annotations. It gives nothing a name.
    fn receiver_parameter(&mut self, node: Node<'_>) -> DeclarationId {
        self.annotations(node);
        self.modifiers(node);
        for written in node.parts() {
            let is_annotation = super::types::is_annotation(&written) || written.kind() == "modifiers";
            if !is_annotation && self.facts.text(written) != "this" {
                self.written_type(written);
            }
        }
        self.facts.declare_implied("", Kind::Parameter, node)
    }

    pub(super) fn parameters(&mut self, nodes: Vec<Node<'_>>) -> Vec<DeclarationId> {
        nodes.into_iter().filter_map(|node| self.parameter(node, Kind::Parameter)).collect()
    }

    /// Anything that has one name and perhaps a type and a value: a resource and a loop variable too.
    pub(super) fn parameter(&mut self, node: Node<'_>, kind: Kind) -> Option<DeclarationId> {
        match node.kind() {
            "identifier" => return Some(self.declare(node, kind, VALUES, node)),
            _ if self.is_receiver(node) => return None,
            _ => {}
        }
        let parameter = self.declare(node.field("name")?, kind, VALUES, node);
        self.modifiers(node);
        let written = self.variable_type(node).map(|it| self.with_dimensions(it, node.field("dimensions")));
        self.facts[parameter].annotation = written;
        if node.field("type").is_some_and(|it| self.ends_in_dots(it)) {
            self.facts[parameter].modifiers = Modifiers::VARIADIC;
        }
        Some(parameter)
    }

    /// `None` for `var`.
    fn variable_type(&mut self, node: Node<'_>) -> Option<ExpressionId> {
        if let Some(caught) = node.part("catch_type") {
            let choices = caught.parts().into_iter().map(|it| self.written_type(it)).collect();
            return Some(self.facts.expression(caught, Shape::Compound(Form::Union, choices)));
        }
        self.type_unless_inferred(node.field("type")?)
    }

    pub(super) fn type_unless_inferred(&mut self, written: Node<'_>) -> Option<ExpressionId> {
        if self.facts.text(written) == "var" {
            self.name(None, written, Namespaces::empty());
            return None;
        }
        Some(self.written_type(written))
    }

    pub(super) fn variables(&mut self, node: Node<'_>, kind: Kind) {
        let mut shared = None;
        for declarator in node.fields("declarator") {
            let Some(name) = declarator.field("name") else { continue };
            let variable = self.declare(name, kind, VALUES, node);
            let owner = self.facts.owner.filter(|_| kind != Kind::Field).unwrap_or(variable);
            self.inside(owner, |this| {
                let ((modifiers, visibility), written) = *shared.get_or_insert_with(|| {
                    if kind == Kind::Field {
                        this.javadoc(node, None);
                    }
                    (this.modifiers(node), this.variable_type(node))
                });
                let written = written.map(|it| this.with_dimensions(it, declarator.field("dimensions")));
                let fact = &mut this.facts[variable];
                (fact.modifiers, fact.visibility, fact.annotation) = (modifiers, visibility, written);
                this.initialise(variable, declarator);
            });
        }
    }

    pub(super) fn initialise(&mut self, variable: DeclarationId, node: Node<'_>) {
        let Some(value) = node.field("value").map(|it| self.value(it)) else { return };
        self.facts[value].context = self.facts[variable].annotation.map_or(Context::None, Context::Annotated);
        self.facts[variable].value = Some(value);
    }
}
