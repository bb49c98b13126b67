//! Reading a file for the conversions that involve one member name.

use purlin_graph::facts::{Context, ExpressionFact, ExpressionId, Form, Kind, Operator, Shape};
use purlin_graph::*;
use purlin_text::batches;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::go::is_exported;
use crate::go::operators::is_nil;
use crate::go::rules::GoRules;

/// How far into two types a conversion is followed.
const MAX_DEPTH: usize = 6;
/// The source that one thread reads at a time.
const SHARE_BYTES: usize = 512 << 10;

/// What the files read so far show about the methods, or fields, with one name.
pub struct Evidence<'g> {
    sought: Declaration<'g>,
    kind: Kind,
    ties: FxHashMap<Declaration<'g>, Vec<Declaration<'g>>>,
    /// The interfaces that values are asserted to have, each with its method.
    assertions: Vec<(Declaration<'g>, Instance<'g>)>,
    /// Members converted to or from a type that could not be worked out.
    unsettled: FxHashSet<Declaration<'g>>,
    /// Methods converted to or from a type whose code is not installed, and where.
    unseen: Vec<(Declaration<'g>, Expression<'g>)>,
}

impl<'g> Evidence<'g> {
    pub fn new(sought: Declaration<'g>, kind: Kind) -> Self {
        Self {
            sought,
            kind,
            ties: FxHashMap::default(),
            assertions: Vec::new(),
            unsettled: FxHashSet::default(),
            unseen: Vec::new(),
        }
    }

    pub fn ties(&self, member: Declaration<'g>) -> &[Declaration<'g>] {
        self.ties.get(&member).map_or(&[], Vec::as_slice)
    }

    pub fn assertions(&self) -> &[(Declaration<'g>, Instance<'g>)] {
        &self.assertions
    }

    pub fn has_unknown_partner(&self, member: Declaration<'g>) -> bool {
        self.unsettled.contains(&member)
    }

    /// The first place in each file where a member meets code that is not installed.
    pub fn unseen_uses(&self, family: &Family<'g>) -> Vec<Gap> {
        let mut files = FxHashSet::default();
        let ours =
            self.unseen.iter().filter(|(member, at)| family.contains(*member) && files.insert(at.file));
        let gap = |(member, at): &(Declaration<'g>, Expression<'g>)| {
            let message = format!(
                "a value here meets code that is not installed, which may need `{}`",
                member.qualified_name()
            );
            at.file.gap(GapKind::UnseenUse, Some(at.span), message)
        };
        ours.filter_map(gap).collect()
    }

    /// Much source is sifted on all cores first, by binders that soon forget it. Only what tells anything is read here.
    pub fn scan(&mut self, rules: &GoRules<'g>, binder: &Binder<'g>, files: &[&'g SourceFile]) {
        let (sought, kind, project, sources) = (self.sought, self.kind, rules.project, rules.sources);
        let sift = |binder: &Binder<'g>, rules: &GoRules<'g>, share: &[&'g SourceFile]| {
            let tells = |&at: &Expression<'g>| {
                let mut evidence = Self::new(sought, kind);
                Reading { evidence: &mut evidence, rules, binder, at }.read();
                !evidence.is_empty()
            };
            Vec::from_iter(expressions(share).take_while(|_| !binder.is_cancelled()).filter(tells))
        };
        let shares = batches(files, SHARE_BYTES, |file| file.length());
        let telling = match shares.len() {
            0 | 1 => expressions(files).collect(),
            _ => binder.share_out(&shares, || GoRules::new(project, sources), sift).concat(),
        };
        for at in telling {
            Reading { evidence: self, rules, binder, at }.read();
        }
    }

    fn is_empty(&self) -> bool {
        self.ties.is_empty()
            && self.assertions.is_empty()
            && self.unsettled.is_empty()
            && self.unseen.is_empty()
    }
}

fn expressions<'g>(files: &[&'g SourceFile]) -> impl Iterator<Item = Expression<'g>> {
    files.iter().flat_map(|file| file.all::<ExpressionFact>())
}

/// One expression, being read for evidence.
struct Reading<'a, 'g> {
    evidence: &'a mut Evidence<'g>,
    rules: &'a GoRules<'g>,
    binder: &'a Binder<'g>,
    at: Expression<'g>,
}

impl<'g> Reading<'_, 'g> {
    fn read(&mut self) {
        let (binder, at) = (self.binder, self.at);
        match &at.fact.shape {
            Shape::Literal(_) | Shape::Record { annotation: None, .. } => return,
            Shape::Reference(_) if is_nil(at) => return,
            Shape::Cast { value, annotation } => {
                self.assertion(at.at(*value), &binder.denoted(at.at(*annotation)))
            }
            Shape::Call { .. } => self.call(),
            Shape::Operation(Operator::Index, operands) => self.instantiation(operands),
            _ => {}
        }
        self.target_of_reflection();
        if !matches!(at.context, Context::None | Context::Callee(_))
            && let Some(expected) = binder.expected(at).filter(|expected| self.could_matter(expected))
        {
            self.convert(&binder.type_of(at), &expected, 0);
        }
    }

    fn instantiation(&mut self, operands: &[ExpressionId]) {
        let (binder, at) = (self.binder, self.at);
        let name = operands.first().and_then(|generic| at.at(*generic).occurrence());
        let Some(generic) = name.and_then(|name| binder.bind(name).declaration()) else { return };
        let given = operands[1..].iter().map(|argument| binder.denoted(at.at(*argument)));
        let instance = Instance { declaration: generic, arguments: generic.generics().zip(given).collect() };
        self.bounds(&instance);
        // A function that is told an interface, as `errors.AsType` is, most likely asserts to it.
        for (_, argument) in instance.arguments.iter().filter(|_| generic.kind == Kind::Function) {
            self.note_assertion(argument);
        }
    }

    /// `errors.As(err, &target)` and `reflect.TypeOf((*I)(nil))` ask at run time what implements an interface.
    fn target_of_reflection(&mut self) {
        let at = self.at;
        let is_pointer = matches!(at.shape, Shape::Operation(Operator::AddressOf, _))
            || matches!(at.arguments(), [only] if is_nil(at.at(only.value)));
        if is_pointer
            && matches!(at.context, Context::Argument { .. })
            && let Some([target]) = self.binder.type_of(at).parts(Form::Pointer)
        {
            self.note_assertion(target);
        }
    }

    /// Saves working out a value's type, which can mean parsing other packages.
    fn could_matter(&self, expected: &Type<'g>) -> bool {
        match expected {
            Type::Named(named) if self.rules.is_builtin(named.declaration) => {
                !self.members(expected).is_empty()
            }
            Type::Named(_) if self.evidence.kind == Kind::Method => {
                match self.rules.interface(self.binder, expected) {
                    Some(_) => {
                        !self.members(expected).is_empty()
                            || !self.methods_spelling_it_out(expected).is_empty()
                    }
                    None => matches!(
                        self.rules.underlying(self.binder, expected),
                        Type::Foreign(..) | Type::Function(_)
                    ),
                }
            }
            _ => true,
        }
    }

    fn call(&mut self) {
        let (binder, call) = (self.binder, self.at);
        let Ok(signature) = binder.callee(call) else { return };
        self.bounds(&binder.infer(call, &signature, None));
        // In `f(g())`, the results of one call are the arguments of the other.
        if let [only] = call.arguments()
            && matches!(call.at(only.value).shape, Shape::Call { .. })
            && let Type::Compound(Form::Tuple, results) = binder.type_of(call.at(only.value))
        {
            for (index, result) in results.iter().enumerate() {
                if let Some(pattern) = binder.parameter_pattern(call, &signature, index) {
                    self.convert(result, &pattern.substitute(&signature.function.arguments), 0);
                }
            }
        }
    }

    /// A type argument must satisfy its parameter's bound.
    fn bounds(&mut self, instance: &Instance<'g>) {
        for (generic, argument) in instance.declaration.generics().zip(instance.type_arguments()) {
            for bound in generic.supertypes() {
                self.convert(&argument, &self.binder.denoted(bound).substitute(&instance.arguments), 0);
            }
        }
    }

    fn assertion(&mut self, value: Expression<'g>, asserted: &Type<'g>) {
        if !self.members(asserted).is_empty() {
            self.note_assertion(asserted);
            self.convert(asserted, &self.binder.type_of(value), 0);
        }
    }

    fn note_assertion(&mut self, asserted: &Type<'g>) {
        let Some(interface) = self.rules.interface(self.binder, asserted) else { return };
        for assertion in self.members(asserted).into_iter().map(|method| (method, interface.clone())) {
            if !self.evidence.assertions.contains(&assertion) {
                self.evidence.assertions.push(assertion);
            }
        }
    }

    /// What a type has under the sought name.
    fn members(&self, holder: &Type<'g>) -> Vec<Declaration<'g>> {
        let Evidence { sought, kind, .. } = *self.evidence;
        let found = self.rules.select(self.binder, holder, sought.name(), sought.file);
        found.declarations().filter(|member| member.kind == kind).collect()
    }

    fn convert(&mut self, value: &Type<'g>, expected: &Type<'g>, depth: usize) {
        if value == expected || depth > MAX_DEPTH {
            return;
        }
        let (rules, binder) = (self.rules, self.binder);
        match (rules.underlying(binder, value), rules.underlying(binder, expected)) {
            (_, Type::Named(interface)) if interface.declaration.kind == Kind::Interface => {
                self.implement(value, expected, depth)
            }
            (_, unreadable @ (Type::Foreign(..) | Type::Unknown(_))) => {
                self.meet(self.members(value), &unreadable)
            }
            (Type::Named(ours), Type::Named(theirs)) if ours.declaration.kind == theirs.declaration.kind => {
                if ours.declaration == theirs.declaration {
                    let pairs: Vec<_> = ours.type_arguments().zip(theirs.type_arguments()).collect();
                    return pairs.iter().for_each(|(ours, theirs)| self.convert(ours, theirs, depth + 1));
                }
                for (a, b) in ours.declaration.members().zip(theirs.declaration.members()) {
                    if a.name == self.evidence.sought.name
                        && b.name == a.name
                        && self.evidence.kind == Kind::Field
                    {
                        self.tie(&[a], &[b]);
                    }
                    self.convert(
                        &binder.type_of_instance(&ours.part(a)),
                        &binder.type_of_instance(&theirs.part(b)),
                        depth + 1,
                    );
                }
            }
            (Type::Compound(ours, parts), Type::Compound(theirs, wanted)) if ours == theirs => {
                parts
                    .iter()
                    .zip(wanted.iter())
                    .for_each(|(part, wanted)| self.convert(part, wanted, depth + 1));
            }
            (Type::Function(ours), Type::Function(theirs)) => {
                let whole = |it: &Signature<'g>| {
                    Type::compound(
                        Form::Tuple,
                        binder.parameter_types(it).into_iter().chain([binder.result(&it.function)]),
                    )
                };
                // A generic function that is passed as a value takes its type arguments from its place.
                let generic = ours.function.declaration;
                let free: Vec<_> = generic.generics().collect();
                if !free.is_empty() {
                    let arguments = binder.solve(self.at.file, &free, &whole(&ours), &whole(&theirs));
                    self.bounds(&Instance { declaration: generic, arguments });
                }
                self.convert(&whole(&ours), &whole(&theirs), depth + 1);
            }
            _ => {}
        }
    }

    fn implement(&mut self, value: &Type<'g>, interface: &Type<'g>, depth: usize) {
        self.convert_signatures(value, interface, depth);
        let required = self.members(interface);
        if required.is_empty() {
            // An interface that includes an unreadable one may ask for anything.
            let sought = self.evidence.sought;
            if self.rules.select(self.binder, interface, sought.name(), sought.file) == Binding::Foreign
                && !interface.declaration().is_some_and(|it| it.file.is_stub())
            {
                self.meet(self.members(value), &Type::foreign(""));
            }
            return;
        }
        let sought = self.evidence.sought;
        match self.rules.select(self.binder, value, sought.name(), sought.file) {
            Binding::Foreign => self.meet(required, &Type::foreign("")),
            Binding::Unknown(Cause::NoSuchMember) => {}
            Binding::Unknown(cause) => self.meet(required, &Type::Unknown(cause)),
            found => self.tie(
                &found.declarations().filter(|it| it.kind == Kind::Method).collect::<Vec<_>>(),
                &required,
            ),
        }
    }

    /// A type that is spelled out in an interface's method must be spelled alike in the implementation.
    fn convert_signatures(&mut self, value: &Type<'g>, interface: &Type<'g>, depth: usize) {
        let (rules, binder) = (self.rules, self.binder);
        for wanted in self.methods_spelling_it_out(interface) {
            let found = rules.select(binder, value, wanted.declaration.name(), wanted.declaration.file);
            for method in found.instances() {
                self.convert(&binder.type_of_instance(method), &binder.type_of_instance(&wanted), depth + 1);
            }
        }
    }

    /// The interface's methods whose signatures hold an anonymous type with the sought member.
    fn methods_spelling_it_out(&self, interface: &Type<'g>) -> Vec<Instance<'g>> {
        let ours =
            self.rules.interface(self.binder, interface).filter(|it| it.declaration.file.is_in_project());
        let mut methods = ours.map(|it| self.rules.required_methods(self.binder, it)).unwrap_or_default();
        methods.retain(|Instance { declaration: method, .. }| {
            let mut namesakes = method.file.declarations_named(self.evidence.sought.name());
            namesakes
                .any(|it| it != *method && it.kind == self.evidence.kind && method.extent.contains(it.extent))
        });
        methods
    }

    fn meet(&mut self, members: Vec<Declaration<'g>>, unreadable: &Type<'g>) {
        let is_missing = unreadable.cause() == Cause::MissingDependency;
        for member in members {
            // Missing code has no member of ours, and a generic left open is this very value's type.
            if !is_missing && unreadable.cause() != Cause::Uninferred {
                self.evidence.unsettled.insert(member);
            }
            if is_missing && member.kind == Kind::Method && is_exported(member.name()) {
                self.evidence.unseen.push((member, self.at));
            }
        }
    }

    fn tie(&mut self, ours: &[Declaration<'g>], theirs: &[Declaration<'g>]) {
        for (&a, &b) in ours.iter().flat_map(|a| theirs.iter().map(move |b| (a, b))).filter(|(a, b)| a != b) {
            for (from, to) in [(a, b), (b, a)] {
                let tied = self.evidence.ties.entry(from).or_default();
                if !tied.contains(&to) {
                    tied.push(to);
                }
            }
        }
    }
}
