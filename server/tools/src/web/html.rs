//! A web page as text.

use html2text::RcDom;
use html5ever::tendril::TendrilSink;
use html5ever::{ParseOpts, parse_document};

/// The work of reading a page grows with the square of its depth. Old pages get this deep by closing no tag.
const MAX_DEPTH: usize = 512;
/// How much is parsed between two looks at the depth.
const STEP_BYTES: usize = 16 << 10;
const TEXT_WIDTH: usize = 400;

pub(super) fn text_of(source: &str) -> Result<String, String> {
    let mut page = source;
    let mut options = ParseOpts::default();
    options.tree_builder.scripting_enabled = false;
    let mut parser = parse_document(RcDom::default(), options);
    while !page.is_empty() {
        let step;
        (step, page) = page.split_at(page.floor_char_boundary(STEP_BYTES));
        parser.process(step.into());
        if is_too_deep(&parser.tokenizer.sink.sink) {
            return Ok(format!("[its elements nest over {MAX_DEPTH} deep, so this is its source]\n{source}"));
        }
    }
    let config = html2text::config::plain().raw_mode(true).allow_width_overflow().no_link_wrapping();
    let tree = config.dom_to_render_tree(&parser.finish());
    tree.and_then(|tree| config.render_to_string(tree, TEXT_WIDTH)).map_err(|error| error.to_string())
}

fn is_too_deep(page: &RcDom) -> bool {
    let mut pending = vec![(page.document.clone(), 0)];
    while let Some((node, depth)) = pending.pop() {
        if depth > MAX_DEPTH {
            return true;
        }
        pending.extend(node.children.borrow().iter().map(|child| (child.clone(), depth + 1)));
    }
    false
}
