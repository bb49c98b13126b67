//! A fetch's way through the gate. Each redirect is a new request, and is judged like the first.

use std::net::IpAddr;
use std::time::{Duration, Instant};

use purlin_protocol::run::Action;
use reqwest::Url;

use super::consent::Question;
use super::{Gate, Output, Passage, blocking};
use crate::ToolError;
use crate::policy::Ruling;
use crate::web::{self, Response};

/// For all of the requests together. The time that the user takes to answer does not count.
const TIME_LIMIT: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 10;
const PAGE_BYTES: usize = 30_000;

impl Gate<'_> {
    pub(super) async fn fetch(
        &self,
        passage: &mut Passage,
        mut url: Url,
        offset: usize,
    ) -> Result<Output, ToolError> {
        let (mut time_left, mut approved) = (TIME_LIMIT, None);
        for _ in 0..=MAX_REDIRECTS {
            if !matches!(url.scheme(), "http" | "https") {
                return Err(ToolError::Failed(format!("{url} is not an http or https address")));
            }
            // A site that the user has just agreed to may redirect within itself.
            let ruling = self.policy().fetch(&url);
            if approved != Some(url.origin()) {
                approved = matches!(ruling, Ruling::Ask { .. }).then(|| url.origin());
                let action = || Action::Fetch { url: url.to_string() };
                self.obtain_consent(
                    passage,
                    ruling,
                    Question { title: &format!("Fetch {url}"), action, proposal: None, plan_id: None },
                )
                .await?;
            }
            let started = Instant::now();
            let response = self.unless_cancelled(tokio::time::timeout(time_left, self.request(&url))).await?;
            time_left = time_left.saturating_sub(started.elapsed());
            match response.map_err(|_| failed(&url, format!("it took over {TIME_LIMIT:?}")))?? {
                Response::Redirect(next) => url = next,
                Response::Text(text) => {
                    return Ok(Output {
                        text: page(&self.redactor.redact(&text), offset),
                        ..Output::default()
                    });
                }
            }
        }
        Err(failed(&url, format!("it redirects more than {MAX_REDIRECTS} times")))
    }

    async fn request(&self, url: &Url) -> Result<Response, ToolError> {
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
        let resolver = self.resolver.clone();
        let addresses = match host.parse::<IpAddr>() {
            Ok(address) => vec![address],
            Err(_) => blocking(move || resolver(&host)).await?.map_err(|error| failed(url, error))?,
        };
        match addresses.iter().find(|address| !web::is_public(**address)) {
            Some(private) if !self.policy().opens_private_address(url) => Err(ToolError::Denied(format!(
                "{url} leads to the private address {private}, and `fetch_allow` does not list it"
            ))),
            _ => web::get(url, &addresses).await.map_err(|reason| failed(url, reason)),
        }
    }
}

fn failed(url: &Url, reason: impl std::fmt::Display) -> ToolError {
    ToolError::Failed(format!("cannot fetch {url}: {reason}"))
}

fn page(text: &str, offset: usize) -> String {
    let start = text.floor_char_boundary(offset);
    match text.floor_char_boundary(start + PAGE_BYTES) {
        _ if text[start..].trim().is_empty() => "[there is no text]".to_owned(),
        end if end == text.len() => text[start..].to_owned(),
        end => format!(
            "{}\n[bytes {start} to {end} of {}; read on with offset {end}]",
            &text[start..end],
            text.len()
        ),
    }
}
