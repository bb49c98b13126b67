//! What a type inherits from: its bounds, its ancestors with their type arguments, and its erasure.

use std::rc::Rc;

use purlin_graph::facts::{Form, Kind, Shape};
use purlin_graph::*;

use super::rules::Query;
use super::vocabulary::*;

/// How far bounds and type arguments are followed. Only a type that refers to itself goes deeper.
pub const MAX_TYPE_DEPTH: usize = 10;

/// What may hold members that we cannot see, from the least to the most in doubt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unseen {
    Nothing,
    /// A class of the JDK that one of our stubs describes in part.
    Stubbed,
    /// A class of a library, which cannot inherit from the project.
    Foreign,
    Unknown(Cause),
}

impl Unseen {
    pub fn of(unreadable: &Type<'_>) -> Self {
        match unreadable {
            Type::Foreign(..) => Self::Foreign,
            other => Self::Unknown(other.cause()),
        }
    }

    /// What a member is that was not found.
    pub fn binding<'g>(self) -> Binding<'g> {
        match self {
            Self::Nothing => Binding::Unknown(Cause::NoSuchMember),
            Self::Stubbed | Self::Foreign => Binding::Foreign,
            Self::Unknown(cause) => Binding::Unknown(cause),
        }
    }
}

pub struct Ancestry<'g> {
    /// The class and all that it inherits from, each before its own ancestors.
    pub classes: Vec<Instance<'g>>,
    pub unreadable: Vec<Type<'g>>,
    pub unseen: Unseen,
}

/// Whether a generic class is used without type arguments.
pub fn is_raw(class: Declaration<'_>, arguments: &Arguments<'_>) -> bool {
    class.generics().next().is_some_and(|first| arguments.get(first).is_none())
}

/// An ancestor or an inherited member, seen from one instance of the class.
pub fn seen_from<'g>(class: &Instance<'g>, inherited: &Instance<'g>) -> Instance<'g> {
    match is_raw(class.declaration, &class.arguments) {
        true => inherited.declaration.into(),
        false => inherited.substitute(&class.arguments),
    }
}

pub fn own_instance(class: Declaration<'_>) -> Instance<'_> {
    Instance { declaration: class, arguments: class.generics().map(|it| (it, Type::Parameter(it))).collect() }
}

impl<'g> Query<'_, 'g> {
    pub fn this(self, class: Declaration<'g>) -> Type<'g> {
        Type::Named(own_instance(class))
    }

    /// The direct ones, the superclass first.
    pub fn supertypes(self, class: Declaration<'g>) -> Vec<Type<'g>> {
        let written = class.supertypes().map(|written| match written.shape {
            // An anonymous class with `<>` extends whatever its constructor call is inferred to make.
            Shape::Call { .. } => self.binder.type_of(written),
            _ => self.binder.denoted(written),
        });
        let implied = match class.kind {
            _ if class.has(HAS_SUPERCLASS) => None,
            Kind::Enum => Some(self.core_with("Enum", Type::named(class))),
            _ if class.has(RECORD) => Some(self.core("Record")),
            _ if class.has(ANNOTATION) => {
                let annotation = self.rules.class(class.file, "java.lang.annotation", "Annotation");
                annotation.and_then(|it| it.declaration()).map(Type::named)
            }
            _ => Some(self.core("Object")).filter(|object| object.declaration() != Some(class)),
        };
        implied.into_iter().chain(written).collect()
    }

    pub fn core_with(self, name: &'static str, argument: Type<'g>) -> Type<'g> {
        match self.core(name) {
            Type::Named(Instance { declaration, .. }) => Type::Named(Instance {
                declaration,
                arguments: declaration.generics().zip([argument]).collect(),
            }),
            unknown => unknown,
        }
    }

    pub fn ancestry(self, class: Declaration<'g>) -> Rc<Ancestry<'g>> {
        let give_up = |cause| {
            Rc::new(Ancestry { classes: Vec::new(), unreadable: Vec::new(), unseen: Unseen::Unknown(cause) })
        };
        self.binder.remember(&self.rules.ancestries, class, give_up, || {
            let is_partial = class.file.is_stub() && !class.has(COMPLETE);
            let unseen = if is_partial { Unseen::Stubbed } else { Unseen::Nothing };
            let mut all = Ancestry { classes: vec![own_instance(class)], unreadable: Vec::new(), unseen };
            for supertype in self.supertypes(class) {
                let Type::Named(parent) = &supertype else {
                    all.unseen = all.unseen.max(Unseen::of(&supertype));
                    all.unreadable.push(supertype);
                    continue;
                };
                let above = self.ancestry(parent.declaration);
                all.unseen = all.unseen.max(above.unseen);
                let unreadable = above.unreadable.iter().filter(|it| !all.unreadable.contains(it));
                all.unreadable.extend(unreadable.cloned().collect::<Vec<_>>());
                let ancestors = || above.classes.iter().filter(|it| it.declaration != class);
                all.classes.retain(|known| ancestors().all(|it| it.declaration != known.declaration));
                all.classes.extend(ancestors().map(|it| seen_from(parent, it)));
            }
            if let Some(object) = self.core("Object").declaration() {
                all.classes.retain(|it| it.declaration != object);
                all.classes.push(object.into());
            }
            Rc::new(all)
        })
    }

    pub fn inherits(self, class: Declaration<'g>, ancestor: Declaration<'g>) -> bool {
        class == ancestor || self.ancestry(class).classes.iter().any(|it| it.declaration == ancestor)
    }

    /// What a type variable, a wildcard or an intersection is known to be a subtype of.
    pub fn direct_bounds(self, subject: &Type<'g>) -> Option<Vec<Type<'g>>> {
        let bounds: Vec<_> = match subject {
            Type::Parameter(generic) => generic.supertypes().map(|it| self.binder.denoted(it)).collect(),
            Type::Compound(Form::Intersection, parts) => parts.to_vec(),
            Type::Compound(EXTENDS | CAPTURE | OPEN, parts) => parts.first().cloned().into_iter().collect(),
            Type::Compound(SUPER, _) => Vec::new(),
            _ => return None,
        };
        Some(if bounds.is_empty() { vec![self.core("Object")] } else { bounds })
    }

    /// The classes, arrays, primitives and unreadable types that a value of this type is one of.
    pub fn bounds(self, subject: &Type<'g>) -> Vec<Type<'g>> {
        let mut bounds = vec![subject.clone()];
        for _ in 0..MAX_TYPE_DEPTH {
            let above: Vec<_> = bounds.iter().map(|it| self.direct_bounds(it)).collect();
            if above.iter().all(Option::is_none) {
                return bounds;
            }
            bounds = above
                .into_iter()
                .zip(bounds)
                .flat_map(|(above, own)| above.unwrap_or_else(|| vec![own]))
                .collect();
        }
        vec![Type::Unknown(Cause::Cycle)]
    }

    /// The type as an instance of one of its ancestors.
    pub fn as_ancestor(self, subject: &Type<'g>, ancestor: Declaration<'g>) -> Option<Instance<'g>> {
        self.bounds(subject).iter().find_map(|bound| {
            let Type::Named(class) = bound else { return None };
            if class.declaration == ancestor {
                return Some(class.clone());
            }
            let ancestry = self.ancestry(class.declaration);
            let found = ancestry.classes.iter().find(|it| it.declaration == ancestor)?;
            Some(seen_from(&self.capture(class), found))
        })
    }

    /// Each wildcard becomes one unknown type within its own bounds and those of its parameter.
    pub fn capture(self, class: &Instance<'g>) -> Instance<'g> {
        let captured = |(generic, argument): &(Declaration<'g>, Type<'g>)| {
            let Type::Compound(form @ (EXTENDS | SUPER), parts) = argument else {
                return (*generic, argument.clone());
            };
            let (upper, lower) = if *form == EXTENDS { (parts.first(), None) } else { (None, parts.first()) };
            let declared =
                generic.supertypes().map(|it| self.binder.denoted(it).substitute(&class.arguments));
            let upper = self.intersection(upper.cloned().into_iter().chain(declared).collect());
            (*generic, Type::compound(CAPTURE, std::iter::once(upper).chain(lower.cloned())))
        };
        Instance { declaration: class.declaration, arguments: class.arguments.iter().map(captured).collect() }
    }

    pub fn intersection(self, parts: Vec<Type<'g>>) -> Type<'g> {
        match &parts[..] {
            [] => self.core("Object"),
            [only] => only.clone(),
            _ => Type::compound(Form::Intersection, parts),
        }
    }

    pub fn erasure(self, subject: &Type<'g>) -> Type<'g> {
        match self.bounds(subject).into_iter().next() {
            Some(Type::Named(class)) => Type::named(class.declaration),
            Some(Type::Foreign(name, _)) => Type::foreign(name),
            Some(Type::Compound(Form::Array, parts)) => {
                // A variable that is bounded by an array of itself is an error, and must still end.
                let is_flat = matches!(subject, Type::Compound(..));
                Type::compound(
                    Form::Array,
                    parts.iter().map(|it| if is_flat { self.erasure(it) } else { Type::UNINFERRED }),
                )
            }
            other => other.unwrap_or(Type::UNINFERRED),
        }
    }

    pub fn element(self, array: &Type<'g>) -> Option<Type<'g>> {
        self.bounds(array).iter().find_map(|it| it.parts(Form::Array)?.first().cloned())
    }
}
