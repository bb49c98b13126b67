//! The verdict on a change. It is `complete` only when nothing stood in the way of checking.

use purlin_graph::{self as graph, FileRole, word_offsets};
use purlin_protocol::failure::Failure;
use purlin_protocol::findings::{ChangeKind, Completeness, ContractChange, VerifyReport};
use purlin_protocol::graph::{Gap, GapKind};
use purlin_text::RelPath;

use super::Questions;
use crate::reports;
use crate::revision::{self, DEFAULT_BASE, Difference};

/// Files that may declare or use a contract, whether or not the graph reads their language.
#[rustfmt::skip]
const CODE_EXTENSIONS: &[&str] = &[
    "astro", "c", "c++", "cc", "cjs", "clj", "coffee", "cpp", "cs", "cts", "cxx", "dart", "erl", "ex", "exs", "fs",
    "go", "graphql", "groovy", "h", "h++", "hh", "hpp", "hs", "hxx", "inl", "ipp", "ipynb", "java", "jl", "js", "jsp",
    "jsx", "kt", "kts", "lua", "m", "mjs", "ml", "mm", "mts", "nim", "php", "phtml", "pl", "proto", "pxd", "py",
    "pyi", "pyx", "r", "rb", "rs", "s", "scala", "sol", "svelte", "swift", "tcc", "thrift", "tpp", "ts", "tsx", "vb",
    "vue", "zig",
];

impl Questions<'_> {
    pub fn verify(&self, base: Option<&str>) -> Result<VerifyReport, Failure> {
        let base = base.unwrap_or(DEFAULT_BASE);
        self.verify_difference(&self.difference(base)?, base)
    }

    pub(super) fn verify_difference(
        &self,
        difference: &Difference,
        base: &str,
    ) -> Result<VerifyReport, Failure> {
        let found = self.graph.verify(&difference.base).map_err(reports::failure)?;
        let coverage = self.coverage(&found.coverage);
        // What a missing dependency hides shows as a doubtful site.
        let hides_sites =
            |gap: &&Gap| gap.kind != GapKind::MissingDependency && !difference.base.changes.is_empty();
        let mut unchecked: Vec<_> = coverage.gaps.iter().filter(hides_sites).cloned().collect();
        unchecked.extend(self.unread_changes(difference));
        unchecked.extend(self.unread_users(&found));
        let verdict = match (found.missed.is_empty(), found.review.is_empty() && unchecked.is_empty()) {
            (true, true) => Completeness::Complete,
            (true, false) => Completeness::Review,
            (false, _) => Completeness::Incomplete,
        };
        Ok(VerifyReport {
            verdict,
            base: base.to_owned(),
            changes: found.changes.into_iter().map(contract_change).collect(),
            missed: reports::remarks(&found.missed),
            review: reports::remarks(&found.review),
            unchecked,
            coverage,
        })
    }

    pub(super) fn difference(&self, revision: &str) -> Result<Difference, Failure> {
        revision::difference(&self.graph, self.workspace.modified_buffers(), revision)
    }

    fn unread_changes(&self, difference: &Difference) -> Vec<Gap> {
        let code = difference.other_files.iter().filter(|path| is_code(path));
        let changes = difference.base.changes.iter();
        let earlier = changes.filter_map(|change| Some(&change.before.as_ref()?.0));
        let manifests = earlier.filter(|path| self.graph.role(path) == Some(FileRole::Manifest));
        let code = code.map(|path| skipped(path, None, "it changed, and the graph does not read it".into()));
        let manifests =
            manifests.map(|path| skipped(path, None, "it changed, and imports may lead elsewhere".into()));
        let submodules =
            difference.submodules.iter().map(|path| skipped(path, None, "this submodule changed".into()));
        code.chain(manifests).chain(submodules).collect()
    }

    /// The files in other languages that spell the name of a changed contract, as a template may.
    fn unread_users(&self, found: &graph::Verification) -> Vec<Gap> {
        let resigned = found.changes.iter().filter(|change| change.kind == graph::ChangeKind::Signature);
        let resigned = resigned.filter_map(|change| change.symbol.name.rsplit('.').next());
        let names: Vec<_> = found.lost_names.iter().map(String::as_str).chain(resigned).collect();
        // The graph leaves out some files in its own languages because they are copies of dependencies.
        let is_foreign =
            |path: &&RelPath| is_code(path) && self.graph.role(&RelPath::new(path.file_name())).is_none();
        let first_use = |path: &RelPath| {
            let document = self.snapshot.read(path).ok()?;
            let (name, offset) =
                names.iter().find_map(|name| Some((name, word_offsets(document.text(), name).next()?)))?;
            let message = format!("it spells `{name}`, and the graph does not read it");
            Some(skipped(path, Some(document.line_at(offset)), message))
        };
        self.snapshot
            .paths()
            .iter()
            .filter(|_| !names.is_empty())
            .filter(is_foreign)
            .filter_map(first_use)
            .collect()
    }
}

pub(super) fn is_code(path: &RelPath) -> bool {
    path.extension()
        .is_some_and(|extension| CODE_EXTENSIONS.iter().any(|it| it.eq_ignore_ascii_case(extension)))
}

fn skipped(path: &RelPath, line: Option<u32>, message: String) -> Gap {
    Gap { kind: GapKind::Skipped, path: path.to_string(), line, message }
}

fn contract_change(change: graph::ContractChange) -> ContractChange {
    ContractChange {
        symbol: reports::symbol(&change.symbol),
        change: match change.kind {
            graph::ChangeKind::Renamed => ChangeKind::Renamed,
            graph::ChangeKind::Signature => ChangeKind::Signature,
            graph::ChangeKind::Removed => ChangeKind::Removed,
            graph::ChangeKind::Added => ChangeKind::Added,
        },
        description: change.description,
    }
}
