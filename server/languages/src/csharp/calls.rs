//! From a choice of overloads to what a name binds to, what its call gives, and what it asks of its arguments.

use purlin_graph::facts::{Context, Form, Kind, Modifiers, Role, Shape};
use purlin_graph::*;

use super::hierarchy::element_of;
use super::members::{Found, Sought, carries_ours};
use super::names::type_arguments;
use super::namespaces::core_name;
use super::overloads::{Attempt, Choice, Given, takes};
use super::rules::Query;
use super::vocabulary::*;
use crate::fit::Fit;
use crate::generic_names::{call_of, name_of, with_type_arguments};

pub fn callee_of(call: Expression<'_>) -> Option<Expression<'_>> {
    match call.shape {
        Shape::Call { callee, .. } => Some(call.at(callee)),
        _ => None,
    }
}

impl<'g> Query<'_, 'g> {
    pub fn bind(self, name: Occurrence<'g>) -> Binding<'g> {
        let found = self.found(name);
        match found {
            Found::Members(..) if found.is_functions() => self.bind_function(name, &found),
            Found::Members(members, _) => {
                let mut all: Vec<Instance<'g>> = Vec::new();
                for member in members.iter().map(|it| &it.instance) {
                    let parts = self.rules.parts(member.declaration);
                    all.extend(
                        parts
                            .iter()
                            .map(|it| member.part(*it))
                            .filter(|it| !all.contains(it))
                            .collect::<Vec<_>>(),
                    );
                }
                Binding::Declarations(all)
            }
            Found::Either(candidates) => Binding::Candidates(candidates),
            Found::Leading(value, class) => {
                Binding::Candidates(std::iter::once(value).chain(class).collect())
            }
            Found::Namespace(_) | Found::Outside(_) => Binding::Foreign,
            Found::Unknown(cause) => Binding::Unknown(cause),
        }
    }

    fn bind_function(self, name: Occurrence<'g>, found: &Found<'g>) -> Binding<'g> {
        let Found::Members(members, unseen) = found else { return Binding::Foreign };
        let mut namesakes: Vec<_> = members.iter().map(|it| it.instance.clone()).collect();
        let call = call_of(name);
        if call.is_none() && name.role != Role::Implied && self.are_twins(&namesakes) {
            return Binding::Declarations(namesakes);
        }
        let given = call.map(|it| self.arguments(it)).or_else(|| self.signature_asked_of(name));
        let choice = match (&given, call) {
            (_, Some(_)) => Choice::clone(&self.choice(name, usize::MAX)),
            (Some(given), None) => self.choose(name, given, 0, &[]),
            (None, None) => Vec::new(),
        };
        if let (Some(given), false) = (&given, choice.is_empty()) {
            return self.bind_choice(name, choice, given, unseen.is_some());
        }
        if namesakes.is_empty() && name.role != Role::Documentation {
            let extensions = self.extensions(Sought::of(name)).into_iter().flatten().map(|it| it.instance);
            namesakes.extend(extensions.filter(|it| self.may_extend(name, it.declaration)));
        }
        // Nothing takes these arguments, so the code is broken or a member that we cannot see does.
        namesakes.retain(|it| unseen.is_none() || call.is_none_or(|call| takes(it.declaration, call)));
        match unseen {
            Some(Type::Unknown(
                cause @ (Cause::Undefined | Cause::SyntaxError | Cause::Cycle | Cause::SeveralCandidates),
            )) if namesakes.is_empty() => Binding::Unknown(*cause),
            Some(_) if namesakes.is_empty() => Binding::Foreign,
            None if namesakes.is_empty() => Binding::Unknown(Cause::NoSuchMember),
            _ if name.role == Role::Implied && given.is_none() => Binding::Declarations(namesakes),
            _ if (unseen.is_none() || call.is_none()) && self.are_twins(&namesakes) => {
                Binding::Declarations(namesakes)
            }
            _ => Binding::Candidates(namesakes),
        }
    }

    fn may_extend(self, name: Occurrence<'g>, method: Declaration<'g>) -> bool {
        let blanks = method.generics().map(|it| (it, Type::UNINFERRED)).collect();
        let types = name
            .base()
            .map(|it| self.binder.type_of(it))
            .zip(method.receiver().map(|it| self.binder.declared_type(it)));
        types.is_some_and(|(from, to)| self.is_subtype(&from, &to.substitute(&blanks), 0) != Fit::No)
    }

    fn bind_choice(
        self,
        name: Occurrence<'g>,
        choice: Choice<'g>,
        given: &[Given<'g>],
        is_open: bool,
    ) -> Binding<'g> {
        // A type that is seen in part may have an override of its own.
        let is_of_object = |it: &Attempt<'g>| {
            it.member.instance.declaration.owner().is_some_and(|it| it.file.is_stub() && it.name == "Object")
        };
        if is_open && choice.iter().all(is_of_object) {
            return Binding::Foreign;
        }
        let is_doubtful = is_open
            && choice.iter().all(|it| it.fit() != Fit::Yes && (it.is_extension || !self.hides_unseen(it)));
        let mut chosen: Vec<_> = choice.into_iter().map(|it| it.member.instance).collect();
        // In a build without the best overload, the next one is called.
        if let [only] = &chosen[..]
            && self.rules.may_lack(name, only.declaration)
        {
            let others = self
                .choose(name, given, usize::MAX, &[only.declaration])
                .into_iter()
                .map(|it| it.member.instance);
            chosen.extend(others.filter(|it| it.declaration.file.is_in_project()).collect::<Vec<_>>());
        }
        if self.are_twins(&chosen) && !is_doubtful {
            Binding::Declarations(chosen)
        } else {
            Binding::Candidates(chosen)
        }
    }

    /// Whether it beats any overload that a base has, if it takes the arguments at all. An override does not.
    fn hides_unseen(self, attempt: &Attempt<'g>) -> bool {
        let method = attempt.member.instance.declaration;
        method.file.is_in_project() && !method.has(OVERRIDE)
    }

    /// Whether they are one symbol: the two halves of a partial method, or the same one in several builds.
    pub fn are_twins(self, functions: &[Instance<'g>]) -> bool {
        let holder = |it: &Instance<'g>| it.declaration.owner().map(|it| self.rules.main_part(it));
        functions.first().is_some_and(|first| {
            functions[1..].iter().all(|it| {
                holder(it) == holder(first) && self.twins(first.declaration).contains(&it.declaration)
            })
        })
    }

    /// The arguments that a method will get where it is not called: from a delegate, or a deconstruction.
    fn signature_asked_of(self, name: Occurrence<'g>) -> Option<Vec<Given<'g>>> {
        let whole = with_type_arguments(name)?;
        if let Context::Slot { parent, .. } = whole.context
            && let Shape::Operation(DECONSTRUCT, operands) = &whole.at(parent).fact.shape
        {
            return Some(vec![Given::typed(Type::Constant(ANY_VALUE.into()), OUT); operands.len() - 1]);
        }
        Some(self.given_by_delegate(&self.invoke_method(&self.binder.expected(whole)?)?))
    }

    /// The name that a call calls, if that is the name of methods and not of a delegate.
    fn method_name(self, call: Expression<'g>) -> Option<Occurrence<'g>> {
        name_of(callee_of(call)?).filter(|it| self.found(*it).is_functions())
    }

    /// What all the overloads that are left agree on. Those that stand in for outside ones have no say.
    fn agreed(
        self,
        choice: &[Attempt<'g>],
        of: impl Fn(&Attempt<'g>) -> Option<Type<'g>>,
    ) -> Option<Type<'g>> {
        let is_outside = |it: &Attempt<'g>| !it.member.instance.declaration.file.is_in_project();
        let has_outside = choice.iter().any(is_outside);
        let heard = choice
            .iter()
            .filter(|it| !has_outside || !self.rules.is_conditional(it.member.instance.declaration));
        self.one_type(&heard.filter_map(of).collect::<Vec<_>>(), Cause::SeveralCandidates)
    }

    pub fn type_of_call(self, call: Expression<'g>) -> Type<'g> {
        let Some(callee) = callee_of(call) else { return Type::UNINFERRED };
        let name = name_of(callee);
        let base = name.and_then(Occurrence::base);
        if let (Some(CONSTRUCTORS), Some(class)) = (name.map(|it| it.namespaces), base) {
            let is_target_typed = matches!(class.shape, Shape::Operation(UNWRAP, _));
            return if is_target_typed {
                Type::Constant(ANY_VALUE.into())
            } else {
                self.binder.denoted(class)
            };
        }
        if let Some(indexed) =
            base.filter(|_| name.is_some_and(|it| it.name == INDEXER)).map(|it| self.binder.type_of(it))
        {
            let element = element_of(&indexed).or(indexed.parts(Form::Pointer).and_then(<[_]>::first));
            match (self.arguments(call).first().and_then(|it| core_name(&it.of)), element) {
                (Some("Range"), _) => return indexed,
                (_, Some(element)) => return element.clone(),
                (Some("Index"), None) => return self.element(&indexed).unwrap_or(Type::UNINFERRED),
                _ => {}
            }
        }
        match self.method_name(call) {
            Some(name) => {
                let result = self.agreed(&self.choice(name, usize::MAX), |it| {
                    Some(self.binder.result(&it.member.instance))
                });
                result.unwrap_or_else(|| self.unseen_result(name, call))
            }
            None => match self.binder.type_of(callee) {
                Type::Function(lambda) => self.lambda_result(lambda.function.declaration),
                Type::Foreign(_, arguments) if !arguments.iter().any(carries_ours) => Type::foreign(""),
                other => self
                    .invoke_method(&other)
                    .map_or(Type::Unknown(other.cause()), |it| self.binder.result(&it)),
            },
        }
    }

    /// An outside method can give one of the project's types only if it is handed one.
    fn unseen_result(self, name: Occurrence<'g>, call: Expression<'g>) -> Type<'g> {
        let Found::Members(members, unseen) = self.found(name) else { return Type::UNINFERRED };
        let receiver =
            name.base().map(|it| self.binder.type_of(it)).filter(|it| !matches!(it, Type::Meta(_)));
        let written = type_arguments(name).into_iter().map(|it| self.binder.denoted(it));
        let mut handed = self
            .arguments(call)
            .into_iter()
            .map(|it| it.of)
            .chain(written)
            .chain(receiver.filter(|_| unseen.is_none()));
        let is_ours = members.iter().any(|it| it.instance.declaration.file.is_in_project());
        match unseen {
            Some(unknown @ Type::Unknown(_)) => unknown,
            _ if is_ours || handed.any(|it| carries_ours(&it)) => {
                Type::Unknown(if unseen.is_some() { Cause::MissingDependency } else { Cause::NoSuchMember })
            }
            _ => unseen.unwrap_or(Type::Unknown(Cause::NoSuchMember)),
        }
    }

    /// What `read` makes of the type that a call asks of one argument, by the first `consulted` lambdas.
    pub fn asked_of_argument(
        self,
        call: Expression<'g>,
        index: usize,
        consulted: usize,
        read: impl Fn(Type<'g>) -> Option<Type<'g>>,
    ) -> Option<Type<'g>> {
        let callee = callee_of(call)?;
        let constructed =
            name_of(callee).filter(|it| it.namespaces == CONSTRUCTORS).and_then(Occurrence::base);
        if let Some(delegate) =
            constructed.map(|it| self.binder.denoted(it)).filter(|it| self.invoke_method(it).is_some())
        {
            return read(delegate);
        }
        let Some(name) = self.method_name(call) else {
            let of = self.binder.type_of(callee);
            let Some(invoke) = self.invoke_method(&of) else { return Some(Type::Unknown(of.cause())) };
            return read(self.parameter_types(&invoke).into_iter().nth(index)?);
        };
        let asked = |it: &Attempt<'g>| read(it.slots.get(index + usize::from(it.is_extension))?.1.clone());
        let cause = if matches!(self.found(name), Found::Members(_, Some(_))) {
            Cause::MissingDependency
        } else {
            Cause::Uninferred
        };
        Some(self.agreed(&self.choice(name, consulted), asked).unwrap_or(Type::Unknown(cause)))
    }

    pub fn label(self, call: Expression<'g>, label: Occurrence<'g>) -> Binding<'g> {
        let Some(callee) = callee_of(call) else { return Binding::Unknown(Cause::Uninferred) };
        let functions = match name_of(callee) {
            Some(name) if self.found(name).is_functions() || name.namespaces == CONSTRUCTORS => {
                self.binder.bind(name)
            }
            _ => match self.binder.type_of(callee) {
                Type::Foreign(..) => Binding::Foreign,
                other => Binding::to(self.invoke_method(&other)).unwrap_or(Binding::Unknown(other.cause())),
            },
        };
        let all = functions.declarations().flat_map(|it| it.receiver().into_iter().chain(it.parameters()));
        let parameters: Vec<Instance<'g>> =
            all.filter(|it| it.name == label.name).map(Instance::from).collect();
        let is_ours = functions.declarations().any(|it| it.file.is_in_project());
        match functions {
            Binding::Unknown(_) => functions,
            _ if parameters.is_empty() => {
                if is_ours {
                    Binding::Unknown(Cause::NoSuchMember)
                } else {
                    Binding::Foreign
                }
            }
            Binding::Candidates(_) => Binding::Candidates(parameters),
            _ => Binding::Declarations(parameters),
        }
    }

    /// For a name that did not bind.
    pub fn could_name(self, site: Occurrence<'g>, declaration: Declaration<'g>) -> bool {
        let receiver = site.base().map(|it| self.binder.type_of(it));
        let is_in_place = match (declaration.kind, &receiver) {
            (_, Some(Type::Module(_))) => false,
            (
                Kind::Parameter | Kind::Variable | Kind::TypeParameter | Kind::Label | Kind::Function,
                Some(_),
            ) => false,
            _ if declaration.is_local() => {
                site.file == declaration.file
                    && declaration.owner().is_none_or(|it| it.extent.contains(site.span))
            }
            (kind, Some(_))
                if kind.is_type() || declaration.has(Modifiers::STATIC) && declaration.receiver.is_none() =>
            {
                site.base().and_then(name_of).is_some() || site.namespaces == CONSTRUCTORS
            }
            _ => true,
        };
        let is_private = declaration.visibility == facts::Visibility::Private
            && !declaration.lineage().any(|it| it.has(PARTIAL));
        is_in_place
            && (!is_private || site.file == declaration.file)
            && site.namespaces.intersects(declaration.namespaces)
            && call_of(site).is_none_or(|call| takes(declaration, call))
    }
}
