//! A search, as people and programs see it.

use purlin_text::{head, tail};

use super::coverage::coverage;
use super::search::{Search, Token};
use crate::facts::{Role, Span};
use crate::{
    Binder, Declaration, Graph, Mention, QueryError, References, Remark, Site, SiteRole, SourceFile, Target,
    Verdict,
};

/// Characters of a line that are shown around a token. Generated code can have very long lines.
const EXCERPT_MARGIN: usize = 120;

impl Graph {
    pub fn references(&self, target: &Target) -> Result<References, QueryError> {
        self.query(|binder| Ok(Search::run(binder, target.declaration(binder)?)?.references(binder)))
    }
}

impl<'g> Search<'g> {
    pub(super) fn references(&self, binder: &Binder<'g>) -> References {
        let excluded = self.tokens.iter().filter(|token| token.verdict == Verdict::Excluded);
        let mention = |&(file, span): &(&SourceFile, Span)| Mention {
            place: file.place(span),
            text: excerpt(file, span),
        };
        References {
            symbol: self.target.symbol(),
            sites: self.sites().map(|token| self.site(token)).collect(),
            excluded: excluded.map(|token| token.file.place(token.span)).collect(),
            mentions: self.mentions.iter().map(mention).collect(),
            coverage: coverage(binder, &self.searched, &self.read, self.family.gaps.clone()),
        }
    }

    pub(super) fn remark(&self, token: &Token<'g>, message: impl Into<String>) -> Remark {
        Remark { site: self.site(token), message: message.into() }
    }

    pub(super) fn site(&self, token: &Token<'g>) -> Site {
        Site {
            place: token.file.place(token.span),
            role: self.role(token),
            is_documentation: token.meanings.first().is_some_and(|it| it.role == Role::Documentation),
            verdict: token.verdict,
            enclosing: token.meanings.first().and_then(|it| it.enclosing()).map(|it| it.symbol()),
            text: excerpt(token.file, token.span),
        }
    }
}

/// A remark on a place that need not spell any symbol's name.
pub(super) fn remark_at(
    owner: Option<Declaration<'_>>,
    file: &SourceFile,
    span: Span,
    role: SiteRole,
    message: String,
) -> Remark {
    let site = Site {
        place: file.place(span),
        role,
        is_documentation: false,
        verdict: Verdict::Resolved,
        enclosing: owner.and_then(Declaration::enclosing).map(Declaration::symbol),
        text: excerpt(file, span),
    };
    Remark { site, message }
}

pub(super) fn excerpt(file: &SourceFile, span: Span) -> String {
    let (before, after) = file.text().split_at(span.start as usize);
    let start = before.len() - tail(before, EXCERPT_MARGIN).rsplit(['\n', '\r']).next().map_or(0, str::len);
    let end = before.len() + head(after, 2 * EXCERPT_MARGIN).split(['\n', '\r']).next().map_or(0, str::len);
    file.text()[start..end].trim().to_owned()
}
