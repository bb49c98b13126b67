//! A project at a glance: its folders, commands, entry points and most used symbols.

use std::cmp::Reverse;

use crate::{Exposure, FileRole, Folder, FolderSize, Graph, Overview, QueryError};

const MOST_USED: usize = 10;

impl Graph {
    pub fn overview(&self) -> Result<Overview, QueryError> {
        let index = self.index()?;
        self.query(|_| {
            let (usage, sources) = (self.usage()?, self.sources());
            let mut manifests: Vec<_> = self.snapshot().paths().iter().collect();
            manifests.sort_by_key(|path| path.as_str().matches('/').count());
            let mut commands = Vec::new();
            for language in sources.languages() {
                let own =
                    manifests.iter().filter(|it| language.role(it.as_str()) == Some(FileRole::Manifest));
                // The outermost manifest speaks for those under it.
                let mut served: Vec<&str> = Vec::new();
                for manifest in own {
                    if !served.iter().any(|it| std::path::Path::new(manifest.directory()).starts_with(it)) {
                        let found = language.project_commands(sources, manifest);
                        served.extend((!found.is_empty()).then(|| manifest.directory()));
                        commands.extend(found);
                    }
                }
            }
            let product = || usage.ids().filter(|id| !usage.nodes[*id].is_test_code);
            let symbol = |id: usize| usage.nodes[id].symbol.clone();
            let used = product().filter(|id| usage.nodes[*id].is_reportable());
            let mut most_used: Vec<_> =
                used.map(|id| (id, usage.dependent_count(id))).filter(|it| it.1 > 1).collect();
            most_used.sort_by_key(|(_, dependents)| Reverse(*dependents));
            Ok(Overview {
                index,
                folders: sources.project_folders().map(size_of).collect(),
                commands,
                entry_points: product()
                    .filter(|id| usage.nodes[*id].exposure == Exposure::Start)
                    .map(symbol)
                    .collect(),
                most_used: most_used
                    .into_iter()
                    .take(MOST_USED)
                    .map(|(id, count)| (symbol(id), count))
                    .collect(),
                functions: usage.nodes.iter().filter(|node| node.is_function()).count(),
                tests: usage.nodes.iter().filter(|node| node.is_test).count(),
            })
        })
    }
}

fn size_of(folder: &Folder) -> FolderSize {
    let mut languages: Vec<_> = folder.files().map(|file| file.language().name()).collect();
    languages.sort_unstable();
    languages.dedup();
    let path = folder.files().find_map(|file| file.origin().in_project()).map_or("", |it| it.directory());
    FolderSize {
        path: path.to_owned(),
        files: folder.files().count(),
        lines: folder.files().map(|file| file.summary().lines as usize).sum(),
        languages,
    }
}
