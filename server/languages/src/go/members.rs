//! Selectors: the fields and methods of a type, its own and those that embedding promotes.

use purlin_graph::facts::{Form, Kind, Modifiers, Namespaces, Shape};
use purlin_graph::*;
use rustc_hash::FxHashSet;

use super::is_exported;
use super::packages::same_package;
use super::rules::GoRules;
use super::structure::{same_symbol, without_pointer};

/// What the types at one depth of embedding have under a name.
#[derive(Default)]
pub struct Level<'g> {
    /// A list for each type that has it: that type's build variants, or the interfaces that it joins.
    pub found: Vec<Vec<Instance<'g>>>,
    /// What to say if nothing is found, when one of the types could not be looked into.
    blind: Option<Binding<'g>>,
    /// The fields that lead to the next depth. Their types wait until they matter, since following
    /// one can mean parsing another package.
    embedded: Vec<Instance<'g>>,
}

impl<'g> GoRules<'g> {
    /// The member that `receiver.name` means in the package of `from`: the shallowest, if it is alone.
    pub fn select(
        &self,
        binder: &Binder<'g>,
        receiver: &Type<'g>,
        name: &'g str,
        from: &'g SourceFile,
    ) -> Binding<'g> {
        let mut blind = None;
        for Level { mut found, blind: blind_here, .. } in self.levels(binder, receiver, name, from) {
            found.iter_mut().for_each(|variants| self.order_variants(variants, from));
            match (found.len(), &blind) {
                (0, _) => blind = blind.or(blind_here),
                (1, None) => return Binding::Declarations(found.concat()),
                _ => return Binding::Candidates(found.concat()),
            }
        }
        blind.unwrap_or(Binding::Unknown(Cause::NoSuchMember))
    }

    /// Each depth of embedding in turn, looked into only when asked for.
    pub fn levels(
        &self,
        binder: &Binder<'g>,
        receiver: &Type<'g>,
        name: &'g str,
        from: &'g SourceFile,
    ) -> impl Iterator<Item = Level<'g>> {
        let mut receiver = Some(receiver.clone());
        let mut embedded: Vec<Instance<'g>> = Vec::new();
        let mut seen = FxHashSet::default();
        std::iter::from_fn(move || {
            let types: Vec<_> = receiver
                .take()
                .into_iter()
                .chain(embedded.iter().map(|it| binder.type_of_instance(it)))
                .collect();
            if types.is_empty() {
                return None;
            }
            let mut level = Level::default();
            for holder in types {
                let mut found = Vec::new();
                self.gather(
                    binder,
                    without_pointer(&holder),
                    name,
                    &mut Gathering { level: &mut level, found: &mut found, seen: &mut seen },
                );
                found.retain(|it| is_exported(name) || same_package(it.declaration.file, from));
                if !found.is_empty() {
                    level.found.push(found);
                }
            }
            embedded = std::mem::take(&mut level.embedded);
            Some(level)
        })
    }

    fn gather(&self, binder: &Binder<'g>, holder: &Type<'g>, name: &'g str, into: &mut Gathering<'_, 'g>) {
        match holder {
            Type::Named(instance) if !into.seen.contains(&instance.declaration) => {
                let declaration = instance.declaration;
                into.seen.insert(declaration);
                into.found
                    .extend(self.methods(binder, declaration, name).into_iter().map(|it| instance.part(it)));
                if declaration.file.is_stub() && !self.is_builtin(declaration) {
                    into.level.blind.get_or_insert(Binding::Foreign);
                }
                for variant in self.variants(binder, declaration) {
                    self.gather_structure(
                        binder,
                        &self.underlying(binder, &Type::Named(as_variant(instance, variant))),
                        name,
                        into,
                    );
                }
            }
            Type::Parameter(parameter) if !into.seen.contains(parameter) => {
                into.seen.insert(*parameter);
                for bound in parameter.supertypes() {
                    self.gather(binder, &binder.denoted(bound), name, into);
                }
            }
            Type::Foreign(..) => drop(into.level.blind.get_or_insert(Binding::Foreign)),
            Type::Unknown(cause) => into.level.blind = Some(Binding::Unknown(*cause)),
            _ => {}
        }
    }

    fn gather_structure(
        &self,
        binder: &Binder<'g>,
        structure: &Type<'g>,
        name: &'g str,
        into: &mut Gathering<'_, 'g>,
    ) {
        match structure {
            Type::Named(instance) => {
                let declaration = instance.declaration;
                into.found.extend(declaration.members_named(name).map(|member| instance.part(member)));
                let embedded = declaration.members().filter(|member| member.has(Modifiers::EMBEDDED));
                into.level.embedded.extend(embedded.map(|field| instance.part(field)));
                for included in declaration.supertypes() {
                    self.gather(
                        binder,
                        &binder.denoted(included).substitute(&instance.arguments),
                        name,
                        into,
                    );
                }
            }
            Type::Compound(Form::Pointer, _) => self.gather(binder, without_pointer(structure), name, into),
            Type::Foreign(..) | Type::Unknown(_) => self.gather(binder, structure, name, into),
            _ => {}
        }
    }

    /// The methods of this name that are declared with the type as their receiver.
    pub fn methods(
        &self,
        binder: &Binder<'g>,
        owner: Declaration<'g>,
        name: &'g str,
    ) -> Vec<Declaration<'g>> {
        if owner.kind == Kind::Interface || owner.name.is_empty() || owner.is_local() {
            return Vec::new();
        }
        let mut methods = self.in_package(owner.file, name, Namespaces::METHODS);
        methods.retain(|method| {
            method.attached_to.as_ref() == Some(&owner.name)
                || self.receiver_type(binder, *method).is_some_and(|receiver| same_symbol(receiver, owner))
        });
        methods
    }

    /// The type that a method is declared on, through any alias.
    pub fn receiver_type(&self, binder: &Binder<'g>, method: Declaration<'g>) -> Option<Declaration<'g>> {
        without_pointer(&binder.declared_type(method.receiver()?)).declaration()
    }

    /// The struct, interface or named type that a field or method belongs to.
    pub fn holder(&self, binder: &Binder<'g>, member: Declaration<'g>) -> Option<Declaration<'g>> {
        member.owner().or_else(|| self.receiver_type(binder, member))
    }

    /// A bare key is a field in a struct's literal, and a value in any other.
    pub fn record_key(
        &self,
        binder: &Binder<'g>,
        record: Expression<'g>,
        name: Occurrence<'g>,
    ) -> Binding<'g> {
        let written = binder.type_of(record);
        match self.record_structure(binder, &written) {
            Type::Named(_) => self.select(binder, &written, name.name(), name.file),
            Type::Compound(..) => binder.look_up(name),
            Type::Foreign(..) => match binder.look_up(name) {
                Binding::Declarations(values) => Binding::Candidates(values[..1].to_vec()),
                _ => Binding::Foreign,
            },
            other => Binding::Unknown(other.cause()),
        }
    }

    /// A literal may leave out `&T` as well as `T`.
    fn record_structure(&self, binder: &Binder<'g>, record: &Type<'g>) -> Type<'g> {
        self.core(binder, without_pointer(&self.core(binder, record)))
    }

    pub fn key_type(&self, binder: &Binder<'g>, collection: &Type<'g>) -> Option<Type<'g>> {
        self.record_structure(binder, collection).parts(Form::Map)?.first().cloned()
    }

    /// The type of a literal's entry, or of a map's subscript.
    pub fn slot_type(&self, binder: &Binder<'g>, parent: Expression<'g>, index: usize) -> Option<Type<'g>> {
        let entries = match &parent.fact.shape {
            Shape::Record { entries, .. } => entries,
            Shape::Operation(_, operands) => {
                return self.key_type(binder, &binder.type_of(parent.at(*operands.first()?)));
            }
            _ => return None,
        };
        match (self.record_structure(binder, &binder.type_of(parent)), entries.get(index)?.key) {
            (Type::Named(_), Some(key)) => Some(binder.type_of(parent.at(key))),
            (Type::Named(fields), None) => {
                Some(binder.type_of_instance(&fields.part(fields.declaration.members().nth(index)?)))
            }
            (Type::Compound(_, parts), _) => parts.last().cloned(),
            (Type::Foreign(name, _), _) => Some(Type::foreign(name)),
            (other, _) => Some(Type::Unknown(other.cause())),
        }
    }
}

struct Gathering<'a, 'g> {
    level: &'a mut Level<'g>,
    found: &'a mut Vec<Instance<'g>>,
    seen: &'a mut FxHashSet<Declaration<'g>>,
}

/// The same type as another build declares it.
fn as_variant<'g>(instance: &Instance<'g>, variant: Declaration<'g>) -> Instance<'g> {
    if variant == instance.declaration {
        return instance.clone();
    }
    Instance { declaration: variant, arguments: variant.generics().zip(instance.type_arguments()).collect() }
}
