//! The types that the binder infers. They exist to find members, so they are as coarse as that allows.

mod arguments;

use std::rc::Rc;

use crate::facts::{Form, Name};
use crate::{Cause, Declaration, Folder, SourceFile};
pub use arguments::Arguments;

/// The generic and compound types that one type may be made of. Each `pair(x, x)` doubles them.
const MAX_NESTED_TYPES: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type<'g> {
    Unknown(Cause),
    /// A declared type, named or anonymous.
    Named(Instance<'g>),
    Function(Signature<'g>),
    /// A type parameter that nothing has been put in for.
    Parameter(Declaration<'g>),
    Compound(Form, Rc<[Type<'g>]>),
    /// Known to be declared in outside code that we cannot read. It keeps its type arguments.
    Foreign(Name, Rc<[Type<'g>]>),
    /// The type of an expression that denotes a type, not a value.
    Meta(Rc<Type<'g>>),
    Module(Module<'g>),
    /// One string or number.
    Constant(Name),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Module<'g> {
    Folder(&'g Folder),
    File(&'g SourceFile),
    /// A dotted name that no one file or folder holds.
    Path(Name),
}

/// A declaration, with the arguments for its own generics and for those around it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance<'g> {
    pub declaration: Declaration<'g>,
    pub arguments: Arguments<'g>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature<'g> {
    pub function: Instance<'g>,
    /// For a method taken from its type, what its extra first argument must be.
    pub receiver: Option<Rc<Type<'g>>>,
}

impl<'g> Type<'g> {
    pub const UNINFERRED: Self = Type::Unknown(Cause::Uninferred);

    pub fn named(declaration: Declaration<'g>) -> Self {
        Type::Named(declaration.into())
    }

    pub fn compound(form: Form, parts: impl IntoIterator<Item = Self>) -> Self {
        Type::Compound(form, parts.into_iter().collect())
    }

    pub fn foreign(name: impl Into<Name>) -> Self {
        Type::Foreign(name.into(), Rc::new([]))
    }

    /// The type of an expression that denotes this type.
    pub fn meta(self) -> Self {
        if self.is_unknown() { self } else { Type::Meta(Rc::new(self)) }
    }

    /// The type that an expression of this type denotes.
    pub fn denoted(self) -> Self {
        match self {
            Type::Meta(denoted) => Rc::unwrap_or_clone(denoted),
            Type::Unknown(_) | Type::Foreign(..) => self,
            _ => Type::UNINFERRED,
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Type::Unknown(_))
    }

    /// Why nothing could be made of this type.
    pub fn cause(&self) -> Cause {
        match self {
            Type::Unknown(cause) => *cause,
            Type::Foreign(..) => Cause::MissingDependency,
            _ => Cause::Uninferred,
        }
    }

    pub fn declaration(&self) -> Option<Declaration<'g>> {
        match self {
            Type::Named(instance) => Some(instance.declaration),
            _ => None,
        }
    }

    /// Its parts, if it has this form.
    pub fn parts(&self, wanted: Form) -> Option<&[Self]> {
        match self {
            Type::Compound(form, parts) if *form == wanted => Some(parts),
            _ => None,
        }
    }

    /// Whether `test` holds for this type or for any that it is made of.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Type::Named(instance) | Type::Function(Signature { function: instance, .. }) => {
                    instance.arguments.iter().any(|(_, argument)| argument.any(test))
                }
                Type::Compound(_, parts) | Type::Foreign(_, parts) => parts.iter().any(|part| part.any(test)),
                Type::Meta(denoted) => denoted.any(test),
                Type::Unknown(_) | Type::Parameter(_) | Type::Module(_) | Type::Constant(_) => false,
            }
    }

    /// Itself, unless it has grown too large to copy and compare. A wide union is not large.
    pub(crate) fn bounded(self) -> Self {
        if self.nested() > MAX_NESTED_TYPES { Type::Unknown(Cause::TooComplex) } else { self }
    }

    /// How many of the types that it is made of have parts, itself included.
    fn nested(&self) -> usize {
        match self {
            Type::Named(instance) | Type::Function(Signature { function: instance, .. }) => {
                instance.arguments.nested()
            }
            Type::Compound(_, parts) | Type::Foreign(_, parts) => nested_with(parts.iter()),
            Type::Meta(denoted) => denoted.nested(),
            Type::Unknown(_) | Type::Parameter(_) | Type::Module(_) | Type::Constant(_) => 0,
        }
    }

    pub fn substitute(&self, arguments: &Arguments<'g>) -> Self {
        if arguments.is_empty() { self.clone() } else { self.filled(arguments).bounded() }
    }

    fn filled(&self, arguments: &Arguments<'g>) -> Self {
        let each = |parts: &[Self]| parts.iter().map(|part| part.filled(arguments)).collect();
        match self {
            Type::Parameter(parameter) => arguments.get(*parameter).unwrap_or(self).clone(),
            Type::Named(instance) => Type::Named(instance.filled(arguments, Self::filled)),
            Type::Function(Signature { function, receiver }) => Type::Function(Signature {
                function: function.filled(arguments, Self::filled),
                receiver: receiver.as_ref().map(|receiver| Rc::new(receiver.filled(arguments))),
            }),
            Type::Compound(form, parts) => Type::Compound(*form, each(parts)),
            Type::Foreign(name, parts) => Type::Foreign(name.clone(), each(parts)),
            Type::Meta(denoted) => denoted.filled(arguments).meta(),
            Type::Unknown(_) | Type::Module(_) | Type::Constant(_) => self.clone(),
        }
    }
}

/// [`Type::nested`] of a type that has these parts.
fn nested_with<'a, 'g: 'a>(parts: impl Iterator<Item = &'a Type<'g>>) -> usize {
    parts.map(Type::nested).reduce(usize::saturating_add).map_or(0, |below| below.saturating_add(1))
}

impl<'g> Instance<'g> {
    /// A member or other part of this, which sees the same arguments.
    pub fn part(&self, declaration: Declaration<'g>) -> Self {
        Self { declaration, arguments: self.arguments.clone() }
    }

    /// The arguments for its own generics, in order.
    pub fn type_arguments(&self) -> impl Iterator<Item = Type<'g>> {
        self.declaration.generics().map(|generic| Type::Parameter(generic).substitute(&self.arguments))
    }

    /// Substitutes in the arguments that it has, and takes on those for generics around it: an
    /// anonymous type mentions them without listing them.
    pub fn substitute(&self, outer: &Arguments<'g>) -> Self {
        self.filled(outer, Type::substitute)
    }

    fn filled(&self, outer: &Arguments<'g>, fill: impl Fn(&Type<'g>, &Arguments<'g>) -> Type<'g>) -> Self {
        let own = self.arguments.iter().map(|(parameter, argument)| (*parameter, fill(argument, outer)));
        let surrounding = outer.iter().filter(|(parameter, _)| {
            let declares_it = |around: Declaration<'g>| {
                parameter
                    .owner()
                    .is_some_and(|owner| around == owner || around.attached_to.as_ref() == Some(&owner.name))
            };
            self.arguments.get(*parameter).is_none() && self.declaration.lineage().any(declares_it)
        });
        let arguments = self.arguments.replaced_by(own.chain(surrounding.cloned()).collect());
        Self { declaration: self.declaration, arguments }
    }
}

impl<'g> From<Declaration<'g>> for Instance<'g> {
    fn from(declaration: Declaration<'g>) -> Self {
        Self { declaration, arguments: Arguments::default() }
    }
}

impl<'g> From<Instance<'g>> for Signature<'g> {
    fn from(function: Instance<'g>) -> Self {
        Self { function, receiver: None }
    }
}
