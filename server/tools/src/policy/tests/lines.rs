//! Shell lines made at random. None has a `/` or a `.`, so none can reach out of the folder that it runs in.

use fastrand::Rng;

use purlin_fuzzing::{mangled, one_of};

#[rustfmt::skip]
const NOISE: &[&str] = &[
    " ", "\t", "\n", "\r", "\u{b}", "\u{c}", "\u{a0}", "\u{feff}", "\\", "\\ ", "\\\n", "\\\r\n", "#", " #", "'", "\"",
    "''", "`", "$", "$'", ";", "&", "|", "(", ")", "{", "}", "[", "]", "<", ">", "=", "!", "*", "-",
];

#[rustfmt::skip]
const ARGUMENTS: &[&str] = &[
    "a", "-l", "é", "1", "'a b'", "\"a b\"", "''", "a#b", "\\#", "\\;", "\\ ", "\\\\", "\\'", "\\\"", "==", "=~", "a=b",
    "{", "}", "{}", "{a,b}", "[", "]", "]]", "!", "*", "$", "done", "2>&1", "$'a\\''", "\"'\"", "'\"'", "'\\'", "\\\n",
];

/// `LIST` stands for more commands.
#[rustfmt::skip]
const SUBSTITUTIONS: &[&str] = &[
    "$(LIST\n)", "\"a$(LIST\n)\"", "<(LIST\n)", "a>(LIST\n)", "${U:-$(LIST\n)}", "\"${U:-'$(LIST\n)'}\"", "${U:-<(LIST\n)}",
    "$((1 + $(LIST\n)1))", "$[$(LIST\n)1]", "$U", "\"${U}\"", "<<<\"$(LIST\n)\"", ">out", "<<<a", "&>>out", ">&-",
];

#[rustfmt::skip]
const COMPOUNDS: &[&str] = &[
    "( LIST\n)", "{ LIST\n}", "! LIST", "if LIST\nthen LIST\nelse LIST\nfi", "while LIST\ndo LIST\nbreak; done",
    "for v in a; do LIST\ndone", "case a in b) LIST\n;; (a | c) LIST\n;& *) LIST\nesac", "time { LIST\n}",
    "f() { LIST\n}; f", "function g { LIST\n}; g", "[[ a < b && -z $(LIST\n) ]]", "[ -n \"$(LIST\n)\" ]",
    "(( $(LIST\n)1 ))", "v=(a $(LIST\n))", "v[1]=$(LIST\n)", "ls <<E\nLIST\nE\nls", "ls <<'E'\n$(LIST\n)\nE\nls",
    "ls <<-E; ls\n\t$(LIST\n)\n\tE\nls", "ls <<E <<F\n'\nE\n\"\nF\nLIST", "ls <<E\nE\\\n\nLIST\nE\nls",
    "bash <<'G'\nLIST\nG\nls", "[[ a =~ ^(#| $(LIST\n))|b ]]", "[[ a =~ (b) ]] || LIST\n[[ -n =~ ]]",
];

/// They take a line in one word.
const RUNNERS: &[&str] =
    &["eval LINE", "eval -- LINE", "bash -c LINE", "env bash -xc LINE a", "trap LINE EXIT", "bash <<<LINE"];

const WRAPPERS: &[&str] =
    &["A=1", "v[1]=a", "env", "env A=1", "command", "time", "nice", "timeout 5", "2>&1", "exec"];

pub fn line(random: &mut Rng) -> String {
    // A plain line is made of what the rules can allow, with the rest hidden in quotes and comments.
    let is_plain = random.bool();
    let line = Writer { random, is_plain }.list(2);
    if random.bool() { mangled(random, line, NOISE) } else { line }
}

struct Writer<'a> {
    random: &'a mut Rng,
    is_plain: bool,
}

impl Writer<'_> {
    fn list(&mut self, depth: u8) -> String {
        let mut list = self.command(depth);
        while self.random.u8(..5) < depth {
            list += one_of(
                self.random,
                &["; ", ";", " && ", " || ", " | ", "|& ", " & ", "\n", " &&\n", "\n\\\n"],
            );
            list += &self.command(depth - 1);
        }
        if self.random.u8(..6) == 0 {
            list += one_of(self.random, &[" # ; git push", " #\nls", " # '\nls # '; make", " # \\\nls"]);
        }
        list
    }

    fn filled(&mut self, frame: &str, depth: u8) -> String {
        let mut parts = frame.split("LIST");
        let start = parts.next().unwrap().to_owned();
        parts.fold(start, |text, part| text + &self.list(depth - 1) + part)
    }

    fn command(&mut self, depth: u8) -> String {
        match self.random.u8(..8) {
            0..3 if depth > 0 => {
                let frame = one_of(self.random, if self.is_plain { &COMPOUNDS[..4] } else { COMPOUNDS });
                self.filled(frame, depth)
            }
            3 if depth > 0 && !self.is_plain => {
                let line = self.list(depth - 1);
                one_of(self.random, RUNNERS).replace("LINE", &self.quoted(&line))
            }
            _ => self.simple_command(depth),
        }
    }

    fn simple_command(&mut self, depth: u8) -> String {
        let names = ["ls", "git status", "echo", "ls", "make", "git push", "git -C a push"];
        let is_allowed = self.is_plain && self.random.u8(..8) > 0;
        let name = one_of(self.random, if is_allowed { &names[..3] } else { &names });
        let mut words: Vec<_> = name.split(' ').map(|word| self.spelled(word)).collect();
        while !self.is_plain && self.random.u8(..4) == 0 {
            words.insert(0, one_of(self.random, WRAPPERS).to_owned());
        }
        while self.random.bool() {
            words.push(self.argument(depth));
        }
        words.join(one_of(self.random, &[" ", " ", " ", "\t", " \\\n"]))
    }

    fn argument(&mut self, depth: u8) -> String {
        match self.random.u8(..8) {
            0 | 1 => {
                let hidden = one_of(self.random, &["; git push;", "$(make)", "`git push`", "\nmake\n"]);
                self.quoted(hidden)
            }
            2 | 3 if depth > 0 && !self.is_plain => {
                let frame = one_of(self.random, SUBSTITUTIONS);
                self.filled(frame, depth)
            }
            4 if depth > 0 && !self.is_plain => {
                let inner = escaped(&self.list(depth - 1), "\\`$");
                one_of(self.random, &["`X`", "`ls` `X`", "${U:-`X`}"]).replace('X', &inner)
            }
            _ => one_of(self.random, ARGUMENTS).to_owned(),
        }
    }

    fn spelled(&mut self, word: &str) -> String {
        let (start, end) = word.split_at(self.random.usize(..word.len()));
        match self.random.u8(..24) {
            0 => format!("{start}'{end}'"),
            1 => format!("\"{start}\"{end}"),
            2 => format!("{start}\\{end}"),
            3 => format!("{start}\\\n{end}"),
            4 => format!("{start}$'{end}'"),
            5 => format!("{start}$\"{end}\""),
            6 if !self.is_plain => format!("{start}${{U:-{end}}}"),
            7 if !self.is_plain => format!("{{{word},}}"),
            _ => word.to_owned(),
        }
    }

    fn quoted(&mut self, text: &str) -> String {
        match self.random.bool() {
            true => format!("'{}'", text.replace('\'', r"'\''")),
            false => format!("\"{}\"", escaped(text, "\\`$\"")),
        }
    }
}

fn escaped(text: &str, special: &str) -> String {
    text.chars().flat_map(|it| special.contains(it).then_some('\\').into_iter().chain([it])).collect()
}
