//! Variables whose type is settled only by later code, as in `let mut list = Vec::new(); list.push(x)`.

use purlin_graph::facts::{Context, DeclarationFact, Kind, Meaning, OccurrenceFact, Operator, Shape};
use purlin_graph::*;

use super::calls::called_name;
use super::rules::Resolver;
use super::types::{filled, peeled, variants};
use super::vocabulary::{operator, space};

/// The uses of one variable that are asked for its type.
const MAX_USES: usize = 8;

fn is_unsettled(of: &Type<'_>) -> bool {
    of.any(&|part| *part == Type::UNINFERRED)
}

impl<'g> Resolver<'_, 'g> {
    pub fn type_of_local(self, local: Declaration<'g>) -> Type<'g> {
        let mut of = local.value().map_or(Type::UNINFERRED, |value| self.binder.type_of(value));
        if local.kind == Kind::Variable && is_unsettled(&of) {
            for usage in self.uses(local) {
                of = self.settled_by(&of, usage).map_or(of.clone(), |more| filled(&of, &more));
                if !is_unsettled(&of) {
                    return of;
                }
            }
            of = self.settled_by_partner(local, &of).unwrap_or(of);
        }
        of
    }

    fn uses(self, local: Declaration<'g>) -> impl Iterator<Item = Expression<'g>> {
        let end = local.owner().map_or(u32::MAX, |owner| owner.extent.end);
        let is_later = move |it: &Occurrence<'g>| {
            (local.extent.end..end).contains(&it.span.start) && it.name == local.name
        };
        let later =
            local.file.all::<OccurrenceFact>().filter(is_later).filter(|it| it.meaning == Meaning::Lexical);
        let uses = later.filter(move |it| self.binder.find(*it).declaration() == Some(local));
        uses.filter_map(Occurrence::expression).take(MAX_USES)
    }

    fn settled_by(self, known: &Type<'g>, usage: Expression<'g>) -> Option<Type<'g>> {
        if let Context::Slot { parent, .. } = usage.context
            && let Some(method) = usage.at(parent).occurrence()
        {
            let Context::Callee(call) = usage.at(parent).context else { return None };
            return self.settled_by_call(known, method, usage.at(call));
        }
        // A reference may be coerced, so what is expected of it says little of a type that is all unknown.
        let expected = self.binder.expected(usage)?;
        let is_exact = matches!(usage.context, Context::Like(_))
            || (expected.declaration().is_some_and(|it| !it.file.is_stub()) && !is_borrowed(usage));
        (is_exact || !known.is_unknown()).then_some(expected)
    }

    fn settled_by_call(
        self,
        known: &Type<'g>,
        method: Occurrence<'g>,
        call: Expression<'g>,
    ) -> Option<Type<'g>> {
        if known.is_unknown() || !method.namespaces.contains(space::METHODS) {
            return None;
        }
        let binding = self.select(known, method);
        let function = binding.instances().first()?;
        let block = function.declaration.owner().filter(|it| it.kind == Kind::Implementation)?;
        let own = self.self_type(block);
        let mut inference = self.infer(call, function, &own, None);
        // As in `map.entry(key).or_insert(value)`, the next call may tell the rest.
        if let Context::Slot { parent, .. } = call.context
            && let (Some(next), Context::Callee(outer)) =
                (call.at(parent).occurrence(), call.at(parent).context)
            && inference.is_open(&own)
        {
            let result = self.binder.result(&function.declaration.into());
            let more = self.settled_by_call(&inference.resolve(&result), next, call.at(outer));
            more.into_iter().for_each(|more| _ = inference.accepts(&result, &more));
        }
        let settled = inference.resolve(&own);
        Some(if peeled(known) == known { settled } else { super::types::reference(settled) })
    }

    /// In `let (sender, receiver) = channel()`, the uses of either settle the generics of both.
    fn settled_by_partner(self, local: Declaration<'g>, known: &Type<'g>) -> Option<Type<'g>> {
        let (call, index) = tuple_part(local)?;
        let callee = self.binder.type_of(called_name(call)?.expression()?);
        let Type::Function(Signature { function, .. }) = variants(&callee).first()? else { return None };
        let result = self.binder.result(&function.declaration.into());
        let patterns = result.parts(facts::Form::Tuple)?;
        let mut inference = self.infer(call, function, &result, None);
        for partner in
            local.file.all::<DeclarationFact>().filter(|it| it.scope == local.scope && *it != local)
        {
            let Some(pattern) = tuple_part(partner).and_then(|(_, index)| patterns.get(index)) else {
                continue;
            };
            for usage in self.uses(partner) {
                if inference.is_open(patterns.get(index)?) {
                    let more = self.settled_by(&inference.resolve(pattern), usage);
                    more.into_iter().for_each(|more| _ = inference.accepts(pattern, &more));
                }
            }
        }
        Some(filled(known, &inference.resolve(patterns.get(index)?)))
    }

    /// The parameter of a closure that a variable holds, from where that is called or passed.
    pub fn passed_to(self, closure: Expression<'g>, position: usize) -> Option<Type<'g>> {
        let variable = closure.file.all::<DeclarationFact>().find(|it| it.value == Some(closure.id))?;
        let given = |usage: Expression<'g>| match usage.context {
            Context::Callee(call) => {
                Some(self.binder.type_of(usage.at(usage.at(call).arguments().get(position)?.value)))
            }
            Context::Argument { call, index } => {
                self.expected_closure(usage.at(call), index as usize)?.into_iter().nth(position)
            }
            _ => None,
        };
        self.uses(variable).filter_map(given).find(|it| !peeled(it).is_unknown())
    }
}

fn is_borrowed(usage: Expression<'_>) -> bool {
    matches!(usage.context, Context::Slot { parent, .. } if matches!(usage.at(parent).shape, Shape::Operation(Operator::AddressOf | operator::TRY, _)))
}

/// The call whose tuple a variable is a part of, and which part.
fn tuple_part(local: Declaration<'_>) -> Option<(Expression<'_>, usize)> {
    match &local.value()?.fact.shape {
        Shape::Operation(Operator::Part(index), operands) if operands.len() == 1 => {
            Some((local.at(operands[0]), usize::from(*index)))
        }
        _ => None,
    }
}
