//! The names that a call mentions beside its callee: its keywords, and a class's constructor.

use purlin_graph::facts::Kind;
use purlin_graph::{Binding, Cause, Declaration, Expression, Type};

use super::attributes::merge;
use super::{Typer, alternatives, class_of, is_none};
use crate::python::modules::stem;
use crate::python::rules::takes_label;
use crate::python::vocabulary::*;

impl<'g> Typer<'_, 'g> {
    pub fn bind_constructor(self, call: Expression<'g>) -> Binding<'g> {
        merge(self.views(&self.callee(call)).iter().map(|(callee, _)| match callee {
            Type::Meta(_) => self.member(callee, "__init__"),
            Type::Unknown(cause) => Binding::Unknown(*cause),
            _ => Binding::Foreign,
        }))
    }

    /// What a keyword names, and why it may name more for some of the callee's alternatives.
    pub fn bind_label(self, call: Expression<'g>, name: &str) -> (Binding<'g>, Option<Cause>) {
        let callees = alternatives(&self.copied(call).map_or_else(|| self.callee(call), Type::meta));
        let bindings: Vec<_> =
            callees.iter().filter(|it| !is_none(it)).map(|it| self.label_of(it, name)).collect();
        let doubt =
            bindings.iter().find_map(|it| if let Binding::Unknown(cause) = it { Some(*cause) } else { None });
        (merge(bindings.into_iter()), doubt)
    }

    /// The record that `replace(record, ...)` or `record._replace(...)` copies: the keywords are its fields.
    fn copied(self, call: Expression<'g>) -> Option<Type<'g>> {
        let Type::Function(signature) = self.callee(call) else { return None };
        let function = Some(signature.function.declaration).filter(|it| it.file.is_stub())?;
        match function.name() {
            "_replace" => signature.function.arguments.get(self.described("Self")?).cloned(),
            "replace" if function.owner.is_none() => {
                Some(self.binder.type_of(call.at(call.arguments().first()?.value)))
            }
            _ => None,
        }
    }

    fn label_of(self, callee: &Type<'g>, name: &str) -> Binding<'g> {
        let functions: Vec<_> = self.signatures(callee).iter().map(|it| it.function.declaration).collect();
        let class = match callee {
            Type::Meta(denoted) => self.views(denoted).first().and_then(|(class, _)| class.declaration()),
            _ => None,
        };
        let field = |is_made: bool| class.and_then(|class| self.field_for(class, name, is_made));
        let overloads = functions.iter().flat_map(|it| {
            it.scope().declared(it.name()).filter(move |twin| !it.name.is_empty() || twin == it)
        });
        let parameters =
            overloads.flat_map(Declaration::parameters).filter(|it| it.name == name && takes_label(*it));
        // A library's constructor that takes any keyword, as those of models do, sets the field of that name.
        let is_generic = functions.iter().all(|it| !it.file.is_in_project());
        let found =
            field(true).or_else(|| Binding::to(parameters)).or_else(|| field(false).filter(|_| is_generic));
        found.unwrap_or(match callee {
            Type::Unknown(cause) => Binding::Unknown(*cause),
            _ if !functions.is_empty() && functions.iter().all(|it| fills_template(*it)) => Binding::Foreign,
            // Whatever takes `**keywords` may pass them on.
            _ if functions.iter().any(|it| it.parameters().any(|it| it.has(KEYWORDS))) => {
                Binding::Unknown(Cause::Dynamic)
            }
            Type::Foreign(..) => Binding::Unknown(Cause::MissingDependency),
            _ if class.is_some_and(|it| it.file.is_stub())
                || functions.iter().any(|it| it.file.is_stub()) =>
            {
                Binding::Foreign
            }
            _ => Binding::Unknown(Cause::NoSuchMember),
        })
    }

    /// With `is_made`, only a field of a data class that comes before any written constructor.
    fn field_for(self, class: Declaration<'g>, name: &str, is_made: bool) -> Option<Binding<'g>> {
        let ancestry = self.ancestry(class);
        let classes = || ancestry.classes.iter().map(|it| it.declaration);
        let has_constructor = |it: &Declaration<'g>| it.members_named("__init__").next().is_some();
        let maker = classes().find(|it| it.has(DATA_CLASS) || has_constructor(it));
        if is_made && maker.is_none_or(|it| has_constructor(&it)) {
            return None;
        }
        let is_field = |it: &Declaration<'g>| it.kind == Kind::Field && !it.has(ON_INSTANCE);
        classes().find_map(|it| Binding::to(it.members_named(name).filter(is_field)))
    }
}

/// Whether it is a method of the standard library whose keywords only name the fields of a text.
fn fills_template(method: Declaration<'_>) -> bool {
    let names = class_of(method).map(|class| (stem(method.file), class.name(), method.name()));
    !method.file.is_in_project()
        && matches!(
            names,
            Some(("builtins", "str", "format") | ("string", "Template", "substitute" | "safe_substitute"))
        )
}
