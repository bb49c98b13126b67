//! Manifests that are written in XML.

use roxmltree::Document;

/// The parser recurses for each element. Real manifests nest some ten deep, and tags in their comments count too.
const MAX_DEPTH: usize = 1000;

pub fn parse(text: &str) -> Result<Document<'_>, String> {
    let mut depth = 0usize;
    for markup in text.split('<').skip(1) {
        if markup.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !markup.starts_with(['!', '?']) && !markup.contains("/>") {
            depth += 1;
        }
        if depth > MAX_DEPTH {
            return Err(format!("it nests deeper than {MAX_DEPTH} levels"));
        }
    }
    Document::parse(text.trim_start()).map_err(|error| error.to_string())
}
