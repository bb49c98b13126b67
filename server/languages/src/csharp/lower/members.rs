//! Methods, constructors, operators, properties, fields and parameters.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, classes, operands, parts_of_kind};
use crate::csharp::vocabulary::*;
use crate::syntax::Syntax;

/// What the members of an `extension` block share.
pub(super) struct Extension {
    scope: ScopeId,
    generics: Vec<DeclarationId>,
    receiver: DeclarationId,
}

impl Lowerer<'_> {
    pub(super) fn class_member(&mut self, node: Node<'_>) {
        match node.kind() {
            "field_declaration" | "event_field_declaration" => self.fields(node),
            "enum_member_declaration" => self.enum_member(node),
            "delegate_declaration" => self.delegate(node),
            "extension_declaration" => self.extension_block(node),
            kind if classes::kind_of(kind).is_some() => self.class(node),
            _ => self.function(node, None),
        }
    }

    fn declare_function(&mut self, node: Node<'_>) -> Option<DeclarationId> {
        let name = node.field("name");
        let implied = match node.kind() {
            "method_declaration" => return Some(self.declare(name?, Kind::Method, METHODS, node)),
            "local_function_statement" => return Some(self.declare(name?, Kind::Function, METHODS, node)),
            "property_declaration" | "event_declaration" => {
                let property = self.declare(name?, Kind::Field, VALUES, node);
                self.facts[property].modifiers = PROPERTY;
                return Some(property);
            }
            "constructor_declaration" | "destructor_declaration" => {
                let (class, token) = (self.class?, self.token(name?));
                // Any other name is a method that has lost its result type.
                if self.facts[class].name != self.facts.text(token) {
                    return None;
                }
                // The token names the class first, so that a rename from here renames the class.
                self.facts.occurrence(token, Meaning::Declares(class), Role::Declaration);
                if node.kind() == "constructor_declaration" {
                    return Some(self.declare(name?, Kind::Constructor, CONSTRUCTORS, node));
                }
                "~".to_owned()
            }
            "indexer_declaration" => INDEXER.to_owned(),
            "operator_declaration" => format!("operator {}", self.facts.text(node.field("operator")?)),
            "conversion_operator_declaration" if node.has_token("implicit") => IMPLICIT_CONVERSION.to_owned(),
            "conversion_operator_declaration" => "explicit operator".to_owned(),
            _ => return None,
        };
        Some(self.declare_implied(&implied, Kind::Method, METHODS, node))
    }

    /// Anything that has code of its own, a property too.
    pub(super) fn function(&mut self, node: Node<'_>, extension: Option<&Extension>) {
        let Some(function) = self.declare_function(node) else { return };
        self.modifiers(function, node);
        let outer = extension.map_or(self.facts.scope, |it| it.scope);
        if let Some(extension) = extension {
            self.facts[function].generics = extension.generics[..].into();
            self.facts[function].receiver = Some(extension.receiver);
        }
        self.in_scope(outer, |this| {
            this.inside(function, |this| {
                if let Some(interface) =
                    node.part("explicit_interface_specifier").and_then(|it| it.parts().pop())
                {
                    let interface = this.written_type(interface);
                    let fact = &mut this.facts[function];
                    (fact.supertypes, fact.namespaces) = ([interface].into(), Namespaces::empty());
                    fact.modifiers |= EXPLICIT;
                }
                this.type_parameters(function, node);
                this.constraints(node);
                this.attributes(function, node);
                this.signature(function, node);
                this.documentation(node, outer, this.facts.scope);
                let has_code = this.code(function, node);
                this.settle_role(function, has_code);
            })
        });
    }

    fn settle_role(&mut self, function: DeclarationId, has_code: bool) {
        let is_in_interface = self.class.is_some_and(|it| self.facts[it].kind == Kind::Interface);
        let fact = &mut self.facts[function];
        let is_static = fact.modifiers.contains(Modifiers::STATIC);
        if fact.kind == Kind::Constructor && is_static {
            fact.namespaces = Namespaces::empty();
        } else if is_in_interface
            && !is_static
            && fact.kind != Kind::Function
            && fact.visibility != Visibility::Private
        {
            fact.modifiers |= if has_code { VIRTUAL } else { Modifiers::ABSTRACT };
        }
    }

    pub(super) fn signature(&mut self, function: DeclarationId, node: Node<'_>) {
        let result = node.field("returns").or(node.field("type"));
        self.facts[function].annotation = result.map(|it| self.written_type(it));
        let Some(list) = node.field("parameters") else { return };
        let mut parameters = self.parameters(list, Kind::Parameter);
        let first = list.parts().into_iter().next();
        let extends =
            first.is_some_and(|it| parts_of_kind(it, "modifier").any(|it| self.facts.text(it) == "this"));
        if extends && !parameters.is_empty() {
            self.facts[function].receiver = Some(parameters.remove(0));
        }
        self.facts[function].parameters = parameters.into();
    }

    /// Whether there is any.
    fn code(&mut self, function: DeclarationId, node: Node<'_>) -> bool {
        let outer = (self.function.replace(function), std::mem::take(&mut self.returned));
        if let Some(initialiser) = node.part("constructor_initializer") {
            self.constructor_initialiser(initialiser);
        }
        let mut bodies = Vec::from_iter(node.field("body"));
        match node.field("value") {
            Some(arrow) if arrow.kind() == "arrow_expression_clause" => bodies.push(arrow),
            Some(initial) => self.initialise(function, initial),
            None => {}
        }
        let mut has_code = !bodies.is_empty();
        bodies.into_iter().for_each(|it| self.body(it));
        for accessor in node.listed("accessors") {
            self.attributes(function, accessor);
            let Some(body) = accessor.field("body") else { continue };
            has_code = true;
            self.in_block(|this| {
                if accessor.field("name").is_some_and(|it| this.facts.text(it) != "get") {
                    let value = this.declare_implied("value", Kind::Parameter, VALUES, accessor);
                    this.facts[value].annotation = this.facts[function].annotation;
                }
                this.body(body);
            });
        }
        (self.function, self.returned) = outer;
        has_code
    }

    fn body(&mut self, body: Node<'_>) {
        if body.kind() == "block" {
            // Emptying a body that holds a directive could leave another without its partner.
            if self.variants.is_empty() && !self.facts.text(body).contains('#') {
                self.facts.seal(body);
            }
            self.statement(body);
        } else if let Some(value) = operands(body).pop() {
            self.in_block(|this| this.give_back(value, None));
        }
    }

    pub(super) fn parameters(&mut self, list: Node<'_>, kind: Kind) -> Vec<DeclarationId> {
        let mut parameters = Vec::new();
        // The grammar gives a `params` parameter no node of its own.
        let (mut start, mut written) = (None, None);
        for node in list.children(&mut list.walk()).filter(|it| !it.is_extra()) {
            match node.kind() {
                "parameter" => parameters.extend(self.parameter(node, kind)),
                "attribute_list" => {
                    start = start.or(Some(node.start_byte()));
                    self.attribute_list(node);
                }
                "params" => start = start.or(Some(node.start_byte())),
                _ if !node.is_named() || start.is_none() => {}
                _ if written.is_none() => written = Some(self.written_type(node)),
                _ => {
                    let extent = start.take().unwrap_or_default()..node.end_byte();
                    let parameter = self.declare(node, kind, VALUES, extent);
                    (self.facts[parameter].annotation, self.facts[parameter].modifiers) =
                        (written.take(), Modifiers::VARIADIC);
                    parameters.push(parameter);
                }
            }
        }
        parameters
    }

    fn parameter(&mut self, node: Node<'_>, kind: Kind) -> Option<DeclarationId> {
        let name = node.field("name")?;
        let parameter = self.declare(name, kind, VALUES, node);
        self.modifiers(parameter, node);
        self.facts[parameter].visibility = Visibility::Public;
        self.facts[parameter].modifiers.set(PROPERTY, kind == Kind::Field);
        self.attributes(parameter, node);
        self.facts[parameter].annotation = node.field("type").map(|it| self.written_type(it));
        if let Some(default) = operands(node).pop().filter(|_| node.has_token("=")) {
            self.facts[parameter].modifiers |= Modifiers::OPTIONAL;
            self.value_of_type(default, self.facts[parameter].annotation);
        }
        Some(parameter)
    }

    fn fields(&mut self, node: Node<'_>) {
        let Some(declaration) = node.part("variable_declaration") else { return };
        let is_constant = parts_of_kind(node, "modifier").any(|it| self.facts.text(it) == "const");
        let (outer, mut first) = (self.facts.scope, None);
        for declarator in parts_of_kind(declaration, "variable_declarator") {
            let Some(name) = declarator.field("name") else { continue };
            let field =
                self.declare(name, if is_constant { Kind::Constant } else { Kind::Field }, VALUES, node);
            self.modifiers(field, node);
            self.inside(field, |this| {
                let first = *first.get_or_insert(field);
                if first == field {
                    this.documentation(node, outer, outer);
                    this.attributes(field, node);
                    this.facts[field].annotation = Some(this.type_field(declaration, "type"));
                }
                (this.facts[field].annotation, this.facts[field].modifiers) =
                    (this.facts[first].annotation, this.facts[first].modifiers);
                this.declarator(field, declarator);
            });
            if node.kind() == "event_field_declaration" {
                self.facts[field].modifiers |= PROPERTY;
                self.settle_role(field, false);
            }
        }
    }

    /// What follows a variable's name.
    pub(super) fn declarator(&mut self, variable: DeclarationId, declarator: Node<'_>) {
        for node in operands(declarator).into_iter().skip(1) {
            match node.kind() {
                "bracketed_argument_list" => self.anything(node),
                _ => self.initialise(variable, node),
            }
        }
    }

    fn initialise(&mut self, variable: DeclarationId, value: Node<'_>) {
        self.facts[variable].value = Some(self.value_of_type(value, self.facts[variable].annotation));
    }

    fn extension_block(&mut self, node: Node<'_>) {
        let Some(written) = node.part("receiver_parameter") else { return };
        let extension = self.in_block(|this| {
            let generics = this.declare_type_parameters(node);
            this.constraints(node);
            let receiver = this.parameter(written, Kind::Parameter).unwrap_or_else(|| {
                let nameless = this.declare_implied("", Kind::Parameter, VALUES, written);
                this.facts[nameless].annotation = Some(this.type_field(written, "type"));
                nameless
            });
            this.documentation(node, this.facts.scope, this.facts.scope);
            Extension { scope: this.facts.scope, generics, receiver }
        });
        for member in node.part("extension_body").map(Syntax::parts).unwrap_or_default() {
            self.function(member, Some(&extension));
        }
    }
}
