//! The functions that no test can reach.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use purlin_text::Alignment;

use super::Base;
use super::coverage::coverage;
use crate::usage::NodeId;
use crate::{Exposure, Graph, QueryError, Symbol, TestGaps};

impl Graph {
    /// With a `base`, only the functions that have changed since then count.
    pub fn test_gaps(&self, base: Option<&Base>) -> Result<TestGaps, QueryError> {
        self.query(|binder| {
            let usage = self.usage()?;
            let is_root = |id: &NodeId| {
                let node = &usage.nodes[*id];
                node.is_test_code && matches!(node.exposure, Exposure::Start | Exposure::Registered)
            };
            let is_implicit = |id: NodeId| {
                let node = &usage.nodes[id];
                !node.symbol.kind.is_callable() || node.exposure == Exposure::Implicit
            };
            let reached = usage.reach(usage.ids().filter(is_root), is_implicit);

            let alignments: Option<BTreeMap<_, _>> = base.map(|base| {
                let files = base.changes.iter().filter_map(|change| {
                    let now = self.sources().project_file(change.path.as_ref()?)?;
                    let before = change.before.as_ref().map_or("", |(_, document)| document.text());
                    Some((now.origin(), Alignment::new(before, now.text())))
                });
                files.collect()
            });
            let has_changed = |symbol: &Symbol| {
                let Some(alignments) = &alignments else { return true };
                let mut changes =
                    alignments.get(&symbol.place.origin).into_iter().flat_map(Alignment::changed);
                changes.any(|it| it.start < symbol.extent.end && symbol.extent.start < it.end)
            };
            let is_considered =
                |id: &NodeId| usage.nodes[*id].is_function() && has_changed(&usage.nodes[*id].symbol);
            let functions: Vec<_> = usage.ids().filter(is_considered).collect();
            let untested = functions.iter().filter(|id| !reached[**id]);
            let mut untested: Vec<_> =
                untested.map(|id| (usage.nodes[*id].symbol.clone(), usage.dependent_count(*id))).collect();
            untested.sort_by_key(|(_, dependents)| Reverse(*dependents));
            let files: Vec<_> = self.sources().project_files().collect();
            Ok(TestGaps {
                untested,
                functions: functions.len(),
                tests: usage.nodes.iter().filter(|node| node.is_test).count(),
                coverage: coverage(binder, &files, &files, Vec::new()),
            })
        })
    }
}
