//! Why a request failed, in a form that a client can act on without reading the message.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::graph::Symbol;

/// The `data` of every JSON-RPC error that a `purlin/*` method returns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    pub kind: FailureKind,
    /// The same text as the error's own `message`.
    pub message: String,
    /// What the user may have meant, for an unknown or ambiguous symbol.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Symbol>,
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl ToString) -> Self {
        Self { kind, message: message.to_string(), candidates: Vec::new() }
    }
}

/// A [`FailureKind::Usage`].
pub fn usage(reason: impl ToString) -> Failure {
    Failure::new(FailureKind::Usage, reason)
}

/// A [`FailureKind::Refused`].
pub fn refused(reason: impl ToString) -> Failure {
    Failure::new(FailureKind::Refused, reason)
}

/// A command line exits with 2 for [`FailureKind::Usage`], and with 1 for the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum FailureKind {
    /// The request is malformed, or the configuration is.
    Usage,
    UnknownSymbol,
    AmbiguousSymbol,
    /// The request was understood and not carried out: a file had changed, say.
    Refused,
    Cancelled,
    /// A fault in Purlin. It ended this request only.
    Internal,
}
