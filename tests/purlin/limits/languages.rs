//! Source files past the graph's limits, or saved in a way that it cannot read, in every language.

use serde_json::Value;

use crate::sandbox::{Finished, Sandbox};

/// A file that declares `A` with a method `target`, a generic `P` with a field `x`, and `pair`.
struct Specimen {
    extension: &'static str,
    /// `BODY` stands in a function that has a parameter `a` of type `A`.
    text: &'static str,
    /// How it gives `NEW` the value of `pair(OLD, OLD)`.
    doubling: &'static str,
    /// How it calls `target` on the `x` of `OLD`.
    call: &'static str,
}

const SPECIMENS: [Specimen; 8] = [
    Specimen {
        extension: "cpp",
        text: "struct A { A target(); };\ntemplate<class X, class Y> struct P { X x; };\n\
               template<class X, class Y> P<X, Y> pair(X x, Y y);\nvoid f(A a) { BODY }\n",
        doubling: "auto NEW = pair(OLD, OLD);",
        call: "OLD.x.target();",
    },
    Specimen {
        extension: "cs",
        text: "class A { public void target() {} }\nclass P<X, Y> { public X x; }\n\
               class M { P<X, Y> pair<X, Y>(X x, Y y) => null; void f(A a) { BODY } }\n",
        doubling: "var NEW = pair(OLD, OLD);",
        call: "OLD.x.target();",
    },
    Specimen {
        extension: "go",
        text: "package p\ntype A struct{}\nfunc (A) target() {}\ntype P[X, Y any] struct{ x X }\n\
               func pair[X, Y any](x X, y Y) (p P[X, Y]) { return }\nfunc f(a A) { BODY }\n",
        doubling: "NEW := pair(OLD, OLD);",
        call: "OLD.x.target();",
    },
    Specimen {
        extension: "java",
        text: "class A { void target() {} }\nclass P<X, Y> { X x; }\n\
               class M { <X, Y> P<X, Y> pair(X x, Y y) { return null; } void f(A a) { BODY } }\n",
        doubling: "var NEW = pair(OLD, OLD);",
        call: "OLD.x.target();",
    },
    Specimen {
        extension: "php",
        text: "<?php class A { function target() {} }\n\
               /** @template X\n * @template Y */ class P { /** @var X */ public $x; }\n\
               /** @template X\n * @template Y\n * @param X $x\n * @param Y $y\n * @return P<X, Y> */\n\
               function pair($x, $y) {}\nfunction f(A $a) { BODY }\n",
        doubling: "$NEW = pair($OLD, $OLD);",
        call: "$OLD->x->target();",
    },
    Specimen {
        extension: "py",
        text: "class A:\n    def target(self): pass\nclass P[X, Y]:\n    x: X\n\
               def pair[X, Y](x: X, y: Y) -> P[X, Y]: ...\ndef f(a: A): BODY\n",
        doubling: "NEW = pair(OLD, OLD);",
        call: "OLD.x.target();",
    },
    Specimen {
        extension: "rs",
        text: "struct A;\nimpl A { fn target(&self) {} }\nstruct P<X, Y> { x: X, y: Y }\n\
               fn pair<X, Y>(x: X, y: Y) -> P<X, Y> { P { x, y } }\nfn f(a: A) { BODY }\n",
        doubling: "let NEW = pair(OLD, OLD);",
        call: "OLD.x.target();",
    },
    Specimen {
        extension: "ts",
        text: "class A { target() {} }\nclass P<X, Y> { x: X; y: Y }\n\
               declare function pair<X, Y>(x: X, y: Y): P<X, Y>;\nfunction f(a: A) { BODY }\n",
        doubling: "const NEW = pair(OLD, OLD);",
        call: "OLD.x.target();",
    },
];

impl Specimen {
    fn with_body(&self, body: &str) -> String {
        self.text.replace("BODY", body)
    }

    /// Pairs `a` with itself, then that pair, and so on, and calls `target` on the first of the last.
    fn doubled(&self, times: usize) -> String {
        let name = |step| if step == 0 { "a".to_owned() } else { format!("v{step}") };
        let doubling = |step| self.doubling.replace("NEW", &name(step + 1)).replace("OLD", &name(step));
        self.with_body(
            &((0..times).map(doubling).collect::<String>() + &self.call.replace("OLD", &name(times))),
        )
    }

    /// Plans a rename of `target` in a project of these files, which get the extension.
    fn rename(&self, files: &[(&str, &[u8])]) -> Value {
        let sandbox = Sandbox::new(&[]);
        for (stem, bytes) in files {
            sandbox.write(&format!("{stem}.{}", self.extension), bytes);
        }
        rename(&sandbox)
    }

    /// The plan names the file `other` with this reason, and does not call itself complete.
    #[track_caller]
    fn assert_skips(&self, other: &[u8], reason: &str) {
        let plan = self.rename(&[("main", self.doubled(1).as_bytes()), ("other", other)]);
        let gap = &plan["coverage"]["gaps"][0];
        assert_eq!(gap["path"], format!("other.{}", self.extension), "{plan:#}");
        assert!(gap["message"].as_str().unwrap().contains(reason), "{plan:#}");
        assert_eq!(plan["complete"], false, "{}", self.extension);
    }
}

fn rename(sandbox: &Sandbox) -> Value {
    let mut command = sandbox.capped();
    command.args(["rename", "A.target", "renamed", "--json"]);
    Finished::from(command.output().unwrap()).exits_with(0).json()
}

fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

fn in_parentheses(specimen: &Specimen, depth: usize) -> String {
    let value = specimen.call.replace("OLD", "v").replace(';', "");
    let first = specimen.doubling.replace("NEW", "v").replace("OLD", "a");
    specimen.with_body(&format!("{first} g({}{value}{});", "(".repeat(depth), ")".repeat(depth)))
}

#[test]
fn code_that_nests_just_less_than_the_limit_is_read() {
    for specimen in &SPECIMENS {
        let plan = specimen.rename(&[("main", in_parentheses(specimen, 3900).as_bytes())]);
        assert_eq!(plan["sites"][1]["verdict"], "resolved", "{plan:#}");
    }
}

#[test]
fn a_file_that_nests_too_deeply_is_skipped_and_named() {
    for specimen in &SPECIMENS {
        specimen.assert_skips(in_parentheses(specimen, 100_000).as_bytes(), "deeper than");
    }
}

#[test]
fn a_file_that_is_too_large_is_skipped_and_named() {
    for specimen in &SPECIMENS {
        let line = "target();".to_owned() + &" ".repeat(15_000_000);
        specimen.assert_skips(line.as_bytes(), "larger than 8 MiB");
    }
}

#[test]
fn a_type_that_keeps_doubling_is_given_up() {
    for specimen in &SPECIMENS {
        // The tenth pair is the first to be made of more than a thousand.
        let plan = specimen.rename(&[("main", specimen.doubled(10).as_bytes())]);
        assert_eq!(plan["sites"][1]["verdict"], "unknown", "{plan:#}");
        let plan = specimen.rename(&[("main", specimen.doubled(60).as_bytes())]);
        assert_eq!(plan["sites"][0]["verdict"], "resolved", "{plan:#}");
    }
}

#[test]
fn a_long_line_of_overrides_is_renamed_whole_and_its_last_class_can_refuse() {
    const CLASSES: usize = 120;
    for (extension, start, heir) in [
        ("cpp", "struct A { virtual void target() {} };", "struct NEW : OLD { void target() {} };"),
        (
            "cs",
            "class A { public virtual void target() {} }",
            "class NEW : OLD { public override void target() {} }",
        ),
        ("go", "package a\ntype A interface{ target() }", "type NEW interface { OLD; target() }"),
        ("java", "class A { void target() {} }", "class NEW extends OLD { void target() {} }"),
        ("php", "<?php class A { function target() {} }", "class NEW extends OLD { function target() {} }"),
        ("py", "class A:\n    def target(self): ...", "class NEW(OLD):\n    def target(self): ..."),
        ("ts", "class A { target() {} }", "class NEW extends OLD { target() {} }"),
    ] {
        let name = |step| if step == 0 { "A".to_owned() } else { format!("A{step}") };
        let class = |step| format!("\n{}", heir.replace("NEW", &name(step)).replace("OLD", &name(step - 1)));
        let (file, line) =
            (format!("a.{extension}"), start.to_owned() + &String::from_iter((1..CLASSES).map(class)));
        let sandbox = Sandbox::new(&[(&file, &line)]);
        let plan = rename(&sandbox);
        assert_eq!(plan["complete"], true, "{plan:#}");
        assert_eq!(plan["sites"].as_array().unwrap().len(), CLASSES, "{extension}");

        sandbox.write(&file, line + &class(CLASSES).replace("target", "renamed"));
        let plan = sandbox.run(&["rename", "A.target", "renamed", "--json"]).exits_with(1).json();
        let message = plan["conflicts"][0]["message"].as_str().unwrap();
        assert!(message.contains(&format!("A{CLASSES}.renamed")), "{extension}: {message}");
    }
}

#[test]
fn a_search_for_go_conversions_that_is_shared_among_cores_loses_none() {
    let types = "package a\ntype A interface{ target() }\n\
                 type used struct{}\nfunc (used) target() {}\n\
                 type unused struct{}\nfunc (unused) target() {}\n\
                 type asserted struct{}\nfunc (asserted) target() {}\nfunc (asserted) more() {}\n\
                 type both interface{ A; more() }\n";
    let sandbox = Sandbox::new(&[("a.go", types)]);
    let padding = "// Enough source for several shares.\n".repeat(1000);
    for number in 100..200 {
        sandbox.write(&format!("b{number}.go"), format!("package a\n{padding}"));
    }
    sandbox.write("z.go", "package a\nvar a A = used{}\nfunc f(value any) { _ = value.(both) }\n");

    let plan = rename(&sandbox);
    let sites = plan["sites"].as_array().unwrap().iter();
    let sites: Vec<_> =
        sites.map(|site| format!("{} {}", site["line"], site["verdict"].as_str().unwrap())).collect();
    assert_eq!(sites, ["2 resolved", "4 resolved", "8 ambiguous"], "{plan:#}");
}

#[test]
fn a_source_file_in_utf16_is_skipped_and_named() {
    for specimen in &SPECIMENS {
        specimen.assert_skips(&utf16(&specimen.doubled(1)), "UTF-16");
    }
}

#[test]
fn a_source_file_whose_lines_end_in_cr_alone_is_skipped_and_named() {
    for specimen in &SPECIMENS {
        specimen.assert_skips(specimen.doubled(1).replace('\n', "\r").as_bytes(), "CR alone");
    }
}

#[test]
fn a_manifest_in_utf16_is_named_with_the_cause() {
    let sandbox = Sandbox::new(&[("a.ts", "class A { target() {} }\n")]);
    sandbox.write("tsconfig.json", utf16("{}"));
    let gap = &rename(&sandbox)["coverage"]["gaps"][0];
    assert_eq!(gap["path"], "tsconfig.json");
    assert_eq!(gap["message"], "it is UTF-16; save it as UTF-8");
}

#[test]
fn a_manifest_past_a_limit_is_named_with_the_cause() {
    let nested = |opening: &str, closing: &str| opening.repeat(100_000) + &closing.repeat(100_000);
    let doubling = "<A>$(A)$(A)</A>".repeat(60);
    for (extension, name, text, cause) in [
        ("java", "pom.xml", nested("<a>", "</a>"), "deeper than 1000"),
        ("java", "pom.xml", nested("<a b='/>'>/>", "</a>"), "deeper than 1000"),
        (
            "java",
            "pom.xml",
            nested("<a><!-- </a> --><![CDATA[</a>]]><?b </a> ?>", "</a>"),
            "deeper than 1000",
        ),
        ("cs", "App.csproj", nested("<Choose>", "</Choose>"), "deeper than 1000"),
        (
            "cs",
            "App.csproj",
            format!("<Project><PropertyGroup><A>a</A>{doubling}</PropertyGroup></Project>"),
            "16 MiB",
        ),
        ("ts", "tsconfig.json", nested("[", "]"), "depth"),
        ("php", "composer.json", nested("[", "]"), "recursion"),
        ("py", "pyproject.toml", format!("a = {}", nested("[", "]")), "recursion"),
        ("rs", "Cargo.toml", format!("a = {}", nested("[", "]")), "recursion"),
    ] {
        let specimen = SPECIMENS.iter().find(|it| it.extension == extension).unwrap();
        let plan =
            rename(&Sandbox::new(&[(&format!("main.{extension}"), &specimen.doubled(1)), (name, &text)]));
        let gap = &plan["coverage"]["gaps"][0];
        assert_eq!(gap["path"], name, "{plan:#}");
        assert!(gap["message"].as_str().unwrap().contains(cause), "{plan:#}");
    }
}
