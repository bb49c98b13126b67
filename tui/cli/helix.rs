//! `purlin helix`: the user's Helix settings with Purlin's added. Nothing of theirs is changed or taken away.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use purlin_host::Environment;
use purlin_protocol::failure::{Failure, usage};
use serde::Serialize;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike, Value};

use crate::console::Console;
use crate::ending::Exit;
use crate::records;

const FILES: [(&str, &str); 2] = [
    ("languages.toml", include_str!("../../editors/helix/languages.toml")),
    ("config.toml", include_str!("../../editors/helix/config.toml")),
];
const SERVERS: &str = "language-servers";

#[derive(Serialize)]
struct Report {
    files: Vec<File>,
    written: bool,
}

#[derive(Serialize)]
struct File {
    path: PathBuf,
    text: String,
    changed: bool,
}

pub fn set_up(write: bool, environment: &Environment, console: &Console) -> Result<Exit, Failure> {
    let folder =
        folder(environment).ok_or_else(|| usage("cannot tell where Helix's settings are: set HOME"))?;
    let mut files = Vec::new();
    for (name, ours) in FILES {
        let path = folder.join(name);
        let mut kept = Vec::new();
        let file =
            merged(&path, ours, &mut kept).map_err(|error| usage(format!("{}: {error}", path.display())))?;
        for key in kept.iter().filter(|key| key.starts_with("keys.")) {
            console
                .warn(&format!("you have bound {key} already, so what Purlin would put there is left out"));
        }
        files.push(file);
    }
    let mut text = String::new();
    for file in &files {
        let path = file.path.display();
        text += &match (write, file.changed) {
            (false, _) => format!("# ==> {path} <==\n\n{}\n", file.text),
            (true, false) => format!("{path} has Purlin already.\n"),
            (true, true) => save(file).map_err(|error| usage(format!("cannot write {path}: {error}")))?,
        };
    }
    text += if write {
        "Restart Helix. Purlin is in the code action menu, and its keys are under Space i."
    } else {
        "# Each is the whole file. `purlin helix --write` saves both."
    };
    Ok(records::show(&Report { files, written: write }, &text, None, console))
}

fn folder(environment: &Environment) -> Option<PathBuf> {
    let variable = |name| environment.get(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let settings = if cfg!(windows) {
        variable("APPDATA")
    } else {
        variable("XDG_CONFIG_HOME").or_else(|| Some(variable("HOME")?.join(".config")))
    };
    Some(settings?.join("helix"))
}

/// `kept` gets the keys where the user's value is not ours.
fn merged(path: &Path, ours: &str, kept: &mut Vec<String>) -> Result<File, Box<dyn std::error::Error>> {
    let old = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        text => text?,
    };
    let mut theirs: DocumentMut = old.parse()?;
    let before = theirs.to_string();
    add(theirs.as_table_mut(), ours.parse::<DocumentMut>()?.as_table(), "", kept)?;
    let text = theirs.to_string().trim_start().to_owned();
    let changed = text != before.trim_start();
    let ending = if old.contains("\r\n") { "\r\n" } else { "\n" };
    Ok(File { path: path.to_owned(), changed, text: text.lines().flat_map(|line| [line, ending]).collect() })
}

fn add(theirs: &mut dyn TableLike, ours: &Table, prefix: &str, kept: &mut Vec<String>) -> Result<(), String> {
    for (key, item) in ours {
        let name = format!("{prefix}{key}");
        match (theirs.get_mut(key), item) {
            (None, _) => _ = theirs.insert(key, unplaced(item)),
            (Some(own), Item::ArrayOfTables(languages)) => {
                languages.iter().try_for_each(|language| add_language(own, language))?;
            }
            (Some(own), _) => match (own.as_table_like_mut(), item) {
                (Some(own), Item::Table(table)) => add(own, table, &format!("{name}."), kept)?,
                _ => kept.extend((item.is_table() || own.as_str() != item.as_str()).then_some(name)),
            },
        }
    }
    Ok(())
}

/// Helix takes a language's list of servers in place of its own, so ours has Helix's too.
fn add_language(theirs: &mut Item, ours: &Table) -> Result<(), String> {
    let is_it = |own: &Item| own.get("name").and_then(Item::as_str) == ours["name"].as_str();
    let entries = (0..).map_while(|index: usize| theirs.get(index)).enumerate().filter(|(_, own)| is_it(own));
    // Of several entries for a language, Helix takes the last that lists servers.
    let index = entries.max_by_key(|(_, own)| own.get(SERVERS).is_some()).map(|(index, _)| index);
    let Some(own) = index.and_then(|index| theirs.get_mut(index)?.as_table_like_mut()) else {
        match theirs {
            Item::ArrayOfTables(list) => list.push(unplaced_table(ours)),
            Item::Value(Value::Array(list)) => list.push(ours.clone().into_inline_table()),
            _ => return Err("`language` is not a list of tables".to_owned()),
        }
        return Ok(());
    };
    let servers = own.entry(SERVERS).or_insert(ours[SERVERS].clone());
    let servers =
        servers.as_array_mut().ok_or_else(|| format!("write `{SERVERS}` as a list: [\"one\", \"two\"]"))?;
    let is_purlin = |server: &Value| {
        server.as_inline_table().and_then(|it| it.get("name")).unwrap_or(server).as_str() == Some("purlin")
    };
    if !servers.iter().any(is_purlin) {
        servers.push("purlin");
    }
    Ok(())
}

/// A copy that forgets its place in our file, or it would be printed among the user's tables.
fn unplaced(item: &Item) -> Item {
    match item {
        Item::Table(table) => unplaced_table(table).into(),
        Item::ArrayOfTables(tables) => ArrayOfTables::from_iter(tables.iter().map(unplaced_table)).into(),
        value => value.clone(),
    }
}

fn unplaced_table(table: &Table) -> Table {
    let mut copy = Table::from_iter(table.iter().map(|(key, item)| (key, unplaced(item))));
    copy.set_implicit(table.is_implicit());
    let comment = table.decor().prefix().and_then(|it| it.as_str()).unwrap_or_default();
    copy.decor_mut().set_prefix(format!("\n{}", comment.trim_start()));
    copy
}

/// Through any link, since settings are often kept in a repository of their own.
fn save(File { path, text, .. }: &File) -> std::io::Result<String> {
    let mut said = format!("Wrote {}.", path.display());
    let copy = path.with_extension("toml.before-purlin");
    if path.exists() && !copy.exists() {
        fs::copy(path, &copy)?;
        said += &format!(" The old one is {}.", copy.display());
    }
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, text)?;
    Ok(said + "\n")
}
