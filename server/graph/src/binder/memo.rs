//! Remembering the binder's results, safely: a result that a cycle or a limit cut short is used
//! once and forgotten, or in a long search kept only while the cycles that it met are open.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::Cause;

/// Questions that may be open at once. It keeps the binder within its thread's stack.
const MAX_DEPTH: usize = 2000;
/// Questions that one outermost question may lead to. Cycles defeat memoising, and can be exponential.
const MAX_STEPS: usize = 100_000;
/// After this many of them, results that cycles cut short are worth keeping.
const LONG_SEARCH_STEPS: usize = 1000;
/// After this many, such a result serves until the outermost of its cycles closes. Asking again might
/// find more, but would most likely pass the limit and find nothing.
const LAST_RESORT_STEPS: usize = 4000;

/// The depths of the open questions that one has run into, counted from 1. A limit is at 0.
type Cuts = BTreeSet<usize>;

/// The questions that are open, shared by all of a binder's memos.
#[derive(Default)]
pub(super) struct Stack {
    open: RefCell<Vec<Question>>,
    asked: Cell<u64>,
    steps: Cell<usize>,
}

struct Question {
    number: u64,
    cuts: Cuts,
}

impl Stack {
    /// Tells the innermost question what it has run into. A cycle that closes at that very question
    /// cuts nothing short that asking again would find.
    fn cut(&self, depths: impl IntoIterator<Item = usize>) {
        let mut open = self.open.borrow_mut();
        let own = open.len();
        if let Some(question) = open.last_mut() {
            question.cuts.extend(depths.into_iter().filter(|depth| *depth < own));
        }
    }

    /// The depth of the new question, unless it passes a limit.
    fn open(&self) -> Option<usize> {
        let depth = self.open.borrow().len() + 1;
        self.steps.set(if depth == 1 { 0 } else { self.steps.get() + 1 });
        if depth > MAX_DEPTH || self.steps.get() > MAX_STEPS {
            self.cut([0]);
            return None;
        }
        let number = self.asked.replace(self.asked.get() + 1);
        self.open.borrow_mut().push(Question { number, cuts: Cuts::new() });
        Some(depth)
    }

    /// What the innermost question ran into, and so the one that asked it too.
    fn close(&self) -> Cuts {
        let cuts = self.open.borrow_mut().pop().map(|question| question.cuts).unwrap_or_default();
        if !cuts.is_empty() {
            self.cut(cuts.iter().copied());
        }
        cuts
    }

    /// Whether the question at `depth` has been open since only `asked` questions had been asked.
    fn is_still_open(&self, depth: usize, asked: u64) -> bool {
        depth > 0 && self.open.borrow().get(depth - 1).is_some_and(|question| question.number < asked)
    }
}

enum State<V> {
    Open { depth: usize },
    Done(V),
    Provisional(Box<Provisional<V>>),
}

/// Asking again would find no more, as long as the questions that cut it short are open.
struct Provisional<V> {
    value: V,
    cuts: Cuts,
    asked: u64,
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
        if let Some(known) = self.known(stack, &key, give_up) {
            return known;
        }
        let Some(depth) = stack.open() else { return give_up(Cause::TooComplex) };
        self.0.borrow_mut().insert(key.clone(), State::Open { depth });
        let value = compute();
        self.close(stack, key, &value);
        value
    }

    fn known(&self, stack: &Stack, key: &K, give_up: fn(Cause) -> V) -> Option<V> {
        match self.0.borrow().get(key)? {
            State::Done(value) => Some(value.clone()),
            State::Open { depth } => {
                stack.cut([*depth]);
                Some(give_up(Cause::Cycle))
            }
            State::Provisional(kept) => {
                let is_open = |depth: &usize| stack.is_still_open(*depth, kept.asked);
                let is_last_resort = stack.steps.get() > LAST_RESORT_STEPS;
                let needed = if is_last_resort { kept.cuts.first() } else { kept.cuts.last() };
                if !needed.is_some_and(is_open) {
                    return None;
                }
                stack.cut(Vec::from_iter(kept.cuts.iter().copied().take_while(is_open)));
                Some(kept.value.clone())
            }
        }
    }

    fn close(&self, stack: &Stack, key: K, value: &V) {
        let (cuts, mut states) = (stack.close(), self.0.borrow_mut());
        if cuts.is_empty() {
            states.insert(key, State::Done(value.clone()));
        } else if stack.steps.get() > LONG_SEARCH_STEPS && !cuts.contains(&0) {
            let kept = Provisional { value: value.clone(), cuts, asked: stack.asked.get() };
            states.insert(key, State::Provisional(Box::new(kept)));
        } else {
            states.remove(&key);
        }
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

    /// Each key asks for all below it, and the lowest for the highest. It tells why its last question was given up.
    fn ask_all_below(memo: &Memo<usize, Option<Cause>>, stack: &Stack, key: usize) -> Option<Cause> {
        let below = if key == 0 { 40..41 } else { 0..key };
        memo.get(stack, key, Some, || below.map(|it| ask_all_below(memo, stack, it)).last().flatten())
    }

    #[test]
    fn a_cycle_under_many_questions_is_not_walked_in_every_order() {
        let (memo, stack) = (Memo::default(), Stack::default());
        assert_eq!(ask_all_below(&memo, &stack, 40), Some(Cause::Cycle));
        let again = memo.get(&stack, 41, Some, || memo.get(&stack, 39, Some, || None));
        assert_eq!(again, None, "what was kept does not serve another question at the same depth");
    }

    #[test]
    fn a_chain_past_the_limit_ends_and_leaves_nothing_behind() {
        let (memo, stack) = (Memo::default(), Stack::default());
        assert_eq!(count(&memo, &stack, 0, usize::MAX), MAX_DEPTH);
        assert!(memo.0.borrow().is_empty());
    }
}
