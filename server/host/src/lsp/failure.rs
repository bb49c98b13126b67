//! Failures as JSON-RPC errors.

use purlin_protocol::failure::{Failure, FailureKind};
use tower_lsp::jsonrpc::{Error, ErrorCode};

/// LSP's code for a valid request that could not be carried out.
const REQUEST_FAILED: i64 = -32803;

pub(super) fn to_rpc_error(failure: Failure) -> Error {
    let code = match failure.kind {
        FailureKind::Usage => ErrorCode::InvalidParams,
        FailureKind::Cancelled => ErrorCode::RequestCancelled,
        FailureKind::Internal => ErrorCode::InternalError,
        FailureKind::UnknownSymbol | FailureKind::AmbiguousSymbol | FailureKind::Refused => {
            ErrorCode::ServerError(REQUEST_FAILED)
        }
    };
    Error { code, data: serde_json::to_value(&failure).ok(), message: failure.message.into() }
}
