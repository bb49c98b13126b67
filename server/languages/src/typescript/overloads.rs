//! The ways in which a value can be called, constructed or used as a JSX element.

use purlin_graph::facts::{Form, Modifiers};
use purlin_graph::*;

use super::rules::Analysis;
use super::selection::Selection;
use super::vocabulary::*;

/// One way to call a value.
#[derive(Clone)]
pub struct Overload<'g> {
    /// `None` for a class without a constructor, and an element of the host.
    pub function: Option<Instance<'g>>,
    /// What is left to infer.
    pub generics: Vec<Declaration<'g>>,
    /// The result, where that is not the function's.
    pub makes: Option<Type<'g>>,
    /// The type of a JSX element's attributes, where that is not the first parameter's.
    pub attributes: Option<Type<'g>>,
}

/// The overloads of a value, or else the type that has none.
pub type Overloads<'g> = Result<Vec<Overload<'g>>, Type<'g>>;

impl<'g> Overload<'g> {
    fn of(function: Instance<'g>) -> Self {
        let generics =
            function.declaration.generics().filter(|it| function.arguments.get(*it).is_none()).collect();
        Self { function: Some(function), generics, makes: None, attributes: None }
    }

    pub fn result(&self, analysis: Analysis<'_, 'g>) -> Type<'g> {
        let declared = || self.function.as_ref().map_or(ANY, |function| analysis.binder.result(function));
        self.makes.clone().unwrap_or_else(declared)
    }

    pub fn parameter(&self, analysis: Analysis<'_, 'g>, index: usize) -> Option<Type<'g>> {
        self.attributes.clone().or_else(|| analysis.parameter_at(self.function.as_ref()?, index))
    }
}

impl<'g> Analysis<'_, 'g> {
    pub fn signatures(self, callee: &Type<'g>) -> Overloads<'g> {
        let callee = self.apparent(callee);
        let found = match &callee {
            Type::Function(signature) => vec![Overload::of(signature.function.clone())],
            Type::Compound(OVERLOADS | Form::Union | Form::Intersection, parts) => parts
                .iter()
                .filter_map(|part| self.nested(|| self.signatures(part))?.ok())
                .flatten()
                .collect(),
            Type::Module(_) => self.of_whole_module(&callee, Self::signatures),
            Type::Named(_) => self.member_signatures(&callee, CALL_SIGNATURE),
            _ => Vec::new(),
        };
        if found.is_empty() { Err(callee) } else { Ok(found) }
    }

    fn member_signatures(self, callee: &Type<'g>, name: &str) -> Vec<Overload<'g>> {
        let declared = self.select(callee, name).is_named().then(|| self.member_type(callee, name));
        declared.and_then(|it| self.signatures(&it).ok()).unwrap_or_default()
    }

    fn of_whole_module(
        self,
        module: &Type<'g>,
        overloads: fn(Self, &Type<'g>) -> Overloads<'g>,
    ) -> Vec<Overload<'g>> {
        let whole =
            Self::scope_of(module).and_then(Self::whole_module).map(|it| self.binder.declared_type(it));
        whole.and_then(|it| self.nested(|| overloads(self, &it))?.ok()).unwrap_or_default()
    }

    pub fn constructors(self, callee: &Type<'g>) -> Overloads<'g> {
        let callee = self.apparent(callee);
        let found = match &callee {
            Type::Meta(class) => match &**class {
                Type::Named(class) => self.nested(|| self.class_constructors(class)).unwrap_or_default(),
                _ => Vec::new(),
            },
            Type::Function(it) if super::is_javascript(it.function.declaration.file.file_name()) => {
                vec![Overload {
                    makes: Some(Type::Named(it.function.clone())),
                    ..Overload::of(it.function.clone())
                }]
            }
            Type::Compound(Form::Union | Form::Intersection, parts) => parts
                .iter()
                .filter_map(|part| self.nested(|| self.constructors(part))?.ok())
                .flatten()
                .collect(),
            Type::Module(_) => self.of_whole_module(&callee, Self::constructors),
            Type::Named(_) => self.member_signatures(&callee, CONSTRUCT_SIGNATURE),
            _ => Vec::new(),
        };
        if found.is_empty() { Err(callee) } else { Ok(found) }
    }

    fn class_constructors(self, class: &Instance<'g>) -> Vec<Overload<'g>> {
        let declaration = class.declaration;
        let generics: Vec<_> =
            declaration.generics().filter(|it| class.arguments.get(*it).is_none()).collect();
        let mut made = class.clone();
        made.arguments.extend(generics.iter().map(|it| (*it, Type::Parameter(*it))));
        let mut functions: Vec<_> =
            declaration.members_named("constructor").map(|it| class.part(it)).collect();
        if functions.iter().any(|it| it.declaration.has(Modifiers::ABSTRACT)) {
            functions.retain(|it| it.declaration.has(Modifiers::ABSTRACT));
        }
        if let Some(base) = declaration.annotation().filter(|_| functions.is_empty()) {
            match self.constructors(&self.binder.type_of(base).substitute(&class.arguments)) {
                Ok(inherited) => functions.extend(inherited.into_iter().filter_map(|it| it.function)),
                Err(_) => functions.clear(),
            }
        }
        let overload = |function| Overload {
            function,
            generics: generics.clone(),
            makes: Some(Type::Named(made.clone())),
            attributes: None,
        };
        if functions.is_empty() {
            vec![overload(None)]
        } else {
            functions.into_iter().map(Some).map(overload).collect()
        }
    }

    pub fn components(self, component: &Type<'g>) -> Overloads<'g> {
        let element = self.markup_type("Element");
        let taking = |attributes| Overload { function: None, generics: Vec::new(), makes: None, attributes };
        let overloads = match self.apparent(component) {
            Type::Constant(tag) => {
                vec![taking(Some(self.member_type(&self.markup_type("IntrinsicElements"), key_text(&tag))))]
            }
            other => self.signatures(&other).or_else(|_| {
                let with_props = |class: Overload<'g>| {
                    let instance = class.result(self);
                    let props = self
                        .select(&instance, "props")
                        .is_named()
                        .then(|| self.member_type(&instance, "props"));
                    let of_base = || self.bases_argument(&instance);
                    Overload { attributes: props.or_else(of_base), ..class }
                };
                self.constructors(&other).map(|all| all.into_iter().map(with_props).collect())
            })?,
        };
        Ok(overloads.into_iter().map(|it| Overload { makes: Some(element.clone()), ..it }).collect())
    }

    /// Where the base class of a component is not installed, its first argument is still the props.
    fn bases_argument(self, component: &Type<'g>) -> Option<Type<'g>> {
        self.lineage(component).iter().find_map(|base| match base {
            Type::Foreign(_, arguments) => arguments.first().cloned(),
            _ => None,
        })
    }

    fn markup_type(self, name: &str) -> Type<'g> {
        let namespace = self.globals("JSX").first().map(|it| Type::named(*it).meta());
        match namespace.map(|it| self.select(&it, name)) {
            Some(Selection::Found(found)) => found.declarations.first().map_or(ANY, |it| Type::named(*it)),
            _ => Type::foreign("JSX"),
        }
    }
}
