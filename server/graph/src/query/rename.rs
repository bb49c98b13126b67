//! Planning a rename: the edits, and every reason to refuse them.

mod check;
mod rewrite;

use super::search::{Search, Token};
use crate::{
    Binder, Conflict, ConflictKind, GapKind, Graph, Inclusion, QueryError, RenamePlan, Target, Verdict,
};
use rewrite::Rewrite;

impl Graph {
    /// The plan is always made, so that it can be shown. Its conflicts say whether it may be applied.
    pub fn rename(
        &self,
        target: &Target,
        new_name: &str,
        inclusion: &Inclusion,
    ) -> Result<RenamePlan, QueryError> {
        self.query(|binder| {
            let search = Search::run(binder, target.declaration(binder)?)?;
            let new_name = search.target.file.without_sigil(new_name);
            let is_edited = |token: &&Token<'_>| !token.is_alias && inclusion.covers(token);
            let edited: Vec<_> = search.sites().filter(is_edited).collect();
            let rewrite = Rewrite::new(binder, &search, &edited, new_name)?;

            let mut conflicts = objections(binder, &search, &edited, new_name);
            if conflicts.is_empty() {
                conflicts = check::rebind(binder, &search, &rewrite)?;
            }
            conflicts.sort();
            conflicts.dedup_by(|a, b| a.place == b.place);

            let references = search.references(binder);
            let hides_sites = |kind| matches!(kind, GapKind::Skipped | GapKind::UnseenUse);
            let complete = conflicts.is_empty()
                && search.sites().all(|token| token.is_alias || inclusion.covers(token))
                && !references.coverage.gaps.iter().any(|gap| hides_sites(gap.kind));
            Ok(RenamePlan {
                references,
                new_name: new_name.to_owned(),
                conflicts,
                edits: rewrite.edits,
                complete,
            })
        })
    }
}

impl Inclusion {
    fn covers(&self, token: &Token<'_>) -> bool {
        let is_picked = |(path, start): &(_, usize)| {
            token.file.origin().in_project() == Some(path) && token.span.start as usize == *start
        };
        match token.verdict {
            Verdict::Resolved => true,
            Verdict::Ambiguous(_) if self.ambiguous => true,
            Verdict::Ambiguous(_) | Verdict::Unknown(_) => self.picked.iter().any(is_picked),
            Verdict::Excluded => false,
        }
    }
}

/// The refusals that need no trial of the edits.
fn objections<'g>(
    binder: &Binder<'g>,
    search: &Search<'g>,
    edited: &[&Token<'g>],
    new_name: &str,
) -> Vec<Conflict> {
    let target = search.target;
    let rules = binder.rules(target.file);
    let unchanged = (target.name == new_name).then(|| format!("`{new_name}` is its name already"));
    if let Some(message) = unchanged.or_else(|| rules.name_error(target, new_name)) {
        return vec![Conflict { place: target.place(), kind: ConflictKind::IllegalName, message }];
    }
    let outside = search.family.members.iter().filter(|member| !member.file.is_in_project()).map(|member| {
        let name = member.qualified_name();
        let message = if *member == target {
            format!("`{name}` is declared outside the project")
        } else {
            format!(
                "`{}` must keep the name of `{name}`, which is declared outside the project",
                target.qualified_name()
            )
        };
        Conflict { place: member.place(), kind: ConflictKind::OutsideProject, message }
    });
    let outside: Vec<_> = outside.collect();
    if !outside.is_empty() {
        return outside;
    }
    let uses: Vec<_> = edited.iter().flat_map(|token| &token.meanings).copied().collect();
    rules.objections(binder, &search.family, &uses, new_name)
}
