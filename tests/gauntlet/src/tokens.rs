//! Comparing one symbol's tokens: Purlin's verdict on each against the tool's.

use std::collections::{BTreeMap, BTreeSet};

use purlin_graph::{Cause, Place, References, Verdict};
use purlin_text::{Position, RelPath, Snapshot};

use crate::catalog::Exception;
use crate::oracle::{Family, Token};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// A true reference that is `resolved`.
    Agreed,
    Excluded,
    Absent,
    WronglyResolved,
    Doubted {
        is_true: bool,
        verdict: &'static str,
        cause: Cause,
    },
    /// Left out of every figure, for this reason.
    Apart(String),
}

impl Outcome {
    pub fn is_lost(&self) -> bool {
        matches!(self, Self::Excluded | Self::Absent)
    }

    pub fn is_true_reference(&self) -> bool {
        self.is_lost() || matches!(self, Self::Agreed | Self::Doubted { is_true: true, .. })
    }
}

/// What the tool knows of one symbol, and where it is not to be believed.
pub struct Truth<'a> {
    pub family: &'a Family,
    pub files: &'a BTreeSet<String>,
    pub exceptions: &'a [Exception],
}

impl Truth<'_> {
    /// Tokens that both sides rule out are not listed.
    pub fn judge(&self, verdicts: &BTreeMap<Token, Verdict>) -> BTreeMap<Token, Outcome> {
        let claimed = verdicts.iter().filter(|(_, verdict)| **verdict != Verdict::Excluded);
        let tokens = claimed.map(|(token, _)| token).chain(&self.family.tokens);
        tokens.map(|token| (token.clone(), self.outcome(token, verdicts.get(token).copied()))).collect()
    }

    fn outcome(&self, token: &Token, verdict: Option<Verdict>) -> Outcome {
        if let Some(reason) = self.reason_apart(token) {
            let verdict = verdict.map_or("absent", word);
            return Outcome::Apart(format!("{reason} ({verdict})"));
        }
        let is_true = self.family.tokens.contains(token);
        match verdict {
            Some(Verdict::Resolved) if is_true => Outcome::Agreed,
            Some(Verdict::Resolved) => Outcome::WronglyResolved,
            Some(doubt @ (Verdict::Ambiguous(cause) | Verdict::Unknown(cause))) => {
                Outcome::Doubted { is_true, verdict: word(doubt), cause }
            }
            Some(Verdict::Excluded) => Outcome::Excluded,
            None => Outcome::Absent,
        }
    }

    fn reason_apart(&self, token: &Token) -> Option<&str> {
        let written = token.to_string();
        let unseen = (!self.files.contains(&token.path)).then_some("in a file that the tool cannot see");
        unseen
            .or_else(|| Some(&self.family.apart.iter().find(|it| it.token == *token)?.rule))
            .or_else(|| Some(&self.exceptions.iter().find(|it| it.token == written)?.reason))
    }
}

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Resolved => "resolved",
        Verdict::Ambiguous(_) => "ambiguous",
        Verdict::Unknown(_) => "unknown",
        Verdict::Excluded => "excluded",
    }
}

pub fn token_at(place: &Place) -> Token {
    Token { path: place.origin.to_string(), line: place.line, column: place.column }
}

pub fn verdicts(references: &References) -> BTreeMap<Token, Verdict> {
    let excluded = references.excluded.iter().map(|place| (token_at(place), Verdict::Excluded));
    excluded.chain(references.sites.iter().map(|site| (token_at(&site.place), site.verdict))).collect()
}

/// Whether `name` is written at the token, as a whole word.
pub fn spells(snapshot: &Snapshot, token: &Token, name: &str) -> bool {
    let Ok(document) = snapshot.read(&RelPath::new(&token.path)) else { return false };
    let offset = document.offset(Position { line: token.line, column: token.column });
    let rest = offset.and_then(|offset| document.text()[offset..].strip_prefix(name));
    rest.is_some_and(|rest| !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::oracle::TokenApart;

    #[test]
    fn every_disagreement_is_counted_somewhere() {
        let token = |path: &str, line| Token { path: path.to_owned(), line, column: 1 };
        let family = Family {
            tokens: (1..=4).map(|line| token("a", line)).collect(),
            apart: vec![TokenApart { token: token("a", 7), rule: "in a comment".to_owned() }],
            refusal: None,
        };
        let exceptions = [Exception { token: "a:8:1".to_owned(), reason: "listed".to_owned() }];
        let truth = Truth { family: &family, files: &["a".to_owned()].into(), exceptions: &exceptions };
        let verdicts = BTreeMap::from([
            (token("a", 1), Verdict::Resolved),
            (token("a", 2), Verdict::Excluded),
            (token("a", 4), Verdict::Unknown(Cause::Dynamic)),
            (token("a", 5), Verdict::Resolved),
            (token("a", 6), Verdict::Excluded),
            (token("a", 7), Verdict::Resolved),
            (token("a", 8), Verdict::Resolved),
            (token("b", 1), Verdict::Resolved),
        ]);
        let expected = [
            Outcome::Agreed,
            Outcome::Excluded,
            Outcome::Absent,
            Outcome::Doubted { is_true: true, verdict: "unknown", cause: Cause::Dynamic },
            Outcome::WronglyResolved,
            Outcome::Apart("in a comment (resolved)".to_owned()),
            Outcome::Apart("listed (resolved)".to_owned()),
            Outcome::Apart("in a file that the tool cannot see (resolved)".to_owned()),
        ];
        assert_eq!(truth.judge(&verdicts).into_values().collect::<Vec<_>>(), expected);
    }
}
