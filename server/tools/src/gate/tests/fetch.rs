//! Fetching, with names that only this test's resolver knows and servers on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;

/// Returns the port, and a count of the requests. `/to/HOST` redirects there.
fn serve() -> (u16, Arc<AtomicUsize>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, requests) = (listener.local_addr().unwrap().port(), Arc::new(AtomicUsize::new(0)));
    let counted = requests.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|it| !it.is_empty())
                .collect();
            counted.fetch_add(1, Ordering::SeqCst);
            let response = match head[0].split(' ').nth(1).unwrap() {
                "/loop" => "302 Found\r\nLocation: /loop\r\n\r\n".to_owned(),
                path => match path.strip_prefix("/to/") {
                    Some(host) => format!("302 Found\r\nLocation: http://{host}:{port}/\r\n\r\n"),
                    None => "200 OK\r\nConnection: close\r\n\r\nhello".to_owned(),
                },
            };
            let _ = write!(stream, "HTTP/1.1 {response}");
        }
    });
    (port, requests)
}

/// Every name leads to loopback, and only `listed.test` may. Returns a count of the look-ups too.
fn project() -> (Project, Arc<AtomicUsize>) {
    let lookups = Arc::new(AtomicUsize::new(0));
    let counted = lookups.clone();
    let mut project = Project::new(&[]);
    project.settings.permissions.fetch_allow = vec!["http://listed.test:*".to_owned()];
    project.resolver = Arc::new(move |_| {
        counted.fetch_add(1, Ordering::SeqCst);
        Ok(vec![Ipv4Addr::LOCALHOST.into()])
    });
    (project, lookups)
}

#[tokio::test]
async fn the_address_that_was_checked_is_the_one_connected_to() {
    let ((port, _), (project, lookups)) = (serve(), project());
    let page = project.call("web_fetch", json!({"url": format!("http://listed.test:{port}/")})).await;
    assert_eq!((page.unwrap().as_str(), lookups.load(Ordering::SeqCst)), ("hello", 1));
}

#[tokio::test]
async fn every_redirect_is_asked_about_and_checked() {
    for host in ["other.test", "127.0.0.1", "2130706433"] {
        let ((port, requests), (project, _)) = (serve(), project());
        let url = format!("http://listed.test:{port}/to/{host}");
        assert_refused(project.call("web_fetch", json!({"url": url})).await, "private address 127.0.0.1");
        assert_eq!((requests.load(Ordering::SeqCst), project.asked.lock().len()), (1, 1));
    }
    let url = format!("http://listed.test:{}/loop", serve().0);
    assert_refused(project().0.call("web_fetch", json!({"url": url})).await, "redirects more than");
}
