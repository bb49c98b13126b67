//! The time from a keystroke to a fresh rename plan, for a seeded sample of functions and methods.

use std::fs;
use std::time::Instant;

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::server::Server;
use crate::{Result, sources};

const SYMBOLS: usize = 41;
const KEYSTROKES: usize = 20;
/// A slow symbol gets fewer keystrokes, and the slowest of them then counts.
const PATIENCE_MICROSECONDS: u128 = 1_000_000;
/// LSP's `SymbolKind`s for a method and a function.
const CALLABLE: [u64; 2] = [6, 12];

/// Prints a line for each symbol: the 95th percentile in microseconds, the server's peak in kibibytes,
/// the number of sites, the name and the place.
pub fn measure(purlin: &str) -> Result<()> {
    let mut server = Server::start(purlin)?;
    server.ask("purlin/index", json!({}))?;
    let root = std::env::current_dir()?;
    let mut files = sources()?;
    files.sort_by_cached_key(|(path, _)| {
        xxh3_64(path.strip_prefix(&root).unwrap_or(path).as_os_str().as_encoded_bytes())
    });
    let mut measured = 0;
    for (path, _) in files {
        // An editor would send such a file in another encoding than it has on the disk.
        let Ok(text) = String::from_utf8(fs::read(&path)?) else { continue };
        let uri = format!("file://{}", path.display());
        let document = json!({"textDocument": {"uri": uri}});
        let symbols = server.ask("textDocument/documentSymbol", document.clone())?;
        let is_callable = |it: &&Value| it["kind"].as_u64().is_some_and(|kind| CALLABLE.contains(&kind));
        let callables = symbols.as_array().into_iter().flatten().filter(is_callable);
        let Some(symbol) = callables.min_by_key(|it| xxh3_64(it["name"].to_string().as_bytes())) else {
            continue;
        };

        let opened = json!({"uri": uri, "languageId": "", "version": 0, "text": text});
        server.tell("textDocument/didOpen", json!({"textDocument": opened}))?;
        let (time, sites) = type_in(&mut server, &uri, &text, symbol)?;
        server.tell("textDocument/didClose", document)?;
        let start = &symbol["location"]["range"]["start"];
        let [line, column] = ["line", "character"].map(|it| start[it].as_u64().unwrap_or(0) + 1);
        let (peak, name) = (server.peak_kibibytes()?, symbol["name"].as_str().unwrap_or_default());
        println!("{time} {peak} {sites} {name} {}:{line}:{column}", path.strip_prefix(&root)?.display());
        measured += 1;
        if measured == SYMBOLS {
            return server.stop();
        }
    }
    Err("too few files have a function".into())
}

/// Types spaces at the end of the symbol's own line, which moves everything after it.
fn type_in(server: &mut Server, uri: &str, text: &str, symbol: &Value) -> Result<(u128, usize)> {
    let start = &symbol["location"]["range"]["start"];
    let line = text.lines().nth(start["line"].as_u64().ok_or("no line")? as usize).ok_or("no such line")?;
    let name = symbol["name"].as_str().and_then(|it| it.rsplit('.').next()).ok_or("no name")?;
    let end = json!({"line": start["line"], "character": line.encode_utf16().count()});
    let plan = json!({"textDocument": {"uri": uri}, "position": start, "newName": format!("{name}907")});
    let sites = server.ask("purlin/renamePlan", plan.clone())?["sites"].as_array().ok_or("no sites")?.len();
    let mut times = Vec::new();
    for version in 1..=KEYSTROKES {
        let change = json!({"range": {"start": end, "end": end}, "text": " "});
        let began = Instant::now();
        server.tell(
            "textDocument/didChange",
            json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]}),
        )?;
        server.ask("purlin/renamePlan", plan.clone())?;
        times.push(began.elapsed().as_micros());
        if times.iter().sum::<u128>() > PATIENCE_MICROSECONDS {
            break;
        }
    }
    times.sort_unstable();
    Ok((times[(times.len() * 95).div_ceil(100) - 1], sites))
}
