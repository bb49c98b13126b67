//! What is known of a name at each point of a body: the conditions that have held, and its last value.
//!
//! A guard only says which conditions mention the name. What they mean is worked out on demand.

use purlin_graph::facts::*;

use super::Lowerer;
use crate::typescript::vocabulary::*;

/// How many of the latest guards are looked at. It keeps lowering linear in a long body.
const MAX_GUARDS: usize = 128;

#[derive(Clone, Copy)]
pub struct Guard<'t> {
    /// The name or chain of members, as written.
    path: &'t str,
    news: News,
}

#[derive(Clone, Copy)]
enum News {
    Tested(ExpressionId, bool),
    /// It was given this value, or one that is no longer known.
    Assigned(Option<ExpressionId>),
    Shadowed,
    /// A loop or a function starts, which may run after any later assignment.
    Repeats,
}

impl<'t> Lowerer<'t> {
    /// Lowers code that runs only when a condition has this truth. What it assigns is unknown afterwards.
    pub(super) fn guarded<T>(
        &mut self,
        condition: Option<(ExpressionId, bool)>,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mark = self.guards.len();
        if let Some((condition, truth)) = condition {
            self.assume(condition, truth);
        }
        let result = lower(self);
        let assigned = self.guards.drain(mark..).filter(|guard| matches!(guard.news, News::Assigned(_)));
        let mut paths: Vec<_> = assigned.map(|guard| guard.path).collect();
        paths.sort_unstable();
        paths.dedup();
        self.guards.extend(paths.into_iter().map(|path| Guard { path, news: News::Assigned(None) }));
        result
    }

    pub(super) fn assume(&mut self, condition: ExpressionId, truth: bool) {
        let mut paths = Vec::new();
        self.subjects(condition, &mut paths);
        paths.sort_unstable();
        paths.dedup();
        self.guards
            .extend(paths.into_iter().map(|path| Guard { path, news: News::Tested(condition, truth) }));
    }

    pub(super) fn note_assignment(&mut self, path: &'t str, value: Option<ExpressionId>) {
        self.guards.push(Guard { path, news: News::Assigned(value) });
    }

    pub(super) fn note_declaration(&mut self, path: &'t str) {
        if !self.guards.is_empty() {
            self.guards.push(Guard { path, news: News::Shadowed });
        }
    }

    pub(super) fn forget_assignments(&mut self) {
        self.guards.push(Guard { path: "", news: News::Repeats });
    }

    /// A reference, wrapped in all that is known of it here.
    pub(super) fn narrowed(&mut self, reference: ExpressionId) -> ExpressionId {
        let span = self.facts[reference].span;
        let path = self.facts.text(span);
        let mut layers = Vec::new();
        let mut repeats = false;
        for guard in self.guards.iter().rev().take(MAX_GUARDS) {
            let covers =
                || path.strip_prefix(guard.path).is_some_and(|it| it.is_empty() || it.starts_with('.'));
            match guard.news {
                News::Repeats => repeats = true,
                News::Tested(condition, truth) if guard.path == path => {
                    layers.push((if truth { WHERE_TRUE } else { WHERE_FALSE }, condition));
                }
                News::Assigned(Some(value)) if guard.path == path && !repeats => {
                    layers.push((WHERE_ASSIGNED, value));
                    break;
                }
                News::Assigned(_) | News::Shadowed if covers() => break,
                _ => {}
            }
        }
        let wrap = |inner, (operator, known)| self.facts.operation(span, operator, &[inner, known]);
        layers.into_iter().rev().fold(reference, wrap)
    }

    pub(super) fn unnarrowed(&self, mut expression: ExpressionId) -> ExpressionId {
        while let Shape::Operation(WHERE_TRUE | WHERE_FALSE | WHERE_ASSIGNED, parts) =
            &self.facts[expression].shape
        {
            expression = parts[0];
        }
        expression
    }

    /// The names and chains whose type a condition may narrow.
    fn subjects(&self, condition: ExpressionId, paths: &mut Vec<&'t str>) {
        let base = |expression| match self.facts[self.unnarrowed(expression)].shape {
            Shape::Reference(name) => match self.facts[name].meaning {
                Meaning::Member(base) => Some(base),
                _ => None,
            },
            _ => None,
        };
        let tested: Vec<_> = match &self.facts[self.unnarrowed(condition)].shape {
            Shape::Operation(NOT | AND | OR, parts) => {
                return parts.iter().take(MAX_GUARDS).for_each(|part| self.subjects(*part, paths));
            }
            Shape::Operation(EQUALS, sides) => {
                let tested = |side: &ExpressionId| match &self.facts[*side].shape {
                    Shape::Operation(TYPE_NAME, operand) => [Some(operand[0]), base(operand[0])],
                    _ => [Some(*side), base(*side)],
                };
                sides.iter().flat_map(tested).flatten().collect()
            }
            Shape::Operation(INSTANCE_OF, parts) => vec![parts[0]],
            Shape::Operation(IN, parts) => vec![parts[1]],
            Shape::Call { callee, arguments } => {
                arguments.iter().map(|it| it.value).chain(base(*callee)).collect()
            }
            _ => base(condition).into_iter().collect(),
        };
        let facts = tested.into_iter().map(|it| &self.facts[self.unnarrowed(it)]);
        let named = facts.filter(|it| matches!(it.shape, Shape::Reference(_) | Shape::Operation(THIS, _)));
        paths.extend(named.map(|it| self.facts.text(it.span)));
    }
}
