//! The members of a type.

use purlin_graph::facts::{Form, Modifiers, Namespaces};
use purlin_graph::*;

use super::rules::Analysis;
use super::selection::{Selection, Value, is_catch_all, is_universal};
use super::vocabulary::*;
use crate::fit::Fit;

impl<'g> Analysis<'_, 'g> {
    pub fn member_type(self, receiver: &Type<'g>, name: &str) -> Type<'g> {
        match self.select(receiver, name) {
            Selection::Found(found) => self.type_of_value(&found.value, receiver, Namespaces::VALUES),
            other => Type::Unknown(other.cause()),
        }
    }

    /// What a token names, including the names that `new`, `require` and links stand for.
    pub fn select_named(self, receiver: &Type<'g>, name: Occurrence<'g>) -> Selection<'g> {
        match (name.namespaces.contains(UNSPOKEN), name.name()) {
            (true, "constructor") => {
                let functions =
                    self.constructors(receiver).into_iter().flatten().filter_map(|it| it.function);
                let first = functions.map(|it| it.declaration).find(|it| it.kind == Kind::Constructor);
                let all = first.into_iter().flat_map(|it| it.scope().declared("constructor"));
                Selection::of(all.map(Instance::from)).unwrap_or(Selection::Outside)
            }
            (true, _) => match Self::scope_of(receiver).and_then(|it| Some((it, Self::whole_module(it)?))) {
                Some((scope, whole)) => {
                    let of = |it: Declaration<'g>| Value::Of(vec![it.into()]);
                    let branches: Vec<_> = Self::whole_modules(scope).map(of).collect();
                    let value = if branches.len() > 1 { Value::Either(branches) } else { of(whole) };
                    let has_more = |scope: Scope<'g>| {
                        let mut all = scope.file.all::<facts::DeclarationFact>();
                        all.any(|it| it.has(EXPORT_ONLY) && !it.has(WHOLE_MODULE))
                    };
                    let is_plain = !scope.file.is_in_project() || !has_more(scope);
                    let both = || Value::All(vec![value.clone(), Value::Is(receiver.clone())]);
                    Selection::found(vec![whole], if is_plain { value.clone() } else { both() })
                }
                None => Selection::Outside,
            },
            (false, text) => match (self.select(receiver, text), receiver) {
                (Selection::Absent | Selection::Outside, Type::Meta(class))
                    if name.role == facts::Role::Documentation =>
                {
                    self.select(class, text)
                }
                (selection, _) => selection,
            },
        }
    }

    pub fn select(self, receiver: &Type<'g>, name: &str) -> Selection<'g> {
        self.binder.remember(
            &self.memory.selections,
            (receiver.clone(), name.into()),
            Selection::Unknown,
            || {
                let select = || self.select_in(&self.apparent(receiver), name);
                self.nested(select).unwrap_or(Selection::Unknown(Cause::TooComplex))
            },
        )
    }

    fn select_in(self, receiver: &Type<'g>, name: &str) -> Selection<'g> {
        let of_global = |global: &str| self.select(&self.global_type(global, []), name);
        let of_function = || match name {
            CALL_SIGNATURE | CONSTRUCT_SIGNATURE | INDEX_SIGNATURE => Selection::Absent,
            _ => of_global("CallableFunction"),
        };
        match receiver {
            Type::Unknown(cause) => Selection::Unknown(*cause),
            Type::Foreign(_, arguments) if arguments.is_empty() => Selection::Outside,
            Type::Foreign(..) => Selection::Unknown(Cause::MissingDependency),
            Type::Module(Module::Path(_)) => {
                let globals = self.globals(name);
                let has_value = globals.iter().any(|it| it.namespaces.contains(Namespaces::VALUES));
                let found = globals.iter().filter(|_| has_value).map(|it| Instance::from(*it));
                Selection::of(found).unwrap_or(Selection::Unknown(Cause::Dynamic))
            }
            Type::Module(_) => Self::scope_of(receiver)
                .map_or(Selection::Unknown(Cause::Undefined), |it| self.export(it, name)),
            Type::Named(mapped) if mapped.declaration.has(MAPPED) => self.mapped_member(mapped, name),
            Type::Named(variant) if matches!(variant.declaration.kind, Kind::Variant | Kind::Enum) => {
                of_global("String")
            }
            Type::Named(instance) => self.instance_member(instance, name),
            Type::Meta(denoted) => match &**denoted {
                Type::Named(it) if it.declaration.kind == Kind::Module => {
                    self.static_member(it.declaration, name)
                }
                Type::Named(it) => self.static_member(it.declaration, name).or(of_function),
                _ => Selection::Absent,
            },
            Type::Function(it) => self.static_member(it.function.declaration, name).or(of_function),
            Type::Constant(constant) => self.select(&plain(form_of_constant(constant)), name),
            Type::Compound(form, parts) => match *form {
                Form::Union | Form::Intersection => {
                    let each: Vec<_> = parts.iter().map(|part| self.select(part, name)).collect();
                    let unknown = each.iter().find(|it| matches!(it, Selection::Unknown(_))).cloned();
                    match *form {
                        Form::Union => unknown.unwrap_or_else(|| Selection::joined(each, Value::Either)),
                        _ => self.intersected(each),
                    }
                }
                Form::Tuple if name.parse::<usize>().is_ok() => Selection::found(
                    Vec::new(),
                    Value::Is(self.indexed(receiver, &Type::Constant(name.into()))),
                ),
                Form::Array | Form::Tuple => match self.global_type("Array", [self.element(receiver)]) {
                    Type::Named(array) => self.instance_member(&array, name),
                    _ => Selection::Outside,
                },
                OVERLOADS => parts.first().map_or(Selection::Absent, |it| self.select(it, name)),
                STRING | KEY_OF => of_global("String"),
                NUMBER => of_global("Number"),
                BOOLEAN | PREDICATE => of_global("Boolean"),
                SYMBOL | BIGINT | UNTYPED => Selection::Outside,
                UNSOLVED => Selection::Unknown(Cause::Uninferred),
                _ => self.object_member(name),
            },
            Type::Parameter(_) => Selection::Absent,
        }
    }

    /// What every object has does not count beside what one part declares.
    fn intersected(self, mut each: Vec<Selection<'g>>) -> Selection<'g> {
        let is_universal = |it: &Selection<'g>| it.declarations().iter().any(|it| is_universal(*it));
        if each.iter().any(|it| it.is_named() && !is_universal(it)) {
            each.retain(|it| !is_universal(it));
        }
        Selection::joined(each, Value::All)
    }

    fn object_member(self, name: &str) -> Selection<'g> {
        const UNIVERSAL: [&str; 7] = [
            "constructor",
            "toString",
            "toLocaleString",
            "valueOf",
            "hasOwnProperty",
            "isPrototypeOf",
            "propertyIsEnumerable",
        ];
        if !UNIVERSAL.contains(&name) {
            return Selection::Absent;
        }
        let declared = self.globals("Object");
        Selection::of(declared.iter().flat_map(|it| it.members_named(name)).map(Instance::from))
            .unwrap_or(Selection::Outside)
    }

    /// A type as each of its declarations has it, since each has generics of its own.
    pub fn parts_of(self, instance: &Instance<'g>) -> Vec<Instance<'g>> {
        let restated = |&twin: &Declaration<'g>| {
            let mut part = instance.part(twin);
            if twin != instance.declaration {
                part.arguments.extend(twin.generics().zip(instance.type_arguments()));
            }
            part
        };
        let twins = self.twins(instance.declaration);
        twins.iter().filter(|it| it.kind.is_type() || **it == instance.declaration).map(restated).collect()
    }

    /// What a type, or a constructor function, declares itself under a name.
    pub fn own_members(self, instance: &Instance<'g>, name: &str, is_static: bool) -> Vec<Instance<'g>> {
        let mut found = Vec::new();
        for part in self.parts_of(instance) {
            let holder = part.declaration;
            let declared = holder.members_named(name).filter(|it| it.has(Modifiers::STATIC) == is_static);
            let assigns = || holder.file.all().any(|it: Declaration<'g>| it.has(ASSIGNED));
            let namesakes =
                self.rules.assigners.get(holder.file, assigns).then(|| holder.file.declarations_named(name));
            let assigned = namesakes.into_iter().flatten().filter(|it| it.has(ASSIGNED));
            let assigned = assigned.filter(|it| self.holder(*it) == Some((holder, is_static)));
            found.extend(
                declared.filter(|it| it.kind != Kind::Constructor).chain(assigned).map(|it| part.part(it)),
            );
        }
        found
    }

    /// The declaration that has a member, and whether on itself rather than on its instances.
    pub fn holder(self, member: Declaration<'g>) -> Option<(Declaration<'g>, bool)> {
        if !member.has(ASSIGNED) {
            return Some((
                member.scope().owner().filter(|_| is_member(member))?,
                member.has(Modifiers::STATIC),
            ));
        }
        match self.apparent(&self.binder.type_of(unnarrowed(anchor(member)?))) {
            Type::Named(instance) => Some((instance.declaration, false)),
            Type::Meta(class) => Some((class.declaration()?, true)),
            Type::Function(signature) => Some((signature.function.declaration, true)),
            Type::Compound(OVERLOADS, parts) => match parts.first()? {
                Type::Function(signature) => Some((signature.function.declaration, true)),
                _ => None,
            },
            _ => None,
        }
    }

    fn instance_member(self, instance: &Instance<'g>, name: &str) -> Selection<'g> {
        let own = self.own_members(instance, name, false);
        let is_assigned =
            |it: &Instance<'g>| it.declaration.has(ASSIGNED) && it.declaration.annotation.is_none();
        let inherited = || {
            let each = self.bases(instance).iter().map(|base| self.select(base, name)).collect();
            if is_literal(instance.declaration) {
                Selection::joined(each, Value::Either)
            } else {
                self.inherited(each)
            }
        };
        if !own.is_empty() && own.iter().all(is_assigned) && instance.declaration.kind == Kind::Class {
            // An assignment to what a base class declares leaves it that class's type. A symbol that
            // another file makes is another symbol, however it is spelled.
            let is_other = |it: &Declaration<'g>| {
                is_catch_all(*it) || (name.starts_with('[') && it.file != instance.declaration.file)
            };
            if let Selection::Found(found) = inherited()
                && !found.declarations.iter().any(is_other)
            {
                return Selection::found(own.iter().map(|it| it.declaration).collect(), found.value.clone());
            }
        }
        if let Some(own) = Selection::of(own) {
            return own;
        }
        let inherited = inherited();
        if inherited.is_named() || name.ends_with(['(', ')', ']']) {
            return inherited;
        }
        let is_callable = || !self.own_members(instance, CALL_SIGNATURE, false).is_empty();
        let of_function = || match is_callable() {
            true => self.select(&self.global_type("CallableFunction", []), name),
            false => Selection::Absent,
        };
        let by_name = self.own_members(instance, INDEX_SIGNATURE, false).into_iter().filter(|signature| {
            signature.declaration.parameters().all(|key| !is(NUMBER, &self.binder.declared_type(key)))
        });
        // Without the compiler's library, an installed package may declare only its own part of a global.
        let has_compiler = self.rules.project.library.get().is_some_and(|it| it.has_compiler);
        let is_partial = instance.declaration.file.is_stub()
            || (!has_compiler && super::reduction::library_name(instance).is_some());
        let indexed =
            Selection::of(by_name).unwrap_or(if is_partial { Selection::Outside } else { Selection::Absent });
        Selection::first([self.object_member(name), of_function(), indexed, inherited])
    }

    fn inherited(self, each: Vec<Selection<'g>>) -> Selection<'g> {
        let declared =
            each.iter().find(|it| it.is_named() && !it.declarations().iter().any(|it| is_universal(*it)));
        declared.cloned().unwrap_or_else(|| Selection::first(each))
    }

    fn static_member(self, declaration: Declaration<'g>, name: &str) -> Selection<'g> {
        let twins = self.twins(declaration);
        let mut own: Vec<_> =
            twins.iter().flat_map(|it| self.own_members(&(*it).into(), name, true)).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        own.retain(|it| seen.insert(it.declaration));
        if name == "prototype" && declaration.kind != Kind::Module {
            let named = own.iter().map(|it| it.declaration).filter(|it| it.occurrence.is_some());
            return Selection::found(named.collect(), Value::Is(Type::named(declaration)));
        }
        Selection::of(own).unwrap_or_else(|| {
            let namespaces =
                twins.iter().filter(|it| it.kind == Kind::Module).filter_map(|it| Some(it.at(it.members?)));
            let exported =
                Selection::joined(namespaces.map(|it| self.export(it, name)).collect(), merged_exports);
            let base = declaration.annotation().filter(|_| declaration.kind == Kind::Class);
            exported.or(|| base.map_or(Selection::Absent, |it| self.select(&self.binder.type_of(it), name)))
        })
    }

    fn mapped_member(self, mapped: &Instance<'g>, name: &str) -> Selection<'g> {
        let written = self.mapped_keys(mapped);
        let keys = written.substitute(&mapped.arguments);
        let key = if name == INDEX_SIGNATURE { plain(STRING) } else { string_constant(name) };
        let found =
            |declarations| Selection::found(declarations, Value::Is(self.template(mapped, key.clone())));
        let owner = self.owner_of_keys(&written).or_else(|| self.indexed_by_key(mapped.declaration));
        let owner = owner.map(|it| it.substitute(&mapped.arguments));
        let owner = owner.filter(|it| *it != ANY).or_else(|| self.owner_of_keys(&keys));
        let original = owner.filter(|it| *it != ANY).map(|owner| self.select(&owner, name));
        if name.ends_with(')') {
            return Selection::Absent;
        }
        let is_key = || is(KEY_OF, &written) || self.fit(&key, &keys) != Fit::No;
        match original {
            Some(unknown @ (Selection::Unknown(_) | Selection::Outside)) => unknown,
            Some(Selection::Found(original)) if is_key() => found(original.declarations.clone()),
            // `as` makes keys that are not followed here.
            _ if mapped.declaration.value.is_some() => Selection::Unknown(Cause::UnsupportedSyntax),
            _ if self.fit(&key, &keys) == Fit::No => self.object_member(name),
            _ if self.reduce(&keys).is_unknown() && self.reduce(&keys) != ANY => {
                Selection::Unknown(Cause::Uninferred)
            }
            _ => self.object_member(name).or(|| found(vec![mapped.declaration])),
        }
    }
}

/// The parts of one namespace export the parts of one symbol.
fn merged_exports(values: Vec<Value<'_>>) -> Value<'_> {
    if !values.iter().all(|it| matches!(it, Value::Of(_))) {
        return Value::All(values);
    }
    Value::Of(
        values
            .into_iter()
            .flat_map(|it| if let Value::Of(instances) = it { instances } else { Vec::new() })
            .collect(),
    )
}
