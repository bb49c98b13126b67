//! The types that are meant to implement an interface, a trait or an abstract class, and what they lack.

use rustc_hash::FxHashSet;

use super::coverage::coverage;
use crate::facts::{Context, DeclarationFact, ExpressionFact, Form, Kind, OccurrenceFact, Shape};
use crate::{
    Binder, Declaration, Evidence, Expression, Family, GapKind, Graph, Lack, MissingImplementations,
    QueryError, SourceFile, Symbol, Target, Type,
};

impl Graph {
    /// `target` is the type that requires members, or one of those members.
    pub fn missing_implementations(&self, target: &Target) -> Result<MissingImplementations, QueryError> {
        self.query(|binder| {
            let declaration = target.declaration(binder)?;
            let rules = binder.rules(declaration.file);
            let contract = Some(declaration)
                .filter(|it| it.kind.is_type())
                .or_else(|| rules.holder(binder, declaration));
            let Some(contract) =
                contract.filter(|it| matches!(it.kind, Kind::Interface | Kind::Trait | Kind::Class))
            else {
                let (name, kind) = (declaration.qualified_name(), declaration.kind.as_str());
                let advice = "name an interface, a trait, an abstract class or one of their members";
                return Err(QueryError::Unsuitable(format!(
                    "nothing can implement the {kind} `{name}`: {advice}"
                )));
            };
            let mut required = requirements(binder, contract);
            required.retain(|it| contract == declaration || *it == declaration);
            let (mut lacking, mut implemented, mut gaps) = (Vec::new(), 0, Vec::new());
            let implementers = implementers(binder, contract);
            for &(of, evidence) in &implementers {
                let answers: Vec<_> = required.iter().map(|it| rules.provides(binder, of, *it)).collect();
                let missing = required.iter().zip(&answers).filter(|(_, answer)| **answer == Some(false));
                let mut missing: Vec<_> = missing.map(|(member, _)| member.name.to_string()).collect();
                missing.dedup();
                let symbol = implementer_symbol(binder, of);
                if answers.contains(&None) {
                    let message =
                        format!("some members of `{}` come from code that cannot be read", symbol.name);
                    gaps.extend(of.file.gap(GapKind::UnseenUse, Some(of.span()), message));
                }
                implemented += usize::from(answers.iter().all(|it| *it == Some(true)));
                lacking.extend((!missing.is_empty()).then_some(Lack { symbol, missing, evidence }));
            }
            lacking.sort_by(|a, b| (a.evidence, &a.symbol.place).cmp(&(b.evidence, &b.symbol.place)));
            let sources = self.sources();
            let is_akin = |file: &&SourceFile| file.language_index() == contract.file.language_index();
            let searched: Vec<_> = sources.project_files().filter(is_akin).collect();
            let mut read = sources.files_spelling(contract.name(), contract.file);
            read.extend(implementers.iter().map(|(of, _)| of.file));
            let coverage = coverage(binder, &searched, &read, gaps);
            Ok(MissingImplementations { symbol: declaration.symbol(), lacking, implemented, coverage })
        })
    }
}

/// The members that a type and its ancestors require, but for those that it provides itself.
pub(super) fn requirements<'g>(binder: &Binder<'g>, contract: Declaration<'g>) -> Vec<Declaration<'g>> {
    let rules = binder.rules(contract.file);
    let types = [rules.twins(binder, contract), rules.ancestors(binder, contract).types].concat();
    let mut seen = FxHashSet::default();
    let types = std::iter::once(contract).chain(types).filter(|it| it.kind.is_type() && seen.insert(*it));
    types
        .flat_map(Declaration::members)
        .filter(|it| it.occurrence.is_some() && rules.is_required(binder, *it))
        .collect()
}

/// An implementation block is shown as its type, and a literal as what holds it.
pub(super) fn implementer_symbol<'g>(binder: &Binder<'g>, of: Declaration<'g>) -> Symbol {
    if !of.name.is_empty() {
        return of.symbol();
    }
    let is_block = of.kind == Kind::Implementation;
    let name = match of.annotation().filter(|_| is_block) {
        Some(written) => {
            match binder.rules(of.file).holder(binder, of).filter(|it| it.file.is_in_project()) {
                Some(holder) => return holder.symbol(),
                None => of.file.text()[written.span.range()].to_owned(),
            }
        }
        None => of.unit().map_or_else(|| of.file.file_name().to_owned(), Declaration::qualified_name),
    };
    Symbol { name, ..of.symbol() }
}

/// The concrete types and blocks that must, or seem meant to, have all that `contract` requires.
pub(super) fn implementers<'g>(
    binder: &Binder<'g>,
    contract: Declaration<'g>,
) -> Vec<(Declaration<'g>, Evidence)> {
    let rules = binder.rules(contract.file);
    let heirs = subtypes(binder, contract);
    let mut found: Vec<_> = heirs.iter().map(|it| (*it, Evidence::Declared)).collect();
    if rules.is_structural(binder, contract) {
        let required = requirements(binder, contract);
        let holders =
            |members: Vec<Declaration<'g>>| members.into_iter().filter_map(|it| rules.holder(binder, it));
        let own = required.iter().filter(|it| it.file.is_in_project());
        let tied = own.flat_map(|member| holders(rules.family(binder, *member).members));
        let asking = std::iter::once(contract)
            .chain(heirs.iter().copied().filter(|it| rules.is_structural(binder, *it)));
        let given = asking.flat_map(|it| values_taken_as(binder, it)).map(|it| binder.type_of(it));
        let converted: Vec<_> = tied.chain(given.filter_map(|it| pointee(&it).declaration())).collect();
        // A tie through an inherited member may be to a type that was only ever taken for the ancestor.
        let is_tied_here = |of: &Declaration<'g>| {
            contract.supertypes.is_empty() || is_nearly(binder, *of, &required) || of.name.is_empty()
        };
        found.extend(converted.into_iter().filter(is_tied_here).map(|it| (it, Evidence::Converted)));

        let namesakes = required.iter().filter(|it| it.kind.is_callable()).flat_map(|member| {
            let files = binder.sources().files_spelling(member.name(), member.file);
            holders(files.into_iter().flat_map(|file| file.declarations_named(member.name())).collect())
        });
        let mut seen = FxHashSet::default();
        let alike = namesakes
            .filter(|it| !it.name.is_empty() && seen.insert(*it) && is_nearly(binder, *it, &required));
        found.extend(alike.map(|it| (it, Evidence::Shape)));
    }
    let mut seen = FxHashSet::default();
    found.retain(|(of, _)| {
        *of != contract && of.file.is_in_project() && seen.insert(*of) && rules.is_concrete(binder, *of)
    });
    found
}

/// Whether a type has more than half of these members.
fn is_nearly<'g>(binder: &Binder<'g>, of: Declaration<'g>, required: &[Declaration<'g>]) -> bool {
    let rules = binder.rules(of.file);
    2 * required.iter().filter(|it| rules.provides(binder, of, **it) == Some(true)).count() > required.len()
}

/// The project's types and blocks whose heritage clauses lead to `base`.
pub(super) fn subtypes<'g>(binder: &Binder<'g>, base: Declaration<'g>) -> Vec<Declaration<'g>> {
    let rules = binder.rules(base.file);
    let twins = [vec![base], rules.twins(binder, base)].concat();
    let mut read = FxHashSet::default();
    let family = Family::closure(base, |known| {
        let files = binder.sources().files_spelling(known.name(), known.file);
        let declarations =
            files.into_iter().filter(|it| read.insert(*it)).flat_map(SourceFile::all::<DeclarationFact>);
        let is_heir = |it: &Declaration<'g>| {
            (it.kind.is_type() || it.kind == Kind::Implementation)
                && rules.ancestors(binder, *it).types.iter().any(|it| twins.contains(it))
        };
        declarations.filter(is_heir).collect()
    });
    family.members.into_iter().skip(1).collect()
}

/// The values that go where a `wanted` is asked for: in the files that name it, and in those that name
/// a function or a field that does.
pub(super) fn values_taken_as<'g>(binder: &Binder<'g>, wanted: Declaration<'g>) -> Vec<Expression<'g>> {
    let sources = binder.sources();
    let mut files = sources.files_spelling(wanted.name(), wanted.file);
    let uses = files.iter().flat_map(|file| file.all::<OccurrenceFact>()).filter(|it| it.name == wanted.name);
    let takers = uses.filter_map(|it| {
        let unit = it.owner()?.unit()?;
        let is_taken = unit.kind == Kind::Field
            || unit.parameters().any(|taken| {
                taken.extent.contains(it.span)
                    || taken.annotation().is_some_and(|written| written.span.contains(it.span))
            });
        let named = if unit.kind == Kind::Constructor { unit.owner()? } else { unit };
        is_taken.then(|| named.name())
    });
    let takers: FxHashSet<_> = takers.collect();
    files.extend(takers.into_iter().flat_map(|name| sources.files_spelling(name, wanted.file)));
    files.sort_by_key(|file| file.origin());
    files.dedup();
    let is_taken = |value: &Expression<'g>| {
        // A cast asserts, and asks nothing of its value.
        let is_cast = |annotation| {
            value.file.all::<ExpressionFact>().any(
                |it| matches!(it.shape, Shape::Cast { annotation: written, .. } if written == annotation),
            )
        };
        !matches!(value.context, Context::None | Context::Callee(_) | Context::Key(_))
            && !matches!(value.shape, Shape::Literal(_) | Shape::Constant(_))
            && !binder.is_cancelled()
            && binder.expected(*value).is_some_and(|it| it.declaration() == Some(wanted))
            && !matches!(value.context, Context::Annotated(annotation) if is_cast(annotation))
    };
    files.into_iter().flat_map(SourceFile::all::<ExpressionFact>).filter(is_taken).collect()
}

fn pointee<'a, 'g>(of: &'a Type<'g>) -> &'a Type<'g> {
    of.parts(Form::Pointer).and_then(<[_]>::first).unwrap_or(of)
}
