//! Members that were added to a type, or taken from one that needs them.

use rustc_hash::FxHashSet;

use super::comparison::{Comparison, Finding};
use crate::facts::{Context, ExpressionFact, Kind, Meaning, OccurrenceFact, Role, Shape};
use crate::query::implementers::{implementer_symbol, implementers, requirements};
use crate::query::references::remark_at;
use crate::query::search::Search;
use crate::{ChangeKind, Declaration, Evidence, QueryError, SiteRole, Verdict};

impl<'b, 'n> Comparison<'_, 'b, 'n> {
    pub(super) fn check_additions(&mut self) -> Result<(), QueryError> {
        let earlier = self.earlier_declarations();
        let types: Vec<_> = earlier
            .iter()
            .filter(|it| it.kind.is_type() && it.is_listed())
            .filter_map(|it| Some((*it, self.successor(*it)?)))
            .collect();
        for (old, new) in types {
            self.now.graph().check_cancelled()?;
            let known: FxHashSet<_> = requirements(self.before, old)
                .into_iter()
                .map(|it| self.successor(it).map_or(it.place(), Declaration::place))
                .collect();
            let mut required = requirements(self.now, new);
            required.retain(|it| !known.contains(&it.place()));
            let bases = |it: Declaration<'_>| it.supertypes.len() + usize::from(it.annotation.is_some());
            if bases(new) > bases(old) && self.now.rules(new.file).is_concrete(self.now, new) {
                required.iter().for_each(|member| self.require(new, *member, Evidence::Declared));
            }
            if !required.is_empty() {
                let implementers = implementers(self.now, new);
                for member in required {
                    self.note_change(
                        ChangeKind::Added,
                        member.symbol(),
                        format!("now required by `{}`", new.name),
                    );
                    implementers.iter().for_each(|(of, evidence)| self.require(*of, member, *evidence));
                }
            }
            let is_data = |it: &Declaration<'n>| {
                matches!(it.kind, Kind::Field | Kind::Variant) && self.newcomers.contains(it)
            };
            for member in
                new.members().filter(is_data).filter(|_| new.kind != Kind::Interface).collect::<Vec<_>>()
            {
                self.check_data(old, new, member)?;
            }
        }
        for old in earlier
            .into_iter()
            .filter(|it| it.is_listed() && it.kind.is_callable() && self.successor(*it).is_none())
            .collect::<Vec<_>>()
        {
            let rules = self.before.rules(old.file);
            let block = old.owner().filter(|it| it.kind == Kind::Implementation);
            let of = match block {
                Some(block) => self.later_block(block),
                None => rules.holder(self.before, old).and_then(|it| self.successor(it)),
            };
            let family = rules.family(self.before, old).members;
            let required = family.into_iter().filter(|it| *it != old && rules.is_required(self.before, *it));
            for member in required.filter_map(|it| self.later_anywhere(it)).collect::<Vec<_>>() {
                of.into_iter()
                    .filter(|it| self.now.rules(it.file).is_concrete(self.now, *it))
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|of| self.require(of, member, Evidence::Declared));
            }
        }
        Ok(())
    }

    /// Like [`Self::successor`], for outside code too.
    fn later_anywhere(&self, old: Declaration<'b>) -> Option<Declaration<'n>> {
        self.successor(old).or_else(|| {
            Some(self.now.sources().file(old.file.path()).filter(|it| !it.is_in_project())?.at(old.id))
        })
    }

    /// A block has no name, and is followed by the first token of its header.
    fn later_block(&self, block: Declaration<'b>) -> Option<Declaration<'n>> {
        let first = block
            .file
            .all::<OccurrenceFact>()
            .find(|it| it.owner == Some(block.id) && !it.span.is_empty())?;
        self.survivor(first)?.owner()
    }

    fn require(&mut self, of: Declaration<'n>, member: Declaration<'n>, evidence: Evidence) {
        let is_provided = self.now.rules(of.file).provides(self.now, of, member);
        if is_provided == Some(true) {
            return;
        }
        let message =
            format!("`{}` lacks `{}`", implementer_symbol(self.now, of).name, member.qualified_name());
        let span =
            of.annotation().filter(|_| of.kind == Kind::Implementation).map_or(of.span(), |it| it.span);
        let remark = remark_at(Some(of), of.file, span, SiteRole::Implementation, message);
        match is_provided.is_some() && evidence != Evidence::Shape {
            true => self.found.missed.push(remark),
            false => self.found.review.push(remark),
        }
    }

    /// A new field or variant matters to whoever builds the type by its fields, or tells its variants apart.
    fn check_data(
        &mut self,
        old: Declaration<'b>,
        new: Declaration<'n>,
        member: Declaration<'n>,
    ) -> Result<(), QueryError> {
        let is_exhaustive = new.file.language().conventions().is_exhaustive;
        let message = format!("`{}` was added", member.qualified_name());
        let told = self.found.missed.len() + self.found.review.len();
        if member.kind == Kind::Variant {
            // Each function that names every old variant, and not the new one, may be a match that lacks it.
            let names = |user: Declaration<'n>, name: &str| {
                user.file.all::<OccurrenceFact>().any(|it| it.name == name && user.extent.contains(it.span))
            };
            let variants: Vec<_> = old.members().filter(|it| it.kind == Kind::Variant).collect();
            let first = variants.first().and_then(|it| self.successor(*it));
            if let Some(search) = first.map(|it| Search::run(self.now, it)).transpose()? {
                for site in search
                    .sites()
                    .filter_map(|it| it.meanings.first())
                    .filter(|it| it.role != Role::Declaration)
                {
                    let user = site.owner().and_then(Declaration::unit).filter(|it| it.kind.is_callable());
                    if user.is_some_and(|user| {
                        variants.iter().all(|it| names(user, it.name())) && !names(user, member.name())
                    }) {
                        self.report(Finding::Review, *site, Verdict::Resolved, &message);
                    }
                }
            }
        } else {
            let fields = new.members().filter(|it| it.kind == Kind::Field).count();
            // A type without a constructor that is built by a call takes its fields as arguments.
            let is_built_by_fields =
                !new.members().any(|it| it.kind == Kind::Constructor && it.occurrence.is_some())
                    && member.value.is_none()
                    && member.annotation.is_some();
            for file in self.now.sources().files_spelling(new.name(), new.file) {
                for built in file.all::<ExpressionFact>() {
                    let is_ours = || self.now.type_of(built).declaration() == Some(new);
                    let finding = match &built.shape {
                        Shape::Record { entries, .. } if !entries.is_empty() && is_ours() => {
                            let keys: Vec<_> =
                                entries.iter().filter_map(|it| built.at(it.key?).occurrence()).collect();
                            let lacks_key =
                                keys.len() == entries.len() && keys.iter().all(|it| it.name != member.name);
                            let is_short = if is_exhaustive {
                                lacks_key
                            } else {
                                keys.is_empty() && entries.len() < fields
                            };
                            is_short.then_some(Finding::Missed)
                        }
                        Shape::Call { callee, arguments }
                            if is_built_by_fields && (1..fields).contains(&arguments.len()) =>
                        {
                            (file.text()[built.at(*callee).span.range()].ends_with(new.name()) && is_ours())
                                .then_some(Finding::Review)
                        }
                        _ => None,
                    };
                    let is_first = |it: &crate::Occurrence<'n>| {
                        built.span.contains(it.span)
                            && !it.span.is_empty()
                            && !matches!(it.meaning, Meaning::Declares(_))
                    };
                    let site = finding
                        .and_then(|_| file.all::<OccurrenceFact>().filter(is_first).min_by_key(|it| it.span));
                    if let Some((finding, site)) =
                        finding.zip(site).filter(|_| !matches!(built.context, Context::Key(_)))
                    {
                        self.report(finding, site, Verdict::Resolved, &message);
                    }
                }
            }
        }
        if is_exhaustive || self.found.missed.len() + self.found.review.len() > told {
            self.note_change(ChangeKind::Added, member.symbol(), "added".to_owned());
        }
        Ok(())
    }
}
