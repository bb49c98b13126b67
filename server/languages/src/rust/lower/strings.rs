//! Names inside strings and comments: format captures, quoted paths and doc links.

use purlin_graph::facts::*;
use rustc_hash::FxHashSet;
use tree_sitter::Node;
use unicode_ident::{is_xid_continue, is_xid_start};

use super::Lowerer;
use crate::rust::vocabulary::space;

impl Lowerer<'_> {
    /// What lies between a string's quotes.
    pub(super) fn string_content(&self, string: Node<'_>) -> Span {
        let text = self.facts.text(string);
        let start = text.find('"').map_or(0, |quote| quote + 1);
        let end = text.rfind('"').unwrap_or(0).max(start);
        (string.start_byte() + start..string.start_byte() + end).into()
    }

    /// The names that a format string captures, as in `{name}` and `{:width$}`.
    pub(super) fn captures(&self, string: Node<'_>) -> Vec<Span> {
        let content = self.string_content(string);
        let (text, is_raw) = (self.facts.text(content), string.kind() == "raw_string_literal");
        let span = |start: usize, name: &str| {
            let start = content.start as usize + start;
            is_identifier(name).then(|| Span::from(start..start + name.len()))
        };
        let mut captures = Vec::new();
        let mut next = 0;
        while let Some(open) = text[next..].find(['{', '\\']).map(|found| next + found) {
            let rest = &text[open + 1..];
            next = open + 1;
            if text[open..].starts_with('\\') {
                next += if is_raw {
                    0
                } else {
                    ["u{", "\\"].iter().find(|it| rest.starts_with(**it)).map_or(0, |it| it.len())
                };
            } else if rest.starts_with('{') {
                next += 1;
            } else if let Some((inside, _)) = rest.split_once('}') {
                let name = inside.split(':').next().unwrap_or(inside);
                captures.extend(span(next, name.trim_end()));
                for (dollar, _) in inside.match_indices('$') {
                    let word = &inside[inside[..dollar].trim_end_matches(is_xid_continue).len()..dollar];
                    let width = word.trim_start_matches(|it: char| it.is_ascii_digit());
                    captures.extend(span(next + dollar - width.len(), width));
                }
                next += inside.len();
            } else {
                break;
            }
        }
        captures
    }

    /// The string of an attribute such as `#[serde(default = "path")]`.
    pub(super) fn quoted_path(&mut self, string: Node<'_>, key: &str) {
        let content = self.string_content(string);
        let is_type = ["from", "into", "remote", "try_from", "with"].contains(&key);
        let (prefix, suffix) = if is_type { ("[0 as ", "];") } else { ("[", "];") };
        let lowered = self.reparse(content, prefix, suffix, |this, array| {
            let node = array.named_child(0)?;
            Some(if is_type {
                this.written_type(node.child_by_field_name("type")?)
            } else {
                this.expression(node)
            })
        });
        // The module of `with` is used through these functions, which no token spells.
        if let Some(module) = lowered.flatten().filter(|_| key == "with") {
            for name in ["serialize", "deserialize"] {
                self.implied(name, content.end as usize, Meaning::Member(module), space::VALUES);
            }
        }
    }

    /// `[Path]`, `[text](Path)` and `[label]: Path`, outside code blocks.
    pub(super) fn doc_links(&mut self, comments: &[Span]) {
        let mut lines = Vec::new();
        let mut is_code = false;
        for &comment in comments {
            let mut start = comment.start as usize;
            for line in self.facts.text(comment).split_inclusive('\n') {
                let text = line.trim_start_matches(['/', '!', '*', ' ', '\t']);
                start += line.len();
                is_code ^= text.starts_with("```");
                if !is_code && text.contains('[') {
                    lines.push((start - text.len(), text));
                }
            }
        }
        let label = |text: &'_ str| Some(text.strip_prefix('[')?.split_once("]:")?.0.to_owned());
        let labels: FxHashSet<_> = lines.iter().filter_map(|(_, text)| label(text)).collect();
        for (start, text) in lines {
            for (close, _) in text.match_indices(']') {
                let Some(open) = text[..close].rfind(['[', ']']).filter(|it| text[*it..].starts_with('['))
                else {
                    continue;
                };
                let (inside, after) = (&text[open + 1..close], &text[close + 1..]);
                let is_code_span = text[..open].matches('`').count() % 2 == 1;
                match after.chars().next() {
                    _ if is_code_span => {}
                    Some('(') => {
                        self.doc_link(after[1..].split(')').next().unwrap_or_default(), start + close + 2)
                    }
                    Some(':') if open == 0 => self.doc_link(after[1..].trim_end(), start + close + 2),
                    Some('[') => {}
                    _ if labels.contains(inside) => {}
                    _ => self.doc_link(inside, start + open + 1),
                }
            }
        }
    }

    fn doc_link(&mut self, link: &str, start: usize) {
        let (kind, path) = link.split_once('@').unwrap_or(("", link));
        let path = path.trim_start_matches(['`', ' ']);
        let mut offset = start + link.len() - path.len();
        let bare = path.trim_end_matches(['`', '(', ')', '!']);
        let within = match kind.trim_start_matches(['`', ' ']) {
            "macro" => space::MACROS,
            _ if path[bare.len()..].starts_with('!') => space::MACROS,
            "fn" | "function" | "method" | "const" | "static" | "value" => space::VALUES,
            "" if path[bare.len()..].starts_with('(') => space::VALUES,
            "" => space::ITEMS,
            _ => space::TYPES,
        };
        let names: Vec<_> = bare.split(['<', '#']).next().unwrap_or(bare).split("::").collect();
        if !names.iter().all(|name| is_identifier(name)) {
            return;
        }
        // A link never means a parameter, though those share the item's scope.
        if names.len() == 1 && self.is_local(names[0]) {
            return;
        }
        let scope = self.facts.scope;
        if names[0] != "Self" && self.facts[scope].kind == ScopeKind::Local {
            self.facts.close();
        }
        let mut meaning = Meaning::Lexical;
        for (index, name) in names.iter().enumerate() {
            let within = if index + 1 == names.len() { within } else { space::QUALIFIER };
            let reference = self.reference(offset..offset + name.len(), meaning, within);
            self.facts.adjust(reference, |occurrence| occurrence.role = Role::Documentation);
            meaning = Meaning::Member(reference);
            offset += name.len() + "::".len();
        }
        self.facts.scope = scope;
    }
}

fn is_identifier(word: &str) -> bool {
    word.starts_with(|first| first == '_' || is_xid_start(first)) && word.chars().all(is_xid_continue)
}
