//! Our own descriptions of the parts of the JDK that carry a project's types or that projects
//! implement, for machines without its sources. One file holds a whole package.
//!
//! A class marked `@Complete` lists all that a subclass inherits from it. Any other may have more.

use purlin_graph::{SourceFile, Sources};

macro_rules! stub {
    ($sources:expr, $name:literal) => {
        $sources.stub(concat!("java/", $name, ".java"), include_str!(concat!("stubs/", $name, ".java")))
    };
}

pub fn package<'g>(sources: &'g Sources, package: &str) -> Option<&'g SourceFile> {
    match package {
        "java.io" => stub!(sources, "io"),
        "java.lang" => stub!(sources, "lang"),
        "java.util" => stub!(sources, "util"),
        "java.util.concurrent" => stub!(sources, "concurrent"),
        "java.util.concurrent.atomic" => stub!(sources, "atomic"),
        "java.util.function" => stub!(sources, "function"),
        "java.util.stream" => stub!(sources, "stream"),
        _ => None,
    }
}

#[cfg(test)]
#[allow(clippy::unwrap_used)]
mod tests {
    use crate::syntax;

    #[test]
    fn every_stub_parses() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/java/stubs");
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let text = std::fs::read_to_string(&path).unwrap();
            let tree = syntax::parse(&tree_sitter_java::LANGUAGE.into(), &text, None).unwrap();
            assert!(!tree.root_node().has_error(), "{}", path.display());
        }
    }
}
