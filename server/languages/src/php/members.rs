//! The members that a receiver has, and what may be said of a name that it is not known to have.

use purlin_graph::facts::{Form, Kind, Meaning, Modifiers, Namespaces, Role, Shape, Visibility};
use purlin_graph::{Binding, Cause, Declaration, Expression, Instance, Occurrence, Type};

use super::hierarchy::{class_around, class_of};
use super::names::{has_name, is_meant};
use super::rules::Query;
use super::vocabulary::*;

/// Only bounds that name each other lead deeper.
const MAX_BOUNDS: usize = 8;

/// What the parts of a receiver's type say of a name.
#[derive(Default)]
pub struct Search<'g> {
    pub found: Vec<Instance<'g>>,
    /// Why some part may have any member at all.
    open: Option<Cause>,
    /// The classes that lack the member, though an object of a subclass may have it.
    lacking: Vec<Declaration<'g>>,
    /// Whether one of those has no ancestor that could hide it.
    is_missing: bool,
    /// Whether some part is a class that cannot be read.
    is_foreign: bool,
    /// Whether the members override one of them, or are those of a trait's users.
    is_one_family: bool,
}

impl<'g> Search<'g> {
    pub fn binding(self) -> Binding<'g> {
        let unbound = match self.open {
            Some(cause) => Binding::Unknown(cause),
            None if self.is_missing => Binding::Unknown(Cause::NoSuchMember),
            None if self.is_foreign || !self.lacking.is_empty() => Binding::Foreign,
            None => Binding::Unknown(Cause::Uninferred),
        };
        if self.is_one_family { Binding::to(self.found) } else { one_of(self.found) }.unwrap_or(unbound)
    }

    /// Why the member may be another than those that were found.
    pub fn remainder(&self) -> Option<Cause> {
        self.open.or(self.is_foreign.then_some(Cause::MissingDependency))
    }
}

impl<'g> Query<'_, 'g> {
    pub fn search(self, receiver: &Type<'g>, name: Occurrence<'g>) -> Search<'g> {
        // `self::` and `parent::` pass on the class that this method was called on.
        let is_forwarding = name.base().is_some_and(|base| match base.shape {
            Shape::Declared(class) => base.at(class).kind.is_type(),
            Shape::Operation(operator, _) => operator == PARENT,
            _ => false,
        });
        let late = class_around(name.owner()).and_then(Declaration::receiver).filter(|_| is_forwarding);
        let mut search = Search::default();
        self.search_in(receiver, late.map(Type::Parameter).as_ref(), name, &mut search, 0);
        let is_overridden_by_all = |base: &Instance<'g>| {
            search
                .found
                .iter()
                .all(|it| it == base || self.overridden(it.declaration).contains(&base.declaration))
        };
        if let Some(base) = search.found.iter().position(is_overridden_by_all) {
            search.found.swap(0, base);
            search.is_one_family = true;
        }
        search
    }

    /// `late` is what `static` means in the member, if not the receiver.
    fn search_in(
        self,
        receiver: &Type<'g>,
        late: Option<&Type<'g>>,
        name: Occurrence<'g>,
        search: &mut Search<'g>,
        depth: usize,
    ) {
        match receiver {
            Type::Meta(class) => self.search_in(class, late, name, search, depth),
            Type::Compound(Form::Union, parts) => {
                parts.iter().for_each(|part| self.search_in(part, late, name, search, depth));
            }
            Type::Compound(Form::Intersection, parts) => {
                let late = late.or(Some(receiver));
                let has_it = |part: &&Type<'g>| {
                    let mut trial = Search::default();
                    self.search_in(part, late, name, &mut trial, depth);
                    !trial.found.is_empty()
                };
                let chosen = parts.iter().find(has_it).map_or(&parts[..], std::slice::from_ref);
                chosen.iter().for_each(|part| self.search_in(part, late, name, search, depth));
            }
            Type::Parameter(generic) => match generic.supertypes().next().filter(|_| depth < MAX_BOUNDS) {
                Some(bound) => {
                    let bound = self.binder.denoted(bound);
                    self.search_in(&bound, late.or(Some(receiver)), name, search, depth + 1);
                    // `new static` runs the constructor of whichever subclass it is.
                    search.lacking.extend(bound.declaration().filter(|_| name.is_named(CONSTRUCTOR)));
                }
                None => search.open = Some(Cause::Dynamic),
            },
            Type::Named(instance) => self.search_class(instance, late.unwrap_or(receiver), name, search),
            Type::Unknown(cause) => search.open = Some(*cause),
            Type::Foreign(..) => search.is_foreign = true,
            Type::Function(_) => search.lacking.extend(self.built_in("Closure")),
            Type::Constant(class) => self.search_in(&self.class_named(class), late, name, search, depth),
            Type::Module(_) => search.open = Some(Cause::Dynamic),
            Type::Compound(..) => {}
        }
    }

    fn search_class(
        self,
        instance: &Instance<'g>,
        late: &Type<'g>,
        name: Occurrence<'g>,
        search: &mut Search<'g>,
    ) {
        let class = instance.declaration;
        if name.namespaces == CLASSES {
            let aliases =
                class.members.and_then(|it| class.at(it).parent()).map(|it| it.declared(name.name()));
            return search.found.extend(aliases.into_iter().flatten().map(Instance::from));
        }
        // A class's code sees its own private member, whatever a subclass declares.
        let around = class_around(name.owner()).filter(|it| *it != class && it.kind != Kind::Trait);
        let is_private = |it: &Declaration<'g>| it.visibility == Visibility::Private;
        let hiding = around
            .filter(|it| self.rules.own_members(*it, name.name(), name.namespaces).iter().any(is_private));
        let start = hiding.and_then(|it| self.upcast(instance, it));
        let sees_private = name.role == Role::Documentation || name.is_named(CONSTRUCTOR);
        let mut found = self.members(
            start.as_ref().unwrap_or(instance),
            late,
            name.name(),
            name.namespaces,
            sees_private,
        );
        if found.is_empty() && class.kind == Kind::Trait {
            let of_user = |user: &Declaration<'g>| {
                self.members(&(*user).into(), &Type::named(*user), name.name(), name.namespaces, false)
            };
            found = self.users(class).iter().flat_map(of_user).collect();
            search.is_one_family = true;
        }
        found.retain(|it| is_meant(it.declaration, name));
        if !found.is_empty() {
            // A magic method may pass the call on to any class's member of that name.
            if found.iter().all(|it| it.declaration.has(VIRTUAL)) && self.has_magic(class, name.namespaces) {
                search.open = Some(Cause::Dynamic);
            }
            found.into_iter().for_each(|it| search.found.extend((!search.found.contains(&it)).then_some(it)));
        } else if name.is_named(CONSTRUCTOR) {
            search.lacking.push(class);
        } else if class.kind == Kind::Trait || self.has_magic(class, name.namespaces) {
            search.open = Some(Cause::Dynamic);
        } else {
            search.lacking.push(class);
            search.is_missing |= !self.ancestry(class).is_open();
        }
    }

    /// The nearest members of this name that a class has or inherits.
    pub fn members(
        self,
        instance: &Instance<'g>,
        late: &Type<'g>,
        name: &str,
        sought: Namespaces,
        sees_private: bool,
    ) -> Vec<Instance<'g>> {
        let ancestry = self.ancestry(instance.declaration);
        for (position, ancestor) in ancestry.classes.iter().enumerate() {
            let class = ancestor.declaration;
            let mut members = self.rules.own_members(class, name, sought);
            let is_own = position == 0 || class.kind == Kind::Trait;
            members.retain(|it| is_own || sees_private || it.visibility != Visibility::Private);
            if !members.is_empty() {
                let mut holder =
                    if position == 0 { instance.clone() } else { ancestor.substitute(&instance.arguments) };
                class.receiver().into_iter().for_each(|it| holder.arguments.set(it, late.clone()));
                return members.into_iter().map(|it| holder.part(it)).collect();
            }
        }
        Vec::new()
    }

    /// What a method without parameters, or one whose arguments do not matter, gives on this object.
    pub fn result_of(self, object: &Instance<'g>, method: &str) -> Option<Type<'g>> {
        let found = self.members(object, &Type::Named(object.clone()), method, FUNCTIONS, false);
        found.first().map(|it| self.binder.result(it))
    }

    /// Whether a class answers for the methods or the properties that it lacks.
    pub fn has_magic(self, class: Declaration<'g>, sought: Namespaces) -> bool {
        let handlers = match sought {
            FUNCTIONS => ["__call", "__callStatic"],
            VARIABLES => ["__get", "__set"],
            _ => return false,
        };
        let declares = |it: &Instance<'g>| {
            handlers.iter().any(|name| !self.rules.own_members(it.declaration, name, FUNCTIONS).is_empty())
        };
        self.ancestry(class).classes.iter().any(declares)
    }

    pub fn doubt(self, name: Occurrence<'g>, sought: Declaration<'g>) -> Option<Cause> {
        if let Meaning::Label(call) = name.meaning {
            let function = sought.owner().filter(|_| sought.kind == Kind::Parameter);
            let function = function.or_else(|| self.rules.promoted_twin(sought)?.owner())?;
            return self.doubt(callee_name(name.at(call))?, function);
        }
        let receiver = self.binder.type_of(name.base()?);
        let holder = class_of(sought).filter(|_| !matches!(receiver, Type::Module(_)))?;
        let search = self.search(&receiver, name);
        if search.open.is_some() || (search.lacking.is_empty() && !search.is_foreign) {
            return search.open;
        }
        // The whole family is worth finding only for a name that has no meaning besides.
        let holders = if search.found.is_empty() { self.holders(sought) } else { [holder].into() };
        let is_mixed_in = |it: Declaration<'g>| matches!(it.kind, Kind::Interface | Kind::Trait);
        let may_be = |class: &Declaration<'g>| match name.is_named(CONSTRUCTOR) {
            true => self.is_late_bound(&receiver) && self.derives(holder, *class),
            false => holders
                .iter()
                .any(|it| self.derives(*it, *class) || (is_mixed_in(*class) && is_mixed_in(*it))),
        };
        let may_be_foreign = search.is_foreign && holders.iter().any(|it| self.ancestry(*it).has_unseen);
        let as_subclass = search.lacking.iter().any(may_be).then_some(Cause::Dynamic);
        may_be_foreign.then_some(Cause::MissingDependency).or(as_subclass)
    }

    fn is_late_bound(self, class: &Type<'g>) -> bool {
        matches!(class.clone().denoted(), Type::Parameter(_))
    }

    pub fn could_name(self, name: Occurrence<'g>, declaration: Declaration<'g>) -> bool {
        if !has_name(declaration, name.name(), name.namespaces) {
            return false;
        }
        match name.meaning {
            Meaning::Label(call) => declaration.owner().is_some_and(|function| {
                declaration.kind == Kind::Parameter
                    && (callee_name(name.at(call)).is_none_or(|it| self.could_name(it, function))
                        || self.may_pass_on(name.at(call), name))
            }),
            Meaning::Member(base) | Meaning::Key(base) => {
                let is_qualified =
                    matches!(&name.at(base).shape, Shape::Literal(it) if it.starts_with(NAMESPACE));
                class_of(declaration)
                    .is_some_and(|class| !is_qualified && self.could_reach(name, declaration, class))
            }
            // A full name that nothing declares is not that of any declaration, and a variable that
            // nothing sets is no other function's.
            Meaning::Lexical | Meaning::Declares(_) => false,
            Meaning::Opaque(_) => true,
        }
    }

    fn could_reach(self, name: Occurrence<'g>, member: Declaration<'g>, class: Declaration<'g>) -> bool {
        let is_static_use = name.file.text()[..name.span.start as usize].ends_with('$');
        if member.kind == Kind::Field
            && !member.has(VIRTUAL)
            && member.has(Modifiers::STATIC) != is_static_use
        {
            return false;
        }
        // A trait's code becomes its user's, and a closure can be bound to any class.
        let may_be_inside = |it: Declaration<'g>| {
            it == class || it.kind == Kind::Trait || (it.kind == Kind::Function && it.name.is_empty())
        };
        member.visibility != Visibility::Private
            || class.kind == Kind::Trait
            || name.owner().is_some_and(|it| it.lineage().any(may_be_inside))
            || self.has_magic(class, member.namespaces)
    }
}

/// Declarations in several files or classes are several symbols, of which a use means one.
pub fn one_of(found: Vec<Instance<'_>>) -> Option<Binding<'_>> {
    let first = found.first()?.declaration;
    let is_twin = |it: Declaration<'_>| {
        it.file == first.file && it.path() == first.path() && it.lineage().all(|it| !it.name.is_empty())
    };
    let is_one_symbol = found.iter().all(|it| it.declaration == first || is_twin(it.declaration));
    Some(if is_one_symbol { Binding::Declarations(found) } else { Binding::Candidates(found) })
}

/// The name of the function, method or constructor that a call names.
pub fn callee_name(call: Expression<'_>) -> Option<Occurrence<'_>> {
    let Shape::Call { callee, .. } = call.shape else { return None };
    call.at(callee).occurrence()
}
