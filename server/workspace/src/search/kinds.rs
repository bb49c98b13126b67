//! What a file is, going by its path.

use purlin_text::RelPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Source,
    Test,
    Docs,
    Data,
    /// Written by a program, or by other people.
    Generated,
}

impl Role {
    pub fn of(path: &RelPath) -> Self {
        let (name, folders) = (path.file_name().to_lowercase(), path.directory().to_lowercase());
        let is_in = |names: &[&str]| folders.split('/').any(|folder| names.contains(&folder));
        let has = |marks: &[&str]| marks.iter().any(|mark| name.contains(mark));
        let stem = path.file_name().split('.').next().unwrap_or_default();
        match name.rsplit_once('.').map_or("", |(_, ending)| ending) {
            "lock" | "sum" | "map" | "svg" | "snap" => Self::Generated,
            _ if has(&[".min.", "-lock.", ".pb.", "_pb2.", ".generated."])
                || is_in(&["vendor", "node_modules", "third_party", "dist"]) =>
            {
                Self::Generated
            }
            _ if has(&["_test.", ".test.", ".spec."])
                || name.starts_with("test_")
                || ["Test", "Tests"].iter().any(|it| stem.ends_with(it))
                || stem == "tests"
                || is_in(&["test", "tests", "__tests__", "spec", "testdata", "fixtures"]) =>
            {
                Self::Test
            }
            "md" | "mdx" | "markdown" | "rst" | "txt" | "adoc" => Self::Docs,
            "json" | "jsonl" | "yaml" | "yml" | "toml" | "xml" | "ini" | "cfg" | "csv" | "tsv" | "mod" => {
                Self::Data
            }
            _ => Self::Source,
        }
    }
}

/// Whether files of this name are kept for keys and passwords.
pub fn may_hold_credentials(path: &RelPath) -> bool {
    #[rustfmt::skip]
    const NAMES: &[&str] = &[
        ".dockercfg", ".envrc", ".git-credentials", ".htpasswd", ".my.cnf", ".netrc", ".npmrc", ".pgpass", ".pypirc",
        ".s3cfg", ".vault-token", "_netrc", "auth.json", "kubeconfig", "token.json",
    ];
    #[rustfmt::skip]
    const ENDINGS: &[&str] = &[
        "asc", "env", "gpg", "jks", "kdbx", "key", "keystore", "p12", "p8", "pem", "pfx", "ppk", "tfstate", "tfvars",
    ];
    const KEYS: &[&str] = &["id_dsa", "id_ecdsa", "id_ed25519", "id_rsa"];
    const FOLDERS: &[&str] = &[".aws", ".docker", ".gnupg", ".kube", ".ssh"];
    // `secrets.py` is code, and `credentials.md` a manual.
    const SETTINGS: &[&str] =
        &["", "cfg", "conf", "csv", "ini", "json", "properties", "toml", "txt", "xml", "yaml", "yml"];
    const SUBJECTS: &[&str] =
        &["credential", "secret", "password", "service-account", "service_account", "serviceaccount"];

    let path = RelPath::new(&path.as_str().to_lowercase());
    let is_backup = |(_, ending): &(&str, &str)| ["bak", "backup", "old", "orig"].contains(ending);
    let name = path.file_name().rsplit_once('.').filter(is_backup).map_or(path.file_name(), |(name, _)| name);
    let is_in = |folders: &[&str]| path.directory().split('/').any(|folder| folders.contains(&folder));
    let (stem, ending) = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""));
    NAMES.contains(&name)
        || name.split('.').skip(1).any(|it| ["tfstate", "tfvars"].contains(&it))
        || ENDINGS.contains(&ending)
        || (name.starts_with(".env") && !["example", "sample", "template"].contains(&ending))
        || KEYS.iter().any(|key| name.starts_with(key))
        || is_in(FOLDERS)
        || (SETTINGS.contains(&ending) && is_in(&[".secrets", "credentials", "secrets"]))
        || (SETTINGS.contains(&ending) && SUBJECTS.iter().any(|subject| stem.contains(subject)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_told_from_the_code_that_handles_them() {
        let holds = |path: &str| may_hold_credentials(&RelPath::new(path));
        for path in
            ".env api/.ENV.local prod.env tls/a.PEM id_rsa .aws/config credentials k8s/secrets.yaml .secrets \
            a.tfstate.backup secrets/api.txt .secrets/db server.key.bak gcp-service-account.json"
                .split(' ')
        {
            assert!(holds(path), "{path}");
        }
        for path in
            ".env.example env.go secrets.py docs/credentials.md credentials/a.go keys.rs environment.yml"
                .split(' ')
        {
            assert!(!holds(path), "{path}");
        }
    }
}
