//! The types that are written in the code.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use crate::php::vocabulary::*;
use crate::syntax::Syntax;

const SCALARS: &str = "int float string bool void never null true false";
const OPEN_TYPES: &str = "mixed object callable";

impl Lowerer<'_> {
    pub(super) fn written_type(&mut self, node: Node<'_>) -> ExpressionId {
        let form = match node.kind() {
            "name" | "qualified_name" | "relative_name" | "primitive_type" | "bottom_type" => {
                let Some(built_in) = self.built_in_type(node.into()) else {
                    return self.qualified(node, CLASSES);
                };
                if node.kind() == "name" {
                    self.dismiss(node);
                }
                return built_in;
            }
            "named_type" => match node.parts()[..] {
                [name] => return self.written_type(name),
                _ => return self.facts.opaque(node),
            },
            "intersection_type" => Form::Intersection,
            "optional_type" | "union_type" | "disjunctive_normal_form_type" | "type_list" => Form::Union,
            _ => return self.facts.opaque(node),
        };
        let parts = node.parts().into_iter().map(|it| self.written_type(it)).collect();
        self.facts.expression(node, Shape::Compound(form, parts))
    }

    /// The type that a keyword names.
    pub(super) fn built_in_type(&mut self, at: Span) -> Option<ExpressionId> {
        Some(match self.facts.text(at) {
            word if lists(SCALARS, word) => self.scalar_type(at),
            word if lists(OPEN_TYPES, word) => self.facts.literal(at, MIXED),
            word if lists("array iterable", word) => self.array_type(at, None, None),
            _ => return None,
        })
    }

    /// Values without members are all alike to the graph, and add nothing to a union.
    pub(super) fn scalar_type(&mut self, at: Span) -> ExpressionId {
        self.facts.expression(at, Shape::Compound(Form::Union, Box::new([])))
    }

    pub(super) fn array_type(
        &mut self,
        at: Span,
        key: Option<ExpressionId>,
        value: Option<ExpressionId>,
    ) -> ExpressionId {
        let parts = [key, value].map(|it| it.unwrap_or_else(|| self.facts.literal(at, MIXED)));
        self.facts.expression(at, Shape::Compound(Form::Map, parts.into()))
    }

    /// Gives a declaration the types of its code and of its docblock.
    pub(super) fn annotate(
        &mut self,
        declaration: DeclarationId,
        written: Option<ExpressionId>,
        documented: Option<ExpressionId>,
    ) {
        self.facts[declaration].annotation = match written.zip(documented) {
            Some((written, documented)) => {
                Some(self.facts.operation(self.facts[written].span, REFINED, &[written, documented]))
            }
            None => written.or(documented),
        };
    }

    /// Whether a written type leaves its values, or their elements, open.
    pub(super) fn is_vague(&self, written: ExpressionId) -> bool {
        match &self.facts[written].shape {
            Shape::Literal(_) | Shape::Opaque(_) => true,
            Shape::Operation(REFINED, parts) => parts.iter().all(|it| self.is_vague(*it)),
            Shape::Compound(_, parts) => parts.iter().any(|it| self.is_vague(*it)),
            _ => false,
        }
    }
}
