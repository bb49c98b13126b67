//! What the server says, about a small shop.

use purlin_protocol::run::{Outcome, TaskResult};
use serde_json::{Value, json};

pub const NOW: u64 = 1_800_000_000_000;
const HOUR: u64 = 3_600_000;

pub const SOURCE: &str = "package main\r\n\r\n// 価格 is in cents.\x1b[2J\r\nfunc (s sale) Get(item string) int {\r\n\
    \treturn s.Store.Get(item) * (100 - s.percent) / 100 // a comment that is too long for a narrow preview\r\n}\r\n";
const FIRST_HUNK: &str = "@@ -4,2 +4,2 @@\n-func (s sale) Get(item string) int {\n+func (s sale) Price(item string) int {\n \treturn 価格\n";
const SECOND_HUNK: &str = "@@ -20,1 +20,1 @@\n-\ts.Get(\"tea\")\n+\ts.Price(\"tea\")\n";

pub fn diff() -> String {
    format!("--- a/store.go\n+++ b/store.go\n{FIRST_HUNK}{SECOND_HUNK}")
}

pub fn status() -> Value {
    let usage = json!({"inputTokens": 0, "outputTokens": 0, "costUsd": 0.0, "modelCalls": 0});
    json!({"model": "ollama:scripted", "plan": false, "showsSecrets": false, "usage": usage, "branch": "main", "text": ""})
}

pub fn commands() -> Value {
    let all = [
        ("undo", "[N]", "Revert what the last task changed"),
        ("model", "[N | SPEC]", "List the models, or switch to one"),
        ("mouse", "[off]", "Scroll with the wheel"),
        ("demo", "", "A command of the project's"),
    ];
    let commands = all.map(|(name, arguments, description)| json!({"name": name, "arguments": arguments, "description": description}));
    json!({"commands": commands, "history": ["an earlier task"]})
}

pub fn models() -> Value {
    let all = [
        ("ollama:scripted", None, "installed", "18.0 GB"),
        ("ollama:small", None, "download", "5.2 GB"),
        ("anthropic:large", Some("big"), "shortlist", "$3 / $15, needs a key"),
        ("openai:listed", None, "vendor", ""),
    ];
    let entry = |((spec, name, group, note), number)| json!({"number": number, "spec": spec, "name": name, "group": group, "ready": true, "note": note});
    let models: Vec<_> = all.into_iter().zip(1..5).map(entry).collect();
    json!({"current": "ollama:scripted", "models": models, "problems": [], "text": ""})
}

pub fn symbol() -> Value {
    json!({"name": "sale.Get", "kind": "method", "path": "store.go", "line": 4, "column": 15})
}

pub fn plan() -> Value {
    let site = |path, line, role, verdict, text| json!({"path": path, "line": line, "column": 3, "role": role, "verdict": verdict, "text": text, "explanation": "its receiver has no known type"});
    let sites = [
        site("store.go", 4, "declaration", "resolved", "func (s sale) Get(item string) int {"),
        site("store.go", 20, "call", "resolved", "s.Get(\"tea\")"),
        site("till.go", 7, "call", "ambiguous", "either.Get(item)"),
        site("till.go", 9, "call", "unknown", "plugin.Get(item)"),
    ];
    json!({
        "kind": "rename", "symbol": symbol(), "sites": sites, "excluded": 2, "mentions": [], "newName": "Price",
        "coverage": {"files": 3, "gaps": []}, "conflicts": [], "complete": false, "includeAmbiguous": false,
        "applied": false, "changedFiles": [], "plannedFiles": ["store.go"], "diff": diff(), "planId": "plan-1",
    })
}

fn hunks() -> Value {
    let hunk = |id, line, diff| json!({"id": id, "line": line, "oldLines": 1, "newLine": line, "newLines": 1, "diff": diff});
    json!([hunk(1, 4, FIRST_HUNK), hunk(2, 20, SECOND_HUNK)])
}

pub fn approval() -> Value {
    json!({
        "kind": "edit", "tool": "apply_rename_plan", "title": "Rename sale.Get to Price", "always": "edits in this project",
        "planId": "plan-1", "paths": ["store.go"], "diff": diff(), "files": [{"path": "store.go", "uri": "", "before": "", "after": "", "hunks": hunks()}],
    })
}

pub fn changes() -> Value {
    let files = json!([{"path": "store.go", "state": "modified", "hunks": hunks()}]);
    json!({"checkpoint": 7, "title": "Round the price", "files": files, "reverted": [], "notShown": []})
}

pub fn tool(id: &str, tool: &str, subject: &str, output: &str) -> [Value; 2] {
    [
        json!({"kind": "toolStarted", "callId": id, "tool": tool, "subject": subject}),
        json!({"kind": "toolFinished", "callId": id, "tool": tool, "output": output}),
    ]
}

pub fn text(text: &str) -> [Value; 1] {
    [json!({"kind": "text", "text": text})]
}

/// With `fields` in place of those of a task that went well.
pub fn finished(fields: Value) -> [Value; 1] {
    let mut event = json!(TaskResult {
        ok: true,
        outcome: Outcome::Done,
        session_id: "session".to_owned(),
        ..TaskResult::default()
    });
    event["kind"] = "finished".into();
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    [event]
}

pub fn related() -> Value {
    json!({
        "path": "store.go", "inGraph": true, "symbols": [symbol()], "uses": [], "text": "",
        "usedBy": [{"path": "cmd/till/main.go", "line": 9, "count": 3}], "coverage": {"files": 3, "gaps": []},
    })
}

pub fn log() -> Value {
    let commit = |id: &str, title, hours| json!({"id": id.repeat(20), "title": title, "author": "test", "time": NOW - hours * HOUR});
    json!({"commits": [commit("a1", "Add sales 特売", 3), commit("b2", "Add the store", 50)], "more": false, "text": ""})
}

pub(super) fn capabilities() -> Value {
    let tool = |name, description, (read_only, risk, kernel), uses: u32| {
        let argument = json!({"type": "string", "description": "Taken as it is written."});
        json!({
            "name": name, "description": description, "readOnly": read_only, "risk": risk, "kernel": kernel,
            "parameters": {"properties": {"text": argument}, "required": ["text"]},
            "uses": uses, "lastUsed": (uses > 0).then_some(NOW - 7_200_000),
        })
    };
    json!({
        "tools": [
            tool("read_file", "Read a text file.", (true, "low", true), 41),
            tool("bash", "Run a command in the project's root.", (false, "high", true), 12),
            tool("web_fetch", "Get a web page as text.", (true, "medium", false), 0),
        ],
        "skills": [{"name": "ship", "description": "Publish to registry 2", "origin": "project", "uses": 0}],
        "warnings": ["the skill .claude/skills/old/SKILL.md was left out: its header has no `description`"],
    })
}
