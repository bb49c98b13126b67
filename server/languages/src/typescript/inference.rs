//! Finding what generics must be for one type to match another. The first evidence wins.

use purlin_graph::facts::{Form, Modifiers, Shape};
use purlin_graph::*;
use rustc_hash::FxHashSet;

use super::fit::is_primitive;
use super::reduction::{first_argument, library_name};
use super::rules::Analysis;
use super::vocabulary::*;
use crate::fit::Fit;

/// How far into two types matching parts are looked for.
const MAX_DEPTH: usize = 10;
/// How far two types that do not name each other are compared member by member.
const MAX_STRUCTURAL_DEPTH: usize = 5;

pub struct Inference<'a, 'g> {
    analysis: Analysis<'a, 'g>,
    free: Vec<Declaration<'g>>,
    found: Arguments<'g>,
    /// What is used only if nothing better turns up: an unknown type, or `undefined`.
    doubtful: Arguments<'g>,
    compared: FxHashSet<(Type<'g>, Type<'g>)>,
    depth: usize,
}

impl<'a, 'g> Inference<'a, 'g> {
    pub fn new(analysis: Analysis<'a, 'g>, free: Vec<Declaration<'g>>) -> Self {
        let (found, doubtful) = Default::default();
        Self { analysis, free, found, doubtful, compared: FxHashSet::default(), depth: 0 }
    }

    pub fn is_complete(&self) -> bool {
        self.free.iter().all(|it| self.found.get(*it).is_some())
    }

    /// `fallback` may mention the generics before its own.
    pub fn finish(self, fallback: impl Fn(Declaration<'g>) -> Type<'g>) -> Arguments<'g> {
        let known = |it: &Declaration<'g>| self.found.get(*it).or(self.doubtful.get(*it)).cloned();
        let mut arguments: Arguments<'g> =
            self.free.iter().map(|it| (*it, known(it).unwrap_or(plain(UNSOLVED)))).collect();
        for generic in self.free.iter().filter(|it| known(it).is_none()) {
            arguments.set(*generic, fallback(*generic).substitute(&arguments));
        }
        arguments
    }

    /// The unsolved generics that a pattern may mention.
    fn open_in(&self, pattern: &Type<'g>) -> Vec<Declaration<'g>> {
        let is_in_pattern = |generic: &Declaration<'g>| {
            pattern.any(&|part| match part {
                Type::Parameter(parameter) => parameter == generic,
                Type::Named(it) | Type::Function(Signature { function: it, .. }) => {
                    it.arguments.get(*generic).is_none()
                        && it.declaration.lineage().any(|it| Some(it) == generic.owner())
                }
                _ => false,
            })
        };
        self.free.iter().copied().filter(|it| self.found.get(*it).is_none() && is_in_pattern(it)).collect()
    }

    pub fn is_open(&self, pattern: &Type<'g>) -> bool {
        !self.open_in(pattern).is_empty()
    }

    /// Learns from the members of a literal that do not wait for what is learned.
    pub fn learn_from_settled_members(&mut self, pattern: &Type<'g>, value: Expression<'g>) {
        let (Shape::Declared(literal), analysis) = (&value.shape, self.analysis) else { return };
        if matches!(pattern, Type::Parameter(_)) || !is_literal(value.at(*literal)) {
            return;
        }
        for member in value.at(*literal).members() {
            if let Some(value) = member.value().filter(|it| !analysis.needs_context(*it)) {
                let wanted = analysis.member_type(pattern, member.name());
                if !matches!(value.shape, Shape::Declared(it) if is_literal(value.at(it))) {
                    self.learn(&wanted, &analysis.binder.type_of(value));
                }
            }
        }
    }

    pub fn learn(&mut self, pattern: &Type<'g>, actual: &Type<'g>) {
        let open = self.open_in(pattern);
        if open.is_empty() || self.depth > MAX_DEPTH || is(UNSOLVED, actual) {
            return;
        }
        match (pattern, actual) {
            (Type::Parameter(_), Type::Compound(NULLISH | NEVER, _)) | (_, Type::Unknown(_)) => {
                for generic in open {
                    if self.doubtful.get(generic).is_none_or(|it| !it.is_unknown()) {
                        self.doubtful.set(generic, actual.clone());
                    }
                }
            }
            (Type::Parameter(generic), _) => {
                self.found.set(*generic, actual.clone());
            }
            _ if self.compared.insert((pattern.clone(), actual.clone())) => {
                self.depth += 1;
                self.learn_from_parts(pattern, actual);
                self.depth -= 1;
            }
            _ => {}
        }
    }

    fn learn_arguments(&mut self, pattern: &Instance<'g>, actual: &Instance<'g>) {
        pattern
            .type_arguments()
            .zip(actual.type_arguments())
            .for_each(|(ours, theirs)| self.learn(&ours, &theirs));
    }

    fn learn_from_parts(&mut self, pattern: &Type<'g>, actual: &Type<'g>) {
        let analysis = self.analysis;
        if let (Type::Named(ours), Type::Named(theirs)) = (pattern, actual)
            && !ours.declaration.name.is_empty()
            && ours.declaration == theirs.declaration
        {
            return self.learn_arguments(ours, theirs);
        }
        if let Some(expanded) = analysis.expand(pattern) {
            return self.learn(&expanded, actual);
        }
        if let Type::Compound(Form::Union, patterns) = pattern {
            return self.learn_from_union(patterns, actual);
        }
        if let Type::Compound(Form::Intersection, patterns) = pattern {
            return patterns.iter().for_each(|pattern| self.learn(pattern, actual));
        }
        match (pattern, &analysis.apparent(actual)) {
            (_, unknown @ Type::Unknown(_)) => self.learn(pattern, unknown),
            (Type::Compound(Form::Array, element), list @ Type::Compound(Form::Array | Form::Tuple, _)) => {
                self.learn(&element[0], &analysis.element(list));
            }
            (Type::Compound(Form::Tuple, patterns), list @ Type::Compound(Form::Array | Form::Tuple, _)) => {
                self.learn_from_tuple(patterns, list);
            }
            (Type::Compound(PREDICATE, ours), Type::Compound(PREDICATE, theirs)) => {
                self.learn(&ours[0], &theirs[0])
            }
            (Type::Named(mapped), actual) if mapped.declaration.has(MAPPED) => {
                self.learn_from_mapped(mapped, actual)
            }
            (Type::Named(it), _) if it.declaration.has(CONDITIONAL) => {}
            (_, Type::Compound(Form::Union, parts)) => {
                parts.iter().for_each(|part| self.learn(pattern, part))
            }
            (Type::Meta(ours), Type::Meta(theirs)) => self.learn(ours, theirs),
            (Type::Foreign(_, ours), Type::Foreign(_, theirs)) => {
                ours.iter().zip(&**theirs).for_each(|(a, b)| self.learn(a, b))
            }
            (Type::Function(_), actual) => {
                self.learn_from_signatures(analysis.signatures(pattern), analysis.signatures(actual))
            }
            (Type::Named(ours), actual) => self.learn_from_object(ours, actual),
            _ => {}
        }
    }

    fn learn_from_union(&mut self, patterns: &[Type<'g>], actual: &Type<'g>) {
        let analysis = self.analysis;
        let (naked, shaped): (Vec<_>, Vec<_>) = patterns
            .iter()
            .partition(|it| matches!(it, Type::Parameter(generic) if self.free.contains(generic)));
        let reduced = analysis.reduce(actual);
        let mut unmatched = Vec::new();
        for part in alternatives(&reduced) {
            let matches = |it: &&&Type<'g>| match part {
                Type::Parameter(_) => analysis.fit_by_names(part, it) == Fit::Yes,
                _ => analysis.fit_by_names(part, it) != Fit::No,
            };
            let matching: Vec<_> = shaped.iter().filter(matches).collect();
            matching.iter().for_each(|pattern| self.learn(pattern, part));
            unmatched.extend(matching.is_empty().then(|| part.clone()));
        }
        if let Some(naked) = naked.first().filter(|_| !unmatched.is_empty()) {
            self.learn(naked, &union(unmatched));
        }
    }

    fn learn_from_tuple(&mut self, patterns: &[Type<'g>], list: &Type<'g>) {
        for (index, pattern) in patterns.iter().enumerate() {
            if let Some([rest]) = pattern.parts(REST) {
                let Some(parts) = list.parts(Form::Tuple) else { return self.learn(rest, list) };
                let after = &patterns[index + 1..];
                let (middle, last) = parts.split_at(parts.len().saturating_sub(after.len()));
                self.learn(rest, &Type::compound(Form::Tuple, middle.iter().skip(index).cloned()));
                return after.iter().zip(last).for_each(|(pattern, part)| self.learn(pattern, part));
            } else if let Some(element) = self.analysis.element_at(list, index) {
                self.learn(pattern, &element);
            }
        }
    }

    fn learn_from_mapped(&mut self, mapped: &Instance<'g>, actual: &Type<'g>) {
        let analysis = self.analysis;
        let keys = analysis.mapped_keys(mapped).substitute(&mapped.arguments);
        let template = analysis.template(mapped, plain(STRING));
        match keys.parts(KEY_OF) {
            Some([source]) if is(INDEXED, &template) => self.learn(source, actual),
            // Undoing a mapping is not followed.
            Some([source]) => self.learn(source, &Type::UNINFERRED),
            _ => {
                self.learn(&keys, &Type::compound(KEY_OF, [actual.clone()]));
                self.learn_from_values(&template, actual);
            }
        }
    }

    fn learn_from_values(&mut self, pattern: &Type<'g>, object: &Type<'g>) {
        if self.is_open(pattern) {
            let names = self.analysis.member_names(object);
            self.learn(pattern, &union(names.iter().map(|name| self.analysis.member_type(object, name))));
        }
    }

    fn learn_from_object(&mut self, ours: &Instance<'g>, actual: &Type<'g>) {
        let (analysis, pattern) = (self.analysis, Type::Named(ours.clone()));
        if let Some(theirs) =
            analysis.as_supertype(actual, ours.declaration).filter(|_| !ours.declaration.name.is_empty())
        {
            return self.learn_arguments(ours, &theirs);
        }
        if let Type::Named(theirs) = actual
            && !theirs.declaration.name.is_empty()
            && let Some(ours) = analysis.as_supertype(&pattern, theirs.declaration)
        {
            return self.learn_arguments(&ours, theirs);
        }
        match library_name(ours) {
            Some("Iterable" | "ArrayLike" | "ConcatArray" | "AsyncIterable") => {
                let element = analysis.element(actual);
                if !element.is_unknown() {
                    self.learn(&first_argument(ours), &element);
                }
                return;
            }
            Some("PromiseLike" | "Promise") if analysis.select(actual, "then").is_named() => {
                return self.learn(&first_argument(ours), &analysis.awaited(actual));
            }
            _ => {}
        }
        if self.depth > MAX_STRUCTURAL_DEPTH || is_primitive(actual) {
            return;
        }
        let is_related = analysis.fit_by_names(actual, &pattern) != Fit::No
            || analysis.fit_by_names(&pattern, actual) != Fit::No;
        for name in analysis.member_names(&pattern).iter().filter(|_| is_related) {
            match name.as_str() {
                _ if !self.is_open(&pattern) => return,
                CALL_SIGNATURE => {
                    self.learn_from_signatures(analysis.signatures(&pattern), analysis.signatures(actual))
                }
                CONSTRUCT_SIGNATURE => {
                    self.learn_from_signatures(analysis.constructors(&pattern), analysis.constructors(actual))
                }
                INDEX_SIGNATURE => self.learn_from_values(&analysis.member_type(&pattern, name), actual),
                _ if analysis.select(actual, name).is_named() => {
                    let wanted = analysis.member_type(&pattern, name);
                    if self.is_open(&wanted) {
                        self.learn(&wanted, &analysis.member_type(actual, name));
                    }
                }
                _ => {}
            }
        }
    }

    fn learn_from_signatures(
        &mut self,
        ours: super::overloads::Overloads<'g>,
        theirs: super::overloads::Overloads<'g>,
    ) {
        let analysis = self.analysis;
        let (Some(ours), Some(theirs)) =
            (ours.ok().and_then(|mut it| it.pop()), theirs.ok().and_then(|mut it| it.pop()))
        else {
            return;
        };
        // A generic function that is passed as a value takes its generics from where it goes.
        let mut inner = Inference { depth: self.depth, ..Inference::new(analysis, theirs.generics.clone()) };
        if let (Some(wanted), Some(given)) = (&ours.function, &theirs.function) {
            for (index, parameter) in wanted.declaration.parameters().enumerate() {
                let pattern = analysis.binder.type_of_instance(&wanted.part(parameter));
                let is_written =
                    given.declaration.parameters().nth(index).is_none_or(|it| it.annotation.is_some());
                if !theirs.generics.is_empty() {
                    let known = pattern.substitute(&self.found);
                    analysis
                        .parameter_at(given, index)
                        .filter(|_| !self.is_open(&pattern))
                        .inspect(|it| inner.learn(it, &known));
                } else if !is_written || !self.is_open(&pattern) {
                    continue;
                } else if parameter.has(Modifiers::VARIADIC) {
                    self.learn(&pattern, &analysis.parameters_from(given, index));
                } else if let Some(actual) = analysis.parameter_at(given, index) {
                    self.learn(&pattern, &actual);
                }
            }
        }
        let result = ours.result(analysis);
        if self.is_open(&result) {
            self.learn(&result, &theirs.result(analysis).substitute(&inner.finish(|_| Type::UNINFERRED)));
        }
    }
}
