//! What Composer's `composer.json` and `installed.json` say.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::vocabulary::split_name;
use crate::paths::joined;

/// The autoloading rules of some packages, with absolute paths.
#[derive(Default)]
pub struct Autoload {
    pub mappings: Vec<Mapping>,
    /// Files and folders whose classes follow no rule.
    pub class_map: Vec<PathBuf>,
    /// Files that are always loaded.
    pub files: Vec<PathBuf>,
}

pub struct Mapping {
    pub prefix: String,
    folder: PathBuf,
    /// PSR-0 keeps the prefix in the path, and takes the underscores of a class's name for folders.
    is_psr_0: bool,
}

impl Mapping {
    /// Where a class of this full name belongs, if the rule is for it.
    pub fn path_of(&self, class: &str) -> Option<PathBuf> {
        let rest = class.strip_prefix(&self.prefix)?;
        let relative = match split_name(class) {
            (namespace, name) if self.is_psr_0 => format!("{namespace}\\{}", name.replace('_', "\\")),
            _ => rest.to_owned(),
        };
        Some(joined(&self.folder, &format!("{}.php", relative.trim_start_matches('\\').replace('\\', "/"))))
    }
}

impl Autoload {
    /// Adds the `autoload` or `autoload-dev` of the package in `folder`.
    pub fn add(&mut self, section: &Value, folder: &Path) {
        let paths = |value: &Value| -> Vec<_> {
            let listed = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            listed.iter().filter_map(Value::as_str).map(|it| joined(folder, it)).collect()
        };
        for (standard, is_psr_0) in [("psr-4", false), ("psr-0", true)] {
            for (prefix, folders) in section[standard].as_object().into_iter().flatten() {
                let prefix = prefix.trim_start_matches('\\');
                let mapping = |folder| Mapping { prefix: prefix.to_owned(), folder, is_psr_0 };
                self.mappings.extend(paths(folders).into_iter().map(mapping));
            }
        }
        self.class_map.extend(paths(&section["classmap"]));
        self.files.extend(paths(&section["files"]));
    }

    /// Adds every package of an `installed.json`. Composer 1 wrote a bare list, without the packages' places.
    pub fn add_installed(&mut self, installed: &Value, vendor: &Path) {
        for package in installed.as_array().or(installed["packages"].as_array()).into_iter().flatten() {
            let folder = match (package["install-path"].as_str(), package["name"].as_str()) {
                (Some(path), _) => joined(&vendor.join("composer"), path),
                (None, Some(name)) => joined(vendor, name),
                (None, None) => continue,
            };
            // A package from a `path` repository is a link, perhaps to a part of the project.
            self.add(&package["autoload"], &folder.canonicalize().unwrap_or(folder));
        }
    }
}

pub fn parse(text: &str) -> Result<Value, String> {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())
}
