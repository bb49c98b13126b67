//! What no entry point, export or test can reach.

use rustc_hash::FxHashSet;

use super::coverage::coverage;
use crate::facts::DeclarationFact;
use crate::usage::{NodeId, Usage};
use crate::{
    Binder, ConflictKind, DeadCode, Declaration, Exposure, Gap, GapKind, Graph, QueryError, SourceFile,
};

/// Seemingly dead members, times the project's files. Proving one dead may take a search of them all.
const MAX_MEMBER_WORK: usize = 200_000;

impl Graph {
    pub fn dead_code(&self) -> Result<DeadCode, QueryError> {
        self.query(|binder| {
            let usage = self.usage()?;
            let files: Vec<_> = self.sources().project_files().collect();
            let exported = usage.exports();
            let live = |spared: &FxHashSet<NodeId>| {
                let is_implicit = |id: NodeId| {
                    let node = &usage.nodes[id];
                    node.exposure == Exposure::Implicit || !node.is_reportable() || spared.contains(&id)
                };
                let is_root = |id: &NodeId| {
                    matches!(usage.nodes[*id].exposure, Exposure::Start | Exposure::Registered)
                        || exported[*id]
                        || (usage.holders[*id].is_none() && is_implicit(*id))
                };
                usage.reach(usage.ids().filter(is_root), is_implicit)
            };
            let reached = live(&FxHashSet::default());
            let (mut spared, gap) = unaffordable_members(usage, &files, &reached);
            spared.extend(self.spared(usage, &files, &live(&spared), &spared)?);
            let live = live(&spared);

            let reportable = || usage.ids().filter(|id| usage.nodes[*id].is_reportable());
            let is_unreferenced = |id: &NodeId| {
                let is_own = |user: NodeId| user == *id || usage.holders[user] == Some(*id);
                exported[*id]
                    && usage.nodes[*id].exposure == Exposure::Public
                    && usage
                        .stands_for
                        .of(*id)
                        .all(|it| usage.nodes[it].is_announced && usage.holders[it] == usage.holders[*id])
                    && usage.dependents(*id).all(is_own)
                    && usage.members.of(*id).all(|member| usage.dependents(member).all(is_own))
            };
            let symbol = |id: NodeId| usage.nodes[id].symbol.clone();
            Ok(DeadCode {
                dead: reportable().filter(|id| !live[*id]).map(symbol).collect(),
                unreferenced_exports: reportable().filter(is_unreferenced).map(symbol).collect(),
                coverage: coverage(binder, &files, &files, gap.into_iter().collect()),
            })
        })
    }

    /// Those of the seemingly dead that something may need although no code names them.
    fn spared(
        &self,
        usage: &Usage,
        files: &[&SourceFile],
        live: &[bool],
        known: &FxHashSet<NodeId>,
    ) -> Result<FxHashSet<NodeId>, QueryError> {
        let is_suspect = |id: &NodeId| !live[*id] && usage.nodes[*id].is_reportable() && !known.contains(id);
        let mut suspect_files: Vec<_> =
            usage.ids().filter(is_suspect).map(|id| usage.nodes[id].key.file).collect();
        suspect_files.dedup();
        let suspect_files: Vec<_> = suspect_files.into_iter().map(|number| files[number as usize]).collect();
        let skipped: Vec<_> = files.iter().filter(|file| file.summary().skip_reason.is_some()).collect();
        let spared = self.sweep(&suspect_files, |binder, file| {
            let is_spared = |id: &NodeId| {
                let node = &usage.nodes[*id];
                let declaration =
                    node.key.declaration.and_then(|it| file.all::<DeclarationFact>().nth(it as usize));
                skipped.iter().any(|file| file.spells(&node.name))
                    || declaration.is_some_and(|it| {
                        is_needed_by_name(binder, it, |it| usage.id_of(it).is_none_or(|id| live[id]))
                    })
            };
            usage.beside(&file.symbol()).filter(is_suspect).filter(is_spared).collect::<Vec<_>>()
        })?;
        Ok(spared.into_iter().flatten().collect())
    }
}

/// The seemingly dead members, if they are too many to examine. They are doubtful then, and a gap says so.
fn unaffordable_members(
    usage: &Usage,
    files: &[&SourceFile],
    live: &[bool],
) -> (FxHashSet<NodeId>, Option<Gap>) {
    let is_suspect =
        |id: &NodeId| !live[*id] && usage.nodes[*id].is_reportable() && usage.holders[*id].is_some();
    let members: Vec<_> = usage.ids().filter(is_suspect).collect();
    if members.len() * files.len() <= MAX_MEMBER_WORK {
        return Default::default();
    }
    let message = format!(
        "{} members, here and elsewhere, seem unused but are too many to prove dead; ask about a smaller folder",
        members.len()
    );
    let gap = files[usage.nodes[members[0]].key.file as usize].gap(GapKind::UnseenUse, None, message);
    (members.into_iter().collect(), gap)
}

/// Whatever would stop a rename shows a use that no call does: a run time that looks for the name, a
/// string that reflection is given, or an interface that the type is converted to.
fn is_needed_by_name<'g>(
    binder: &Binder<'g>,
    declaration: Declaration<'g>,
    is_live: impl Fn(Declaration<'g>) -> bool,
) -> bool {
    let rules = binder.rules(declaration.file);
    let family = rules.family(binder, declaration);
    let is_live_contract = |it: &Declaration<'g>| {
        let is_structural =
            rules.holder(binder, *it).is_some_and(|holder| rules.is_structural(binder, holder));
        *it != declaration && (!it.file.is_in_project() || (is_structural && is_live(*it)))
    };
    let objections = || rules.objections(binder, &family, &[], &format!("{}0", declaration.name));
    !family.gaps.is_empty()
        || family.members.iter().chain(&family.doubtful).any(is_live_contract)
        || objections()
            .iter()
            .any(|it| matches!(it.kind, ConflictKind::Reserved | ConflictKind::OutsideProject))
}
