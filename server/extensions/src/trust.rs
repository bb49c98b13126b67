//! Which of a project's own servers and plugins the user has trusted. Each is known by a digest of all that it
//! runs, so that any change asks again, and no secret in a definition is stored.

use purlin_store::{History, StoreError};
use purlin_tools::hex;
use sha2::{Digest, Sha256};

const LIST: &str = "trusted-extensions";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Claim {
    /// Such as `plugin NAME`.
    pub subject: String,
    pub digest: String,
}

pub(crate) fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(bytes))
}

impl Claim {
    /// As it is stored.
    fn line(&self) -> String {
        format!("{} {}", self.digest, self.subject)
    }

    pub fn is_trusted(&self, history: &History) -> bool {
        history.list(LIST).is_ok_and(|trusted| trusted.contains(&self.line()))
    }

    pub fn trust(&self, history: &History) -> Result<(), StoreError> {
        revoke(&self.subject, history)?;
        history.add_to_list(LIST, &self.line())
    }
}

pub(crate) fn revoke(subject: &str, history: &History) -> Result<(), StoreError> {
    let mut trusted = history.list(LIST)?;
    trusted.retain(|line| line.split_once(' ').is_none_or(|(_, its)| its != subject));
    history.set_list(LIST, &trusted)
}

pub(crate) fn trust_only(claims: &[Claim], history: &History) -> Result<(), StoreError> {
    history.set_list(LIST, &claims.iter().map(Claim::line).collect::<Vec<_>>())
}
