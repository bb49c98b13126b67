//! The projects that each oracle's folder lists, and the floors of their languages.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::Result;

pub const PROJECTS_FILE: &str = "projects.json";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Project {
    pub name: String,
    pub language: Language,
    pub purpose: Purpose,
    #[serde(default)]
    pub quick: bool,
    #[serde(default)]
    pub exceptions: Vec<Exception>,
    /// The oracle's folder.
    #[serde(skip)]
    pub folder: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    Tuning,
    HeldOut,
}

/// A token about which the language's tool is wrong.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exception {
    /// `path:line:column`.
    pub token: String,
    pub reason: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Go,
    Java,
    TypeScript,
    Rust,
    Python,
    JavaScript,
    C,
    Cpp,
    CSharp,
    Php,
}

/// The least shares that pass. No language may lose a true reference or break a build.
pub struct Floors {
    pub precision: f64,
    pub recall: f64,
    pub sound_renames: Option<f64>,
}

impl Language {
    pub fn name(self) -> &'static str {
        match self {
            Self::Go => "go",
            Self::Java => "java",
            Self::TypeScript => "typescript",
            Self::Rust => "rust",
            Self::Python => "python",
            Self::JavaScript => "javascript",
            Self::C => "c",
            Self::Cpp => "cpp",
            Self::CSharp => "csharp",
            Self::Php => "php",
        }
    }

    /// A parameter without a default, as `purlin signature --add` takes it.
    pub fn new_parameter(self) -> &'static str {
        match self {
            Self::Go => "extra907 int=0",
            Self::Java | Self::C | Self::Cpp | Self::CSharp => "int extra907=0",
            Self::TypeScript => "extra907: number=0",
            Self::Rust => "extra907: u8=0",
            Self::Python | Self::JavaScript => "extra907=0",
            Self::Php => "int $extra907=0",
        }
    }

    pub fn floors(self) -> Floors {
        let (precision, recall, sound_renames) = match self {
            Self::Go | Self::Java => (0.998, 0.99, Some(0.95)),
            Self::TypeScript | Self::Rust => (0.995, 0.97, Some(0.90)),
            Self::Python | Self::JavaScript => (0.99, 0.95, None),
            Self::C | Self::CSharp => (0.995, 0.97, None),
            Self::Cpp | Self::Php => (0.99, 0.90, None),
        };
        Floors { precision, recall, sound_renames }
    }
}

pub fn read(oracles: &Path) -> Result<Vec<Project>> {
    let mut projects = Vec::new();
    for folder in entries(oracles)? {
        let path = folder.join(PROJECTS_FILE);
        let parse = || -> Result<Vec<Project>> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
        let listed = parse().map_err(|error| format!("{}: {error}", path.display()))?;
        projects.extend(listed.into_iter().map(|project| Project { folder: folder.clone(), ..project }));
    }
    Ok(projects)
}

/// What a folder holds, in order.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
