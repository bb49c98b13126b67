//! Our own descriptions of the parts of the standard library that carry a project's types. The real
//! ones are written in C or have no annotations, so these come first even where Python is installed.

use purlin_graph::{SourceFile, Sources};

macro_rules! stub {
    ($sources:expr, $name:literal) => {
        $sources.stub(concat!("python/", $name, ".pyi"), include_str!(concat!("stubs/", $name, ".pyi")))
    };
}

/// The standard modules that are written in C. Every Python has them, but none has their source.
const COMPILED: &str = "_thread array atexit binascii cmath errno faulthandler fcntl gc grp marshal math mmap \
    msvcrt posix pwd readline resource select sys syslog termios time unicodedata winreg zlib";

pub fn module<'g>(sources: &'g Sources, name: &str) -> Option<&'g SourceFile> {
    match name {
        "__future__" => stub!(sources, "__future__"),
        "abc" => stub!(sources, "abc"),
        "asyncio" => stub!(sources, "asyncio"),
        "builtins" => stub!(sources, "builtins"),
        "collections" => stub!(sources, "collections"),
        "contextlib" => stub!(sources, "contextlib"),
        "contextvars" => stub!(sources, "contextvars"),
        "copy" => stub!(sources, "copy"),
        "dataclasses" => stub!(sources, "dataclasses"),
        "enum" => stub!(sources, "enum"),
        "functools" => stub!(sources, "functools"),
        "itertools" => stub!(sources, "itertools"),
        "queue" => stub!(sources, "queue"),
        "re" => stub!(sources, "re"),
        "typing" | "typing_extensions" | "collections.abc" => stub!(sources, "typing"),
        "weakref" => stub!(sources, "weakref"),
        _ if COMPILED.split_whitespace().any(|module| module == name) => stub!(sources, "compiled"),
        _ => None,
    }
}
