//! Symbols that were renamed or removed, and names that no longer lead anywhere.

use purlin_text::Fate;
use rustc_hash::FxHashSet;

use super::comparison::{Comparison, Finding};
use super::signatures::takes;
use crate::facts::{Kind, Meaning, Modifiers, OccurrenceFact, Role};
use crate::query::search::Search;
use crate::{Binding, Cause, ChangeKind, Declaration, Occurrence, QueryError, Verdict};

impl<'b, 'n> Comparison<'_, 'b, 'n> {
    pub(super) fn check_names(&mut self) -> Result<(), QueryError> {
        let mut settled = FxHashSet::default();
        for old in self.earlier_declarations() {
            let new = self.successors.get(&old).copied();
            let is_contract = old.is_listed()
                || matches!(old.kind, Kind::Parameter | Kind::Field)
                || old.kind.is_callable()
                || old.kind.is_type()
                || (old.kind == Kind::Alias && !old.is_local());
            let has_moved =
                new.is_some_and(|it| it.file.origin() != old.file.origin() && old.owner.is_none());
            let is_narrowed =
                new.is_some_and(|it| it.visibility != old.visibility || it.modifiers != old.modifiers);
            if !is_contract || old.has(Modifiers::TEST) || settled.contains(&old) {
                continue;
            }
            match new {
                Some(new) if new.name != old.name && old.kind != Kind::Alias => {
                    settled.extend(self.follow_rename(old, new)?);
                }
                Some(new) if new.name == old.name && !has_moved && !is_narrowed => {}
                // Parameters and members go with their owner, whose own sites are the ones to mend.
                None if old
                    .lineage()
                    .skip(1)
                    .any(|it| it.occurrence.is_some() && self.successor(it).is_none()) => {}
                // Its token stands, and has stopped declaring only because another name went.
                None if old.kind != Kind::Alias
                    && old.occurrence().is_some_and(|it| self.survivor(it).is_some()) => {}
                _ => self.check_removed(old, new.is_none())?,
            }
        }
        for (old, new) in self.renamed_by_assignment() {
            if !settled.contains(&old) {
                settled.extend(self.follow_rename(old, new)?);
            }
        }
        Ok(())
    }

    /// Where an assignment declares, respelling one starts a new field and leaves the old one standing.
    fn renamed_by_assignment(&self) -> Vec<(Declaration<'b>, Declaration<'n>)> {
        let tokens = self.earlier_tokens();
        let renamed = |was: Occurrence<'b>| {
            let (Fate::Replaced(_), meanings) = self.successors_of(was.file, was.span.start as usize) else {
                return None;
            };
            let new = meanings
                .into_iter()
                .filter_map(Occurrence::declared)
                .find(|it| it.kind == Kind::Field && self.newcomers.contains(it))?;
            Some((self.before.bind(was).declaration().filter(|it| it.file.is_in_project())?, new))
        };
        tokens.filter(|it| it.base().is_some()).filter_map(renamed).collect()
    }

    /// Gives the family that the rename accounts for.
    fn follow_rename(
        &mut self,
        old: Declaration<'b>,
        new: Declaration<'n>,
    ) -> Result<Vec<Declaration<'b>>, QueryError> {
        let search = self.dependents(old)?;
        self.check_renamed(&search, new);
        Ok(search.family.members)
    }

    /// Whether a declaration of the base is gone, or now has another name.
    fn has_lost_name(&self, old: Declaration<'b>) -> bool {
        self.successor(old).is_none_or(|new| new.name != old.name)
    }

    fn check_renamed(&mut self, search: &Search<'b>, new: Declaration<'n>) {
        let old = search.target;
        let message = format!("`{}` was renamed to `{}`", old.qualified_name(), new.name);
        self.lost_names.insert(old.name());
        if old.is_listed() {
            self.note_change(ChangeKind::Renamed, new.symbol(), format!("renamed from `{}`", old.name));
        }
        let mut survivors = self.survivors(search);
        survivors.retain(|(token, _, site)| {
            !token.is_alias && site.file.text()[site.span.range()] == *site.name() && !site.is_named_like(new)
        });
        // An assignment that was a mere use may now be the first of its name, and so declare it.
        let meanings =
            survivors.iter().flat_map(|(_, was, _)| self.successors_of(was.file, was.span.start as usize).1);
        let left: Vec<_> = meanings.filter_map(Occurrence::declared).collect();
        let is_new = |it: Declaration<'n>| self.newcomers.contains(&it) && !left.contains(&it);
        // One changed token among several declarations may be no rename at all: an override that became
        // a method of its own, or an assignment to another attribute.
        let is_replaced = |token: &&crate::query::search::Token<'b>| {
            matches!(self.successors_of(token.file, token.span.start as usize).0, Fate::Replaced(_))
        };
        let rules = self.before.rules(old.file);
        let is_bound = search
            .family
            .members
            .iter()
            .any(|it| rules.is_required(self.before, *it) || rules.must_override(*it));
        let is_base = old.kind.is_callable() && !search.family.implementations.contains(&old);
        let is_certain = left.is_empty()
            || old.kind == Kind::Parameter
            || is_bound
            || is_base
            || search.sites().filter(is_replaced).count() > 1;
        // The old name may have been kept beside the new one.
        if new.scope().declared(old.name()).any(|it| is_new(it) && it.attached_to == new.attached_to) {
            return;
        }
        survivors.retain(|(_, _, site)| {
            !self.now.bind(*site).declaration().is_some_and(|it| is_new(it) && it.kind == old.kind)
        });
        for (token, _, site) in survivors {
            let is_broken = matches!(self.now.bind(site), Binding::Unknown(_));
            let finding = if is_certain || is_broken { Finding::Missed } else { Finding::Review };
            self.report(finding, site, token.verdict, &message);
        }
    }

    /// Also for a symbol that moved or lost its visibility: all that matters is who can no longer find it.
    fn check_removed(&mut self, old: Declaration<'b>, is_gone: bool) -> Result<(), QueryError> {
        let verb = if is_gone { "was removed" } else { "has moved or changed" };
        let message = format!("`{}` {verb}", old.qualified_name());
        if is_gone && old.is_listed() {
            self.lost_names.insert(old.name());
            self.note_change(ChangeKind::Removed, old.symbol(), "removed".to_owned());
        }
        if old.kind == Kind::Alias {
            self.check_lost_import(old, &message);
            return Ok(());
        }
        let search = self.dependents(old)?;
        let rules = self.now.rules(old.file);
        for (token, was, site) in self.survivors(&search) {
            let is_dangling = |it: Declaration<'n>| {
                it.kind == Kind::Alias
                    && !self.newcomers.contains(&it)
                    && self.now.bind_original(site).declarations().all(|it| it.kind == Kind::Alias)
            };
            let finding = match (site.meaning, self.now.bind(site)) {
                (_, found)
                    if is_gone
                        && token.verdict == Verdict::Resolved
                        && found.declaration().is_some_and(is_dangling) =>
                {
                    Some(Finding::Missed)
                }
                (Meaning::Declares(id), _) => {
                    let member = site.at(id);
                    let is_orphan =
                        rules.must_override(member) && rules.overridden(self.now, member).is_empty();
                    is_orphan.then_some(Finding::Missed)
                }
                _ if token.verdict != Verdict::Resolved => is_gone.then_some(Finding::Review),
                _ if !self.before.bind_original(was).declarations().any(|it| it == old) => None,
                (_, Binding::Unknown(_)) => Some(Finding::Missed),
                // It may now come from a dependency, or be a member that a partial stub leaves out.
                (_, Binding::Foreign) => {
                    let is_member = site.base().is_some() && old.owner.is_some();
                    let is_imported = self
                        .newcomers
                        .iter()
                        .filter(|it| it.name == old.name)
                        .filter_map(|it| it.occurrence())
                        .any(|it| self.is_rewritten(it));
                    Some(if is_member || is_imported { Finding::Review } else { Finding::Missed })
                }
                (_, found) if is_gone => {
                    // What is left under the name, such as another overload, may not be what the site needs.
                    let is_heir = |it: Declaration<'n>| {
                        self.newcomers.contains(&it)
                            || search.family.members.iter().any(|member| self.successor(*member) == Some(it))
                    };
                    let rejects = |it: Declaration<'n>| {
                        let call = site.call().filter(|_| {
                            it.file.language().conventions().is_exact
                                && it.owner() == old.owner().and_then(|it| self.successor(it))
                        });
                        it.signature().zip(call).is_some_and(|(it, call)| takes(it, call, 0) == Some(false))
                    };
                    let finding =
                        if found.declarations().all(rejects) { Finding::Missed } else { Finding::Review };
                    (!found.declarations().any(is_heir)).then_some(finding)
                }
                _ => self
                    .successor(old)
                    .filter(|it| it.visibility != old.visibility || it.modifiers != old.modifiers)
                    .map(|_| Finding::Review),
            };
            finding.into_iter().for_each(|finding| self.report(finding, site, token.verdict, &message));
        }
        Ok(())
    }

    /// An import or a re-export is gone, and with it every name that came through it.
    fn check_lost_import(&mut self, old: Declaration<'b>, message: &str) {
        let files = match self.before.rules(old.file).reach(self.before, old) {
            crate::Reach::File => vec![old.file],
            _ => self.before.sources().files_spelling(old.name(), old.file),
        };
        let tokens = files.into_iter().flat_map(|file| file.all::<OccurrenceFact>());
        for was in tokens.filter(|it| it.name == old.name && it.role != Role::Documentation) {
            let lost = self
                .survivor(was)
                .filter(|it| is_lost(&self.now.bind(*it)) && !is_lost(&self.before.bind(was)));
            lost.into_iter().for_each(|site| self.report(Finding::Missed, site, Verdict::Resolved, message));
        }
    }

    /// Whatever else the change did, a name that stayed in a changed file must still lead somewhere.
    pub(super) fn check_kept_names(&mut self) {
        let mut lost = self.earlier_declarations();
        lost.retain(|old| self.has_lost_name(*old));
        let names: FxHashSet<_> = lost.iter().map(|it| (it.file, it.name())).collect();
        let tokens = self.earlier_tokens();
        let uses = tokens.filter(|it| {
            names.contains(&(it.file, it.name())) && it.role != Role::Documentation && it.base().is_none()
        });
        for was in uses.collect::<Vec<_>>() {
            let was_ours =
                self.before.bind(was).declaration().is_some_and(|it| {
                    it.file.is_in_project() && (it.file != was.file || self.has_lost_name(it))
                });
            let is_gone = |site: &Occurrence<'n>| {
                site.meaning == Meaning::Lexical
                    && matches!(self.now.bind(*site), Binding::Unknown(_) | Binding::Foreign)
            };
            if let Some(site) = self.survivor(was).filter(|it| was_ours && is_gone(it)) {
                self.report(
                    Finding::Missed,
                    site,
                    Verdict::Resolved,
                    &format!("`{}` is no longer declared", was.name),
                );
            }
        }
    }

    /// Names that the change itself wrote, and that lead nowhere.
    pub(super) fn check_new_code(&mut self) {
        let written = self.changed.iter().filter_map(|it| Some((it.now?, it.alignment.changed())));
        let is_written = |site: &Occurrence<'n>, changes: &[std::ops::Range<usize>]| {
            let start = site.span.start as usize;
            changes.get(changes.partition_point(|it| it.end <= start)).is_some_and(|it| it.contains(&start))
        };
        let sites = written.flat_map(|(file, changes)| {
            file.all::<OccurrenceFact>().filter(move |it| is_written(it, changes))
        });
        let sites: Vec<_> =
            sites.filter(|it| !it.span.is_empty() && it.role != Role::Documentation).collect();
        // What led nowhere before is no fault of the change, though its line was touched.
        let earlier = self.earlier_tokens();
        let names: FxHashSet<_> =
            sites.iter().filter(|it| is_lost(&self.now.bind(**it))).map(|it| it.name()).collect();
        let excused: FxHashSet<_> = earlier
            .filter(|it| names.contains(it.name()) && is_lost(&self.before.bind(*it)))
            .filter_map(|it| self.survivor(it))
            .collect();
        for site in sites.into_iter().filter(|it| names.contains(it.name()) && !excused.contains(it)) {
            let Binding::Unknown(cause) = self.now.bind(site) else { continue };
            // Of `a.b.c`, only the first name that fails is at fault.
            let is_consequence = site.base().is_some_and(|it| self.now.type_of(it).is_unknown());
            if is_lost(&Binding::Unknown(cause)) && !is_consequence {
                let (verdict, message) = match self.lost_names.contains(site.name()) {
                    true => (Verdict::Resolved, format!("nothing is called `{}` any more", site.name)),
                    false if self.now.rules(site.file).may_be_built_in(site) => continue,
                    false => (
                        Verdict::Unknown(cause),
                        format!("`{}` is new here, and leads to no declaration", site.name),
                    ),
                };
                self.report(Finding::Missed, site, verdict, &message);
            }
        }
    }
}

fn is_lost(binding: &Binding<'_>) -> bool {
    matches!(binding, Binding::Unknown(Cause::Undefined | Cause::NoSuchMember))
}
