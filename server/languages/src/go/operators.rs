//! The types of operators, of the built-in functions that take a type, and of outside code that we
//! cannot read.

use std::rc::Rc;

use purlin_graph::facts::{Form, Kind, Meaning, Operator, Role, Shape};
use purlin_graph::*;

use super::project::is_standard;
use super::rules::GoRules;
use super::structure::without_pointer;

impl<'g> GoRules<'g> {
    pub fn operate(&self, binder: &Binder<'g>, operator: Operator, operands: &[Expression<'g>]) -> Type<'g> {
        let Some(&first) = operands.first() else { return Type::Unknown(Cause::SyntaxError) };
        let operand = binder.type_of(first);
        let core = || self.core(binder, &operand);
        match (operator, &operand) {
            (Operator::Arithmetic, _) => self.arithmetic(binder, operands),
            (_, Type::Unknown(_)) => operand,
            (Operator::AddressOf, _) => Type::compound(Form::Pointer, [operand]),
            (Operator::Dereference, Type::Meta(_)) => {
                Type::compound(Form::Pointer, [operand.denoted()]).meta()
            }
            // It may be a type or a value, and its members are foreign either way.
            (Operator::Dereference, Type::Foreign(..)) => operand,
            (Operator::Dereference | Operator::Receive, _) => last_part(&core()),
            (Operator::Index, _) => self.index(binder, &operand, operands),
            (Operator::Slice, _) => match without_pointer(&core()).parts(Form::Array) {
                Some(element) => Type::Compound(Form::Slice, element.into()),
                None => operand,
            },
            (Operator::Iterate(position), _) => self.loop_variable(binder, &operand, usize::from(position)),
            (Operator::Part(position), Type::Meta(generic)) => {
                let parameter = generic.declaration().and_then(|it| it.generics().nth(usize::from(position)));
                parameter.map_or(Type::UNINFERRED, |it| Type::Parameter(it).meta())
            }
            (Operator::Part(position), Type::Compound(Form::Tuple, parts)) => {
                parts.get(usize::from(position)).cloned().unwrap_or(Type::UNINFERRED)
            }
            (Operator::Part(0), _) | (Operator::Part(_), Type::Foreign(..)) => operand,
            (Operator::Part(_), _) => self.builtin_type(binder, "bool"),
            _ => Type::UNINFERRED,
        }
    }

    /// A constant of a predeclared type takes the type of the other operand.
    fn arithmetic(&self, binder: &Binder<'g>, operands: &[Expression<'g>]) -> Type<'g> {
        let rank = |operand: &Type<'g>| match operand {
            Type::Named(named) if self.is_builtin(named.declaration) => 2,
            Type::Unknown(_) => 1,
            _ => 0,
        };
        operands.iter().map(|operand| binder.type_of(*operand)).min_by_key(rank).unwrap_or(Type::UNINFERRED)
    }

    fn index(&self, binder: &Binder<'g>, base: &Type<'g>, operands: &[Expression<'g>]) -> Type<'g> {
        let arguments = || operands[1..].iter().map(|argument| binder.denoted(*argument)).collect();
        let is_type = |it: &Expression<'g>| matches!(binder.type_of(*it), Type::Meta(_));
        match base {
            Type::Meta(_) | Type::Function(_) => binder.instantiate(operands[0], arguments()),
            Type::Foreign(..) if operands[1..].iter().any(is_type) => {
                binder.instantiate(operands[0], arguments())
            }
            _ => match self.core(binder, without_pointer(base)) {
                Type::Named(_) => self.builtin_type(binder, "byte"),
                collection => last_part(&collection),
            },
        }
    }

    fn loop_variable(&self, binder: &Binder<'g>, collection: &Type<'g>, position: usize) -> Type<'g> {
        let is_string = |named: &Instance<'g>| named.declaration.name == "string";
        match (self.core(binder, without_pointer(collection)), position) {
            (Type::Compound(Form::Map | Form::Channel, parts), _) => {
                parts.get(position).cloned().unwrap_or(Type::UNINFERRED)
            }
            (Type::Compound(..), 0) => self.builtin_type(binder, "int"),
            (Type::Function(iterator), _) => {
                let yielded = match binder.parameter_types(&iterator).first().map(|it| self.core(binder, it))
                {
                    Some(Type::Function(consumer)) => binder.parameter_types(&consumer),
                    _ => Vec::new(),
                };
                yielded.get(position).cloned().unwrap_or(Type::UNINFERRED)
            }
            (Type::Named(named), _) if is_string(&named) => {
                self.builtin_type(binder, ["int", "rune"][position.min(1)])
            }
            (Type::Named(_), _) => collection.clone(),
            (other, _) => last_part(&other),
        }
    }

    pub fn special_reference(&self, binder: &Binder<'g>, name: Occurrence<'g>) -> Option<Type<'g>> {
        let base = || name.base().map(|base| binder.type_of(base));
        match binder.find(name) {
            Binding::Foreign => Some(self.foreign_member(binder, name.base()?, name.name())),
            Binding::Unknown(_) if name.role == Role::Documentation && name.meaning == Meaning::Lexical => {
                self.linked_package(binder, name)
            }
            Binding::Declarations(found) => match (&found[..], base()) {
                ([method, ..], Some(Type::Meta(receiver))) if method.declaration.kind == Kind::Method => {
                    Some(Type::Function(Signature { function: method.clone(), receiver: Some(receiver) }))
                }
                ([_, _, ..], _) => self
                    .differs_between_builds(binder, &found, name.file)
                    .then_some(Type::Unknown(Cause::BuildVariants)),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether the variants that a file can be built with give a name different types of the project.
    fn differs_between_builds(
        &self,
        binder: &Binder<'g>,
        variants: &[Instance<'g>],
        from: &'g SourceFile,
    ) -> bool {
        let possible = variants.iter().filter(|it| {
            it.declaration.file.is_in_project() && self.can_share_a_build(it.declaration.file, from)
        });
        let yielded = |variant: &Instance<'g>| match binder.type_of_instance(variant) {
            Type::Function(signature) => binder.result(&signature.function),
            other => other,
        };
        let types: Vec<_> = possible.map(yielded).collect();
        types.iter().any(may_hold_project_type)
            && types.iter().any(|other| !self.may_be_identical(binder, &types[0], other))
    }

    fn foreign_member(&self, binder: &Binder<'g>, base: Expression<'g>, name: &str) -> Type<'g> {
        let import =
            base.occurrence().and_then(|it| binder.find(it).declaration()).and_then(Declaration::value);
        if let Some(Shape::Import(path)) = import.map(|it| &it.fact.shape) {
            return Type::foreign(format!("{path}:{name}"));
        }
        match without_pointer(&binder.type_of(base)) {
            foreign @ Type::Foreign(..) => derived(foreign, []),
            Type::Named(stub) if stub.declaration.file.is_stub() => derived(
                &Type::Foreign(stub.declaration.file.facts().unit.clone(), stub.type_arguments().collect()),
                [],
            ),
            _ => Type::Unknown(Cause::MissingDependency),
        }
    }

    pub fn special_call(
        &self,
        binder: &Binder<'g>,
        call: Expression<'g>,
        callee: Expression<'g>,
    ) -> Option<Type<'g>> {
        let values = call.arguments().iter().map(|argument| call.at(argument.value));
        let mut arguments = values.filter(|value| !is_nil(*value)).map(|value| binder.type_of(value));
        match binder.type_of(callee) {
            foreign @ Type::Foreign(..) => Some(derived(&foreign, arguments)),
            Type::Function(Signature { function, .. }) if self.is_builtin(function.declaration) => {
                let mut made =
                    || arguments.next().map(|it| if matches!(it, Type::Meta(_)) { it.denoted() } else { it });
                match function.declaration.name() {
                    "make" => made(),
                    "new" => Some(Type::compound(Form::Pointer, [made()?])),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

/// `nil` has no type, and converts to nothing.
pub fn is_nil(value: Expression<'_>) -> bool {
    value.occurrence().is_some_and(|name| name.name == "nil" && name.meaning == Meaning::Lexical)
}

fn last_part<'g>(collection: &Type<'g>) -> Type<'g> {
    match collection {
        Type::Compound(_, parts) => parts.last().cloned().unwrap_or(Type::UNINFERRED),
        Type::Foreign(..) => derived(collection, []),
        other => Type::Unknown(other.cause()),
    }
}

/// What unreadable code makes of some inputs. The standard library cannot name a project's type, so
/// none comes out of it unless one went in. Another dependency might import the project.
fn derived<'g>(foreign: &Type<'g>, inputs: impl IntoIterator<Item = Type<'g>>) -> Type<'g> {
    match foreign {
        Type::Foreign(name, _)
            if is_standard(name)
                && !may_hold_project_type(foreign)
                && !inputs.into_iter().any(|it| may_hold_project_type(&it)) =>
        {
            Type::Foreign(name.split(':').next().unwrap_or(name).into(), Rc::new([]))
        }
        _ => Type::Unknown(Cause::MissingDependency),
    }
}

fn may_hold_project_type(whole: &Type<'_>) -> bool {
    whole.any(&|part| match part {
        Type::Named(instance) | Type::Function(Signature { function: instance, .. }) => {
            instance.declaration.file.is_in_project()
        }
        Type::Unknown(_) | Type::Parameter(_) => true,
        _ => false,
    })
}
