//! When the root is only part of a module, the rest of that module may use what the root exports.

use std::fs;
use std::path::{Path, PathBuf};

use purlin_graph::*;

use crate::go::rules::GoRules;
use crate::go::{is_exported, scanner};
use crate::paths::entries;

impl<'g> GoRules<'g> {
    /// A gap, if a package of the same module that lies outside the root may use the declaration.
    pub fn use_beyond_root(&self, declaration: Declaration<'g>) -> Option<Gap> {
        let module = self.project.module_of(self.sources, self.sources.root().parent()?)?;
        let own_module = self.project.module_of(self.sources, declaration.file.folder())?;
        if own_module.folder != module.folder || declaration.is_local() || !is_exported(declaration.name()) {
            return None;
        }
        let importers =
            self.project.importers_beyond_root.get_or_init(|| self.importers_under(&module.folder));
        let mut files =
            importers.iter().filter_map(|folder| self.sources.folder(folder)).flat_map(Folder::files);
        let user = files.find(|file| file.spells(declaration.name()))?;
        let message = format!(
            "{} lies outside the root and may use this: work from {}, where the module starts",
            user.path().display(),
            module.folder.display()
        );
        declaration.file.gap(GapKind::UnseenUse, Some(declaration.span()), message)
    }

    /// The module's packages at and below `folder`, outside the root, that import one inside it.
    fn importers_under(&self, folder: &Path) -> Vec<PathBuf> {
        let root = self.sources.root();
        let paths = entries(folder);
        let is_inside = |import: &&str| {
            self.project
                .resolve(self.sources, folder, import)
                .is_some_and(|package| package.path().starts_with(root))
        };
        let imports_root = |path: &PathBuf| {
            path.extension().is_some_and(|extension| extension == "go")
                && fs::read_to_string(path)
                    .is_ok_and(|text| scanner::header(&text).imports.iter().any(is_inside))
        };
        let is_in_module = |path: &&PathBuf| {
            let name = path.file_name().and_then(|name| name.to_str()).unwrap_or(".");
            let is_passed_over =
                name.starts_with(['.', '_']) || matches!(name, "vendor" | "testdata" | "node_modules");
            !is_passed_over
                && *path != root
                && !path.is_symlink()
                && path.is_dir()
                && !path.join("go.mod").exists()
        };
        let own = paths.iter().any(imports_root).then(|| folder.to_owned());
        own.into_iter()
            .chain(paths.iter().filter(is_in_module).flat_map(|path| self.importers_under(path)))
            .collect()
    }
}
