//! A rename checks itself: the edits are made in a scratch snapshot, the old and new names are
//! bound again, and every one must mean what it meant. That finds capture, shadowing and collisions
//! without a rule for any of them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::rewrite::Rewrite;
use crate::facts::{DeclarationFact, OccurrenceFact, Role};
use crate::query::search::Search;
use crate::{
    Binder, Binding, Cause, Conflict, ConflictKind, Declaration, Occurrence, Origin, Place, QueryError,
    SourceFile, Sources,
};

/// A declaration's file and offset in the renamed code, which both sides can work out.
type Address = (Origin, u32);

pub(super) fn rebind<'g>(
    binder: &Binder<'g>,
    search: &Search<'g>,
    rewrite: &Rewrite<'g>,
) -> Result<Vec<Conflict>, QueryError> {
    let graph = binder.graph();
    let scratch = match graph.snapshot().with_edits(&rewrite.trial) {
        Ok(snapshot) => graph.on_trial(snapshot),
        Err(error) => {
            let message = error.to_string();
            return Ok(vec![Conflict {
                place: search.target.place(),
                kind: ConflictKind::Collision,
                message,
            }]);
        }
    };
    let file_after = |file| scratch.sources().project_file(rewrite.origin_after(file).in_project()?);
    let edited: Vec<_> = rewrite.edited_files().filter_map(file_after).collect();
    let (mut files, _) = rayon::join(
        || Sources::lower_where(search.searched.iter().copied(), |file| file.spells(&rewrite.new_name)),
        || Sources::lower_where(edited, |_| true),
    );
    files.extend(&search.read);
    files.sort_by_key(|file| file.origin());
    files.dedup();

    let check = Check { before: binder, after: &Binder::new(&scratch), search, rewrite };
    let pairs: Vec<_> = files.into_iter().filter_map(|file| Some((file, file_after(file)?))).collect();
    let collisions = check.collisions(&pairs);
    if !collisions.is_empty() {
        return Ok(collisions);
    }
    let mut conflicts = Vec::new();
    for (before, after) in pairs {
        graph.check_cancelled()?;
        conflicts.extend(check.changed_meanings(before, after));
    }
    Ok(conflicts)
}

impl Conflict {
    /// `rival`, which stands at `place`, has the new name already.
    pub fn collision(rival: Declaration<'_>, place: Place) -> Self {
        let message =
            format!("the name is taken by the {} `{}`", rival.kind.as_str(), rival.qualified_name());
        Self { place, kind: ConflictKind::Collision, message }
    }
}

struct Check<'a, 'g, 's> {
    before: &'a Binder<'g>,
    after: &'a Binder<'s>,
    search: &'a Search<'g>,
    rewrite: &'a Rewrite<'g>,
}

impl<'g, 's> Check<'_, 'g, 's> {
    fn collisions(&self, pairs: &[(&'g SourceFile, &'s SourceFile)]) -> Vec<Conflict> {
        let renamed: Vec<_> = pairs.iter().flat_map(|&(before, after)| self.renamed(before, after)).collect();
        let Some(first) = renamed.first() else { return Vec::new() };
        let family = self.search.family.members.iter().chain(&self.search.family.doubtful);
        let family: FxHashSet<_> = family.map(|member| self.address_before(*member)).collect();
        let (rivals, mut seen) =
            (self.after.rules(first.file).rivals(self.after, &renamed), FxHashSet::default());
        let rivals =
            rivals.into_iter().filter(|rival| seen.insert(*rival) && !family.contains(&address(*rival)));
        rivals.map(|rival| Conflict::collision(rival, self.place_before(rival))).collect()
    }

    fn renamed(&self, before: &'g SourceFile, after: &'s SourceFile) -> Vec<Declaration<'s>> {
        let is_renamed =
            |it: &Declaration<'g>| it.occurrence().is_some_and(|name| self.rewrite.renames(name));
        let here: FxHashSet<_> =
            before.all::<DeclarationFact>().filter(is_renamed).map(|it| self.address_before(it)).collect();
        after.declarations_named(&self.rewrite.new_name).filter(|it| here.contains(&address(*it))).collect()
    }

    fn changed_meanings(&self, before: &'g SourceFile, after: &'s SourceFile) -> Vec<Conflict> {
        let names = [self.search.target.name(), &self.rewrite.new_name];
        let is_checked = |occurrence: Occurrence<'_>| {
            names.iter().any(|name| occurrence.is_named(name))
                && (!occurrence.span.is_empty() || occurrence.role == Role::Implied)
                && occurrence.role != Role::Documentation
        };
        let mut by_start: FxHashMap<u32, Vec<Occurrence<'s>>> = FxHashMap::default();
        for occurrence in after.all::<OccurrenceFact>().filter(|it| is_checked(*it)) {
            by_start.entry(occurrence.span.start).or_default().push(occurrence);
        }
        let changed = |occurrence: Occurrence<'g>| {
            let was = self.before.bind(occurrence);
            // A doubtful site had no meaning to keep.
            if matches!(was, Binding::Unknown(_) | Binding::Candidates(_)) {
                return None;
            }
            let meanings = by_start.get(&self.rewrite.start_after(occurrence)).into_iter().flatten();
            let now: Vec<_> = meanings.map(|meaning| self.after.bind(*meaning)).collect();
            // The trial empties bodies, and with them the expansions that give a macro's names a meaning.
            let is_kept =
                now.iter().any(|now| self.is_same(&was, now) || *now == Binding::Unknown(Cause::Macro));
            (!is_kept).then(|| self.capture(occurrence, now.first()))
        };
        before.all::<OccurrenceFact>().filter(|it| is_checked(*it)).filter_map(changed).collect()
    }

    fn is_same(&self, was: &Binding<'g>, now: &Binding<'s>) -> bool {
        let was_at: FxHashSet<_> = was.declarations().map(|it| self.address_before(it)).collect();
        !matches!(now, Binding::Unknown(_)) && was_at == now.declarations().map(address).collect()
    }

    fn capture(&self, occurrence: Occurrence<'g>, now: Option<&Binding<'s>>) -> Conflict {
        let subject = match self.rewrite.renames(occurrence) {
            true => format!("renamed to `{}`, this", self.rewrite.new_name),
            false if occurrence.span.is_empty() => format!("the `{}` that is implied here", occurrence.name),
            false => format!("this `{}`", occurrence.name),
        };
        let message = match now.and_then(|binding| binding.declarations().last()) {
            Some(other) => {
                let (kind, name, place) =
                    (other.kind.as_str(), other.qualified_name(), self.place_before(other));
                format!("{subject} would come to mean the {kind} `{name}` at {place}")
            }
            None => format!("{subject} would no longer find its declaration"),
        };
        Conflict { place: occurrence.place(), kind: ConflictKind::Capture, message }
    }

    fn address_before(&self, declaration: Declaration<'g>) -> Address {
        let offset = match declaration.occurrence() {
            Some(name) => self.rewrite.start_after(name),
            None => self.rewrite.offset_after(declaration.file, declaration.span().start),
        };
        (self.rewrite.origin_after(declaration.file), offset)
    }

    /// Conflicts are shown in the code as it is, not as it would be.
    fn place_before(&self, declaration: Declaration<'s>) -> Place {
        let before = self.rewrite.before(declaration.file.origin(), declaration.span());
        before.map_or_else(|| declaration.place(), |(file, span)| file.place(span))
    }
}

fn address(declaration: Declaration<'_>) -> Address {
    (declaration.file.origin().clone(), declaration.span().start)
}
