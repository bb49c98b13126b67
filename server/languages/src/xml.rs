//! Manifests that are written in XML.

use roxmltree::Document;

/// The parser recurses for each element. Real manifests nest some ten deep.
const MAX_DEPTH: usize = 1000;
/// How the markup that is no tag starts, after its `<`, and how it ends.
const ASIDES: [(&str, &str); 3] = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")];

pub fn parse(text: &str) -> Result<Document<'_>, String> {
    let mut depth = 0usize;
    for tag in tags(text) {
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.ends_with('/') {
            depth += 1;
        }
        if depth > MAX_DEPTH {
            return Err(format!("it nests deeper than {MAX_DEPTH} levels"));
        }
    }
    Document::parse(text.trim_start()).map_err(|error| error.to_string())
}

/// What stands between each tag's brackets.
fn tags(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut markup = text.split_once('<')?.1;
        while let Some((rest, end)) =
            ASIDES.iter().find_map(|(start, end)| Some((markup.strip_prefix(start)?, end)))
        {
            markup = rest.split_once(end)?.1.split_once('<')?.1;
        }
        let mut quote = None;
        let tag;
        (tag, text) = markup.split_once(|sign| {
            match quote {
                None if matches!(sign, '"' | '\'') => quote = Some(sign),
                Some(open) if open == sign => quote = None,
                _ => {}
            }
            sign == '>' && quote.is_none()
        })?;
        Some(tag)
    })
}
