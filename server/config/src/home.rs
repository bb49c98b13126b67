//! Where the user's settings, data and cache live.

use std::path::{self, Path, PathBuf};

use crate::Environment;

/// The user's Purlin folders. They need not exist yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    config: PathBuf,
    data: PathBuf,
    cache: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum HomeError {
    #[error("cannot find your home folder; set PURLIN_HOME to a folder that Purlin may use")]
    Unknown,
    #[error("cannot resolve PURLIN_HOME ({0}); set it to an absolute path")]
    Unresolved(std::io::Error),
}

impl Home {
    /// Everything under `PURLIN_HOME` when that is set, else the platform's folders.
    pub fn locate(environment: &Environment) -> Result<Self, HomeError> {
        if let Some(folder) = environment.get("PURLIN_HOME") {
            let folder = path::absolute(folder).map_err(HomeError::Unresolved)?;
            return Ok(Self { data: folder.join("data"), cache: folder.join("cache"), config: folder });
        }
        let inside = |base: Option<PathBuf>| base.map(|base| base.join("purlin")).ok_or(HomeError::Unknown);
        Ok(Self {
            config: inside(dirs::config_dir())?,
            data: inside(dirs::data_dir())?,
            cache: inside(dirs::cache_dir())?,
        })
    }

    /// What the user writes.
    pub fn config_folder(&self) -> &Path {
        &self.config
    }

    /// What Purlin must not lose.
    pub fn data_folder(&self) -> &Path {
        &self.data
    }

    /// What may be deleted at any time.
    pub fn cache_folder(&self) -> &Path {
        &self.cache
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn purlin_home_holds_everything_and_is_made_absolute() {
        let home = Home::locate(&Environment::from_pairs([("PURLIN_HOME", "mine")])).unwrap();
        let folder = std::env::current_dir().unwrap().join("mine");
        assert_eq!(home.config_folder(), folder);
        assert_eq!(home.data_folder(), folder.join("data"));
        assert_eq!(home.cache_folder(), folder.join("cache"));
    }
}
