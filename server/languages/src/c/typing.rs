//! The types of expressions and declarations. In a macro's body, they depend on the expansion.

use purlin_graph::facts::{Kind, Modifiers, Shape};
use purlin_graph::*;

use super::homes::inside;
use super::macros::Expanding;
use super::names::Sought;
use super::rules::Query;
use super::types::*;
use super::vocabulary::*;

impl<'g> Query<'_, 'g> {
    pub fn type_of(self, expression: Expression<'g>, expanding: Expanding<'_, 'g>) -> Type<'g> {
        match expanding {
            None => self.binder.type_of(expression),
            Some(frame) if frame.take_step() => self.evaluate(expression, expanding),
            Some(_) => Type::Unknown(Cause::TooComplex),
        }
    }

    pub fn evaluate(self, expression: Expression<'g>, expanding: Expanding<'_, 'g>) -> Type<'g> {
        let denoted = |id| self.type_of(expression.at(id), expanding).denoted();
        let evaluated = match &expression.fact.shape {
            Shape::Reference(name) => self.type_of_name(expression.at(*name), expanding),
            Shape::Compound(form, parts) => match parts[..] {
                [inner] => wrapped(*form, denoted(inner)).meta(),
                _ => Type::compound(*form, []).meta(),
            },
            Shape::Instantiation { generic, arguments } => self.instantiate(
                expression.at(*generic),
                expression.each(arguments).map(|it| self.template_argument(it, expanding)).collect(),
                expanding,
            ),
            Shape::Call { callee, .. } => self.type_of_call(expression, expression.at(*callee), expanding),
            Shape::Record { annotation: Some(annotation), .. } | Shape::Cast { annotation, .. } => {
                denoted(*annotation)
            }
            Shape::Operation(operator, operands) => {
                self.operate(*operator, &expression.each(operands).collect::<Vec<_>>(), expanding)
            }
            _ => self.binder.ordinary_type_of(expression),
        };
        self.reduced(evaluated, expanding.map_or(expression.file, |it| it.outermost().file))
    }

    pub fn template_argument(self, written: Expression<'g>, expanding: Expanding<'_, 'g>) -> Type<'g> {
        match self.type_of(written, expanding) {
            constant @ Type::Constant(_) => constant,
            other => other.denoted(),
        }
    }

    fn type_of_name(self, name: Occurrence<'g>, expanding: Expanding<'_, 'g>) -> Type<'g> {
        let (binding, base) =
            (self.resolve(name, expanding), name.base().map(|it| self.type_of(it, expanding)));
        match (&binding, &base) {
            (Binding::Unknown(Cause::Dependent), Some(Type::Meta(class))) => {
                return Type::compound(
                    form::PROJECTION,
                    [Type::clone(class), Type::Constant(name.name.clone())],
                )
                .meta();
            }
            // Whether it is a type or a value, its members are none of the project's.
            (Binding::Foreign, Some(Type::Module(Module::Path(path)))) => {
                return Type::foreign(inside(path, name.name()));
            }
            (Binding::Unknown(Cause::Undefined), None)
                if name.namespaces.contains(space::SCOPES)
                    && self.is_opened_by_macro(name.name(), name.file) =>
            {
                return Type::Module(Module::Path("".into()));
            }
            _ => {}
        }
        let found = self.type_of_binding(&binding, Some((name, expanding)));
        let is_field = binding.declarations().all(|it| it.kind == Kind::Field && !it.has(Modifiers::STATIC));
        let object = || base.clone().or_else(|| self.class_around(name.owner()?));
        if is_field
            && !is_plain_c(name.file)
            && unreferenced(&found) == &found
            && !is_const(&found)
            && object().is_some_and(|it| is_const(&it))
        {
            return wrapped(form::CONST, found);
        }
        found
    }

    /// With the `site` of the name, a macro is expanded.
    pub fn type_of_binding(
        self,
        binding: &Binding<'g>,
        site: Option<(Occurrence<'g>, Expanding<'_, 'g>)>,
    ) -> Type<'g> {
        let mut instances = match binding {
            Binding::Foreign => return Type::Unknown(Cause::MissingDependency),
            Binding::Unknown(cause) => return Type::Unknown(*cause),
            _ => binding.instances().to_vec(),
        };
        let is_defined = |it: &Instance<'g>| it.declaration.kind.is_type() && is_definition(it.declaration);
        let is_declared = |it: &Instance<'g>| it.declaration.kind != Kind::Macro;
        if instances.iter().any(is_defined) {
            instances.retain(is_defined);
        } else if instances.iter().any(is_declared) {
            // A macro beside a declaration stands in for it in other builds.
            instances.retain(is_declared);
            if instances[0].declaration.kind.is_type() || instances[0].declaration.kind.is_callable() {
                instances.truncate(1);
            }
        }
        either(instances.iter().map(|instance| {
            let declaration = instance.declaration;
            let frame =
                site.and_then(|it| it.1).filter(|it| declaration.lineage().last() == Some(it.definition));
            match (declaration.kind, frame, site) {
                (Kind::Macro, _, Some((name, expanding))) if !declaration.has(flag::FUNCTION_LIKE) => {
                    self.expand(declaration, name, expanding)
                }
                (Kind::Macro, ..) => Type::Unknown(Cause::Macro),
                (Kind::Parameter, Some(frame), _) if declaration.owner() == Some(frame.definition) => {
                    self.type_of_argument(frame, declaration)
                }
                (Kind::Variable, Some(_), _) => self.type_of_variable(declaration, frame),
                _ => self.binder.type_of_instance(instance),
            }
        }))
    }

    pub fn special_declared_type(self, declaration: Declaration<'g>) -> Option<Type<'g>> {
        match declaration.kind {
            Kind::Module => Some(match declaration.value() {
                Some(target) => self.binder.type_of(target),
                None => Type::Module(Module::Path(self.namespace_of(declaration.at(declaration.members?)))),
            }),
            Kind::TypeParameter if declaration.annotation.is_some() => Some(Type::Unknown(Cause::Dependent)),
            Kind::Parameter if declaration.owner().is_some_and(|it| it.kind == Kind::Macro) => {
                Some(Type::Unknown(Cause::Macro))
            }
            Kind::Parameter if declaration.annotation.is_none() => {
                // An old-style parameter has its type from its second declaration.
                let typed =
                    declaration.scope().declared(declaration.name()).find(|it| it.annotation.is_some())?;
                Some(self.binder.declared_type(typed))
            }
            Kind::Variable | Kind::Constant | Kind::Field => Some(self.type_of_variable(declaration, None)),
            // Outside a function, the grammar takes `Type name(value);` for a prototype.
            Kind::Function if !is_definition(declaration) && !is_plain_c(declaration.file) => {
                let first = declaration
                    .parameters()
                    .next()
                    .filter(|it| it.name.is_empty())?
                    .annotation()?
                    .occurrence()?;
                let is_value = self
                    .binder
                    .find(first)
                    .declaration()
                    .is_some_and(|it| matches!(it.kind, Kind::Variable | Kind::Constant | Kind::Variant));
                is_value.then(|| self.binder.result(&declaration.into()))
            }
            _ => None,
        }
    }

    /// Also what a function returns, where that is `auto`.
    pub fn type_of_variable(self, variable: Declaration<'g>, expanding: Expanding<'_, 'g>) -> Type<'g> {
        let value = || variable.value().map_or(Type::UNINFERRED, |it| self.type_of(it, expanding));
        let Some(written) = variable.annotation().map(|it| self.type_of(it, expanding).denoted()) else {
            return value();
        };
        let is_auto = |it: &Type<'g>| it.parts(form::AUTO).is_some();
        match (is_auto(plain(&written)), unreferenced(&written) != &written) {
            (true, is_reference) => {
                let value = if is_reference { unreferenced(&value()).clone() } else { decayed(&value()) };
                let value =
                    if is_const(&written) && !is_const(&value) { wrapped(form::CONST, value) } else { value };
                if is_reference { wrapped(form::REFERENCE, value) } else { value }
            }
            _ if pointee(&written)
                .is_some_and(|it| it.any(&is_auto) && !matches!(plain(it), Type::Named(_))) =>
            {
                decayed(&value())
            }
            _ => written,
        }
    }

    fn instantiate(
        self,
        generic: Expression<'g>,
        given: Vec<Type<'g>>,
        expanding: Expanding<'_, 'g>,
    ) -> Type<'g> {
        let binding = generic
            .occurrence()
            .map_or(Binding::Unknown(Cause::Uninferred), |it| self.resolve(it, expanding));
        // Only one declaration need have the defaults.
        let with_defaults = binding.instances().iter().max_by_key(|it| {
            (it.declaration.generics().filter(|it| it.value.is_some()).count(), is_definition(it.declaration))
        });
        let Some(mut template) = with_defaults.cloned() else {
            return match self.type_of(generic, expanding) {
                Type::Foreign(name, _) => Type::Foreign(name, given.into()),
                other => Type::Unknown(cause_of(&other.denoted())),
            };
        };
        if template.declaration.has(flag::SPECIALISED) {
            // Inside a specialisation, its name with arguments means the template again.
            let sought = Sought {
                name: template.declaration.name(),
                spaces: space::TAGS,
                file: generic.file,
                offset: u32::MAX,
            };
            template = self
                .look_up(template.declaration.scope(), sought)
                .instances()
                .first()
                .cloned()
                .unwrap_or(template);
        }
        let instance = self.with_arguments(template, given);
        match instance.declaration.kind {
            kind if kind.is_type() => Type::Named(instance).meta(),
            Kind::TypeParameter => Type::Unknown(Cause::Dependent),
            _ => self.binder.type_of_instance(&instance),
        }
    }
}
