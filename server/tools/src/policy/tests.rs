//! Rules against shell lines and addresses.

// The bash of macOS is 3.2, which reads substitutions by other rules.
#[cfg(target_os = "linux")]
mod against_bash;
#[cfg(target_os = "linux")]
mod lines;

use purlin_config::Config;
use purlin_text::DeniedPaths;

use super::*;

fn with_policy(check: impl Fn(&Policy)) {
    let folder = tempfile::tempdir().unwrap();
    for name in ["secrets/key", "sub/a", ".env"] {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), "").unwrap();
    }
    let list = |items: &[&str]| items.iter().map(|it| (*it).to_owned()).collect::<Vec<_>>();
    let root = Root::new(folder.path()).unwrap().unconfined();
    root.deny(DeniedPaths::new(&[list(&[".env*", "secrets/**", "~/.ssh/**"])], Some("/users/me")));
    let permissions = Permissions {
        bash_allow: list(&["cargo test *", "echo *", "git *", "cat *"]),
        bash_deny: list(&["git push *", "make deploy"]),
        fetch_allow: list(&["https://*.docs.test/api/*", "http://127.0.0.1:*", "https://*/public"]),
        ..Config::default().settings(&[]).permissions
    };
    let grants = vec![Grant::Command(list(&["rm", "*.o"]))];
    check(&Policy {
        permissions: &permissions,
        grants,
        root,
        user_home: Some("/users/me"),
        own_folders: Vec::new(),
    });
}

#[track_caller]
fn assert_all(lines: &[&str], is_expected: fn(&Ruling) -> bool) {
    with_policy(|policy| {
        let wrong = lines.iter().map(|line| (line, policy.command(&Script::parse(line))));
        assert_eq!(wrong.filter(|(_, ruling)| !is_expected(ruling)).collect::<Vec<_>>(), []);
    });
}

#[test]
fn a_line_is_allowed_when_every_part_is() {
    let lines = [
        "cargo test",
        "cargo   'test' --all 2>&1 | cat",
        "cd sub && cargo test >/dev/null",
        "echo 'git push; rm -rf $(pwd)' # git push",
        "git commit -m 'keep .env out'",
        "git pushy; git log -- '*.go'",
        "rm *.o",
        "echo .env; git commit -m '.env is ignored'",
        "cat .git/HEAD",
    ];
    assert_all(&lines, |ruling| *ruling == Ruling::Allow);
}

#[test]
fn another_part_a_substitution_or_a_redirect_asks() {
    let lines = [
        "cargo test; rm a",
        "cargo test | tee a",
        "cargo test\nrm a",
        "cargo test & (rm a)",
        "if cargo test; then rm a; fi",
        "cargo testify",
        "echo $(echo a)",
        "echo `echo a`",
        "echo \"$HOME\"",
        "cat <(echo a)",
        "echo a > b",
        "cat < a",
        "cat <<END\na\nEND",
        "LD_PRELOAD=a cargo test",
        "export PATH=.; cargo test",
        "cargo() { echo; }; cargo test",
        "cd .. && cargo test",
        "./cargo test",
        "rm a.o",
        "timeout 5 cat $file",
        "bash script.sh",
        "grep -rn secrets --exclude=.env sub",
        "find . -not -path './.git/*' | xargs wc -l",
    ];
    assert_all(&lines, |ruling| matches!(ruling, Ruling::Ask { .. }));
}

#[test]
fn a_deny_rule_sees_each_command_however_it_is_wrapped() {
    let lines = [
        "git push",
        "echo a && git push origin",
        "cd sub; git push",
        "A=1 B=2 git push",
        "env -i A=1 git push",
        "env -S 'git push'",
        "sudo -u me timeout 5 /usr/bin/git push",
        "sh -c 'cd sub && git push'",
        "bash -o pipefail -lc \"sh -c 'git push'\"",
        "git -C sub -c a=b --no-pager push",
        "\\git 'pu'sh",
        "git pu\\\nsh",
        "git >/dev/null push",
        "git 2>&1 push",
        "echo $(git push)",
        "a=`git push`",
        "eval git push",
        "trap 'git push' EXIT",
        "find . -name a -exec git push \\;",
        "f() { git push; }",
        "! git push",
        "time git push",
        "bash <<END\ngit push\nEND",
        "bash <<< 'git push'",
        "make deploy now",
        "uv run make deploy",
        // These may be it.
        "git $verb",
        "git {push,}",
        "$program push",
        "echo push | xargs git",
        "echo 'git push' | sh",
        "git -c alias.p=push p",
        "git 'push",
    ];
    assert_all(&lines, |ruling| matches!(ruling, Ruling::Deny(reason) if reason.contains("bash_deny")));
}

#[test]
fn a_command_cannot_pass_for_a_comment_an_argument_or_quoted_text() {
    let lines = [
        "echo a \r#; git push",
        "echo a \u{c}#; git push",
        "echo a \\ #; git push",
        "echo a\\\n#; git push",
        "echo a\n\\\ngit push",
        "echo $'a\\''; git push #'",
        "echo `echo \\`git push\\``",
        "echo `echo` `git push`",
        "echo ${U:-`git push`}",
        "echo \"${U:-'$(git push)'}\"",
        "cat <<-E\n\t$(git push)\n\tE",
        "cat <<E\nE\\\n\ngit push\nE",
        "git >&-push",
        "time { git push; }",
        "v[1]=a git push",
        "v[ #]=a; git push",
        "eval -- git push",
        "trap 'A=1 git push' EXIT",
        "git -${U:-C} a push",
        "test -v 'a[$(git push)]'",
        "bash <<<echo <<<'git push'",
    ];
    assert_all(&lines, |ruling| matches!(ruling, Ruling::Deny(reason) if reason.contains("bash_deny")));
}

/// A line that is given up on counts as any command, so a deny rule would refuse it.
#[test]
fn lines_as_people_write_them_are_followed_to_their_end() {
    let lines = [
        "git commit -m \"$(cat <<'EOF'\nDon't (ever) run `git push`\nEOF\n)\"",
        "cat > a.md <<'EOF' && cat <<EOF | wc -l; echo done\n`git push`\nEOF\n$HOME \\`a\\` it's\nEOF",
        "for f in *.go; do echo \"${f%.go}: $(wc -l < \"$f\")\"; done | sort -k2 -n",
        "for ((i = 0; i < 3; i++)); do echo $((i * (i + 1))); done",
        "while IFS= read -r line; do echo \"${line//$'\\t'/ }\"; done < <(ls) 2>/dev/null",
        "if [ -f a ] && [[ $a =~ ^(x|y)[0-9]+$ || ! -d b ]]; then echo a; elif true; then :; fi",
        "[[ $line =~ ^[[:space:]]*(#|$) ]] || echo keep",
        "case \"$(uname)\" in\n  Linux | *BSD) echo a ;; # it's free\n  *) echo b\nesac",
        "files=(a 'b c'\n d); declare -A seen=([a]=1); seen[\"b\"]=2; echo \"${#files[@]}\"",
        "function f() { local a=$1; }; g () ( cd sub ); { f; g; } 2>&1 | tee log",
        "find . \\( -name '*.c' -o -name '*.h' \\) -exec grep -l a {} + | xargs -I{} echo {}",
        "python3 -c 'print(a[\"b\"], f\"{c}\")' && awk '{ n[$1]++ }' a && node -e 'a[`b`]'",
        "time cargo build \\\n  --release |& tail -5 # that's all",
    ];
    assert_all(&lines, |ruling| matches!(ruling, Ruling::Ask { .. }));
}

#[test]
fn a_line_may_not_name_a_denied_path() {
    let lines = [
        "cat .env",
        "cat ./sub/../.ENV",
        "cat .e'n'v",
        "cat .en*",
        "cat sec*/k?y",
        "cat < .env",
        "cd sub && cat ../secrets/key",
        "cd secrets",
        "grep -r a secrets",
        "git show HEAD:.env",
        "node --env-file=.env",
        "cat \"$PWD/.env\"",
        "cat {a,.env}",
        "cat secrets/{a,key}",
        "cat \"$PWD\"/.en*",
        "echo .env; cat .env",
        "for name in .env; do cat $name; done",
        "sh -c 'cat .env'",
        "cat ~/.ssh/id",
        "cat \"${FILE:-.env}\"",
        "source ${FILE='.env'}",
        "cat ${A:-${B:-.en*}}",
    ];
    assert_all(&lines, |ruling| matches!(ruling, Ruling::Deny(reason) if reason.contains("paths_deny")));
}

#[test]
fn a_line_that_names_too_many_paths_to_check_always_asks() {
    let line = format!("cat {{.env,{}}}", "a,".repeat(1000));
    assert_all(
        &[&line],
        |ruling| matches!(ruling, Ruling::Insist(reason) if reason.contains("too many paths")),
    );
}

#[test]
fn a_line_that_may_change_the_rules_or_git_always_asks() {
    let lines = [
        "echo {} > .purlin/config.json",
        "rm -rf .git",
        "it=.git; rm -rf $it",
        "rm -rf ${IT:-.git}/hooks",
        "cp a sub/.git/hooks/pre-commit",
    ];
    assert_all(&lines, |ruling| matches!(ruling, Ruling::Insist(_)));
}

#[test]
fn always_is_narrow() {
    with_policy(|policy| {
        for (line, rule) in [("go test ./a", "`go test *`"), ("rm -rf build", "exactly `rm -rf build`")] {
            let Ruling::Ask { always } = policy.command(&Script::parse(line)) else { panic!("{line}") };
            assert_eq!(always.iter().map(Grant::to_string).collect::<Vec<_>>(), [rule]);
        }
    });
}

#[test]
fn an_address_is_matched_part_by_part() {
    with_policy(|policy| {
        for (url, is_allowed, may_be_private) in [
            ("https://A.docs.test/api/b?c", true, true),
            ("https://other.test/.docs.test/api/", false, false),
            ("https://a.docs.test@other.test/api/", false, false),
            ("https://a.docs.test/api/../admin", false, false),
            ("https://a.docs.test:8443/api/", false, false),
            ("http://127.0.0.1:8080/a", true, true),
            ("https://any.test/public", true, false),
        ] {
            let url = url.parse().unwrap();
            let found = (policy.fetch(&url) == Ruling::Allow, policy.opens_private_address(&url));
            assert_eq!(found, (is_allowed, may_be_private), "{url}");
        }
    });
}
