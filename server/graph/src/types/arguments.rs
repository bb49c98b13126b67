//! What has been put in for type parameters.
//!
//! Types are copied, compared and hashed at every step of inference, and most of a type is its arguments. So
//! these are shared, and know their own hash and size.

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use super::{Type, nested_with};
use crate::Declaration;

type Pair<'g> = (Declaration<'g>, Type<'g>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arguments<'g>(Option<Rc<Given<'g>>>);

/// Never empty. The hash comes first, so that it is compared first.
#[derive(Debug, PartialEq, Eq)]
struct Given<'g> {
    hash: u64,
    nested: usize,
    pairs: Box<[Pair<'g>]>,
}

impl<'g> Arguments<'g> {
    pub fn get(&self, parameter: Declaration<'g>) -> Option<&Type<'g>> {
        self.iter().find(|(known, _)| *known == parameter).map(|(_, argument)| argument)
    }

    pub fn set(&mut self, parameter: Declaration<'g>, argument: Type<'g>) {
        self.extend([(parameter, argument)]);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Pair<'g>> {
        self.pairs().iter()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub(super) fn nested(&self) -> usize {
        self.0.as_ref().map_or(0, |given| given.nested)
    }

    /// These very arguments, if `pairs` says the same.
    pub(super) fn replaced_by(&self, pairs: Vec<Pair<'g>>) -> Self {
        if pairs == self.pairs() { self.clone() } else { Self::new(pairs) }
    }

    fn new(pairs: Vec<Pair<'g>>) -> Self {
        Self((!pairs.is_empty()).then(|| {
            let nested = nested_with(pairs.iter().map(|(_, argument)| argument));
            Rc::new(Given { hash: FxBuildHasher.hash_one(&pairs), nested, pairs: pairs.into() })
        }))
    }

    fn pairs(&self) -> &[Pair<'g>] {
        self.0.as_ref().map_or(&[], |given| &given.pairs)
    }
}

impl Hash for Arguments<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.as_ref().map_or(0, |given| given.hash));
    }
}

/// A parameter that has an argument gets the new one in its place.
impl<'g> Extend<Pair<'g>> for Arguments<'g> {
    fn extend<I: IntoIterator<Item = Pair<'g>>>(&mut self, more: I) {
        let more = more.into_iter();
        let mut pairs = Vec::with_capacity(self.pairs().len() + more.size_hint().0);
        pairs.extend_from_slice(self.pairs());
        for (parameter, argument) in more {
            match pairs.iter_mut().find(|(known, _)| *known == parameter) {
                Some((_, earlier)) => *earlier = argument,
                None => pairs.push((parameter, argument)),
            }
        }
        *self = Self::new(pairs);
    }
}

impl<'g> FromIterator<Pair<'g>> for Arguments<'g> {
    fn from_iter<I: IntoIterator<Item = Pair<'g>>>(pairs: I) -> Self {
        Self::new(pairs.into_iter().collect())
    }
}
