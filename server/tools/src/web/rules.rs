//! The rules for addresses as a value, for work that goes on making requests once it has passed the gate.

use std::net::IpAddr;

use purlin_config::Permissions;
use purlin_text::Root;
use reqwest::Url;

use super::{Resolver, is_public};
use crate::policy::{Policy, Ruling};
use crate::{Grant, ToolError};

#[derive(Clone)]
pub struct FetchRules {
    pub(crate) permissions: Permissions,
    pub(crate) grants: Vec<Grant>,
    pub(crate) root: Root,
    /// The user has said yes in advance to whatever would be asked.
    pub(crate) is_agreed: bool,
    pub(crate) resolver: Resolver,
}

impl FetchRules {
    fn policy(&self) -> Policy<'_> {
        let (grants, root) = (self.grants.clone(), self.root.clone());
        Policy { permissions: &self.permissions, grants, root, user_home: None, own_folders: Vec::new() }
    }

    /// Whether `url` may be asked for without a question.
    pub fn admits(&self, url: &Url) -> bool {
        match self.policy().fetch(url) {
            Ruling::Allow => true,
            Ruling::Ask { .. } => self.is_agreed,
            Ruling::Insist(_) | Ruling::Deny(_) => false,
        }
    }

    /// The addresses to connect to for `url`, and no others. A private one needs a rule of its own.
    pub async fn addresses(&self, url: &Url) -> Result<Vec<IpAddr>, ToolError> {
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
        let resolver = self.resolver.clone();
        let addresses = match host.parse::<IpAddr>() {
            Ok(address) => vec![address],
            Err(_) => {
                crate::blocking(move || resolver(&host)).await?.map_err(|error| unfetched(url, error))?
            }
        };
        match addresses.iter().find(|address| !is_public(**address)) {
            Some(private) if !self.policy().opens_private_address(url) => Err(ToolError::Denied(format!(
                "{url} leads to the private address {private}, and `fetch_allow` does not list it"
            ))),
            _ => Ok(addresses),
        }
    }
}

pub(crate) fn unfetched(url: &Url, reason: impl std::fmt::Display) -> ToolError {
    ToolError::Failed(format!("cannot fetch {url}: {reason}"))
}
