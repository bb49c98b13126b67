//! Occurrences: the tokens that name something.
//!
//! A token that names two symbols at once, such as a shorthand property, is two occurrences with one
//! span. One with an empty span is implied by the syntax and is never shown or edited.

use serde::{Deserialize, Serialize};

use super::{DeclarationId, ExpressionId, Name, Namespaces, ScopeId, Span};
use crate::Cause;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OccurrenceFact {
    pub name: Name,
    pub span: Span,
    pub meaning: Meaning,
    pub role: Role,
    pub form: EditForm,
    pub namespaces: Namespaces,
    pub scope: ScopeId,
    /// The innermost declaration around it; for a declaration's own name, that declaration.
    pub owner: Option<DeclarationId>,
    /// The expression that it is.
    pub expression: Option<ExpressionId>,
}

/// How to find what an occurrence names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Meaning {
    Declares(DeclarationId),
    /// Through the scopes around it.
    Lexical,
    /// Among the members of this expression.
    Member(ExpressionId),
    /// As a key of this record.
    Key(ExpressionId),
    /// Among the parameters of this call's function.
    Label(ExpressionId),
    /// There is no way.
    Opaque(Cause),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Declaration,
    Call,
    Reference,
    Import,
    /// In a comment or a string. It is edited when it binds to the target, and is a mention otherwise.
    Documentation,
    /// A use with no token, whose meaning a rename must keep all the same.
    Implied,
}

/// How to give an occurrence a new name. All but the first keep the token, which also means something else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EditForm {
    Replace,
    /// Insert the new name and the separator at an offset: `{ a }` becomes `{ b: a }`.
    Prefix {
        at: u32,
        separator: Separator,
    },
    /// Move the token to an offset, and put the new name in its place: `{ ref a }` becomes `{ a: ref b }`.
    Hoist {
        to: u32,
        separator: Separator,
    },
    /// Insert the separator and the new name after the token: `{ a }` becomes `{ a: b }`.
    Suffix {
        separator: Separator,
    },
    /// Repeat the statement on a line of its own with the new name, as for an import of overloads
    /// that are not all renamed. A token that means nothing else is simply replaced.
    Repeat {
        statement: Span,
    },
    /// The token leaves out the end of the name. It still does if the new name ends the same way.
    Shorten,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Separator {
    Space,
    Colon,
    Equals,
}

impl Separator {
    pub fn as_str(self) -> &'static str {
        match self {
            Separator::Space => " ",
            Separator::Colon => ": ",
            Separator::Equals => " = ",
        }
    }
}
