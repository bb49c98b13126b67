//! What the browser may reach.
//!
//! Each request is judged by its address, as a fetch is. That alone would miss WebSockets, and a name that
//! resolves to something else the second time. So every connection also goes through a SOCKS proxy here, which
//! knows only the hosts of requests that were allowed, at the addresses that were checked.

use std::collections::{HashMap, HashSet};
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use parking_lot::Mutex;
use purlin_text::{Document, RelPath, Root, read_document};
use purlin_workspace::may_hold_credentials;
use reqwest::Url;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use crate::{FetchRules, Redactor, ToolError};

const SOCKS: u8 = 5;
const CONNECT_BY_NAME: [u8; 4] = [SOCKS, 1, 0, 3];
const SUCCEEDED: u8 = 0;
const NOT_ALLOWED: u8 = 2;
const REFUSED: u8 = 5;

pub(super) struct Border {
    /// Those of the latest call.
    rules: Mutex<FetchRules>,
    redactor: Redactor,
    /// The sites that the user has agreed to visit.
    agreed: Mutex<HashSet<String>>,
    checked: Mutex<HashMap<(String, u16), Vec<IpAddr>>>,
}

impl Border {
    pub fn new(rules: FetchRules, redactor: Redactor) -> Self {
        Self { rules: rules.into(), redactor, agreed: Mutex::default(), checked: Mutex::default() }
    }

    pub fn go_by(&self, rules: FetchRules) {
        *self.rules.lock() = rules;
    }

    /// For an address that has passed the gate. A site that a rule has let through keeps to that rule.
    pub fn agree_to(&self, url: &Url) {
        if !self.rules.lock().admits(url) {
            self.agreed.lock().insert(url.origin().ascii_serialization());
        }
    }

    pub async fn admit(&self, url: &Url) -> Result<(), ToolError> {
        let rules = self.rules.lock().clone();
        if url.scheme() == "file" {
            let path = url
                .to_file_path()
                .map_err(|()| ToolError::Denied(format!("{url} is not on this machine")))?;
            return self.admit_file(&rules.root, &rules.root.confine(path)?);
        }
        let is_agreed = self.agreed.lock().contains(&url.origin().ascii_serialization());
        if !(FetchRules { is_agreed: rules.is_agreed || is_agreed, ..rules.clone() }).admits(url) {
            return Err(ToolError::Denied(format!(
                "{} is not allowed; list it in `fetch_allow`",
                url.origin().ascii_serialization()
            )));
        }
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
        let addresses = rules.addresses(url).await?;
        self.checked.lock().insert((host, url.port_or_known_default().unwrap_or(0)), addresses);
        Ok(())
    }

    /// A picture of a file cannot be redacted.
    fn admit_file(&self, root: &Root, path: &RelPath) -> Result<(), ToolError> {
        let has_secrets = |it: Document| !it.is_binary() && !self.redactor.find(it.text()).is_empty();
        if root.join(path).is_dir()
            || may_hold_credentials(path)
            || read_document(root, path).is_ok_and(has_secrets)
        {
            return Err(ToolError::Denied(format!(
                "{path} is a folder, or may hold secrets that a picture would show"
            )));
        }
        Ok(())
    }

    pub async fn serve(self: Arc<Self>, listener: TcpListener) {
        let mut connections = JoinSet::new();
        while let Ok((browser, _)) = listener.accept().await {
            while connections.try_join_next().is_some() {}
            connections.spawn(self.clone().relay(browser));
        }
    }

    /// RFC 1928, as far as Chromium uses it: it sends even a numeric address as a name.
    async fn relay(self: Arc<Self>, mut browser: TcpStream) -> io::Result<()> {
        browser.read_u8().await?;
        counted_bytes(&mut browser).await?;
        browser.write_all(&[SOCKS, SUCCEEDED]).await?;
        if browser.read_u32().await?.to_be_bytes() != CONNECT_BY_NAME {
            return browser.write_all(&reply(NOT_ALLOWED)).await;
        }
        let host = String::from_utf8_lossy(&counted_bytes(&mut browser).await?).into_owned();
        let port = browser.read_u16().await?;
        let Some(addresses) = self.checked.lock().get(&(host, port)).cloned() else {
            return browser.write_all(&reply(NOT_ALLOWED)).await;
        };
        let addresses: Vec<_> = addresses.into_iter().map(|address| SocketAddr::new(address, port)).collect();
        let Ok(mut site) = TcpStream::connect(&addresses[..]).await else {
            return browser.write_all(&reply(REFUSED)).await;
        };
        browser.write_all(&reply(SUCCEEDED)).await?;
        tokio::io::copy_bidirectional(&mut browser, &mut site).await.map(drop)
    }
}

async fn counted_bytes(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; stream.read_u8().await?.into()];
    stream.read_exact(&mut bytes).await?;
    Ok(bytes)
}

fn reply(code: u8) -> [u8; 10] {
    [SOCKS, code, 0, 1, 0, 0, 0, 0, 0, 0]
}
