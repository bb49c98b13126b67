//! Installed libraries: the JDK, and the jars that Maven and Gradle have downloaded. Sources are read
//! where they are installed, and class files elsewhere.
//!
//! An archive is opened when a class is first missed in those before it.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use parking_lot::Mutex;
use purlin_graph::{MAX_SOURCE_BYTES, SourceFile, Sources};
use rustc_hash::{FxHashMap, FxHashSet};
use zip::ZipArchive;

use super::compiled;
use super::manifest::{self, Coordinates};
use crate::paths::entries;

/// Libraries whose manifests are followed for their own dependencies.
const MAX_LIBRARIES: usize = 1000;

pub struct Libraries {
    jdk: OnceLock<Vec<Archive>>,
    jdk_homes: Vec<PathBuf>,
    jars: OnceLock<Vec<Archive>>,
    declared: Vec<Coordinates>,
    class_path: Vec<PathBuf>,
    maven: Option<PathBuf>,
    gradle: Option<PathBuf>,
}

struct Archive {
    path: PathBuf,
    /// Opened again for the first entry that is read: a project may have more jars than it can keep open.
    zip: OnceLock<Option<Mutex<ZipArchive<BufReader<File>>>>>,
    /// By package and then by class.
    packages: FxHashMap<String, FxHashMap<String, Entry>>,
}

/// Of several for one class, the greatest is read.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    is_source: bool,
    /// The latest release of Java that it describes, as one digit or letter.
    release: Option<u8>,
    index: usize,
}

fn open_zip(path: &Path) -> Option<ZipArchive<BufReader<File>>> {
    ZipArchive::new(BufReader::new(File::open(path).ok()?)).ok()
}

impl Archive {
    fn open(path: PathBuf) -> Option<Self> {
        // A module keeps its classes under `classes`, and `ct.sym` under the releases that have them.
        let has_top_folders = path.extension().is_some_and(|it| it == "jmod" || it == "sym");
        let mut packages: FxHashMap<String, FxHashMap<String, Entry>> = FxHashMap::default();
        for (index, name) in open_zip(&path)?.file_names().enumerate() {
            let Ok(name) = name else { continue };
            let Some((name, extension @ ("java" | "class" | "sig"))) = name.rsplit_once('.') else {
                continue;
            };
            let (top, name) = name.split_once('/').filter(|_| has_top_folders).unwrap_or(("", name));
            let Some((folder, class)) = name.rsplit_once('/') else { continue };
            // The JDK keeps each module in a folder such as `java.base`.
            let package =
                folder.split_once('/').filter(|(first, _)| first.contains('.')).map_or(folder, |it| it.1);
            let known =
                packages.entry(package.replace('/', ".")).or_default().entry(class.to_owned()).or_default();
            *known = Entry { is_source: extension == "java", release: top.bytes().max(), index }.max(*known);
        }
        Some(Self { path, zip: OnceLock::new(), packages })
    }

    fn file<'g>(&self, sources: &'g Sources, package: &str, class: &str) -> Option<&'g SourceFile> {
        let classes = self.packages.get(package)?;
        let entry = classes.get(class)?;
        sources.archived(&self.path.join(format!("{}/{class}.java", package.replace('.', "/"))), || {
            match entry.is_source {
                true => self.read(entry),
                false => compiled::outline(package, class, &|it| self.read(classes.get(it)?)).map(Vec::from),
            }
        })
    }

    fn read(&self, entry: &Entry) -> Option<Vec<u8>> {
        let zip = self.zip.get_or_init(|| open_zip(&self.path).map(Mutex::new)).as_ref()?;
        let mut zip = zip.lock();
        let mut bytes = Vec::new();
        zip.by_index(entry.index).ok()?.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes).ok()?;
        Some(bytes)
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
            class_path: std::env::split_paths(sources.variable("CLASSPATH").unwrap_or_default()).collect(),
            maven: home.map(|home| home.join(".m2/repository")),
            gradle: gradle.map(|gradle| gradle.join("caches/modules-2/files-2.1")),
        }
    }

    /// Its sources, else its modules, else Java 8's classes, else the signatures that its compiler keeps.
    fn jdk(&self) -> &[Archive] {
        let forms = |home: &PathBuf| {
            let only = |path| vec![home.join(path)];
            let modules = entries(&home.join("jmods"));
            [only("lib/src.zip"), only("src.zip"), modules, only("jre/lib/rt.jar"), only("lib/ct.sym")]
        };
        self.jdk.get_or_init(|| {
            let open = |paths: Vec<_>| paths.into_iter().filter_map(Archive::open).collect::<Vec<_>>();
            self.jdk_homes.iter().flat_map(forms).map(open).find(|it| !it.is_empty()).unwrap_or_default()
        })
    }

    pub fn has_jdk(&self) -> bool {
        !self.jdk().is_empty()
    }

    fn archives(&self) -> impl Iterator<Item = &Archive> {
        self.jdk().iter().chain(std::iter::once_with(|| self.jars.get_or_init(|| self.open_jars())).flatten())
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
            // Any other jar has a classifier after the version.
            let classes = files.iter().filter(|it| it.extension().is_some_and(|it| it == "jar"));
            let classes = classes.min_by_key(|it| it.file_name().map(OsStr::len));
            jars.extend(ending("-sources.jar").into_iter().chain(classes).cloned().find_map(Archive::open));
            let pom = ending(".pom").and_then(|it| manifest::maven(&fs::read_to_string(it).ok()?).ok());
            queue.extend(manifest::libraries(pom.iter()));
        }
        jars.extend(self.class_path.iter().filter(|it| it.is_file()).cloned().filter_map(Archive::open));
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

#[cfg(test)]
#[allow(clippy::unwrap_used)]
mod tests {
    use std::io::Write;

    use purlin_graph::{Graph, Selector, Verdict};
    use purlin_text::{Root, Snapshot};
    use zip::write::SimpleFileOptions;

    use super::*;

    fn write_archive(path: PathBuf, entry: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut zip = zip::ZipWriter::new(File::create(path).unwrap());
        zip.start_file(entry, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_ref()).unwrap();
        zip.finish().unwrap();
    }

    #[test]
    fn types_pass_through_a_compiled_jdk_and_the_sources_of_an_indirect_dependency() {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path();
        let holder = compiled::tests::class_file("java/util/Holder", "<T:La/A;>", &[("held", "()TT;")]);
        write_archive(home.join("jdk/jmods/java.base.jmod"), "classes/java/util/Holder.class", holder);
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
