//! One project's run: draw the sample, ask both sides, and judge.

use std::collections::{BTreeMap, BTreeSet};

use purlin_graph::{Graph, Inclusion, QueryError, RenamePlan, Selector, Target};
use purlin_text::{Position, RelPath, Snapshot};

use crate::catalog::Project;
use crate::oracle::{Declaration, Family, Oracle, Survey, Token};
use crate::renames::{Judge, Ruling, SUFFIX};
use crate::scratch::Scratch;
use crate::tokens::{self, Outcome, Truth};
use crate::{Options, Result, sample};

pub struct Findings {
    pub snapshot: Snapshot,
    pub files_seen: usize,
    pub files_unseen: usize,
    pub baseline: Option<Vec<String>>,
    pub symbols: Vec<Finding>,
}

/// How Purlin did on one symbol.
pub struct Finding {
    pub name: String,
    pub kind: String,
    pub declared: Token,
    pub is_shared: bool,
    pub outcomes: BTreeMap<Token, Outcome>,
    pub ruling: Ruling,
    pub evidence: String,
}

/// The drawn symbols, each with the tool's references.
pub struct Sample<'s> {
    pub graph: Graph,
    /// The files that the tool sees.
    pub files: &'s BTreeSet<String>,
    pub symbols: Vec<(sample::Drawn<'s>, Family)>,
}

pub fn draw<'s>(
    scratch: &Scratch,
    oracle: &mut Oracle<'_>,
    survey: &'s Survey,
    options: &Options,
) -> Result<Sample<'s>> {
    // Opening has read every file, so the snapshot never sees the renames that follow.
    let graph =
        Graph::new(scratch.snapshot.clone(), purlin_languages::all(), scratch.setup.variables.clone());
    let drawn = sample::draw(&survey.declarations, options.seed, options.symbols);
    if drawn.len() < options.symbols {
        return Err(format!("it has only {} declarations; lower --symbols", drawn.len()).into());
    }
    let with_family = |it: sample::Drawn<'s>| {
        true_family(oracle, graph.snapshot(), it.declaration).map(|family| (it, family))
    };
    let symbols = drawn.into_iter().map(with_family).collect::<Result<_>>()?;
    Ok(Sample { graph, files: &survey.files, symbols })
}

pub fn run(
    project: &Project,
    oracle: &mut Oracle<'_>,
    sample: &Sample<'_>,
    options: &Options,
) -> Result<Findings> {
    let (graph, snapshot) = (&sample.graph, sample.graph.snapshot().clone());
    let baseline = (options.renames > 0).then(|| oracle.errors(&[])).transpose()?;
    let mut judge =
        Judge { oracle, snapshot: &snapshot, baseline: baseline.as_deref(), remaining: options.renames };

    let mut symbols = Vec::new();
    for &(sample::Drawn { declaration, is_shared }, ref family) in &sample.symbols {
        let plan = plan_rename(graph, declaration, &Inclusion::default());
        let verdicts = plan.as_ref().map(|plan| tokens::verdicts(&plan.references)).unwrap_or_default();
        let truth = Truth { family, files: sample.files, exceptions: &project.exceptions };
        let mut outcomes = truth.judge(&verdicts);
        for (token, outcome) in &mut outcomes {
            if !tokens::spells(&snapshot, token, &declaration.name) {
                *outcome = Outcome::Apart("an alias, which a rename leaves alone".to_owned());
            }
        }
        if let Ok(plan) = &plan {
            judge.settle_overreach(plan, &mut outcomes)?;
        }
        let (ruling, evidence) = match &plan {
            Ok(plan) => judge.rule(plan, family, &outcomes, || {
                Ok(plan_rename(graph, declaration, &true_sites(plan, family))?)
            })?,
            Err(error) => (Ruling::NoPlan, error.to_string()),
        };
        let Declaration { token, name, kind } = declaration;
        let (name, kind, declared) = (name.clone(), kind.clone(), token.clone());
        symbols.push(Finding { name, kind, declared, is_shared, outcomes, ruling, evidence });
    }
    let is_unseen = |path: &&RelPath| graph.covers(path) && !sample.files.contains(path.as_str());
    let files_unseen = snapshot.paths().iter().filter(is_unseen).count();
    Ok(Findings { snapshot, files_seen: sample.files.len(), files_unseen, baseline, symbols })
}

fn new_name(declaration: &Declaration) -> String {
    format!("{}{SUFFIX}", declaration.name)
}

/// An oracle that miscounts columns must stop the run, or its faults would pass for Purlin's.
fn true_family(oracle: &mut Oracle<'_>, snapshot: &Snapshot, declaration: &Declaration) -> Result<Family> {
    let Declaration { token, name, .. } = declaration;
    let family = oracle.family(declaration, &new_name(declaration))?;
    if !family.tokens.contains(token) {
        return Err(format!("the oracle's family of `{name}` lacks its declaration at {token}").into());
    }
    match family.tokens.iter().find(|token| !tokens::spells(snapshot, token, name)) {
        Some(stray) => {
            Err(format!("the oracle finds `{name}` at {stray}, where Purlin reads no such word").into())
        }
        None => Ok(family),
    }
}

pub fn plan_rename(
    graph: &Graph,
    declaration: &Declaration,
    inclusion: &Inclusion,
) -> std::result::Result<RenamePlan, QueryError> {
    graph.rename(&find(graph, declaration)?, &new_name(declaration), inclusion)
}

pub fn find(graph: &Graph, declaration: &Declaration) -> std::result::Result<Target, QueryError> {
    let Token { ref path, line, column } = declaration.token;
    graph.find(&Selector::Position { path: RelPath::new(path), position: Position { line, column } })
}

pub fn true_sites(plan: &RenamePlan, family: &Family) -> Inclusion {
    let places = plan.references.sites.iter().map(|site| &site.place);
    let true_places = places.filter(|place| family.tokens.contains(&tokens::token_at(place)));
    let picked = true_places.filter_map(|place| Some((place.origin.in_project()?.clone(), place.start)));
    Inclusion { ambiguous: false, picked: picked.collect() }
}
