//! Planning a change of parameters across a family and all its calls.

mod calls;
mod declarations;
mod layout;
mod list;
mod rewrites;

use rustc_hash::FxHashMap;
use tree_sitter::Tree;

use super::implementers::{requirements, subtypes, values_taken_as};
use super::references::remark_at;
use super::search::Search;
use crate::facts::{Kind, Meaning, OccurrenceFact, Role, Shape, Span};
use crate::{
    Binder, Conflict, ConflictKind, Declaration, GapKind, Graph, QueryError, Remark, SignaturePlan, SiteRole,
    SourceFile, Target, Verdict,
};
use layout::Layout;
use list::List;
use purlin_text::EditSet;
use rewrites::Rewrites;

/// What to do to a function's parameters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ParameterChange {
    /// Each is `DECLARATION=ARGUMENT`: the parameter as the language writes it, and what calls pass for it.
    pub add: Vec<String>,
    pub remove: Vec<String>,
    /// These parameters, old or new, trade places to stand in this order.
    pub order: Vec<String>,
}

impl Graph {
    /// The plan is always made, so that it can be shown. Its conflicts say whether it may be applied.
    pub fn change_signature(
        &self,
        target: &Target,
        change: &ParameterChange,
    ) -> Result<SignaturePlan, QueryError> {
        self.query(|binder| {
            let search = Search::run(binder, callable(target.declaration(binder)?)?)?;
            let layout = Layout::new(search.target, change).map_err(QueryError::Unsuitable)?;
            let (trees, rewrites, conflicts, unedited, warnings, signature, removed) = Default::default();
            let mut planner = Planner {
                binder,
                search: &search,
                layout,
                trees,
                rewrites,
                conflicts,
                unedited,
                warnings,
                signature,
                removed,
            };
            for &member in &search.family.members {
                planner.rewrite_declaration(member);
            }
            planner.rewrite_uses()?;
            planner.refuse_lost_names();
            planner.note_unspelled_uses();
            let edits = planner.rewrites.edits()?;
            if planner.conflicts.is_empty() {
                planner.check(&edits);
            }

            let Planner { mut conflicts, mut unedited, warnings, signature, .. } = planner;
            conflicts.sort();
            conflicts.dedup_by(|a, b| a.place == b.place);
            unedited.sort_by(|a, b| a.site.place.cmp(&b.site.place));
            let references = search.references(binder);
            let hides_sites = |kind| matches!(kind, GapKind::Skipped | GapKind::UnseenUse);
            let complete = conflicts.is_empty()
                && unedited.is_empty()
                && search.sites().all(|token| token.verdict == Verdict::Resolved)
                && !references.coverage.gaps.iter().any(|gap| hides_sites(gap.kind));
            Ok(SignaturePlan { references, signature, conflicts, unedited, warnings, edits, complete })
        })
    }
}

/// A class stands for its constructor.
fn callable(target: Declaration<'_>) -> Result<Declaration<'_>, QueryError> {
    let constructors: Vec<_> =
        target.members().filter(|it| it.kind == Kind::Constructor && it.occurrence.is_some()).collect();
    match constructors[..] {
        _ if target.signature().is_some() => Ok(target),
        [only] => Ok(only),
        [] => {
            let (kind, name) = (target.kind.as_str(), target.qualified_name());
            Err(QueryError::Unsuitable(format!(
                "the {kind} `{name}` has no parameters: name a function or a method"
            )))
        }
        _ => Err(QueryError::SeveralMatches {
            selector: target.qualified_name(),
            candidates: constructors.into_iter().map(Declaration::symbol).collect(),
        }),
    }
}

struct Planner<'a, 'g> {
    binder: &'a Binder<'g>,
    search: &'a Search<'g>,
    layout: Layout<'g>,
    trees: FxHashMap<&'g SourceFile, Option<Tree>>,
    rewrites: Rewrites<'g>,
    conflicts: Vec<Conflict>,
    unedited: Vec<Remark>,
    warnings: Vec<Remark>,
    signature: String,
    /// The parameters that go, each with its function.
    removed: Vec<(Declaration<'g>, Span)>,
}

impl<'g> Planner<'_, 'g> {
    /// The list in parentheses that follows `anchor` inside `within`. No comma in `wholes` parts two items.
    fn list(&mut self, file: &'g SourceFile, anchor: Span, within: Span, wholes: &[Span]) -> Option<List> {
        let tree =
            self.trees.entry(file).or_insert_with(|| file.language().parse(file.path(), file.text()).ok());
        List::find(tree.as_ref()?, file.text(), anchor, within, wholes)
    }

    fn refuse(&mut self, file: &SourceFile, span: Span, kind: ConflictKind, message: String) {
        self.conflicts.push(Conflict { place: file.place(span), kind, message });
    }

    fn rewrite_uses(&mut self) -> Result<(), QueryError> {
        let search = self.search;
        for token in search.sites().filter(|token| token.verdict == Verdict::Resolved) {
            self.binder.graph().check_cancelled()?;
            let Some(&name) = token.meanings.first() else { continue };
            let outcome = match name.role {
                Role::Call => self.rewrite_call(name),
                Role::Reference if !matches!(name.meaning, Meaning::Declares(_)) => {
                    Err("it is used as a value here, and whatever calls that value is not rewritten")
                }
                _ => Ok(None),
            };
            match outcome {
                Ok(warning) => self.warnings.extend(warning.map(|it| search.remark(token, it))),
                Err(reason) => self.unedited.push(search.remark(token, reason)),
            }
        }
        Ok(())
    }

    /// Lambdas that implement the method, and subclasses that call the constructor, need not spell its name.
    fn note_unspelled_uses(&mut self) {
        let (binder, target) = (self.binder, self.search.target);
        let rules = binder.rules(target.file);
        for &member in &self.search.family.members {
            let Some(holder) = rules.holder(binder, member).filter(|it| !it.name.is_empty()) else {
                continue;
            };
            if !rules.is_structural(binder, holder)
                && holder.kind == Kind::Interface
                && requirements(binder, holder) == [member]
            {
                let is_function = |it: &crate::Expression<'g>| match it.shape {
                    Shape::Declared(id) => it.at(id).kind.is_callable(),
                    _ => {
                        it.file.text()[it.span.range()].contains("::")
                            && matches!(it.shape, Shape::Operation(..))
                    }
                };
                for value in values_taken_as(binder, holder).into_iter().filter(is_function) {
                    let message = "this function implements it, and is not rewritten".to_owned();
                    self.unedited.push(remark_at(
                        None,
                        value.file,
                        value.span,
                        SiteRole::Implementation,
                        message,
                    ));
                }
            }
            let is_called_unspoken = member.kind == Kind::Constructor
                && member.parameters.is_empty()
                && member.file.language().conventions().is_exact;
            for heir in is_called_unspoken.then(|| subtypes(binder, holder)).into_iter().flatten() {
                let is_direct = rules.ancestors(binder, heir).types.first() == Some(&holder);
                if is_direct
                    && !self.search.sites().any(|it| it.file == heir.file && heir.extent.contains(it.span))
                {
                    let message = "this subclass calls the constructor without writing the call".to_owned();
                    self.unedited.push(remark_at(
                        Some(heir),
                        heir.file,
                        heir.span(),
                        SiteRole::Call,
                        message,
                    ));
                }
            }
        }
    }

    /// The edited code must parse, and every name must keep its meaning: another overload may now fit.
    fn check(&mut self, edits: &EditSet) {
        let (graph, target) = (self.binder.graph(), self.search.target);
        let scratch = match graph.snapshot().with_edits(edits) {
            Ok(snapshot) => graph.advance(snapshot),
            Err(error) => {
                return self.refuse(target.file, target.span(), ConflictKind::Parameters, error.to_string());
            }
        };
        let binder = Binder::new(&scratch);
        let after = |file: &SourceFile| scratch.sources().project_file(file.origin().in_project()?);
        for (file, first) in self.rewrites.files() {
            if after(file).is_some_and(|it| it.facts().broken.len() > file.facts().broken.len()) {
                self.refuse(
                    file,
                    first,
                    ConflictKind::Parameters,
                    "this file would no longer parse".to_owned(),
                );
            }
        }
        // Edits move declarations, but keep their order.
        let counterpart = |it: Declaration<'g>| {
            after(it.file)?.declarations_named(it.name()).filter(|new| new.kind == it.kind).nth(
                it.file
                    .declarations_named(it.name())
                    .filter(|old| old.kind == it.kind)
                    .position(|old| old == it)?,
            )
        };
        let members = &self.search.family.members;
        let family: Vec<_> = members.iter().filter_map(|it| counterpart(*it)).collect();
        for &member in members.iter().filter(|_| self.conflicts.is_empty()).collect::<Vec<_>>() {
            let known = self.binder.rules(member.file).rivals(self.binder, &[member]);
            let known: Vec<_> = known.into_iter().filter_map(counterpart).collect();
            let rivals = counterpart(member)
                .map(|it| binder.rules(it.file).rivals(&binder, &[it]))
                .unwrap_or_default();
            if let Some(rival) = rivals.iter().find(|it| !family.contains(it) && !known.contains(it)) {
                let message = format!("`{}` has these parameters already", rival.qualified_name());
                self.refuse(member.file, member.span(), ConflictKind::Collision, message);
            }
        }
        for &file in &self.search.read {
            let calls = |file: &SourceFile| {
                let calls =
                    file.all::<OccurrenceFact>().filter(|it| it.name == target.name && it.role == Role::Call);
                calls.map(|it| it.id).collect::<Vec<_>>()
            };
            let Some(now) = after(file).filter(|it| calls(it).len() == calls(file).len()) else { continue };
            for (old, new) in calls(file).into_iter().zip(calls(now)) {
                let (old, meant) = (file.at(old), binder.bind(now.at(new)).declaration());
                let was_meant = self.binder.bind(old).declaration().filter(|it| it.file.is_in_project());
                let is_left = self.unedited.iter().any(|it| it.site.place == old.place());
                if let Some((was, meant)) = was_meant.and_then(counterpart).zip(meant)
                    && was != meant
                    && was.owner() == meant.owner()
                    && (family.contains(&was) != family.contains(&meant))
                    && !is_left
                {
                    let message = format!(
                        "this call would come to mean another overload of `{}`",
                        meant.qualified_name()
                    );
                    self.refuse(file, old.span, ConflictKind::Capture, message);
                }
            }
        }
    }
}
