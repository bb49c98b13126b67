//! One request to addresses that have been checked, and its answer as text.

use std::error::Error;
use std::net::{IpAddr, SocketAddr};

use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use reqwest::{Client, Url, redirect};

const MAX_BODY_BYTES: usize = 2_000_000;
const TEXT_WIDTH: usize = 400;

pub(crate) enum Response {
    Text(String),
    Redirect(Url),
}

/// No proxy is used and no name is looked up, since either could lead elsewhere than `addresses`.
pub(crate) async fn get(url: &Url, addresses: &[IpAddr]) -> Result<Response, String> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds far faster than aws-lc")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let addresses: Vec<_> = addresses.iter().map(|address| SocketAddr::new(*address, 0)).collect();
    let client = Client::builder()
        .no_proxy()
        .redirect(redirect::Policy::none())
        .resolve_to_addrs(url.host_str().unwrap_or_default(), &addresses)
        .user_agent(concat!("purlin/", env!("CARGO_PKG_VERSION")));
    let request =
        client.build().map_err(cause)?.get(url.clone()).header(ACCEPT, "text/*, application/json, */*;q=0.1");
    let mut response = request.send().await.map_err(cause)?;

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
    let kind = header(CONTENT_TYPE).unwrap_or("text/plain").to_ascii_lowercase();
    if !["text/", "json", "xml", "javascript", "yaml", "toml"].iter().any(|it| kind.contains(it)) {
        return Err(format!("it is {kind}, and not text"));
    }
    let mut body = Vec::new();
    while body.len() <= MAX_BODY_BYTES
        && let Some(chunk) = response.chunk().await.map_err(cause)?
    {
        body.extend_from_slice(&chunk);
    }
    let note = if body.len() > MAX_BODY_BYTES {
        "[the page is over the limit of 2 MB, and was cut there]\n"
    } else {
        ""
    };
    body.truncate(MAX_BODY_BYTES);
    let text =
        tokio::task::spawn_blocking(move || readable(&body, &kind)).await.map_err(|it| it.to_string())??;
    Ok(Response::Text(format!("{note}{text}")))
}

fn readable(body: &[u8], kind: &str) -> Result<String, String> {
    if !kind.contains("html") {
        return Ok(String::from_utf8_lossy(body).into_owned());
    }
    let config = html2text::config::plain().raw_mode(true).allow_width_overflow().no_link_wrapping();
    config.string_from_read(body, TEXT_WIDTH).map_err(|error| error.to_string())
}

/// The innermost error is the telling one.
fn cause(error: reqwest::Error) -> String {
    let causes = std::iter::successors(Some(&error as &dyn Error), |it| (*it).source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
