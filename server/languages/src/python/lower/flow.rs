//! What is known of each variable and attribute path at one point of a body.

use purlin_graph::facts::*;
use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::Lowerer;
use crate::python::vocabulary::NARROWED;
use crate::syntax::Syntax;

/// Every branch copies the flow. Paths past this many keep their declared types.
const MAX_PATHS: usize = 400;
const MAX_PATH_BYTES: usize = 200;

#[derive(Clone, Default)]
pub struct Flow {
    /// The value of each path such as `x` or `self.x`. `None` says that its declarations know best.
    values: FxHashMap<Name, Option<ExpressionId>>,
    pub is_unreachable: bool,
}

#[derive(Default)]
pub struct Loop {
    pub breaks: Vec<Flow>,
    pub continues: Vec<Flow>,
    /// The values at the top of the loop, which still lack what comes round from below.
    heads: Vec<(Name, ExpressionId)>,
}

impl Flow {
    pub fn unreachable() -> Self {
        Self { is_unreachable: true, ..Self::default() }
    }

    pub fn narrow(&mut self, path: &str, value: Option<ExpressionId>) {
        if self.values.len() < MAX_PATHS || self.values.contains_key(path) {
            self.values.insert(path.into(), value);
        }
    }

    pub fn assign(&mut self, path: &str, value: Option<ExpressionId>) {
        self.values
            .retain(|known, _| !known.strip_prefix(path).is_some_and(|rest| rest.starts_with(['.', '['])));
        self.narrow(path, value);
    }
}

impl<'t> Lowerer<'t> {
    /// The text of `a`, `a.b` or `a.b[0]`: an expression that tests and assignments can narrow.
    pub(super) fn path(&self, node: Node<'_>) -> Option<&'t str> {
        let is_path = match node.kind() {
            _ if node.byte_range().len() > MAX_PATH_BYTES => false,
            "identifier" => true,
            "attribute" => self.path(node.field("object")?).is_some(),
            "subscript" => {
                matches!(node.field("subscript")?.kind(), "integer" | "string")
                    && self.path(node.field("value")?).is_some()
            }
            "named_expression" => return self.path(node.field("name")?),
            "parenthesized_expression" => return self.path(node.named_child(0)?),
            _ => false,
        };
        is_path.then(|| self.facts.text(node))
    }

    /// `plain`, with whatever the flow knows of it.
    pub(super) fn narrowed(&mut self, node: Node<'_>, plain: ExpressionId) -> ExpressionId {
        let text = Some(self.facts.text(node)).filter(|text| text.len() <= MAX_PATH_BYTES);
        let value = text.and_then(|text| *self.body.flow.values.get(text)?);
        let is_parameter = |id: DeclarationId| {
            self.facts[id].kind == Kind::Parameter && self.facts[id].name == self.facts.text(node)
        };
        match value.filter(|it| !matches!(self.facts[*it].shape, Shape::Declared(id) if is_parameter(id))) {
            Some(value) => self.facts.operation(node, NARROWED, &[plain, value]),
            None => plain,
        }
    }

    pub(super) fn switch_to(&mut self, flow: Flow) -> Flow {
        std::mem::replace(&mut self.body.flow, flow)
    }

    /// The flow where several meet.
    pub(super) fn join(&mut self, at: Node<'_>, mut flows: Vec<Flow>) -> Flow {
        if flows.iter().any(|flow| !flow.is_unreachable) {
            flows.retain(|flow| !flow.is_unreachable);
        }
        if flows.len() <= 1 {
            return flows.pop().unwrap_or_default();
        }
        let mut joined = Flow { is_unreachable: flows[0].is_unreachable, ..Flow::default() };
        for path in flows.iter().flat_map(|flow| flow.values.keys()) {
            if joined.values.contains_key(path) {
                continue;
            }
            // A variable of this body is unbound on a way that knows nothing of it.
            let is_own = !self.facts.declared_in(self.body.scope, path).is_empty();
            let known =
                flows.iter().filter_map(|flow| flow.values.get(path).copied().or((!is_own).then_some(None)));
            let value = known.collect::<Option<Vec<_>>>().map(|mut values| {
                values.dedup();
                self.either(at, &values)
            });
            joined.narrow(path, value);
        }
        joined
    }

    pub(super) fn enter_loop(&mut self, node: Node<'_>) {
        let mut paths = Vec::new();
        self.assigned_paths(node, false, &mut paths);
        paths.sort_unstable();
        paths.dedup();
        let mut entered = Loop::default();
        for path in paths {
            let before = self.body.flow.values.get(path).copied();
            let is_variable = !path.contains(['.', '[']) && self.outer_scope(path).is_none();
            let head = (is_variable && before != Some(None))
                .then(|| self.facts.operation(node, Operator::Either, before.flatten().as_slice()));
            entered.heads.extend(head.map(|head| (path.into(), head)));
            self.body.flow.assign(path, head);
        }
        self.body.loops.push(entered);
    }

    /// Leads the end of the body back to the top. Gives the flows that break out.
    pub(super) fn leave_loop(&mut self) -> Vec<Flow> {
        let Loop { breaks, mut continues, heads } = self.body.loops.pop().unwrap_or_default();
        continues.push(self.body.flow.clone());
        continues.retain(|flow| !flow.is_unreachable);
        for (path, head) in heads {
            let later = continues.iter().filter_map(|flow| *flow.values.get(&path)?).filter(|it| *it != head);
            if let Shape::Operation(_, values) = &mut self.facts[head].shape {
                *values = values.iter().copied().chain(later).collect();
            }
        }
        breaks
    }

    fn assigned_paths(&self, node: Node<'_>, is_target: bool, paths: &mut Vec<&'t str>) {
        let target = match node.kind() {
            "identifier" | "attribute" | "subscript" if is_target => return paths.extend(self.path(node)),
            "function_definition" | "class_definition" | "lambda" | "string" => return,
            "assignment" | "augmented_assignment" | "for_statement" => node.field("left"),
            "named_expression" => node.field("name"),
            "as_pattern" => node.field("alias"),
            _ => None,
        };
        for part in node.parts() {
            self.assigned_paths(part, is_target || Some(part) == target, paths);
        }
    }
}
