//! Working out aliases, `keyof`, indexed, conditional and mapped types, one level at a time.

use purlin_graph::facts::Form;
use purlin_graph::*;

use super::inference::Inference;
use super::rules::Analysis;
use super::vocabulary::*;
use crate::fit::Fit;

/// The largest union that an intersection of unions is multiplied out to.
const MAX_PRODUCT: usize = 64;
/// The most keys that a mapped type is worked out for at once. More are taken for any string.
const MAX_KEYS: usize = 100;

/// The name of a type that the standard library declares.
pub fn library_name<'g>(instance: &Instance<'g>) -> Option<&'g str> {
    let declaration = instance.declaration;
    (!declaration.file.is_in_project() && super::names::is_global(declaration)).then(|| declaration.name())
}

fn is_deferred(of: &Type<'_>) -> bool {
    match of {
        Type::Named(it) => {
            it.declaration.kind == Kind::TypeAlias
                || it.declaration.modifiers.intersects(CONDITIONAL | MAPPED)
                || matches!(library_name(it), Some("Array" | "ReadonlyArray"))
        }
        Type::Compound(Form::Union | Form::Intersection | KEY_OF | INDEXED, _) => true,
        _ => false,
    }
}

impl<'g> Analysis<'_, 'g> {
    /// The same type, with its outermost structure plain to see.
    pub fn reduce(self, of: &Type<'g>) -> Type<'g> {
        if !is_deferred(of) {
            return of.clone();
        }
        self.binder.remember(&self.memory.reductions, of.clone(), Type::Unknown, || {
            self.nested(|| self.reduce_deferred(of)).unwrap_or(Type::Unknown(Cause::TooComplex))
        })
    }

    fn reduce_deferred(self, of: &Type<'g>) -> Type<'g> {
        match of {
            Type::Named(it) if it.declaration.has(CONDITIONAL) => self.conditional(it),
            Type::Named(it) if it.declaration.has(MAPPED) => self.mapped(it),
            Type::Named(it) if library_name(it) == Some("Awaited") => self.awaited(&first_argument(it)),
            Type::Named(_) => self.expand(of).map_or_else(|| of.clone(), |it| self.reduce(&it)),
            Type::Compound(Form::Union, parts) => union(parts.iter().map(|part| self.reduce(part))),
            Type::Compound(Form::Intersection, parts) => self.intersect(parts),
            Type::Compound(KEY_OF, parts) => parts.first().map_or(ANY, |object| self.keys(object)),
            Type::Compound(INDEXED, parts) if parts.len() == 2 => {
                self.reduce(&self.indexed(&parts[0], &parts[1]))
            }
            _ => Type::UNINFERRED,
        }
    }

    /// What an alias stands for, without working that out.
    pub fn expand(self, of: &Type<'g>) -> Option<Type<'g>> {
        let Type::Named(instance) = of else { return None };
        match library_name(instance) {
            Some("Array" | "ReadonlyArray") => Some(array_of(first_argument(instance))),
            // These change nothing that is kept track of here.
            Some("NonNullable" | "Readonly" | "OmitThisParameter") => Some(first_argument(instance)),
            Some("NoInfer") => {
                Some(Type::compound(INDEXED, [array_of(first_argument(instance)), plain(NUMBER)]))
            }
            Some("ThisType") => Some(plain(TOP)),
            _ if instance.declaration.kind == Kind::TypeAlias => {
                Some(self.denoted(instance.declaration.annotation()?).substitute(&instance.arguments))
            }
            _ => None,
        }
    }

    /// Like [`Self::reduce`], with a type parameter replaced by its constraint.
    pub fn apparent(self, of: &Type<'g>) -> Type<'g> {
        match self.reduce(of) {
            Type::Parameter(parameter) => self
                .nested(|| self.apparent(&self.constraint(parameter)))
                .unwrap_or(Type::Unknown(Cause::Cycle)),
            other => other,
        }
    }

    pub fn constraint(self, parameter: Declaration<'g>) -> Type<'g> {
        parameter.supertypes().next().map_or(plain(TOP), |bound| self.denoted(bound))
    }

    fn intersect(self, parts: &[Type<'g>]) -> Type<'g> {
        let parts: Vec<_> = parts.iter().map(|part| self.reduce(part)).collect();
        if let Some(absorbing) = parts.iter().find(|it| **it == ANY || is(NEVER, it)) {
            return absorbing.clone();
        }
        if parts.iter().fold(1usize, |size, it| size.saturating_mul(alternatives(it).len())) > MAX_PRODUCT {
            return intersection(parts);
        }
        let mut products = vec![plain(TOP)];
        for part in &parts {
            let with = |so_far: &Type<'g>| -> Vec<_> {
                alternatives(part).iter().map(|it| both(so_far, it)).collect()
            };
            products = products.iter().flat_map(with).collect();
        }
        union(products)
    }

    fn keys(self, object: &Type<'g>) -> Type<'g> {
        match self.reduce(object) {
            generic @ Type::Parameter(_) => Type::compound(KEY_OF, [generic]),
            Type::Unknown(_) | Type::Foreign(..) => union([plain(STRING), plain(NUMBER)]),
            Type::Compound(Form::Array | Form::Tuple, _) => plain(NUMBER),
            Type::Named(mapped) if mapped.declaration.has(MAPPED) && mapped.declaration.value.is_none() => {
                self.reduce(&self.mapped_keys(&mapped).substitute(&mapped.arguments))
            }
            object => union(self.member_names(&object).iter().filter_map(|name| match name.as_str() {
                INDEX_SIGNATURE => Some(plain(STRING)),
                CALL_SIGNATURE | CONSTRUCT_SIGNATURE => None,
                name => Some(string_constant(name)),
            })),
        }
    }

    /// `object[key]`.
    pub fn indexed(self, object: &Type<'g>, key: &Type<'g>) -> Type<'g> {
        let key = match self.apparent(key) {
            Type::Compound(KEY_OF, generic) => self.keys(&self.apparent(&generic[0])),
            other => other,
        };
        let with_key = |object: &Type<'g>, key: &Type<'g>| match (object, key) {
            (Type::Compound(Form::Array | Form::Tuple, _), Type::Constant(key)) if !key.starts_with('"') => {
                self.element_at(object, key.parse().unwrap_or(0)).unwrap_or(plain(NULLISH))
            }
            (Type::Compound(Form::Tuple, parts), Type::Constant(key))
                if key_text(key) == "length" && !parts.iter().any(|it| is(REST, it)) =>
            {
                Type::Constant(parts.len().to_string().into())
            }
            (_, Type::Constant(key)) => self.member_type(object, key_text(key)),
            (Type::Compound(Form::Array | Form::Tuple | STRING, _), _) => self.element(object),
            (Type::Named(it), _) if it.declaration.has(MAPPED) => self.template(it, key.clone()),
            _ => match self.member_type(object, INDEX_SIGNATURE) {
                Type::Unknown(Cause::NoSuchMember) => ANY,
                found => found,
            },
        };
        let object = self.apparent(object);
        if let Type::Named(mapped) = &object
            && mapped.declaration.has(MAPPED)
            && alternatives(&key).len() > MAX_KEYS
        {
            return self.template(mapped, plain(STRING));
        }
        union(
            alternatives(&object)
                .iter()
                .flat_map(|it| alternatives(&key).iter().map(|key| with_key(it, key))),
        )
    }

    fn conditional(self, conditional: &Instance<'g>) -> Type<'g> {
        let operands: Vec<_> = conditional.declaration.supertypes().collect();
        let [checked, pattern, when_true, when_false] = operands[..] else { return Type::UNINFERRED };
        let written = self.denoted(checked);
        let checked = self.reduce(&written.substitute(&conditional.arguments));
        let distributed = match written {
            Type::Parameter(parameter) if !is(NEVER, &checked) => Some(parameter),
            Type::Parameter(_) => return checked,
            _ => None,
        };
        if matches!(checked, Type::Unknown(cause) if cause != Cause::Dynamic) || is(UNSOLVED, &checked) {
            return checked;
        }
        let decide = |checked: &Type<'g>| {
            let mut arguments = conditional.arguments.clone();
            if let Some(parameter) = distributed {
                arguments.set(parameter, checked.clone());
            }
            let pattern = self.denoted(pattern).substitute(&arguments);
            let mut inference = Inference::new(self, conditional.declaration.generics().collect());
            inference.learn(&pattern, checked);
            let inferred = inference.finish(|_| plain(TOP));
            let fit = self.fit(checked, &pattern.substitute(&inferred));
            arguments.extend(inferred.iter().cloned());
            let branch = |branch| self.reduce(&self.denoted(branch).substitute(&arguments));
            match fit {
                Fit::Yes => branch(when_true),
                Fit::No => branch(when_false),
                Fit::Maybe => union([branch(when_true), branch(when_false)]),
            }
        };
        if distributed.is_some() {
            union(alternatives(&checked).iter().map(decide))
        } else {
            decide(&checked)
        }
    }

    /// A mapped type over `keyof T` keeps the form of an array or a primitive, and splits over a union.
    fn mapped(self, mapped: &Instance<'g>) -> Type<'g> {
        let keys = self.mapped_keys(mapped);
        let Some(&[Type::Parameter(source)]) = keys.parts(KEY_OF) else { return Type::Named(mapped.clone()) };
        let map = |object: &Type<'g>| {
            let mut mapped = mapped.clone();
            mapped.arguments.set(source, object.clone());
            match object {
                Type::Compound(Form::Tuple, parts) if !parts.iter().any(|it| is(REST, it)) => {
                    let element =
                        |index: usize| self.template(&mapped, Type::Constant(index.to_string().into()));
                    Type::compound(Form::Tuple, (0..parts.len()).map(element))
                }
                Type::Compound(Form::Array | Form::Tuple, _) => {
                    array_of(self.template(&mapped, plain(NUMBER)))
                }
                Type::Constant(_) | Type::Unknown(_) => object.clone(),
                Type::Compound(_, parts) if parts.is_empty() => object.clone(),
                _ => Type::Named(mapped),
            }
        };
        union(
            alternatives(&self.reduce(&Type::Parameter(source).substitute(&mapped.arguments)))
                .iter()
                .map(map),
        )
    }

    /// What a mapped type runs over, as it is written.
    pub fn mapped_keys(self, mapped: &Instance<'g>) -> Type<'g> {
        mapped.declaration.generics().next().map_or(ANY, |key| self.constraint(key))
    }

    pub fn template(self, mapped: &Instance<'g>, key: Type<'g>) -> Type<'g> {
        let mut arguments = mapped.arguments.clone();
        if let Some(parameter) = mapped.declaration.generics().next() {
            arguments.set(parameter, key);
        }
        mapped.declaration.annotation().map_or(ANY, |it| self.denoted(it).substitute(&arguments))
    }

    /// The `T` of a mapped type whose template reads `T[K]`, which makes its keys those of `T`.
    pub fn indexed_by_key(self, mapped: Declaration<'g>) -> Option<Type<'g>> {
        let key = Type::Parameter(mapped.generics().next()?);
        let found = std::cell::OnceCell::new();
        self.denoted(mapped.annotation()?).any(&|part| match part.parts(INDEXED) {
            Some([object, index]) if *index == key => found.set(object.clone()).is_ok(),
            _ => false,
        });
        found.into_inner()
    }

    /// The object type whose keys a generic is bound to, perhaps in a branch of a conditional type.
    pub fn owner_of_bound(self, generic: Declaration<'g>) -> Option<Type<'g>> {
        let bound = self.constraint(generic);
        self.owner_of_keys(&bound).or_else(|| self.owner_in_branches(&self.expand(&bound).unwrap_or(bound)))
    }

    /// Aliases in the branches are not searched for further branches: a recursive one has no end of them.
    fn owner_in_branches(self, keys: &Type<'g>) -> Option<Type<'g>> {
        match keys {
            Type::Named(it) if it.declaration.has(CONDITIONAL) => {
                let mut branches = it.declaration.supertypes().skip(2);
                branches.find_map(|branch| {
                    Some(self.owner_in_branches(&self.denoted(branch))?.substitute(&it.arguments))
                })
            }
            _ => self.owner_of_keys(keys),
        }
    }

    /// The object type whose keys a type stands for.
    pub fn owner_of_keys(self, keys: &Type<'g>) -> Option<Type<'g>> {
        self.nested(|| match keys {
            Type::Compound(KEY_OF, object) => object.first().cloned(),
            Type::Compound(Form::Union | Form::Intersection, parts) => {
                parts.iter().find_map(|it| self.owner_of_keys(it))
            }
            Type::Parameter(parameter) => self.owner_of_keys(&self.constraint(*parameter)),
            Type::Named(it) if matches!(library_name(it), Some("Exclude" | "Extract")) => {
                self.owner_of_keys(&first_argument(it))
            }
            _ => self.owner_of_keys(&self.expand(keys)?),
        })?
    }
}

pub fn first_argument<'g>(instance: &Instance<'g>) -> Type<'g> {
    instance.type_arguments().next().unwrap_or(ANY)
}

/// The intersection of two types that are no unions.
fn both<'g>(one: &Type<'g>, other: &Type<'g>) -> Type<'g> {
    let primitive = |of: &Type<'g>| match of {
        Type::Constant(constant) => Some(form_of_constant(constant)),
        Type::Compound(form @ (STRING | NUMBER | BOOLEAN | SYMBOL | BIGINT | NULLISH), _) => Some(*form),
        _ => None,
    };
    match (one, other, primitive(one).zip(primitive(other))) {
        (Type::Constant(a), Type::Constant(b), _) if a != b => plain(NEVER),
        (_, _, Some((a, b))) if a != b => plain(NEVER),
        (constant @ Type::Constant(_), _, Some(_)) | (_, constant @ Type::Constant(_), Some(_)) => {
            constant.clone()
        }
        _ => intersection([one.clone(), other.clone()]),
    }
}
