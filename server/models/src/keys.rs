//! Which API key, if any, a server may be given.

use purlin_config::Environment;
use reqwest::Url;

/// The variable for a server that is no known vendor's.
const GENERIC_VARIABLE: &str = "PURLIN_OAI_API_KEY";

/// Each vendor's origin, and the variable whose value may go there.
const VENDORS: [(&str, &str); 3] = [
    ("https://api.openai.com", "OPENAI_API_KEY"),
    ("https://openrouter.ai", "OPENROUTER_API_KEY"),
    ("https://ollama.com", "OLLAMA_API_KEY"),
];

/// The variable of the vendor that owns `server`.
pub(crate) fn vendor_variable(server: &Url) -> Option<&'static str> {
    VENDORS.iter().find(|(origin, _)| is_same_origin(origin, server)).map(|(_, variable)| *variable)
}

/// The variable that holds the key for an OpenAI-compatible server.
pub(crate) fn openai_compatible_variable(server: &Url, environment: &Environment) -> &'static str {
    // OPENAI_BASE_URL is the user's own statement of where their OpenAI key belongs.
    let stands_in_for_openai =
        environment.get("OPENAI_BASE_URL").is_some_and(|url| is_same_origin(url, server));
    let own = vendor_variable(server);
    let candidates = [own, stands_in_for_openai.then_some("OPENAI_API_KEY")];
    let first_set = candidates.into_iter().flatten().find(|variable| environment.get(variable).is_some());
    first_set.or(own).unwrap_or(GENERIC_VARIABLE)
}

fn is_same_origin(address: &str, server: &Url) -> bool {
    Url::parse(address).is_ok_and(|url| url.origin() == server.origin())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vendors_key_goes_to_its_exact_origin_only() {
        let environment = Environment::from_pairs([
            ("OPENAI_API_KEY", "key"),
            ("OPENAI_BASE_URL", "https://gateway.test/openai"),
        ]);
        for (server, variable) in [
            ("https://api.openai.com/v1", "OPENAI_API_KEY"),
            ("https://gateway.test/v1", "OPENAI_API_KEY"),
            ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
            ("http://api.openai.com/v1", GENERIC_VARIABLE),
            ("https://api.openai.com.other.test/v1", GENERIC_VARIABLE),
            ("https://gateway.test:8443/v1", GENERIC_VARIABLE),
            ("http://localhost:8080/v1", GENERIC_VARIABLE),
        ] {
            assert_eq!(
                openai_compatible_variable(&server.parse().unwrap(), &environment),
                variable,
                "{server}"
            );
        }
    }
}
