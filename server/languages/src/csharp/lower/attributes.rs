//! Modifiers and attributes.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, parts_of_kind};
use crate::csharp::vocabulary::*;
use crate::syntax::Syntax;

/// Those of NUnit, xUnit and MSTest. Projects derive their own, whose names end the same way.
const TEST_ENDINGS: [&str; 6] = ["Test", "TestCase", "TestCaseSource", "TestMethod", "Fact", "Theory"];
/// Those that speak to the compiler or the debugger, and by which no framework finds anything.
const INERT: &str = "AttributeUsage CLSCompliant Conditional DebuggerDisplay DebuggerHidden DebuggerNonUserCode \
    DebuggerStepThrough DoesNotReturn EditorBrowsable ExcludeFromCodeCoverage Flags MemberNotNull MethodImpl \
    NotNullIfNotNull Obsolete Pure Serializable StructLayout SuppressMessage ThreadStatic";

impl Lowerer<'_> {
    pub(super) fn modifiers(&mut self, declaration: DeclarationId, node: Node<'_>) {
        let is_in_interface = self.class.is_some_and(|it| self.facts[it].kind == Kind::Interface);
        let (mut modifiers, mut visibility) = (Modifiers::empty(), None);
        for word in parts_of_kind(node, "modifier").map(|it| self.facts.text(it)) {
            match word {
                "public" => visibility = Some(Visibility::Public),
                "protected" | "internal"
                    if matches!(visibility, Some(Visibility::Protected | Visibility::Unit)) =>
                {
                    visibility = Some(Visibility::Public);
                }
                "protected" => visibility = Some(Visibility::Protected),
                "internal" => visibility = Some(Visibility::Unit),
                "private" | "file" => visibility = visibility.or(Some(Visibility::Private)),
                "abstract" => modifiers |= Modifiers::ABSTRACT,
                "async" => modifiers |= Modifiers::ASYNC,
                "static" | "const" => modifiers |= Modifiers::STATIC,
                "extern" => modifiers |= Modifiers::EXTERNAL,
                "override" => modifiers |= OVERRIDE,
                "virtual" => modifiers |= VIRTUAL,
                "partial" => modifiers |= PARTIAL,
                "sealed" => modifiers |= SEALED,
                "ref" => modifiers |= REF,
                "out" => modifiers |= OUT,
                "in" => modifiers |= IN,
                "readonly" if modifiers.contains(REF) => modifiers ^= REF | IN,
                _ => {}
            }
        }
        let usual = match self.class {
            None => Visibility::Unit,
            Some(_) if is_in_interface => Visibility::Public,
            Some(_) => Visibility::Private,
        };
        self.facts[declaration].modifiers |= modifiers;
        self.facts[declaration].visibility = visibility.unwrap_or(usual);
    }

    pub(super) fn attributes(&mut self, declaration: DeclarationId, node: Node<'_>) {
        for list in parts_of_kind(node, "attribute_list") {
            let mut modifiers = self.attribute_list(list);
            if self.facts[declaration].kind != Kind::Method {
                modifiers -= Modifiers::TEST;
            }
            self.facts[declaration].modifiers |= modifiers;
        }
    }

    /// Gives what the attributes say of whatever bears them.
    pub(super) fn attribute_list(&mut self, list: Node<'_>) -> Modifiers {
        parts_of_kind(list, "attribute").filter_map(|it| self.attribute(it)).collect()
    }

    fn attribute(&mut self, node: Node<'_>) -> Option<Modifiers> {
        let class = self.written_type(node.field("name")?);
        self.adjust_last_name(class, |it| (it.namespaces, it.role) = (TYPES | IN_ATTRIBUTE, Role::Call));
        let written = self.last_name(class)?.clone();
        let short = written.name.strip_suffix(ATTRIBUTE);
        if short.is_none() {
            let long = self.facts.occurrence(written.span, written.meaning, Role::Call);
            let name = format!("{}{ATTRIBUTE}", written.name).into();
            self.facts[long] = OccurrenceFact { name, form: EditForm::Shorten, ..written.clone() };
            if let Some(expression) = written.expression {
                self.facts[expression].shape = Shape::Reference(long);
            }
        }
        let constructor = self.name(Some(class), written.span, CONSTRUCTORS);
        self.adjust_last_name(constructor, |it| it.name = Name::default());

        let list = node.part("attribute_argument_list").map(Syntax::parts).unwrap_or_default();
        let mut arguments = Vec::new();
        for argument in list {
            let assigned =
                argument.parts().into_iter().next().filter(|it| it.kind() == "assignment_expression");
            match (argument.field("name").filter(|_| argument.has_token("=")), assigned) {
                (Some(property), _) => self.set_member(class, property, argument.parts().pop()),
                (_, Some(it)) => self.set_member(class, it.field("left").unwrap_or(it), it.field("right")),
                _ => arguments.push(self.argument(argument)),
            }
        }
        self.call_with(node, constructor, arguments);

        Some(match short.unwrap_or(&written.name) {
            "Complete" => COMPLETE | Modifiers::DECORATED,
            name if TEST_ENDINGS.iter().any(|it| name.ends_with(it)) => {
                Modifiers::TEST | Modifiers::DECORATED
            }
            name if INERT.split(' ').any(|it| it == name) => Modifiers::empty(),
            _ => Modifiers::DECORATED,
        })
    }
}
