//! Judging one rename plan, with the compiler where the tool's opinion does not settle it.

use std::collections::BTreeMap;

use purlin_graph::{Place, RenamePlan};
use purlin_text::{Edit, EditSet, Snapshot};

use crate::Result;
use crate::oracle::{Family, Oracle, Token};
use crate::tokens::{Outcome, token_at};

/// Digits suit every naming convention, and keep a name's case and so its visibility.
pub const SUFFIX: &str = "907";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ruling {
    Compiled,
    NotCompiled,
    ToolRefusesToo,
    BreaksIfForced,
    Broken,
    RefusedNeedlessly,
    RefusalUntried,
    Incomplete,
    NoPlan,
}

impl Ruling {
    pub fn is_sound(self) -> bool {
        matches!(self, Self::Compiled | Self::NotCompiled | Self::ToolRefusesToo | Self::BreaksIfForced)
    }

    pub fn wording(self) -> &'static str {
        match self {
            Self::Compiled => "complete, and compiles",
            Self::NotCompiled => "complete, not compiled",
            Self::ToolRefusesToo => "refused, as the tool does",
            Self::BreaksIfForced => "refused, and breaks the build if forced",
            Self::Broken => "complete, but breaks the build",
            Self::RefusedNeedlessly => "refused without good reason",
            Self::RefusalUntried => "refused, not compiled",
            Self::Incomplete => "incomplete",
            Self::NoPlan => "no plan",
        }
    }
}

pub struct Judge<'a, 's> {
    pub oracle: &'a mut Oracle<'s>,
    pub snapshot: &'a Snapshot,
    /// The errors of the untouched project. Without them nothing is compiled.
    pub baseline: Option<&'a [String]>,
    /// How many more undisputed plans to compile.
    pub remaining: usize,
}

impl Judge<'_, '_> {
    /// Where Purlin edits more than the tool, the compiler decides. If the build holds with those
    /// edits and breaks without them, the tool missed them, and they are counted apart.
    pub fn settle_overreach(
        &mut self,
        plan: &RenamePlan,
        outcomes: &mut BTreeMap<Token, Outcome>,
    ) -> Result<()> {
        let is_extra = |place: &&Place| outcomes.get(&token_at(place)) == Some(&Outcome::WronglyResolved);
        let extra: Vec<_> = plan.references.sites.iter().map(|site| &site.place).filter(is_extra).collect();
        let Some(baseline) = self.baseline.filter(|_| !extra.is_empty()) else { return Ok(()) };
        let mut theirs = RenamePlan { edits: EditSet::new(), ..plan.clone() };
        for change in plan.edits.changes(self.snapshot)? {
            let is_shared = |edit: &Edit| {
                let mut here = extra.iter().filter(|it| it.origin.in_project() == Some(&change.path));
                !here.any(|it| (it.start..=it.end).contains(&edit.range.start))
            };
            let edits = change.edits.iter().filter(|it| is_shared(it)).cloned().collect();
            theirs.edits.edit(change.path.clone(), &*self.snapshot.read(&change.path)?, edits)?;
            if let Some(to) = change.moved_to {
                theirs.edits.move_file(change.path, to);
            }
        }
        if self.first_new_error(&theirs, baseline)?.is_some()
            && self.first_new_error(plan, baseline)?.is_none()
        {
            let missed = outcomes.values_mut().filter(|it| **it == Outcome::WronglyResolved);
            missed
                .for_each(|it| *it = Outcome::Apart("the tool's rename breaks the build without it".into()));
        }
        Ok(())
    }

    /// The ruling, and the evidence for it. `forced` plans again with every true reference included.
    pub fn rule(
        &mut self,
        plan: &RenamePlan,
        family: &Family,
        outcomes: &BTreeMap<Token, Outcome>,
        forced: impl FnOnce() -> Result<RenamePlan>,
    ) -> Result<(Ruling, String)> {
        let loses_references = outcomes.values().any(Outcome::is_lost);
        let is_overreaching = outcomes.values().any(|it| *it == Outcome::WronglyResolved);
        let tokens_differ = loses_references || is_overreaching;
        if plan.complete {
            let is_disputed = tokens_differ || family.refusal.is_some();
            let Some(baseline) = self.baseline.filter(|_| is_disputed || self.remaining > 0) else {
                return Ok((Ruling::NotCompiled, String::new()));
            };
            self.remaining -= usize::from(!is_disputed && self.remaining > 0);
            let error = self.first_new_error(plan, baseline)?;
            return Ok(error.map_or((Ruling::Compiled, String::new()), |error| (Ruling::Broken, error)));
        }
        let Some(conflict) = plan.conflicts.first() else {
            let doubts = plan.references.sites.iter().filter(|site| site.verdict.cause().is_some()).count();
            let gaps = plan.references.coverage.gaps.iter().take(3);
            let gaps: String = gaps.map(|gap| format!("; {}: {}", gap.path, gap.message)).collect();
            return Ok((Ruling::Incomplete, format!("{doubts} doubtful sites{gaps}")));
        };
        let ruling = match self.baseline {
            _ if family.refusal.is_some() => Ruling::ToolRefusesToo,
            // A build that breaks because Purlin edits the wrong tokens justifies nothing.
            _ if tokens_differ => Ruling::RefusedNeedlessly,
            None => Ruling::RefusalUntried,
            Some(baseline) => match self.first_new_error(&forced()?, baseline)? {
                Some(_) => Ruling::BreaksIfForced,
                None => Ruling::RefusedNeedlessly,
            },
        };
        Ok((ruling, format!("{}: {}", conflict.place, conflict.message)))
    }

    fn first_new_error(&mut self, plan: &RenamePlan, baseline: &[String]) -> Result<Option<String>> {
        let errors = self.oracle.errors(&plan.edits.changes(self.snapshot)?)?;
        Ok(first_new(errors, baseline, &plan.new_name))
    }
}

/// An old error stays old when it quotes the new name, but not when it occurs once more.
fn first_new(errors: Vec<String>, baseline: &[String], new_name: &str) -> Option<String> {
    let as_before =
        |error: &String| error.replace(new_name, new_name.strip_suffix(SUFFIX).unwrap_or(new_name));
    let mut known: Vec<_> = baseline.iter().map(as_before).collect();
    errors.into_iter().find(|error| {
        let error = as_before(error);
        known.iter().position(|it| *it == error).map(|index| known.swap_remove(index)).is_none()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_errors_beyond_the_baseline_are_new() {
        let baseline = ["a: size is unused".to_owned()];
        let renamed = "a: size907 is unused".to_owned();
        assert_eq!(first_new(vec![renamed.clone()], &baseline, "size907"), None);
        assert_eq!(first_new(vec![renamed.clone(); 2], &baseline, "size907"), Some(renamed));
        assert!(first_new(vec!["b: size is undefined".to_owned()], &baseline, "size907").is_some());
    }
}
