//! What a search for one member finds.

use std::rc::Rc;

use purlin_graph::*;

use super::vocabulary::*;

/// What a type has under one name.
#[derive(Clone)]
pub enum Selection<'g> {
    Found(Rc<Found<'g>>),
    Absent,
    /// If it is there at all, code outside the project declares it.
    Outside,
    Unknown(Cause),
}

pub struct Found<'g> {
    /// For a key that nothing declares by name, the index signature or mapped type that admits it.
    pub declarations: Vec<Declaration<'g>>,
    pub value: Value<'g>,
}

/// How to get a member's type, which is not worked out until it is needed.
#[derive(Clone)]
pub enum Value<'g> {
    Of(Vec<Instance<'g>>),
    Is(Type<'g>),
    Either(Vec<Value<'g>>),
    All(Vec<Value<'g>>),
}

/// Whether it stands for many keys, and declares none.
pub fn is_catch_all(declaration: Declaration<'_>) -> bool {
    declaration.name == INDEX_SIGNATURE || declaration.has(MAPPED)
}

impl<'g> Selection<'g> {
    pub fn of(instances: impl IntoIterator<Item = Instance<'g>>) -> Option<Self> {
        let instances: Vec<_> = instances.into_iter().collect();
        let declarations = instances.iter().map(|it| it.declaration).collect();
        (!instances.is_empty()).then(|| Self::found(declarations, Value::Of(instances)))
    }

    pub fn found(declarations: Vec<Declaration<'g>>, value: Value<'g>) -> Self {
        Selection::Found(Rc::new(Found { declarations, value }))
    }

    /// The first that declares the name, else the best account of why none does.
    pub fn first(selections: impl IntoIterator<Item = Self>) -> Self {
        let mut best = Selection::Absent;
        for selection in selections {
            if selection.is_named() {
                return selection;
            } else if selection.rank() > best.rank() {
                best = selection;
            }
        }
        best
    }

    fn rank(&self) -> u8 {
        match self {
            Selection::Absent => 0,
            Selection::Outside => 1,
            Selection::Found(_) => 2,
            Selection::Unknown(_) => 3,
        }
    }

    /// All that declare the name, else as [`Self::first`].
    pub fn joined(selections: Vec<Self>, join: fn(Vec<Value<'g>>) -> Value<'g>) -> Self {
        let (mut declarations, mut values) = (Vec::new(), Vec::new());
        for selection in selections.iter().filter(|it| it.is_named()) {
            if let Selection::Found(found) = selection {
                let new: Vec<_> =
                    found.declarations.iter().filter(|it| !declarations.contains(*it)).collect();
                declarations.extend(new.into_iter().copied());
                values.push(found.value.clone());
            }
        }
        if values.len() > 1 { Self::found(declarations, join(values)) } else { Self::first(selections) }
    }

    pub fn is_named(&self) -> bool {
        matches!(self, Selection::Found(found) if !found.declarations.iter().any(|it| is_catch_all(*it)))
    }

    pub fn declarations(&self) -> &[Declaration<'g>] {
        match self {
            Selection::Found(found) => &found.declarations,
            _ => &[],
        }
    }

    pub fn cause(&self) -> Cause {
        match self {
            Selection::Unknown(cause) => *cause,
            Selection::Outside => Cause::MissingDependency,
            _ => Cause::NoSuchMember,
        }
    }

    pub fn binding(&self) -> Binding<'g> {
        match self {
            Selection::Found(found) => {
                Binding::to(found.declarations.iter().copied()).unwrap_or(Binding::Foreign)
            }
            Selection::Outside => Binding::Foreign,
            other => Binding::Unknown(other.cause()),
        }
    }

    pub fn or(self, other: impl FnOnce() -> Self) -> Self {
        if self.is_named() { self } else { Self::first([self, other()]) }
    }
}

/// Whether every object has it.
pub fn is_universal(member: Declaration<'_>) -> bool {
    !member.file.is_in_project() && member.owner().is_some_and(|owner| owner.name == "Object")
}
