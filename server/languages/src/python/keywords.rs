//! Which parameters a keyword could name when its callee is unknown, or passes `**keywords` on.
//!
//! Such a keyword gets to a function only if that is used as a value, is called with `**`, or is looked
//! up at run time. Methods and classes are too often found by computed names to be ruled out.

use purlin_graph::facts::{DeclarationFact, ExpressionFact, Kind, OccurrenceFact, Role, Shape};
use purlin_graph::{Binding, Declaration, Expression, Occurrence, SourceFile};

use super::typer::Typer;
use super::unseen::reflections;

/// The words by which code gets at its own names as a table.
const NAME_TABLES: [&str; 5] = ["globals", "locals", "vars", "modules", "eval"];

pub fn may_reach<'g>(typer: Typer<'_, 'g>, call: Expression<'g>, parameter: Declaration<'g>) -> bool {
    let is_plain = |it: &Declaration<'g>| {
        it.kind == Kind::Function
            && !it.name.is_empty()
            && it.attributes.is_empty()
            && it.file.is_in_project()
    };
    let function = parameter.owner().filter(|it| parameter.kind == Kind::Parameter && is_plain(it));
    function.is_none_or(|function| {
        let is_closed = || is_only_called(typer, function) && !may_be_looked_up(typer, function);
        callee_text(call).ends_with(function.name())
            || !typer.binder.remember(&typer.rules.closed_functions, function, |_| false, is_closed)
    })
}

fn callee_text(call: Expression<'_>) -> &str {
    match call.shape {
        Shape::Call { callee, .. } => &call.file.text()[call.at(callee).span.range()],
        _ => "",
    }
}

/// Whether it is called, always by its own name and with arguments that are written out.
fn is_only_called<'g>(typer: Typer<'_, 'g>, function: Declaration<'g>) -> bool {
    let name = function.name();
    let files = match function.is_local() {
        true => vec![function.file],
        false => typer.rules.sources.files_spelling(name, function.file),
    };
    let may_be_it = |usage: &Occurrence<'g>| match typer.binder.bind(*usage) {
        Binding::Unknown(_) => true,
        binding => binding.declarations().any(|it| it.kind == Kind::Function),
    };
    let named = files.iter().flat_map(|it| it.all::<OccurrenceFact>()).filter(|it| it.name == name);
    let uses: Vec<_> = named.filter(may_be_it).collect();
    let is_harmless = |usage: &Occurrence<'g>| match usage.role {
        Role::Call | Role::Declaration | Role::Documentation => true,
        Role::Import => {
            let mut aliases = usage.file.all::<DeclarationFact>().filter(|it| it.kind == Kind::Alias);
            !aliases.any(|it| it.value == usage.expression && it.name != name)
        }
        _ => false,
    };
    let lets_it_out = |it: Expression<'g>| match &it.shape {
        Shape::Call { arguments, .. } => {
            arguments.iter().any(|it| it.is_spread) && callee_text(it).ends_with(name)
        }
        Shape::Literal(class) if class == "str" => {
            let text = it.file.text()[it.span.range()].trim_end_matches(['"', '\'']);
            text.strip_suffix(name).is_some_and(|before| before.ends_with(['"', '\'', '.', ':']))
        }
        _ => false,
    };
    uses.iter().any(|it| it.role == Role::Call)
        && uses.iter().all(is_harmless)
        && !files.iter().flat_map(|it| it.all::<ExpressionFact>()).any(lets_it_out)
}

/// Whether a name that is put together at run time may be its name.
fn may_be_looked_up<'g>(typer: Typer<'_, 'g>, function: Declaration<'g>) -> bool {
    let spelling = |word| typer.rules.sources.files_spelling(word, function.file);
    let asks_a_module = |file: &'g SourceFile| {
        let mut receivers = reflections(file, "").filter_map(Occurrence::base);
        receivers.any(|it| typer.could_have(&typer.binder.type_of(it), function))
    };
    let is_public = !function.is_local() && !function.name.starts_with('_');
    NAME_TABLES.iter().any(|word| function.file.spells(word))
        || (is_public && !spelling("getmembers").is_empty())
        || (is_public && spelling("getattr").into_iter().any(asks_a_module))
}
