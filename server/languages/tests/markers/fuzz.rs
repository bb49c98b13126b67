//! Damaged copies of the marker files are lowered and asked about. Whatever they hold, nothing panics,
//! every range lies in its file and between characters, and no identifier is lost.
//!
//! `PURLIN_FUZZ_CASES` is the number of copies of each file, and `PURLIN_FUZZ_SEED` gives other ones.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};
use purlin_graph::facts::{DeclarationFact, ExpressionFact, Fact, OccurrenceFact, Span};
use purlin_graph::{
    Base, BaseChange, Depth, FileRole, Graph, Inclusion, Language, ParameterChange, Place, References,
    Selector, word_offsets,
};
use purlin_text::{Document, RelPath};

use crate::case::{Case, Style};
use crate::mutation::{mutated, mutations};

/// The kinds of manifest that no marker file has, each with the folder of the cases that it is put beside.
const OTHER_MANIFESTS: [(&str, &str, &str); 7] = [
    ("c", "compile_flags.txt", "-Iinclude\n-isystem\nother/include\n-DLEVEL=2\n"),
    ("c", "CMakeLists.txt", "project(app C)\nenable_testing()\ninclude_directories(include ${ROOT}/src)\n"),
    ("c", "Makefile", "CFLAGS += -Iinclude\ntest: all\n\t./run\n"),
    ("csharp", "App.sln", "Project(\"{FAE04EC0}\") = \"App\", \"App\\App.csproj\", \"{1}\"\nEndProject\n"),
    ("go", "vendor/modules.txt", "# x.y/z v1.2.0\n## explicit; go 1.21\nx.y/z\n"),
    (
        "java",
        "gradle/libs.versions.toml",
        "[versions]\nv = \"1\"\n[libraries]\na = { module = \"g:a\", version.ref = \"v\" }\nb = \"g:b:2\"\n",
    ),
    ("php", "composer.lock", r#"{"packages": [{"name": "a/b", "autoload": {"psr-4": {"A\\": "src/"}}}]}"#),
];

fn setting(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |it| it.parse().unwrap())
}

/// Runs `check` on damaged copies of one of `files`, and describes the simplest that fails.
fn fuzz(
    (case, number): (&Path, u64),
    files: &[(RelPath, String)],
    copies: u64,
    check: impl Fn(&RelPath, Document, Index),
) -> Option<String> {
    let config = Config {
        cases: setting("PURLIN_FUZZ_CASES", copies) as u32,
        rng_seed: RngSeed::Fixed((setting("PURLIN_FUZZ_SEED", 1) << 16) + number),
        failure_persistence: None,
        max_shrink_iters: 24,
        ..Config::default()
    };
    let copy = (0..files.len(), mutations(), any::<Index>());
    let outcome = TestRunner::new(config).run(&copy, |(file, mutations, choice)| {
        let (path, text) = &files[file];
        check(path, Document::from_bytes(mutated(text, &mutations)), choice);
        Ok(())
    });
    match outcome.err()? {
        TestError::Fail(reason, (file, mutations, _)) => {
            let (path, text) = &files[file];
            let damaged = Document::from_bytes(mutated(text, &mutations));
            Some(format!("{}: {reason}\n-- {path} --\n{}", case.display(), damaged.text()))
        }
        TestError::Abort(reason) => Some(reason.to_string()),
    }
}

/// `find` is given each case, with its path and a number of its own.
fn require_no_finds(find: impl Fn((&Path, u64), &Case) -> Option<String>) {
    let in_case =
        |(path, number): (std::path::PathBuf, u64)| find((&path, number), &Case::read(&path, Style::Plain));
    let finds: Vec<_> = crate::case_files().into_iter().zip(0..).filter_map(in_case).collect();
    assert!(finds.is_empty(), "\n{}\n", finds.join("\n"));
}

fn files_with_role(case: &Case, role: FileRole) -> Vec<(RelPath, String)> {
    let graph = case.cold_graph(&case.snapshot);
    let paths = case.snapshot.paths().iter().filter(|path| graph.role(path) == Some(role));
    paths.map(|path| (path.clone(), case.snapshot.read(path).unwrap().text().to_owned())).collect()
}

/// Every identifier that the grammar finds.
fn identifiers(language: &dyn Language, path: &Path, text: &str) -> Vec<Span> {
    let tree = language.parse(path, text).unwrap();
    let (mut pending, mut found) = (vec![tree.root_node()], Vec::new());
    while let Some(node) = pending.pop() {
        pending.extend(node.children(&mut node.walk()));
        let is_identifier = (node.kind().ends_with("identifier") && node.kind() != "blank_identifier")
            || node.kind() == "name";
        found.extend(
            Some(Span::from(node)).filter(|it| is_identifier && node.child_count() == 0 && !it.is_empty()),
        );
    }
    found
}

fn language_of(path: &RelPath) -> std::sync::Arc<dyn Language> {
    purlin_languages::all().into_iter().find(|it| it.role(path.as_str()).is_some()).unwrap()
}

fn check_facts(path: &RelPath, text: &str) {
    let (language, path) = (language_of(path), Path::new(path.as_str()));
    language.skim(text);
    language.headnotes(text);
    for depth in [Depth::Outline, Depth::Whole] {
        let facts = language.lower(path, text, depth).unwrap();
        let tokens: Vec<_> = OccurrenceFact::table(&facts).iter().map(|it| it.span).collect();
        let extents = DeclarationFact::table(&facts).iter().map(|it| ("declaration", it.extent));
        let expressions = ExpressionFact::table(&facts).iter().map(|it| ("expression", it.span));
        for (fact, span) in tokens.iter().map(|it| ("occurrence", *it)).chain(extents).chain(expressions) {
            assert!(text.get(span.range()).is_some(), "{fact} at {span:?} is no range of the text");
        }
        // The C grammar is shown a respelled copy, so its tree is no witness. The questions below cover C.
        let is_witnessed = depth == Depth::Whole && language.name() != "C/C++";
        for identifier in identifiers(&*language, path, text).into_iter().filter(|_| is_witnessed) {
            let is_kept = tokens.iter().any(|it| it.start < identifier.end && identifier.start < it.end);
            let before = &text[..identifier.start as usize];
            // A macro's variable names nothing in the code.
            let is_dismissed = language.name() == "Rust" && before.ends_with('$');
            assert!(is_kept || is_dismissed, "`{}` at {identifier:?} is lost", &text[identifier.range()]);
        }
    }
}

fn check_places<'p>(graph: &Graph, places: impl IntoIterator<Item = &'p Place>) {
    for place in places {
        if let Some(path) = place.origin.in_project() {
            let document = graph.snapshot().read(path).unwrap();
            assert!(document.text().get(place.range()).is_some(), "{place:?} is no range of the text");
        }
    }
}

/// Each identifier that spells the name in the symbol's own file has a verdict, or is a mention.
fn check_references(graph: &Graph, references: &References) {
    let References { symbol, sites, excluded, mentions, .. } = references;
    let places: Vec<_> =
        sites.iter().map(|it| &it.place).chain(excluded).chain(mentions.iter().map(|it| &it.place)).collect();
    check_places(graph, places.iter().copied());
    let Some(path) = symbol.place.origin.in_project() else { return };
    let document = graph.snapshot().read(path).unwrap();
    let (text, name) = (document.text(), symbol.name.rsplit('.').next().unwrap());
    // No one word names a test that a macro declares.
    if text[symbol.place.range()] != *name {
        return;
    }
    let identifiers = identifiers(&*language_of(path), Path::new(path.as_str()), text);
    for start in word_offsets(text, name).filter(|it| identifiers.contains(&(*it..it + name.len()).into())) {
        let is_listed =
            places.iter().any(|it| it.origin == symbol.place.origin && it.range().contains(&start));
        assert!(is_listed || text[..start].ends_with('$'), "`{name}` at {start} has no verdict");
    }
}

fn ask_about_a_symbol(graph: &Graph, path: &RelPath, choice: Index) {
    let symbols = graph.outline(path).unwrap();
    check_places(graph, symbols.iter().map(|it| &it.place));
    let Some(symbol) = symbols.get(choice.index(symbols.len().max(1))) else { return };
    let Ok(target) = graph.find(&Selector::Offset { path: path.clone(), offset: symbol.place.start }) else {
        return;
    };

    let plan = graph.rename(&target, "Renamed", &Inclusion { ambiguous: true, picked: Vec::new() }).unwrap();
    check_references(graph, &plan.references);
    check_places(graph, plan.conflicts.iter().map(|it| &it.place));
    if plan.conflicts.is_empty() {
        graph.snapshot().with_edits(&plan.edits).unwrap();
    }

    let parameter = match language_of(path).name() {
        "Go" => "added int",
        "Rust" | "Python" | "TypeScript and JavaScript" => "added: int",
        "PHP" => "int $added",
        _ => "int added",
    };
    let change = ParameterChange { add: vec![format!("{parameter}=0")], ..ParameterChange::default() };
    // It is refused for what is no function.
    if let Ok(plan) = graph.change_signature(&target, &change) {
        check_places(graph, plan.conflicts.iter().map(|it| &it.place));
        graph.snapshot().with_edits(&plan.edits).unwrap();
    }
    graph.missing_implementations(&target).ok();
}

fn check_queries(graph: &Graph, path: &RelPath, document: Document, choice: Index) {
    let before = graph.snapshot().read(path).ok().map(|it| (path.clone(), Document::clone(&it)));
    let graph = graph.advance(graph.snapshot().with_overlay(path.clone(), document));
    check_places(&graph, graph.dead_code().unwrap().dead.iter().map(|it| &it.place));
    ask_about_a_symbol(&graph, path, choice);
    let verification =
        graph.verify(&Base { changes: vec![BaseChange { path: Some(path.clone()), before }] }).unwrap();
    check_places(&graph, verification.missed.iter().chain(&verification.review).map(|it| &it.site.place));
}

#[test]
fn damaged_code_is_lowered_whole_and_in_bounds() {
    require_no_finds(|name, case| {
        fuzz(name, &files_with_role(case, FileRole::Source), 6, |path, document, _| {
            check_facts(path, document.text())
        })
    });
}

#[test]
fn damaged_code_gets_answers_that_lose_no_token() {
    require_no_finds(|name, case| {
        let graph = case.cold_graph(&case.snapshot);
        let check = |path: &RelPath, document, choice| check_queries(&graph, path, document, choice);
        fuzz(name, &files_with_role(case, FileRole::Source), 1, check)
    });
}

#[test]
fn a_damaged_manifest_fails_no_question() {
    require_no_finds(|name, case| {
        let mut manifests = files_with_role(case, FileRole::Manifest);
        if manifests.is_empty() {
            return None;
        }
        let others = OTHER_MANIFESTS.iter().filter(|it| name.0.parent().unwrap().ends_with(it.0));
        manifests.extend(others.map(|(_, path, text)| (RelPath::new(path), (*text).to_owned())));
        fuzz(name, &manifests, 2, |path, document, _| {
            let graph = case.cold_graph(&case.snapshot.with_overlay(path.clone(), document));
            assert!(graph.index().unwrap().lines > 0);
            graph.overview().unwrap();
        })
    });
}
