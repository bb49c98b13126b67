//! Which symbols a change has touched.

use std::collections::{BTreeMap, BTreeSet};

use purlin_graph::Graph;
use purlin_protocol::failure::Failure;
use purlin_text::RelPath;

use super::Questions;

impl Questions<'_> {
    /// Each symbol that has been added, removed or changed since `revision`, as `NAME in PATH`. A file that the graph
    /// does not read counts as one symbol.
    pub fn touched(&self, revision: &str) -> Result<BTreeSet<String>, Failure> {
        let difference = self.difference(revision)?;
        let earlier = difference.base.changes.iter().filter_map(|change| change.before.clone());
        let earlier = self
            .graph
            .advance(earlier.fold(self.snapshot.clone(), |it, (path, text)| it.with_overlay(path, text)));
        let mut touched: BTreeSet<_> = difference.other_files.iter().map(RelPath::to_string).collect();
        for change in &difference.base.changes {
            let before =
                change.before.as_ref().map(|(path, _)| own_lines(&earlier, path)).unwrap_or_default();
            let after = change.path.as_ref().map(|path| own_lines(&self.graph, path)).unwrap_or_default();
            touched.extend(
                before.keys().chain(after.keys()).filter(|it| before.get(*it) != after.get(*it)).cloned(),
            );
        }
        Ok(touched)
    }
}

/// The lines of each symbol that are not blank, less those of the symbols inside it.
fn own_lines(graph: &Graph, path: &RelPath) -> BTreeMap<String, Vec<String>> {
    let (Ok(mut extents), Ok(document)) = (graph.extents(path), graph.snapshot().read(path)) else {
        return BTreeMap::new();
    };
    extents.sort_by_key(|it| it.lines.end() - it.lines.start());
    let (mut symbols, mut taken) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    for extent in extents {
        let own = extent.lines.clone().filter(|line| taken.insert(*line) || line == extent.lines.start());
        let texts = own.filter_map(|line| document.line(line)).map(str::trim_end).filter(|it| !it.is_empty());
        symbols.entry(format!("{} in {path}", extent.name)).or_default().extend(texts.map(str::to_owned));
    }
    symbols
}
