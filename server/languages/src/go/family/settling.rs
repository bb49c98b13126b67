//! The search for the conversions that tie one method's or field's family together.

use std::collections::VecDeque;

use purlin_graph::facts::{Kind, Modifiers};
use purlin_graph::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::conversions::Evidence;
use super::embedding::Embedding;
use crate::go::is_exported;
use crate::go::packages::{is_test, same_package};
use crate::go::rules::GoRules;
use crate::go::structure::without_pointer;

/// Files that are parsed together before the search asks again whether it may stop.
const BATCH: usize = 8;
/// A search that has read this many files is unlikely to end soon, and takes enough to share among the cores.
const LONG_SEARCH: usize = 64;
const LONG_BATCH: usize = 256;

pub struct Settling<'a, 'g> {
    rules: &'a GoRules<'g>,
    binder: &'a Binder<'g>,
    embedding: &'a Embedding<'a, 'g>,
    start: Declaration<'g>,
    /// The project's fields or methods with the same name.
    namesakes: Vec<Declaration<'g>>,
    evidence: Evidence<'g>,
    carriers: FxHashMap<Declaration<'g>, Vec<Type<'g>>>,
    /// For each member that has been looked at, the namesakes outside the family that its shape fits.
    matches: FxHashMap<Declaration<'g>, Vec<Declaration<'g>>>,
    /// The folders in which a member may meet something outside the project. Only a search of the
    /// whole folder settles that.
    open_to_outside: FxHashSet<&'g Folder>,
}

impl<'a, 'g> Settling<'a, 'g> {
    pub fn new(
        rules: &'a GoRules<'g>,
        binder: &'a Binder<'g>,
        embedding: &'a Embedding<'a, 'g>,
        start: Declaration<'g>,
    ) -> Self {
        let kind = if start.kind == Kind::Method { Kind::Method } else { Kind::Field };
        let is_namesake = |it: &Declaration<'g>| {
            it.kind == kind && (is_exported(it.name()) || same_package(it.file, start.file))
        };
        Self {
            rules,
            binder,
            embedding,
            start,
            namesakes: rules.namesakes(start).into_iter().filter(is_namesake).collect(),
            evidence: Evidence::new(start, kind),
            carriers: FxHashMap::default(),
            matches: FxHashMap::default(),
            open_to_outside: FxHashSet::default(),
        }
    }

    pub fn run(mut self) -> Family<'g> {
        let mut scanned = FxHashSet::default();
        let mut queue = VecDeque::new();
        let mut family = Family::default();
        while !self.binder.is_cancelled() {
            let known = family.members.len();
            family = self.closure(self.start);
            if family.members.len() > known {
                let members = FxHashSet::from_iter(family.members.iter().copied());
                family.members.iter().for_each(|member| self.find_matches(*member, &members));
                queue = self
                    .files_to_search(&family)
                    .into_iter()
                    .filter(|file| !scanned.contains(file))
                    .collect();
            }
            // The first files declare the candidates, and are parsed already. Most searches end there.
            let count = match scanned.len() {
                read if read < self.namesakes.len() => 1,
                read if read < LONG_SEARCH => BATCH,
                read => read.min(LONG_BATCH),
            };
            let batch: Vec<_> = queue.drain(..count.min(queue.len())).collect();
            if batch.is_empty() {
                break;
            }
            let batch = Sources::lower_where(batch, |_| true);
            self.evidence.scan(self.rules, self.binder, &batch);
            scanned.extend(batch);
        }
        family.doubtful = self.doubtful(&family);
        family.gaps = self.evidence.unseen_uses(&family);
        family
    }

    /// An outside member ties nothing further: two types are not kin for both being an `io.Closer`.
    fn closure(&self, start: Declaration<'g>) -> Family<'g> {
        Family::closure(start, |member| {
            let mut tied = self.embedding.ties(member);
            tied.extend(self.evidence.ties(member).iter().filter(|_| member.file.is_in_project()));
            tied
        })
    }

    fn find_matches(&mut self, member: Declaration<'g>, family: &FxHashSet<Declaration<'g>>) {
        if self.matches.contains_key(&member) || !self.namesakes.contains(&member) {
            return;
        }
        let mut others = self.namesakes.clone();
        others.retain(|other| !family.contains(other) && self.fits(member, *other));
        self.matches.insert(member, others);
        let rules = self.rules;
        if !is_exported(member.name()) {
            return;
        }
        // An outside package may import ours, and so lead back to the member itself.
        if rules.may_fit_outside(member, |other| other != member && self.fits(member, other)) {
            self.open_to_outside.extend(rules.folders_seeing([member.file]));
        } else if member.kind == Kind::Method {
            self.open_to_outside.extend(rules.folders_with_missing_code(member.file));
        }
    }

    fn fits(&mut self, member: Declaration<'g>, other: Declaration<'g>) -> bool {
        if member.kind == Kind::Field {
            let owners = member.owner().zip(other.owner());
            return owners.is_some_and(|(ours, theirs)| self.rules.same_fields(self.binder, ours, theirs));
        }
        (member.has(Modifiers::ABSTRACT) || other.has(Modifiers::ABSTRACT))
            && self.rules.same_signature(self.binder, &member.into(), &other.into())
            && (self.may_satisfy(member, other) || self.may_satisfy(other, member))
    }

    /// Whether some type that has `method` may implement the interface that asks for `required`.
    fn may_satisfy(&mut self, method: Declaration<'g>, required: Declaration<'g>) -> bool {
        let interface = required.owner().filter(|_| required.has(Modifiers::ABSTRACT));
        // Outside types that embed an outside method are not known, so any of them might.
        interface.is_some_and(|interface| {
            !method.file.is_in_project() || self.is_carried_into(method, interface.into())
        })
    }

    fn is_carried_into(&mut self, method: Declaration<'g>, interface: Instance<'g>) -> bool {
        let (rules, binder) = (self.rules, self.binder);
        let implements =
            |carrier: &Type<'g>| rules.may_implement(binder, without_pointer(carrier), interface.clone());
        rules.holder(binder, method).is_some_and(|holder| implements(&Type::named(holder)))
            || self
                .carriers
                .entry(method)
                .or_insert_with(|| self.embedding.carriers(method))
                .iter()
                .any(implements)
    }

    fn open_pairs(&self, family: &Family<'g>) -> Vec<(Declaration<'g>, Declaration<'g>)> {
        let members = FxHashSet::from_iter(&family.members);
        let with = |member: &Declaration<'g>| {
            let member = *member;
            self.matches.get(&member).into_iter().flatten().map(move |other| (member, *other))
        };
        family.members.iter().flat_map(with).filter(|(_, other)| !members.contains(other)).collect()
    }

    /// The files that can see both ends of an open candidate, those that declare one first.
    fn files_to_search(&self, family: &Family<'g>) -> Vec<&'g SourceFile> {
        let mut folders = self.open_to_outside.clone();
        let pairs = self.open_pairs(family);
        let declaring: FxHashSet<_> =
            pairs.iter().flat_map(|(member, other)| [member.file, other.file]).collect();
        let mut partners: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
        for (member, other) in &pairs {
            partners.entry(member.file).or_default().insert(other.file);
        }
        for (ours, theirs) in partners {
            folders
                .extend(self.rules.folders_seeing([ours]).intersection(&self.rules.folders_seeing(theirs)));
        }
        let in_sight: FxHashSet<_> = folders.into_iter().flat_map(Folder::files).collect();
        // An assertion can meet a value in a package that never sees its type.
        let calling: FxHashSet<_> = self.rules.files_naming(self.start).into_iter().collect();
        let is_open = !declaring.is_empty() || !self.open_to_outside.is_empty();
        let files = self.rules.project_files();
        let mut files: Vec<_> =
            files.filter(|file| in_sight.contains(file) || (is_open && calling.contains(file))).collect();
        files.sort_by_key(|file| (!declaring.contains(file), !calling.contains(file)));
        files
    }

    /// The candidates that no conversion tied, and that nothing rules out either.
    fn doubtful(&mut self, family: &Family<'g>) -> Vec<Declaration<'g>> {
        let mut doubtful = Vec::new();
        for (member, other) in self.open_pairs(family) {
            let is_unsettled = |it| self.evidence.has_unknown_partner(it);
            let is_for_others =
                member.kind == Kind::Method && self.is_public(member) && self.is_public(other);
            if is_for_others || is_unsettled(member) || is_unsettled(other) {
                doubtful.push(other);
            }
        }
        // A value reaches an asserted interface at run time, with no conversion to show for it.
        for (required, interface) in self.evidence.assertions().to_vec() {
            let is_ours = family.contains(required);
            let candidates = if is_ours { self.namesakes.clone() } else { family.members.clone() };
            for method in
                candidates.into_iter().filter(|it| it.file.is_in_project() && it.kind == Kind::Method)
            {
                if self.rules.same_signature(self.binder, &method.into(), &required.into())
                    && !method.has(Modifiers::ABSTRACT)
                    && self.is_carried_into(method, interface.clone())
                    && (required.file.is_in_project() || !is_ours)
                {
                    doubtful.push(if is_ours { method } else { required });
                }
            }
        }
        let mut all: Vec<Declaration<'g>> = Vec::new();
        for candidate in doubtful {
            if !family.contains(candidate) && !all.contains(&candidate) {
                let kin = self.closure(candidate).members.into_iter();
                all.extend(
                    kin.filter(|it| !family.contains(*it) && (it.file.is_in_project() || *it == candidate)),
                );
            }
        }
        all
    }

    /// Whether code outside the project could convert to or from the type that has this method.
    fn is_public(&self, method: Declaration<'g>) -> bool {
        let file = method.file;
        let is_internal = file
            .origin()
            .in_project()
            .is_some_and(|path| path.as_str().split('/').any(|it| it == "internal"));
        let holder = self.rules.holder(self.binder, method);
        holder.is_some_and(|it| is_exported(it.name()) && !it.is_local())
            && !(is_internal || is_test(file) || file.facts().unit == "main")
    }
}
