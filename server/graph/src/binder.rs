//! The binder: follows names to declarations and expressions to types, on demand.
//!
//! It binds and abstains; it does not check types. One binder serves one query on one thread, and
//! what it remembers goes with it.

mod calls;
mod memo;
mod names;
mod values;

use std::cell::OnceCell;
use std::hash::Hash;
use std::rc::Rc;

use rayon::prelude::*;

use crate::{Cause, Declaration, Expression, Graph, Instance, Occurrence, Rules, SourceFile, Sources, Type};
pub use memo::Memo;
use memo::Stack;

/// What an occurrence names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Binding<'g> {
    /// All of these: one symbol may have several declarations. Never empty.
    Declarations(Vec<Instance<'g>>),
    /// One of these. A single candidate may also lose to something that we cannot see.
    Candidates(Vec<Instance<'g>>),
    /// Something known to be declared outside the project, whose declaration we cannot read.
    Foreign,
    Unknown(Cause),
}

impl<'g> Binding<'g> {
    /// `None` when there are no declarations.
    pub fn to<T: Into<Instance<'g>>>(declarations: impl IntoIterator<Item = T>) -> Option<Self> {
        let instances: Vec<_> = declarations.into_iter().map(Into::into).collect();
        (!instances.is_empty()).then_some(Binding::Declarations(instances))
    }

    pub fn instances(&self) -> &[Instance<'g>] {
        match self {
            Binding::Declarations(instances) | Binding::Candidates(instances) => instances,
            Binding::Foreign | Binding::Unknown(_) => &[],
        }
    }

    pub fn declarations(&self) -> impl Iterator<Item = Declaration<'g>> {
        self.instances().iter().map(|instance| instance.declaration)
    }

    /// The first declaration, if the binding is certain.
    pub fn declaration(&self) -> Option<Declaration<'g>> {
        self.declarations().next().filter(|_| matches!(self, Binding::Declarations(_)))
    }
}

pub struct Binder<'g> {
    graph: &'g Graph,
    rules: Vec<OnceCell<Rc<dyn Rules<'g> + 'g>>>,
    stack: Stack,
    bindings: Memo<Occurrence<'g>, Binding<'g>>,
    expression_types: Memo<Expression<'g>, Type<'g>>,
    declared_types: Memo<Declaration<'g>, Type<'g>>,
    results: Memo<Declaration<'g>, Type<'g>>,
    expectations: Memo<Expression<'g>, Option<Type<'g>>>,
}

impl<'g> Binder<'g> {
    pub(crate) fn new(graph: &'g Graph) -> Self {
        Self {
            graph,
            rules: graph.sources().languages().iter().map(|_| OnceCell::new()).collect(),
            stack: Stack::default(),
            bindings: Memo::default(),
            expression_types: Memo::default(),
            declared_types: Memo::default(),
            results: Memo::default(),
            expectations: Memo::default(),
        }
    }

    pub(crate) fn graph(&self) -> &'g Graph {
        self.graph
    }

    pub fn sources(&self) -> &'g Sources {
        self.graph.sources()
    }

    /// A long search should stop when this is true. Its result is then thrown away.
    pub fn is_cancelled(&self) -> bool {
        self.graph.check_cancelled().is_err()
    }

    /// Answers a language's own question once. If it leads back to itself or past a limit, it gets
    /// `give_up`, and no answer that rests on that outlasts it.
    pub fn remember<K: Clone + Eq + Hash, V: Clone>(
        &self,
        memo: &Memo<K, V>,
        key: K,
        give_up: fn(Cause) -> V,
        compute: impl FnOnce() -> V,
    ) -> V {
        memo.get(&self.stack, key, give_up, compute)
    }

    /// Works on `shares` of one language's files in parallel. Each has a binder of its own, with `rules` for that
    /// language, so what it has remembered is freed as it ends. Results keep their order.
    pub fn share_out<R: Rules<'g> + 'g, T: Send>(
        &self,
        shares: &[&[&'g SourceFile]],
        rules: impl Fn() -> R + Sync,
        work: impl Fn(&Binder<'g>, &R, &[&'g SourceFile]) -> T + Sync,
    ) -> Vec<T> {
        let graph = self.graph;
        let work_on = |share: &&[&'g SourceFile]| {
            let (binder, rules) = (Binder::new(graph), Rc::new(rules()));
            if let Some(file) = share.first() {
                binder.rules[file.language_index()].get_or_init(|| rules.clone());
            }
            work(&binder, &rules, share)
        };
        shares.par_iter().with_max_len(1).map(work_on).collect()
    }

    pub(crate) fn rules(&self, file: &SourceFile) -> &(dyn Rules<'g> + 'g) {
        let language = file.language_index();
        self.rules[language]
            .get_or_init(|| self.graph.project(language).rules(self.sources()).into())
            .as_ref()
    }
}
