//! The reverse index: which symbol uses which, across the whole project.
//!
//! It is plain data, so that no facts need stay in memory for it, and it lasts until any file changes.
//! It errs towards use: a name that does not bind uses every symbol of that name.

mod dispatch;
mod survey;

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::facts::{Kind, Name};
use crate::{Declaration, Exposure, Graph, QueryError, SourceFile, Symbol};
pub(crate) use survey::Node;
use survey::{Key, Survey, Used};

/// A node's position. Past the nodes come the names that did not bind, which use the nodes that have them.
pub(crate) type NodeId = usize;

pub(crate) struct Usage {
    /// By file, each file's top-level code first.
    pub nodes: Vec<Node>,
    pub holders: Vec<Option<NodeId>>,
    pub members: Links,
    pub uses: Links,
    pub users: Links,
    /// From a member to those that may run in its place, and back.
    pub stand_ins: Links,
    pub stands_for: Links,
    /// From a public symbol to the types that it hands out.
    gives: Links,
    files: FxHashMap<String, Range<NodeId>>,
}

/// For each node, a list of others.
#[derive(Default)]
pub(crate) struct Links {
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Links {
    fn new(mut pairs: Vec<(u32, u32)>) -> Self {
        pairs.sort_unstable();
        pairs.dedup();
        let mut starts = Vec::new();
        for (index, (from, _)) in pairs.iter().enumerate() {
            starts.resize(starts.len().max(*from as usize + 1), index as u32);
        }
        starts.push(pairs.len() as u32);
        Self { starts, targets: pairs.into_iter().map(|(_, to)| to).collect() }
    }

    fn reversed(&self) -> Self {
        let pairs =
            (0..self.starts.len()).flat_map(|from| self.of(from).map(move |to| (to as u32, from as u32)));
        Self::new(pairs.collect())
    }

    pub fn of(&self, node: NodeId) -> impl Iterator<Item = NodeId> + use<'_> {
        let range = self.starts.get(node..node + 2).map_or(0..0, |it| it[0] as usize..it[1] as usize);
        self.targets[range].iter().map(|it| *it as usize)
    }
}

impl Graph {
    /// Call it inside a query.
    pub(crate) fn usage(&self) -> Result<&Usage, QueryError> {
        if let Some(usage) = self.usage.get() {
            return Ok(usage);
        }
        let files: Vec<_> = self.sources().project_files().collect();
        let numbers: FxHashMap<_, _> = files.iter().map(|file| file.origin()).zip(0..).collect();
        let surveys = self.sweep(&files, |binder, file| Survey::of(binder, file, &numbers))?;
        // A cancelled search gives wrong answers, which must not be kept.
        self.check_cancelled()?;
        Ok(self.usage.get_or_init(|| Usage::new(&files, surveys)))
    }
}

impl Usage {
    fn new(files: &[&SourceFile], mut surveys: Vec<Survey>) -> Self {
        let (mut nodes, mut ranges) = (Vec::new(), Vec::new());
        for survey in &mut surveys {
            ranges.push(nodes.len()..nodes.len() + survey.nodes.len());
            nodes.extend(std::mem::take(&mut survey.nodes));
        }
        let find = |key: Key| {
            let range: &Range<usize> = &ranges[key.file as usize];
            let at =
                nodes[range.clone()].binary_search_by_key(&key.declaration, |it: &Node| it.key.declaration);
            Some((range.start + at.ok()?) as u32)
        };
        let pairs = |links: &[(Key, Key)]| -> Vec<_> {
            links.iter().filter_map(|(from, to)| find(*from).zip(find(*to))).collect()
        };
        let name_key = |file: &SourceFile, name: &str| (file.language_index(), Name::new(file.folded(name)));
        let mut names: FxHashMap<(usize, Name), u32> = FxHashMap::default();
        let (mut uses, mut stand_ins, mut gives) = (Vec::new(), Vec::new(), Vec::new());
        for (survey, file) in surveys.into_iter().zip(files) {
            for (user, used) in survey.uses {
                let next = (nodes.len() + names.len()) as u32;
                uses.extend(find(user).zip(match used {
                    Used::Symbol(key) => find(key),
                    Used::Name(name) => Some(*names.entry(name_key(file, &name)).or_insert(next)),
                }));
            }
            stand_ins.extend(pairs(&survey.overrides));
            gives.extend(pairs(&survey.gives));
        }
        let language = |node: &Node| files[node.key.file as usize].language_index();
        for (node, id) in nodes.iter().zip(0..) {
            let key = name_key(files[node.key.file as usize], &node.name);
            uses.extend(names.get(&key).map(|name| (*name, id)));
        }
        let holders: Vec<_> = nodes.iter().map(|node| Some(find(node.holder?)? as usize)).collect();
        let members = holders.iter().zip(0..).filter_map(|(holder, id)| Some(((*holder)? as u32, id)));
        let members = Links::new(members.collect());
        stand_ins.extend(dispatch::by_linking(&nodes, &stand_ins, language));
        stand_ins.extend(dispatch::by_shape(&nodes, &holders, &members, language));
        let (uses, stand_ins, gives) = (Links::new(uses), Links::new(stand_ins), Links::new(gives));
        let files = files.iter().map(|file| file.origin().to_string()).zip(ranges).collect();
        let (users, stands_for) = (uses.reversed(), stand_ins.reversed());
        Self { nodes, holders, members, uses, users, stand_ins, stands_for, gives, files }
    }

    pub fn ids(&self) -> Range<NodeId> {
        0..self.nodes.len()
    }

    /// The nodes of the file that holds a symbol.
    pub fn beside(&self, symbol: &Symbol) -> Range<NodeId> {
        self.files.get(&symbol.place.origin.to_string()).cloned().unwrap_or_default()
    }

    pub fn id_of(&self, declaration: Declaration<'_>) -> Option<NodeId> {
        let mut range = self.files.get(declaration.file.origin().in_project()?.as_str())?.clone();
        range.find(|id| self.nodes[*id].key.declaration == Some(declaration.id.index() as u32))
    }

    /// The symbols that use a node, or a member that it may run in the place of. Some come twice.
    pub fn dependents(&self, node: NodeId) -> impl Iterator<Item = NodeId> + use<'_> {
        let direct = std::iter::once(node).chain(self.stands_for.of(node)).flat_map(|it| self.users.of(it));
        direct.flat_map(|user| {
            let is_name = user >= self.nodes.len();
            self.users.of(user).take_while(move |_| is_name).chain((!is_name).then_some(user))
        })
    }

    /// How many other symbols are sure to use a node, not counting its own members.
    pub fn dependent_count(&self, node: NodeId) -> usize {
        let all = std::iter::once(node).chain(self.stands_for.of(node)).flat_map(|it| self.users.of(it));
        let mut users: Vec<_> =
            all.filter(|it| self.holders.get(*it).is_some_and(|it| *it != Some(node))).collect();
        users.sort_unstable();
        users.dedup();
        users.len() - usize::from(users.contains(&node))
    }

    /// Whether other projects can get at each node: by its name, or through a value that they are given.
    pub fn exports(&self) -> Vec<bool> {
        let is_public = |id: &NodeId| self.nodes[*id].exposure == Exposure::Public;
        let mut exported = vec![false; self.nodes.len()];
        let mut pending: Vec<_> =
            self.ids().filter(|id| is_public(id) && self.holders[*id].is_none()).collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut exported[id], true) {
                pending.extend(self.members.of(id).filter(is_public).chain(self.gives.of(id)));
            }
        }
        exported
    }

    /// What may run, or be needed, once `roots` do. A member runs in another's place only if its type is
    /// reached too, and those that are `implicit` whenever it is.
    pub fn reach(&self, roots: impl Iterator<Item = NodeId>, implicit: impl Fn(NodeId) -> bool) -> Vec<bool> {
        let mut reached = vec![false; self.nodes.len().max(self.uses.starts.len())];
        let mut is_wanted = vec![false; self.nodes.len()];
        let mut pending: Vec<_> = roots.collect();
        while let Some(id) = pending.pop() {
            if reached.get_mut(id).is_none_or(|it| std::mem::replace(it, true)) {
                continue;
            }
            pending.extend(self.uses.of(id).chain(self.holders.get(id).copied().flatten()));
            pending.extend(self.members.of(id).filter(|it| is_wanted[*it] || implicit(*it)));
            for stand_in in self.stand_ins.of(id) {
                is_wanted[stand_in] = true;
                pending
                    .extend(self.holders[stand_in].is_none_or(|holder| reached[holder]).then_some(stand_in));
            }
        }
        reached
    }
}

impl Node {
    /// Whether it stands for a file's top-level code.
    pub fn is_file(&self) -> bool {
        self.key.declaration.is_none()
    }

    /// Whether it is a function of the product, with a body.
    pub fn is_function(&self) -> bool {
        self.symbol.kind.is_callable() && !self.is_abstract && !self.is_announced && !self.is_test_code
    }

    /// Whether a reader would look for it in a list of what is unused. A field may be filled by position
    /// or by a serialiser, which no name shows.
    pub fn is_reportable(&self) -> bool {
        let kind = self.symbol.kind;
        let is_of_interest = kind.is_type()
            || matches!(kind, Kind::Function | Kind::Method | Kind::Macro | Kind::TypeAlias)
            || (matches!(kind, Kind::Variable | Kind::Constant) && self.holder.is_none());
        is_of_interest && !self.is_announced
    }
}
