//! One model server over HTTP: the client, its key, and failures turned into advice.

use std::error::Error;
use std::net::IpAddr;
use std::time::Duration;

use purlin_config::Environment;
use reqwest::{Client, RequestBuilder, Response, StatusCode, Url, redirect};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use crate::error::{ServerError, exceeds_context, excerpt};
use crate::stream::{self, Decoder};
use crate::{ModelError, Reply, TextSink, variables};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ERROR_BYTES: usize = 64 * 1024;

/// What to tell the user about the failures whose remedy depends on the provider.
pub(crate) struct Advice {
    pub unreachable: &'static str,
    pub not_found: String,
    pub context_exceeded: &'static str,
}

pub(crate) struct Server {
    client: Client,
    base_url: Url,
    key_variable: Option<&'static str>,
    key: Option<String>,
    patience: Duration,
    advice: Advice,
}

impl Server {
    pub(crate) fn new(
        base_url: Url,
        key_variable: Option<&'static str>,
        advice: Advice,
        environment: &Environment,
    ) -> Result<Self, ModelError> {
        let key = key_variable.map(|name| read_key(name, environment)).transpose()?.flatten();
        let client = build_client(&base_url).map_err(|error| ModelError::Unreachable {
            server: base_url.origin().ascii_serialization(),
            cause: root_cause(&error),
            advice: "Check this machine's certificates and proxy settings",
        })?;
        Ok(Self { client, base_url, key_variable, key, patience: variables::patience(environment)?, advice })
    }

    /// Waits no longer than `limit`, for questions that a healthy server answers at once.
    pub(crate) fn with_patience_of_at_most(self, limit: Duration) -> Self {
        Self { patience: self.patience.min(limit), ..self }
    }

    /// The server's name for messages. It leaves out the path and the query, which may hold secrets.
    pub(crate) fn origin(&self) -> String {
        self.base_url.origin().ascii_serialization()
    }

    pub(crate) async fn get<Answer: DeserializeOwned>(&self, path: &str) -> Result<Answer, ModelError> {
        self.read_json(self.client.get(self.url(path))).await
    }

    pub(crate) async fn post<Answer: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<Answer, ModelError> {
        self.read_json(self.client.post(self.url(path)).json(body)).await
    }

    pub(crate) async fn stream_reply(
        &self,
        path: &str,
        body: &impl Serialize,
        decoder: impl Decoder,
        on_text: &mut TextSink<'_>,
    ) -> Result<Reply, ModelError> {
        let response = self.send(self.client.post(self.url(path)).json(body)).await?;
        stream::decode(response.bytes_stream(), decoder, self.patience, on_text).await
    }

    fn url(&self, path: &str) -> Url {
        let mut url = self.base_url.clone();
        url.set_path(&format!("{}/{path}", self.base_url.path().trim_end_matches('/')));
        url
    }

    async fn read_json<Answer: DeserializeOwned>(
        &self,
        request: RequestBuilder,
    ) -> Result<Answer, ModelError> {
        let response = self.send(request).await?;
        let answer = stream::within(self.patience, response.json()).await?;
        answer.map_err(|error| ModelError::malformed(root_cause(&error)))
    }

    async fn send(&self, mut request: RequestBuilder) -> Result<Response, ModelError> {
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        match stream::within(self.patience, request.send()).await? {
            Ok(response) if response.status().is_success() => Ok(response),
            Ok(response) => Err(self.rejection(response).await),
            Err(error) => Err(ModelError::Unreachable {
                server: self.origin(),
                cause: root_cause(&error),
                advice: self.advice.unreachable,
            }),
        }
    }

    async fn rejection(&self, mut response: Response) -> ModelError {
        #[derive(Deserialize)]
        struct Body {
            error: ServerError,
        }

        let status = response.status();
        let mut body = Vec::new();
        while body.len() < MAX_ERROR_BYTES
            && let Ok(Ok(Some(chunk))) = timeout(self.patience, response.chunk()).await
        {
            body.extend_from_slice(&chunk);
        }
        let mut message = match serde_json::from_slice::<Body>(&body) {
            Ok(body) => body.error.into_message(),
            Err(_) if body.is_empty() => status.canonical_reason().unwrap_or("no reason given").to_owned(),
            Err(_) => String::from_utf8_lossy(&body).into_owned(),
        };
        // Some servers quote the key that they refuse.
        if let Some(key) = &self.key {
            message = message.replace(key, "***");
        }
        let advice = self.advice_for(status, &message);
        ModelError::Rejected {
            server: self.origin(),
            status: status.as_u16(),
            message: excerpt(&message),
            advice,
        }
    }

    fn advice_for(&self, status: StatusCode, message: &str) -> String {
        match (status.as_u16(), self.key_variable) {
            (300..=399, _) => "Redirects are not followed: give the final address",
            (401 | 403, Some(variable)) => {
                return format!("Set {variable} to a key that this server accepts");
            }
            (404, _) => &self.advice.not_found,
            (429, _) => "Wait and try again, or check your quota",
            _ if exceeds_context(message) => self.advice.context_exceeded,
            _ if message.contains("support tools") => "Choose a model that can call tools",
            (500.., _) => "Try again, or look at the server's log",
            _ => "Check the model's name and the server's settings",
        }
        .to_owned()
    }
}

fn read_key(name: &'static str, environment: &Environment) -> Result<Option<String>, ModelError> {
    match environment.get(name).map(str::trim).filter(|key| !key.is_empty()) {
        Some(key) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
            Err(ModelError::InvalidVariable { name, expected: "a key of visible ASCII characters" })
        }
        key => Ok(key.map(str::to_owned)),
    }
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

fn is_loopback(server: &Url) -> bool {
    let host = server.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// The innermost error is the telling one ("Connection refused"); the outer ones only repeat the URL.
fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    excerpt(&error.to_string())
}
