//! The system's keychain, the only place where Purlin keeps a key.

use std::time::Duration;

use keyring::{Entry, Error};
use purlin_config::Environment;

use crate::{Account, ModelError};

const SERVICE: &str = "purlin";
/// Long enough to type a password into the system's own dialog.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug)]
pub struct Keychain {
    is_on: bool,
}

impl Keychain {
    pub(crate) fn new(environment: &Environment) -> Self {
        Self {
            is_on: !environment
                .get("PURLIN_KEYCHAIN")
                .is_some_and(|it| it.trim().eq_ignore_ascii_case("off")),
        }
    }

    pub fn is_on(self) -> bool {
        self.is_on
    }

    pub async fn get(self, account: &Account) -> Result<Option<String>, ModelError> {
        self.with(account, |entry| entry.get_password()).await
    }

    pub async fn set(self, account: &Account, key: String) -> Result<(), ModelError> {
        self.with(account, move |entry| entry.set_password(&key)).await.map(drop)
    }

    /// Whether there was a key to delete.
    pub async fn delete(self, account: &Account) -> Result<bool, ModelError> {
        self.with(account, |entry| entry.delete_credential()).await.map(|found| found.is_some())
    }

    /// `None` if the account has no entry.
    async fn with<T: Send + 'static>(
        self,
        account: &Account,
        work: impl FnOnce(Entry) -> keyring::Result<T> + Send + 'static,
    ) -> Result<Option<T>, ModelError> {
        if !self.is_on {
            return Err(ModelError::Keychain("PURLIN_KEYCHAIN is off".to_owned()));
        }
        let user = account.to_string();
        let working = tokio::task::spawn_blocking(move || match Entry::store_status() {
            Err(cause) => Err(format!("none is running here ({cause})")),
            Ok(()) => match Entry::new(SERVICE, &user).and_then(work) {
                Ok(value) => Ok(Some(value)),
                Err(Error::NoEntry) => Ok(None),
                Err(cause) => Err(cause.to_string()),
            },
        });
        let outcome = tokio::time::timeout(PATIENCE, working).await.ok().and_then(Result::ok);
        outcome.unwrap_or_else(|| Err("it does not answer".to_owned())).map_err(ModelError::Keychain)
    }
}
