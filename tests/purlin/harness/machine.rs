//! The tools for databases, the web and this machine. The search providers are loopback copies of their APIs.

use super::*;

#[test]
fn a_query_only_reads_and_statements_land_together() {
    let project = Sandbox::new(&[]);
    let mut user = ToolUser::of(&project);
    let sql = |sql: &str| json!({"path": "shop.db", "sql": sql});
    user.call("sqlite_execute", sql("CREATE TABLE users (name TEXT, password TEXT); INSERT INTO users VALUES ('ann', 'Zq81hunter2Zq81x')"));
    user.sees("sqlite_schema", json!({"path": "shop.db"}), "CREATE TABLE users");
    assert_lacks(user.sees("sqlite_query", sql("SELECT * FROM users"), "ann"), "hunter2");
    user.is_refused("sqlite_execute", sql("DELETE FROM users; SELECT nothing"), "nothing");
    for write in ["DELETE FROM users", "ATTACH '../other.db' AS other", "VACUUM INTO '../other.db'"] {
        user.is_refused("sqlite_query", sql(write), "");
    }
    for tool in ["sqlite_query", "sqlite_execute"] {
        user.is_refused(tool, sql("PRAGMA Hard_Heap_Limit = 1"), "for more than this database");
    }
    user.sees("sqlite_query", sql("SELECT name FROM users"), "ann");
    assert!(!project.has("../other.db"));
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";
    assert!(user.call("sqlite_query", sql(endless)).len() < 41_000);
}

#[test]
fn a_download_is_whole_checked_and_within_the_rules() {
    let origin = serve(|request| match path_of(request) {
        "/file" => "200 OK\r\n\r\nabc".into(),
        "/short" => "200 OK\r\nContent-Length: 9\r\n\r\nabc".into(),
        _ => "302 Found\r\nLocation: /file\r\n\r\n".into(),
    });
    let project = Sandbox::new(&[]);
    let mut user = ToolUser::of(&project);
    let get = |path: &str, sha256: Option<&str>| json!({"url": format!("{origin}{path}"), "path": "got/f", "sha256": sha256});
    user.is_refused("download", get("/file", None), "private address");
    project.configure(json!({"permissions": {"fetch_allow": [format!("{origin}/*")]}}));
    user.is_refused("download", get("/file", Some("00")), "its checksum is ba7816bf");
    user.is_refused("download", get("/short", None), "cannot fetch");
    assert!(project.files().is_empty() && !project.has("got"));
    user.call("download", get("/moved", None));
    assert_eq!(project.read("got/f"), "abc");
    user.is_refused("download", get("/file", None), "exists");
}

#[test]
fn each_search_provider_is_asked_in_its_own_way() {
    let origin = serve(|request| {
        let has = |parts: &[&str]| parts.iter().all(|part| request.contains(part));
        let hits =
            |field: &str| json!([{"title": "Found", "url": "https://example.com/", field: "an excerpt"}]);
        let page = if has(&["GET /res/v1/web/search?q=a+%26+b", "x-subscription-token: brave"]) {
            json!({"web": {"results": hits("description")}})
        } else if has(&["GET /search?q=a+%26+b&format=json"])
            || has(&["POST /search", "Bearer tavily", r#""query":"a & b""#])
        {
            json!({"results": hits("content")})
        } else {
            return "400 Bad Request\r\n\r\n".into();
        };
        format!("200 OK\r\n\r\n{page}")
    });
    let project = Sandbox::new(&[]);
    let mut command = project.command();
    command.env("BRAVE_API_KEY", "brave").env("TAVILY_API_KEY", "tavily");
    let (mut user, query) = (ToolUser::with(&project, command), json!({"query": "a & b"}));
    user.is_refused("web_search", query.clone(), "web_search.provider");
    for provider in ["brave", "searxng", "tavily"] {
        project.configure(json!({"web_search": {"provider": provider, "url": origin}}));
        user.sees("web_search", query.clone(), "Found\n  https://example.com/\n  an excerpt");
    }
}

#[test]
fn the_machine_is_described_without_its_secrets() {
    let (project, listener) = (Sandbox::new(&[]), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let (mut command, port) = (project.command(), listener.local_addr().unwrap().port());
    command.env("DEPLOY_PASSWORD", "Zq81hunter2Zq81x").env("LANG", "C.UTF-8");
    let mut user = ToolUser::with(&project, command);
    user.sees("system_info", json!({}), std::env::consts::ARCH.trim_end_matches("arch64"));
    user.sees("list_ports", json!({"port": port}), &format!(":{port}"));
    let variables = user.sees("environment_variables", json!({}), "LANG=C.UTF-8");
    assert!(variables.contains("DEPLOY_PASSWORD") && !variables.contains("hunter2"), "{variables}");
    assert_lacks(user.call("environment_variables", json!({"name": "DEPLOY_PASSWORD"})), "hunter2");

    act(&project, &[], []);
    user.sees("run_history", json!({}), TASK);
    user.sees("usage_report", json!({}), "1 call");
}
