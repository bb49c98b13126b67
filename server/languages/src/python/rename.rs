//! Python's own reasons to refuse a rename.

use purlin_graph::facts::{Kind, Meaning, Modifiers, Role, ScopeKind};
use purlin_graph::{Conflict, ConflictKind, Declaration, Family, Occurrence};
use unicode_ident::{is_xid_continue, is_xid_start};

use super::family::{imported_name, twins};
use super::typer::{Typer, class_of};
use super::vocabulary::*;
use super::{is_mangled, is_special};

const RESERVED_WORDS: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";

const TEST_HOOKS: &str = "collect_ignore load_tests pytestmark setUpModule setup_class setup_function setup_method \
    setup_module tearDownModule teardown_class teardown_function teardown_method teardown_module";

pub fn name_error(name: &str) -> Option<String> {
    let is_identifier =
        name.starts_with(|first| first == '_' || is_xid_start(first)) && name.chars().all(is_xid_continue);
    let fault = match name {
        _ if !is_identifier => "is not a Python identifier",
        _ if RESERVED_WORDS.split_whitespace().any(|keyword| keyword == name) => "is a Python keyword",
        _ => return None,
    };
    Some(format!("`{name}` {fault}"))
}

pub fn objections<'g>(
    typer: Typer<'_, 'g>,
    family: &Family<'g>,
    uses: &[Occurrence<'g>],
    name: &str,
) -> Vec<Conflict> {
    let mut conflicts = Vec::new();
    for &member in &family.members {
        let reserved = reservation(typer, member, name);
        conflicts.extend(reserved.map(|message| Conflict {
            place: member.place(),
            kind: ConflictKind::Reserved,
            message,
        }));
        let unread = twins(typer, member).into_iter().filter_map(imported_name);
        conflicts.extend(unread.filter(|it| typer.binder.bind(*it).instances().is_empty()).map(|import| {
            Conflict {
                place: import.place(),
                kind: ConflictKind::OutsideProject,
                message: format!("`{}` is also imported here, from code that cannot be read", import.name),
            }
        }));
    }
    // Renamed, two variables of one scope would be one, and no rival would be left to find.
    let imports =
        uses.iter().filter(|it| it.role == Role::Import).flat_map(|it| it.scope().declared(it.name()));
    for declaration in family.members.iter().copied().chain(imports) {
        let taken = declaration.scope().declared(name).filter(|it| it.kind != Kind::Module);
        conflicts.extend(taken.map(|rival| Conflict::collision(rival, rival.place())));
    }
    if let Some(target) = family.members.first().filter(|_| is_mangled(name)) {
        let class_around =
            |inside: Option<Declaration<'g>>| inside?.lineage().find(|it| it.kind == Kind::Class);
        let user = |it: &Occurrence<'g>| {
            class_around(if let Meaning::Declares(_) = it.meaning { it.scope().owner() } else { it.owner() })
        };
        let elsewhere = uses
            .iter()
            .filter(|it| it.role != Role::Documentation && user(it) != class_around(target.owner()));
        conflicts.extend(elsewhere.map(|it| Conflict {
            place: it.place(),
            kind: ConflictKind::LostVisibility,
            message: format!("every class has a `{name}` of its own, so this use would not find it"),
        }));
    }
    conflicts
}

/// What Python or its test runners make of a declaration's old or new name.
fn reservation<'g>(typer: Typer<'_, 'g>, declaration: Declaration<'g>, new_name: &str) -> Option<String> {
    let name = declaration.name();
    let takes_fixtures = |it: Declaration<'g>| {
        it.modifiers.intersects(Modifiers::TEST | FIXTURE) && it.receiver != Some(declaration.id)
    };
    let is_dispatched = || {
        let ancestry = typer.ancestry(class_of(declaration)?);
        let prefix =
            format!("{}_", name.split_once('_').filter(|(prefix, _)| matches!(*prefix, "visit" | "do"))?.0);
        let spells_prefix =
            |text: &str| ['"', '\''].iter().any(|quote| text.contains(&format!("{quote}{prefix}")));
        ancestry
            .classes
            .iter()
            .map(|it| it.declaration)
            .find(|it| spells_prefix(&it.file.text()[it.extent.range()]))
    };
    let special = [name, new_name]
        .into_iter()
        .find(|it| is_special(it) && declaration.scope().kind != ScopeKind::Local);
    if declaration.kind == Kind::Module {
        Some("a module is renamed by moving its file, which a rename does not do".to_owned())
    } else if let Some(special) = special {
        Some(format!("Python and its tools find names like `{special}` at run time"))
    } else if declaration.has(FIXTURE)
        || (declaration.kind == Kind::Parameter && declaration.owner().is_some_and(takes_fixtures))
    {
        Some(format!("pytest matches fixtures and parameters by the name `{name}`"))
    } else if is_test_hook(declaration) {
        Some(format!("test runners look for the name `{name}`"))
    } else if declaration.has(Modifiers::TEST) && !new_name.starts_with("test")
        || is_test_class(declaration) && !new_name.starts_with("Test")
    {
        Some(format!("test runners would silently skip a test called `{new_name}`"))
    } else {
        Some(format!("`{}` puts the name `{name}` together at run time", is_dispatched()?.name))
    }
}

pub fn is_test_hook(declaration: Declaration<'_>) -> bool {
    let name = declaration.name();
    !declaration.is_local()
        && (name.starts_with("pytest_") || TEST_HOOKS.split_whitespace().any(|it| it == name))
}

/// pytest collects a class without bases by its name.
fn is_test_class(class: Declaration<'_>) -> bool {
    class.name.starts_with("Test")
        && class.supertypes.is_empty()
        && class.members().any(|it| it.has(Modifiers::TEST))
}
