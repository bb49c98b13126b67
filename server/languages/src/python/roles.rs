//! The parts that Python's declarations play.

use purlin_graph::facts::{Meaning, Modifiers, OccurrenceFact, Role};
use purlin_graph::*;

use super::rename::is_test_hook;
use super::rules::PythonRules;
use super::typer::class_of;
use super::vocabulary::*;
use super::{family, is_special};

impl<'g> Roles<'g> for PythonRules<'g> {
    fn holder(&self, _: &Binder<'g>, member: Declaration<'g>) -> Option<Declaration<'g>> {
        class_of(member)
    }

    fn ancestors(&self, binder: &Binder<'g>, of: Declaration<'g>) -> Ancestors<'g> {
        let ancestry = self.typer(binder).ancestry(of);
        let types = ancestry.classes.iter().skip(1).map(|it| it.declaration).collect();
        Ancestors { types, has_unseen: ancestry.doubt.is_some() }
    }

    fn overridden(&self, binder: &Binder<'g>, member: Declaration<'g>) -> Vec<Declaration<'g>> {
        family::overridden(self.typer(binder), member)
    }

    fn is_structural(&self, binder: &Binder<'g>, of: Declaration<'g>) -> bool {
        self.typer(binder).is_protocol(of)
    }

    fn is_required(&self, binder: &Binder<'g>, member: Declaration<'g>) -> bool {
        // A protocol's member with a value, or with a body that does something, is a default.
        let is_stub = || match member.kind.is_callable() {
            true => ["...", "pass", "\"\"\"", "NotImplementedError"]
                .iter()
                .any(|it| member.file.text()[member.extent.range()].ends_with(it)),
            false => member.value.is_none(),
        };
        member.has(Modifiers::ABSTRACT)
            || class_of(member).is_some_and(|it| self.is_structural(binder, it) && is_stub())
    }

    fn is_concrete(&self, binder: &Binder<'g>, of: Declaration<'g>) -> bool {
        let is_marked = |base: Expression<'g>| base.file.text()[base.span.range()].ends_with("ABC");
        !self.is_structural(binder, of)
            && !of.supertypes().any(is_marked)
            && !of.members().any(|it| it.has(Modifiers::ABSTRACT))
    }

    fn provides(&self, binder: &Binder<'g>, of: Declaration<'g>, required: Declaration<'g>) -> Option<bool> {
        let ancestry = self.typer(binder).ancestry(of);
        let nearest =
            ancestry.classes.iter().find_map(|it| it.declaration.members_named(required.name()).next());
        let is_provided = nearest.is_some_and(|it| !self.is_required(binder, it));
        (is_provided || ancestry.doubt.is_none()).then_some(is_provided)
    }

    fn exposure(&self, _: &Binder<'g>, declaration: Declaration<'g>) -> Exposure {
        let (name, file) = (declaration.name(), declaration.file);
        let is_run_as_script = || {
            let guard =
                file.text().find("if __name__ ==").or((file.file_name() == "__main__.py").then_some(0));
            let is_call = |it: Occurrence<'g>| {
                it.name == name
                    && it.role == Role::Call
                    && it.meaning == Meaning::Lexical
                    && it.owner.is_none()
            };
            guard.is_some_and(|start| {
                file.all::<OccurrenceFact>().any(|it| it.span.start as usize >= start && is_call(it))
            })
        };
        let is_set_up =
            matches!(name, "setUp" | "tearDown" | "setUpClass" | "tearDownClass") && self.is_test_file(file);
        match () {
            () if declaration.kind == Kind::Function && is_run_as_script() => Exposure::Start,
            () if !declaration.attributes.is_empty()
                || declaration.has(FIXTURE)
                || is_test_hook(declaration)
                || is_set_up =>
            {
                Exposure::Registered
            }
            () if is_special(name) => Exposure::Implicit,
            () if name.starts_with('_') || self.is_test_file(file) => Exposure::Internal,
            () => Exposure::Public,
        }
    }

    fn is_test_file(&self, file: &'g SourceFile) -> bool {
        let name = file.file_name();
        name.starts_with("test_")
            || name.ends_with("_test.py")
            || matches!(name, "conftest.py" | "tests.py")
            || file.origin().to_string().split('/').any(|it| matches!(it, "test" | "tests"))
    }

    fn passes_receiver(
        &self,
        binder: &Binder<'g>,
        _: Expression<'g>,
        name: Occurrence<'g>,
        method: Declaration<'g>,
    ) -> bool {
        method.receiver.is_some()
            && (!method.has(CLASS_METHOD) || method.name == "__new__")
            && name.base().is_some_and(|base| matches!(binder.type_of(base), Type::Meta(_)))
    }
}
