//! A list of paths as folders that open and close.

use std::collections::HashSet;

use ratatui::layout::Rect;

use crate::canvas::Canvas;
use crate::input::Key;
use crate::text::row;
use crate::tokens::{FAINT, GUTTER, PLAIN, STRONG};
use crate::widgets::List;

struct Node {
    /// A folder's ends with a slash.
    path: String,
    /// Where its name starts in the path. A folder that holds only a folder shares a line with it.
    name: usize,
    depth: usize,
}

impl Node {
    fn is_folder(&self) -> bool {
        self.path.ends_with('/')
    }
}

#[derive(Default)]
pub(super) struct Tree {
    /// Sorted, so that a folder's files are together.
    files: Vec<String>,
    open: HashSet<String>,
    /// What is not in a closed folder.
    nodes: Vec<Node>,
    list: List,
    /// A file to go to once it has been listed.
    wanted: Option<String>,
}

impl Tree {
    pub(super) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// The one under the cursor.
    pub(super) fn file(&self) -> Option<&str> {
        self.nodes.get(self.list.index).filter(|node| !node.is_folder()).map(|node| node.path.as_str())
    }

    pub(super) fn set_files(&mut self, files: &[String]) {
        self.files = files.to_vec();
        self.files.sort();
        self.rebuild();
        self.wanted = None;
    }

    pub(super) fn reveal(&mut self, path: &str) {
        self.open.extend(path.match_indices('/').map(|(slash, _)| path[..=slash].to_owned()));
        self.wanted = Some(path.to_owned());
        self.rebuild();
    }

    fn rebuild(&mut self) {
        let current = self.nodes.get(self.list.index).map(|node| node.path.clone());
        self.nodes.clear();
        add_folder(&self.files, (0, 0), &self.open, &mut self.nodes);
        let position = |path: &String| self.nodes.iter().position(|node| node.path == *path);
        let index = self.wanted.iter().chain(&current).find_map(position);
        self.wanted.take_if(|path| position(path).is_some());
        self.list.index = index.unwrap_or(self.list.index).min(self.nodes.len().saturating_sub(1));
    }

    /// Says whether `key` was for it.
    pub(super) fn key(&mut self, key: Key) -> bool {
        let Some(node) = self.nodes.get(self.list.index) else { return false };
        match (key, self.open.contains(&node.path)) {
            (Key::Right | Key::Enter, false) => _ = self.open.insert(node.path.clone()),
            (Key::Left | Key::Enter, true) => _ = self.open.remove(&node.path),
            (Key::Right, true) => return self.list.key(Key::Down, self.nodes.len()),
            (Key::Left, false) => {
                let parent = self.nodes[..self.list.index].iter().rposition(|above| above.depth < node.depth);
                self.list.index = parent.unwrap_or(self.list.index);
            }
            _ => return self.list.key(key, self.nodes.len()),
        }
        self.rebuild();
        true
    }

    pub(super) fn draw(&mut self, canvas: &mut Canvas, area: Rect, has_focus: bool) {
        self.list.draw(canvas, area, (self.nodes.len(), has_focus), |index, columns| {
            let node = &self.nodes[index];
            let name = &node.path[node.name..];
            let line = match node.is_folder() {
                true => {
                    row(STRONG, name).marked(FAINT, if self.open.contains(&node.path) { "▾ " } else { "▸ " })
                }
                false => row(PLAIN, name).indented(GUTTER),
            };
            line.indented((GUTTER * node.depth).min(columns / 3))
        });
    }
}

/// `files` all start with one folder's path, which is `start` bytes long. Its folders come first.
fn add_folder(
    mut files: &[String],
    (start, depth): (usize, usize),
    open: &HashSet<String>,
    nodes: &mut Vec<Node>,
) {
    let mut plain = Vec::new();
    while let [first, rest @ ..] = files {
        let Some(slash) = first[start..].find('/') else {
            plain.push(Node { path: first.clone(), name: start, depth });
            files = rest;
            continue;
        };
        let (inside, after) =
            files.split_at(files.partition_point(|it| it.starts_with(&first[..=start + slash])));
        let shared =
            first.bytes().zip(inside[inside.len() - 1].bytes()).take_while(|(one, other)| one == other);
        let end = first.as_bytes()[..shared.count()]
            .iter()
            .rposition(|byte| *byte == b'/')
            .unwrap_or(start + slash);
        nodes.push(Node { path: first[..=end].to_owned(), name: start, depth });
        if open.contains(&first[..=end]) {
            add_folder(inside, (end + 1, depth + 1), open, nodes);
        }
        files = after;
    }
    nodes.extend(plain);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_come_first_and_a_chain_of_them_is_one_line() {
        let mut tree = Tree::default();
        tree.reveal("src/é/b/y");
        tree.set_files(&["a", "src.go", "src/é/b/y", "src/é/x", "test/one", "test/two"].map(str::to_owned));
        let lines: Vec<_> =
            tree.nodes.iter().map(|it| format!("{}{}", " ".repeat(it.depth), &it.path[it.name..])).collect();
        assert_eq!(lines, ["src/é/", " b/", "  y", " x", "test/", "a", "src.go"]);
        assert_eq!(tree.file(), Some("src/é/b/y"));
    }
}
