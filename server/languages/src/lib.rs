//! The languages that the graph knows, a folder each.
//!
//! A language lowers files, models its projects and settles what the binder cannot. It never runs a
//! build tool and never downloads anything.

mod c;
mod cache;
mod commands;
mod csharp;
mod fit;
mod generic_names;
mod go;
mod java;
mod paths;
mod php;
mod python;
mod rust;
mod syntax;
mod typescript;
mod xml;

use std::sync::Arc;

use purlin_graph::Language;

pub fn all() -> Vec<Arc<dyn Language>> {
    vec![
        Arc::new(csharp::CSharp),
        Arc::new(go::Go),
        Arc::new(java::Java),
        Arc::new(python::Python),
        Arc::new(typescript::TypeScript),
        Arc::new(rust::Rust),
        Arc::new(c::C),
        Arc::new(php::Php),
    ]
}
