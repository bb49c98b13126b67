//! The outline of a compiled class, written out as Java, so that it is lowered like any other file.

use unicode_ident::is_xid_continue;

use super::class_file::{self, *};

/// Classes within classes. Only a damaged archive has more.
const MAX_NESTING: usize = 16;

/// `read` gives the class file for a name in the package, such as `Map` or `Map$Entry`.
pub fn outline(package: &str, class: &str, read: &dyn Fn(&str) -> Option<Vec<u8>>) -> Option<String> {
    Some(format!("package {package};\n\n{}", declaration(&[class], None, read)?))
}

/// `path` leads from a top-level class to this one. Only the class around it knows its true flags.
fn declaration(path: &[&str], flags: Option<u16>, read: &dyn Fn(&str) -> Option<Vec<u8>>) -> Option<String> {
    let (name, bytes) = (path.last()?, read(&path.join("$"))?);
    let class = class_file::parse(&bytes)?;
    let flags = flags.unwrap_or(class.flags);
    let mut text = header(&class, name, flags)?;
    for field in class.fields.iter().filter(|it| is_visible(it.flags) && is_identifier(it.name)) {
        let written = Signature(field.signature.unwrap_or(field.descriptor)).next_type()?;
        text += &format!("    {}{written} {};\n", modifiers(field.flags), field.name);
    }
    // The language adds these to every enum, and so does the lowering.
    let is_implied = |it: &Member<'_>| {
        flags & ENUM != 0
            && matches!(
                (it.name, it.descriptor.split(')').next()),
                ("values", Some("(")) | ("valueOf", Some("(Ljava/lang/String;"))
            )
    };
    let is_inner = path.len() > 1 && flags & STATIC == 0;
    for member in class.methods.iter().filter(|it| is_visible(it.flags) && !is_implied(it)) {
        if member.name == "<init>" || is_identifier(member.name) {
            text += &method(member, name, is_inner)?;
        }
    }
    for (nested, flags) in class.nested.iter().filter(|it| it.1 & SYNTHETIC == 0 && path.len() < MAX_NESTING)
    {
        text.extend(declaration(&[path, &[nested]].concat(), Some(*flags), read));
    }
    Some(text + "}\n")
}

fn header(class: &ClassFile<'_>, name: &str, flags: u16) -> Option<String> {
    let erased: String = class.supertypes.iter().map(|it| format!("L{it};")).collect();
    let mut signature = Signature(class.signature.unwrap_or(&erased));
    let generics = signature.type_parameters()?;
    let supertypes: Vec<_> = std::iter::from_fn(|| signature.next_type()).collect();
    let (superclass, interfaces) = supertypes.split_at(supertypes.len().min(1));
    let clause = |keyword: &str, types: &[String]| match types {
        [] => String::new(),
        _ => format!(" {keyword} {}", types.join(", ")),
    };
    let (keyword, rest) = match flags {
        _ if flags & ANNOTATION != 0 => ("@interface", " {".to_owned()),
        _ if flags & INTERFACE != 0 => ("interface", clause("extends", interfaces) + " {"),
        _ if flags & ENUM != 0 => ("enum", clause("implements", interfaces) + " {;"),
        _ => ("class", clause("extends", superclass) + &clause("implements", interfaces) + " {"),
    };
    Some(format!("{}{keyword} {name}{generics}{rest}\n", modifiers(flags)))
}

fn method(method: &Member<'_>, class: &str, is_in_inner_class: bool) -> Option<String> {
    let mut signature = Signature(method.signature.unwrap_or(method.descriptor));
    let generics = signature.type_parameters()?;
    signature.take('(').then_some(())?;
    let mut parameters = signature.types_until(')')?;
    let head = match method.name {
        "<init>" => class.to_owned(),
        name => format!("{} {name}", signature.next_type()?),
    };
    // A constructor's descriptor starts with the enclosing object, which no call lists.
    let hidden = usize::from(method.name == "<init>" && is_in_inner_class && method.signature.is_none());
    if let Some(last) = parameters.last_mut().filter(|_| method.flags & VARIADIC != 0) {
        *last = format!("{}...", last.strip_suffix("[]")?);
    }
    let named = parameters.iter().skip(hidden).enumerate().map(|(index, it)| format!("{it} arg{index}"));
    let (named, body) =
        (named.collect::<Vec<_>>().join(", "), if method.flags & ABSTRACT == 0 { " {}" } else { ";" });
    Some(format!("    {}{generics}{head}({named}){body}\n", modifiers(method.flags)))
}

fn modifiers(flags: u16) -> String {
    let words = [
        (PUBLIC, "public "),
        (PRIVATE, "private "),
        (PROTECTED, "protected "),
        (STATIC, "static "),
        (FINAL, "final "),
    ];
    words.iter().filter(|(flag, _)| flags & flag != 0).map(|(_, word)| *word).collect()
}

fn is_visible(flags: u16) -> bool {
    flags & (PRIVATE | SYNTHETIC) == 0
}

/// Other languages of the JVM give their members names that Java cannot spell.
fn is_identifier(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|it| it == '$' || is_xid_continue(it))
}

/// What is left to read of a descriptor or a generic signature.
struct Signature<'b>(&'b str);

impl<'b> Signature<'b> {
    fn take(&mut self, mark: char) -> bool {
        self.0.strip_prefix(mark).map(|rest| self.0 = rest).is_some()
    }

    fn name(&mut self) -> Option<&'b str> {
        let (name, rest) = self.0.split_at(self.0.find([';', '<', '.', ':'])?);
        self.0 = rest;
        Some(name)
    }

    fn types_until(&mut self, end: char) -> Option<Vec<String>> {
        let mut types = Vec::new();
        while !self.take(end) {
            types.push(self.next_type()?);
        }
        Some(types)
    }

    fn next_type(&mut self) -> Option<String> {
        let (tag, rest) = self.0.split_at_checked(1)?;
        self.0 = rest;
        let plain = match tag {
            "L" | "T" => return self.class(),
            "[" => return Some(self.next_type()? + "[]"),
            "+" => return Some(format!("? extends {}", self.next_type()?)),
            "-" => return Some(format!("? super {}", self.next_type()?)),
            "*" => "?",
            "B" => "byte",
            "C" => "char",
            "D" => "double",
            "F" => "float",
            "I" => "int",
            "J" => "long",
            "S" => "short",
            "V" => "void",
            "Z" => "boolean",
            _ => return None,
        };
        Some(plain.to_owned())
    }

    /// A class with its type arguments and those of the classes around it, or a type variable.
    fn class(&mut self) -> Option<String> {
        let mut written = String::new();
        loop {
            written += &self.name()?.replace(['/', '$'], ".");
            if self.take('<') {
                written += &format!("<{}>", self.types_until('>')?.join(", "));
            }
            if !self.take('.') {
                return self.take(';').then_some(written);
            }
            written.push('.');
        }
    }

    fn type_parameters(&mut self) -> Option<String> {
        if !self.take('<') {
            return Some(String::new());
        }
        let mut parameters = Vec::new();
        while !self.take('>') {
            let (name, mut bounds) = (self.name()?, Vec::new());
            self.take(':').then_some(())?;
            // The first bound is a class, and is left out when there are only interfaces.
            if !self.0.starts_with(':') {
                bounds.push(self.next_type()?);
            }
            while self.take(':') {
                bounds.push(self.next_type()?);
            }
            parameters.push(format!("{name} extends {}", bounds.join(" & ")));
        }
        Some(format!("<{}>", parameters.join(", ")))
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// A public class with public, abstract methods, each given by its name and generic signature.
    pub fn class_file(name: &str, signature: &str, methods: &[(&str, &str)]) -> Vec<u8> {
        let numbers = |numbers: &[u16]| numbers.iter().flat_map(|it| it.to_be_bytes()).collect::<Vec<_>>();
        let texts =
            [name, "Signature", signature].into_iter().chain(methods.iter().flat_map(|it| [it.0, it.1]));
        let mut bytes = numbers(&[0xCAFE, 0xBABE, 0, 61, 7 + 2 * methods.len() as u16]);
        // A long fills the first two entries, and the third is the class, whose name is the fourth.
        bytes.extend([5, 0, 0, 0, 0, 0, 0, 0, 0, 7, 0, 4]);
        for text in texts {
            bytes.extend([&[1], &numbers(&[text.len() as u16])[..], text.as_bytes()].concat());
        }
        bytes.extend(numbers(&[PUBLIC, 3, 0, 0, 0, methods.len() as u16]));
        for name in (7..).step_by(2).take(methods.len()) {
            bytes.extend(numbers(&[PUBLIC | ABSTRACT, name, name + 1, 1, 5, 0, 2, name + 1]));
        }
        bytes.extend(numbers(&[1, 5, 0, 2, 6]));
        bytes
    }

    #[test]
    fn signatures_become_java_and_a_cut_file_gives_nothing() {
        let methods =
            [("pick", "<U::La/B;:La/C;>([[ILa/Map<-TT;*>.Entry<+TU;>;)La/Map$Key;"), ("no-name", "()V")];
        let bytes = class_file("a/Box", "<T:La/A;>La/Base<TT;>;La/Open;", &methods);
        let expected = "package a;\n\npublic class Box<T extends a.A> extends a.Base<T> implements a.Open {\n    \
            public <U extends a.B & a.C>a.Map.Key pick(int[][] arg0, a.Map<? super T, ?>.Entry<? extends U> arg1);\n}\n";
        assert_eq!(outline("a", "Box", &|_| Some(bytes.clone())).as_deref(), Some(expected));
        for length in 0..bytes.len() {
            assert_eq!(outline("a", "Box", &|_| Some(bytes[..length].to_vec())), None);
        }
    }
}
