//! What may run in the place of an interface's member or a prototype, where no clause or include says so.
//!
//! Names and numbers of parameters decide. That is looser than a rename's search for conversions, and
//! cheap enough for every interface of a project.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Links, Node, NodeId};

/// Pairs of an interface's member and one that may stand for it.
pub(super) fn by_shape(
    nodes: &[Node],
    holders: &[Option<NodeId>],
    members: &Links,
    language: impl Fn(&Node) -> usize,
) -> Vec<(u32, u32)> {
    let shape = |id: NodeId| (language(&nodes[id]), &nodes[id].name, nodes[id].arity);
    let mut methods: FxHashMap<_, Vec<(NodeId, NodeId)>> = FxHashMap::default();
    let mut declared = FxHashSet::default();
    for (id, holder) in holders.iter().enumerate().filter_map(|(id, holder)| Some((id, (*holder)?))) {
        declared.insert((holder, &nodes[id].name));
        if nodes[id].symbol.kind.is_callable() {
            methods.entry(shape(id)).or_default().push((id, holder));
        }
    }
    let mut pairs = Vec::new();
    for (interface, _) in nodes.iter().enumerate().filter(|(_, node)| node.is_structural) {
        let required = || members.of(interface).filter(|it| !nodes[*it].is_optional);
        // What a type inherits is not known here, so one with a base may have anything.
        let may_fit = |holder: NodeId| {
            nodes[holder].has_bases || required().all(|it| declared.contains(&(holder, &nodes[it].name)))
        };
        for member in members.of(interface) {
            let namesakes = methods.get(&shape(member)).into_iter().flatten();
            let fitting = namesakes.filter(|(_, holder)| *holder != interface && may_fit(*holder));
            pairs.extend(fitting.map(|(method, _)| (member as u32, *method as u32)));
        }
    }
    pairs
}

/// Pairs of a prototype whose definition does not include it, and the definitions of that name.
pub(super) fn by_linking(
    nodes: &[Node],
    known: &[(u32, u32)],
    language: impl Fn(&Node) -> usize,
) -> Vec<(u32, u32)> {
    let defined: FxHashSet<_> = known.iter().map(|(announced, _)| *announced).collect();
    let mut open: FxHashMap<_, Vec<u32>> = FxHashMap::default();
    for (node, id) in
        nodes.iter().zip(0..).filter(|(it, id)| it.is_announced && !it.is_abstract && !defined.contains(id))
    {
        open.entry((language(node), &node.symbol.name)).or_default().push(id);
    }
    let definitions = nodes.iter().zip(0..).filter(|(it, _)| !it.is_announced && !open.is_empty());
    let pairs = definitions.flat_map(|(node, id)| {
        open.get(&(language(node), &node.symbol.name)).into_iter().flatten().map(move |it| (*it, id))
    });
    pairs.collect()
}
