//! Writing out the public surface of a compiled type as C#, so that it is lowered like any other file.

use super::metadata::*;
use super::scanner;
use super::vocabulary::{BUILT_IN, is_keyword};

/// Of types inside types, in a signature or in a declaration. Only a damaged file has more.
const MAX_DEPTH: usize = 24;

const OPERATORS: [(&str, &str); 16] = [
    ("Addition", "+"),
    ("Subtraction", "-"),
    ("Multiply", "*"),
    ("Division", "/"),
    ("Modulus", "%"),
    ("BitwiseAnd", "&"),
    ("BitwiseOr", "|"),
    ("ExclusiveOr", "^"),
    ("OnesComplement", "~"),
    ("LogicalNot", "!"),
    ("LeftShift", "<<"),
    ("RightShift", ">>"),
    ("UnsignedRightShift", ">>>"),
    ("UnaryNegation", "-"),
    ("UnaryPlus", "+"),
    ("Implicit", ""),
];

/// The element types from 1 on that need no further bytes.
const ELEMENTS: [&str; 14] = [
    "void", "bool", "char", "sbyte", "byte", "short", "ushort", "int", "uint", "long", "ulong", "float",
    "double", "string",
];

pub fn outline<'a>(namespace: &str, types: impl Iterator<Item = (&'a Assembly, u32)>) -> String {
    let mut text = if namespace.is_empty() { String::new() } else { format!("namespace {namespace};\n") };
    for (assembly, row) in types {
        text += &Writer { assembly, class: (TYPE, row), method: None, depth: 0 }.class(0).unwrap_or_default();
    }
    text
}

/// A compiled name ends in the number of its own generics, as in ``List`1``.
pub fn without_arity(name: &str) -> (&str, usize) {
    name.split_once('`').map_or((name, 0), |(name, count)| (name, count.parse().unwrap_or_default()))
}

/// `None` for a name that only a compiler can spell.
fn spelled(name: &str) -> Option<String> {
    let is_plain = scanner::is_word(name) && scanner::word_length(name) == name.len();
    let needs_mark = is_keyword(name)
        || BUILT_IN.iter().any(|it| it.0 == name)
        || matches!(name, "async" | "await" | "extension" | "not");
    is_plain.then(|| if needs_mark { format!("@{name}") } else { name.to_owned() })
}

fn bracketed(items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!("<{}>", items.join(",")) }
}

/// Names the elements of the one tuple in a type, by the value of the attribute that lists them.
fn with_element_names(written: &str, value: &[u8]) -> Option<String> {
    // A prolog and a count come before the strings.
    let mut names = value.get(6..).filter(|_| written.matches('(').count() == 1)?;
    let (before, tuple) = written.split_once('(')?;
    let (mut text, mut depth) = (format!("{before}("), 1);
    for letter in tuple.chars() {
        if depth == 1 && matches!(letter, ',' | ')') {
            let length = packed(&mut names)? as usize;
            text += &format!(" {}", spelled(str::from_utf8(names.split_off(..length)?).ok()?)?);
        }
        depth += match letter {
            '<' | '[' if depth > 0 => 1,
            '>' | ']' | ')' if depth > 0 => -1,
            _ => 0,
        };
        text.push(letter);
    }
    Some(text)
}

/// The modifiers for the flags of a method or a field, unless it is hidden from other assemblies.
fn access(flags: u32) -> Option<String> {
    let visibility = match flags & 7 {
        6 => "public",
        4 | 5 => "protected",
        _ => return None,
    };
    Some(format!("{visibility}{}", if flags & 0x10 != 0 { " static" } else { "" }))
}

#[derive(Clone, Copy)]
struct Writer<'a> {
    assembly: &'a Assembly,
    class: Row,
    method: Option<Row>,
    depth: usize,
}

impl Writer<'_> {
    fn deeper(self) -> Option<Self> {
        (self.depth < MAX_DEPTH).then_some(Self { depth: self.depth + 1, ..self })
    }

    /// A nested type repeats the `inherited` generics of those around it.
    fn class(self, inherited: usize) -> Option<String> {
        let (assembly, class) = (self.assembly, self.class);
        let (flags, full_name) = (assembly.cell(class, 0), assembly.text(class, 1));
        let (generics, constraints) = self.generics(class, inherited);
        let name = format!("{}{generics}", spelled(without_arity(full_name).0)?);
        let base = assembly.link(class, 3).and_then(|it| self.named(it, Vec::new()));
        let methods = || assembly.run(class, 5, METHOD).map(|it| (Self { method: Some(it), ..self }, it));
        let keyword = match base.as_deref().and_then(|it| it.strip_prefix("global::System.")) {
            Some("MulticastDelegate") => {
                let (writer, invoke) = methods().find(|it| assembly.text(it.1, 3) == "Invoke")?;
                let (result, parameters) = writer.signature(invoke)?;
                return Some(format!(
                    "public delegate {result} {name}({}){constraints};\n",
                    parameters.join(", ")
                ));
            }
            Some("Enum") => {
                let values = assembly.run(class, 4, FIELD).filter(|it| assembly.cell(*it, 0) & 0x10 != 0);
                let names: Vec<_> = values.filter_map(|it| spelled(assembly.text(it, 1))).collect();
                return Some(format!("public enum {name} {{ {} }}\n", names.join(", ")));
            }
            Some("ValueType") if full_name != "Enum" => "struct",
            _ if flags & 0x20 != 0 => "interface",
            _ => ["class", "abstract class", "sealed class", "static class"][flags as usize >> 7 & 3],
        };
        let interfaces = assembly.linking(INTERFACE, 0, class).filter_map(|it| assembly.link(it, 1));
        let interfaces = interfaces.filter(|it| it.0 != TYPE || matches!(assembly.cell(*it, 0) & 7, 1 | 2));
        let base = base.filter(|_| keyword != "struct");
        let bases: Vec<_> =
            base.into_iter().chain(interfaces.filter_map(|it| self.named(it, Vec::new()))).collect();
        let colon = if bases.is_empty() { "" } else { " : " };

        let mut members: Vec<_> = assembly.run(class, 4, FIELD).filter_map(|it| self.field(it)).collect();
        let mut properties = Vec::new();
        members.extend(methods().filter_map(|(writer, method)| writer.member(method, &mut properties)));
        let count = assembly.linking(GENERIC, 2, class).count();
        for nesting in assembly.rows(NESTING).filter(|it| assembly.cell(*it, 1) == class.1) {
            let inner = assembly.link(nesting, 0).filter(|it| matches!(assembly.cell(*it, 0) & 7, 2 | 4 | 7));
            members.extend(inner.and_then(|class| Self { class, ..self.deeper()? }.class(count)));
        }
        Some(format!(
            "public {keyword} {name}{colon}{}{constraints} {{\n{}}}\n",
            bases.join(", "),
            members.concat()
        ))
    }

    /// The list in brackets, and the `where` clauses.
    fn generics(self, owner: Row, skipped: usize) -> (String, String) {
        let (assembly, mut names, mut clauses) = (self.assembly, Vec::new(), String::new());
        for generic in assembly.linking(GENERIC, 2, owner).skip(skipped) {
            let (flags, name) = (assembly.cell(generic, 1) as usize, assembly.text(generic, 3));
            names.push(format!("{}{name}", ["", "out ", "in ", ""][flags & 3]));
            let kind = [None, Some("class"), Some("struct"), None][flags >> 2 & 3].map(str::to_owned);
            let bounds = assembly
                .linking(CONSTRAINT, 0, generic)
                .filter_map(|it| self.named(assembly.link(it, 1)?, Vec::new()));
            let all: Vec<_> = kind.into_iter().chain(bounds).collect();
            if !all.is_empty() {
                clauses += &format!(" where {name} : {}", all.join(", "));
            }
        }
        (bracketed(&names), clauses)
    }

    fn field(self, field: Row) -> Option<String> {
        let modifiers = access(self.assembly.cell(field, 0))?;
        let written = self.written(&mut self.assembly.blob(field, 2).get(1..)?)?;
        Some(format!(
            "{modifiers} {} {};\n",
            written.trim_start_matches("ref "),
            spelled(self.assembly.text(field, 1))?
        ))
    }

    /// A property or an event is written for the first of its accessors, and is then among `properties`.
    fn member(self, method: Row, properties: &mut Vec<String>) -> Option<String> {
        let (flags, name) = (self.assembly.cell(method, 2), self.assembly.text(method, 3));
        let (is_virtual, is_new, is_abstract) = (flags & 0x40 != 0, flags & 0x110 != 0, flags & 0x400 != 0);
        let mut modifiers = access(flags)?;
        modifiers += if is_abstract { " abstract" } else { "" };
        modifiers += match is_virtual {
            true if !is_new => " override",
            true if flags & 0x20 == 0 && !is_abstract => " virtual",
            _ => "",
        };
        let (mut result, mut parameters) = self.signature(method)?;
        let body = if is_abstract { ";" } else { " {}" };
        let head = match name.split_once('_').filter(|_| flags & 0x800 != 0) {
            None if name == ".ctor" => spelled(without_arity(self.assembly.text(self.class, 1)).0)?,
            None => {
                let (generics, constraints) = self.generics(method, 0);
                let receiver = if self.bears(method, &["ExtensionAttribute"]) { "this " } else { "" };
                let (name, parameters) = (spelled(name)?, parameters.join(", "));
                return Some(format!(
                    "{modifiers} {result} {name}{generics}({receiver}{parameters}){constraints}{body}\n"
                ));
            }
            Some(("op", operator)) => match OPERATORS.iter().find(|it| it.0 == operator)?.1 {
                "" => format!("implicit operator {result}"),
                symbol => format!("{result} operator {symbol}"),
            },
            Some((accessor, property)) => {
                if accessor != "get" {
                    result = parameters.pop()?.trim_end_matches(" = default").rsplit_once(' ')?.0.to_owned();
                }
                let name = if parameters.is_empty() {
                    spelled(property)?
                } else {
                    format!("this[{}]", parameters.join(", "))
                };
                let is_first = !properties.contains(&name);
                properties.push(name.clone());
                return is_first.then(|| format!("{modifiers} {result} {name} {{ get{body} }}\n"));
            }
        };
        Some(format!("{modifiers} {head}({}){body}\n", parameters.join(", ")))
    }

    /// The result, and each parameter.
    fn signature(self, method: Row) -> Option<(String, Vec<String>)> {
        let assembly = self.assembly;
        let (result, types) = self.signature_types(&mut assembly.blob(method, 4))?;
        let parameter = |(written, position): (String, u32)| {
            let row = assembly
                .run(method, 5, PARAMETER)
                .find(|it| assembly.cell(*it, 1) == position)
                .unwrap_or((PARAMETER, 0));
            let flags = assembly.cell(row, 0);
            let written = match (written.strip_prefix("ref "), flags & 3) {
                (Some(rest), 2) => format!("out {rest}"),
                (Some(rest), 1) => format!("in {rest}"),
                _ if self.bears(row, &["ParamArrayAttribute", "ParamCollectionAttribute"]) => {
                    format!("params {written}")
                }
                _ => written,
            };
            let name = spelled(assembly.text(row, 2)).unwrap_or_else(|| format!("_{position}"));
            format!(
                "{written} {name}{}",
                if flags & 0x10 != 0 && !written.starts_with("params ") { " = default" } else { "" }
            )
        };
        let described = assembly.run(method, 5, PARAMETER).next().filter(|it| assembly.cell(*it, 1) == 0);
        let is_dynamic =
            result == "object" && described.is_some_and(|it| self.bears(it, &["DynamicAttribute"]));
        let names = described.and_then(|it| self.attribute(it, &["TupleElementNamesAttribute"]));
        let result = names.and_then(|it| with_element_names(&result, assembly.blob(it, 2))).unwrap_or(result);
        let result = if is_dynamic { "dynamic" } else { result.trim_start_matches("ref ") };
        Some((result.to_owned(), types.into_iter().zip(1..).map(parameter).collect()))
    }

    fn signature_types(self, bytes: &mut &[u8]) -> Option<(String, Vec<String>)> {
        if bytes.split_off_first()? & 0x10 != 0 {
            packed(bytes)?;
        }
        let count = packed(bytes)?;
        Some((self.written(bytes)?, (0..count).map(|_| self.written(bytes)).collect::<Option<_>>()?))
    }

    fn bears(self, bearer: Row, attributes: &[&str]) -> bool {
        self.attribute(bearer, attributes).is_some()
    }

    fn attribute(self, bearer: Row, attributes: &[&str]) -> Option<Row> {
        let assembly = self.assembly;
        let class = |constructor: Row| match constructor.0 {
            METHOD => Some(assembly.type_with_method(constructor.1)),
            _ => assembly.link(constructor, 0).filter(|it| it.0 == TYPE_REFERENCE),
        };
        let is_wanted = |it: &Row| {
            assembly.link(*it, 1).and_then(class).is_some_and(|it| attributes.contains(&assembly.text(it, 1)))
        };
        assembly.linking(ATTRIBUTE, 0, bearer).find(is_wanted)
    }

    /// Takes one type from the start of a signature.
    fn written(self, bytes: &mut &[u8]) -> Option<String> {
        let (this, assembly) = (self.deeper()?, self.assembly);
        let row = |bytes: &mut &[u8]| {
            let token = packed(bytes)?;
            Some((*[TYPE, TYPE_REFERENCE, TYPE_SPECIFICATION].get(token as usize & 3)?, token >> 2))
        };
        let generic = |owner: Row, index: u32| {
            Some(assembly.text(assembly.linking(GENERIC, 2, owner).nth(index as usize)?, 3).to_owned())
        };
        Some(match *bytes.split_off_first()? {
            element @ 1..=0x0E => ELEMENTS[usize::from(element) - 1].to_owned(),
            0x0F => format!("{}*", this.written(bytes)?),
            0x10 => format!("ref {}", this.written(bytes)?),
            0x11 | 0x12 => this.named(row(bytes)?, Vec::new())?,
            0x13 => generic(self.class, packed(bytes)?)?,
            0x14 => {
                let (element, rank) = (this.written(bytes)?, packed(bytes)?);
                for _sizes_then_bounds in 0..2 {
                    (0..packed(bytes)?).try_for_each(|_| packed(bytes).map(drop))?;
                }
                format!("{element}[{}]", ",".repeat((rank as usize).clamp(1, MAX_DEPTH) - 1))
            }
            0x15 => {
                let generic = bytes.split_off_first().and_then(|_| row(bytes))?;
                this.named(generic, (0..packed(bytes)?).map(|_| this.written(bytes)).collect::<Option<_>>()?)?
            }
            0x16 => "global::System.TypedReference".to_owned(),
            0x18 => "nint".to_owned(),
            0x19 => "nuint".to_owned(),
            0x1B => this.signature_types(bytes).map(|_| "void*".to_owned())?,
            0x1C => "object".to_owned(),
            0x1D => format!("{}[]", this.written(bytes)?),
            0x1E => generic(self.method?, packed(bytes)?)?,
            0x1F | 0x20 => row(bytes).and_then(|_| this.written(bytes))?,
            _ => return None,
        })
    }

    /// The last of the arguments are its own, and the others those of the types around it.
    fn named(self, row: Row, mut arguments: Vec<String>) -> Option<String> {
        let (this, assembly) = (self.deeper()?, self.assembly);
        let outer = match row.0 {
            TYPE_SPECIFICATION => return this.written(&mut assembly.blob(row, 0)),
            TYPE => assembly.linking(NESTING, 0, row).next().and_then(|it| assembly.link(it, 1)),
            _ => assembly.link(row, 0).filter(|it| it.0 == TYPE_REFERENCE),
        };
        let (name, arity) = without_arity(assembly.text(row, 1));
        let own = arguments.split_off(arguments.len().saturating_sub(arity));
        let path = match (outer, assembly.text(row, 2)) {
            (Some(outer), _) => format!("{}.", this.named(outer, arguments)?),
            (None, "System")
                if name == "ValueTuple" && (2..8).contains(&own.len()) && self.method.is_some() =>
            {
                return Some(format!("({})", own.join(",")));
            }
            (None, "") => "global::".to_owned(),
            (None, namespace) => format!("global::{namespace}."),
        };
        Some(format!("{path}{}{}", spelled(name)?, bracketed(&own)))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_tuple_gets_the_names_that_its_attribute_lists() {
        let named = super::with_element_names("Map<K,(int[,],Map<K,V>)>", b"\x01\0\x02\0\0\0\x02At\x04Item");
        assert_eq!(named.as_deref(), Some("Map<K,(int[,] At,Map<K,V> Item)>"));
    }
}
