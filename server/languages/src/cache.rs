//! A query's memory for plain look-ups.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

/// For results that no open question of the binder can cut short. Others need a
/// [`purlin_graph::Memo`].
pub struct Cache<K, V>(RefCell<FxHashMap<K, V>>);

impl<K: Eq + std::hash::Hash, V: Clone> Cache<K, V> {
    pub fn new() -> Self {
        Self(RefCell::default())
    }

    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        let value = compute();
        self.0.borrow_mut().insert(key, value.clone());
        value
    }
}
