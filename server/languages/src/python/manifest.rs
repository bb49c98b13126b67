//! What a pyproject.toml says about where its packages are.

use toml::{Table, Value};

/// Settings that hold import roots. `*` stands for each entry of a list.
const ROOTS: [&[&str]; 12] = [
    &["setuptools", "package-dir", ""],
    &["setuptools", "packages", "find", "where"],
    &["poetry", "packages", "*", "from"],
    &["hatch", "build", "sources"],
    &["hatch", "build", "targets", "wheel", "sources"],
    &["pdm", "build", "package-dir"],
    &["uv", "build-backend", "module-root"],
    &["maturin", "python-source"],
    &["pytest", "ini_options", "pythonpath"],
    &["pytest", "pythonpath"],
    &["pyright", "extraPaths"],
    &["mypy", "mypy_path"],
];
/// Settings that hold packages, each of which lies in a root.
const PACKAGES: [&[&str]; 2] =
    [&["hatch", "build", "packages"], &["hatch", "build", "targets", "wheel", "packages"]];

/// The import roots, relative to the manifest's folder.
pub fn roots(text: &str) -> Result<Vec<String>, toml::de::Error> {
    let manifest: Table = text.parse()?;
    let Some(tools) = manifest.get("tool") else { return Ok(Vec::new()) };
    let roots = ROOTS.iter().flat_map(|keys| strings(tools, keys)).map(str::to_owned);
    let packages = PACKAGES.iter().flat_map(|keys| strings(tools, keys));
    Ok(roots.chain(packages.map(|package| format!("{package}/.."))).collect())
}

fn strings<'v>(value: &'v Value, keys: &[&str]) -> Vec<&'v str> {
    match (value, keys) {
        (Value::String(text), []) => vec![text],
        (Value::Array(entries), [] | ["*", ..]) => {
            entries.iter().flat_map(|entry| strings(entry, keys.get(1..).unwrap_or_default())).collect()
        }
        (Value::Table(table), [key, rest @ ..]) => {
            table.get(*key).map(|it| strings(it, rest)).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}
