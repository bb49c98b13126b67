//! Our own descriptions of Go's predeclared names and, for machines without Go, of the parts of the
//! standard library that carry a project's types or that projects implement.

use purlin_graph::{SourceFile, Sources};

macro_rules! stub {
    ($sources:expr, $name:literal) => {
        $sources.stub(concat!("go/", $name, ".go"), include_str!(concat!("stubs/", $name, ".go")))
    };
}

pub fn builtin(sources: &Sources) -> Option<&SourceFile> {
    stub!(sources, "builtin")
}

/// The methods that libraries look for at run time, as one interface for each library.
pub fn run_time(sources: &Sources) -> Option<&SourceFile> {
    stub!(sources, "runtime")
}

pub fn package<'g>(sources: &'g Sources, path: &str) -> Option<&'g SourceFile> {
    match path {
        "C" => stub!(sources, "c"),
        "container/heap" => stub!(sources, "heap"),
        "context" => stub!(sources, "context"),
        "errors" => stub!(sources, "errors"),
        "fmt" => stub!(sources, "fmt"),
        "io" => stub!(sources, "io"),
        "iter" => stub!(sources, "iter"),
        "maps" => stub!(sources, "maps"),
        "net/http" => stub!(sources, "http"),
        "slices" => stub!(sources, "slices"),
        "sort" => stub!(sources, "sort"),
        "sync" => stub!(sources, "sync"),
        "sync/atomic" => stub!(sources, "atomic"),
        "testing" => stub!(sources, "testing"),
        _ => None,
    }
}
