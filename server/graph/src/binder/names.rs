//! From an occurrence to its declarations.

use super::{Binder, Binding};
use crate::facts::{Kind, Meaning, ScopeKind};
use crate::{Cause, Declaration, Expression, Instance, Occurrence, Scope, Signature, Type};

/// Aliases that one name may pass through. Only a ring of imports has more.
const MAX_ALIASES: usize = 64;

impl<'g> Binder<'g> {
    /// What an occurrence names. An alias that keeps the name is passed through; one that gives
    /// another name is a symbol of its own.
    pub fn bind(&self, occurrence: Occurrence<'g>) -> Binding<'g> {
        self.through_aliases(self.find(occurrence), MAX_ALIASES, &|alias, target| alias.name == target.name)
    }

    /// What an occurrence stands for, through aliases of any name.
    pub fn bind_original(&self, occurrence: Occurrence<'g>) -> Binding<'g> {
        self.through_aliases(self.find(occurrence), MAX_ALIASES, &|_, _| true)
    }

    /// The nearest declarations for an occurrence, which may be aliases.
    pub fn find(&self, occurrence: Occurrence<'g>) -> Binding<'g> {
        self.bindings.get(&self.stack, occurrence, Binding::Unknown, || {
            let rules = self.rules(occurrence.file);
            if let Some(special) = rules.special_binding(self, occurrence) {
                return special;
            }
            match occurrence.meaning {
                Meaning::Declares(declaration) => {
                    Binding::Declarations(vec![occurrence.at(declaration).into()])
                }
                Meaning::Lexical => self.look_up(occurrence),
                Meaning::Member(base) => self.member(&self.type_of(occurrence.at(base)), occurrence),
                Meaning::Key(record) => rules.key(self, occurrence.at(record), occurrence),
                Meaning::Label(call) => rules.label(self, occurrence.at(call), occurrence),
                Meaning::Opaque(cause) => Binding::Unknown(cause),
            }
        })
    }

    /// Looks a name up in the scopes around it, whatever its meaning says.
    pub fn look_up(&self, name: Occurrence<'g>) -> Binding<'g> {
        let in_scope = |scope: Scope<'g>| {
            let is_block = scope.kind == ScopeKind::Local;
            let local = is_block.then(|| Binding::to(Self::visible_in(scope, name))).flatten();
            match local {
                None if !is_block || !scope.globs.is_empty() => {
                    self.rules(name.file).look_up(self, scope, name)
                }
                local => local,
            }
        };
        let mut scopes = std::iter::successors(Some(name.scope()), |scope| scope.parent());
        scopes.find_map(in_scope).unwrap_or(Binding::Unknown(Cause::Undefined))
    }

    /// The declarations of one scope that a name can see from where it stands.
    pub fn visible_in(scope: Scope<'g>, name: Occurrence<'g>) -> impl Iterator<Item = Declaration<'g>> {
        scope.declared(name.name()).filter(move |declaration| {
            declaration.namespaces.intersects(name.namespaces) && declaration.visible_from <= name.span.start
        })
    }

    pub fn member(&self, receiver: &Type<'g>, name: Occurrence<'g>) -> Binding<'g> {
        match receiver {
            Type::Unknown(cause) => Binding::Unknown(*cause),
            _ => self.rules(name.file).member(self, receiver, name),
        }
    }

    /// The parameter that an argument's label names.
    pub fn parameter_named(&self, call: Expression<'g>, label: Occurrence<'g>) -> Binding<'g> {
        match self.callee(call) {
            Ok(Signature { function, .. }) => {
                let named =
                    function.declaration.parameters().filter(|parameter| parameter.name == label.name);
                Binding::to(named).unwrap_or(Binding::Unknown(Cause::NoSuchMember))
            }
            Err(Type::Foreign(..)) => Binding::Foreign,
            Err(callee) => Binding::Unknown(callee.cause()),
        }
    }

    fn through_aliases(
        &self,
        binding: Binding<'g>,
        allowance: usize,
        passes: &dyn Fn(Declaration<'g>, Occurrence<'g>) -> bool,
    ) -> Binding<'g> {
        let target_of = |alias: Declaration<'g>| {
            let target = alias.value().filter(|_| alias.kind == Kind::Alias)?.occurrence()?;
            passes(alias, target).then_some(target)
        };
        if binding.declarations().all(|declaration| target_of(declaration).is_none()) {
            return binding;
        }
        let Some(allowance) = allowance.checked_sub(1) else { return Binding::Unknown(Cause::Cycle) };
        let mut is_certain = matches!(binding, Binding::Declarations(_));
        let mut found: Vec<Instance<'g>> = Vec::new();
        let mut unreadable = Binding::Foreign;
        for instance in binding.instances() {
            let further = match target_of(instance.declaration) {
                Some(target) => self.through_aliases(self.find(target), allowance, passes),
                None => Binding::Declarations(vec![instance.clone()]),
            };
            is_certain &= matches!(further, Binding::Declarations(_) | Binding::Foreign);
            found.extend(
                further.instances().iter().filter(|it| !found.contains(it)).cloned().collect::<Vec<_>>(),
            );
            if let Binding::Unknown(_) = further {
                unreadable = further;
            }
        }
        match (found.is_empty(), is_certain) {
            (true, _) => unreadable,
            (false, true) => Binding::Declarations(found),
            (false, false) => Binding::Candidates(found),
        }
    }
}
