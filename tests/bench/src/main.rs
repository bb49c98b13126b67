//! Measurements on the working folder: bare parsing and typing for `scale`, turns and a checkpoint
//! for `harness`, a program on a terminal for `screen`, and those of `plans`, `search`, `catalog` and `soak`.

mod catalog;
mod checkpoint;
mod comments;
mod plan;
mod recall;
mod screen;
mod server;
mod soak;
mod turns;
mod typing;

use std::fs;
use std::path::PathBuf;

use rayon::prelude::*;
use tree_sitter::{Language, Parser};

const USAGE: &str = "usage: purlin-bench parse | type PURLIN | turns PURLIN KIND | checkpoint | converse MESSAGES \
    | screen WHAT READY-TEXT COMMAND... | recall COPY | catalog SKILLS | request PURLIN TASK \
    | plan PURLIN NODES MODE | soak PURLIN OPERATIONS";

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The same as Purlin's, since it makes tree-sitter faster too.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<()> {
    let words: Vec<_> = std::env::args().skip(1).collect();
    match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["parse"] => parse_all(),
        ["type", purlin] => typing::measure(purlin),
        ["checkpoint"] => checkpoint::measure(),
        ["turns", purlin, kind] => turns::measure(purlin, kind),
        ["request", purlin, task] => turns::print_first_request(purlin, task),
        ["plan", purlin, nodes, mode] => plan::run(purlin, nodes.parse()?, mode),
        ["converse", messages] => screen::store_conversation(messages.parse()?),
        ["screen", what, ready, command @ ..] => screen::measure(what, ready, command),
        ["recall", copy] => recall::measure(copy.as_ref()),
        ["catalog", skills] => catalog::measure(skills.parse()?),
        ["soak", purlin, operations] => soak::measure(purlin, operations.parse()?),
        _ => Err(USAGE.into()),
    }
}

fn sources() -> Result<Vec<(PathBuf, Language)>> {
    let mut sources = Vec::new();
    // Purlin takes a `vendor` folder for outside code, and does not index it.
    let mut walk = ignore::WalkBuilder::new(std::env::current_dir()?);
    for entry in walk.require_git(false).parents(false).filter_entry(|it| it.file_name() != "vendor").build()
    {
        let path = entry?.into_path();
        match path.extension().and_then(|it| it.to_str()).filter(|_| path.is_file()) {
            Some("c") => sources.push((path, tree_sitter_c::LANGUAGE.into())),
            Some("cc" | "h") => sources.push((path, tree_sitter_cpp::LANGUAGE.into())),
            Some("cs") => sources.push((path, tree_sitter_c_sharp::LANGUAGE.into())),
            Some("php") => sources.push((path, tree_sitter_php::LANGUAGE_PHP.into())),
            Some("go") => sources.push((path, tree_sitter_go::LANGUAGE.into())),
            Some("ts") => sources.push((path, tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into())),
            _ => {}
        }
    }
    sources.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(sources)
}

/// Reads and parses every file on all cores, and keeps nothing.
fn parse_all() -> Result<()> {
    let parse = |parser: &mut Parser, (path, language): &(PathBuf, Language)| {
        parser.set_language(language)?;
        parser.parse(fs::read(path)?, None).map(drop).ok_or_else(|| "no tree".into())
    };
    sources()?.par_iter().with_max_len(1).try_for_each_init(Parser::new, parse)
}
