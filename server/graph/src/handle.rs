//! A fact together with its file: what the binder passes around. Handles are `Copy`, and equal when
//! they point at the same fact.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use crate::facts::*;
use crate::{Declarations, Place, SourceFile, Symbol};

pub type Declaration<'g> = Handle<'g, DeclarationFact>;
pub type Expression<'g> = Handle<'g, ExpressionFact>;
pub type Occurrence<'g> = Handle<'g, OccurrenceFact>;
pub type Scope<'g> = Handle<'g, ScopeFact>;

pub struct Handle<'g, T> {
    pub file: &'g SourceFile,
    pub id: Id<T>,
    /// Reading through this field, and not through `Deref`, borrows for the graph's whole life.
    pub fact: &'g T,
}

impl<'g, T> Handle<'g, T> {
    pub(crate) fn new(file: &'g SourceFile, id: Id<T>, fact: &'g T) -> Self {
        Self { file, id, fact }
    }

    /// Another fact of the same file.
    pub fn at<U: Fact>(self, id: Id<U>) -> Handle<'g, U> {
        self.file.at(id)
    }

    pub fn each<U: Fact>(self, ids: &'g [Id<U>]) -> impl Iterator<Item = Handle<'g, U>> + use<'g, T, U> {
        let file = self.file;
        ids.iter().map(move |&id| file.at(id))
    }
}

impl<'g> Scope<'g> {
    pub fn parent(self) -> Option<Self> {
        self.parent.map(|id| self.at(id))
    }

    pub fn owner(self) -> Option<Declaration<'g>> {
        self.owner.map(|id| self.at(id))
    }

    pub fn declared(self, name: &str) -> Declarations<'g> {
        self.file.declared_in(self.id, name)
    }
}

impl<'g> Declaration<'g> {
    pub fn name(self) -> &'g str {
        &self.fact.name
    }

    pub fn has(self, modifiers: Modifiers) -> bool {
        self.modifiers.contains(modifiers)
    }

    pub fn scope(self) -> Scope<'g> {
        self.at(self.scope)
    }

    pub fn owner(self) -> Option<Self> {
        self.owner.map(|id| self.at(id))
    }

    /// Itself, then its owners from the inside out.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |declaration| declaration.owner())
    }

    pub fn annotation(self) -> Option<Expression<'g>> {
        self.annotation.map(|id| self.at(id))
    }

    pub fn value(self) -> Option<Expression<'g>> {
        self.value.map(|id| self.at(id))
    }

    pub fn receiver(self) -> Option<Self> {
        self.receiver.map(|id| self.at(id))
    }

    pub fn generics(self) -> impl Iterator<Item = Self> {
        self.each(&self.fact.generics)
    }

    pub fn parameters(self) -> impl Iterator<Item = Self> {
        self.each(&self.fact.parameters)
    }

    pub fn supertypes(self) -> impl Iterator<Item = Expression<'g>> {
        self.each(&self.fact.supertypes)
    }

    /// What its own body declares, in source order.
    pub fn members(self) -> impl Iterator<Item = Self> {
        let later = self.file.facts().declarations.iter().enumerate().skip(self.id.index() + 1);
        // Whatever a declaration holds is lowered right after it.
        later
            .take_while(move |(_, fact)| fact.owner.is_some_and(|owner| owner.index() >= self.id.index()))
            .filter(move |(_, fact)| Some(fact.scope) == self.members)
            .map(move |(index, fact)| Handle::new(self.file, Id::new(index), fact))
    }

    pub fn members_named(self, name: &str) -> impl Iterator<Item = Self> + use<'g> {
        self.members.map(|scope| self.file.declared_in(scope, name)).into_iter().flatten()
    }

    /// Whether it is a parameter, or declared in a block.
    pub fn is_local(self) -> bool {
        self.scope().kind == ScopeKind::Local
    }

    /// Whether it is declared anywhere inside a function.
    pub fn is_inside_function(self) -> bool {
        self.lineage().skip(1).any(|owner| owner.kind.is_callable() || owner.kind == Kind::Signature)
    }

    /// Whether it belongs in a list of symbols: it is no import, and nothing local.
    pub fn is_listed(self) -> bool {
        self.lineage().all(|around| !around.is_local())
            && self.occurrence().is_some_and(|name| matches!(name.meaning, Meaning::Declares(_)))
            && self.kind != Kind::Alias
            && self.name != "_"
            && (self.kind != Kind::Module || self.members.is_some())
    }

    /// The nearest symbol or test that this is, or is a part of. It is what uses and is used.
    pub fn unit(self) -> Option<Self> {
        self.lineage()
            .find(|it| it.has(Modifiers::TEST) || it.is_listed())
            .filter(|it| it.kind != Kind::Module)
    }

    /// What has the parameters of a callable symbol: itself, or the function that is its value or type.
    pub fn signature(self) -> Option<Self> {
        let written = |it: Expression<'g>| match it.shape {
            Shape::Declared(id) => {
                Some(it.at(id)).filter(|it| it.kind.is_callable() || it.kind == Kind::Signature)
            }
            _ => None,
        };
        let given = self.value().and_then(written).filter(|_| self.parameters.is_empty());
        let is_own = self.kind.is_callable() || self.kind == Kind::Signature;
        given.or(is_own.then_some(self)).or_else(|| written(self.annotation()?))
    }

    /// Whether it is a parameter that every call must give an argument.
    pub fn is_mandatory(self) -> bool {
        !self.modifiers.intersects(Modifiers::OPTIONAL | Modifiers::VARIADIC | Modifiers::KEYWORDS)
    }

    /// The names from its outermost owner down to its own.
    pub fn path(self) -> Vec<&'g str> {
        let names = self.lineage().flat_map(|it| [Some(it.name()), it.fact.attached_to.as_deref()]);
        let mut path: Vec<_> = names.flatten().filter(|name| !name.is_empty()).collect();
        path.reverse();
        path
    }

    pub fn qualified_name(self) -> String {
        self.path().join(".")
    }

    pub fn occurrence(self) -> Option<Occurrence<'g>> {
        self.occurrence.map(|id| self.at(id))
    }

    /// Its name, or its start if it has none.
    pub fn span(self) -> Span {
        let start = Span { start: self.extent.start, end: self.extent.start };
        self.occurrence().map_or(start, |occurrence| occurrence.span)
    }

    pub fn place(self) -> Place {
        self.file.place(self.span())
    }

    pub fn symbol(self) -> Symbol {
        Symbol {
            name: self.qualified_name(),
            kind: self.kind,
            place: self.place(),
            extent: self.extent.range(),
            end_line: self.file.document().line_at(self.extent.end as usize),
        }
    }

    /// The declaration that people would say this lies in: the nearest method or top-level function,
    /// else the nearest field, variable or type.
    pub fn enclosing(self) -> Option<Self> {
        let outline = || self.lineage().filter(|it| it.occurrence.is_some() && !it.is_local());
        outline().find(|it| it.kind.is_callable()).or_else(|| outline().find(|it| it.kind != Kind::Alias))
    }
}

impl<'g> Expression<'g> {
    /// The name or member that this is, if it is one.
    pub fn occurrence(self) -> Option<Occurrence<'g>> {
        match self.shape {
            Shape::Reference(id) => Some(self.at(id)),
            _ => None,
        }
    }

    /// A call's arguments; none for anything else.
    pub fn arguments(self) -> &'g [Argument] {
        match &self.fact.shape {
            Shape::Call { arguments, .. } => arguments,
            _ => &[],
        }
    }
}

impl<'g> Occurrence<'g> {
    pub fn name(self) -> &'g str {
        &self.fact.name
    }

    /// Whether its name is `name`, in another case too where that does not matter.
    #[inline]
    pub fn is_named(self, name: &str) -> bool {
        self.name.len() == name.len()
            && self.name.eq_ignore_ascii_case(name)
            && (self.name == name || self.namespaces.intersects(self.file.language().caseless()))
    }

    /// Whether it has the name of `declaration`. Another case counts only in a namespace of theirs.
    pub fn is_named_like(self, declaration: Declaration<'_>) -> bool {
        self.is_named(declaration.name())
            && (self.name == declaration.name || self.namespaces.intersects(declaration.namespaces))
    }

    pub fn scope(self) -> Scope<'g> {
        self.at(self.scope)
    }

    pub fn owner(self) -> Option<Declaration<'g>> {
        self.owner.map(|id| self.at(id))
    }

    pub fn expression(self) -> Option<Expression<'g>> {
        self.expression.map(|id| self.at(id))
    }

    /// What this token declares, if it is a declaration's name.
    pub fn declared(self) -> Option<Declaration<'g>> {
        match self.meaning {
            Meaning::Declares(id) => Some(self.at(id)),
            _ => None,
        }
    }

    /// The expression before the dot, if this is a member.
    pub fn base(self) -> Option<Expression<'g>> {
        match self.meaning {
            Meaning::Member(base) => Some(self.at(base)),
            _ => None,
        }
    }

    /// The call whose function this names.
    pub fn call(self) -> Option<Expression<'g>> {
        let callee_end = |call: Expression<'g>| match call.shape {
            Shape::Call { callee, .. } => {
                let callee = call.at(callee).span;
                let is_argument = |it: &Argument| call.at(it.value).span.contains(self.span);
                let is_named = call.span.contains(self.span) && callee.start <= self.span.start;
                (is_named && self.span.end <= callee.end && !call.arguments().iter().any(is_argument))
                    .then_some(callee.end)
            }
            _ => None,
        };
        let calls = self.file.all::<ExpressionFact>().filter(|_| self.role == Role::Call);
        calls.filter_map(|call| Some((callee_end(call)?, call))).min_by_key(|it| it.0).map(|it| it.1)
    }

    pub fn enclosing(self) -> Option<Declaration<'g>> {
        self.owner()?.enclosing()
    }

    pub fn place(self) -> Place {
        self.file.place(self.span)
    }
}

impl<T> Deref for Handle<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.fact
    }
}

impl<T> Clone for Handle<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<'_, T> {}

impl<T> PartialEq for Handle<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.fact, other.fact)
    }
}

impl<T> Eq for Handle<'_, T> {}

impl<T> Hash for Handle<'_, T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.fact, state);
    }
}

impl fmt::Debug for Declaration<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({})", self.qualified_name(), self.place())
    }
}
