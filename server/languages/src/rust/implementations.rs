//! Finding `impl` blocks, while parsing only the files whose text could hold the wanted ones.

use std::rc::Rc;

use purlin_graph::facts::{DeclarationFact, Form, Kind, Name, Shape};
use purlin_graph::*;

use super::rules::Resolver;
use super::standard;
use super::types::variants;
use super::vocabulary::form;

/// How far before a name the start of its `impl` header is sought.
const MAX_HEADER_BYTES: usize = 600;

pub type Blocks<'g> = Rc<[Declaration<'g>]>;

impl<'g> Resolver<'_, 'g> {
    pub fn self_type(self, block: Declaration<'g>) -> Type<'g> {
        block.annotation().map_or(Type::UNINFERRED, |written| self.denoted(written))
    }

    /// The trait that a block implements. `None` for an inherent block.
    pub fn implemented(self, block: Declaration<'g>) -> Option<Type<'g>> {
        block.supertypes().next().map(|written| self.denoted(written))
    }

    /// The blocks beside a type or a trait that are for it, or for `dyn` of it, behind any wrappers.
    pub fn blocks_for(self, declaration: Declaration<'g>) -> Blocks<'g> {
        self.binder.remember(
            &self.type_blocks,
            declaration,
            |_| Rc::from([]),
            || {
                let is_for = |block: &Declaration<'g>| {
                    self.self_type(*block).any(&|part| part.declaration() == Some(declaration))
                };
                self.blocks_naming(declaration.file, declaration, |block| block.annotation())
                    .into_iter()
                    .filter(is_for)
                    .collect()
            },
        )
    }

    /// The blocks of a trait in the package of `near`.
    fn blocks_of(self, of: Declaration<'g>, near: &'g SourceFile) -> Blocks<'g> {
        let key = (of, self.neighbours(near).first().copied());
        self.binder.remember(
            &self.trait_blocks,
            key,
            |_| Rc::from([]),
            || {
                let blocks = self.blocks_naming(near, of, |block| block.supertypes().next());
                blocks.into_iter().filter(|block| self.is_block_of(*block, of)).collect()
            },
        )
    }

    fn is_block_of(self, block: Declaration<'g>, of: Declaration<'g>) -> bool {
        self.implemented(block).is_some_and(|it| variants(&it).iter().any(|it| it.declaration() == Some(of)))
    }

    /// The blocks whose `part` spells the name of `named`, or a name that their file gives it.
    fn blocks_naming(
        self,
        near: &'g SourceFile,
        named: Declaration<'g>,
        part: fn(Declaration<'g>) -> Option<Expression<'g>>,
    ) -> Vec<Declaration<'g>> {
        let name = named.name();
        let neighbours =
            if named.is_inside_function() { Rc::from([named.file]) } else { self.neighbours(near) };
        let files = Sources::lower_where(neighbours.iter().copied(), |file| may_implement(file.text(), name));
        let mut blocks = Vec::new();
        for file in files {
            let spells = |written: Expression<'g>, name| {
                word_offsets(&file.text()[written.span.range()], name).next().is_some()
            };
            let renames = |it: &Declaration<'g>| match it.kind {
                Kind::Alias => {
                    it.occurrence.is_some()
                        && it.value().and_then(Expression::occurrence).is_some_and(|it| it.name == name)
                }
                Kind::TypeAlias => {
                    it.occurrence.is_some()
                        && !file.is_stub()
                        && it.annotation().is_some_and(|it| spells(it, name))
                }
                _ => false,
            };
            let names: Vec<_> =
                file.all::<DeclarationFact>().filter(renames).map(Declaration::name).chain([name]).collect();
            let all = file.all::<DeclarationFact>().filter(|it| it.kind == Kind::Implementation);
            blocks.extend(all.filter(|block| {
                part(*block).is_some_and(|written| names.iter().any(|name| spells(written, name)))
            }));
        }
        blocks
    }

    /// The blocks without a trait that could be for this type.
    pub fn inherent_blocks(self, of: &Type<'g>) -> Vec<Declaration<'g>> {
        let blocks = match of {
            Type::Named(instance) => self.blocks_for(instance.declaration).to_vec(),
            Type::Compound(form::BOUNDED, bounds) => bounds
                .iter()
                .filter_map(Type::declaration)
                .flat_map(|it| self.blocks_for(it).to_vec())
                .collect(),
            Type::Compound(form @ (Form::Slice | Form::Array | form::RAW_POINTER), _) => {
                self.built_in_blocks(*form)
            }
            _ => Vec::new(),
        };
        blocks.into_iter().filter(|block| block.supertypes.is_empty()).collect()
    }

    fn built_in_blocks(self, wanted: Form) -> Vec<Declaration<'g>> {
        self.form_blocks.get(wanted, || {
            let all = standard::stub(self.sources).into_iter().flat_map(|file| file.all::<DeclarationFact>());
            let has_form = |block: &Declaration<'g>| {
                block
                    .annotation()
                    .is_some_and(|it| matches!(it.shape, Shape::Compound(form, _) if form == wanted))
            };
            all.filter(|it| it.kind == Kind::Implementation).filter(has_form).collect()
        })
    }

    /// The blocks of a trait that could be for `subject`. The orphan rule puts them beside the trait,
    /// or beside a type that the subject or the trait's arguments name.
    pub fn trait_blocks(self, subject: &Type<'g>, of: &Instance<'g>) -> Vec<Declaration<'g>> {
        let mut blocks = self.blocks_of(of.declaration, of.declaration.file).to_vec();
        let home = self.neighbours(of.declaration.file);
        let is_elsewhere =
            |it: &Declaration<'g>| !it.file.is_stub() && !Rc::ptr_eq(&home, &self.neighbours(it.file));
        for owner in owner_of(subject).into_iter().filter(is_elsewhere) {
            blocks.extend(
                self.blocks_for(owner).iter().filter(|block| self.is_block_of(**block, of.declaration)),
            );
        }
        let argument_owners = of.declaration.generics().filter_map(|it| owner_of(of.arguments.get(it)?));
        for owner in argument_owners
            .filter(|it| is_elsewhere(it) && owner_of(subject).is_none_or(|it| it.file.is_stub()))
        {
            let more: Vec<_> = self
                .blocks_of(of.declaration, owner.file)
                .iter()
                .filter(|it| !blocks.contains(it))
                .copied()
                .collect();
            blocks.extend(more);
        }
        blocks
    }

    /// Whether `#[derive]` names the trait.
    pub fn derives(self, of: Declaration<'g>, name: &Name) -> bool {
        of.each(&of.fact.attributes).filter_map(Expression::occurrence).any(|derived| derived.name == *name)
    }
}

/// The declaration that makes a type its crate's own, behind references, `Box` and `Pin`.
fn owner_of<'g>(of: &Type<'g>) -> Option<Declaration<'g>> {
    match of {
        Type::Named(instance)
            if ["Box", "Pin"].iter().any(|name| standard::is_named(instance.declaration, name)) =>
        {
            owner_of(&instance.type_arguments().next()?)
        }
        Type::Named(instance) => Some(instance.declaration),
        Type::Compound(form::REFERENCE | form::BOUNDED, parts) => owner_of(parts.first()?),
        _ => None,
    }
}

/// Whether `name` stands in an `impl` header, or is given another name in a file that has one.
fn may_implement(text: &str, name: &str) -> bool {
    word_offsets(text, name).any(|at| {
        let before = &text[text.floor_char_boundary(at.saturating_sub(MAX_HEADER_BYTES))..at];
        let header = before.rsplit(['{', '}']).next().unwrap_or(before);
        let statement = header.rsplit(['\n', ';']).next().unwrap_or(header);
        word_offsets(header, "impl").next().is_some()
            || text[at + name.len()..].starts_with(" as ")
            || word_offsets(statement, "type").next().is_some()
    })
}
