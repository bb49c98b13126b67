//! `measured.json` in the user's data folder: each model's latest score, for `purlin models` to show.

use std::collections::BTreeMap;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    pub passed: u32,
    pub trials: u32,
}

/// Returns the file's path. One that cannot be read is left as it is, since its scores cost time and money.
pub fn record(data_folder: &Path, model: &str, score: Score) -> Result<PathBuf> {
    let path = data_folder.join("measured.json");
    let update = || -> Result<()> {
        let mut scores: BTreeMap<String, Score> = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => BTreeMap::new(),
            bytes => serde_json::from_slice(&bytes?)?,
        };
        scores.insert(model.to_owned(), score);
        fs::create_dir_all(data_folder)?;
        let mut file = NamedTempFile::new_in(data_folder)?;
        writeln!(file, "{}", serde_json::to_string_pretty(&scores)?)?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        Ok(())
    };
    update().map_err(|error| format!("cannot record the score in {}: {error}", path.display()))?;
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_replaces_its_models_and_keeps_the_others() {
        let home = tempfile::tempdir().unwrap();
        let data = home.path().join("data");
        for (model, passed) in [("a", 1), ("b", 2), ("a", 3)] {
            record(&data, model, Score { passed, trials: 36 }).unwrap();
        }
        let text: String =
            fs::read_to_string(data.join("measured.json")).unwrap().split_whitespace().collect();
        assert_eq!(text, r#"{"a":{"passed":3,"trials":36},"b":{"passed":2,"trials":36}}"#);
    }

    #[test]
    fn a_damaged_file_is_reported_and_kept() {
        let data = tempfile::tempdir().unwrap();
        let path = data.path().join("measured.json");
        fs::write(&path, "{").unwrap();
        let error = record(data.path(), "a", Score { passed: 1, trials: 36 }).unwrap_err();
        assert!(error.to_string().contains("measured.json"), "{error}");
        assert_eq!(fs::read_to_string(path).unwrap(), "{");
    }
}
