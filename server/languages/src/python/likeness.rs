//! The namesakes that nothing ties to a family, but that may have to change with it all the same.

use purlin_graph::facts::{Kind, Meaning, Shape};
use purlin_graph::{Cause, Declaration, Family, Occurrence, Type, word_offsets};

use super::family::overridable;
use super::rules::takes_label;
use super::typer::{Typer, class_of};

pub fn doubtful<'g>(
    typer: Typer<'_, 'g>,
    family: &Family<'g>,
    namesakes: &[Declaration<'g>],
    uses: &[Occurrence<'g>],
) -> Vec<Declaration<'g>> {
    let is_built = family.members.iter().any(|it| constructed(*it).is_some());
    let built: Vec<_> =
        uses.iter().filter(|_| is_built).filter_map(|it| built_indirectly(typer, *it)).collect();
    let are_alike = |one: Declaration<'g>, other: Declaration<'g>| {
        let derives = |parameter, base| constructed(parameter).is_some_and(|it| typer.derives(it, base));
        satisfies(typer, one, other)
            || fits_callback(typer, one, other)
            || may_override(typer, one, other)
            || built.iter().any(|base| derives(one, *base) && derives(other, *base))
    };
    let is_doubtful = |it: &Declaration<'g>| {
        let mut members = family.members.iter().filter(|member| member.file.is_in_project());
        !family.contains(*it) && members.any(|member| are_alike(*member, *it) || are_alike(*it, *member))
    };
    namesakes.iter().copied().filter(is_doubtful).collect()
}

/// The classes of two members, or of the methods of two parameters, that an override would tie.
fn classes<'g>(one: Declaration<'g>, other: Declaration<'g>) -> Option<(Declaration<'g>, Declaration<'g>)> {
    let ((first, ours), (second, theirs)) = (overridable(one)?, overridable(other)?);
    (first.name == second.name && (first == one) == (second == other)).then_some((ours, theirs))
}

/// Whether `required` belongs to a protocol that the class of `member` satisfies.
fn satisfies<'g>(typer: Typer<'_, 'g>, member: Declaration<'g>, required: Declaration<'g>) -> bool {
    classes(member, required).is_some_and(|(class, protocol)| {
        typer.is_protocol(protocol) && typer.conforms(&Type::named(class), protocol)
    })
}

/// Whether `required` is a parameter of a protocol's `__call__`, for which the other's function could stand.
fn fits_callback<'g>(typer: Typer<'_, 'g>, parameter: Declaration<'g>, required: Declaration<'g>) -> bool {
    let function = |it: Declaration<'g>| it.owner().filter(|_| it.kind == Kind::Parameter && takes_label(it));
    let (Some(function), Some(call)) = (function(parameter), function(required)) else { return false };
    let mut labels = call.parameters().filter(|it| takes_label(*it));
    call.name == "__call__"
        && class_of(call).is_some_and(|class| typer.is_protocol(class))
        && labels.all(|label| function.parameters().any(|it| it.name == label.name))
}

/// Whether the class of `member` has a base that was lost on the way, or is computed, perhaps from the
/// class of `inherited`.
fn may_override<'g>(typer: Typer<'_, 'g>, member: Declaration<'g>, inherited: Declaration<'g>) -> bool {
    classes(member, inherited).is_some_and(|(class, base)| {
        let ancestry = typer.ancestry(class);
        let mut bases = ancestry.classes.iter().flat_map(|it| it.declaration.supertypes());
        if matches!(ancestry.doubt, Some(Cause::Cycle | Cause::TooComplex | Cause::NoSuchMember)) {
            return true;
        }
        ancestry.doubt.is_some()
            && bases.any(|written| {
                let name = written.occurrence().map(|name| typer.binder.find(name));
                let variable = name.and_then(|it| it.declaration()).filter(|it| it.kind != Kind::Class);
                let made = variable.and_then(Declaration::value).unwrap_or(written);
                let is_call = matches!(made.shape, Shape::Call { .. });
                variable.is_some_and(|it| it.kind == Kind::Parameter)
                    || (is_call
                        && word_offsets(&made.file.text()[made.span.range()], base.name()).count() > 0)
            })
    })
}

/// The class whose constructor has this parameter.
fn constructed(parameter: Declaration<'_>) -> Option<Declaration<'_>> {
    class_of(parameter.owner().filter(|it| it.kind == Kind::Constructor && takes_label(parameter))?)
}

/// The class for a keyword in a call such as `cls(size=1)`, which may reach the constructor of a subclass.
fn built_indirectly<'g>(typer: Typer<'_, 'g>, label: Occurrence<'g>) -> Option<Declaration<'g>> {
    let Meaning::Label(call) = label.meaning else { return None };
    let Shape::Call { callee, .. } = label.at(call).shape else { return None };
    let named = label.at(callee).occurrence().and_then(|it| typer.binder.bind_original(it).declaration());
    let is_direct = named.is_some_and(|it| matches!(it.kind, Kind::Class | Kind::Constructor));
    let class = typer.binder.type_of(label.at(callee)).denoted();
    typer.views(&class).first()?.0.declaration().filter(|_| !is_direct)
}
