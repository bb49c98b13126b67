//! The limits on what a model server sends and on what a tool is given, under a cap on memory.

use std::fs::File;

use serde_json::json;

use crate::harness::assert_has;
use crate::sandbox::{Finished, Sandbox};
use crate::tool_user::{ToolUser, path_of, serve};

fn user_of(project: &Sandbox) -> ToolUser {
    ToolUser::with(project, project.capped())
}

/// The end of a task whose model server answers with `stream`.
fn answered_with(stream: String) -> Finished {
    let origin = serve(move |_| format!("200 OK\r\n\r\n{stream}"));
    let project = Sandbox::new(&[]);
    let mut purlin = project.capped();
    purlin.env("OPENAI_BASE_URL", origin).env("OPENAI_API_KEY", "not-a-real-key");
    purlin.args(["--model", "openai:any", "--json", "run", "Say something"]).output().unwrap().into()
}

#[test]
fn a_reply_or_an_event_of_over_four_mebibytes_fails_the_task() {
    let item = |size: usize| {
        let item = format!(r#"{{"type": "reasoning", "summary": [{}0]}}"#, "0,".repeat(size / 2));
        format!("data: {{\"type\": \"response.output_item.done\", \"item\": {item}}}\n\n")
    };
    assert_has(answered_with(item(40 << 20)).exits_with(1).stdout, "event is longer than 4 MiB");
    assert_has(answered_with(item(1 << 20).repeat(40)).exits_with(1).stdout, "reply is longer than 4 MiB");
}

#[test]
fn a_shell_line_that_is_too_long_or_too_deep_to_follow_is_refused() {
    let project = Sandbox::new(&[]);
    project.configure(json!({"permissions": {"bash_deny": ["git push *"]}}));
    let (mut user, line) = (user_of(&project), |line: String| json!({"command": line}));
    user.sees("bash", line(format!("echo {}| wc -w", "a ".repeat(65_000))), "65000");
    user.is_refused("bash", line("a ".repeat(500_000)), "over 128 KiB");

    let nested = |depth| line(format!("{}echo deep{}", "echo $(".repeat(depth), ")".repeat(depth)));
    user.sees("bash", nested(32), "deep");
    user.sees("bash", line("eval ".repeat(6) + "echo deep"), "deep");
    let wrapped = "nice eval ".repeat(60) + &"a ".repeat(1000);
    for unfollowed in [nested(33), nested(15_000), line("eval ".repeat(7) + "echo"), line(wrapped)] {
        user.is_refused("bash", unfollowed, "does not spell out all that it runs");
    }
}

#[test]
fn a_flood_of_output_keeps_its_end() {
    let project = Sandbox::new(&[]);
    let flood = json!({"command": "yes | head -c 20000000; echo the end"});
    let output = user_of(&project).sees("bash", flood, "the end");
    assert!(output.starts_with("[the first 19976008 bytes of output were dropped]"), "{}", &output[..80]);
}

#[test]
fn a_page_that_is_too_deep_comes_as_its_source_and_one_too_large_or_too_far_is_refused() {
    let origin = serve(|request| match &path_of(request)[1..] {
        "large" => "200 OK\r\nContent-Length: 1073741825\r\n\r\na".into(),
        "loop" => "302 Found\r\nLocation: /loop\r\n\r\n".into(),
        depth => {
            format!("200 OK\r\nContent-Type: text/html\r\n\r\n{}deep", "<div>".repeat(depth.parse().unwrap()))
        }
    });
    let project = Sandbox::new(&[]);
    project.configure(json!({"permissions": {"fetch_allow": [format!("{origin}/*")]}}));
    let (mut user, url) = (user_of(&project), |path: &str| format!("{origin}/{path}"));
    user.sees("web_fetch", json!({"url": url("500")}), "deep");
    user.sees("web_fetch", json!({"url": url("400000")}), "nest over 512 deep");
    user.is_refused("web_fetch", json!({"url": url("loop")}), "more than 10 times");
    user.is_refused("download", json!({"url": url("loop"), "path": "a/b"}), "more than 10 times");
    user.is_refused("download", json!({"url": url("large"), "path": "a/b"}), "limit of 1 GiB");
    assert!(!project.has("a"));
}

fn tar_header(kind: u8, bytes: u64) -> Vec<u8> {
    let mut header = vec![0; 512];
    header[0] = b'a';
    header[124..135].copy_from_slice(format!("{bytes:011o}").as_bytes());
    header[148..156].fill(b' ');
    header[156] = kind;
    header[257..265].copy_from_slice(b"ustar  \0");
    let sum: u32 = header.iter().copied().map(u32::from).sum();
    header[148..155].copy_from_slice(format!("{sum:06o}\0").as_bytes());
    header
}

#[test]
fn an_archive_with_too_many_members_too_much_in_them_or_too_long_a_name_is_refused() {
    let project = Sandbox::new(&[]);
    let (mut user, archive) = (user_of(&project), json!({"path": "a.tar"}));
    project.write("a.tar", tar_header(b'0', 0).repeat(20_000));
    user.sees("archive_list", archive.clone(), "20000 files");
    project.write("a.tar", tar_header(b'0', 0).repeat(20_001));
    user.is_refused("archive_list", archive.clone(), "20000 entries");
    for (kind, limit) in [(b'0', "2 GiB"), (b'L', "header of over 1 MiB"), (b'x', "header of over 1 MiB")] {
        project.write("a.tar", tar_header(kind, 3 << 30));
        // The rest is a hole, which takes no room on the disk.
        File::options().write(true).open(project.root().join("a.tar")).unwrap().set_len(4 << 30).unwrap();
        user.is_refused("archive_list", archive.clone(), limit);
    }
}

#[test]
fn too_much_to_move_or_delete_is_left_as_it_is() {
    let project = Sandbox::new(&[("large/a", "")]);
    (0..2001).for_each(|number| project.write(&format!("many/{number}"), ""));
    File::create(project.root().join("large/a")).unwrap().set_len(2 << 30).unwrap();
    let mut user = user_of(&project);
    for folder in ["many", "large"] {
        user.is_refused("move_file", json!({"from": folder, "to": "b"}), "over 2000 files or 128 MiB");
        user.is_refused(
            "delete_file",
            json!({"path": folder, "recursive": true}),
            "over 2000 files or 128 MiB",
        );
    }
    assert!(project.has("many/2000") && project.has("large/a"));
}

#[test]
fn a_database_value_of_over_64_mebibytes_is_refused() {
    let project = Sandbox::new(&[("a.db", "")]);
    let (mut user, blob) =
        (user_of(&project), |size: u32| json!({"path": "a.db", "sql": format!("SELECT zeroblob({size})")}));
    user.sees("sqlite_query", blob(64 << 20), "a blob of 67108864 bytes");
    user.is_refused("sqlite_query", blob(900 << 20), "too big");
}
