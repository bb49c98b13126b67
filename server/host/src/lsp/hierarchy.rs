//! The call hierarchy of standalone mode. An item is found again by the place of its name.

use std::collections::HashMap;
use std::sync::Arc;

use purlin_graph::{Kind, Place, SiteRole, Symbol, Verdict};
use purlin_protocol::failure::Failure;
use purlin_workspace::{Questions, query_failure};
use tower_lsp::lsp_types::{
    CallHierarchyIncomingCall, CallHierarchyItem, CallHierarchyOutgoingCall, Range, TextDocumentIdentifier,
    TextDocumentPositionParams,
};

use super::documents::lsp_range;
use super::session::Session;
use super::standalone::symbol_kind;

impl Session {
    pub(super) async fn hierarchy_item(
        self: &Arc<Self>,
        cursor: TextDocumentPositionParams,
    ) -> Result<Option<CallHierarchyItem>, Failure> {
        self.query_at(cursor, "Finding the symbol", None, |session, graph, target| {
            let is_callable = matches!(target.symbol.kind, Kind::Function | Kind::Method | Kind::Constructor);
            Ok(session.item(graph, &target.symbol).filter(|_| is_callable))
        })
        .await
    }

    pub(super) async fn incoming_calls(
        self: &Arc<Self>,
        item: CallHierarchyItem,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>, Failure> {
        self.query_at(cursor(item), "Finding callers", None, |session, graph, target| {
            let sites = graph.graph().references(&target).map_err(query_failure)?.sites.into_iter();
            let calls = sites
                .filter(|site| site.role == SiteRole::Call && site.verdict == Verdict::Resolved)
                .filter_map(|site| Some((site.enclosing?, site.place)));
            let groups = session.group(graph, calls).into_iter();
            Ok(Some(
                groups.map(|(from, from_ranges)| CallHierarchyIncomingCall { from, from_ranges }).collect(),
            ))
        })
        .await
    }

    pub(super) async fn outgoing_calls(
        self: &Arc<Self>,
        item: CallHierarchyItem,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>, Failure> {
        self.query_at(cursor(item), "Following calls", None, |session, graph, target| {
            let calls = graph.graph().callees(&target).map_err(query_failure)?;
            let groups = session.group(graph, calls.into_iter()).into_iter();
            Ok(Some(groups.map(|(to, from_ranges)| CallHierarchyOutgoingCall { to, from_ranges }).collect()))
        })
        .await
    }

    /// One item for each symbol, in the order of first appearance, with the places of its calls.
    fn group(
        &self,
        graph: &Questions<'_>,
        calls: impl Iterator<Item = (Symbol, Place)>,
    ) -> Vec<(CallHierarchyItem, Vec<Range>)> {
        let mut index_of = HashMap::new();
        let mut groups: Vec<(Symbol, Vec<Range>)> = Vec::new();
        for (symbol, call) in calls {
            let index = *index_of.entry(symbol.place.clone()).or_insert_with(|| {
                groups.push((symbol, Vec::new()));
                groups.len() - 1
            });
            groups[index].1.extend(self.location(graph, &call).map(|location| location.range));
        }
        groups.into_iter().filter_map(|(symbol, ranges)| Some((self.item(graph, &symbol)?, ranges))).collect()
    }

    fn item(&self, graph: &Questions<'_>, symbol: &Symbol) -> Option<CallHierarchyItem> {
        let (uri, text) = self.source(graph, &symbol.place.origin)?;
        Some(CallHierarchyItem {
            name: symbol.name.clone(),
            kind: symbol_kind(symbol.kind),
            tags: None,
            detail: Some(symbol.place.origin.to_string()),
            uri,
            range: lsp_range(&text, &symbol.extent),
            selection_range: lsp_range(&text, &symbol.place.range()),
            data: None,
        })
    }
}

fn cursor(item: CallHierarchyItem) -> TextDocumentPositionParams {
    TextDocumentPositionParams::new(TextDocumentIdentifier::new(item.uri), item.selection_range.start)
}
