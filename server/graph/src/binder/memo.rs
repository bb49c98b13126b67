//! Remembering the binder's results, safely: a result that a cycle or a limit cut short is used
//! once and forgotten.

use std::cell::{Cell, RefCell};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::Cause;

/// Questions that may be open at once. It keeps the binder within its thread's stack.
const MAX_DEPTH: usize = 2000;
/// Questions that one outermost question may lead to. Cycles defeat memoising, and can be exponential.
const MAX_STEPS: usize = 100_000;

/// The questions that are open, shared by all of a binder's memos.
#[derive(Default)]
pub(super) struct Stack {
    depth: Cell<usize>,
    steps: Cell<usize>,
    /// The depth of the outermost open question that the current one has run into.
    cut_at: Cell<Option<usize>>,
}

impl Stack {
    fn cut(&self, depth: usize) {
        self.cut_at.set(Some(self.cut_at.get().map_or(depth, |earlier| earlier.min(depth))));
    }
}

enum State<V> {
    Open { depth: usize },
    Done(V),
}

/// Answers to one kind of question, for [`super::Binder::remember`].
pub struct Memo<K, V>(RefCell<FxHashMap<K, State<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Memo<K, V> {
    pub(super) fn get(
        &self,
        stack: &Stack,
        key: K,
        give_up: fn(Cause) -> V,
        compute: impl FnOnce() -> V,
    ) -> V {
        match self.0.borrow().get(&key) {
            Some(State::Done(value)) => return value.clone(),
            Some(State::Open { depth }) => {
                stack.cut(*depth);
                return give_up(Cause::Cycle);
            }
            None => {}
        }
        let depth = stack.depth.get() + 1;
        stack.steps.set(if depth == 1 { 0 } else { stack.steps.get() + 1 });
        if depth > MAX_DEPTH || stack.steps.get() > MAX_STEPS {
            stack.cut(0);
            return give_up(Cause::TooComplex);
        }

        self.0.borrow_mut().insert(key.clone(), State::Open { depth });
        let earlier_cut = stack.cut_at.take();
        stack.depth.set(depth);
        let value = compute();
        stack.depth.set(depth - 1);

        // A cycle that closed at this very question cut nothing short that asking again would find.
        match stack.cut_at.replace(earlier_cut).filter(|&cut| cut < depth) {
            None => self.0.borrow_mut().insert(key, State::Done(value.clone())),
            Some(cut) => {
                if depth > 1 {
                    stack.cut(cut);
                }
                self.0.borrow_mut().remove(&key)
            }
        };
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each key counts one more than the next, in a ring of `length` keys.
    fn count(memo: &Memo<usize, usize>, stack: &Stack, key: usize, length: usize) -> usize {
        memo.get(stack, key, |_| 0, || count(memo, stack, (key + 1) % length, length) + 1)
    }

    #[test]
    fn what_a_cycle_cut_short_is_not_remembered() {
        let (memo, stack) = (Memo::default(), Stack::default());
        assert_eq!(count(&memo, &stack, 0, 3), 3);
        assert_eq!(memo.0.borrow().keys().collect::<Vec<_>>(), [&0]);
    }

    #[test]
    fn a_chain_past_the_limit_ends_and_leaves_nothing_behind() {
        let (memo, stack) = (Memo::default(), Stack::default());
        assert_eq!(count(&memo, &stack, 0, usize::MAX), MAX_DEPTH);
        assert!(memo.0.borrow().is_empty());
    }
}
