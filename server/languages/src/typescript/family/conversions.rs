//! The search for places where a value with some member is taken as another type with that member.

use purlin_graph::facts::{Context, DeclarationFact, ExpressionFact, Form, Operator, Shape};
use purlin_graph::*;
use purlin_text::batches;
use rustc_hash::FxHashSet;

use super::carriers::Carriers;
use crate::fit::Fit;
use crate::typescript::fit::is_primitive;
use crate::typescript::rules::{Analysis, ScriptRules};
use crate::typescript::selection::is_catch_all;
use crate::typescript::vocabulary::*;

/// Levels of members, arguments and parameters through which a conversion is followed.
const MAX_DEPTH: usize = 5;
/// The source that one thread reads at a time. It is not set by the number of cores, so that every machine finds the same.
const SHARE_BYTES: usize = 192 << 10;

pub struct Conversions<'a, 'g> {
    analysis: Analysis<'a, 'g>,
    name: &'g str,
    /// Groups of members that a conversion takes for each other.
    pub ties: Vec<Vec<Declaration<'g>>>,
    /// Members of values that go to, or come from, a type that could not be worked out.
    pub leaking: FxHashSet<Declaration<'g>>,
    /// Members of values that are taken for a dictionary, with its index signature.
    pub catch_alls: Vec<(Declaration<'g>, Declaration<'g>)>,
    pub gave_up: bool,
    carriers: Carriers<'g>,
    compared: FxHashSet<(Type<'g>, Type<'g>)>,
}

impl<'a, 'g> Conversions<'a, 'g> {
    pub fn new(analysis: Analysis<'a, 'g>, name: &'g str) -> Self {
        let (ties, leaking, catch_alls, carriers, compared) = Default::default();
        Self { analysis, name, ties, leaking, catch_alls, gave_up: false, carriers, compared }
    }

    /// Reads the files that spell the types of these members and, if `is_thorough`, all that could
    /// hold their values. Tells whether there were any that had not been read.
    pub fn search(&mut self, members: &[Declaration<'g>], is_thorough: bool) -> bool {
        let analysis = self.analysis;
        let is_settled = |holder: Declaration<'g>| {
            analysis.expected_of_literal(holder).is_some_and(|it| analysis.select(&it, self.name).is_named())
        };
        let holders = members
            .iter()
            .filter(|it| it.file.is_in_project())
            .filter_map(|it| Some(analysis.holder(*it)?.0));
        let pending: Vec<_> =
            holders.filter(|it| !is_settled(*it)).filter_map(|it| it.lineage().last()).collect();
        let Some(files) = self.carriers.follow(analysis, pending, is_thorough) else {
            self.gave_up = true;
            return false;
        };
        self.read_files(&files);
        !files.is_empty()
    }

    fn read_files(&mut self, files: &[&'g SourceFile]) {
        let shares = batches(files, SHARE_BYTES, |file| file.length());
        if shares.len() <= 1 {
            return files.iter().for_each(|file| self.read_file(file));
        }
        let (name, ScriptRules { project, sources, .. }) = (self.name, self.analysis.rules);
        let (project, sources) = (*project, *sources);
        let read = |binder: &Binder<'g>, rules: &ScriptRules<'g>, share: &[&'g SourceFile]| {
            let mut own = Conversions::new(rules.with(binder), name);
            share.iter().filter(|_| !binder.is_cancelled()).for_each(|file| own.read_file(file));
            (own.ties, own.leaking, own.catch_alls)
        };
        for (ties, leaking, catch_alls) in
            self.analysis.binder.share_out(&shares, || ScriptRules::new(project, sources), read)
        {
            self.ties.extend(ties);
            self.leaking.extend(leaking);
            self.catch_alls.extend(catch_alls);
        }
    }

    fn read_file(&mut self, file: &'g SourceFile) {
        let (analysis, binder) = (self.analysis, self.analysis.binder);
        for value in file.all::<ExpressionFact>().filter(|it| is_converted(*it)) {
            let given = binder.type_of(value);
            if is_primitive(&given) || given == ANY {
                continue;
            }
            let Some(wanted) = binder.expected(value) else { continue };
            match value.context {
                // What is spread into a literal need only fill a part of it.
                Context::Returned { function, .. }
                    if is_literal(value.at(function)) && !wanted.is_unknown() =>
                {
                    self.convert_members(&analysis.apparent(&given), &analysis.apparent(&wanted), 0);
                }
                _ => self.convert(&given, &wanted, 0),
            }
        }
        // A class converts to what it extends and implements, whichever base gives it the member.
        for class in
            file.all::<DeclarationFact>().filter(|it| matches!(it.kind, Kind::Class | Kind::Interface))
        {
            if !class.has(MAPPED) {
                for supertype in analysis.supertypes(&class.into()) {
                    self.convert_members(&Type::named(class), &analysis.apparent(&supertype), 0);
                }
            }
        }
    }

    fn convert(&mut self, source: &Type<'g>, target: &Type<'g>, depth: usize) {
        let is_inert = |of: &Type<'g>| {
            is_primitive(of) || *of == ANY || matches!(of, Type::Compound(_, parts) if parts.is_empty())
        };
        if source == target || depth > MAX_DEPTH || is_inert(source) || is_inert(target) {
            return;
        }
        let analysis = self.analysis;
        let (source, target) = (&analysis.apparent(source), &analysis.reduce(target));
        if source == target
            || is_inert(source)
            || is_inert(target)
            || !self.compared.insert((source.clone(), target.clone()))
        {
            return;
        }
        match (source, target) {
            (_, Type::Unknown(Cause::MissingDependency)) | (Type::Unknown(Cause::MissingDependency), _) => {}
            (known, Type::Unknown(_)) | (Type::Unknown(_), known) => {
                self.leaking.extend(analysis.select(known, self.name).declarations());
            }
            (Type::Compound(Form::Union, parts), _) => {
                parts.iter().for_each(|it| self.convert(it, target, depth))
            }
            (_, Type::Compound(Form::Union, parts)) => {
                let is_named = |it: &&Type<'g>| {
                    it.declaration().is_some_and(|it| analysis.as_supertype(source, it).is_some())
                };
                let mut options: Vec<_> = parts.iter().filter(is_named).collect();
                if options.is_empty() && !parts.contains(source) {
                    options.extend(parts.iter().filter(|it| analysis.fit(source, it) != Fit::No));
                }
                options.into_iter().for_each(|it| self.convert(source, it, depth));
            }
            (_, Type::Compound(Form::Intersection, parts)) => {
                parts.iter().for_each(|it| self.convert(source, it, depth))
            }
            (Type::Compound(Form::Tuple, ours), Type::Compound(Form::Tuple, theirs)) => {
                ours.iter().zip(&**theirs).for_each(|(ours, theirs)| self.convert(ours, theirs, depth + 1));
            }
            (Type::Compound(Form::Array | Form::Tuple, _), _)
            | (_, Type::Compound(Form::Array | Form::Tuple, _)) => {
                let elements = [source, target].map(|it| analysis.element(it));
                if !elements.contains(&Type::UNINFERRED) {
                    self.convert(&elements[0], &elements[1], depth + 1);
                }
            }
            (_, Type::Function(_) | Type::Compound(OVERLOADS, _)) => {
                self.convert_signatures(source, target, depth)
            }
            (_, Type::Named(wanted)) => match analysis.as_supertype(source, wanted.declaration) {
                Some(found) if !wanted.declaration.name.is_empty() => {
                    found
                        .type_arguments()
                        .zip(wanted.type_arguments())
                        .for_each(|(a, b)| self.convert(&a, &b, depth + 1));
                }
                // A cast may go either way.
                _ if analysis.fit(source, target) != Fit::No || analysis.fit(target, source) != Fit::No => {
                    self.convert_members(source, target, depth);
                }
                _ => {}
            },
            _ => {}
        }
    }

    fn convert_members(&mut self, source: &Type<'g>, target: &Type<'g>, depth: usize) {
        let analysis = self.analysis;
        let (ours, theirs) = (analysis.select(source, self.name), analysis.select(target, self.name));
        if ours.is_named() && theirs.is_named() {
            self.ties.push([ours.declarations(), theirs.declarations()].concat());
        } else if let Some(catch_all) = theirs.declarations().iter().find(|it| is_catch_all(**it)) {
            self.catch_alls.extend(ours.declarations().iter().map(|member| (*member, *catch_all)));
        }
        let is_outside = |of: &Type<'g>| {
            !of.any(&|part| {
                part.declaration().is_some_and(|it| it.file.is_in_project())
                    || matches!(part, Type::Function(_))
            })
        };
        if depth == MAX_DEPTH || (is_outside(source) && is_outside(target)) {
            return;
        }
        for name in analysis.member_names(target).iter().cloned() {
            if name == CALL_SIGNATURE {
                self.convert_signatures(source, target, depth);
            } else if name == INDEX_SIGNATURE {
                let wanted = analysis.member_type(target, &name);
                for name in analysis.member_names(source).iter().filter(|_| wanted != ANY) {
                    self.convert(&analysis.member_type(source, name), &wanted, depth + 1);
                }
            } else {
                let (ours, theirs) = (analysis.select(source, &name), analysis.select(target, &name));
                if ours.is_named()
                    && (ours.declarations() != theirs.declarations()
                        || source.declaration() == target.declaration())
                {
                    self.convert(
                        &analysis.member_type(source, &name),
                        &analysis.member_type(target, &name),
                        depth + 1,
                    );
                }
            }
        }
    }

    fn convert_signatures(&mut self, source: &Type<'g>, target: &Type<'g>, depth: usize) {
        let analysis = self.analysis;
        if depth == MAX_DEPTH {
            return;
        }
        let last = |of| analysis.signatures(of).ok()?.pop()?.function;
        let (Some(ours), Some(theirs)) = (last(source), last(target)) else { return };
        for index in 0..ours.declaration.parameters.len() {
            if let Some((taken, passed)) =
                analysis.parameter_at(&ours, index).zip(analysis.parameter_at(&theirs, index))
            {
                self.convert(&passed, &taken, depth + 1);
            }
        }
        let wanted = analysis.binder.result(&theirs);
        if !is_primitive(&wanted) {
            self.convert(&analysis.binder.result(&ours), &wanted, depth + 1);
        }
    }
}

/// Whether a value goes somewhere as a whole. Literals and choices hand their context to their parts.
fn is_converted(value: Expression<'_>) -> bool {
    let has_place = match value.context {
        Context::None | Context::Callee(_) | Context::Key(_) => false,
        Context::Slot { parent, .. } => {
            matches!(value.at(parent).shape, Shape::Operation(LIST | SPREAD | AND | OR | Operator::Either, _))
        }
        _ => true,
    };
    has_place
        && match value.shape {
            Shape::Constant(_) | Shape::Literal(_) | Shape::Opaque(_) => false,
            Shape::Operation(LIST | SPREAD | AND | OR | Operator::Either | NOT | EQUALS, _) => false,
            Shape::Declared(declaration) => !is_literal(value.at(declaration)),
            _ => true,
        }
}
