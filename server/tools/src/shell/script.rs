//! What a shell line would run, from its syntax tree.

use tree_sitter::{Node, Parser};

use super::word::Word;
use super::wrappers;

/// How deep shells may start shells before we stop looking.
const MAX_DEPTH: usize = 6;
const DISCARDED: [&str; 3] = ["/dev/null", "/dev/stderr", "/dev/stdout"];

#[derive(Debug, Default)]
pub struct Script {
    /// Each simple command as it is written, assignments and all.
    pub(crate) commands: Vec<Vec<Word>>,
    /// Each program that they would start, seen through wrappers and shells, in every form that a rule may
    /// have been written for. A guess too many is harmless here, since only refusals go by it.
    pub(crate) launches: Vec<Vec<Word>>,
    /// The words that are no command's own, such as a redirect's, since they too may name a file.
    pub(crate) words: Vec<Word>,
    /// The files that redirects write.
    pub(crate) outputs: Vec<Word>,
    /// Why the commands are not all that there is to it.
    pub(crate) complication: Option<&'static str>,
}

impl Script {
    pub fn parse(line: &str) -> Self {
        Self::parse_at(line, 0)
    }

    /// The words of each program that the line would start.
    pub fn launches(&self) -> impl Iterator<Item = Vec<&str>> {
        self.launches.iter().map(|words| words.iter().map(|word| word.text.as_str()).collect())
    }

    /// The programs of the commands as written, with nothing of their arguments.
    pub fn programs(&self) -> impl Iterator<Item = &str> {
        self.commands.iter().filter_map(|words| wrappers::without_assignments(words).first()?.program())
    }

    fn parse_at(line: &str, depth: usize) -> Self {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar suits this tree-sitter");
        let mut reader = Reader { source: line, script: Self::default(), ends: Vec::new(), fed: Vec::new() };
        match parser.parse(line, None).filter(|_| depth <= MAX_DEPTH) {
            Some(tree) => reader.read(tree.root_node()),
            None => reader.give_up(),
        }
        let Reader { mut script, fed, .. } = reader;
        for (index, command) in script.commands.clone().iter().enumerate() {
            let input = fed.iter().find(|(of, _)| *of == index).map(|(_, text)| text.as_str());
            let (launches, scripts) = wrappers::see_through(command, input);
            script.launches.extend(launches);
            for inner in scripts.iter().map(|line| Self::parse_at(line, depth + 1)) {
                script.launches.extend(inner.launches);
                script.words.extend(inner.words);
                script.outputs.extend(inner.outputs);
            }
        }
        script
    }
}

struct Reader<'a> {
    source: &'a str,
    script: Script,
    /// Where each of the script's commands ends.
    ends: Vec<usize>,
    /// The text that a here-document or here-string gives to a command.
    fed: Vec<(usize, String)>,
}

impl Reader<'_> {
    /// Keeps its own stack, since a line may nest as deep as it is long.
    fn read(&mut self, root: Node) {
        if root.has_error() {
            self.give_up();
        }
        let mut pending = vec![(root, "")];
        while let Some((node, parent)) = pending.pop() {
            self.visit(node, parent);
            let start = pending.len();
            pending.extend(node.named_children(&mut node.walk()).map(|child| (child, node.kind())));
            pending[start..].reverse();
        }
    }

    fn give_up(&mut self) {
        self.script.complication = Some("it cannot be parsed");
        self.script.launches.push(vec![Word::unknown()]);
    }

    fn complicate(&mut self, reason: &'static str) {
        self.script.complication.get_or_insert(reason);
    }

    fn visit(&mut self, node: Node, parent: &str) {
        let children: Vec<_> = node.children(&mut node.walk()).collect();
        match node.kind() {
            "command" | "declaration_command" | "unset_command" => {
                let words = self.words(children.iter().filter(|it| !it.kind().ends_with("_redirect")));
                self.add_command(words, node);
            }
            "variable_assignment" if !parent.ends_with("command") => {
                self.add_command(self.words([node].iter()), node)
            }
            "test_command" => self.add_command(vec![Word::literal("test")], node),
            "file_redirect" => self.redirect(node, &children),
            "heredoc_redirect" | "herestring_redirect" => self.feed(node, &children),
            "command_substitution"
            | "process_substitution"
            | "arithmetic_expansion"
            | "expansion"
            | "simple_expansion" => {
                self.complicate("it has a substitution");
            }
            "function_definition" | "for_statement" | "c_style_for_statement" => {
                self.complicate("it defines names")
            }
            "compound_statement" if children.first().is_some_and(|it| it.kind() == "((") => {
                self.complicate("it defines names")
            }
            "word" | "string" | "raw_string" | "ansi_c_string" | "concatenation"
                if !["command", "command_name", "concatenation"].contains(&parent) =>
            {
                self.script.words.push(Word::of(node, self.source));
            }
            _ => {}
        }
    }

    /// The grammar takes an escaped line break for a space, and the shell for nothing.
    fn words<'t>(&self, nodes: impl Iterator<Item = &'t Node<'t>>) -> Vec<Word> {
        let (mut words, mut end) = (Vec::<Word>::new(), 0);
        for node in nodes {
            let word = Word::of(*node, self.source);
            match words.last_mut() {
                Some(last) if self.source[end..node.start_byte()].split("\\\n").all(str::is_empty) => {
                    last.append(&word)
                }
                _ => words.push(word),
            }
            end = node.end_byte();
        }
        words
    }

    fn add_command(&mut self, words: Vec<Word>, node: Node) {
        self.script.commands.push(words);
        self.ends.push(node.end_byte());
    }

    /// The command that a redirect belongs to: the one around it, or else the last before it.
    fn owner(&self, redirect: Node) -> Option<usize> {
        let last = self.ends.len().checked_sub(1)?;
        let before = (0..=last).rev().filter(|it| self.ends[*it] <= redirect.start_byte());
        if redirect.parent().is_some_and(|it| it.kind() == "command") {
            Some(last)
        } else {
            before.max_by_key(|it| self.ends[*it])
        }
    }

    /// The grammar takes the arguments that follow a redirect for more of its targets.
    fn add_arguments(&mut self, redirect: Node, arguments: Vec<Word>) {
        if let Some(index) = Some(&arguments).filter(|it| !it.is_empty()).and_then(|_| self.owner(redirect)) {
            self.script.commands[index].extend(arguments);
        }
    }

    fn redirect(&mut self, node: Node, children: &[Node]) {
        let operator = children.iter().find(|it| !it.is_named()).map_or("", |it| it.kind());
        let targets: Vec<_> = node.children_by_field_name("destination", &mut node.walk()).collect();
        let mut words = self.words(targets.iter());
        let target = (!words.is_empty() && !operator.ends_with('-')).then(|| words.remove(0));
        self.add_arguments(node, words);
        let is_harmless = |it: &Word| {
            DISCARDED.contains(&it.text.as_str())
                || (operator.ends_with('&') && it.text.parse::<u8>().is_ok())
        };
        if let Some(target) = target.filter(|it| !is_harmless(it)) {
            self.complicate("it has a redirect");
            self.script.outputs.extend(operator.contains('>').then_some(target));
        }
    }

    fn feed(&mut self, node: Node, children: &[Node]) {
        self.complicate("it has a redirect");
        let arguments: Vec<_> = node.children_by_field_name("argument", &mut node.walk()).collect();
        self.add_arguments(node, self.words(arguments.iter()));
        let text_of =
            |kind| children.iter().find(|it| it.kind() == kind).map(|it| &self.source[it.byte_range()]);
        let text = match (text_of("heredoc_start"), text_of("heredoc_body")) {
            (Some(delimiter), body) => {
                let body = body.unwrap_or_default();
                // The grammar does not look for backticks here, though the shell does.
                if !delimiter.contains(['\'', '"', '\\']) && body.replace("\\`", "").contains('`') {
                    self.script.launches.push(vec![Word::unknown()]);
                }
                body.to_owned()
            }
            _ => self.words(children.last().into_iter()).remove(0).text,
        };
        self.fed.extend(self.owner(node).map(|index| (index, text)));
    }
}
