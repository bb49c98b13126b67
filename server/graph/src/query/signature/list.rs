//! A list in parentheses, as the syntax tree has it, and how to write it anew in the same style.

use tree_sitter::{Node, Tree};

use crate::facts::Span;

#[derive(Clone, Debug)]
pub(super) struct Item {
    /// With the comments before it.
    pub span: Span,
    /// A comment that ends its line. It stays after the item's comma.
    pub remark: Option<Span>,
}

/// A part of a new list.
#[derive(Clone, Debug)]
pub(super) enum Piece {
    Text(String),
    /// Old text, in which other lists may be rewritten too.
    Source(Span),
}

/// An item of a new list, with its remark.
pub(super) type Entry = (Vec<Piece>, Option<Span>);

#[derive(Debug)]
pub(super) struct List {
    /// What lies between the parentheses.
    pub inside: Span,
    pub items: Vec<Item>,
    has_last_comma: bool,
    /// Comments that belong to no item.
    rest: Option<Span>,
}

impl Item {
    pub fn kept(&self) -> Entry {
        (vec![Piece::Source(self.span)], self.remark)
    }
}

impl List {
    pub fn find(tree: &Tree, text: &str, anchor: Span, within: Span, wholes: &[Span]) -> Option<Self> {
        let is_list = |node: &Node<'_>| {
            node.child(0).is_some_and(|it| it.kind() == "(")
                && node.start_byte() >= anchor.end as usize
                && within.contains((*node).into())
        };
        let (start, end) = (anchor.start as usize, anchor.end.max(anchor.start + 1) as usize);
        let leaf = tree.root_node().descendant_for_byte_range(start, end)?;
        let ancestors = std::iter::successors(Some(leaf), Node::parent)
            .take_while(|it| it.end_byte() <= within.end as usize);
        let list =
            ancestors.flat_map(|it| std::iter::successors(Some(it), Node::next_sibling)).find(is_list)?;
        // A generator may share its parentheses with the call.
        if list.has_error() || wholes.contains(&list.into()) {
            return None;
        }
        let children: Vec<_> = list.children(&mut list.walk()).collect();
        let [open, tokens @ .., close] = &children[..] else { return None };
        let inside = Span::from(open.end_byte()..close.start_byte());
        let mut found = Self { inside, items: Vec::new(), has_last_comma: false, rest: None };
        let is_comma =
            |it: &Node<'_>| it.kind() == "," && !wholes.iter().any(|whole| whole.contains((*it).into()));
        let mut previous_end = open.end_byte();
        for part in tokens.split_inclusive(is_comma) {
            let comma = part.last().filter(|it| is_comma(it));
            let mut nodes = &part[..part.len() - usize::from(comma.is_some())];
            let ends_line = |it: &Node<'_>, after: usize| {
                it.is_extra()
                    && !text[after..it.start_byte()].contains('\n')
                    && text[it.end_byte()..].trim_start_matches([' ', '\t']).starts_with(['\r', '\n'])
            };
            if let ([first, later @ ..], Some(earlier)) = (nodes, found.items.last_mut())
                && ends_line(first, previous_end)
            {
                (earlier.remark, nodes) = (Some((*first).into()), later);
            }
            let code = nodes.iter().rposition(|it| !it.is_extra());
            let (mut own, mut comments) = nodes.split_at(code.map_or(0, |it| it + 1));
            let mut remark = None;
            if let (Some(last), [first, later @ ..]) = (own.last(), comments) {
                match ends_line(first, last.end_byte()) {
                    true => (remark, comments) = (Some((*first).into()), later),
                    false
                        if !text[last.end_byte()..inside.end as usize].contains('\n') || comma.is_some() =>
                    {
                        (own, comments) = (nodes, &[])
                    }
                    false => {}
                }
            }
            found.items.extend(span_of(own).map(|span| Item { span, remark }));
            found.rest = span_of(comments).or(found.rest);
            found.has_last_comma = comma.is_some() || (own.is_empty() && found.has_last_comma);
            previous_end = comma.map_or(previous_end, Node::end_byte);
        }
        Some(found)
    }

    /// The new inside. Each comma keeps the white space that followed the comma at its position.
    pub fn rewritten(&self, text: &str, entries: Vec<Entry>) -> Vec<Piece> {
        let space_before = |offset: u32| {
            let before = &text[self.inside.start as usize..offset as usize];
            before[before.trim_end().len()..].to_owned()
        };
        let gaps: Vec<_> = self.items.iter().map(|item| space_before(item.span.start)).collect();
        let closing = space_before(self.inside.end);
        let line_break = gaps.iter().chain([&closing]).find(|it| it.contains('\n')).cloned();
        let usual = gaps
            .iter()
            .skip(1)
            .last()
            .or(gaps.first().filter(|it| it.contains('\n')))
            .map_or(" ", String::as_str);
        let (mut pieces, count, mut is_in_remark) = (Vec::new(), entries.len(), false);
        let space = |wanted: &str, is_in_remark: bool| match &line_break {
            Some(line_break) if is_in_remark && !wanted.contains('\n') => Piece::Text(line_break.clone()),
            _ => Piece::Text(wanted.to_owned()),
        };
        for (index, (parts, remark)) in entries.into_iter().enumerate() {
            let gap = gaps.get(index).map_or(if index == 0 { "" } else { usual }, String::as_str);
            pieces.push(space(gap, is_in_remark));
            pieces.extend(parts);
            pieces.extend((index + 1 < count || self.has_last_comma).then(|| Piece::Text(",".to_owned())));
            pieces.extend(
                remark.into_iter().flat_map(|it| [Piece::Text(space_before(it.start)), Piece::Source(it)]),
            );
            is_in_remark = remark.is_some();
        }
        if let Some(rest) = self.rest {
            pieces.extend([space(&space_before(rest.start), is_in_remark), Piece::Source(rest)]);
        }
        pieces.extend((!pieces.is_empty()).then(|| space(&closing, is_in_remark)));
        pieces
    }
}

fn span_of(nodes: &[Node<'_>]) -> Option<Span> {
    Some((nodes.first()?.start_byte()..nodes.last()?.end_byte()).into())
}
