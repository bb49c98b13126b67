//! Java's answers to the binder, each handed to the module that knows.

use std::path::Path;
use std::rc::Rc;

use purlin_graph::facts::{Form, Kind, Modifiers, Name, Namespaces, Operator, Role, Shape, Visibility};
use purlin_graph::*;
use purlin_text::RelPath;

use super::family::Heirs;
use super::hierarchy::Ancestry;
use super::inference::Extent;
use super::project::JavaProject;
use super::vocabulary::*;
use crate::cache::Cache;

pub struct JavaRules<'g> {
    pub project: &'g JavaProject,
    pub sources: &'g Sources,
    /// Top-level classes, by the folder that asks, their package and their name.
    pub classes: Cache<(&'g Path, Name, Name), Option<Binding<'g>>>,
    pub packages: Cache<Name, Rc<[&'g SourceFile]>>,
    pub core_classes: Cache<&'static str, Type<'g>>,
    pub subclasses: Cache<Declaration<'g>, Rc<[Declaration<'g>]>>,
    pub declaring_heirs: Cache<&'g str, Rc<Heirs<'g>>>,
    pub ancestries: Memo<Declaration<'g>, Rc<Ancestry<'g>>>,
    pub members: Memo<(Declaration<'g>, &'g str, u8), Rc<[Instance<'g>]>>,
    pub abstract_methods: Memo<Declaration<'g>, Option<Instance<'g>>>,
    pub rough_types: Memo<Expression<'g>, Type<'g>>,
    pub inferences: Memo<(Expression<'g>, Declaration<'g>, Extent), Option<Arguments<'g>>>,
}

/// The rules together with the binder that asks, which nearly every step needs.
#[derive(Clone, Copy)]
pub struct Query<'a, 'g> {
    pub rules: &'a JavaRules<'g>,
    pub binder: &'a Binder<'g>,
}

impl<'g> JavaRules<'g> {
    pub fn new(project: &'g JavaProject, sources: &'g Sources) -> Self {
        Self {
            project,
            sources,
            classes: Cache::new(),
            packages: Cache::new(),
            core_classes: Cache::new(),
            subclasses: Cache::new(),
            declaring_heirs: Cache::new(),
            ancestries: Memo::default(),
            members: Memo::default(),
            abstract_methods: Memo::default(),
            rough_types: Memo::default(),
            inferences: Memo::default(),
        }
    }

    pub fn with<'a>(&'a self, binder: &'a Binder<'g>) -> Query<'a, 'g> {
        Query { rules: self, binder }
    }
}

impl<'g> Rules<'g> for JavaRules<'g> {
    fn look_up(&self, binder: &Binder<'g>, scope: Scope<'g>, name: Occurrence<'g>) -> Option<Binding<'g>> {
        Some(self.with(binder).look_up(scope, name))
    }

    fn import(&self, _: &Binder<'g>, from: &'g SourceFile, package: &str) -> Type<'g> {
        match self.has_package(from, package) {
            true => Type::Module(Module::Path(package.into())),
            false => Type::foreign(package),
        }
    }

    fn member(&self, binder: &Binder<'g>, receiver: &Type<'g>, name: Occurrence<'g>) -> Binding<'g> {
        self.with(binder).member(receiver, name)
    }

    fn key(&self, binder: &Binder<'g>, subject: Expression<'g>, name: Occurrence<'g>) -> Binding<'g> {
        match name.role {
            Role::Import => self.with(binder).static_import(subject, name),
            _ => self.with(binder).case_label(subject, name),
        }
    }

    fn literal(&self, binder: &Binder<'g>, _: Expression<'g>, name: &str) -> Type<'g> {
        Primitive::named(name).map_or_else(|| self.with(binder).core("String"), Primitive::as_type)
    }

    fn operation(&self, binder: &Binder<'g>, operator: Operator, operands: &[Expression<'g>]) -> Type<'g> {
        self.with(binder).operate(operator, operands)
    }

    fn special_type(&self, binder: &Binder<'g>, expression: Expression<'g>) -> Option<Type<'g>> {
        let query = self.with(binder);
        match &expression.fact.shape {
            Shape::Reference(name) => query.type_of_unbound(expression.at(*name)),
            Shape::Call { .. } => Some(query.type_of_call(expression, Extent::Whole)),
            Shape::Compound(Form::Union, caught) => {
                Some(query.join(expression.each(caught).map(|it| binder.denoted(it)).collect()).meta())
            }
            _ => None,
        }
    }

    /// Java has no values that can be called: [`Query::type_of_call`] goes by the method's name.
    fn callable(&self, _: &Binder<'g>, _: Expression<'g>, _: &Type<'g>) -> Option<Signature<'g>> {
        None
    }

    fn expected(&self, binder: &Binder<'g>, expression: Expression<'g>) -> Option<Type<'g>> {
        self.with(binder).expected(expression)
    }

    fn align(&self, _: &Binder<'g>, _: &Type<'g>, _: &Type<'g>) -> Option<(Type<'g>, Type<'g>)> {
        None
    }

    fn unit_paths(&self, _: &Binder<'g>, file: &'g SourceFile) -> Vec<Vec<String>> {
        vec![file.facts().unit.split('.').map(str::to_owned).collect()]
    }

    /// A bare class name means the class and not its constructors, and a record's accessor is its component.
    fn twins(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        match declaration.kind {
            Kind::Constructor => declaration.owner().into_iter().collect(),
            _ => self.with(binder).record_ties(declaration),
        }
    }

    fn family(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Family<'g> {
        self.with(binder).family(declaration)
    }

    fn reach(&self, _: &Binder<'g>, declaration: Declaration<'g>) -> Reach {
        // Javadoc may link to what is private in another file.
        let is_linked = || {
            let owner = declaration.owner().map_or("", Declaration::name);
            let link = format!(
                "{}{}",
                if declaration.kind.is_type() { format!("{owner}.") } else { "#".to_owned() },
                declaration.name()
            );
            let finder = memchr::memmem::Finder::new(&link);
            let mut others = self
                .sources
                .project_files()
                .filter(|it| *it != declaration.file && it.file_name().ends_with(".java"));
            others.any(|file| {
                file.may_spell(declaration.name()) && finder.find(file.text().as_bytes()).is_some()
            })
        };
        let is_hidden =
            declaration.is_local() || (declaration.visibility == Visibility::Private && !is_linked());
        if is_hidden { Reach::File } else { Reach::Project }
    }

    fn could_name(&self, _: &Binder<'g>, occurrence: Occurrence<'g>, declaration: Declaration<'g>) -> bool {
        let is_visible = match declaration.visibility {
            _ if declaration.is_local() => {
                occurrence.base().is_none()
                    && occurrence.file == declaration.file
                    && declaration.owner().is_none_or(|owner| owner.extent.contains(occurrence.span))
            }
            Visibility::Private => occurrence.file == declaration.file,
            Visibility::Unit => occurrence.file.facts().unit == declaration.file.facts().unit,
            Visibility::Protected | Visibility::Public => true,
        };
        let call = super::overloads::call_of(occurrence);
        let is_instance_member = declaration.kind.is_type()
            && occurrence.namespaces.contains(Namespaces::VALUES)
            && occurrence.base().is_some_and(|base| base.occurrence().is_none());
        is_visible
            && !is_instance_member
            && occurrence.namespaces.intersects(declaration.namespaces)
            && call.is_none_or(|call| super::overloads::takes(declaration, call.arguments().len()))
    }

    fn name_error(&self, declaration: Declaration<'g>, name: &str) -> Option<String> {
        super::rename::name_error(declaration, name)
    }

    fn objections(
        &self,
        binder: &Binder<'g>,
        family: &Family<'g>,
        _: &[Occurrence<'g>],
        name: &str,
    ) -> Vec<Conflict> {
        self.with(binder).objections(family, name)
    }

    fn rivals(&self, binder: &Binder<'g>, renamed: &[Declaration<'g>]) -> Vec<Declaration<'g>> {
        self.with(binder).rivals(renamed)
    }

    fn moved_file(&self, declaration: Declaration<'g>, name: &str) -> Option<(RelPath, RelPath)> {
        let path = declaration.file.origin().in_project()?;
        let names_file = declaration.kind.is_type()
            && declaration.owner.is_none()
            && path.file_name().strip_suffix(".java") == Some(declaration.name());
        let may_move = names_file && self.name_error(declaration, name).is_none() && declaration.name != name;
        may_move.then(|| (path.clone(), RelPath::new(&format!("./{}/{name}.java", path.directory()))))
    }
}

/// Whether a member belongs to each object of its class.
pub fn is_per_object(member: Declaration<'_>) -> bool {
    !member.has(Modifiers::STATIC)
}
