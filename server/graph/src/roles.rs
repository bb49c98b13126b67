//! What a language says about the parts that declarations play: in a hierarchy, as a program's
//! surface, and in its tests. Binding never asks these.

use crate::facts::Modifiers;
use crate::{Binder, Declaration, Expression, Occurrence, SourceFile};

/// How a declaration can come to be used other than by the project's code naming it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exposure {
    Internal,
    /// Other projects can name it. A member needs its type to be within their reach.
    Public,
    /// It is used whenever its type is, as a constructor or a destructor is.
    Implicit,
    /// A framework finds it, by a decorator or by its name.
    Registered,
    /// A program starts here.
    Start,
}

#[derive(Default)]
pub struct Ancestors<'g> {
    /// All that heritage clauses lead to, directly or not.
    pub types: Vec<Declaration<'g>>,
    /// Whether some of them could not be read.
    pub has_unseen: bool,
}

pub trait Roles<'g> {
    /// The type that has a member, or that an implementation block is for.
    fn holder(&self, _binder: &Binder<'g>, member: Declaration<'g>) -> Option<Declaration<'g>> {
        member.owner().filter(|owner| owner.kind.is_type())
    }

    fn ancestors(&self, binder: &Binder<'g>, of: Declaration<'g>) -> Ancestors<'g>;

    /// The members that this one overrides or implements by a heritage clause, the project's or not.
    fn overridden(&self, binder: &Binder<'g>, member: Declaration<'g>) -> Vec<Declaration<'g>>;

    /// The prototypes and forward declarations that this one defines, among those that its file can see.
    fn announcements(&self, _binder: &Binder<'g>, _definition: Declaration<'g>) -> Vec<Declaration<'g>> {
        Vec::new()
    }

    /// Whether the build breaks if this member no longer overrides anything.
    fn must_override(&self, _member: Declaration<'g>) -> bool {
        false
    }

    /// Whether a type can implement this one without saying so.
    fn is_structural(&self, _binder: &Binder<'g>, _of: Declaration<'g>) -> bool {
        false
    }

    /// Whether every concrete type under the member's own must implement it.
    fn is_required(&self, _binder: &Binder<'g>, member: Declaration<'g>) -> bool {
        member.has(Modifiers::ABSTRACT)
    }

    /// Whether a type or an implementation block must have all that is required of it.
    fn is_concrete(&self, binder: &Binder<'g>, of: Declaration<'g>) -> bool;

    /// Whether it has an implementation of `required`. `None` if that cannot be told.
    fn provides(&self, binder: &Binder<'g>, of: Declaration<'g>, required: Declaration<'g>) -> Option<bool>;

    fn exposure(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Exposure;

    fn is_test_file(&self, file: &'g SourceFile) -> bool;

    fn is_test_code(&self, declaration: Declaration<'g>) -> bool {
        self.is_test_file(declaration.file)
    }

    /// Whether the compiler or a plug-in of its may know this name, though nothing declares it.
    fn may_be_built_in(&self, _site: Occurrence<'g>) -> bool {
        false
    }

    /// Whether a call of `method` through the token `name` passes the receiver as its first argument.
    fn passes_receiver(
        &self,
        _binder: &Binder<'g>,
        _call: Expression<'g>,
        _name: Occurrence<'g>,
        _method: Declaration<'g>,
    ) -> bool {
        false
    }
}
