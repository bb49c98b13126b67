//! Classes: their generics, and the order in which their ancestors are searched.

use std::rc::Rc;

use purlin_graph::facts::{Kind, Operator, ScopeKind, Shape};
use purlin_graph::{Arguments, Cause, Declaration, Expression, Instance, Occurrence, Type};

use super::matching::variables;
use super::{DYNAMIC, Typer, alternatives};

#[derive(Default)]
pub struct Ancestry<'g> {
    /// The class and then its ancestors but `object`, in method resolution order and in terms of its own generics.
    pub classes: Vec<Instance<'g>>,
    /// Why some ancestor is not among them.
    pub doubt: Option<Cause>,
}

/// The class whose member this is.
pub fn class_of(member: Declaration<'_>) -> Option<Declaration<'_>> {
    member.owner().filter(|_| member.scope().kind == ScopeKind::Members)
}

impl<'g> Typer<'_, 'g> {
    pub fn ancestry(self, class: Declaration<'g>) -> Rc<Ancestry<'g>> {
        let give_up = |cause| Rc::new(Ancestry { classes: Vec::new(), doubt: Some(cause) });
        self.binder.remember(&self.rules.ancestries, class, give_up, || {
            let mut doubt = None;
            let mut lines = Vec::new();
            for base in class.supertypes().flat_map(|it| alternatives(&self.base(it))) {
                match self.instance_of(&base) {
                    Some(base) if base.declaration.file.is_stub() && base.declaration.name == "object" => {}
                    Some(base) => {
                        doubt = doubt.or(self.ancestry(base.declaration).doubt);
                        lines.push(self.ancestors(&base));
                    }
                    None => doubt = Some(base.cause()),
                }
            }
            Rc::new(Ancestry { classes: linearise(self.own_instance(class), lines), doubt })
        })
    }

    /// After `Base = decorate(Base)`, the name still stands for the class or for one derived from it.
    fn base(self, written: Expression<'g>) -> Type<'g> {
        let base = self.annotated(written);
        let class = || {
            let is_lost = alternatives(&base).iter().any(|it| self.instance_of(it).is_none());
            let variable = self.binder.bind_original(head_of(written).filter(|_| is_lost)?).declaration()?;
            variable.scope().declared(variable.name()).find(|it| it.kind == Kind::Class)
        };
        class().map_or(base.clone(), Type::named)
    }

    /// The instance's class and its ancestors, with the instance's arguments put in.
    pub(super) fn ancestors(self, instance: &Instance<'g>) -> Vec<Instance<'g>> {
        let given = |generic: &Declaration<'g>| {
            let default = || generic.annotation().map_or(DYNAMIC, |it| self.annotated(it));
            (*generic, instance.arguments.get(*generic).cloned().unwrap_or_else(default))
        };
        let arguments: Arguments<'g> = self.generics(instance.declaration).iter().map(given).collect();
        let restate = |ancestor: &Instance<'g>| Instance {
            declaration: ancestor.declaration,
            arguments: ancestor
                .arguments
                .iter()
                .map(|(generic, it)| (*generic, it.substitute(&arguments)))
                .collect(),
        };
        self.ancestry(instance.declaration).classes.iter().map(restate).collect()
    }

    pub(super) fn as_ancestor(self, instance: &Instance<'g>, class: Declaration<'g>) -> Option<Instance<'g>> {
        self.derives(instance.declaration, class)
            .then(|| self.ancestors(instance).into_iter().find(|it| it.declaration == class))?
    }

    pub fn derives(self, class: Declaration<'g>, ancestor: Declaration<'g>) -> bool {
        class == ancestor
            || (ancestor.file.is_stub() && ancestor.name == "object")
            || self.ancestry(class).classes.iter().any(|it| it.declaration == ancestor)
    }

    /// Whether a class of our stubs with this name is among the ancestors.
    pub fn derives_from_described(self, class: Declaration<'g>, name: &str) -> bool {
        self.ancestry(class)
            .classes
            .iter()
            .any(|it| it.declaration.name == name && it.declaration.file.is_stub())
    }

    pub fn is_protocol(self, class: Declaration<'g>) -> bool {
        class.supertypes().any(|base| head_name(base) == "Protocol")
    }

    /// The class as its own methods see it.
    pub(super) fn own_instance(self, declaration: Declaration<'g>) -> Instance<'g> {
        let arguments = self.generics(declaration).iter().map(|it| (*it, Type::Parameter(*it))).collect();
        Instance { declaration, arguments }
    }

    pub(super) fn generics(self, class: Declaration<'g>) -> Rc<[Declaration<'g>]> {
        self.binder.remember(
            &self.rules.generics,
            class,
            |_| Rc::from([]),
            || {
                if !class.generics.is_empty() || class.kind != Kind::Class {
                    return class.generics().collect();
                }
                let lists_them = |base: &Expression<'g>| {
                    matches!(head_name(*base), "Generic" | "Protocol") && !subscripts(*base).is_empty()
                };
                let bases = class
                    .supertypes()
                    .find(lists_them)
                    .map_or_else(|| class.supertypes().collect(), |it| vec![it]);
                let arguments = bases.into_iter().flat_map(subscripts).map(|it| self.annotated(it));
                variables(&arguments.collect::<Vec<_>>()).into()
            },
        )
    }

    pub(super) fn metaclass(self, class: Declaration<'g>) -> Type<'g> {
        let written = self.ancestry(class).classes.iter().find_map(|it| it.declaration.annotation());
        written.map_or_else(|| self.builtin("type", []), |it| self.annotated(it))
    }
}

fn head_of(base: Expression<'_>) -> Option<Occurrence<'_>> {
    match &base.fact.shape {
        Shape::Operation(_, operands) => head_of(base.at(*operands.first()?)),
        _ => base.occurrence(),
    }
}

fn head_name(base: Expression<'_>) -> &str {
    head_of(base).map_or("", Occurrence::name)
}

fn subscripts(base: Expression<'_>) -> Vec<Expression<'_>> {
    match &base.fact.shape {
        Shape::Operation(Operator::Index, operands) => base.each(operands).skip(1).collect(),
        _ => Vec::new(),
    }
}

/// C3 linearisation. Where the bases allow no order, the first head is taken.
fn linearise<'g>(class: Instance<'g>, mut lines: Vec<Vec<Instance<'g>>>) -> Vec<Instance<'g>> {
    let mut order = vec![class];
    if let [only] = &mut lines[..] {
        order.append(only);
    }
    loop {
        let heads = || lines.iter().filter_map(|line| line.first());
        let is_free = |head: &&Instance<'g>| {
            lines.iter().all(|line| line.iter().skip(1).all(|later| later.declaration != head.declaration))
        };
        let Some(next) = heads().find(is_free).or_else(|| heads().next()).cloned() else { return order };
        for line in &mut lines {
            line.retain(|it| it.declaration != next.declaration);
        }
        order.push(next);
    }
}
