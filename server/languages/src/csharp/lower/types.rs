//! Written types, and dotted names of any kind.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, operands};
use crate::csharp::vocabulary::*;
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn type_field(&mut self, node: Node<'_>, field: &str) -> ExpressionId {
        match node.field(field) {
            Some(written) => self.written_type(written),
            None => self.facts.opaque(node),
        }
    }

    /// `None` for `var`.
    pub(super) fn type_unless_inferred(&mut self, node: Node<'_>) -> Option<ExpressionId> {
        let mut written = node.field("type")?;
        while matches!(written.kind(), "ref_type" | "scoped_type") {
            written = written.field("type")?;
        }
        if matches!(self.facts.text(written), "var" | "var?") {
            self.name(None, written.start_byte()..written.start_byte() + 3, Namespaces::empty());
            return None;
        }
        Some(self.written_type(written))
    }

    pub(super) fn built_in_type(&mut self, span: impl Into<Span>, name: &str) -> ExpressionId {
        self.facts.constant(span, name)
    }

    pub(super) fn compound(
        &mut self,
        span: impl Into<Span>,
        form: Form,
        parts: &[ExpressionId],
    ) -> ExpressionId {
        self.facts.expression(span, Shape::Compound(form, parts.into()))
    }

    pub(super) fn written_type(&mut self, node: Node<'_>) -> ExpressionId {
        let form = match node.kind() {
            "ref_type" | "scoped_type" => return self.type_field(node, "type"),
            "tuple_type" => return self.tuple_type(node),
            "nullable_type" => NULLABLE,
            "pointer_type" => Form::Pointer,
            "array_type" => return self.array_type(node),
            "function_pointer_type" => {
                for written in node.parts().into_iter().filter(|it| it.kind() != "calling_convention") {
                    let is_parameter = written.kind() == "function_pointer_parameter";
                    self.written_type(written.field("type").filter(|_| is_parameter).unwrap_or(written));
                }
                return self.facts.opaque(node);
            }
            _ => return self.dotted(node, TYPES),
        };
        let inner = self.type_field(node, "type");
        self.compound(node, form, &[inner])
    }

    /// The first of several brackets is the outermost array, though the grammar has it innermost.
    fn array_type(&mut self, node: Node<'_>) -> ExpressionId {
        let levels: Vec<_> =
            std::iter::successors(Some(node), |it| it.field("type").filter(|it| it.kind() == "array_type"))
                .collect();
        let mut array = self.type_field(levels.last().copied().unwrap_or(node), "type");
        for rank in levels.into_iter().filter_map(|it| it.field("rank")) {
            self.anything(rank);
            let commas = rank.children(&mut rank.walk()).filter(|it| it.kind() == ",").count();
            array = self.compound(node, array_form(commas + 1), &[array]);
        }
        array
    }

    /// Its last part is a declaration with a field for each element.
    fn tuple_type(&mut self, node: Node<'_>) -> ExpressionId {
        let elements = node.parts();
        let mut parts: Vec<_> = elements.iter().map(|it| self.type_field(*it, "type")).collect();
        parts.push(self.anonymous_type(node, Kind::Struct, |this| {
            for element in elements {
                match element.field("name") {
                    Some(name) => this.declare(name, Kind::Field, VALUES, element),
                    None => this.declare_implied("", Kind::Field, VALUES, element),
                };
            }
        }));
        self.compound(node, Form::Tuple, &parts)
    }

    pub(super) fn anonymous_type(
        &mut self,
        node: Node<'_>,
        kind: Kind,
        declare_fields: impl FnOnce(&mut Self),
    ) -> ExpressionId {
        let shape = self.in_block(|this| {
            let shape = this.declare_implied("", kind, Namespaces::empty(), node);
            this.inside(shape, |this| {
                this.facts.open(ScopeKind::Members);
                declare_fields(this);
            });
            shape
        });
        self.facts.expression(node, Shape::Declared(shape))
    }

    /// A name, or names with dots between them. `sought` is for the last, and tells whether values may come before it.
    pub(super) fn dotted(&mut self, node: Node<'_>, sought: Namespaces) -> ExpressionId {
        let base = match node.kind() {
            "identifier" | "generic_name" => return self.simple_name(None, node, sought),
            "predefined_type" => {
                return self.built_in_type(node, built_in(self.facts.text(node)).unwrap_or_default());
            }
            "alias_qualified_name" => node.field("alias").map(|alias| match self.facts.text(alias) {
                "global" => {
                    self.name(None, alias, Namespaces::empty());
                    self.facts.operation(alias, ROOT, &[])
                }
                _ => self.name(None, alias, TYPES),
            }),
            "qualified_name" | "member_access_expression" => {
                let before =
                    operands(node).into_iter().next().filter(|_| !node.parts().iter().any(Node::is_error));
                before.map(|it| {
                    let base =
                        if sought == TYPES { self.dotted(it, TYPES) } else { self.receiver_of_member(it) };
                    // A dot goes with the name before it, though the grammar may take `a is B.C` for `(a is B).C`.
                    let is_cut_short = matches!(
                        it.kind(),
                        "is_expression" | "is_pattern_expression" | "as_expression" | "binary_expression"
                    );
                    self.latest_name
                        .filter(|name| is_cut_short && self.facts[*name].span.end as usize == it.end_byte())
                        .unwrap_or(base)
                })
            }
            "member_binding_expression" => self.receiver,
            "implicit_type" => return self.name(None, node, TYPES),
            _ if sought == TYPES => {
                self.anything(node);
                None
            }
            _ => return self.value(node),
        };
        let (Some(mut base), Some(name)) = (base, node.field("name")) else { return self.facts.opaque(node) };
        if node.has_token("->") {
            base = self.facts.operation(node, Operator::Dereference, &[base]);
        }
        let member = self.simple_name(Some(base), name, sought);
        if node.kind() != "member_binding_expression" && self.facts[base].context == Context::None {
            self.facts[base].context = Context::Key(member);
        }
        member
    }

    /// In `Color.Red`, a local `Color` of the type `Color` leaves room for the type, so the rules must be asked.
    fn receiver_of_member(&mut self, node: Node<'_>) -> ExpressionId {
        let receiver = self.value(node);
        let name = self.facts.text(node);
        if node.kind() == "identifier" && name.starts_with(char::is_uppercase) {
            let scopes = std::iter::successors(Some(self.facts.scope), |it| self.facts[*it].parent);
            let mut blocks = scopes.take_while(|it| self.facts[*it].kind == ScopeKind::Local);
            if blocks.any(|it| {
                self.facts.declared_in(it, name).iter().any(|it| self.facts[*it].namespaces == VALUES)
            }) {
                self.adjust_last_name(receiver, |it| it.meaning = Meaning::Key(receiver));
            }
        }
        receiver
    }

    fn simple_name(
        &mut self,
        base: Option<ExpressionId>,
        node: Node<'_>,
        sought: Namespaces,
    ) -> ExpressionId {
        let Some((token, list)) = node.part("identifier").zip(node.part("type_argument_list")) else {
            return self.name(base, node, sought);
        };
        let generic = self.name(base, token, sought - VALUES);
        let mut arguments: Vec<_> = list.parts().into_iter().map(|it| self.written_type(it)).collect();
        if arguments.is_empty() {
            let count = self.facts.text(list).matches(',').count() + 1;
            arguments = (0..count).map(|_| self.facts.opaque(list)).collect();
        }
        self.instantiation(generic, node.end_byte(), arguments)
    }

    pub(super) fn instantiation(
        &mut self,
        generic: ExpressionId,
        end: usize,
        arguments: Vec<ExpressionId>,
    ) -> ExpressionId {
        let span = self.facts[generic].span.start as usize..end;
        let parent =
            self.facts.expression(span, Shape::Instantiation { generic, arguments: arguments.into() });
        self.facts[generic].context = Context::Slot { parent, index: 0 };
        self.latest_name = Some(parent);
        parent
    }
}
