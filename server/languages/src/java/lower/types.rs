//! Written types, type parameters, modifiers and annotations.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use crate::java::vocabulary::*;
use crate::syntax::Syntax;

/// Annotations that only a compiler or a reader acts on.
#[rustfmt::skip]
const INERT_ANNOTATIONS: [&str; 11] = [
    "CanIgnoreReturnValue", "CheckForNull", "Deprecated", "FunctionalInterface", "NonNull", "Nonnull", "NotNull",
    "Nullable", "SafeVarargs", "SuppressWarnings", "VisibleForTesting",
];

const TEST_ANNOTATIONS: [&str; 5] =
    ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"];

pub(super) fn is_annotation(node: &Node<'_>) -> bool {
    matches!(node.kind(), "annotation" | "marker_annotation")
}

impl Lowerer<'_> {
    pub(super) fn written_type(&mut self, node: Node<'_>) -> ExpressionId {
        self.qualified(node, TYPES)
    }

    pub(super) fn type_field(&mut self, node: Node<'_>, field: &str) -> ExpressionId {
        match node.field(field) {
            Some(written) => self.written_type(written),
            None => self.facts.opaque(node),
        }
    }

    /// A type, or a dotted name whose last part is one of `sought`.
    pub(super) fn qualified(&mut self, node: Node<'_>, sought: Namespaces) -> ExpressionId {
        if matches!(node.kind(), "identifier" | "type_identifier") {
            return self.name(None, node, sought);
        }
        if let Some(primitive) = Primitive::named(self.facts.text(node)) {
            return self.facts.expression(node, Shape::Compound(primitive.form(), Box::new([])));
        }
        if node.is_error() {
            return self.facts.opaque(node);
        }
        self.annotations(node);
        let parts: Vec<_> = node.parts().into_iter().filter(|it| !is_annotation(it)).collect();
        match (node.kind(), &parts[..]) {
            ("scoped_identifier" | "scoped_type_identifier", &[base, name]) => {
                let base = self.qualified(base, sought | PACKAGES);
                self.name(Some(base), name, sought)
            }
            ("annotated_type", &[inner]) => self.qualified(inner, sought),
            ("generic_type", &[generic, arguments]) => {
                let generic = self.written_type(generic);
                self.instantiation(node, generic, Some(arguments))
            }
            ("array_type", &[element, dimensions]) => {
                let element = self.written_type(element);
                self.with_dimensions(element, Some(dimensions))
            }
            ("wildcard", _) => {
                let bound = parts.last().map(|bound| self.written_type(*bound));
                let form = if parts.len() > 1 { SUPER } else { EXTENDS };
                self.facts.expression(node, Shape::Compound(form, bound.into_iter().collect()))
            }
            _ => self.facts.opaque(node),
        }
    }

    pub(super) fn instantiation(
        &mut self,
        node: Node<'_>,
        generic: ExpressionId,
        arguments: Option<Node<'_>>,
    ) -> ExpressionId {
        let Some(arguments) = arguments else { return generic };
        let arguments = arguments.parts().into_iter().map(|it| self.written_type(it)).collect();
        self.facts.expression(node, Shape::Instantiation { generic, arguments })
    }

    pub(super) fn with_dimensions(
        &mut self,
        mut element: ExpressionId,
        dimensions: Option<Node<'_>>,
    ) -> ExpressionId {
        let Some(dimensions) = dimensions else { return element };
        self.annotations(dimensions);
        let end = dimensions.end_byte() + usize::from(self.ends_in_dots(dimensions));
        let span = Span { start: self.facts[element].span.start, end: end as u32 };
        for _ in dimensions.children(&mut dimensions.walk()).filter(|it| it.kind() == "[") {
            element = self.facts.expression(span, Shape::Compound(Form::Array, Box::new([element])));
        }
        element
    }

    /// Whether the brackets that end a type were `...` in the source.
    pub(super) fn ends_in_dots(&self, node: Node<'_>) -> bool {
        self.facts.text(node).ends_with("..")
    }

    pub(super) fn type_parameters(&mut self, owner: DeclarationId, node: Node<'_>) {
        for parameter in node.listed("type_parameters") {
            let Some(name) = parameter.part("type_identifier") else { continue };
            self.annotations(parameter);
            let generic = self.declare(name, Kind::TypeParameter, TYPES, parameter);
            let bounds = parameter.part("type_bound").map(Syntax::parts).unwrap_or_default();
            self.facts[generic].supertypes = bounds.into_iter().map(|it| self.written_type(it)).collect();
            self.facts[owner].generics.push(generic);
        }
    }

    /// Lowers the annotations among the modifiers of `node`, and gives what they all say.
    pub(super) fn modifiers(&mut self, node: Node<'_>) -> (Modifiers, Visibility) {
        let holder = self.facts[self.facts.scope].kind == ScopeKind::Members;
        let is_in_interface = holder && self.class.is_some_and(|it| self.facts[it].kind == Kind::Interface);
        let mut visibility = if is_in_interface { Visibility::Public } else { Visibility::Unit };
        let mut modifiers = Modifiers::empty();
        modifiers.set(
            Modifiers::STATIC,
            is_in_interface
                && node.field("parameters").is_none()
                && node.kind() != "annotation_type_element_declaration",
        );
        let Some(list) = node.part("modifiers") else { return (modifiers, visibility) };
        self.annotations(list);
        for modifier in list.children(&mut list.walk()) {
            let name = modifier.field("name").map(|name| self.facts.text(name.field("name").unwrap_or(name)));
            match name.unwrap_or(modifier.kind()) {
                "public" => visibility = Visibility::Public,
                "protected" => visibility = Visibility::Protected,
                "private" => visibility = Visibility::Private,
                "static" => modifiers |= Modifiers::STATIC,
                "native" => modifiers |= Modifiers::EXTERNAL,
                "final" => modifiers |= FINAL,
                "Override" => modifiers |= OVERRIDES,
                "Complete" => modifiers |= COMPLETE,
                name if TEST_ANNOTATIONS.contains(&name) => modifiers |= Modifiers::TEST,
                "abstract" => modifiers |= Modifiers::ABSTRACT,
                word if name.is_some() && !INERT_ANNOTATIONS.contains(&word) => {
                    modifiers |= Modifiers::DECORATED
                }
                _ => {}
            }
        }
        (modifiers, visibility)
    }

    /// The annotations among the children of `node`.
    pub(super) fn annotations(&mut self, node: Node<'_>) {
        for annotation in node.parts().into_iter().filter(is_annotation) {
            self.annotation(annotation);
        }
    }

    pub(super) fn annotation(&mut self, node: Node<'_>) -> ExpressionId {
        let class = self.type_field(node, "name");
        for argument in node.listed("arguments") {
            if let Some(key) = argument.field("key") {
                self.name(Some(class), key, METHODS);
                self.value_field(argument, "value");
            } else {
                let at = argument.start_byte();
                let element = self.name(Some(class), at..at, METHODS);
                self.facts.adjust(element, |occurrence| occurrence.name = "value".into());
                self.value(argument);
            }
        }
        class
    }
}
