//! Our own descriptions of the classes and functions of PHP that carry a project's types or that projects
//! implement, and the names of the others.
//!
//! An interface, or a class marked `@complete`, lists all that is inherited from it. Any other may have more.

use purlin_graph::facts::Namespaces;
use purlin_graph::{SourceFile, Sources};

use super::vocabulary::*;

const CLASS_STUBS: &str = include_str!("stubs/classes.php");
const FUNCTION_STUBS: &str = include_str!("stubs/functions.php");

pub fn file(sources: &Sources, is_class: bool) -> Option<&SourceFile> {
    match is_class {
        true => sources.stub("php/classes.php", CLASS_STUBS),
        false => sources.stub("php/functions.php", FUNCTION_STUBS),
    }
}

/// Whether PHP 8.2, with the extensions that cannot be left out of it, has a global of this name.
pub fn is_built_in(name: &str, namespaces: Namespaces) -> bool {
    match namespaces {
        CLASSES => lists(include_str!("stubs/class_names.txt"), name),
        FUNCTIONS => lists(include_str!("stubs/function_names.txt"), name),
        _ => name.starts_with("PHP_"),
    }
}

#[cfg(test)]
#[allow(clippy::unwrap_used)]
mod tests {
    use super::*;

    #[test]
    fn every_stub_parses() {
        for text in [CLASS_STUBS, FUNCTION_STUBS] {
            assert!(!crate::php::lower::parse(text).unwrap().root_node().has_error());
        }
    }
}
