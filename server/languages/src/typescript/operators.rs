//! What operators yield, and what lists and promises hold.

use purlin_graph::facts::{Context, ExpressionId, Form, Operator, Shape};
use purlin_graph::*;

use super::fit::is_primitive;
use super::reduction::{first_argument, library_name};
use super::rules::Analysis;
use super::values::widened;
use super::vocabulary::*;

/// A longer array literal is never taken for a tuple.
const MAX_TUPLE: usize = 16;

/// The types of the standard library whose first argument is what a loop over them gives.
const ITERABLES: &str = "Iterable IterableIterator Iterator IteratorObject Generator ArrayIterator MapIterator \
    SetIterator AsyncIterable AsyncIterableIterator AsyncIterator AsyncGenerator ArrayLike ConcatArray Set ReadonlySet";

impl<'g> Analysis<'_, 'g> {
    pub fn operate(self, operator: Operator, operands: &[Expression<'g>]) -> Type<'g> {
        let operand =
            |index: usize| operands.get(index).map_or(Type::UNINFERRED, |it| self.binder.type_of(*it));
        match operator {
            SAME | THIS | SPREAD | NEW | ELEMENT => operand(0),
            Operator::Either => union((0..operands.len()).map(operand)),
            OR => self.either_value(operands),
            AND => operand(1),
            NOT | EQUALS | INSTANCE_OF | IN => plain(BOOLEAN),
            TYPE_NAME => plain(STRING),
            Operator::Arithmetic => {
                let sides = [0, 1].map(|side| widened(self.apparent(&operand(side))));
                let first_of = |form| sides.iter().find(|it| is(form, it));
                first_of(STRING)
                    .or(first_of(NUMBER))
                    .cloned()
                    .unwrap_or_else(|| union([plain(STRING), plain(NUMBER)]))
            }
            TYPE_OF => operand(0).meta(),
            INSTANCE => self.instance_of(&operand(0)),
            PROMISED => self.global_type("Promise", [operand(0)]),
            Operator::Await => self.awaited(&operand(0)),
            Operator::Index => {
                // A symbol's member is declared as `[name]`.
                let key = unnarrowed(operands[1]).occurrence();
                let declared = key.map(|key| format!("[{}]", key.name()));
                let declared = declared.filter(|name| self.select(&operand(0), name).is_named());
                match declared.or_else(|| self.assigned_under_symbol(&operand(0), key?)) {
                    Some(name) => self.member_type(&operand(0), &name),
                    None => self.indexed(&operand(0), &operand(1)),
                }
            }
            UNCAST => match (operand(0), operand(1)) {
                (value, Type::Constant(name)) if self.select(&value, &name).is_named() => value,
                _ => ANY,
            },
            Operator::Iterate(_) => self.element(&operand(0)),
            Operator::Slice => array_of(self.element(&operand(0))),
            Operator::Part(index) => self.element_at(&operand(0), index.into()).unwrap_or(plain(NULLISH)),
            CONTEXTUAL_THIS => self.this_by_context(operands[0]).unwrap_or_else(|| match operands.len() {
                1 => ANY,
                _ => operand(1),
            }),
            LITERAL_THIS => {
                let wanted = operand(0).declaration().and_then(|literal| self.expected_of_literal(literal));
                let is_typed =
                    |it: &Type<'g>| !self.member_names(it).iter().all(|name| name == INDEX_SIGNATURE);
                wanted
                    .filter(is_typed)
                    .map_or_else(|| operand(0), |wanted| intersection([wanted, operand(0)]))
            }
            WHERE_TRUE | WHERE_FALSE => {
                self.narrow(operand(0), operands[0], operands[1], operator == WHERE_TRUE)
            }
            WHERE_ASSIGNED => self.narrow_by_assignment(operands[0], operands[1]),
            _ => Type::UNINFERRED,
        }
    }

    /// The name of the member that a symbol's own file assigns under it.
    fn assigned_under_symbol(self, object: &Type<'g>, key: Occurrence<'g>) -> Option<String> {
        let symbol = self.binder.bind_original(key).declaration()?;
        let name = symbol_member_name(symbol.name(), symbol.file.text().get(symbol.value()?.span.range())?)?;
        let found = self.select(object, &name);
        (found.is_named() && found.declarations().iter().all(|it| it.file == symbol.file)).then_some(name)
    }

    /// In `options || {}` the literal only stands in for the first operand, and adds no type.
    fn either_value(self, operands: &[Expression<'g>]) -> Type<'g> {
        let types: Vec<_> = operands.iter().map(|it| self.binder.type_of(*it)).collect();
        let is_stand_in = |it: &Type<'g>| {
            it.declaration().is_some_and(|it| is_literal(it) && it.members().next().is_none())
        };
        match &types[..] {
            [first, second] if is_stand_in(second) && !is_primitive(first) => first.clone(),
            _ => union(types),
        }
    }

    fn this_by_context(self, function: Expression<'g>) -> Option<Type<'g>> {
        let Shape::Declared(declaration) = function.shape else { return None };
        let signature = self.signature_by_context(function.at(declaration))?.ok()?;
        Some(self.binder.type_of_instance(&signature.part(signature.declaration.receiver()?)))
    }

    /// An array literal is a tuple where its context may want one.
    pub fn list(self, literal: Expression<'g>, elements: &'g [ExpressionId]) -> Type<'g> {
        let tuple = self.tuple(&literal.each(elements).collect::<Vec<_>>());
        match literal.context {
            _ if elements.is_empty() && literal.context == Context::None => array_of(ANY),
            Context::None => {
                array_of(union(alternatives(&self.element(&tuple)).iter().cloned().map(widened)))
            }
            _ if elements.len() > MAX_TUPLE => array_of(self.element(&tuple)),
            _ => tuple,
        }
    }

    pub fn tuple(self, elements: &[Expression<'g>]) -> Type<'g> {
        let element = |it: &Expression<'g>| match it.shape {
            Shape::Operation(SPREAD, _) => Type::compound(REST, [self.binder.type_of(*it)]),
            _ => self.binder.type_of(*it),
        };
        Type::compound(Form::Tuple, elements.iter().map(element))
    }

    /// `None` past the end of a tuple.
    pub fn element_at(self, list: &Type<'g>, index: usize) -> Option<Type<'g>> {
        match self.apparent(list) {
            Type::Compound(Form::Tuple, parts) => match parts.iter().position(|it| is(REST, it)) {
                Some(rest) if rest + 1 == parts.len() && rest <= index => {
                    self.nested(|| self.element_at(parts[rest].parts(REST)?.first()?, index - rest))?
                }
                Some(rest) if rest <= index => {
                    Some(self.element(&Type::compound(Form::Tuple, parts[rest..].to_vec())))
                }
                _ => parts.get(index).cloned(),
            },
            Type::Compound(Form::Union, parts) => {
                Some(union(parts.iter().filter_map(|it| self.element_at(it, index))))
            }
            other => Some(self.element(&other)),
        }
    }

    /// What a loop over a value gives.
    pub fn element(self, list: &Type<'g>) -> Type<'g> {
        let found = self.nested(|| match self.apparent(list) {
            Type::Compound(Form::Array, element) => element.first().cloned().unwrap_or(ANY),
            Type::Compound(Form::Tuple, parts) => union(parts.iter().map(|it| match it.parts(REST) {
                Some([rest]) => self.element(rest),
                _ => it.clone(),
            })),
            Type::Compound(Form::Union, parts) => {
                let known: Vec<_> =
                    parts.iter().map(|it| self.element(it)).filter(|it| *it != Type::UNINFERRED).collect();
                if known.is_empty() { Type::UNINFERRED } else { union(known) }
            }
            Type::Compound(STRING, _) | Type::Constant(_) => plain(STRING),
            unsolved @ Type::Compound(UNSOLVED | NEVER, _) => unsolved,
            object @ (Type::Named(_) | Type::Compound(Form::Intersection, _)) => {
                self.element_of_object(&object)
            }
            other => Type::Unknown(other.cause()),
        });
        found.unwrap_or(Type::Unknown(Cause::TooComplex))
    }

    fn element_of_object(self, object: &Type<'g>) -> Type<'g> {
        let known = self.lineage(object).into_iter().find_map(|ancestor| match &ancestor {
            Type::Compound(Form::Array | Form::Tuple, _) => Some(self.element(&ancestor)),
            Type::Named(it) => match library_name(it)? {
                "Map" | "ReadonlyMap" => Some(Type::compound(Form::Tuple, it.type_arguments())),
                name => ITERABLES.split_whitespace().any(|it| it == name).then(|| first_argument(it)),
            },
            _ => None,
        });
        let by_protocol = |method: &&str| {
            let iterator = self.signatures(&self.member_type(object, method)).ok()?.first()?.result(self);
            (self.apparent(&iterator) != *object).then(|| self.element(&iterator))
        };
        let by_protocol = || ["[Symbol.iterator]", "[Symbol.asyncIterator]"].iter().find_map(by_protocol);
        known.or_else(by_protocol).unwrap_or(Type::UNINFERRED)
    }

    pub fn awaited(self, value: &Type<'g>) -> Type<'g> {
        let promised = |ancestor: &Type<'g>| match ancestor {
            Type::Named(it) if matches!(library_name(it), Some("Promise" | "PromiseLike")) => {
                Some(first_argument(it))
            }
            _ => None,
        };
        let settled = |part: &Type<'g>| match self.lineage(part).iter().find_map(promised) {
            Some(inner) => self.nested(|| self.awaited(&inner)).unwrap_or(Type::Unknown(Cause::TooComplex)),
            None if matches!(part, Type::Named(_)) && self.select(part, "then").is_named() => {
                Type::UNINFERRED
            }
            None => part.clone(),
        };
        union(alternatives(&self.reduce(value)).iter().map(settled))
    }
}
