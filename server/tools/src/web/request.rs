//! One request to addresses that have been checked, and its answer as text.

use std::error::Error;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use reqwest::{Client, ClientBuilder, RequestBuilder, Url, redirect};
use serde::de::DeserializeOwned;

const MAX_BODY_BYTES: usize = 2_000_000;
const SERVICE_TIME_LIMIT: Duration = Duration::from_secs(30);

pub(crate) enum Response<Content> {
    Content(Content),
    Redirect(Url),
}

/// Where each of our HTTP clients starts.
pub fn client_builder() -> ClientBuilder {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds far faster than aws-lc")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().user_agent(concat!("purlin/", env!("CARGO_PKG_VERSION")))
}

/// No proxy is used and no name is looked up, since either could lead elsewhere than `addresses`.
pub(super) async fn open(
    url: &Url,
    addresses: &[IpAddr],
    accept: &str,
) -> Result<Response<reqwest::Response>, String> {
    let addresses: Vec<_> = addresses.iter().map(|address| SocketAddr::new(*address, 0)).collect();
    let client = client_builder()
        .no_proxy()
        .redirect(redirect::Policy::none())
        .resolve_to_addrs(url.host_str().unwrap_or_default(), &addresses);
    let request = client.build().map_err(cause)?.get(url.clone()).header(ACCEPT, accept);
    let response = request.send().await.map_err(cause)?;

    let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
    if let Some(location) = header(LOCATION).filter(|_| response.status().is_redirection()) {
        return url
            .join(location)
            .map(Response::Redirect)
            .map_err(|error| format!("it redirects badly: {error}"));
    }
    if !response.status().is_success() {
        return Err(format!("the server answered {}", response.status()));
    }
    Ok(Response::Content(response))
}

pub(crate) async fn get(url: &Url, addresses: &[IpAddr]) -> Result<Response<String>, String> {
    let response = match open(url, addresses, "text/*, application/json, */*;q=0.1").await? {
        Response::Content(response) => response,
        Response::Redirect(next) => return Ok(Response::Redirect(next)),
    };
    let kind = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let kind = kind.unwrap_or("text/plain").to_ascii_lowercase();
    if !["text/", "json", "xml", "javascript", "yaml", "toml"].iter().any(|it| kind.contains(it)) {
        return Err(format!("it is {kind}, and not text"));
    }
    let mut body = start_of(response).await?;
    let note = if body.len() > MAX_BODY_BYTES {
        "[the page is over the limit of 2 MB, and was cut there]\n"
    } else {
        ""
    };
    body.truncate(MAX_BODY_BYTES);
    let text =
        tokio::task::spawn_blocking(move || readable(&body, &kind)).await.map_err(|it| it.to_string())??;
    Ok(Response::Content(format!("{note}{text}")))
}

/// The body, of which a little more than the limit is read at most.
async fn start_of(mut response: reqwest::Response) -> Result<Vec<u8>, String> {
    let mut body = Vec::new();
    while body.len() <= MAX_BODY_BYTES
        && let Some(chunk) = response.chunk().await.map_err(cause)?
    {
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// The answer of a service whose address the user has configured, so that no rule is needed to reach it.
pub async fn json_from<Answer: DeserializeOwned>(
    request: impl FnOnce(Client) -> RequestBuilder,
) -> Result<Answer, String> {
    // A redirect would take a key to wherever it leads.
    let client = client_builder()
        .redirect(redirect::Policy::none())
        .timeout(SERVICE_TIME_LIMIT)
        .build()
        .map_err(cause)?;
    let response = request(client).header(ACCEPT, "application/json").send().await.map_err(cause)?;
    if !response.status().is_success() {
        return Err(format!("it answered {}", response.status()));
    }
    serde_json::from_slice(&start_of(response).await?)
        .map_err(|error| format!("its answer is not what was expected: {error}"))
}

fn readable(body: &[u8], kind: &str) -> Result<String, String> {
    let text = String::from_utf8_lossy(body);
    if kind.contains("html") { super::html::text_of(&text) } else { Ok(text.into_owned()) }
}

/// The innermost error is the telling one.
pub fn innermost_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |it| (*it).source()).last().unwrap_or(error).to_string()
}

pub(super) fn cause(error: reqwest::Error) -> String {
    innermost_cause(&error)
}
