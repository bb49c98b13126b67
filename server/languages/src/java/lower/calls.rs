//! Calls of methods and constructors, and references to them.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use crate::java::vocabulary::*;
use crate::syntax::Syntax;

impl Lowerer<'_> {
    /// `callee` is `name`, perhaps with type arguments.
    pub(super) fn call(&mut self, node: Node<'_>, name: ExpressionId, callee: ExpressionId) -> ExpressionId {
        let argument = |node| Argument { value: self.value(node), label: None, is_spread: false };
        let arguments = node.listed("arguments").into_iter().map(argument).collect();
        let call = self.facts.expression(node, Shape::Call { callee, arguments });
        // Arguments that do not parse cannot be counted, and so choose no overload.
        let is_broken = node.field("arguments").is_some_and(|list| {
            list.has_error() && list.children(&mut list.walk()).any(|it| it.is_error() || it.is_missing())
        });
        self.facts[name].context = if is_broken { Context::None } else { Context::Callee(call) };
        call
    }

    pub(super) fn invocation(&mut self, node: Node<'_>) -> ExpressionId {
        let Some(token) = node.field("name") else { return self.facts.opaque(node) };
        let receiver = self.receiver(node, VALUES | TYPES);
        let name = self.name(receiver, token, METHODS);
        let callee = self.instantiation(token, name, node.field("type_arguments"));
        self.call(node, name, callee)
    }

    /// A constructor has the name of its class, whatever token stands for it.
    pub(super) fn constructor_name(
        &mut self,
        class: ExpressionId,
        token: impl Into<Span>,
        name: Name,
    ) -> ExpressionId {
        let constructor = self.name(Some(class), token, CONSTRUCTORS);
        self.facts.adjust(constructor, |occurrence| occurrence.name = name);
        constructor
    }

    /// The last name of a written class.
    fn class_name(&mut self, class: ExpressionId) -> Option<&mut OccurrenceFact> {
        match self.facts[class].shape {
            Shape::Instantiation { generic, .. } => self.class_name(generic),
            _ => self.facts.occurrence_of(class),
        }
    }

    /// A second meaning for the token that names the class.
    fn constructor_of(&mut self, class: ExpressionId, role: Role) -> ExpressionId {
        let end = self.facts[class].span.end;
        let token = self.class_name(class).map_or(Span { start: end, end }, |name| {
            name.role = role;
            name.span
        });
        self.name(Some(class), token, CONSTRUCTORS)
    }

    pub(super) fn creation(&mut self, node: Node<'_>) -> ExpressionId {
        let outer = node.child(0).filter(|it| it.is_named()).map(|it| self.value(it));
        self.annotations(node);
        let class = self.type_field(node, "type");
        if let (Some(outer), Some(name)) = (outer, self.class_name(class)) {
            name.meaning = Meaning::Member(outer);
        }
        let name = self.constructor_of(class, Role::Call);
        let callee = self.instantiation(node, name, node.field("type_arguments"));
        let call = self.call(node, name, callee);
        let Some(body) = node.part("class_body") else { return call };
        let is_diamond = matches!(&self.facts[class].shape, Shape::Instantiation { arguments, .. } if arguments.is_empty());
        let anonymous = self.anonymous_class(body, if is_diamond { call } else { class });
        if is_diamond { call } else { self.facts.operation(node, ANONYMOUS, &[anonymous, call]) }
    }

    /// `this(...)` and `super(...)`.
    pub(super) fn constructor_invocation(&mut self, node: Node<'_>) {
        let (Some(keyword), Some(class)) = (node.field("constructor"), self.class) else { return };
        if let Some(outer) = node.field("object") {
            self.value(outer);
        }
        let name = match (keyword.kind(), self.facts[class].supertypes.first().copied()) {
            ("this", _) => Some(self.facts[class].name.clone()),
            (_, superclass) => superclass.and_then(|it| self.class_name(it)).map(|it| it.name.clone()),
        };
        let object = self.value(keyword);
        let name = self.constructor_name(object, keyword, name.unwrap_or_default());
        let callee = self.instantiation(keyword, name, node.field("type_arguments"));
        self.call(node, name, callee);
    }

    pub(super) fn method_reference(&mut self, node: Node<'_>) -> ExpressionId {
        let parts = node.parts();
        let (Some(&first), Some(&last)) = (parts.first(), parts.last()) else {
            return self.facts.opaque(node);
        };
        let sought = if node.has_token("new") { TYPES } else { VALUES | TYPES };
        let base = match first.kind() {
            _ if self.facts.text(first).ends_with(".super") && first.named_child_count() == 2 => {
                let mut classes = vec![self.own_class(node)];
                classes.extend(first.named_child(0).map(|it| self.qualified(it, TYPES)));
                self.facts.operation(first, PARENT, &classes)
            }
            kind if kind.ends_with("_type") || kind.ends_with("type_identifier") => {
                self.qualified(first, sought)
            }
            _ => self.dotted(first, sought),
        };
        let name = match node.has_token("new") {
            true => self.constructor_of(base, Role::Reference),
            false => self.name(Some(base), last, METHODS),
        };
        self.instantiation(node, name, node.part("type_arguments"));
        self.facts.enclose(node, METHOD_REFERENCE, &[name])
    }
}
