//! Installed sources: the JDK's `src.zip`, and the sources jars that Maven and Gradle have downloaded.
//!
//! An archive is opened when a class is first missed in those before it.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use purlin_graph::{MAX_SOURCE_BYTES, SourceFile, Sources};
use rustc_hash::{FxHashMap, FxHashSet};
use zip::ZipArchive;

use super::manifest::{self, Coordinates};

/// Libraries whose manifests are followed for their own dependencies.
const MAX_LIBRARIES: usize = 1000;

pub struct Libraries {
    jdk: OnceLock<Option<Archive>>,
    jdk_homes: Vec<PathBuf>,
    jars: OnceLock<Vec<Archive>>,
    declared: Vec<Coordinates>,
    maven: Option<PathBuf>,
    gradle: Option<PathBuf>,
}

struct Archive {
    path: PathBuf,
    zip: Mutex<ZipArchive<BufReader<File>>>,
    /// The index of each entry, by package and then by class.
    packages: FxHashMap<String, FxHashMap<String, usize>>,
}

impl Archive {
    fn open(path: PathBuf) -> Option<Self> {
        let zip = ZipArchive::new(BufReader::new(File::open(&path).ok()?)).ok()?;
        let mut packages: FxHashMap<String, FxHashMap<String, usize>> = FxHashMap::default();
        for (index, name) in zip.file_names().enumerate() {
            let Ok(name) = name else { continue };
            let Some((folder, class)) = name.strip_suffix(".java").and_then(|it| it.rsplit_once('/')) else {
                continue;
            };
            // The JDK keeps each module in a folder such as `java.base`.
            let package =
                folder.split_once('/').filter(|(first, _)| first.contains('.')).map_or(folder, |it| it.1);
            packages.entry(package.replace('/', ".")).or_default().insert(class.to_owned(), index);
        }
        Some(Self { path, zip: Mutex::new(zip), packages })
    }

    fn file<'g>(&self, sources: &'g Sources, package: &str, class: &str) -> Option<&'g SourceFile> {
        let index = *self.packages.get(package)?.get(class)?;
        sources.archived(&self.path.join(format!("{}/{class}.java", package.replace('.', "/"))), || {
            let mut zip = self.zip.lock().unwrap_or_else(PoisonError::into_inner);
            let mut bytes = Vec::new();
            zip.by_index(index).ok()?.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes).ok()?;
            Some(bytes)
        })
    }
}

impl Libraries {
    pub fn new(sources: &Sources, declared: Vec<Coordinates>) -> Self {
        let variable = |name| sources.variable(name).map(PathBuf::from);
        let home = variable("HOME").or(variable("USERPROFILE"));
        let on_path =
            std::env::split_paths(sources.variable("PATH").unwrap_or_default()).find_map(|folder| {
                let java =
                    folder.join(format!("java{}", std::env::consts::EXE_SUFFIX)).canonicalize().ok()?;
                Some(java.parent()?.parent()?.to_owned())
            });
        let gradle = variable("GRADLE_USER_HOME").or(home.as_ref().map(|home| home.join(".gradle")));
        Self {
            jdk: OnceLock::new(),
            jdk_homes: variable("JAVA_HOME").into_iter().chain(on_path).collect(),
            jars: OnceLock::new(),
            declared,
            maven: home.map(|home| home.join(".m2/repository")),
            gradle: gradle.map(|gradle| gradle.join("caches/modules-2/files-2.1")),
        }
    }

    fn jdk(&self) -> Option<&Archive> {
        let mut places =
            self.jdk_homes.iter().flat_map(|home| [home.join("lib/src.zip"), home.join("src.zip")]);
        self.jdk.get_or_init(|| places.find_map(Archive::open)).as_ref()
    }

    pub fn has_jdk(&self) -> bool {
        self.jdk().is_some()
    }

    fn archives(&self) -> impl Iterator<Item = &Archive> {
        self.jdk()
            .into_iter()
            .chain(std::iter::once_with(|| self.jars.get_or_init(|| self.open_jars())).flatten())
    }

    pub fn file<'g>(&self, sources: &'g Sources, package: &str, class: &str) -> Option<&'g SourceFile> {
        self.archives().find_map(|archive| archive.file(sources, package, class))
    }

    pub fn has_package(&self, package: &str) -> bool {
        self.archives().any(|archive| archive.packages.contains_key(package))
    }

    /// Nearest dependencies first, as Maven picks among versions.
    fn open_jars(&self) -> Vec<Archive> {
        let (mut queue, mut seen, mut jars) = (self.declared.clone(), FxHashSet::default(), Vec::new());
        let mut next = 0;
        while let Some(library) = queue.get(next).cloned().filter(|_| seen.len() < MAX_LIBRARIES) {
            next += 1;
            if !seen.insert((library.group.clone(), library.artifact.clone())) {
                continue;
            }
            let files = self.installed_files(&library);
            let ending = |end: &str| files.iter().find(|it| it.to_string_lossy().ends_with(end));
            jars.extend(ending("-sources.jar").cloned().and_then(Archive::open));
            let pom = ending(".pom").and_then(|it| manifest::maven(&fs::read_to_string(it).ok()?).ok());
            queue.extend(manifest::libraries(pom.iter()));
        }
        jars
    }

    /// The files of the wanted version, or else of the latest that is installed.
    fn installed_files(&self, library: &Coordinates) -> Vec<PathBuf> {
        let groups = [
            self.maven.as_ref().map(|it| it.join(library.group.replace('.', "/"))),
            self.gradle.as_ref().map(|it| it.join(&library.group)),
        ];
        let versions: Vec<_> = groups
            .iter()
            .flatten()
            .flat_map(|it| entries(&it.join(&library.artifact)))
            .filter(|it| it.is_dir())
            .collect();
        let rank = |folder: &PathBuf| {
            let version = folder.file_name().unwrap_or_default().to_string_lossy();
            let numbers: Vec<u64> = version.split(['.', '-']).map_while(|it| it.parse().ok()).collect();
            (version == library.version, numbers)
        };
        let best = versions.iter().map(rank).max();
        let files = versions.iter().filter(|it| Some(rank(it)) == best).flat_map(|it| entries(it));
        // Gradle keeps each file in a folder named after its hash.
        files.flat_map(|it| if it.is_dir() { entries(&it) } else { vec![it] }).collect()
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    paths
}

#[cfg(test)]
#[allow(clippy::unwrap_used)]
mod tests {
    use std::io::Write;

    use purlin_graph::{Graph, Selector, Verdict};
    use purlin_text::{Root, Snapshot};
    use zip::write::SimpleFileOptions;

    use super::*;

    fn write_archive(path: PathBuf, entry: &str, text: &str) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut zip = zip::ZipWriter::new(File::create(path).unwrap());
        zip.start_file(entry, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
        zip.finish().unwrap();
    }

    #[test]
    fn types_pass_through_the_jdk_and_the_sources_of_an_indirect_dependency() {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path();
        let holder = "package java.util; public class Holder<T> { public T held() { return null; } }";
        write_archive(home.join("jdk/lib/src.zip"), "java.base/java/util/Holder.java", holder);
        let repository = home.join(".m2/repository/org/acme");
        let boxed = "package org.acme; public class Box<T> extends java.util.Holder<T> {}";
        write_archive(repository.join("box/1/box-1-sources.jar"), "org/acme/Box.java", boxed);
        write_archive(repository.join("box/2/box-2-sources.jar"), "org/acme/Box.java", "package org.acme;");
        let pom = |artifact: &str| {
            format!(
                "<project><properties><v>1</v></properties><dependencies><dependency><groupId>org.acme</groupId>\
                 <artifactId>{artifact}</artifactId><version>${{v}}</version></dependency></dependencies></project>"
            )
        };
        fs::create_dir_all(repository.join("all/1")).unwrap();
        fs::write(repository.join("all/1/all-1.pom"), pom("box")).unwrap();

        let source = "class Item { void use(org.acme.Box<Item> box) { box.held().use(box); } }";
        let files = [("pom.xml", pom("all")), ("Item.java", source.to_owned())];
        let variables = [("HOME", home.to_owned()), ("JAVA_HOME", home.join("jdk"))];
        let variables = variables.map(|(name, path)| (name.to_owned(), path.display().to_string()));
        let graph =
            Graph::new(Snapshot::in_memory(Root::new(home).unwrap(), files), crate::all(), variables.into());
        let references = graph.references(&graph.find(&Selector::parse("use").unwrap()).unwrap()).unwrap();
        let verdicts: Vec<_> = references.sites.iter().map(|site| site.verdict).collect();
        assert_eq!(verdicts, [Verdict::Resolved; 2]);
    }
}
