//! The types that operators yield.

use purlin_graph::facts::{Operator, Shape};
use purlin_graph::*;

use super::classes::is_core;
use super::hierarchy::own_instance;
use super::rules::Query;
use super::vocabulary::*;

impl<'g> Query<'_, 'g> {
    pub fn operate(self, operator: Operator, operands: &[Expression<'g>]) -> Type<'g> {
        let binder = self.binder;
        let class = |written: &Expression<'g>| binder.denoted(*written).declaration();
        let types = || operands.iter().map(|it| binder.type_of(*it)).collect::<Vec<_>>();
        let known = match (operator, operands) {
            (ROOT_PACKAGE, _) => Some(Type::Module(Module::Path("".into()))),
            (THIS, [own]) => class(own).map(|it| self.this(it)),
            (PARENT, [own]) => class(own).and_then(|it| self.supertypes(it).into_iter().next()),
            (PARENT, [own, named]) => {
                class(own).zip(class(named)).and_then(|(own, named)| match named.kind {
                    Kind::Interface => self.as_ancestor(&self.this(own), named).map(Type::Named),
                    _ => self.supertypes(named).into_iter().next(),
                })
            }
            (CLASS_LITERAL, [written]) => {
                let named = binder.denoted(*written);
                let is_void = Primitive::of(&named) == Some(Primitive::Void);
                Some(self.core_with("Class", if is_void { self.core("Void") } else { self.boxed(&named) }))
            }
            (ANONYMOUS, [anonymous, _]) => Some(binder.denoted(*anonymous)),
            (SAME, [value]) => Some(binder.type_of(*value)),
            (PLUS, _) => {
                let is_string = |it: &Expression<'g>| {
                    self.erasure(&binder.type_of(*it)).declaration().is_some_and(|it| is_core(it, "String"))
                };
                // The right side comes first, since the left may be a very long chain.
                Some(if operands.iter().rev().any(is_string) {
                    self.core("String")
                } else {
                    self.promoted(&types())
                })
            }
            (Operator::Arithmetic, _) => Some(self.promoted(&types())),
            (Operator::Either, _) => Some(self.either(types())),
            (Operator::Index, [array, ..]) => {
                let array = binder.type_of(*array);
                Some(self.element(&array).unwrap_or(Type::Unknown(array.cause())))
            }
            (Operator::Iterate(_), [source]) => Some(self.item(&binder.type_of(*source))),
            (Operator::Part(index), [whole]) => self.part(*whole, usize::from(index)),
            _ => None,
        };
        known.unwrap_or(Type::UNINFERRED)
    }

    fn promoted(self, operands: &[Type<'g>]) -> Type<'g> {
        let primitives: Vec<_> = operands.iter().map(|it| self.unboxed(it)).collect();
        match primitives.iter().flatten().max() {
            Some(Primitive::Boolean) => Primitive::Boolean.as_type(),
            Some(widest) if *widest <= Primitive::Double && !primitives.contains(&None) => {
                Primitive::Int.max(*widest).as_type()
            }
            _ => operands.iter().find(|it| it.is_unknown()).cloned().unwrap_or(Type::UNINFERRED),
        }
    }

    /// The type of a conditional or a switch with these branches.
    pub fn either(self, mut branches: Vec<Type<'g>>) -> Type<'g> {
        branches.dedup();
        let primitives: Option<Vec<_>> =
            branches.iter().map(|it| self.unboxed(it).filter(|it| *it < Primitive::Void)).collect();
        match (&branches[..], primitives.as_deref()) {
            ([], _) => Type::UNINFERRED,
            ([only], _) => only.clone(),
            (_, Some([first, rest @ ..])) if rest.iter().all(|it| it == first) => first.as_type(),
            // Whether `flag ? letter : 0` is a `char` depends on the value of the constant.
            (_, Some(all)) if all.iter().all(|it| *it <= Primitive::Int) => Type::UNINFERRED,
            (_, Some(all)) if !all.contains(&Primitive::Boolean) => self.promoted(&branches),
            _ => self.join(branches),
        }
    }

    fn item(self, source: &Type<'g>) -> Type<'g> {
        let of_iterable = || {
            let view = self.as_ancestor(source, self.core("Iterable").declaration()?)?;
            self.capture(&view).arguments.get(view.declaration.generics().next()?).cloned()
        };
        self.element(source).or_else(of_iterable).unwrap_or(Type::Unknown(source.cause()))
    }

    /// A lambda's parameter, or the component of a record in a pattern.
    fn part(self, whole: Expression<'g>, index: usize) -> Option<Type<'g>> {
        if let Shape::Declared(_) = whole.shape {
            return self
                .descriptor_for(whole)
                .map_or_else(|cause| Some(Type::Unknown(cause)), |it| it.parameters.into_iter().nth(index));
        }
        let Type::Named(record) = self.binder.denoted(whole) else { return None };
        let component = self.binder.declared_type(record.declaration.parameters().nth(index)?);
        let argument = |(generic, _): &(Declaration<'g>, Type<'g>)| {
            (*generic, record.arguments.get(*generic).cloned().unwrap_or(Type::UNINFERRED))
        };
        Some(component.substitute(&own_instance(record.declaration).arguments.iter().map(argument).collect()))
    }
}
