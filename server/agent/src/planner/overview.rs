//! The lie of the land: git's state, the manifests, and the tree.

use std::collections::{BTreeMap, HashSet};

use purlin_extensions::is_in_a_skill;
use purlin_protocol::context::{Candidate, Part};
use purlin_protocol::git::GitLogParams;
use purlin_text::{Document, RelPath, one_line};
use purlin_tools::numbered_lines;
use purlin_workspace::{Git, may_hold_credentials};

use super::{Planner, Portion};
use crate::compaction::bytes;

const CHANGES_LISTED: usize = 12;
const COMMITS_LISTED: u32 = 3;
const TITLE_BYTES: usize = 80;
const MANIFEST_LINES: u32 = 12;
const TREE: &str = "the tree";
const DEEPEST: usize = 4;

#[rustfmt::skip]
const MANIFESTS: &[&str] = &[
    "build.gradle", "build.gradle.kts", "cargo.toml", "cmakelists.txt", "composer.json", "gemfile", "go.mod", "go.work",
    "makefile", "mix.exs", "package.json", "pom.xml", "pyproject.toml", "requirements.txt", "setup.py",
];

impl Planner {
    /// Returns the files with uncommitted changes.
    pub(super) fn describe_workspace(&self, share: &mut Portion) -> HashSet<String> {
        let changed = Git::discover(self.workspace.root()).map(|git| self.describe_git(&git, share));
        let snapshot = self.workspace.refresh();
        let is_manifest =
            |path: &&RelPath| MANIFESTS.iter().any(|name| path.as_str().eq_ignore_ascii_case(name));
        for path in snapshot.paths().iter().filter(is_manifest) {
            let Ok(document) = self.workspace.read(self.workspace.root(), path) else { continue };
            let last = document.line_count().min(MANIFEST_LINES);
            let lines = numbered_lines(&Document::new(self.redactor.redact(document.text())), (1, last));
            let text = format!("{path}:1-{last} of {}\n{lines}", document.line_count());
            let obstacle = self.had.would_repeat(path, &lines);
            let candidate = Candidate {
                path: Some(path.to_string()),
                ..called(path.as_str(), "the start of a manifest")
            };
            share.offer(candidate, text, obstacle);
        }
        changed.unwrap_or_default()
    }

    fn describe_git(&self, git: &Git, share: &mut Portion) -> HashSet<String> {
        let changes = match git.status() {
            Ok(changes) => changes,
            Err(failure) => {
                share.plan.pass_over(Part::Snapshot, "git", &failure.message);
                return HashSet::new();
            }
        };
        let mut listed: Vec<_> = changes
            .iter()
            .take(CHANGES_LISTED)
            .map(|it| format!("{} {}", it.state.letter(), it.path))
            .collect();
        listed.extend(
            (changes.len() > CHANGES_LISTED).then(|| format!("and {} more", changes.len() - CHANGES_LISTED)),
        );
        let branch = git.branch().map_or("on no branch".to_owned(), |branch| format!("on {branch}"));
        let text = format!(
            "Git, {branch}. Uncommitted: {}",
            if listed.is_empty() { "nothing".to_owned() } else { listed.join(", ") }
        );
        share.offer(called("git status", "the branch, and what is uncommitted"), text, None);

        let log =
            git.log(&GitLogParams { limit: Some(COMMITS_LISTED), ..GitLogParams::default() }, &|| false);
        let commits = log.iter().flat_map(|log| &log.commits);
        let titles: String = commits
            .map(|it| format!("\n- {}", one_line(&self.redactor.redact(&it.title), TITLE_BYTES)))
            .collect();
        if !titles.is_empty() {
            share.offer(
                called("git log", "the latest commits' messages"),
                format!("The latest commits:{titles}"),
                None,
            );
        }
        changes.into_iter().map(|change| change.path).collect()
    }

    /// In as much detail as fits.
    pub(super) fn draw_tree(&self, share: &mut Portion) {
        let snapshot = self.workspace.refresh();
        let paths: Vec<_> =
            snapshot.paths().iter().filter(|it| !may_hold_credentials(it) && !is_in_a_skill(it)).collect();
        if paths.is_empty() {
            return share.plan.pass_over(Part::Tree, TREE, "the project has no files");
        }
        let room = bytes(share.left());
        let whole = Some(every_file(&paths))
            .filter(|text| text.len() <= room)
            .map(|text| (text, "every file's name"));
        let by_depth =
            || (1..=DEEPEST).rev().map(|depth| folders(&paths, depth)).find(|text| text.len() <= room);
        let (text, reason) = whole.unwrap_or_else(|| {
            (by_depth().unwrap_or_else(|| folders(&paths, 1)), "the folders, as deep as fits")
        });
        let is_known = self.had.pieces.contains_key(TREE);
        share.offer(
            called(TREE, reason),
            text,
            is_known.then(|| "the conversation has one already".to_owned()),
        );
    }
}

fn called(name: &str, reason: &str) -> Candidate {
    Candidate { name: name.to_owned(), reason: reason.to_owned(), ..Candidate::default() }
}

fn every_file(paths: &[&RelPath]) -> String {
    let mut by_folder = BTreeMap::<_, Vec<_>>::new();
    paths.iter().for_each(|path| by_folder.entry(path.directory()).or_default().push(path.file_name()));
    let line = |(folder, names): (&str, Vec<&str>)| {
        format!("\n{}/: {}", if folder.is_empty() { "." } else { folder }, names.join(", "))
    };
    format!("The files:{}", by_folder.into_iter().map(line).collect::<String>())
}

fn folders(paths: &[&RelPath], depth: usize) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    for folder in paths.iter().map(|path| path.directory()) {
        let end = folder.match_indices('/').nth(depth - 1).map_or(folder.len(), |(at, _)| at);
        *counts.entry(if end == 0 { "." } else { &folder[..end] }).or_default() += 1;
    }
    let listed: Vec<_> = counts.iter().map(|(folder, count)| format!("{folder}/ {count}")).collect();
    format!("The folders, with their numbers of files: {}", listed.join(", "))
}
