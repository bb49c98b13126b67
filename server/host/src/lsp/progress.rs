//! Graph queries and tasks as the client sees them: with progress, and stoppable.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use purlin_graph::Watcher;
use purlin_protocol::failure::{Failure, FailureKind};
use purlin_workspace::Questions;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tower_lsp::lsp_types::notification::Progress;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::{
    ProgressParams, ProgressParamsValue, ProgressToken, WorkDoneProgress, WorkDoneProgressBegin,
    WorkDoneProgressCreateParams, WorkDoneProgressEnd, WorkDoneProgressReport,
};

use super::session::Session;

/// A query that ends sooner shows no progress, unless the client asked for it with a token.
const QUIET_PERIOD: Duration = Duration::from_millis(250);
const REPORT_INTERVAL: Duration = Duration::from_millis(100);

/// The queries whose progress the client can see, and so cancel.
pub(super) struct Queries {
    may_create_tokens: bool,
    tokens_created: AtomicU64,
    shown: Mutex<HashMap<ProgressToken, CancellationToken>>,
}

impl Queries {
    pub(super) fn new(may_create_tokens: bool) -> Self {
        Self { may_create_tokens, tokens_created: AtomicU64::new(0), shown: Mutex::default() }
    }

    pub(super) fn cancel(&self, token: &ProgressToken) {
        if let Some(query) = self.shown.lock().get(token) {
            query.cancel();
        }
    }
}

/// Files done, of how many.
type Count = (usize, usize);

struct QueryWatcher {
    count: watch::Sender<Count>,
    cancelled: CancellationToken,
}

impl Watcher for QueryWatcher {
    fn progress(&self, done: usize, total: usize) {
        self.count.send_replace((done, total));
    }

    fn is_cancelled(&self) -> bool {
        self.cancelled.is_cancelled()
    }
}

impl Session {
    /// Puts a question to the graph of this moment. Dropping the future stops the work.
    pub(super) async fn query<T: Send + 'static>(
        self: &Arc<Self>,
        title: &'static str,
        token: Option<ProgressToken>,
        ask: impl FnOnce(&Self, &Questions<'_>) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let cancelled = self.closed.child_token();
        let _stop_when_dropped = cancelled.clone().drop_guard();
        let (count, counts) = watch::channel((0, 0));
        let watcher = Arc::new(QueryWatcher { count, cancelled: cancelled.clone() });
        let requested = token.map(|token| Shown::begin(self, token, title, &cancelled, Some(0)));
        let asking = |session: &Self| {
            session.look_at_the_disk();
            ask(session, &session.configured()?.questions().watched_by(watcher))
        };
        tokio::select! {
            biased;
            () = cancelled.cancelled() => Err(Failure::new(FailureKind::Cancelled, "cancelled")),
            answer = self.blocking(asking) => answer,
            never = self.report(requested, title, counts, &cancelled) => match never {},
        }
    }

    /// For what nobody asked for: it shows nothing, and gives way to other queries.
    pub(super) async fn query_quietly<T: Send + 'static>(
        self: &Arc<Self>,
        ask: impl FnOnce(&Self, &Questions<'_>) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let cancelled = self.closed.child_token();
        let _stop_when_dropped = cancelled.clone().drop_guard();
        let watcher = Arc::new(QueryWatcher { count: watch::Sender::default(), cancelled });
        self.blocking(|session| {
            ask(session, &session.configured()?.questions().in_background().watched_by(watcher))
        })
        .await
    }

    /// Shows each thing that a task is `doing`, until the future is dropped.
    pub(super) async fn report_task(
        &self,
        mut doing: watch::Receiver<String>,
        cancel: &CancellationToken,
    ) -> std::convert::Infallible {
        // A client that asks once and leaves draws the events itself.
        if !self.options.on_demand
            && let Some(token) = self.create_token().await
        {
            let shown = Shown::begin(self, token, "Purlin", cancel, None);
            doing.mark_changed();
            while doing.changed().await.is_ok() {
                let message = Some(doing.borrow_and_update().replace(char::is_control, " "));
                shown
                    .send(WorkDoneProgress::Report(WorkDoneProgressReport { message, ..Default::default() }));
            }
        }
        std::future::pending().await
    }

    async fn report(
        &self,
        requested: Option<Shown<'_>>,
        title: &str,
        mut counts: watch::Receiver<Count>,
        cancelled: &CancellationToken,
    ) -> std::convert::Infallible {
        let shown = match requested {
            Some(shown) => Some(shown),
            None => {
                self.create_token().await.map(|token| Shown::begin(self, token, title, cancelled, Some(0)))
            }
        };
        while let Some(shown) = &shown
            && counts.changed().await.is_ok()
        {
            shown.report(*counts.borrow_and_update());
            tokio::time::sleep(REPORT_INTERVAL).await;
        }
        std::future::pending().await
    }

    async fn create_token(&self) -> Option<ProgressToken> {
        if !self.queries.may_create_tokens {
            return None;
        }
        tokio::time::sleep(QUIET_PERIOD).await;
        let number = self.queries.tokens_created.fetch_add(1, Ordering::Relaxed);
        let token = ProgressToken::String(format!("purlin-{number}"));
        let params = WorkDoneProgressCreateParams { token: token.clone() };
        self.editor.ask::<WorkDoneProgressCreate>(params).await.ok().map(|()| token)
    }
}

/// A progress report on the client's screen, which ends when this is dropped.
struct Shown<'a> {
    session: &'a Session,
    token: ProgressToken,
}

impl<'a> Shown<'a> {
    fn begin(
        session: &'a Session,
        token: ProgressToken,
        title: &str,
        query: &CancellationToken,
        percentage: Option<u32>,
    ) -> Self {
        session.queries.shown.lock().insert(token.clone(), query.clone());
        let shown = Self { session, token };
        shown.send(WorkDoneProgress::Begin(WorkDoneProgressBegin {
            title: title.to_owned(),
            cancellable: Some(true),
            message: None,
            percentage,
        }));
        shown
    }

    fn report(&self, (done, total): Count) {
        self.send(WorkDoneProgress::Report(WorkDoneProgressReport {
            cancellable: None,
            message: Some(format!("{done}/{total} files")),
            percentage: (done * 100).checked_div(total).map(|percentage| percentage.min(100) as u32),
        }));
    }

    fn send(&self, progress: WorkDoneProgress) {
        let params =
            ProgressParams { token: self.token.clone(), value: ProgressParamsValue::WorkDone(progress) };
        self.session.editor.notify::<Progress>(params);
    }
}

impl Drop for Shown<'_> {
    fn drop(&mut self) {
        self.session.queries.shown.lock().remove(&self.token);
        self.send(WorkDoneProgress::End(WorkDoneProgressEnd::default()));
    }
}
