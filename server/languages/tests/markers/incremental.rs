//! After any series of edits, a graph that followed them answers as a cold one does. The edits are
//! random, so they also show that broken code gets answers and no panic.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use purlin_graph::{Graph, Inclusion, Selector, word_offsets};
use purlin_text::{Document, RelPath, Snapshot};

use crate::case::{Case, Style};

const SEED: u64 = 7;
const SERIES_PER_CASE: u32 = 2;

#[derive(Clone, Copy, Debug)]
enum Action {
    DropLine,
    DropCharacters,
    /// Copies a line of one file into another.
    PasteLine,
    /// Adds a file, as a copy of one beside it.
    CopyFile,
    Revert,
}

fn steps() -> impl Strategy<Value = Vec<(Action, [Index; 4])>> {
    use Action::*;
    let action = proptest::sample::select(&[DropLine, DropCharacters, PasteLine, CopyFile, Revert][..]);
    proptest::collection::vec((action, any::<[Index; 4]>()), 1..5)
}

fn edited(
    snapshot: &Snapshot,
    action: Action,
    [file, place, other_file, other_place]: [Index; 4],
) -> Snapshot {
    let path = file.get(snapshot.paths()).clone();
    let mut text = snapshot.read(&path).unwrap().text().to_owned();
    let at = text.floor_char_boundary(place.index(text.len() + 1));
    let line_start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    match action {
        Action::DropLine => {
            drop(text.drain(line_start..text[at..].find('\n').map_or(text.len(), |end| at + end + 1)))
        }
        Action::DropCharacters => drop(text.drain(at..text.floor_char_boundary(at + 3))),
        Action::PasteLine => {
            let other = snapshot.read(other_file.get(snapshot.paths())).unwrap();
            let line =
                other.line(other_place.index(other.line_count() as usize + 1) as u32).unwrap_or_default();
            text.insert_str(line_start, &format!("{line}\n"));
        }
        Action::CopyFile => {
            let copy = RelPath::new(&format!("./{}/copy{}", path.directory(), path.file_name()));
            return snapshot.with_overlay(copy, Document::new(text));
        }
        Action::Revert => return snapshot.without_overlay(&path),
    }
    snapshot.with_overlay(path, Document::new(text))
}

/// A plan for the first token that spells `name` in each of the first few files.
fn answers(graph: &Graph, name: &str) -> Vec<String> {
    let plan = |path: &RelPath, offset| {
        let target = graph.find(&Selector::Offset { path: path.clone(), offset })?;
        graph.rename(&target, "Renamed", &Inclusion::default())
    };
    let in_file = |path| {
        let document = graph.snapshot().read(path).unwrap();
        word_offsets(document.text(), name)
            .take(1)
            .map(|offset| format!("{:#?}", plan(path, offset)))
            .collect::<Vec<_>>()
    };
    graph.snapshot().paths().iter().flat_map(in_file).take(3).collect()
}

#[test]
fn an_incremental_graph_answers_as_a_cold_one() {
    for (path, number) in crate::case_files().into_iter().zip(0..) {
        let case = Case::read(&path, Style::Plain);
        let marker = case.markers.iter().find(|it| case.snapshot.contains(&RelPath::new(&it.path))).unwrap();
        let document = case.snapshot.read(&RelPath::new(&marker.path)).unwrap();
        let mut words = document.text()[marker.offset..].split(|it: char| !it.is_alphanumeric() && it != '_');
        let name = words.find(|word| !word.is_empty()).unwrap();

        let rng_seed = RngSeed::Fixed(SEED + number);
        let config =
            Config { cases: SERIES_PER_CASE, rng_seed, failure_persistence: None, ..Config::default() };
        let outcome = TestRunner::new(config).run(&steps(), |steps| {
            let mut graph = case.cold_graph(&case.snapshot);
            graph.call_graph().unwrap();
            for (action, choices) in steps {
                graph = graph.advance(edited(graph.snapshot(), action, choices));
                prop_assert_eq!(answers(&graph, name), answers(&case.cold_graph(graph.snapshot()), name));
            }
            Ok(())
        });
        outcome.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    }
}
