//! One model server over HTTP: the client, its key, and failures turned into advice.

use std::error::Error;
use std::net::IpAddr;
use std::time::Duration;

use reqwest::header::HeaderValue;
use reqwest::{Client, RequestBuilder, Response, Url, redirect};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Complaint, ErrorBody};
use crate::retry::{LONGEST_DELAY, Retry};
use crate::stream::{self, Decoder};
use crate::wire::Format;
use crate::{Account, Key, KeySource, ModelError, Sink};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ERROR_BYTES: usize = 64 << 10;
const MAX_ANSWER_BYTES: usize = 32 << 20;

/// Everything about a server that does not depend on the request.
#[derive(Clone)]
pub(crate) struct Endpoint {
    pub url: Url,
    pub format: Format,
    /// Whose key it takes, if any.
    pub account: Option<Account>,
    pub key: Option<Key>,
    /// How long it may stay silent.
    pub patience: Duration,
    pub advice: Advice,
}

/// What to tell the user about the failures whose remedy depends on the provider.
#[derive(Clone)]
pub(crate) struct Advice {
    pub unreachable: String,
    pub not_found: String,
    pub context_exceeded: &'static str,
}

pub(crate) struct Server {
    client: Client,
    pub endpoint: Endpoint,
}

impl Server {
    pub(crate) fn new(endpoint: Endpoint) -> Result<Self, ModelError> {
        let client = build_client(&endpoint.url).map_err(|error| ModelError::Unreachable {
            server: origin(&endpoint.url),
            cause: root_cause(&error),
            advice: "Check this machine's certificates and proxy settings".to_owned(),
            is_local: true,
        })?;
        Ok(Self { client, endpoint })
    }

    pub(crate) async fn get<Answer: DeserializeOwned>(
        &self,
        path: &str,
        query: &[(&str, &str)],
    ) -> Result<Answer, ModelError> {
        self.read_json(self.client.get(self.url(path, query))).await.map_err(|error| self.scrub(error))
    }

    pub(crate) async fn post<Answer: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<Answer, ModelError> {
        self.read_json(self.client.post(self.url(path, &[])).json(body))
            .await
            .map_err(|error| self.scrub(error))
    }

    pub(crate) async fn stream<Reader: Decoder>(
        &self,
        url: Url,
        body: &impl Serialize,
        decoder: Reader,
        sink: &mut Sink<'_>,
    ) -> Result<Reader::Output, ModelError> {
        let response =
            self.send(self.client.post(url).json(body)).await.map_err(|error| self.scrub(error))?;
        let decoding = stream::decode(response.bytes_stream(), decoder, self.endpoint.patience, sink);
        decoding.await.map_err(|error| self.scrub(error))
    }

    pub(crate) fn url(&self, path: &str, query: &[(&str, &str)]) -> Url {
        let mut url = self.endpoint.url.clone();
        url.set_path(&format!("{}/{path}", self.endpoint.url.path().trim_end_matches('/')));
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    /// Some servers quote the key that they refuse.
    fn scrub(&self, error: ModelError) -> ModelError {
        error.scrubbed(self.endpoint.key.as_ref().map(Key::reveal))
    }

    async fn read_json<Answer: DeserializeOwned>(
        &self,
        request: RequestBuilder,
    ) -> Result<Answer, ModelError> {
        let body = self.read(self.send(request).await?, MAX_ANSWER_BYTES).await?;
        if body.len() >= MAX_ANSWER_BYTES {
            return Err(ModelError::TooLarge { part: "answer", limit: MAX_ANSWER_BYTES });
        }
        serde_json::from_slice(&body).map_err(ModelError::malformed)
    }

    /// Stops soon after `limit` bytes.
    async fn read(&self, mut response: Response, limit: usize) -> Result<Vec<u8>, ModelError> {
        let mut body = Vec::new();
        while body.len() < limit
            && let Some(chunk) = stream::within(self.endpoint.patience, response.chunk())
                .await?
                .map_err(|_| ModelError::Cut)?
        {
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, ModelError> {
        let Endpoint { url, patience, advice, .. } = &self.endpoint;
        match stream::within(*patience, self.sign(request).send()).await? {
            Ok(response) if response.status().is_success() => Ok(response),
            Ok(response) => Err(self.rejection(response).await),
            Err(error) => Err(ModelError::Unreachable {
                server: origin(url),
                cause: root_cause(&error),
                advice: advice.unreachable.clone(),
                is_local: error.is_connect() && is_loopback(url),
            }),
        }
    }

    fn sign(&self, request: RequestBuilder) -> RequestBuilder {
        let (request, header, scheme) = match self.endpoint.format {
            Format::Messages => (request.header("anthropic-version", "2023-06-01"), "x-api-key", ""),
            Format::Gemini => (request, "x-goog-api-key", ""),
            Format::Ollama | Format::Completions | Format::Responses => (request, "authorization", "Bearer "),
        };
        let key = self.endpoint.key.as_ref();
        match key.and_then(|key| HeaderValue::try_from(format!("{scheme}{}", key.reveal())).ok()) {
            Some(mut value) => {
                value.set_sensitive(true);
                request.header(header, value)
            }
            None => request,
        }
    }

    async fn rejection(&self, response: Response) -> ModelError {
        let (status, headers) = (response.status(), response.headers().clone());
        let body = self.read(response, MAX_ERROR_BYTES).await.unwrap_or_default();
        let error = serde_json::from_slice::<ErrorBody>(&body).ok().map(|body| body.error);
        let retry = Retry::of_response(status.as_u16(), &headers, error.as_ref());
        let message = match error {
            Some(error) => error.into_message(),
            None if body.is_empty() => status.canonical_reason().unwrap_or("no reason given").to_owned(),
            None => String::from_utf8_lossy(&body).into_owned(),
        };
        let (server, status) = (origin(&self.endpoint.url), status.as_u16());
        ModelError::Rejected {
            server,
            status,
            advice: self.advice_for(status, &message, retry),
            message,
            retry,
        }
    }

    fn advice_for(&self, status: u16, message: &str, retry: Retry) -> String {
        let Endpoint { account, key, advice, .. } = &self.endpoint;
        match (status, Complaint::of(status, message), retry) {
            (300..=399, ..) => "Redirects are not followed: give the final address",
            (_, Some(Complaint::Key), _) => {
                return match (key.as_ref().map(|key| key.source), account) {
                    (Some(KeySource::Variable(name)), _) => {
                        format!("Set {name} to a key that this server accepts")
                    }
                    (Some(_), Some(account)) => {
                        format!("Run `purlin login {account}` with a key that it accepts")
                    }
                    (None, Some(account)) => account.advice(),
                    (_, None) => "Check who may use this server".to_owned(),
                };
            }
            (_, Some(Complaint::Context), _) => advice.context_exceeded,
            (_, Some(Complaint::Tools), _) => "Choose a model that can call tools",
            (404, ..) => &advice.not_found,
            (_, Some(Complaint::Images), _) => "Choose a model with vision, or check the image",
            (.., Retry::After(delay)) if delay > LONGEST_DELAY => {
                return format!("It asks you to wait {} minutes", delay.as_secs().div_ceil(60));
            }
            (402, ..) | (429, _, Retry::Never) => "Check your quota and billing with the provider",
            (413, ..) => "Send fewer or smaller images, or /compact the conversation",
            (429, ..) => "Wait and try again, or check your quota",
            (500.., ..) => "Try again later, or look at the server's log",
            _ => "Check the model's name and the server's settings",
        }
        .to_owned()
    }
}

/// A server's name for messages. It leaves out the path and the query, which may hold secrets.
pub(crate) fn origin(server: &Url) -> String {
    server.origin().ascii_serialization()
}

fn build_client(server: &Url) -> reqwest::Result<Client> {
    // This fails only when a provider is installed already, which is all that reqwest needs.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds far faster than aws-lc")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // A redirect would carry the user's code to a server that they did not name.
    let builder = Client::builder()
        .redirect(redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .user_agent(concat!("purlin/", env!("CARGO_PKG_VERSION")));
    if is_loopback(server) { builder.no_proxy() } else { builder }.build()
}

pub(crate) fn is_loopback(server: &Url) -> bool {
    let host = server.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// The innermost error is the telling one ("Connection refused"); the outer ones only repeat the URL.
fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
