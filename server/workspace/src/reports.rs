//! The graph's answers in the protocol's terms. Translation only: no decision is made here.

use purlin_graph::{self as graph, QueryError};
use purlin_protocol::approval::ReviewedHunk;
use purlin_protocol::failure::{Failure, FailureKind};
use purlin_protocol::files::Link;
use purlin_protocol::graph as wire;
use purlin_protocol::plan::{Conflict, ConflictKind};
use purlin_text::Hunk;

/// What a client is told when a query has no answer.
pub fn failure(error: QueryError) -> Failure {
    let (kind, candidates) = match &error {
        QueryError::MalformedSelector { .. } | QueryError::Unsuitable(_) => (FailureKind::Usage, Vec::new()),
        QueryError::NoMatch { candidates, .. } => (FailureKind::UnknownSymbol, symbols(candidates)),
        QueryError::SeveralMatches { candidates, .. } => (FailureKind::AmbiguousSymbol, symbols(candidates)),
        QueryError::Unresolved { .. } | QueryError::NotInGraph { .. } => {
            (FailureKind::UnknownSymbol, Vec::new())
        }
        QueryError::NoThreads => (FailureKind::Internal, Vec::new()),
        QueryError::Cancelled => (FailureKind::Cancelled, Vec::new()),
    };
    Failure { kind, message: error.to_string(), candidates }
}

pub(crate) fn symbols(symbols: &[graph::Symbol]) -> Vec<wire::Symbol> {
    symbols.iter().map(symbol).collect()
}

pub(crate) fn symbol(symbol: &graph::Symbol) -> wire::Symbol {
    wire::Symbol {
        name: symbol.name.clone(),
        kind: symbol.kind.as_str().to_owned(),
        path: symbol.place.origin.to_string(),
        line: symbol.place.line,
        column: symbol.place.column,
    }
}

pub(crate) fn site(site: &graph::Site) -> Option<wire::Site> {
    let cause = site.verdict.cause();
    Some(wire::Site {
        path: site.place.origin.to_string(),
        line: site.place.line,
        column: site.place.column,
        role: role(site.role),
        verdict: verdict(site.verdict)?,
        enclosing: site.enclosing.as_ref().map(|symbol| symbol.name.clone()),
        text: site.text.clone(),
        cause: cause.map(|cause| cause.code().to_owned()),
        explanation: cause.map(|cause| cause.explanation().to_owned()),
        second_opinion: None,
        picked: false,
    })
}

pub(crate) fn remarks(remarks: &[graph::Remark]) -> Vec<wire::Remark> {
    let remark =
        |it: &graph::Remark| Some(wire::Remark { site: site(&it.site)?, message: it.message.clone() });
    remarks.iter().filter_map(remark).collect()
}

fn role(role: graph::SiteRole) -> wire::Role {
    match role {
        graph::SiteRole::Declaration => wire::Role::Declaration,
        graph::SiteRole::Implementation => wire::Role::Implementation,
        graph::SiteRole::Call => wire::Role::Call,
        graph::SiteRole::Reference => wire::Role::Reference,
        graph::SiteRole::Import => wire::Role::Import,
    }
}

/// Excluded tokens are counted, never listed.
fn verdict(verdict: graph::Verdict) -> Option<wire::Verdict> {
    match verdict {
        graph::Verdict::Resolved => Some(wire::Verdict::Resolved),
        graph::Verdict::Ambiguous(_) => Some(wire::Verdict::Ambiguous),
        graph::Verdict::Unknown(_) => Some(wire::Verdict::Unknown),
        graph::Verdict::Excluded => None,
    }
}

pub(crate) fn mention(mention: &graph::Mention) -> wire::Mention {
    wire::Mention {
        path: mention.place.origin.to_string(),
        line: mention.place.line,
        column: mention.place.column,
        text: mention.text.clone(),
    }
}

pub(crate) fn gap(gap: &graph::Gap) -> wire::Gap {
    let kind = match gap.kind {
        graph::GapKind::Skipped => wire::GapKind::Skipped,
        graph::GapKind::SyntaxError => wire::GapKind::SyntaxError,
        graph::GapKind::MissingDependency => wire::GapKind::MissingDependency,
        graph::GapKind::UnreadableManifest => wire::GapKind::UnreadableManifest,
        graph::GapKind::UnseenUse => wire::GapKind::UnseenUse,
    };
    wire::Gap { kind, path: gap.path.to_string(), line: gap.line, message: gap.message.clone() }
}

pub(crate) fn conflict(conflict: &graph::Conflict) -> Conflict {
    let kind = match conflict.kind {
        graph::ConflictKind::IllegalName => ConflictKind::IllegalName,
        graph::ConflictKind::Collision => ConflictKind::Collision,
        graph::ConflictKind::Capture => ConflictKind::Capture,
        graph::ConflictKind::LostVisibility => ConflictKind::LostVisibility,
        graph::ConflictKind::OutsideProject => ConflictKind::OutsideProject,
        graph::ConflictKind::Reserved => ConflictKind::Reserved,
        graph::ConflictKind::Parameters => ConflictKind::Parameters,
    };
    Conflict {
        kind,
        path: conflict.place.origin.to_string(),
        line: conflict.place.line,
        column: conflict.place.column,
        message: conflict.message.clone(),
    }
}

pub(crate) fn function((id, symbol): (usize, &graph::Symbol)) -> wire::Function {
    wire::Function {
        id,
        name: symbol.name.clone(),
        path: symbol.place.origin.to_string(),
        line: symbol.place.line,
        end_line: symbol.end_line,
    }
}

pub(crate) fn call(call: &graph::Call) -> Option<wire::Call> {
    Some(wire::Call { caller: call.caller, callee: call.callee, verdict: verdict(call.verdict)? })
}

pub(crate) fn link(link: &graph::Link) -> Link {
    Link { path: link.place.origin.to_string(), line: link.place.line, count: link.count }
}

pub fn hunk(hunk: &Hunk) -> ReviewedHunk {
    ReviewedHunk {
        id: hunk.id,
        line: hunk.old_lines.start + 1,
        old_lines: hunk.old_lines.len(),
        new_line: hunk.new_lines.start + 1,
        new_lines: hunk.new_lines.len(),
        diff: hunk.diff.clone(),
    }
}
