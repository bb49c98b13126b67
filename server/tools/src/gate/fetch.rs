//! A fetch's way through the gate. Each redirect is a new request, and is judged like the first.

use std::time::{Duration, Instant};

use purlin_protocol::run::Action;
use reqwest::Url;

use super::consent::Question;
use super::{Gate, Output, Passage};
use crate::ToolError;
use crate::policy::Ruling;
use crate::web::{self, MAX_REDIRECTS, Response, unfetched};

/// For all of the requests together. The time that the user takes to answer does not count.
const TIME_LIMIT: Duration = Duration::from_secs(30);

impl Gate<'_> {
    pub(super) async fn fetch(
        &self,
        passage: &mut Passage,
        mut url: Url,
        offset: usize,
    ) -> Result<Output, ToolError> {
        let (mut time_left, mut approved) = (TIME_LIMIT, None);
        for _ in 0..=MAX_REDIRECTS {
            // A site that the user has just agreed to may redirect within itself.
            if approved != Some(url.origin()) {
                approved = self.admit_fetch(passage, &url).await?.then(|| url.origin());
            }
            let started = Instant::now();
            let response = self.unless_cancelled(tokio::time::timeout(time_left, self.request(&url))).await?;
            time_left = time_left.saturating_sub(started.elapsed());
            match response.map_err(|_| unfetched(&url, format!("it took over {TIME_LIMIT:?}")))?? {
                Response::Redirect(next) => url = next,
                Response::Content(text) => {
                    return Ok(Output {
                        text: web::part_from(&self.redactor.redact(&text), offset),
                        ..Output::default()
                    });
                }
            }
        }
        Err(unfetched(&url, format!("it redirects more than {MAX_REDIRECTS} times")))
    }

    /// Says whether that took more than a rule.
    pub(super) async fn admit_fetch(&self, passage: &mut Passage, url: &Url) -> Result<bool, ToolError> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err(ToolError::Failed(format!("{url} is not an http or https address")));
        }
        let ruling = self.policy().fetch(url);
        let is_asked = matches!(ruling, Ruling::Ask { .. });
        let action = || Action::Fetch { url: url.to_string() };
        self.obtain_consent(passage, ruling, Question::plain(&format!("Fetch {url}"), action)).await?;
        Ok(is_asked)
    }

    async fn request(&self, url: &Url) -> Result<Response<String>, ToolError> {
        let addresses = self.resources.fetch_rules(&self.root).addresses(url).await?;
        web::get(url, &addresses).await.map_err(|reason| unfetched(url, reason))
    }
}
