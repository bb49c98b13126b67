//! What is known of each variable, property and element at one point of a body.

use purlin_graph::facts::*;
use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::Lowerer;
use crate::syntax::Syntax;

/// Every branch copies the flow. A path past this many has the type of its declaration.
const MAX_PATHS: usize = 256;
const MAX_PATH_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub struct Known {
    pub value: ExpressionId,
    /// What was last assigned, before any test of it. `None` stands for the declaration.
    origin: Option<ExpressionId>,
    /// Whether a test has said which class it is.
    is_narrowed: bool,
}

#[derive(Clone, Default)]
pub struct Flow {
    /// By the text of a path, such as `$a` or `$this->a`.
    paths: FxHashMap<Name, Known>,
    pub is_unreachable: bool,
}

/// The ways out of the body of a loop or a switch.
#[derive(Default)]
pub struct Exits {
    pub breaks: Vec<Flow>,
    pub continues: Vec<Flow>,
    /// The values at the top of a loop, which still lack what comes round from below.
    heads: Vec<(Name, ExpressionId)>,
}

fn is_variable(path: &str) -> bool {
    !path.contains(['-', '[', ':'])
}

impl Flow {
    pub fn get(&self, path: &str) -> Option<Known> {
        self.paths.get(path).copied()
    }

    fn set(&mut self, path: &str, known: Known) {
        if self.paths.len() < MAX_PATHS || self.paths.contains_key(path) {
            self.paths.insert(path.into(), known);
        }
    }

    /// Drops what is known of a path and of all that is reached through it.
    pub fn forget(&mut self, path: &str) {
        self.paths.retain(|known, _| {
            !known
                .strip_prefix(path)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '[', '?', ':']))
        });
    }

    pub fn assign(&mut self, path: &str, value: ExpressionId) {
        self.forget(path);
        self.set(path, Known { value, origin: Some(value), is_narrowed: false });
    }

    /// Records the outcome of a test. One that only rules a class out does not narrow.
    pub fn refine(&mut self, path: &str, value: ExpressionId, narrows: bool) {
        let before = self.get(path);
        let is_narrowed = narrows || before.is_some_and(|it| it.is_narrowed);
        self.set(path, Known { value, origin: before.and_then(|it| it.origin), is_narrowed });
    }

    /// What a closure knows that captures these variables.
    pub fn of_variables(&self, names: &[&str]) -> Self {
        let captured =
            self.paths.iter().filter(|(path, _)| *path == "$this" || names.contains(&path.as_str()));
        Self { paths: captured.map(|(path, known)| (path.clone(), *known)).collect(), is_unreachable: false }
    }
}

impl Known {
    pub fn is_narrowed(self) -> bool {
        self.is_narrowed
    }
}

impl<'t> Lowerer<'t> {
    /// The text of an expression that tests and assignments can tell something of.
    pub(super) fn path(&self, node: Node<'_>) -> Option<&'t str> {
        let is_plain = |field| node.field(field).is_some_and(|it| it.kind() == "name");
        let is_path = match node.kind() {
            _ if node.byte_range().len() > MAX_PATH_BYTES => false,
            "variable_name" | "scoped_property_access_expression" => true,
            "member_access_expression" | "nullsafe_member_access_expression" => {
                is_plain("name") && self.path(node.field("object")?).is_some()
            }
            "member_call_expression" | "nullsafe_member_call_expression" => {
                is_plain("name") && node.field("arguments")?.named_child_count() == 0
            }
            "subscript_expression" => {
                node.named_child_count() == 2 && self.path(node.named_child(0)?).is_some()
            }
            "assignment_expression" => return self.path(node.field("left")?),
            "parenthesized_expression" => return self.path(node.named_child(0)?),
            _ => false,
        };
        is_path.then(|| self.facts.text(node))
    }

    pub(super) fn known(&self, node: Node<'_>) -> Option<Known> {
        let text = self.facts.text(node);
        (text.len() <= MAX_PATH_BYTES).then(|| self.body.flow.get(text)).flatten()
    }

    pub(super) fn switch_to(&mut self, flow: Flow) -> Flow {
        std::mem::replace(&mut self.body.flow, flow)
    }

    /// The flow where several meet.
    pub(super) fn join(&mut self, at: Node<'_>, mut flows: Vec<Flow>) -> Flow {
        if flows.iter().any(|it| !it.is_unreachable) {
            flows.retain(|it| !it.is_unreachable);
        }
        if flows.len() <= 1 {
            return flows.pop().unwrap_or(Flow { is_unreachable: true, ..Flow::default() });
        }
        let mut joined = Flow { is_unreachable: flows[0].is_unreachable, ..Flow::default() };
        let mut paths: Vec<_> = flows.iter().flat_map(|it| it.paths.keys()).collect();
        paths.sort_unstable();
        paths.dedup();
        for path in paths {
            let ways: Vec<_> = flows.iter().map(|it| it.get(path)).collect();
            let known =
                if ways.iter().all(|it| *it == ways[0]) { ways[0] } else { self.merge(at, path, &ways) };
            known.into_iter().for_each(|it| joined.set(path, it));
        }
        joined
    }

    /// A value that one way narrowed and another did not is again what it was before the test.
    fn merge(&mut self, at: Node<'_>, path: &str, ways: &[Option<Known>]) -> Option<Known> {
        let origin_of = |way: &Option<Known>| way.and_then(|it| it.origin);
        let is_narrowed = |way: &Option<Known>| way.is_some_and(|it| it.is_narrowed);
        let is_one_origin = ways.iter().all(|it| origin_of(it) == origin_of(&ways[0]));
        let is_plain = |origin| ways.iter().any(|it| origin_of(it) == origin && !is_narrowed(it));
        if is_one_origin && is_plain(origin_of(&ways[0])) {
            return origin_of(&ways[0]).map(|value| Known { value, origin: Some(value), is_narrowed: false });
        }
        let mut values = Vec::new();
        for way in ways {
            let value = match way {
                Some(known) if !(known.is_narrowed && is_plain(known.origin)) => Some(known.value),
                Some(_) => None,
                None if is_variable(path) => self.initial_value(at, path),
                None => return None,
            };
            values.extend(value.filter(|it| !values.contains(it)));
        }
        let value = self.either(at, &values);
        let origin = if is_one_origin { origin_of(&ways[0]) } else { Some(value) };
        Some(Known { value, origin, is_narrowed: ways.iter().all(is_narrowed) })
    }

    /// What a variable holds on a way that knows nothing of it: nothing, if it is the body's own and unset.
    fn initial_value(&mut self, at: Node<'_>, path: &str) -> Option<ExpressionId> {
        let variable = self.declaration_of(&path[1..])?;
        let fact = &self.facts[variable];
        let is_unset = fact.kind == Kind::Variable
            && self.body.function.is_some()
            && self.body.flow.paths.len() < MAX_PATHS;
        (!is_unset).then(|| self.facts.expression(at, Shape::Declared(variable)))
    }

    pub(super) fn enter_loop(&mut self, node: Node<'_>) {
        let mut paths = Vec::new();
        self.assigned_paths(node, false, &mut paths);
        paths.sort_unstable();
        paths.dedup();
        let mut exits = Exits::default();
        for path in paths {
            if !is_variable(path) {
                self.body.flow.forget(path);
                continue;
            }
            let before =
                self.body.flow.get(path).map(|it| it.value).or_else(|| self.initial_value(node, path));
            let head = self.either(node, before.as_slice());
            exits.heads.push((path.into(), head));
            self.body.flow.assign(path, head);
        }
        self.body.exits.push(exits);
    }

    /// Goes on from the end of a loop's body and from every `continue` in it.
    pub(super) fn gather_continues(&mut self, node: Node<'_>) {
        let mut flows =
            self.body.exits.last_mut().map(|it| std::mem::take(&mut it.continues)).unwrap_or_default();
        flows.push(std::mem::take(&mut self.body.flow));
        self.body.flow = self.join(node, flows);
    }

    /// Leads this point back to the top, and goes on from `finished` and from every `break`.
    pub(super) fn leave_loop(&mut self, node: Node<'_>, finished: Flow) {
        let Exits { mut breaks, heads, .. } = self.body.exits.pop().unwrap_or_default();
        for (path, head) in heads.into_iter().filter(|_| !self.body.flow.is_unreachable) {
            let later = self.body.flow.get(&path).filter(|it| it.origin != Some(head)).map(|it| it.value);
            if let Shape::Operation(_, values) = &mut self.facts[head].shape {
                *values = values.iter().copied().chain(later).collect();
            }
        }
        breaks.push(finished);
        self.body.flow = self.join(node, breaks);
    }

    fn assigned_paths(&self, node: Node<'_>, is_target: bool, paths: &mut Vec<&'t str>) {
        let parts = match node.kind() {
            "anonymous_function" | "arrow_function" | "declaration_list" | "string" => return,
            "variable_name" => return paths.extend(is_target.then(|| self.facts.text(node))),
            _ => node.parts(),
        };
        let target = match node.kind() {
            "assignment_expression"
            | "reference_assignment_expression"
            | "augmented_assignment_expression" => Some(0),
            "foreach_statement" => Some(1),
            "subscript_expression" if is_target => Some(0),
            _ => None,
        };
        let is_pattern = is_target && matches!(node.kind(), "list_literal" | "pair" | "by_ref");
        if is_target && !is_pattern {
            paths.extend(self.path(node));
        }
        for (index, part) in parts.into_iter().enumerate() {
            self.assigned_paths(part, is_pattern || Some(index) == target, paths);
        }
    }
}
