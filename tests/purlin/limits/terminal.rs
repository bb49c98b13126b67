//! The limits of line mode.

use std::fs::File;

use crate::sandbox::Sandbox;

#[test]
fn a_line_of_a_mebibyte_is_read_and_an_endless_one_is_refused() {
    let project = Sandbox::new(&[]);
    let run = |input: File| {
        let output = project.capped().stdin(input).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    let path = project.root().join("input");
    project.write("input", format!("/help{}\r\n", " ".repeat((1 << 20) - "/help".len())));
    assert_eq!(run(File::open(&path).unwrap()), (Some(0), String::new()));

    // It is sparse, and twice the memory that there is.
    File::create(&path).unwrap().set_len(2 << 30).unwrap();
    let (code, said) = run(File::open(&path).unwrap());
    assert!(code == Some(2) && said.contains("a line may have 1 MiB"), "{code:?} {said}");
}
