//! Which declarations must keep one name.
//!
//! Members are tied where the code says so: by a heritage clause, by a literal's context, by a token
//! that reads several through a union, and by a conversion. A namesake that only has the right shape
//! is another symbol, unless a value of unknown type leaves that open.

mod carriers;
mod conversions;

use purlin_graph::facts::{Context, Form, Meaning, Modifiers, OccurrenceFact, Role, Shape, Visibility};
use purlin_graph::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rules::Analysis;
use super::selection::{Selection, is_catch_all, is_universal};
use super::vocabulary::*;
use crate::fit::Fit;
use conversions::Conversions;

/// Which declarations of one name are tied to which.
#[derive(Default)]
struct Ties<'g>(FxHashMap<Declaration<'g>, Vec<Declaration<'g>>>);

impl<'g> Ties<'g> {
    fn join(&mut self, group: &[Declaration<'g>]) {
        let group: Vec<_> =
            group.iter().copied().filter(|it| !is_catch_all(*it) && !is_universal(*it)).collect();
        for pair in group.windows(2).filter(|pair| pair[0] != pair[1]) {
            self.0.entry(pair[0]).or_default().push(pair[1]);
            self.0.entry(pair[1]).or_default().push(pair[0]);
        }
    }

    fn family(&self, start: Declaration<'g>) -> Family<'g> {
        Family::closure(start, |member| self.0.get(&member).cloned().unwrap_or_default())
    }
}

impl<'g> Analysis<'_, 'g> {
    /// The overloads, accessors, merged parts and repeated assignments of one symbol.
    pub fn same_symbol(self, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        let mut all = match self.holder(declaration) {
            Some((holder, is_static)) if declaration.kind != Kind::Constructor => {
                let own = self.own_members(&holder.into(), declaration.name(), is_static);
                own.into_iter().map(|it| it.declaration).collect()
            }
            _ => self.twins(declaration).to_vec(),
        };
        if declaration.has(PARAMETER_PROPERTY) {
            let namesakes = declaration.file.declarations_named(declaration.name());
            all.extend(namesakes.filter(|it| it.span() == declaration.span()));
        }
        if let Some(top) = declaration
            .file
            .top_scope()
            .filter(|top| Self::whole_module(*top).is_some() && !declaration.is_local())
        {
            let exported = self.export(top, declaration.name());
            all.extend(
                Some(exported.declarations()).filter(|it| it.contains(&declaration)).into_iter().flatten(),
            );
        }
        all.extend(self.described(declaration));
        all
    }

    pub fn namesakes(self, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        let name = declaration.name();
        // What stands between two tags is `children` without spelling it.
        let may_declare =
            |file: &SourceFile| file.spells(name) || (name == "children" && file.text().contains("</"));
        let files = Sources::lower_where(self.project_files(), may_declare);
        files.into_iter().flat_map(|file| file.declarations_named(name)).collect()
    }

    /// The type that has a member.
    pub fn holder_type(self, member: Declaration<'g>) -> Option<Type<'g>> {
        let (holder, is_static) = self.holder(member)?;
        Some(match is_static {
            true if holder.has(SIGNATURE) => Type::Function(Instance::from(holder).into()),
            true => Type::named(holder).meta(),
            false => Type::named(holder),
        })
    }

    /// The members that this one overrides, implements or, in a literal, fills.
    pub fn overridden(self, member: Declaration<'g>) -> Vec<Declaration<'g>> {
        let Some((holder, is_static)) = self.holder(member).filter(|_| !member.name.starts_with('#')) else {
            return Vec::new();
        };
        let mut above = match (is_static, holder.kind) {
            (true, Kind::Class) => {
                holder.annotation().map(|it| self.binder.type_of(it)).into_iter().collect()
            }
            (true, _) => Vec::new(),
            (false, _) if is_literal(holder) => self.bases(&holder.into()),
            (false, _) => self.lineage(&Type::named(holder)).split_off(1),
        };
        above.extend(self.expected_of_literal(holder));
        above.iter().flat_map(|it| self.select(it, member.name()).declarations().to_vec()).collect()
    }

    pub fn family(self, start: Declaration<'g>) -> Family<'g> {
        let own = Family::closure(start, |it| self.same_symbol(it));
        let is_exported_by_name =
            start.file.declarations_named(start.name()).any(|it| it.kind == Kind::Alias && is_member(it));
        let has_members = own.members.iter().any(|it| is_member(*it) && it.kind != Kind::Constructor);
        if !start.file.is_in_project() || start.name.starts_with('#') || !(has_members || is_exported_by_name)
        {
            return own;
        }
        let namesakes: Vec<_> =
            self.namesakes(start).into_iter().filter(|it| is_member(*it) && it.kind != Kind::Alias).collect();
        let mut ties = self.written_ties(start, &namesakes);
        ties.join(&own.members);
        let mut conversions = Conversions::new(self, start.name());
        let mut family = ties.family(start);
        // No other type can stand for one with a private or protected member.
        while family.members.iter().any(|it| is_member(*it) && it.visibility == Visibility::Public) {
            let is_contested = namesakes.iter().any(|it| self.has_shape_of(&family, *it));
            if self.binder.is_cancelled() || !conversions.search(&family.members, is_contested) {
                break;
            }
            conversions.ties.drain(..).for_each(|group| ties.join(&group));
            family = ties.family(start);
        }
        self.add_doubts(&mut family, &namesakes, &conversions);
        let is_written = |it: &Declaration<'g>| it.kind == Kind::Method && !it.has(Modifiers::ABSTRACT);
        let is_above = |it: &Declaration<'g>| family.contains(*it);
        let implementations =
            family.members.iter().filter(|it| is_written(it) && self.overridden(**it).iter().any(is_above));
        family.implementations = implementations.copied().collect();
        family
    }

    /// The ties that can be seen where the name is spelled.
    fn written_ties(self, start: Declaration<'g>, namesakes: &[Declaration<'g>]) -> Ties<'g> {
        let mut ties = Ties::default();
        for &member in namesakes {
            ties.join(&[vec![member], self.same_symbol(member), self.overridden(member)].concat());
            ties.0.entry(member).or_default().extend(self.across_union(member));
        }
        let files = self.files_spelling(start.name());
        let tokens = files.iter().copied().flat_map(|file| file.all::<OccurrenceFact>());
        let is_access = |it: &Occurrence<'g>| match it.meaning {
            Meaning::Member(_) => it.role != Role::Documentation,
            meaning => matches!(meaning, Meaning::Key(_)),
        };
        for access in tokens.filter(|it| it.name == start.name && is_access(it)) {
            ties.join(&self.binder.bind(access).declarations().collect::<Vec<_>>());
        }
        ties
    }

    /// In `{ a: A } | { a: B }`, a member that every part has is one member of the union. A named
    /// type does not learn this from a union that merely lists it, so the tie leads one way.
    fn across_union(self, member: Declaration<'g>) -> Vec<Declaration<'g>> {
        let written = member.owner().filter(|it| it.name.is_empty() && !is_literal(*it)).and_then(anchor);
        let around = |part: Expression<'g>| match part.context {
            Context::Slot { parent, .. } => {
                Some(part.at(parent)).filter(|it| matches!(it.shape, Shape::Compound(Form::Union, _)))
            }
            _ => None,
        };
        let Some(whole) = std::iter::successors(written.and_then(around), |it| around(*it)).last() else {
            return Vec::new();
        };
        let whole = self.apparent(&self.denoted(whole));
        let has_it = |part| self.select(part, member.name()).is_named();
        let is_common = alternatives(&whole).iter().all(has_it);
        if is_common { self.select(&whole, member.name()).declarations().to_vec() } else { Vec::new() }
    }

    /// Whether a namesake outside the family belongs to a type that a member's type could be converted
    /// to or from.
    fn has_shape_of(self, family: &Family<'g>, namesake: Declaration<'g>) -> bool {
        let is_open = |it: Declaration<'g>| it.visibility == Visibility::Public && it.kind != Kind::Variant;
        let Some(theirs) =
            self.holder_type(namesake).filter(|_| is_open(namesake) && !family.contains(namesake))
        else {
            return false;
        };
        // A literal that was written for a known type goes no further as itself.
        let can_flow = |of: &Type<'g>| {
            let wanted = of.declaration().and_then(|it| self.expected_of_literal(it));
            wanted.is_none_or(|it| !self.select(&it, namesake.name()).is_named())
        };
        let mut ours =
            family.members.iter().filter(|it| is_open(**it)).filter_map(|it| self.holder_type(*it));
        can_flow(&theirs)
            && ours.any(|ours| {
                can_flow(&ours)
                    && (self.fit(&ours, &theirs) != Fit::No || self.fit(&theirs, &ours) != Fit::No)
            })
    }

    fn add_doubts(
        self,
        family: &mut Family<'g>,
        namesakes: &[Declaration<'g>],
        conversions: &Conversions<'_, 'g>,
    ) {
        let is_leaking = |member: &Declaration<'g>| {
            let context = self.holder(*member).and_then(|(holder, _)| self.expected_of_literal(holder));
            conversions.leaking.contains(member)
                || context.is_some_and(|it| {
                    !is(UNSOLVED, &it) && matches!(self.select(&it, member.name()), Selection::Unknown(_))
                })
        };
        let is_unsettled = conversions.gave_up || family.members.iter().any(is_leaking);
        let is_doubtful =
            |it: &&Declaration<'g>| (is_unsettled || is_leaking(it)) && self.has_shape_of(family, **it);
        let mut doubtful: Vec<_> = namesakes.iter().filter(is_doubtful).copied().collect();
        let catch_alls = conversions.catch_alls.iter().filter(|(member, _)| family.contains(*member));
        doubtful.extend(catch_alls.map(|(_, catch_all)| *catch_all));
        let mut reported = FxHashSet::default();
        for &member in family.members.iter().filter(|it| it.file.is_in_project()) {
            let Some(context) = self.holder(member).and_then(|(holder, _)| self.expected_of_literal(holder))
            else {
                continue;
            };
            match self.select(&context, member.name()) {
                Selection::Found(found) => {
                    doubtful.extend(found.declarations.iter().filter(|it| is_catch_all(**it)))
                }
                Selection::Outside | Selection::Unknown(Cause::MissingDependency)
                    if reported.insert(member.file) =>
                {
                    let message =
                        format!("this `{}` goes to code whose types are not installed", member.name);
                    family.gaps.extend(member.file.gap(GapKind::UnseenUse, Some(member.span()), message));
                }
                _ => {}
            }
        }
        family.doubtful = doubtful;
    }
}
