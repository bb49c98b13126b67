//! Our own descriptions of the parts of .NET that carry a project's types or that projects implement,
//! for machines without an SDK. One file holds a namespace.
//!
//! An interface, and a class marked `[Complete]`, lists all that a type inherits from it. Any other may have more.

use purlin_graph::{SourceFile, Sources};

macro_rules! stubs {
    ($($namespace:literal => $name:literal),* $(,)?) => {
        const STUBS: &[(&str, &str, &str)] =
            &[$(($namespace, concat!("csharp/", $name, ".cs"), include_str!(concat!("stubs/", $name, ".cs")))),*];
    };
}

stubs! {
    "System" => "system",
    "System.Collections" => "collections",
    "System.Collections.Concurrent" => "concurrent",
    "System.Collections.Generic" => "generic",
    "System.Collections.Immutable" => "immutable",
    "System.Collections.ObjectModel" => "object_model",
    "System.Linq" => "linq",
    "System.Linq.Expressions" => "expressions",
    "System.Threading.Tasks" => "tasks",
}

pub fn namespace<'g>(sources: &'g Sources, namespace: &str) -> Option<&'g SourceFile> {
    STUBS.iter().find(|it| it.0 == namespace).and_then(|(_, name, text)| sources.stub(name, text))
}

pub fn has_namespace(namespace: &str) -> bool {
    STUBS
        .iter()
        .any(|it| it.0.strip_prefix(namespace).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
}

#[cfg(test)]
mod tests {
    use crate::csharp::directives::Parsed;

    #[test]
    fn every_stub_parses() {
        for (_, name, text) in super::STUBS {
            assert!(Parsed::new(text).is_ok_and(|it| !it.main.root_node().has_error()), "{name}");
        }
    }
}
