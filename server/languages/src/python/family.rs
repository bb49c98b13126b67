//! The declarations that must change together: one name's in one scope, overrides and their
//! parameters, and all that one use may mean.

use std::rc::Rc;

use purlin_graph::facts::{DeclarationFact, Kind, Meaning, OccurrenceFact, Role};
use purlin_graph::{Declaration, Family, Occurrence, SourceFile, Sources, word_offsets};
use rustc_hash::{FxHashMap, FxHashSet};

use super::rules::takes_label;
use super::typer::{Typer, class_of};
use super::unseen::Unseen;
use super::vocabulary::*;
use super::{is_mangled, likeness};

/// How far back from a base class's name its `class` keyword is looked for.
const MAX_HEADER_BYTES: usize = 2000;

pub fn of<'g>(typer: Typer<'_, 'g>, start: Declaration<'g>) -> Family<'g> {
    if start.kind == Kind::Module {
        return Family::closure(start, |_| Vec::new());
    }
    let is_private = start.is_local() && !takes_label(start);
    let files = if is_private {
        vec![start.file]
    } else {
        typer.rules.sources.files_spelling(start.name(), start.file)
    };
    let uses: Vec<_> =
        files.iter().flat_map(|it| it.all::<OccurrenceFact>()).filter(|it| it.name == start.name).collect();
    let shared: Vec<_> = uses.iter().filter_map(|it| meanings(typer, *it, start)).collect();
    let namesakes: Vec<_> = files.iter().flat_map(|file| file.declarations_named(start.name())).collect();

    let mut overriders: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for &below in &namesakes {
        overridden(typer, below)
            .into_iter()
            .for_each(|above| overriders.entry(above).or_default().push(below));
    }

    let mut overriding = Overriding::default();
    let mut family = Family::closure(start, |member| {
        if !member.file.is_in_project() {
            return Vec::new();
        }
        let mut related = twins(typer, member);
        related.extend(overriding.more(typer, member));
        related.extend(overriders.remove(&member).unwrap_or_default());
        related.extend(shared.iter().filter(|group| group.contains(&member)).flatten());
        related.into_iter().flat_map(|it| originals(typer, it)).collect()
    });
    let overrides = |it: &&Declaration<'g>| it.kind != Kind::Parameter && !overridden(typer, **it).is_empty();
    family.implementations = family.members.iter().filter(overrides).copied().collect();
    family.doubtful = likeness::doubtful(typer, &family, &namesakes, &uses);
    family.gaps = Unseen { typer, family: &family, name: start.name(), files: &files }.gaps();
    family
}

/// The several declarations of the project that one use may mean.
fn meanings<'g>(
    typer: Typer<'_, 'g>,
    usage: Occurrence<'g>,
    start: Declaration<'g>,
) -> Option<Vec<Declaration<'g>>> {
    let is_relevant = match usage.meaning {
        Meaning::Label(_) => takes_label(start) || class_of(start).is_some(),
        Meaning::Key(_) => false,
        _ => {
            start.kind != Kind::Parameter
                && start.kind != Kind::Constructor
                && usage.role != Role::Documentation
        }
    };
    let mut meant: Vec<_> = is_relevant.then(|| typer.binder.bind(usage))?.declarations().collect();
    if usage.role == Role::Import && usage.namespaces != MODULES {
        // The import may be one of several ways in which its scope gets the name.
        let beside: Vec<_> = usage.scope().declared(usage.name()).collect();
        if beside.iter().any(|alias| alias.value == usage.expression) {
            meant.extend(beside.into_iter().flat_map(|it| originals(typer, it)));
        }
    } else {
        meant.retain(|it| it.file.is_in_project());
    }
    meant.retain(|it| it.kind != Kind::Module);
    (meant.len() > 1).then_some(meant)
}

/// A declaration, or what it imports under the same name.
fn originals<'g>(typer: Typer<'_, 'g>, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
    match imported_name(declaration) {
        Some(name) => typer.binder.bind(name).declarations().collect(),
        None => vec![declaration],
    }
}

pub fn imported_name(alias: Declaration<'_>) -> Option<Occurrence<'_>> {
    alias.value()?.occurrence().filter(|name| alias.kind == Kind::Alias && name.name == alias.name)
}

/// The same name in the same scope, in the twins of its owner, and in the file's `.pyi` or `.py`.
pub fn twins<'g>(typer: Typer<'_, 'g>, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
    let name = declaration.name();
    let mut found: Vec<_> = declaration.scope().declared(name).collect();
    match declaration.owner() {
        None => found.extend(
            typer
                .rules
                .counterpart(declaration.file)
                .into_iter()
                .flat_map(|it| it.declarations_named(name))
                .filter(|it| it.owner.is_none()),
        ),
        Some(owner)
            if !owner.name.is_empty() && (class_of(declaration).is_some() || takes_label(declaration)) =>
        {
            found.extend(
                twins(typer, owner)
                    .into_iter()
                    .filter(|it| *it != owner)
                    .flat_map(|it| parts_named(it, name)),
            );
        }
        Some(_) => {}
    }
    found.retain(|it| it.kind != Kind::Module);
    found
}

fn parts_named<'g>(owner: Declaration<'g>, name: &str) -> Vec<Declaration<'g>> {
    owner
        .members_named(name)
        .chain(owner.parameters().filter(|it| it.name == name && takes_label(*it)))
        .collect()
}

/// The member that a declaration is or is a parameter of, and its class, if subclasses can override it.
pub fn overridable(declaration: Declaration<'_>) -> Option<(Declaration<'_>, Declaration<'_>)> {
    let member = match declaration.kind {
        Kind::Parameter => declaration.owner().filter(|_| takes_label(declaration))?,
        _ => declaration,
    };
    let is_own =
        is_mangled(member.name()) || matches!(member.name(), "__init__" | "__new__" | "__init_subclass__");
    Some((member, class_of(member).filter(|_| !is_own)?))
}

/// What stands for `declaration` in `class` and its ancestors.
fn counterparts<'g>(
    typer: Typer<'_, 'g>,
    declaration: Declaration<'g>,
    class: Declaration<'g>,
) -> Vec<Declaration<'g>> {
    let Some((member, _)) = overridable(declaration) else { return Vec::new() };
    let ancestry = typer.ancestry(class);
    let members = ancestry.classes.iter().flat_map(|it| it.declaration.members_named(member.name()));
    match member == declaration {
        true => members.collect(),
        false => members
            .filter(|it| it.kind.is_callable())
            .flat_map(|it| parts_named(it, declaration.name()))
            .collect(),
    }
}

pub fn overridden<'g>(typer: Typer<'_, 'g>, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
    let Some((_, class)) = overridable(declaration) else { return Vec::new() };
    let mut found = counterparts(typer, declaration, class);
    found.retain(|it| !it.lineage().any(|owner| owner == class));
    found
}

/// The classes that were asked for a member of some name, or for its parameter.
#[derive(Default)]
pub struct Overriding<'g>(FxHashSet<(Declaration<'g>, &'g str, bool)>);

impl<'g> Overriding<'g> {
    /// What a declaration overrides or is overridden by, in its own class or in any that also inherits from
    /// others. A class that was asked about a namesake has no more to say, and nor have its descendants.
    pub fn more(&mut self, typer: Typer<'_, 'g>, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        let Some((member, class)) = overridable(declaration) else { return Vec::new() };
        let mut is_new =
            |class: &Declaration<'g>| self.0.insert((*class, member.name(), member == declaration));
        if !is_new(&class) {
            return Vec::new();
        }
        let below = |class| subclasses(typer, class).iter().copied().filter(&mut is_new).collect();
        let classes = Family::closure(class, below).members;
        classes.into_iter().flat_map(|it| counterparts(typer, declaration, it)).collect()
    }
}

fn subclasses<'g>(typer: Typer<'_, 'g>, class: Declaration<'g>) -> Rc<[Declaration<'g>]> {
    typer.rules.subclasses.get(class, || {
        let name = class.name();
        let is_python =
            |file: &&SourceFile| file.file_name().ends_with(".py") || file.file_name().ends_with(".pyi");
        let files = typer.rules.sources.project_files().filter(is_python);
        let files =
            Sources::lower_where(files, |file| file.may_spell(name) && may_derive_from(file.text(), name));
        let classes = files.into_iter().flat_map(|file| file.all::<DeclarationFact>());
        classes.filter(|it| it.kind == Kind::Class && *it != class && typer.derives(*it, class)).collect()
    })
}

/// Whether the name is in the head of a class, or is given another name. It spares parsing other files.
fn may_derive_from(text: &str, name: &str) -> bool {
    word_offsets(text, name).any(|offset| {
        let (before, after) = (
            &text[text.floor_char_boundary(offset.saturating_sub(MAX_HEADER_BYTES))..offset],
            &text[offset + name.len()..],
        );
        let head = before.rsplit_once("class ").map(|(_, head)| head);
        head.is_some_and(|head| {
            head.matches('(').count() > head.matches(')').count() && !head.contains("def ")
        }) || after.starts_with(" as ")
            || (before.ends_with("= ") && after.starts_with(['\r', '\n', '[']))
    })
}
