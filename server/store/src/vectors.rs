//! Embeddings, each under its model and a hash of what was embedded. They cost time or money, so they outlive
//! a build of the program.

use std::path::Path;

use rusqlite::{TransactionBehavior, params};

use crate::StoreError;
use crate::disposable::Disposable;

const FORMAT: u64 = 1;
const SCHEMA: &str =
    "CREATE TABLE IF NOT EXISTS vectors (model TEXT, digest INTEGER, bytes BLOB, UNIQUE (model, digest))";

pub struct Vectors(Disposable);

impl Vectors {
    pub fn new(folder: &Path, project: u64) -> Self {
        Self(Disposable::new(folder, project, FORMAT, SCHEMA))
    }

    pub fn for_each(&self, model: &str, mut visit: impl FnMut(u64, &[u8])) -> Result<(), StoreError> {
        self.0.with(|connection| {
            let mut select =
                connection.prepare_cached("SELECT digest, bytes FROM vectors NOT INDEXED WHERE model = ?")?;
            let mut rows = select.query([model])?;
            while let Some(row) = rows.next()? {
                visit(row.get::<_, i64>(0)?.cast_unsigned(), row.get_ref(1)?.as_blob()?);
            }
            Ok(())
        })
    }

    /// `None` forgets a vector.
    pub fn set(&self, model: &str, vectors: &[(u64, Option<Vec<u8>>)]) -> Result<(), StoreError> {
        self.0.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for (digest, bytes) in vectors {
                let digest = digest.cast_signed();
                match bytes {
                    Some(bytes) => transaction
                        .execute("REPLACE INTO vectors VALUES (?, ?, ?)", params![model, digest, bytes]),
                    None => transaction.execute(
                        "DELETE FROM vectors WHERE model = ? AND digest = ?",
                        params![model, digest],
                    ),
                }?;
            }
            transaction.commit()
        })
    }
}
