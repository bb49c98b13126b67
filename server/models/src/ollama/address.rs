//! `OLLAMA_HOST`, in the spellings that Ollama itself accepts.

use std::net::Ipv6Addr;

use reqwest::Url;

const DEFAULT_PORT: u16 = 11434;

/// As in Ollama, a value with a scheme defaults to that scheme's port, and one without to 11434.
pub(crate) fn parse(value: &str) -> Option<Url> {
    let value = value.trim().trim_matches(['"', '\'']).trim();
    let (scheme, rest, default_port) = match value.split_once("://") {
        None if value == "ollama.com" => ("https", value, 443),
        None => ("http", value, DEFAULT_PORT),
        Some(("http", rest)) => ("http", rest, 80),
        Some(("https", rest)) => ("https", rest, 443),
        Some(_) => return None,
    };
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let bare_ipv6 = authority.parse::<Ipv6Addr>().ok().map(|address| format!("[{address}]"));
    let authority = bare_ipv6.as_deref().unwrap_or(authority);
    let (host, port) = match authority.rsplit_once(':') {
        Some((host, "")) => (host, default_port),
        Some((host, port)) if !authority.ends_with(']') => (host, port.parse().ok()?),
        _ => (authority, default_port),
    };
    // The server listens where the same variable says, so "every interface" is common; not every
    // platform can connect to that.
    let host = match host {
        "" | "0.0.0.0" => "127.0.0.1",
        "[::]" => "[::1]",
        host => host,
    };
    Url::parse(&format!("{scheme}://{host}:{port}/{path}")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_names_the_right_server() {
        for (value, url) in [
            ("", "http://127.0.0.1:11434/"),
            (":1234", "http://127.0.0.1:1234/"),
            ("0.0.0.0", "http://127.0.0.1:11434/"),
            ("http://0.0.0.0:1234", "http://127.0.0.1:1234/"),
            ("box.test", "http://box.test:11434/"),
            ("box.test:80", "http://box.test/"),
            (" \"box.test:1234/\"\r\n", "http://box.test:1234/"),
            ("http://box.test", "http://box.test/"),
            ("https://box.test/ollama", "https://box.test/ollama"),
            ("ollama.com", "https://ollama.com/"),
            ("::1", "http://[::1]:11434/"),
            ("[::1]", "http://[::1]:11434/"),
            ("[::]:1234", "http://[::1]:1234/"),
        ] {
            assert_eq!(parse(value).unwrap().as_str(), url, "{value:?}");
        }
    }

    #[test]
    fn nonsense_is_refused_rather_than_replaced_by_the_default() {
        for value in ["box.test:port", "box.test:70000", "ftp://box.test", "two words"] {
            assert_eq!(parse(value), None, "{value:?}");
        }
    }
}
