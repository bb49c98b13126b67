//! The outside files that declare globals: the compiler's libraries, or else our stub, and `@types`.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use purlin_graph::{SourceFile, Sources, word_offsets};
use rustc_hash::FxHashMap;

use super::project::ScriptProject;
use super::specifiers::{self, installations};
use crate::paths::joined;

pub struct Library {
    files: Vec<PathBuf>,
    pub has_compiler: bool,
    declaring: Mutex<FxHashMap<String, Vec<PathBuf>>>,
}

impl Library {
    pub fn find(project: &ScriptProject, sources: &Sources) -> Self {
        let mut folders: Vec<_> = project.packages.iter().map(|(folder, _)| &**folder).collect();
        folders.insert(0, sources.root());
        let compiler = folders.iter().flat_map(|folder| installations(folder, "typescript")).next();
        let mut files = compiler.map(|it| compiler_libraries(project, sources, &it)).unwrap_or_default();
        let has_compiler = !files.is_empty();

        let mut seen = Vec::new();
        let mut typed = Vec::new();
        for (folder, name) in
            folders.iter().flat_map(|it| type_packages(project, it).into_iter().map(move |name| (it, name)))
        {
            if !seen.contains(&name) {
                typed.extend(project.in_package(sources, folder, &name).filter(|it| !it.is_in_project()));
                seen.push(name);
            }
        }
        while let Some(file) = typed.pop() {
            if !files.iter().any(|known| known == file.path()) {
                files.push(file.path().to_owned());
                typed.extend(referenced(project, sources, file));
            }
        }
        Self { files, has_compiler, declaring: Mutex::default() }
    }

    /// The files that may declare a global, or a module whose name is in double quotes.
    pub fn declaring<'g>(&self, sources: &'g Sources, name: &str) -> Vec<&'g SourceFile> {
        let search = || {
            let declares =
                |path: &&PathBuf| sources.file(path).is_some_and(|it| seems_to_declare(it.text(), name));
            self.files.iter().filter(declares).cloned().collect()
        };
        let mut declaring = self.declaring.lock();
        let paths = declaring.entry(name.to_owned()).or_insert_with(search);
        let stub =
            (!self.has_compiler).then(|| sources.stub("typescript/lib.d.ts", include_str!("stubs/lib.d.ts")));
        stub.flatten().into_iter().chain(paths.iter().filter_map(|path| sources.file(path))).collect()
    }
}

/// Whether a keyword that declares stands before the name somewhere. It saves parsing mere uses.
pub fn seems_to_declare(text: &str, name: &str) -> bool {
    const KEYWORDS: [&str; 10] =
        ["interface", "var", "let", "const", "function", "class", "type", "namespace", "module", "enum"];
    word_offsets(text, name.trim_matches('"')).any(|start| {
        let before = text[..start].trim_end_matches(['"', '\'']).trim_end_matches([' ', '\t', '*']);
        let is_comment = || before.rsplit('\n').next().unwrap_or(before).trim_start().starts_with("* ");
        KEYWORDS.iter().any(|keyword| before.ends_with(keyword)) && !is_comment()
    })
}

/// Every edition of the language, since a member too many hides nothing, and the hosts asked for.
fn compiler_libraries(project: &ScriptProject, sources: &Sources, compiler: &Path) -> Vec<PathBuf> {
    let is_asked_for = |host: &str| {
        let asks = |listed: &Vec<String>| listed.iter().any(|it| it.eq_ignore_ascii_case(host));
        project.configurations.iter().any(|it| it.lib.as_ref().map_or(host == "dom", asks))
            || (host == "dom" && project.configurations.is_empty())
    };
    let is_used = |file: &&SourceFile| match file.file_name().split('.').collect::<Vec<_>>()[..] {
        ["lib", library, .., "d", "ts"] => {
            library.starts_with("es") || library == "decorators" || is_asked_for(library)
        }
        _ => false,
    };
    let mut files: Vec<_> =
        sources.folder(&compiler.join("lib")).into_iter().flat_map(|it| it.files()).filter(is_used).collect();
    files.sort_by_key(|file| file.file_name() != "lib.es5.d.ts");
    files.into_iter().map(|file| file.path().to_owned()).collect()
}

/// The packages whose globals the code in a folder sees without importing them.
fn type_packages(project: &ScriptProject, folder: &Path) -> Vec<String> {
    let listed =
        installations(folder, "@types").filter_map(|types| types.read_dir().ok()).flatten().flatten();
    let mut names: Vec<_> =
        listed.map(|entry| format!("@types/{}", entry.file_name().to_string_lossy())).collect();
    names.sort();
    let configured = project.configurations.iter().filter(|it| it.folder == folder);
    names.extend(configured.flat_map(|it| it.types.iter().flatten().cloned()));
    names
}

/// What a file's `/// <reference>` lines name.
fn referenced<'g>(project: &ScriptProject, sources: &'g Sources, file: &SourceFile) -> Vec<&'g SourceFile> {
    let target = |line: &str| {
        let (kind, rest) = line.strip_prefix("/// <reference ")?.split_once('=')?;
        let name = rest.split(['"', '\'']).nth(1)?;
        match kind {
            "path" => specifiers::file(sources, &joined(file.folder(), name)),
            "types" => project.in_package(sources, file.folder(), name),
            _ => None,
        }
    };
    file.text().lines().filter_map(target).collect()
}
