//! Packages, imports, functions, variables and constants.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use crate::go::packages::guessed_name;
use crate::syntax::Syntax;

const TEST_PREFIXES: [&str; 4] = ["Test", "Benchmark", "Fuzz", "Example"];

impl Lowerer<'_> {
    pub(super) fn package_clause(&mut self, clause: Node<'_>) {
        if let Some(&name) = clause.parts().first() {
            let package = self.declare(name, Kind::Module, clause);
            self.facts[package].namespaces = Namespaces::empty();
        }
    }

    pub(super) fn import(&mut self, spec: Node<'_>) {
        let Some(literal) = spec.field("path") else { return };
        let path = self.facts.text(literal).trim_matches(['"', '`']);
        let module = self.facts.expression(literal, Shape::Import(path.into()));
        let alias = match spec.field("name") {
            Some(name) if name.kind() == "dot" => return self.facts[ScopeId::FILE].globs.push(module),
            Some(name) => self.declare(name, Kind::Alias, spec),
            None => self.unnamed_import(spec, literal, guessed_name(path)),
        };
        self.facts[alias].value = Some(module);
    }

    /// Its token is the name inside the path, and renaming it writes a name before the path.
    fn unnamed_import(&mut self, spec: Node<'_>, literal: Node<'_>, name: &str) -> DeclarationId {
        let start = literal.start_byte() + self.facts.text(literal).rfind(name).unwrap_or_default();
        let alias = self.facts.declare(start..start + name.len(), Kind::Alias, spec);
        if let Some(token) = self.facts[alias].occurrence {
            self.facts[token].form =
                EditForm::Prefix { at: literal.start_byte() as u32, separator: Separator::Space };
            self.facts[token].role = Role::Import;
        }
        alias
    }

    pub(super) fn function_declaration(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return self.statements(node) };
        let receiver = node.listed("receiver").first().copied();
        let function =
            self.declare(name, if receiver.is_some() { Kind::Method } else { Kind::Function }, node);
        let fact = &mut self.facts[function];
        if receiver.is_some() {
            fact.namespaces = Namespaces::METHODS;
        } else if fact.name == "init" {
            fact.namespaces = Namespaces::empty();
        }
        fact.modifiers.set(Modifiers::EXTERNAL, node.field("body").is_none() && !node.has_error());
        let is_test_name =
            |prefix| fact.name.strip_prefix(prefix).is_some_and(|rest| !rest.starts_with(char::is_lowercase));
        if self.is_test_file && TEST_PREFIXES.into_iter().any(is_test_name) && fact.name != "TestMain" {
            fact.modifiers |= Modifiers::TEST;
        }
        self.leading_name(function, node);
        if let Some(body) = node.field("body") {
            self.bodies.push(body.into());
            self.facts.seal(body);
        }
        self.function(function, node);
    }

    /// Lowers whatever `node` has of a receiver, generics, parameters, results and a body.
    pub(super) fn function(&mut self, function: DeclarationId, node: Node<'_>) {
        self.inside(function, |this| {
            let scope = this.facts.open(ScopeKind::Local);
            // Parameters do not hide the types in their own signature.
            let visible_from = node.field("body").map_or(u32::MAX, |body| body.start_byte() as u32);
            if let Some(&receiver) = node.listed("receiver").first() {
                this.receiver(function, receiver, visible_from);
            }
            this.generics(function, node);
            this.facts[function].parameters =
                this.parameters(node.listed("parameters"), Kind::Parameter, visible_from).into();
            this.facts[function].annotation = Some(this.results(node, visible_from));
            if let Some(body) = node.field("body") {
                let names = node.listed("result").into_iter().flat_map(|result| result.fields("name"));
                let results = names.map(|name| this.facts.text(name)).collect();
                let outer =
                    (this.function.replace((function, scope)), std::mem::replace(&mut this.results, results));
                this.statements(body);
                (this.function, this.results) = outer;
            }
        });
    }

    /// The brackets of a receiver declare names for the generics of its type.
    fn receiver(&mut self, method: DeclarationId, receiver: Node<'_>, visible_from: u32) {
        let Some(written) = receiver.field("type") else { return };
        let mut base = written;
        let mut is_pointer = false;
        while let ("pointer_type" | "parenthesized_type", Some(&inner)) = (base.kind(), base.parts().first())
        {
            is_pointer |= base.kind() == "pointer_type";
            base = inner;
        }
        let type_name = base.field("type").unwrap_or(base);
        let mut annotation = self.expression(type_name);
        self.facts[method].attached_to = Some(self.facts.text(type_name).into());

        let mut operands = vec![annotation];
        for (name, position) in base.listed("type_arguments").into_iter().flat_map(Syntax::parts).zip(0..) {
            let generic = self.declare(name, Kind::TypeParameter, name);
            self.facts[generic].value =
                Some(self.facts.operation(name, Operator::Part(position), &operands[..1]));
            operands.push(self.facts.expression(name, Shape::Declared(generic)));
        }
        if operands.len() > 1 {
            annotation = self.facts.operation(base, Operator::Index, &operands);
        }
        if is_pointer {
            annotation = self.facts.operation(written, Operator::Dereference, &[annotation]);
        }
        let declared = self.named_or_not(receiver, Kind::Parameter, annotation, visible_from);
        self.facts[method].receiver = declared.first().copied();
    }

    fn parameters(&mut self, list: Vec<Node<'_>>, kind: Kind, visible_from: u32) -> Vec<DeclarationId> {
        let mut parameters = Vec::new();
        for node in list {
            let mut annotation = self.field_expression(node, "type");
            let is_variadic = node.kind() == "variadic_parameter_declaration";
            if is_variadic {
                let span =
                    (self.facts[annotation].span.start as usize).saturating_sub("...".len())..node.end_byte();
                annotation = self.facts.expression(span, Shape::Compound(Form::Slice, [annotation].into()));
            }
            for parameter in self.named_or_not(node, kind, annotation, visible_from) {
                self.facts[parameter].modifiers.set(Modifiers::VARIADIC, is_variadic);
                parameters.push(parameter);
            }
        }
        parameters
    }

    fn named_or_not(
        &mut self,
        node: Node<'_>,
        kind: Kind,
        annotation: ExpressionId,
        visible_from: u32,
    ) -> Vec<DeclarationId> {
        let mut declared: Vec<_> =
            node.fields("name").into_iter().map(|name| self.declare(name, kind, node)).collect();
        if declared.is_empty() {
            declared.push(self.facts.declare_implied("", kind, node));
        }
        for &declaration in &declared {
            self.facts[declaration].annotation = Some(annotation);
            self.facts[declaration].visible_from = visible_from;
        }
        declared
    }

    /// One result is its own type. None, or several, are a tuple.
    fn results(&mut self, function: Node<'_>, visible_from: u32) -> ExpressionId {
        let results = match function.field("result") {
            Some(result) if result.kind() != "parameter_list" => return self.expression(result),
            _ => self.parameters(function.listed("result"), Kind::Variable, visible_from),
        };
        let types: Box<[_]> = results.iter().filter_map(|result| self.facts[*result].annotation).collect();
        match *types {
            [only] => only,
            _ => self.facts.expression(function, Shape::Compound(Form::Tuple, types)),
        }
    }

    /// A `var` or `const` declaration. A constant without a value repeats the one before it.
    pub(super) fn values(&mut self, declaration: Node<'_>, kind: Kind) {
        let in_list = |part: Node<'_>| part.kind() == "var_spec_list";
        let specs = declaration
            .parts()
            .into_iter()
            .flat_map(|part| if in_list(part) { part.parts() } else { vec![part] });
        let mut previous = (None, Vec::new());
        for spec in specs {
            let names: Vec<_> =
                spec.fields("name").into_iter().map(|name| self.declare(name, kind, spec)).collect();
            let Some(&first) = names.first() else {
                self.statement(spec);
                continue;
            };
            if kind == Kind::Variable || spec.field("value").is_some() {
                previous = self.inside(first, |this| {
                    let annotation = spec.field("type").map(|written| this.expression(written));
                    (annotation, this.spread(spec.listed("value"), names.len()))
                });
            }
            let (annotation, values) = &previous;
            for (position, &name) in names.iter().enumerate() {
                self.facts[name].annotation = *annotation;
                self.facts[name].value = values.get(position).copied();
                self.facts[name].visible_from = spec.end_byte() as u32;
                self.leading_name(name, spec);
                self.leading_name(name, declaration);
            }
            for (&value, annotation) in values.iter().zip(annotation.iter().cycle()) {
                self.facts[value].context = Context::Annotated(*annotation);
            }
        }
    }
}
