//! Written types.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::repairs::imported_specifier;
use super::{Lowerer, This, first_part, unquoted};
use crate::syntax::Syntax;
use crate::typescript::is_name_character;
use crate::typescript::vocabulary::*;

impl<'t> Lowerer<'t> {
    pub(super) fn type_alias(&mut self, node: Node<'t>) {
        let Some(name) = node.field("name") else { return };
        let alias = self.declare(name, Kind::TypeAlias, node);
        self.leading_name(alias, node);
        self.inside(alias, |this| {
            this.facts.open(ScopeKind::Local);
            this.generics(alias, node);
            this.facts[alias].annotation = Some(this.type_in(node, "value"));
        });
    }

    /// The type of a variable or a field, from its own syntax or its doc comment.
    pub(super) fn annotation(&mut self, node: Node<'t>) -> Option<ExpressionId> {
        node.field("type").map(|written| self.written_type(written)).or_else(|| self.doc_annotation())
    }

    pub(super) fn written_types(&mut self, list: Node<'t>) -> Vec<ExpressionId> {
        list.parts().into_iter().map(|part| self.written_type(part)).collect()
    }

    fn type_in(&mut self, node: Node<'t>, field: &str) -> ExpressionId {
        match node.field(field) {
            Some(written) => self.written_type(written),
            None => self.facts.opaque(node),
        }
    }

    pub(super) fn compound(
        &mut self,
        span: impl Into<Span>,
        form: Form,
        parts: &[ExpressionId],
    ) -> ExpressionId {
        let compound = self.facts.expression(span, Shape::Compound(form, parts.into()));
        self.facts.place_in(compound, parts)
    }

    fn compound_of_parts(&mut self, node: Node<'t>, form: Form) -> ExpressionId {
        let parts = self.written_types(node);
        self.compound(node, form, &parts)
    }

    pub(super) fn written_type(&mut self, node: Node<'t>) -> ExpressionId {
        if let Some(function) = self.doc_function(node) {
            return function;
        }
        match node.kind() {
            "type_identifier" if let Some(specifier) = imported_specifier(self.facts.text(node)) => {
                self.imported_type(node, specifier, Namespaces::TYPES)
            }
            "type_identifier" | "identifier" | "predefined_type" => self.simple_type(node),
            "nested_type_identifier" | "member_expression" => self.qualified(node, Namespaces::TYPES),
            "generic_type"
                if self.is_javascript
                    && self.facts.text(node).starts_with("Object")
                    && !self.facts.text(node)["Object".len()..].starts_with(is_name_character) =>
            {
                // JSDoc's `Object<K, V>` is a dictionary.
                let record = self.facts.implied_name("Record", node.start_byte());
                self.facts.adjust(record, |it| it.namespaces = Namespaces::TYPES);
                self.type_in(node, "name");
                self.instantiated(record, node)
            }
            "generic_type" => {
                let generic = self.type_in(node, "name");
                self.instantiated(generic, node)
            }
            "union_type" => self.compound_of_parts(node, Form::Union),
            "intersection_type" => self.compound_of_parts(node, Form::Intersection),
            "array_type" => self.compound_of_parts(node, Form::Array),
            "tuple_type" => self.compound_of_parts(node, Form::Tuple),
            "rest_type" => self.compound_of_parts(node, REST),
            "index_type_query" => self.compound_of_parts(node, KEY_OF),
            "lookup_type" => self.compound_of_parts(node, INDEXED),
            "required_parameter" | "optional_parameter" => self.labelled_element(node),
            "object_type" => self.object_type(node),
            "function_type" => {
                let (function, expression) = self.nameless(Kind::Signature, node);
                self.signature(function, node, self.this);
                expression
            }
            "constructor_type" => {
                let (object, expression) = self.nameless(Kind::Interface, node);
                self.inside(object, |this| {
                    this.facts.open(ScopeKind::Members);
                    this.unnamed_signature(CONSTRUCT_SIGNATURE, node);
                });
                expression
            }
            "conditional_type" => self.conditional_type(node),
            "infer_type" => self.infer_type(node),
            "type_predicate" => self.predicate(node),
            "literal_type" | "type_query" => {
                let value = self.last_of(node);
                self.facts.enclose(node, TYPE_OF, &[value])
            }
            "this_type" | "this" => match self.this.own_type {
                Some(own_type) => self.facts.expression(node, Shape::Declared(own_type)),
                None => self.any(node),
            },
            "template_literal_type" => {
                for placeholder in node.parts().into_iter().filter(|part| part.kind() == "template_type") {
                    self.written_type(placeholder);
                }
                self.compound(node, STRING, &[])
            }
            "asserts" if node.part("type_predicate").is_none() => {
                self.last_of(node);
                self.compound(node, NULLISH, &[])
            }
            "existential_type" => self.any(node),
            "call_expression" => self.qualified(node, Namespaces::TYPES),
            "ERROR" => self.facts.opaque(node),
            // Annotations, parentheses, `readonly` and the like add nothing to the type inside.
            _ => self.written_types(node).pop().unwrap_or_else(|| self.facts.opaque(node)),
        }
    }

    fn simple_type(&mut self, node: Node<'t>) -> ExpressionId {
        let form = match self.facts.text(node) {
            "any" => return self.any(node),
            "Object" | "object" if self.is_javascript => return self.any(node),
            "String" if self.is_javascript => STRING,
            "Number" if self.is_javascript => NUMBER,
            "Boolean" if self.is_javascript => BOOLEAN,
            "string" | "intrinsic" => STRING,
            "number" => NUMBER,
            "boolean" => BOOLEAN,
            "bigint" => BIGINT,
            "symbol" | "unique symbol" => SYMBOL,
            "void" | "undefined" => NULLISH,
            "never" => NEVER,
            "unknown" => TOP,
            "object" => OBJECT,
            _ => return self.name(node, Namespaces::TYPES),
        };
        if node.kind() != "predefined_type" {
            self.name(node, Namespaces::LABELS);
        }
        self.compound(node, form, &[])
    }

    /// A dotted name, whose last part has these meanings.
    pub(super) fn qualified(&mut self, node: Node<'t>, namespaces: Namespaces) -> ExpressionId {
        if let Some(specifier) = node
            .field("arguments")
            .and_then(|it| it.part("string"))
            .filter(|_| node.kind() == "call_expression")
        {
            return self.imported_type(node, self.facts.text(unquoted(specifier)), namespaces);
        }
        // The grammar lets a dotted type inherit the fields of its first part, so they are not used.
        match node.parts()[..] {
            [base, name] if name.kind().ends_with("identifier") => {
                let base = self.qualified(base, MODULES);
                self.member(base, name, namespaces)
            }
            _ if node.kind() == "identifier" => match imported_specifier(self.facts.text(node)) {
                Some(specifier) => self.imported_type(node, specifier, namespaces),
                None => self.name(node, namespaces),
            },
            _ => self.facts.opaque(node),
        }
    }

    /// As a type, `import("...")` alone is the class that is its module's whole export.
    fn imported_type(&mut self, node: Node<'t>, specifier: &str, namespaces: Namespaces) -> ExpressionId {
        let module = self.facts.expression(node, Shape::Import(specifier.into()));
        if namespaces == Namespaces::TYPES {
            self.default_of(module, node, namespaces | UNSPOKEN)
        } else {
            module
        }
    }

    /// `generic` with the type arguments of `node`, if that has any.
    pub(super) fn instantiated(&mut self, generic: ExpressionId, node: Node<'t>) -> ExpressionId {
        let Some(list) = node.field("type_arguments") else { return generic };
        let arguments = self.written_types(list);
        let whole =
            self.facts.expression(node, Shape::Instantiation { generic, arguments: arguments[..].into() });
        self.facts.place_in(whole, &arguments)
    }

    fn labelled_element(&mut self, node: Node<'t>) -> ExpressionId {
        let label = node.field("name").or(node.field("pattern"));
        let rest = label.filter(|it| it.kind() == "rest_pattern");
        if let Some(name) = rest.and_then(first_part).or(label) {
            self.facts.open(ScopeKind::Local);
            self.declare(name, Kind::Label, name);
            self.facts.close();
        }
        let element = self.type_in(node, "type");
        if rest.is_some() { self.compound(node, REST, &[element]) } else { element }
    }

    fn object_type(&mut self, node: Node<'t>) -> ExpressionId {
        let mapping = first_part(node).and_then(|it| Some((it, it.part("mapped_type_clause")?)));
        let (object, expression) = self.nameless(Kind::Interface, node);
        self.inside(object, |this| {
            let Some((signature, clause)) = mapping else {
                let outer = This { own_type: this.this.own_type, ..This::default() };
                return this.members(Some(node), outer, outer);
            };
            this.facts.open(ScopeKind::Local);
            this.facts[object].modifiers |= match signature.field("type").map(|it| it.kind()) {
                Some("opting_type_annotation" | "adding_type_annotation") => MAPPED | Modifiers::OPTIONAL,
                Some("omitting_type_annotation") => MAPPED | REQUIRING,
                _ => MAPPED,
            };
            let key = this.declare(clause.field("name").unwrap_or(clause), Kind::TypeParameter, clause);
            this.facts[object].generics.push(key);
            let keys = this.type_in(clause, "type");
            this.facts[keys].context = Context::Returned { function: object, index: None };
            this.facts[key].supertypes.push(keys);
            this.facts[object].value = clause.field("alias").map(|it| this.written_type(it));
            this.facts[object].annotation = Some(this.type_in(signature, "type"));
        });
        expression
    }

    fn conditional_type(&mut self, node: Node<'t>) -> ExpressionId {
        let (conditional, expression) = self.nameless(Kind::Type, node);
        self.facts[conditional].modifiers.insert(CONDITIONAL);
        self.inside(conditional, |this| {
            let checked = this.type_in(node, "left");
            let scope = this.facts.open(ScopeKind::Local);
            let outer = this.conditional.replace((conditional, scope));
            let pattern = this.type_in(node, "right");
            this.conditional = outer;
            let when_true = this.type_in(node, "consequence");
            this.facts.close();
            this.facts[conditional].supertypes =
                [checked, pattern, when_true, this.type_in(node, "alternative")].into();
        });
        expression
    }

    fn infer_type(&mut self, node: Node<'t>) -> ExpressionId {
        let parts = node.parts();
        let (Some((conditional, scope)), Some(&name)) = (self.conditional, parts.first()) else {
            return self.facts.opaque(node);
        };
        let outer = (self.facts.scope, self.facts.owner);
        (self.facts.scope, self.facts.owner) = (scope, Some(conditional));
        let earlier = self.facts.declared_in(scope, self.facts.text(name)).first().copied();
        let parameter = self.declare(name, Kind::TypeParameter, node);
        (self.facts.scope, self.facts.owner) = outer;
        self.facts[conditional].generics.push(parameter);
        self.facts[parameter].supertypes = parts[1..].iter().map(|bound| self.written_type(*bound)).collect();
        self.facts.expression(node, Shape::Declared(earlier.unwrap_or(parameter)))
    }

    fn predicate(&mut self, node: Node<'t>) -> ExpressionId {
        let name = node.field("name").filter(|name| name.kind() != "this");
        let position = name.and_then(|name| {
            self.name(name, Namespaces::VALUES);
            let parameters = &self.facts[self.frame.function?].parameters;
            parameters.iter().position(|it| self.facts[*it].name == self.facts.text(name))
        });
        let subject = self.facts.constant(node, position.map_or("this".to_owned(), |it| it.to_string()));
        let parts = [self.type_in(node, "type"), self.facts.operation(node, TYPE_OF, &[subject])];
        self.compound(node, PREDICATE, &parts)
    }
}
