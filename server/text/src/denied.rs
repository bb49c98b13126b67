//! The paths that the user has put out of reach.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::RelPath;

/// Patterns in the manner of `.gitignore`. Letter case never counts, since on some file systems it does not.
#[derive(Debug, Default)]
pub struct DeniedPaths {
    layers: Vec<Layer>,
    /// For a copy of a project: the root of that, by which absolute patterns go.
    origin: Option<PathBuf>,
}

#[derive(Debug)]
struct Layer {
    all: Gitignore,
    /// Those that start with `/` or `~/`, which may name a folder above the root.
    absolute: Gitignore,
}

impl DeniedPaths {
    /// A `!` pattern makes an exception only within its own layer. `home` is what `~` stands for.
    pub fn new(layers: &[Vec<String>], home: Option<&str>) -> Self {
        let layer = |patterns: &Vec<String>| {
            let spelled_out = |pattern: &String| match (pattern.trim().strip_prefix("~/"), home) {
                (Some(rest), Some(home)) => format!("{}/{rest}", home.trim_end_matches('/')),
                _ => {
                    pattern.trim().strip_prefix("./").map_or(pattern.trim().to_owned(), |it| format!("/{it}"))
                }
            };
            let patterns = patterns.iter().map(spelled_out);
            Layer {
                all: matcher(patterns.clone()),
                absolute: matcher(patterns.filter(|it| it.starts_with('/'))),
            }
        };
        Self {
            layers: layers.iter().filter(|patterns| !patterns.is_empty()).map(layer).collect(),
            origin: None,
        }
    }

    pub fn for_a_copy_of(self, origin: Option<PathBuf>) -> Self {
        Self { origin, ..self }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.layers.is_empty()
    }

    /// `path` is the project's name for the absolute `place`.
    pub(crate) fn cover(&self, path: &RelPath, place: &Path) -> bool {
        let original = self.origin.as_ref().filter(|_| !path.is_outside()).map(|it| it.join(path.as_str()));
        let place = original.as_deref().unwrap_or(place);
        let from_top = place.strip_prefix("/").unwrap_or(place);
        let matches = |patterns: &Gitignore, path: &Path| {
            !path.has_root() && patterns.matched_path_or_any_parents(path, false).is_ignore()
        };
        self.layers.iter().any(|layer| {
            if path.is_outside() {
                matches(&layer.all, from_top)
            } else {
                matches(&layer.all, Path::new(path.as_str())) || matches(&layer.absolute, from_top)
            }
        })
    }
}

/// The patterns were checked when the configuration was read. One that fails even so denies everything.
fn matcher(mut patterns: impl Iterator<Item = String>) -> Gitignore {
    let build = |patterns: &mut dyn Iterator<Item = String>| {
        let mut builder = GitignoreBuilder::new("");
        builder.case_insensitive(true)?;
        for pattern in patterns {
            builder.add_line(None, &pattern)?;
        }
        builder.build()
    };
    build(&mut patterns).or_else(|_| build(&mut ["*".to_owned()].into_iter())).expect("`*` is a pattern")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_cover_names_folders_and_places_outside() {
        let layer = |patterns: &[&str]| patterns.iter().map(|it| (*it).to_owned()).collect();
        let user = layer(&[".env*", "!.env.example", "secrets/**", "./private/", "~/.ssh/**", "jobs"]);
        let denied = DeniedPaths::new(&[user, layer(&["!.env"])], Some("/users/me"));
        let inside = |path| denied.cover(&RelPath::new(path), &Path::new("/jobs/project").join(path));

        for path in [".env", "api/.ENV.local", "secrets/a/b", "private/a"] {
            assert!(inside(path), "{path}");
        }
        for path in [".env.example", "main.go", "api/secrets/a"] {
            assert!(!inside(path), "{path}");
        }
        assert!(denied.cover(&RelPath::new("../../users/me/.ssh/id"), Path::new("/users/me/.ssh/id")));
    }
}
