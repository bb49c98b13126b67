//! The providers that have a name: where each is, what it speaks, and how it takes a key.

use purlin_config::Vendor;

use crate::wire::Format;

pub const HOSTED: [Vendor; 4] = [Vendor::Anthropic, Vendor::OpenAi, Vendor::Gemini, Vendor::OpenRouter];
pub(crate) const ALL: [Vendor; 6] =
    [Vendor::Ollama, Vendor::LmStudio, Vendor::Anthropic, Vendor::OpenAi, Vendor::Gemini, Vendor::OpenRouter];

pub(crate) struct Facts {
    pub title: &'static str,
    pub format: Format,
    /// Where it is unless the user says otherwise, in the form that `url_variable` takes.
    pub url: &'static str,
    pub url_variable: &'static str,
    /// The origin of the vendor's own service.
    pub service: Option<&'static str>,
    pub key_variables: &'static [&'static str],
    pub key_page: Option<&'static str>,
}

pub(crate) fn named(name: &str) -> Option<Vendor> {
    ALL.into_iter().find(|vendor| vendor.to_string().eq_ignore_ascii_case(name))
}

pub(crate) fn facts(vendor: Vendor) -> &'static Facts {
    match vendor {
        Vendor::Ollama => &Facts {
            title: "Ollama",
            format: Format::Ollama,
            url: "127.0.0.1:11434",
            url_variable: "OLLAMA_HOST",
            service: Some("https://ollama.com"),
            key_variables: &["OLLAMA_API_KEY"],
            key_page: Some("https://ollama.com/settings/keys"),
        },
        Vendor::LmStudio => &Facts {
            title: "LM Studio",
            format: Format::Completions,
            url: "http://127.0.0.1:1234/v1",
            url_variable: "LMSTUDIO_BASE_URL",
            service: None,
            key_variables: &["LMSTUDIO_API_KEY"],
            key_page: None,
        },
        Vendor::Anthropic => &Facts {
            title: "Anthropic",
            format: Format::Messages,
            url: "https://api.anthropic.com",
            url_variable: "ANTHROPIC_BASE_URL",
            service: Some("https://api.anthropic.com"),
            key_variables: &["ANTHROPIC_API_KEY"],
            key_page: Some("https://platform.claude.com/settings/keys"),
        },
        Vendor::OpenAi => &Facts {
            title: "OpenAI",
            format: Format::Responses,
            url: "https://api.openai.com/v1",
            url_variable: "OPENAI_BASE_URL",
            service: Some("https://api.openai.com"),
            key_variables: &["OPENAI_API_KEY"],
            key_page: Some("https://platform.openai.com/api-keys"),
        },
        Vendor::Gemini => &Facts {
            title: "Gemini",
            format: Format::Gemini,
            url: "https://generativelanguage.googleapis.com",
            url_variable: "GOOGLE_GEMINI_BASE_URL",
            service: Some("https://generativelanguage.googleapis.com"),
            key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            key_page: Some("https://aistudio.google.com/apikey"),
        },
        Vendor::OpenRouter => &Facts {
            title: "OpenRouter",
            format: Format::Completions,
            url: "https://openrouter.ai/api/v1",
            url_variable: "OPENROUTER_BASE_URL",
            service: Some("https://openrouter.ai"),
            key_variables: &["OPENROUTER_API_KEY"],
            key_page: Some("https://openrouter.ai/settings/keys"),
        },
    }
}

#[cfg(test)]
mod tests {
    use purlin_config::Environment;

    use super::*;

    #[test]
    fn no_vendors_key_reaches_a_child_process() {
        let variables = ALL.iter().flat_map(|vendor| facts(*vendor).key_variables).map(|name| (*name, "key"));
        assert_eq!(Environment::from_pairs(variables).for_children().next(), None);
    }
}
