//! Keeping secrets from models, and from what is stored.
//!
//! This goes by the look of a value and by the name beside it, so it is a net and not a wall. It never adds
//! or removes a line, so line numbers hold for the redacted text too.

mod patterns;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use purlin_config::Environment;

pub(crate) const MARKER_OPENING: &str = "[REDACTED:";
const MAX_REMEMBERED: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Secret {
    pub range: Range<usize>,
    pub kind: &'static str,
}

impl Secret {
    pub fn marker(&self) -> String {
        format!("{MARKER_OPENING}{}]", self.kind)
    }
}

/// Cheap to clone. Clones share the values that they have met, and know those again without their names.
#[derive(Clone)]
pub struct Redactor {
    remembered: Arc<Mutex<BTreeMap<String, &'static str>>>,
    is_on: bool,
}

impl Redactor {
    pub fn new(environment: &Environment) -> Self {
        let redactor = Self { remembered: Arc::default(), is_on: true };
        environment.provider_keys().for_each(|key| redactor.remember_key(key));
        redactor
    }

    pub fn remember_key(&self, key: &str) {
        if key.trim().len() >= patterns::SHORTEST_KEY {
            self.remembered.lock().insert(key.trim().to_owned(), "api-key");
        }
    }

    /// One that finds nothing.
    pub fn switched_off(&self) -> Self {
        Self { is_on: false, ..self.clone() }
    }

    pub(crate) fn is_on(&self) -> bool {
        self.is_on
    }

    /// Sorted and disjoint, and each within one line.
    pub(crate) fn find(&self, text: &str) -> Vec<Secret> {
        if !self.is_on {
            return Vec::new();
        }
        let mut found = patterns::find(text);
        let mut remembered = self.remembered.lock();
        for Secret { range, kind } in &found {
            let value = &text[range.clone()];
            if remembered.len() < MAX_REMEMBERED
                && *kind != patterns::PRIVATE_KEY
                && patterns::is_unique(value)
            {
                remembered.entry(value.to_owned()).or_insert(kind);
            }
        }
        for (value, kind) in &*remembered {
            found.extend(
                text.match_indices(value).map(|(at, _)| Secret { range: at..at + value.len(), kind }),
            );
        }
        found.sort_by_key(|secret| secret.range.start);
        found.dedup_by(|next, kept| {
            let overlaps = next.range.start < kept.range.end;
            kept.range.end = if overlaps { kept.range.end.max(next.range.end) } else { kept.range.end };
            overlaps
        });
        found
    }

    pub fn redact(&self, text: &str) -> String {
        mask(text, &self.find(text))
    }

    /// Redacts each string, where redacting the JSON text would miss what is escaped in it.
    pub fn redact_json(&self, value: &mut serde_json::Value) {
        match value {
            serde_json::Value::String(text) => *text = self.redact(text),
            serde_json::Value::Array(items) => items.iter_mut().for_each(|item| self.redact_json(item)),
            serde_json::Value::Object(fields) => fields.values_mut().for_each(|it| self.redact_json(it)),
            _ => {}
        }
    }
}

pub(crate) fn mask(text: &str, secrets: &[Secret]) -> String {
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for secret in secrets {
        masked += &text[copied..secret.range.start];
        masked += &secret.marker();
        copied = secret.range.end;
    }
    masked + &text[copied..]
}

/// The place of each marker in a redacted text, with its kind.
pub(crate) fn markers(text: &str) -> impl Iterator<Item = Secret> {
    text.match_indices(MARKER_OPENING).filter_map(|(start, _)| {
        let rest = &text[start + MARKER_OPENING.len()..];
        let kind = patterns::KINDS
            .into_iter()
            .find(|kind| rest.strip_prefix(kind).is_some_and(|it| it.starts_with(']')))?;
        Some(Secret { range: start..start + MARKER_OPENING.len() + kind.len() + 1, kind })
    })
}

/// How many secrets of each kind a redacted text stands for. The lines of one private key count once.
pub fn count_redactions(text: &str) -> BTreeMap<&'static str, u32> {
    let (mut counts, mut key_end) = (BTreeMap::new(), None);
    for Secret { range, kind } in markers(text) {
        let is_key = kind == patterns::PRIVATE_KEY;
        let continues = is_key && key_end.is_some_and(|end| !text[end..range.start].contains("-----"));
        *counts.entry(kind).or_default() += u32::from(!continues);
        key_end = is_key.then_some(range.end);
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;
    use purlin_fuzzing::{cases, mangled, one_of};

    fn redact(text: &str) -> String {
        Redactor::new(&Environment::default()).redact(text)
    }

    /// Each line is a text with its secret in «», and the kind. No value here is a real one.
    const SECRETS: &str = r#"
        password DB_PASSWORD=«hunter2»
        password export DB_PASS='«correct horse»' # old
        password   password: «swordfish»
        password db.password = «p@ss#w0rd!»
        password {"user": "me", "password": "«s3cret»", "port": 5}
        password const dbPassword: string = "«letmein»";
        password password := `«letmein»`
        password PGPASSWORD=«abc» psql
        password mysql --password=«hunter2» -u root
        password Server=db;Password=«hunter2»;
        password <password>«hunter2»</password>
        password postgres://me:«p@ss»@db.test/app
        password redis://:«hunter2»@cache.test
        password "PASSWORD = \"«hunter2»\""
        password config["password"] = "«hunter2»"
        password DB_PASSWORD_PROD=«Xk9(mq2zz»
        password POSTGRES_PASSWORD: «Swordfish»
        password var password string = "«letmein»"
        password ENV DB_PASSWORD «hunter2»
        password curl -s -u admin:«hunter2» https://a.test
        password Server=a;Pwd=«hunter2»;
        password postgres://me:«ab/cd12»@db
        secret os.environ.get("DB_PASSWORD", "«hunter2»")
        secret STRIPE_KEY=«0123456789abcdef0123»
        secret SECRET_KEY = b'«abcd1234»'
        secret SECRET_KEY = "«django-insecure-abc»"
        secret AWS_SECRET_ACCESS_KEY=«abcdEFGH/ijkl+MNOP»
        api-key apiKey: '«abc123def456»'
        api-key https://maps.test/v1?api_key=«abc123def456»&q=1
        token GITHUB_TOKEN=«abcdefgh»
        token Authorization: Bearer «abc123.def456-ghi789»
    "#;

    #[test]
    fn named_values_and_passwords_in_addresses_go() {
        for (kind, line) in SECRETS.lines().filter_map(|line| line.trim_start().split_once(' ')) {
            let (before, rest) = line.split_once('«').unwrap();
            let (value, after) = rest.split_once('»').unwrap();
            let redacted = redact(&format!("{before}{value}{after}\r\n"));
            assert_eq!(redacted, format!("{before}[REDACTED:{kind}]{after}\r\n"));
            assert_eq!(redact(&redacted), redacted);
        }
    }

    #[test]
    fn a_secret_goes_whatever_lines_are_around_it_and_no_line_does() {
        let lines: Vec<_> =
            SECRETS.lines().filter_map(|line| Some(line.trim_start().split_once(' ')?.1)).collect();
        let noise =
            ["\n", "\r", " ", "é", "🦀", "\"", "'", "\\", "=", ":", "@", ">", "-----BEGIN PRIVATE KEY-----"];
        for mut random in cases(2000) {
            let random = &mut random;
            let [before, line, after] = [(); 3].map(|()| one_of(random, &lines));
            let [before, after] =
                [before, after].map(|it| mangled(random, it.replace(['«', '»'], ""), &noise));
            let (start, end) = (line.split_once('«').unwrap().0, line.split_once('»').unwrap().1);
            let text = format!("{before}\n{start}zq7zq7zq7zq7zq7zq7{end}\n{after}");
            let redacted = redact(&text);
            assert!(!redacted.contains("zq7"), "{text}");
            assert_eq!(redacted.matches('\n').count(), text.matches('\n').count(), "{text}");
        }
    }

    #[test]
    fn keys_go_by_their_look_alone() {
        let filler = "a1B2".repeat(10);
        for (kind, key) in [
            ("aws-key", format!("AKIA{}", filler[..16].to_uppercase())),
            ("github-token", format!("ghp_{filler}")),
            ("slack-token", format!("xoxb-{filler}")),
            ("api-key", format!("sk-ant-{filler}")),
            ("jwt", format!("eyJ{filler}.eyJ{filler}.{filler}")),
        ] {
            assert_eq!(redact(&format!("use {key}.")), format!("use [REDACTED:{kind}]."));
        }
    }

    #[test]
    fn a_private_key_keeps_its_lines_and_counts_once() {
        let (begin, end) = ("-----BEGIN RSA PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----");
        let line = "MIIEowIBAAKCAQEA".repeat(4);
        let redacted = redact(&format!("{begin}\r\n{line}\r\nab==\r\n{end}\r\nrest\r\n"));
        let marker = "[REDACTED:private-key]";
        assert_eq!(redacted, format!("{begin}\r\n{marker}\r\n{marker}\r\n{end}\r\nrest\r\n"));
        assert_eq!(count_redactions(&redacted), BTreeMap::from([("private-key", 1)]));
        assert_eq!(redact(&redacted), redacted);
        assert!(!redact(&format!("{begin}\n{line}")).contains("MII"));
        assert!(!redact(&format!("\"{begin}\\n{line}\\n{end}\"")).contains("MII"));
    }

    #[test]
    fn code_that_only_handles_secrets_stays() {
        for line in [
            "password = get_password()",
            "    password: str",
            "let password = self.password.clone();",
            "connect(password=password, token=token)",
            "if password == \"\" {",
            "Password string `json:\"password\"`",
            "DB_PASSWORD=${DB_PASSWORD}",
            "PASSWORD = os.environ[\"DB_PASSWORD\"]",
            "const PASSWORD_FIELD = \"password\"",
            "max_tokens = 4096",
            "token = \"identifier\"",
            "token: Token,",
            "let token: Uint8Array;",
            "  privateKey: Uint8Array",
            "{ secret: base64Secret, password: sha256Hash }",
            "show ? \"password\" : \"text\"",
            "fetch(u, { credentials: \"same-origin\" })",
            "errors.password = \"Password is required\"",
            "resetPassword: \"/reset-password\"",
            "self.username, self.password = credentials",
            "CACHE_KEY = \"users\"",
            "pub secret: Option<String>,",
            "secret_key: &str",
            "PWD=/home/me",
            "--- PASS: TestLogin (0.00s)",
            "print(\"Password: \", end=\"\")",
            "http://localhost:8080/a@b",
            "a task-oriented-programming-language-for-everyone",
            "if line == \"-----BEGIN RSA PRIVATE KEY-----\" { return parse(rest) }",
        ] {
            assert_eq!(redact(line), line);
        }
    }

    #[test]
    fn a_value_once_met_is_known_without_its_name() {
        let redactor = Redactor::new(&Environment::from_pairs([("OPENAI_API_KEY", "plainlookingkey")]));
        redactor.redact("DB_PASSWORD=tr0ub4dor99");
        assert_eq!(
            redactor.redact("x=tr0ub4dor99 plainlookingkey"),
            "x=[REDACTED:password] [REDACTED:api-key]"
        );
    }
}
