//! A file's declarations by name. Every use of a name asks this in each scope around it, so it compares no text:
//! names are told apart by 64 bits of a hash, as files are in the cache.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{DeclarationFact, DeclarationId, ScopeId};

/// Ordered by hash, then scope, then position.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct NameIndex(Box<[Named]>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Named {
    #[serde(with = "postcard::fixint::le")]
    hash: u64,
    scope: ScopeId,
    pub id: DeclarationId,
}

impl NameIndex {
    pub fn new(declarations: &[DeclarationFact]) -> Self {
        let named = |(index, it): (usize, &DeclarationFact)| Named {
            hash: xxh3_64(it.name.as_bytes()),
            scope: it.scope,
            id: DeclarationId::new(index),
        };
        let mut all: Box<[_]> = declarations.iter().enumerate().map(named).collect();
        all.sort_unstable_by_key(|it| (it.hash, it.scope.index(), it.id.index()));
        Self(all)
    }

    pub fn anywhere(&self, name: &str) -> &[Named] {
        self.having(xxh3_64(name.as_bytes()), |it| it.hash)
    }

    pub fn within(&self, scope: ScopeId, name: &str) -> &[Named] {
        self.having((xxh3_64(name.as_bytes()), scope.index()), |it| (it.hash, it.scope.index()))
    }

    fn having<K: Ord>(&self, wanted: K, key: impl Fn(&Named) -> K) -> &[Named] {
        let rest = &self.0[self.0.partition_point(|it| key(it) < wanted)..];
        match rest.first() {
            Some(first) if key(first) == wanted => &rest[..rest.partition_point(|it| key(it) == wanted)],
            _ => &[],
        }
    }
}
