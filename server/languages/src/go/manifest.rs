//! go.mod and go.work, which share one syntax.

use std::path::{Path, PathBuf};

use crate::paths::joined;

/// Where a module's code is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    Folder(PathBuf),
    Cached { module: String, version: String },
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Manifest {
    pub folder: PathBuf,
    /// Empty for a go.work.
    pub module: String,
    /// Replacements come before the requirements that they override.
    pub dependencies: Vec<(String, Location)>,
    /// The modules of a workspace.
    pub uses: Vec<PathBuf>,
    /// The first line that made no sense. The others still count.
    pub bad_line: Option<u32>,
}

impl Manifest {
    pub fn parse(folder: &Path, text: &str) -> Self {
        let mut manifest = Self { folder: folder.to_owned(), ..Self::default() };
        let mut block = None;
        for (line, number) in text.lines().zip(1..) {
            let line = line.split("//").next().unwrap_or_default().replace('(', " ( ");
            let words = words(&line);
            let is_understood = match (&block, &words[..]) {
                (_, []) => true,
                (None, [verb, "("]) => {
                    block = Some((*verb).to_owned());
                    true
                }
                (Some(_), [")"]) => block.take().is_some(),
                (Some(verb), arguments) => manifest.add(verb, arguments),
                (None, [verb, arguments @ ..]) => manifest.add(verb, arguments),
            };
            manifest.bad_line = manifest.bad_line.or((!is_understood).then_some(number));
        }
        manifest
    }

    fn add(&mut self, verb: &str, arguments: &[&str]) -> bool {
        let cached =
            |module: &str, version: &str| Location::Cached { module: module.into(), version: version.into() };
        match (verb, arguments) {
            (_, ["(", ")"]) => {}
            ("module", [path]) => self.module = (*path).to_owned(),
            ("use", [folder]) => self.uses.push(joined(&self.folder, folder)),
            ("require", [module, version]) => {
                self.dependencies.push(((*module).to_owned(), cached(module, version)))
            }
            ("replace", [module, .., "=>", folder]) => {
                self.dependencies
                    .insert(0, ((*module).to_owned(), Location::Folder(joined(&self.folder, folder))));
            }
            ("replace", [module, .., "=>", other, version]) => {
                self.dependencies.insert(0, ((*module).to_owned(), cached(other, version)));
            }
            ("go" | "toolchain" | "exclude" | "retract" | "godebug" | "tool" | "ignore", _) => {}
            _ => return false,
        }
        true
    }
}

fn words(line: &str) -> Vec<&str> {
    let stretches = line.split(['"', '`']).zip([false, true].into_iter().cycle());
    let split = |(stretch, is_quoted)| {
        if is_quoted { vec![stretch] } else { str::split_whitespace(stretch).collect() }
    };
    stretches.flat_map(split).collect()
}

/// The module cache writes a capital as `!` and its small letter, for file systems that ignore case.
pub fn cache_name(module: &str, version: &str) -> String {
    let escaped = |letter: char| {
        letter.is_ascii_uppercase().then_some('!').into_iter().chain([letter.to_ascii_lowercase()])
    };
    format!("{module}@{version}").chars().flat_map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_quotes_comments_and_crlf_are_read() {
        let text = "module \"a.b/c\" // ours\r\n\r\nrequire(\r\n\tx.y/Z v1.2.0 // indirect\r\n)\r\n\
                    replace x.y/Z v1.2.0 => \"../my z\"\r\nnonsense here\r\n";
        let manifest = Manifest::parse(Path::new("/p/c"), text);
        let locations: Vec<_> = manifest.dependencies.iter().map(|(_, location)| location.clone()).collect();
        let cached = Location::Cached { module: "x.y/Z".into(), version: "v1.2.0".into() };
        assert_eq!(locations, [Location::Folder("/p/my z".into()), cached]);
        assert_eq!((manifest.module.as_str(), manifest.bad_line), ("a.b/c", Some(7)));
        assert_eq!(cache_name("x.y/Z", "v1.2.0"), "x.y/!z@v1.2.0");
    }
}
