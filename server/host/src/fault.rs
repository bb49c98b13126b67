//! What a client is told when a request fails, or Purlin itself does.

use purlin_protocol::failure::{Failure, FailureKind};
use purlin_protocol::run::{TaskError, TaskResult};

/// What a client is told about a panic. The panic's own message has gone to standard error.
pub(crate) fn internal_fault() -> Failure {
    let message =
        "Purlin hit a fault of its own and dropped this request; please report it with the server's log";
    Failure::new(FailureKind::Internal, message)
}

/// Every run ends with a `finished` event, or its client would wait for ever.
pub(crate) fn crashed(session_id: &str) -> TaskResult {
    let message = format!("{}. Edits that the task had made are still in place", internal_fault().message);
    TaskResult {
        error: Some(TaskError { message }),
        session_id: session_id.to_owned(),
        ..TaskResult::default()
    }
}

/// Runs `job` on a thread that may block. A panic there is this one request's failure.
pub(crate) async fn off_the_io_task<T: Send + 'static>(
    job: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    tokio::task::spawn_blocking(job).await.unwrap_or_else(|_| Err(internal_fault()))
}
