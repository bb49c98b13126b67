//! Reading, searching and changing files.

use super::*;

#[tokio::test]
async fn a_read_is_paged_and_says_where_to_go_on() {
    let project = Project::new(&[("a", "\u{feff}one\r\ntwo\r\nthree"), ("empty", ""), ("binary", "a\0b")]);
    let page = project.call("read_file", json!({"path": "a", "limit": 2})).await.unwrap();
    assert_eq!(page, "1\tone\n2\ttwo\n[lines 1 to 2 of 3; read on with offset 3]\n");
    assert_eq!(project.call("read_file", json!({"path": "a", "offset": 3})).await.unwrap(), "3\tthree\n");
    assert_refused(project.call("read_file", json!({"path": "a", "offset": 4})).await, "has 3 lines");
    assert_eq!(project.read("empty").await.unwrap(), "[the file is empty]\n");
    assert_refused(project.read("binary").await, "binary");
}

#[tokio::test]
async fn tools_see_unsaved_buffers_and_not_ignored_files() {
    let project = Project::new(&[(".gitignore", "out/\n"), ("out/b.go", "typed"), ("src/a.go", "saved")]);
    project.workspace.open_buffer(RelPath::new("src/a.go"), "typed\r\n");
    assert_eq!(project.read("src/a.go").await.unwrap(), "1\ttyped\n");
    assert_eq!(project.call("grep", json!({"pattern": "^typed$"})).await.unwrap(), "src/a.go:1:typed");
    assert_eq!(project.call("list_files", json!({"glob": "*.go"})).await.unwrap(), "src/a.go\n");
    assert_refused(project.call("list_files", json!({"path": "sr"})).await, "does not exist");
    assert_refused(project.call("grep", json!({"pattern": "("})).await, "unclosed group");
}

#[tokio::test]
async fn a_search_says_when_it_stopped_early() {
    let project = Project::new(&[("a", &"x\n".repeat(500))]);
    let found = project.call("grep", json!({"pattern": "x"})).await.unwrap();
    assert!(found.ends_with("a:100:x\n[there are more matches; narrow the pattern, path or glob]"));
}

#[tokio::test]
async fn an_edit_is_literal_and_keeps_the_form_of_the_file() {
    for (before, old, new, after) in [
        ("a.*b", ".*", "$0 \\1 $&", "a$0 \\1 $&b"),
        ("\u{feff}é\r\n語\r\nc\r\n", "é\n語", "x\ny\nz", "\u{feff}x\r\ny\r\nz\r\nc\r\n"),
        ("a\r\nb\r\n", "a\r\nb", "a\r\n\r\nb", "a\r\n\r\nb\r\n"),
        ("a\r\nb\r\n", "\nb", "", "a\r\n"),
        ("a\r\nb\nc\r\n", "a\nb\nc", "a\nb\nd", "a\r\nb\nd\r\n"),
        ("a\nb\n", "a\r\n", "x\r\ny\r\n", "x\ny\nb\n"),
    ] {
        let project = Project::new(&[("a", before)]);
        project.edit("a", old, new).await.unwrap();
        assert_eq!(project.text("a"), after, "{before:?}");
    }
}

#[tokio::test]
async fn an_edit_that_matches_never_or_twice_shows_where_to_look() {
    let text = "func one() {\n\treturn total + 1\n}\n}\n}\n";
    let project = Project::new(&[("a", text)]);
    assert_refused(
        project.edit("a", "  return total+1", "x").await,
        "nearest place is:\n2\t\treturn total + 1\n",
    );
    assert_refused(project.edit("a", "}\n}", "x").await, "starts at:\n3\t}\n4\t}\n");
    assert_refused(project.edit("a", "", "x").await, "old_text is empty");
    assert_eq!(project.text("a"), text);
}

#[tokio::test]
async fn a_file_that_changed_since_it_was_read_is_not_overwritten() {
    let project = Project::new(&[("a", "one\n")]);
    assert_refused(project.rewrite("a", "blind\n").await, "read it before");
    project.read("a").await.unwrap();
    project.write("a", "one\ntheirs\n");
    assert_refused(project.edit("a", "one", "two").await, "has changed since you read it");
    assert_refused(project.rewrite("a", "two\n").await, "has changed since you read it");

    project.read("a").await.unwrap();
    project.edit("a", "one", "two").await.unwrap();
    project.edit("a", "two", "three").await.unwrap();
    assert_eq!(project.text("a"), "three\ntheirs\n");
}

#[tokio::test]
async fn a_rewrite_keeps_the_form_of_the_file_and_must_be_whole() {
    let project = Project::new(&[("a", "\u{feff}one\r\ntwo\r\n")]);
    project.read("a").await.unwrap();
    assert_refused(project.rewrite("a", "1\n// ... rest unchanged\n").await, "stand-in");
    project.rewrite("a", "1\n2\n3").await.unwrap();
    assert_eq!(project.text("a"), "\u{feff}1\r\n2\r\n3\r\n");

    project.rewrite("new/folder/b", "made").await.unwrap();
    assert_eq!(project.text("new/folder/b"), "made");
}
