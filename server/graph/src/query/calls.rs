//! Who calls whom, by the declaration that each call binds to.

use rustc_hash::{FxHashMap, FxHashSet};

use super::coverage::coverage;
use crate::facts::{DeclarationFact, Modifiers, OccurrenceFact, Role};
use crate::{
    Binder, Binding, Call, CallGraph, Cause, Declaration, Graph, Occurrence, Place, QueryError, SourceFile,
    Symbol, Target, Verdict,
};

impl Graph {
    /// Every function and method of the project, and the calls between them.
    pub fn call_graph(&self) -> Result<CallGraph, QueryError> {
        self.query(|binder| {
            let files: Vec<_> = self.sources().project_files().collect();
            let edges = self.for_each_file(&files, |binder, file| {
                let from = |call| {
                    callees(binder, call).into_iter().filter_map(move |to| Some((call.enclosing()?, to)))
                };
                calls_in(file).flat_map(from).collect::<Vec<_>>()
            })?;
            let declared = files.iter().flat_map(|file| file.all::<DeclarationFact>());
            let mut functions: Vec<_> =
                declared.filter(|it| it.kind.is_callable() && it.enclosing() == Some(*it)).collect();
            let defined = definitions_by_prototype(binder, &functions);
            functions.retain(|it| !defined.contains_key(it));
            let indexes: FxHashMap<_, _> = functions.iter().copied().zip(0..).collect();
            let mut seen = FxHashSet::default();
            let edges = edges.into_iter().flatten().flat_map(|(caller, (callee, verdict))| {
                let callees = defined.get(&callee).cloned().unwrap_or_else(|| vec![callee]);
                callees.into_iter().map(move |callee| (caller, (callee, verdict)))
            });
            let calls = edges.filter_map(|(caller, (callee, verdict))| {
                Some(Call { caller: *indexes.get(&caller)?, callee: *indexes.get(&callee)?, verdict })
            });
            Ok(CallGraph {
                calls: calls.filter(|call| seen.insert(*call)).collect(),
                functions: functions.into_iter().map(Declaration::symbol).collect(),
                coverage: coverage(binder, &files, &files, Vec::new()),
            })
        })
    }

    /// The calls that a function makes, each with the place of the called name.
    pub fn callees(&self, target: &Target) -> Result<Vec<(Symbol, Place)>, QueryError> {
        self.query(|binder| {
            let caller = target.declaration(binder)?;
            let calls = calls_in(caller.file).filter(|call| call.enclosing() == Some(caller));
            let described = |call| {
                let mut defined: Vec<_> =
                    callees(binder, call).into_iter().flat_map(|(it, _)| definitions(binder, it)).collect();
                defined.dedup();
                defined.into_iter().map(move |it| (it.symbol(), call.place()))
            };
            Ok(calls.flat_map(described).collect())
        })
    }
}

fn is_prototype(function: Declaration<'_>) -> bool {
    function.has(Modifiers::ANNOUNCED) && !function.has(Modifiers::ABSTRACT)
}

/// The function itself, unless it is a prototype of something that the project defines.
fn definitions<'g>(binder: &Binder<'g>, function: Declaration<'g>) -> Vec<Declaration<'g>> {
    let twins = is_prototype(function).then(|| binder.rules(function.file).twins(binder, function));
    let defined: Vec<_> =
        twins.into_iter().flatten().filter(|it| it.kind.is_callable() && !is_prototype(*it)).collect();
    if defined.is_empty() { vec![function] } else { defined }
}

/// Most are found from the definition, which needs no search of the project.
fn definitions_by_prototype<'g>(
    binder: &Binder<'g>,
    functions: &[Declaration<'g>],
) -> FxHashMap<Declaration<'g>, Vec<Declaration<'g>>> {
    let mut defined: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for &function in functions {
        let prototypes = binder.rules(function.file).announcements(binder, function);
        prototypes
            .into_iter()
            .filter(|it| is_prototype(*it))
            .for_each(|it| defined.entry(it).or_default().push(function));
    }
    for &prototype in functions.iter().filter(|it| is_prototype(**it)) {
        defined.entry(prototype).or_insert_with(|| definitions(binder, prototype));
    }
    defined.retain(|prototype, definitions| definitions[..] != [*prototype]);
    defined
}

fn calls_in(file: &SourceFile) -> impl Iterator<Item = Occurrence<'_>> {
    file.all::<OccurrenceFact>().filter(|occurrence| occurrence.role == Role::Call)
}

fn callees<'g>(binder: &Binder<'g>, call: Occurrence<'g>) -> Vec<(Declaration<'g>, Verdict)> {
    let binding = binder.bind_original(call);
    let verdict = match binding {
        Binding::Candidates(_) => Verdict::Ambiguous(Cause::SeveralCandidates),
        _ => Verdict::Resolved,
    };
    binding
        .declarations()
        .filter(|callee| callee.kind.is_callable())
        .map(|callee| (callee, verdict))
        .collect()
}
