//! How often a function is among the first five results for its doc comment, once all comments are gone.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use purlin_text::Root;
use purlin_workspace::snapshot_of_disk;
use serde_json::Value;

use crate::Result;
use crate::comments::{Documented, strip};

const QUERIES: usize = 200;
const RESULTS: usize = 5;
/// As long as Purlin's longest chunk, so that ripgrep's results never cover less.
const WINDOW: u64 = 60;
/// What nobody would grep for.
const SMALL_WORDS: &str =
    "the and for that this with from are was will not its into which when given returns return has all any";

#[rustfmt::skip]
const CODE_EXTENSIONS: &[&str] = &[
    "c", "c++", "cc", "cjs", "cpp", "cs", "cxx", "go", "h", "h++", "hh", "hpp", "hxx", "inl", "ipp", "java",
    "js", "jsx", "mjs", "php", "phtml", "py", "rs", "tcc", "tpp", "ts", "tsx",
];

/// A file, and its first and last line.
type Place = (String, u64, u64);

/// Copies the working folder to `copy` without its comments, and prints one line of figures.
pub fn measure(copy: &Path) -> Result<()> {
    let (snapshot, languages, mut functions) =
        (snapshot_of_disk(Root::new(".")?), purlin_languages::all(), Vec::new());
    for path in snapshot.paths().iter().filter(|path| !path.as_str().contains("node_modules/")) {
        let (document, target) = (snapshot.read(path)?, copy.join(path.as_str()));
        let is_code = path.extension().is_some_and(|it| CODE_EXTENSIONS.contains(&it));
        let language = languages.iter().find(|it| is_code && it.role(path.as_str()).is_some());
        let tree = language.and_then(|it| it.parse(path.as_str().as_ref(), document.text()).ok());
        let (bytes, found) =
            tree.map_or((document.to_bytes(), Vec::new()), |tree| strip(document.text(), &tree));
        functions.extend(found.into_iter().map(|function| (path.to_string(), function)));
        fs::create_dir_all(target.parent().unwrap_or(copy))?;
        fs::write(target, bytes)?;
    }
    fastrand::Rng::with_seed(1).shuffle(&mut functions);
    functions.truncate(QUERIES);
    if functions.is_empty() {
        return Err("no function has a doc comment".into());
    }
    purlin(copy, "index")?;

    // For each program: the functions found, the files found, and the time.
    let mut tallies = [(0, 0, Duration::ZERO); 2];
    for (path, Documented { line, query }) in &functions {
        for (search, tally) in [purlin, ripgrep].into_iter().zip(&mut tallies) {
            let started = Instant::now();
            let (places, files) = search(copy, query)?;
            tally.2 += started.elapsed();
            tally.0 += u32::from(places.iter().any(|it| it.0 == *path && (it.1..=it.2).contains(line)));
            tally.1 += u32::from(files.contains(path));
        }
    }
    let ([ours, theirs], total) = (tallies, functions.len());
    let share = |found| f64::from(found) / total as f64;
    println!(
        "{total:7}  {:.2}  {:<13.2} {:.2}  {:<13.2} {:.1}",
        share(ours.0),
        share(theirs.0),
        share(ours.1),
        share(theirs.1),
        ours.2.div_duration_f64(theirs.2)
    );
    Ok(())
}

/// The first five places, and their files.
fn purlin(folder: &Path, query: &str) -> Result<(Vec<Place>, Vec<String>)> {
    let output = Command::new("purlin")
        .current_dir(folder)
        .args(["search", "--json", "--limit", &RESULTS.to_string(), "--", query])
        .output()?;
    let report: Value = serde_json::from_slice(&output.stdout)?;
    let results = report["results"]
        .as_array()
        .filter(|_| report["warnings"][0].is_null())
        .ok_or_else(|| report.to_string())?;
    let place =
        |it: &Value| Some((it["path"].as_str()?.to_owned(), it["line"].as_u64()?, it["endLine"].as_u64()?));
    let places: Vec<Place> = results.iter().filter_map(place).collect();
    Ok((places.clone(), places.into_iter().map(|place| place.0).collect()))
}

/// The five windows, and apart from them the five files, that have the most of the query's words.
fn ripgrep(folder: &Path, query: &str) -> Result<(Vec<Place>, Vec<String>)> {
    let query = query.to_lowercase();
    let words = query.split(|it: char| !it.is_alphanumeric() && it != '_');
    let words = words.filter(|word| word.len() > 2 && SMALL_WORDS.split(' ').all(|small| small != *word));
    let mut command = Command::new("rg");
    command.current_dir(folder).args([
        "--ignore-case",
        "--only-matching",
        "--line-number",
        "--null",
        "--fixed-strings",
    ]);
    // With no word at all it must still have a pattern.
    let output =
        command.args(words.chain([query.as_str()]).flat_map(|word| ["-e", word])).arg(".").output()?;
    let (mut windows, mut files) = (BTreeMap::<_, BTreeSet<_>>::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        let Some((path, (number, word))) =
            line.split_once('\0').and_then(|(path, rest)| Some((path, rest.split_once(':')?)))
        else {
            continue;
        };
        let (path, first) =
            (path.trim_start_matches("./").to_owned(), (number.parse::<u64>()? - 1) / WINDOW * WINDOW + 1);
        windows.entry((path.clone(), first, first + WINDOW - 1)).or_default().insert(word.to_lowercase());
        files.entry(path).or_default().insert(word.to_lowercase());
    }
    Ok((best(windows), best(files)))
}

fn best<Key>(words: BTreeMap<Key, BTreeSet<String>>) -> Vec<Key> {
    let mut all = Vec::from_iter(words);
    all.sort_by_key(|(_, words)| Reverse(words.len()));
    all.into_iter().take(RESULTS).map(|(key, _)| key).collect()
}
