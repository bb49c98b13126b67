//! Getting a plugin into a folder beside the installed ones, from which one rename puts it in place.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use purlin_config::Environment;
use purlin_tools::{ToolError, blocking, child};
use schemars::JsonSchema;
use serde::Deserialize;
use tempfile::TempDir;

use super::shelf::{Manifest, Plugin, files_in};

const FETCH_TIME: Duration = Duration::from_secs(300);
/// A package's scripts would run before anybody had seen it.
const NPM_INSTALL: [&str; 6] =
    ["npm", "install", "--ignore-scripts", "--omit=dev", "--no-audit", "--no-fund"];

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Local,
    Git,
    Npm,
    #[default]
    Auto,
}

pub(super) enum Source {
    Local(PathBuf),
    Git { url: String, branch: Option<String> },
    Npm(String),
}

pub(super) struct Staged {
    pub plugin: Plugin,
    stage: TempDir,
}

impl Kind {
    /// A path that exists wins, since a bare word is also a package's name.
    pub fn of(self, source: &str, root: &Path) -> Self {
        let address = source.split('#').next().unwrap_or(source);
        match self {
            Self::Auto if address.ends_with(".tgz") => Self::Npm,
            Self::Auto
                if address.contains("://") || address.starts_with("git@") || address.ends_with(".git") =>
            {
                Self::Git
            }
            Self::Auto if root.join(source).exists() || source.starts_with(['.', '/', '~']) => Self::Local,
            Self::Auto => Self::Npm,
            given => given,
        }
    }
}

impl Source {
    /// The command that gets it, but for the folder that it goes to.
    pub fn words(&self) -> Option<Vec<String>> {
        let words =
            |fixed: &[&str], last: &str| fixed.iter().chain([&last]).map(|it| (*it).to_owned()).collect();
        Some(match self {
            Self::Local(_) => return None,
            Self::Git { url, branch } => {
                let branch =
                    branch.as_ref().map_or("--single-branch".to_owned(), |it| format!("--branch={it}"));
                words(&["git", "clone", "--quiet", "--depth=1", &branch, "--"], url)
            }
            Self::Npm(package) => words(
                &[&NPM_INSTALL[..], &["--install-strategy=shallow", "--install-links", "--"]].concat(),
                package,
            ),
        })
    }

    pub async fn stage(&self, shelf: &Path, environment: &Environment) -> Result<Staged, ToolError> {
        fs::create_dir_all(shelf).map_err(ToolError::failed)?;
        let stage =
            tempfile::Builder::new().prefix(".staged-").tempdir_in(shelf).map_err(ToolError::failed)?;
        let mut folder = stage.path().join("new");
        let spelled = match self {
            Self::Local(path) => {
                let (from, to) = (path.clone(), folder.clone());
                let copied = blocking(move || copy(&from, &to)).await?;
                copied
                    .map_err(|error| ToolError::Failed(format!("cannot copy {}: {error}", path.display())))?;
                if path.is_dir() { path.file_name() } else { path.file_stem() }
                    .unwrap_or_default()
                    .display()
                    .to_string()
            }
            Self::Git { url, .. } => {
                run(
                    [self.words().unwrap_or_default(), vec!["new".to_owned()]].concat(),
                    stage.path(),
                    environment,
                )
                .await?;
                fs::remove_dir_all(folder.join(".git")).map_err(ToolError::failed)?;
                url.trim_end_matches('/').trim_end_matches(".git").to_owned()
            }
            Self::Npm(_) => {
                fs::write(stage.path().join("package.json"), "{}").map_err(ToolError::failed)?;
                run(self.words().unwrap_or_default(), stage.path(), environment).await?;
                let installed = Manifest::of(stage.path()).map_err(ToolError::Failed)?.dependencies;
                let package =
                    installed.keys().next().ok_or_else(|| ToolError::failed("npm installed nothing"))?;
                folder = stage.path().join("node_modules").join(package);
                package.clone()
            }
        };
        let Manifest { name, dependencies, .. } = Manifest::of(&folder).map_err(ToolError::Failed)?;
        if !dependencies.is_empty() && !folder.join("node_modules").exists() {
            run(NPM_INSTALL.map(str::to_owned).into(), &folder, environment).await?;
        }
        let name = name.unwrap_or(spelled).rsplit(['/', ':']).next().unwrap_or_default().to_owned();
        Ok(Staged { plugin: Plugin::read(name, folder, false).map_err(ToolError::Failed)?, stage })
    }
}

impl Staged {
    /// Where it may write during its trial.
    pub fn scratch(&self) -> PathBuf {
        self.stage.path().join("data")
    }

    pub fn destined_for(&self, shelf: &Path) -> Plugin {
        Plugin { folder: shelf.join(&self.plugin.name), ..self.plugin.clone() }
    }

    /// What was there goes only once the new one is in its place.
    pub fn swap_into(self, place: &Path) -> io::Result<()> {
        let old = self.stage.path().join("old");
        let was_there = place.symlink_metadata().is_ok();
        was_there.then(|| fs::rename(place, &old)).transpose()?;
        fs::rename(&self.plugin.folder, place).inspect_err(|_| _ = fs::rename(&old, place))
    }
}

async fn run(words: Vec<String>, folder: &Path, environment: &Environment) -> Result<(), ToolError> {
    let mut command = child::command(&words[0], folder, environment);
    command.args(&words[1..]);
    child::output(command, FETCH_TIME).await.map(drop).map_err(ToolError::Failed)
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir(to)?;
    if from.metadata()?.is_file() {
        return fs::copy(from, to.join("index").with_extension(from.extension().unwrap_or_default()))
            .map(drop);
    }
    for path in files_in(from)? {
        to.join(&path).parent().map(fs::create_dir_all).transpose()?;
        fs::copy(from.join(&path), to.join(&path))?;
    }
    Ok(())
}
