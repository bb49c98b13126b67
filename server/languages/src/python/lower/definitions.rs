//! Functions, lambdas and classes.

use purlin_graph::facts::*;
use purlin_graph::{Cause, Depth};
use tree_sitter::Node;

use super::{Body, Lowerer};
use crate::python::vocabulary::*;
use crate::syntax::Syntax;

/// A parameter before its function's scope is open: annotations and defaults belong to the scope around.
struct Parameter<'n> {
    name: Node<'n>,
    extent: Node<'n>,
    modifiers: Modifiers,
    annotation: Option<ExpressionId>,
    default: Option<ExpressionId>,
}

impl Lowerer<'_> {
    pub(super) fn definition(&mut self, whole: Node<'_>) {
        let node = whole.field("definition").unwrap_or(whole);
        let Some(name) = node.field("name") else { return };
        let text = self.facts.text(name);
        let kind = match node.kind() {
            "class_definition" => Kind::Class,
            _ if !self.is_in_class() => Kind::Function,
            _ if text == "__init__" => Kind::Constructor,
            _ => Kind::Method,
        };
        let declaration = self.declare(name, kind, whole);
        self.inside(declaration, |this| {
            for decorator in whole.parts().into_iter().filter(|part| part.kind() == "decorator") {
                this.decorator(declaration, decorator);
            }
            this.type_parameters(declaration, node.field("type_parameters"));
            if kind == Kind::Class { this.class(declaration, node) } else { this.function(declaration, node) }
        });
        self.body.flow.assign(text, None);
    }

    /// The decorators that Python and its checkers build in become modifiers. The rest are calls.
    fn decorator(&mut self, declaration: DeclarationId, decorator: Node<'_>) {
        let Some(node) = decorator.named_child(0) else { return };
        let value = self.read_as(false, node);
        self.mark_as_called(value);
        let callee = node.field("function").unwrap_or(node);
        let mut owners = std::iter::successors(callee.field("object"), |it| it.field("object"));
        let extends_namesake = owners.any(|it| self.last_name(it) == self.facts[declaration].name);
        let modifier = match self.last_name(node) {
            _ if extends_namesake => Modifiers::SETTER,
            "property" | "cached_property" | "abstractproperty" => Modifiers::GETTER,
            "staticmethod" => Modifiers::STATIC,
            "classmethod" => CLASS_METHOD,
            "abstractmethod" => Modifiers::ABSTRACT,
            "overload" => OVERLOAD,
            "fixture" => FIXTURE,
            "dataclass" | "define" | "frozen" => DATA_CLASS,
            _ => return self.facts[declaration].attributes.push(value),
        };
        self.facts[declaration].modifiers |= modifier;
    }

    fn class(&mut self, class: DeclarationId, node: Node<'_>) {
        let mut keywords = Vec::new();
        for base in node.listed("superclasses") {
            let argument = self.argument(base, false);
            match argument.label {
                None => {
                    let bases = match &self.facts[argument.value].shape {
                        // How code for both Python 2 and 3 names its metaclass, and then its bases.
                        Shape::Call { arguments, .. } if self.last_name(base) == "with_metaclass" => {
                            arguments.iter().skip(1).map(|it| it.value).collect()
                        }
                        _ => vec![argument.value],
                    };
                    self.facts[class].supertypes.extend(bases);
                }
                Some(label) => {
                    if self.facts[label].name == "metaclass" {
                        self.facts[class].annotation = Some(argument.value);
                    }
                    keywords.push(argument);
                }
            }
        }
        if !keywords.is_empty() {
            let parent = self.facts.expression(node, Shape::Declared(class));
            let parent = self.facts.operation(node, SUPER, &[parent]);
            let callee = self.implied_member(parent, "__init_subclass__", node.start_byte());
            self.facts.expression(node, Shape::Call { callee, arguments: keywords.into() });
        }
        let scope = self.facts.open(ScopeKind::Members);
        let outer =
            (std::mem::replace(&mut self.body, Body::new(scope)), std::mem::take(&mut self.attributes));
        if let Some(body) = node.field("body") {
            self.docstring(body, None);
        }
        self.block(node.field("body"));
        let attributes = std::mem::replace(&mut self.attributes, outer.1);
        self.settle_attributes(attributes);
        self.body = outer.0;
    }

    fn function(&mut self, function: DeclarationId, node: Node<'_>) {
        let DeclarationFact { name, kind, owner, .. } = self.facts[function].clone();
        let modifiers = &mut self.facts[function].modifiers;
        modifiers.set(Modifiers::ASYNC, node.has_token("async"));
        if matches!(name.as_str(), "__new__" | "__init_subclass__" | "__class_getitem__") {
            *modifiers |= CLASS_METHOD;
        }
        let has_receiver = kind != Kind::Function && !modifiers.contains(Modifiers::STATIC);
        let is_collected = self.facts[self.body.scope].kind != ScopeKind::Local && name.starts_with("test");
        self.facts[function].modifiers.set(Modifiers::TEST, self.is_test_file && is_collected);

        let mut parameters = self.parameters(node.field("parameters"));
        let mut result = node.field("return_type").map(|written| self.annotation(written));
        if let Some(commented) = self.commented_signature(node) {
            result = result.or(commented.result);
            // The receiver may be left out. Any other count does not say which type is whose.
            let left_out = parameters.len().checked_sub(commented.parameters.len());
            if let Some(left_out) = left_out.filter(|it| *it <= usize::from(has_receiver)) {
                for (parameter, written) in parameters[left_out..].iter_mut().zip(commented.parameters) {
                    parameter.annotation.get_or_insert(written);
                }
            }
        }
        self.facts[function].annotation = result;
        let mut body = Body::new(self.facts.open(ScopeKind::Local));
        let hides = |receiver| parameters.iter().any(|it| self.facts.text(it.name) == receiver);
        body.method = self.body.method.filter(|(_, receiver)| !hides(*receiver));
        let receiver = parameters
            .first()
            .filter(|it| has_receiver && !it.modifiers.intersects(Modifiers::VARIADIC | KEYWORDS));
        if let (Some(receiver), Some(class)) = (receiver, owner) {
            body.method = Some((class, self.facts.text(receiver.name)));
        }
        let has_receiver = receiver.is_some();
        let outer = (std::mem::replace(&mut self.body, body), std::mem::take(&mut self.is_fallback));
        let mut declared = self.declare_parameters(parameters);
        self.facts[function].receiver = has_receiver.then(|| declared.remove(0));
        self.facts[function].parameters = declared.into();

        // Of outside code, a body matters only for the attributes that a constructor sets.
        if let Some(block) =
            node.field("body").filter(|_| self.depth == Depth::Whole || kind == Kind::Constructor)
        {
            self.docstring(block, Some(function));
            self.block(Some(block));
            self.results(function, block);
        }
        (self.body, self.is_fallback) = outer;
    }

    /// A function's value is what it returns, or a generator's what it yields.
    fn results(&mut self, function: DeclarationId, block: Node<'_>) {
        let is_generator = !self.body.yields.is_empty();
        let values =
            std::mem::take(if is_generator { &mut self.body.yields } else { &mut self.body.returns });
        self.facts[function].modifiers.set(Modifiers::GENERATOR, is_generator);
        // One without a `return` may be a placeholder for overrides that have one.
        self.facts[function].value = (!values.is_empty()).then(|| self.either(block, &values));
    }

    pub(super) fn lambda(&mut self, node: Node<'_>) -> ExpressionId {
        let function = self.facts.declare_implied("", Kind::Function, node);
        let lambda = self.facts.expression(node, Shape::Declared(function));
        let parameters = self.parameters(node.field("parameters"));
        let outer = self.body.flow.clone();
        self.inside(function, |this| {
            this.facts.open(ScopeKind::Local);
            this.facts[function].parameters = this.declare_parameters(parameters).into();
            for parameter in this.facts[function].parameters.clone() {
                if this.facts[parameter].value.is_none() {
                    let which = this.facts.expression(node, Shape::Declared(parameter));
                    this.facts[parameter].value =
                        Some(this.facts.operation(node, FROM_CONTEXT, &[lambda, which]));
                }
            }
            this.facts[function].value = node.field("body").map(|body| this.expression(body));
        });
        self.switch_to(outer);
        lambda
    }

    fn parameters<'n>(&mut self, list: Option<Node<'n>>) -> Vec<Parameter<'n>> {
        let mut parameters: Vec<Parameter<'n>> = Vec::new();
        let mut after_star = Modifiers::empty();
        for extent in list.map(Syntax::parts).unwrap_or_default() {
            let written = match extent.kind() {
                "typed_parameter" => extent.named_child(0).unwrap_or(extent),
                _ => extent.field("name").unwrap_or(extent),
            };
            let (name, mut modifiers) = match written.kind() {
                "identifier" => (Some(written), after_star),
                "list_splat_pattern" => (written.named_child(0), Modifiers::VARIADIC),
                "dictionary_splat_pattern" => (written.named_child(0), KEYWORDS),
                _ => (None, Modifiers::empty()),
            };
            match written.kind() {
                "keyword_separator" | "list_splat_pattern" => after_star = KEYWORD_ONLY,
                "positional_separator" => {
                    parameters.iter_mut().for_each(|it| it.modifiers |= POSITIONAL_ONLY)
                }
                _ => {}
            }
            let Some(name) = name else { continue };
            let annotation = extent.field("type").map(|written| self.annotation(written));
            let annotation = annotation.or_else(|| self.commented_type(extent));
            let default = extent.field("value").map(|value| self.read_as(false, value));
            modifiers.set(Modifiers::OPTIONAL, default.is_some());
            parameters.push(Parameter { name, extent, modifiers, annotation, default });
        }
        parameters
    }

    fn declare_parameters(&mut self, parameters: Vec<Parameter<'_>>) -> Vec<DeclarationId> {
        let declare = |Parameter { name, extent, modifiers, annotation, default }| {
            let parameter = self.facts.declare(name, Kind::Parameter, extent);
            // A caller may pass anything where there is only a default.
            let value = default.map(|default| {
                let anything = self.facts.expression(extent, Shape::Opaque(Cause::Dynamic));
                self.either(extent, &[default, anything])
            });
            let fact = &mut self.facts[parameter];
            (fact.modifiers, fact.annotation, fact.value) = (modifiers, annotation, value);
            let given = self.facts.expression(name, Shape::Declared(parameter));
            self.body.flow.assign(self.facts.text(name), Some(given));
            parameter
        };
        parameters.into_iter().map(declare).collect()
    }
}
