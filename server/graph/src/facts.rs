//! What one file says, in terms that every language shares.
//!
//! Facts depend on nothing but the file's own text. They hold no reference to another file and no
//! conclusion about what a name means: that is the binder's work.

mod declaration;
mod expression;
mod name_index;
mod occurrence;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use declaration::{DeclarationFact, Kind, Modifiers, Namespaces, Visibility};
pub use expression::{Argument, Context, Entry, ExpressionFact, Form, Operator, Shape};
pub(crate) use name_index::{NameIndex, Named};
pub use occurrence::{EditForm, Meaning, OccurrenceFact, Role, Separator};

pub type Name = smol_str::SmolStr;
/// Most are empty, and then take one word.
pub type List<T> = thin_vec::ThinVec<T>;

pub type DeclarationId = Id<DeclarationFact>;
pub type ExpressionId = Id<ExpressionFact>;
pub type OccurrenceId = Id<OccurrenceFact>;
pub type ScopeId = Id<ScopeFact>;

/// A range of bytes in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

impl From<tree_sitter::Node<'_>> for Span {
    fn from(node: tree_sitter::Node<'_>) -> Self {
        node.byte_range().into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ScopeKind {
    File,
    /// The body of a type or an inline module.
    Members,
    /// A block, or the parameters and generics of a declaration.
    Local,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScopeFact {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    pub owner: Option<DeclarationId>,
    /// Modules and types whose members are all imported here.
    pub globs: List<ExpressionId>,
}

/// Text on which nothing outside it depends, such as the inside of a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Sealed {
    pub span: Span,
    /// Whether some value must stand in its place.
    pub is_value: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    /// The unit that the file says it belongs to, such as its package.
    pub unit: Name,
    /// The builds that include this file, in the language's own notation.
    pub condition: Option<Name>,
    /// The first is the file's own.
    pub(crate) scopes: Vec<ScopeFact>,
    pub(crate) declarations: Vec<DeclarationFact>,
    pub(crate) expressions: Vec<ExpressionFact>,
    pub(crate) occurrences: Vec<OccurrenceFact>,
    pub(crate) by_name: NameIndex,
    pub(crate) sealed: Vec<Sealed>,
    /// Comments and strings, in order.
    pub(crate) prose: Vec<Span>,
    /// What did not parse, in order.
    pub(crate) broken: Vec<Span>,
}

/// The index of a fact within its file. It counts from 1, so that an optional one is no larger.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub(crate) const fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32), PhantomData)
    }

    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl ScopeId {
    pub const FILE: Self = Self::new(0);
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "#{}", self.index())
    }
}

/// A kind of fact, which has a table of its own in every file.
pub trait Fact: Sized + 'static {
    fn table(facts: &Facts) -> &[Self];
    fn table_mut(facts: &mut Facts) -> &mut Vec<Self>;
}

macro_rules! stored_in {
    ($($fact:ty => $table:ident),*) => {$(
        impl Fact for $fact {
            fn table(facts: &Facts) -> &[Self] {
                &facts.$table
            }

            fn table_mut(facts: &mut Facts) -> &mut Vec<Self> {
                &mut facts.$table
            }
        }
    )*};
}

stored_in!(
    ScopeFact => scopes,
    DeclarationFact => declarations,
    ExpressionFact => expressions,
    OccurrenceFact => occurrences
);
