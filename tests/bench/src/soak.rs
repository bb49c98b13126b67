//! A long, seeded day in an editor, in a project that stays the same size while its names and files turn over.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::Result;
use crate::server::Server;

const SAMPLES: usize = 20;
const FILES: usize = 100;
const OPEN_FILES: usize = 8;
const PASSING_FILES: usize = 10;

struct Day {
    server: Server,
    root: PathBuf,
    random: Rng,
    /// The version of each open file, by its number.
    open: BTreeMap<usize, u32>,
    /// The folders that have been made and not yet deleted, the oldest first.
    passing: VecDeque<PathBuf>,
    /// The name of the function that is renamed on disk.
    name: String,
}

/// Prints a line for each sample: the operations so far, resident kibibytes, descriptors, threads, and the
/// kibibytes of the cache.
pub fn measure(purlin: &str, operations: usize) -> Result<()> {
    let root = std::env::current_dir()?;
    let cache = PathBuf::from(std::env::var("PURLIN_HOME")?).join("cache");
    fs::write("go.mod", "module soak\n")?;
    fs::write("renamed.go", "package soak\nfunc Name0() {}\n")?;
    fs::write("user.go", "package soak\nfunc user() { Name0() }\n")?;
    (0..FILES).try_for_each(|file| fs::write(format!("f{file}.go"), source(file)))?;
    let (server, random, name) = (Server::start(purlin)?, Rng::with_seed(1), "Name0".to_owned());
    let mut day = Day { server, root, random, open: BTreeMap::new(), passing: VecDeque::new(), name };
    for step in 1..=operations {
        day.act(step)?;
        if step % (operations / SAMPLES) == 0 {
            let server = &day.server;
            let (memory, threads) = (server.status("VmRSS")?, server.status("Threads")?);
            println!("{step} {memory} {} {threads} {}", server.descriptors()?, bytes_under(&cache) >> 10);
        }
    }
    day.server.stop()
}

/// Its second line is a variable, whose name is typed over.
fn source(file: usize) -> String {
    let next = (file + 1) % FILES;
    let methods =
        (0..10).map(|it| format!("func (t T{file}) M{it}(n int) int {{ return t.next.M{it}(n) + {it} }}\n"));
    format!(
        "package soak\nvar v{file} = 0\ntype T{file} struct{{ next *T{next} }}\n{}",
        methods.collect::<String>()
    )
}

fn bytes_under(folder: &Path) -> u64 {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    // A log comes and goes, up to a fixed size.
    let databases = entries.filter(|entry| entry.path().extension().is_some_and(|it| it == "sqlite"));
    databases.filter_map(|entry| entry.metadata().ok()).map(|it| it.len()).sum()
}

impl Day {
    fn act(&mut self, step: usize) -> Result<()> {
        let file = self.random.usize(..FILES);
        let symbol = format!("T{file}.M{}", self.random.usize(..10));
        match self.random.usize(..1000) {
            0..500 => self.type_in(file, step),
            500..560 => self.open_or_close(file),
            560..600 => self.turn_files_over(step),
            600..700 => self.expect(
                "purlin/renamePlan",
                json!({"symbol": symbol, "newName": format!("N{step}")}),
                "sites",
            ),
            700..800 => self.expect("purlin/impact", json!({"symbol": symbol, "depth": 2}), "sites"),
            800..880 => self.expect("purlin/callers", json!({"symbol": symbol}), "sites"),
            880..960 => self.expect("purlin/symbols", json!({"query": symbol}), "symbols"),
            960..990 => {
                self.expect("purlin/search", json!({"query": format!("T{file} next {step}")}), "results")
            }
            990..995 => self.expect("purlin/deadCode", json!({}), "symbols"),
            _ => {
                let old = std::mem::replace(&mut self.name, format!("Name{step}"));
                self.expect("purlin/rename", json!({"symbol": old, "newName": self.name}), "changedFiles")
            }
        }
    }

    /// A server that answers nothing would hold nothing.
    fn expect(&mut self, method: &str, params: Value, list: &str) -> Result<()> {
        let answer = self.server.ask(method, params)?;
        answer[list].get(0).map(drop).ok_or_else(|| format!("{method} gave no {list}: {answer}").into())
    }

    fn uri(&self, file: usize) -> String {
        format!("file://{}/f{file}.go", self.root.display())
    }

    fn open_or_close(&mut self, file: usize) -> Result<()> {
        let full = self.open.keys().nth(file % OPEN_FILES).filter(|_| self.open.len() == OPEN_FILES);
        if let Some(closed) = self.open.contains_key(&file).then_some(file).or(full.copied()) {
            self.open.remove(&closed);
            return self
                .server
                .tell("textDocument/didClose", json!({"textDocument": {"uri": self.uri(closed)}}));
        }
        self.open.insert(file, 0);
        let document = json!({"uri": self.uri(file), "languageId": "go", "version": 0, "text": source(file)});
        self.server.tell("textDocument/didOpen", json!({"textDocument": document}))
    }

    fn type_in(&mut self, choice: usize, step: usize) -> Result<()> {
        let count = self.open.len().max(1);
        let Some((&file, version)) = self.open.iter_mut().nth(choice % count) else {
            return self.open_or_close(choice);
        };
        *version += 1;
        let version = *version;
        let line = json!({"start": {"line": 1, "character": 0}, "end": {"line": 2, "character": 0}});
        let changes =
            json!([{"range": line, "text": format!("var aNameThatNobodyHasTypedBefore{step} = 0\n")}]);
        let document = json!({"uri": self.uri(file), "version": version});
        self.server
            .tell("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}))
    }

    fn turn_files_over(&mut self, step: usize) -> Result<()> {
        let folder = self.root.join(format!("p{step}"));
        fs::create_dir(&folder)?;
        fs::write(folder.join("p.go"), format!("package p{step}\nfunc Passing{step}() {{}}\n"))?;
        self.passing.push_back(folder);
        let gone = (self.passing.len() > PASSING_FILES).then(|| self.passing.pop_front()).flatten();
        Ok(gone.map_or(Ok(()), fs::remove_dir_all)?)
    }
}
