//! One page for `man`, with every command.

use clap::{Arg, Command};
use roff::{Roff, bold, italic, roman};

use super::{NOTES, examples, grammar, walk};

const EXIT_CODES: [(&str, &str); 4] = [
    ("0", "Done"),
    ("1", "Failed, refused or cancelled"),
    ("2", "A mistake in the arguments or the configuration"),
    ("3", "A plan was applied, and sites remain to be reviewed"),
];
const FILES: [(&str, &str); 4] = [
    ("config.json", "Your settings: in $PURLIN_HOME if that is set. `purlin doctor` says where"),
    (".purlin/config.json", "The project's settings"),
    (".purlin/commands/NAME.md", "The project's slash commands"),
    ("PURLIN.md", "The project's map, which `purlin init` writes"),
];

pub fn manual_page() -> String {
    let mut root = grammar();
    root.build();
    let mut page = Roff::new();
    page.control("TH", ["PURLIN", "1", "\"\"", concat!("purlin ", env!("CARGO_PKG_VERSION"))]);
    page.control("SH", ["NAME"]).text([roman(format!("purlin - {}", about(&root)))]);
    page.control("SH", ["SYNOPSIS"]);
    for form in ["[OPTIONS]", "[OPTIONS] \"a task\"", "[OPTIONS] COMMAND"] {
        page.text([bold("purlin "), italic(form)]).control("br", []);
    }
    page.control("SH", ["DESCRIPTION"]).text([roman(NOTES)]);
    page.control("SH", ["OPTIONS"]);
    root.get_arguments().for_each(|it| argument(&mut page, it));
    page.control("SH", ["COMMANDS"]);
    walk(&root, &[], &mut |command, path| {
        page.control("SS", [&*format!("purlin {}", path.join(" "))]).text([roman(about(command))]);
        let own = command.get_arguments().filter(|it| !it.is_global_set() && it.get_id() != "help");
        own.filter(|it| !it.is_hide_set()).for_each(|it| argument(&mut page, it));
        if !command.has_subcommands() {
            verbatim(&mut page, &examples(command, path));
        }
    });
    for (title, rows) in [("EXIT STATUS", EXIT_CODES), ("FILES", FILES)] {
        page.control("SH", [title]);
        rows.into_iter().for_each(|(term, text)| define(&mut page, term, text));
    }
    verbatim(page.control("SH", ["EXAMPLES"]), &examples(&root, &[]));
    page.render()
}

fn about(command: &Command) -> String {
    command.get_about().map(ToString::to_string).unwrap_or_default()
}

fn argument(page: &mut Roff, argument: &Arg) {
    define(page, &argument.to_string(), &argument.get_help().map(ToString::to_string).unwrap_or_default());
}

fn define(page: &mut Roff, term: &str, text: &str) {
    page.control("TP", []).text([bold(term)]).text([roman(text)]);
}

fn verbatim(page: &mut Roff, lines: &[&str]) {
    page.control("PP", []).control("EX", []);
    lines.iter().for_each(|line| _ = page.text([roman(format!("$ {line}"))]));
    page.control("EE", []);
}
