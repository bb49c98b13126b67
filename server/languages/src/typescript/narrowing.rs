//! What a condition or an assignment says about the type of a name.

use purlin_graph::facts::{Form, Shape};
use purlin_graph::*;

use super::fit::is_primitive;
use super::rules::Analysis;
use super::values::widened;
use super::vocabulary::*;
use crate::fit::Fit;

fn text(expression: Expression<'_>) -> &str {
    expression.file.text().get(expression.span.range()).unwrap_or_default()
}

/// The name of the member of `subject` that an expression reads, if it reads one.
fn member_of<'g>(expression: Expression<'g>, subject: Expression<'g>) -> Option<&'g str> {
    let member = unnarrowed(expression).occurrence()?;
    (text(member.base()?) == text(subject)).then(|| member.name())
}

/// Whether a type has just one value.
fn is_unit(of: &Type<'_>) -> bool {
    matches!(of, Type::Constant(_)) || of.declaration().is_some_and(|it| it.kind == Kind::Variant)
}

impl<'g> Analysis<'_, 'g> {
    pub fn narrow(
        self,
        known: Type<'g>,
        subject: Expression<'g>,
        condition: Expression<'g>,
        truth: bool,
    ) -> Type<'g> {
        let is_subject = |it: Expression<'g>| text(it) == text(subject);
        let condition = unnarrowed(condition);
        let Shape::Operation(operator, operands) = &condition.fact.shape else {
            return match member_of(condition, subject) {
                Some(name) => self.narrow_by_member(known, name, &Type::Constant("true".into()), truth, true),
                None => self.narrow_by_guard(&known, subject, condition, truth).unwrap_or(known),
            };
        };
        let operands: Vec<_> = condition.each(operands).collect();
        match (*operator, &operands[..]) {
            (NOT, &[inner]) => self.narrow(known, subject, inner, !truth),
            (AND | OR, _) if (*operator == AND) == truth => {
                operands.iter().fold(known, |known, it| self.narrow(known, subject, *it, truth))
            }
            (AND | OR, _) => {
                let each: Vec<_> =
                    operands.iter().map(|it| self.narrow(known.clone(), subject, *it, truth)).collect();
                if each.contains(&known) { known } else { union(each) }
            }
            (INSTANCE_OF, &[value, class]) if is_subject(value) => {
                let class = self.binder.type_of(class);
                let instance = match self.instance_of(&class) {
                    Type::Named(it) if matches!(class, Type::Meta(_)) => Type::Named(
                        self.applied(it.clone(), it.declaration.generics().map(|_| ANY).collect()),
                    ),
                    other => other,
                };
                self.narrow_to(known, &instance, truth, true)
            }
            (IN, &[key, value]) if is_subject(value) => match self.binder.type_of(key) {
                Type::Constant(key) => self.keep(known, |it| {
                    let found = self.select(it, key_text(&key));
                    let is_optional =
                        found.declarations().iter().any(|it| it.has(facts::Modifiers::OPTIONAL));
                    found.is_named() == truth || is_optional
                }),
                _ => known,
            },
            (EQUALS, &[left, right]) => {
                [(left, right), (right, left)].into_iter().fold(known, |known, (tested, other)| {
                    match (&tested.fact.shape, member_of(tested, subject)) {
                        (Shape::Operation(TYPE_NAME, value), _) if is_subject(tested.at(value[0])) => {
                            self.narrow_by_type_name(known, &self.binder.type_of(other), truth)
                        }
                        (_, Some(name)) => {
                            self.narrow_by_member(known, name, &self.binder.type_of(other), truth, false)
                        }
                        _ => known,
                    }
                })
            }
            _ => known,
        }
    }

    /// The members of a union that pass. Code that none would reach keeps them all.
    fn keep(self, known: Type<'g>, test: impl Fn(&Type<'g>) -> bool) -> Type<'g> {
        let whole = self.apparent(&known);
        let kept: Vec<_> = alternatives(&whole).iter().filter(|it| test(it)).cloned().collect();
        if kept.is_empty() || kept.len() == alternatives(&whole).len() { known } else { union(kept) }
    }

    fn narrow_by_member(
        self,
        known: Type<'g>,
        name: &str,
        value: &Type<'g>,
        truth: bool,
        is_bare: bool,
    ) -> Type<'g> {
        let value = self.reduce(value);
        if !is_unit(&value) || !is(Form::Union, &self.apparent(&known)) {
            return known;
        }
        self.keep(known, |part| {
            let member = self.reduce(&self.member_type(part, name));
            match (is_bare, truth) {
                (true, true) => {
                    member != Type::Constant("false".into()) && !is(NULLISH, &member) && !is(NEVER, &member)
                }
                (false, true) => self.fit(&value, &member) != Fit::No && !is(NULLISH, &member),
                (_, false) => member != value,
            }
        })
    }

    fn narrow_by_type_name(self, known: Type<'g>, name: &Type<'g>, truth: bool) -> Type<'g> {
        let Type::Constant(name) = name else { return known };
        let form = match key_text(name) {
            "string" => Some(STRING),
            "number" => Some(NUMBER),
            "boolean" => Some(BOOLEAN),
            "symbol" => Some(SYMBOL),
            "bigint" => Some(BIGINT),
            "function" | "object" => None,
            _ => return known,
        };
        let whole = self.apparent(&known);
        if let Some(form) = form.filter(|_| truth && !is(Form::Union, &whole)) {
            return plain(form);
        }
        self.keep(known, |part| {
            let is_function = || {
                self.signatures(part).is_ok()
                    || self.constructors(part).is_ok()
                    || part.declaration().is_some_and(|it| it.name == "Function")
            };
            let has_name = match form {
                _ if matches!(part, Type::Parameter(_) | Type::Foreign(..)) => truth,
                Some(form) => is(form, &widened(part.clone())),
                None => !is_primitive(part) && is_function() == (key_text(name) == "function"),
            };
            has_name == truth
        })
    }

    fn narrow_by_guard(
        self,
        known: &Type<'g>,
        subject: Expression<'g>,
        call: Expression<'g>,
        truth: bool,
    ) -> Option<Type<'g>> {
        let Shape::Call { callee, .. } = call.shape else { return None };
        let overload = self.overload(call).ok()?;
        let written = self.denoted(overload.function.as_ref()?.declaration.annotation()?);
        let [_, Type::Constant(position)] = written.parts(PREDICATE)? else { return None };
        let tested = match position.parse::<usize>() {
            Ok(index) => call.at(call.arguments().get(index)?.value),
            Err(_) => unnarrowed(call.at(callee)).occurrence()?.base()?,
        };
        let predicate = (text(tested) == text(subject)).then(|| self.binder.type_of(call))?;
        Some(self.narrow_to(known.clone(), predicate.parts(PREDICATE)?.first()?, truth, false))
    }

    fn narrow_to(self, known: Type<'g>, wanted: &Type<'g>, truth: bool, is_nominal: bool) -> Type<'g> {
        let is_within = |part: &Type<'g>| match self.reduce(wanted).declaration().filter(|_| is_nominal) {
            Some(class) => self.as_supertype(part, class).is_some(),
            None => self.fit(part, wanted) == Fit::Yes,
        };
        if wanted.is_unknown() {
            return if truth { wanted.clone() } else { known };
        } else if !truth {
            return self.keep(known, |part| !is_within(part));
        }
        let whole = self.apparent(&known);
        if whole.is_unknown() || is(TOP, &whole) {
            let is_vague = wanted.declaration().is_some_and(|it| matches!(it.name(), "Object" | "Function"));
            return if is_vague { known } else { wanted.clone() };
        }
        let narrowed = alternatives(&whole).iter().filter_map(|part| match is_within(part) {
            true => Some(part.clone()),
            false => (self.fit(wanted, part) != Fit::No).then(|| wanted.clone()),
        });
        match union(narrowed) {
            Type::Compound(NEVER, _) => intersection([known, wanted.clone()]),
            narrowed if narrowed == whole => known,
            narrowed => narrowed,
        }
    }

    pub fn narrow_by_assignment(self, subject: Expression<'g>, value: Expression<'g>) -> Type<'g> {
        let variable = subject.occurrence().and_then(|name| self.binder.find(name).declaration());
        if variable.is_some_and(|it| it.has(EVOLVING)) {
            return widened(self.binder.type_of(value));
        }
        let declared = self.binder.type_of(subject);
        if !is(Form::Union, &self.reduce(&declared)) {
            return declared;
        }
        let given = self.reduce(&self.binder.type_of(value));
        self.keep(declared, |part| alternatives(&given).iter().any(|it| self.fit(it, part) != Fit::No))
    }
}
