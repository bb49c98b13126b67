//! What Maven's and Gradle's manifests say of a module: its name and its dependencies.
//!
//! A Gradle script is a program, so only the coordinates and projects that it spells out are found.

use std::collections::BTreeMap;

use roxmltree::Node;

use super::scanner;

/// Properties may refer to each other. Only a ring of them goes deeper than this.
const MAX_EXPANSIONS: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Coordinates {
    /// Empty for another project of the same Gradle build.
    pub group: String,
    pub artifact: String,
    /// Empty when something else decides it.
    pub version: String,
}

#[derive(Default)]
pub struct Manifest {
    /// Empty when the folder names the module.
    pub artifact: String,
    pub dependencies: Vec<Coordinates>,
    /// The versions for dependencies that give none.
    managed: Vec<Coordinates>,
    properties: BTreeMap<String, String>,
}

type Parser = fn(&str) -> Result<Manifest, String>;

pub fn parser(file_name: &str) -> Option<Parser> {
    match file_name {
        "pom.xml" => Some(maven),
        "build.gradle" | "build.gradle.kts" => Some(|text| Ok(gradle(text))),
        "libs.versions.toml" => Some(catalog),
        _ => None,
    }
}

pub fn maven(text: &str) -> Result<Manifest, String> {
    fn children<'a, 't>(node: Option<Node<'a, 't>>) -> impl Iterator<Item = Node<'a, 't>> {
        node.into_iter().flat_map(|it| it.children()).filter(Node::is_element)
    }
    fn child<'a, 't>(node: Option<Node<'a, 't>>, name: &str) -> Option<Node<'a, 't>> {
        children(node).find(|it| it.tag_name().name() == name)
    }
    let document = crate::xml::parse(text).map_err(|error| format!("it is not XML ({error})"))?;
    let project = Some(document.root_element());
    let text =
        |node: Option<Node<'_, '_>>| node.and_then(|it| it.text()).unwrap_or_default().trim().to_owned();
    let dependencies = |holder| {
        let coordinates = |node| {
            let [group, artifact, version] =
                ["groupId", "artifactId", "version"].map(|it| text(child(Some(node), it)));
            Coordinates { group, artifact, version }
        };
        children(child(holder, "dependencies")).map(coordinates).collect()
    };
    let mut properties: BTreeMap<_, _> = children(child(project, "properties"))
        .map(|it| (it.tag_name().name().to_owned(), text(Some(it))))
        .collect();
    for name in ["groupId", "version"] {
        properties.insert(
            format!("project.{name}"),
            text(child(project, name).or(child(child(project, "parent"), name))),
        );
    }
    Ok(Manifest {
        artifact: text(child(project, "artifactId")),
        dependencies: dependencies(project),
        managed: dependencies(child(project, "dependencyManagement")),
        properties,
    })
}

fn spelled(notation: &str) -> Option<Coordinates> {
    let mut parts = notation.split(':').map(str::to_owned);
    let (group, artifact) = (parts.next()?, parts.next()?);
    Some(Coordinates { group, artifact, version: parts.next().unwrap_or_default() })
}

fn gradle(text: &str) -> Manifest {
    let strings =
        scanner::code(text).filter(|it| it.starts_with(['"', '\''])).map(|it| it.trim_matches(['"', '\'']));
    let dependency = |string: &str| match string.strip_prefix(':') {
        Some(project) => Some(Coordinates { artifact: project.replace(':', "/"), ..Coordinates::default() }),
        None => spelled(string),
    };
    Manifest { dependencies: strings.filter_map(dependency).collect(), ..Manifest::default() }
}

fn catalog(text: &str) -> Result<Manifest, String> {
    let catalog: toml::Table =
        toml::from_str(text).map_err(|error| format!("it is not TOML ({})", error.message()))?;
    let library = |entry: &toml::Value| {
        let field = |name: &str| entry.get(name).and_then(toml::Value::as_str);
        let in_parts = || spelled(&format!("{}:{}", field("group")?, field("name")?));
        let mut library = entry.as_str().or(field("module")).and_then(spelled).or_else(in_parts)?;
        let shared = || catalog.get("versions")?.get(entry.get("version")?.get("ref")?.as_str()?)?.as_str();
        if let Some(version) = field("version").or_else(shared) {
            library.version = version.to_owned();
        }
        Some(library)
    };
    let libraries =
        catalog.get("libraries").and_then(toml::Value::as_table).into_iter().flat_map(|it| it.values());
    Ok(Manifest { dependencies: libraries.filter_map(library).collect(), ..Manifest::default() })
}

/// The libraries that these modules use, with the properties and managed versions of all of them.
pub fn libraries<'m>(modules: impl Iterator<Item = &'m Manifest> + Clone) -> Vec<Coordinates> {
    let expand = |own: &'m Manifest, mut value: &'m str| {
        for _ in 0..MAX_EXPANSIONS {
            let Some(name) = value.strip_prefix("${").and_then(|it| it.strip_suffix('}')) else { break };
            let mut holders = std::iter::once(own).chain(modules.clone());
            value = holders.find_map(|it| it.properties.get(name)).map_or("", String::as_str);
        }
        value.to_owned()
    };
    let mut libraries = Vec::new();
    for module in modules.clone() {
        for used in
            module.dependencies.iter().filter(|used| modules.clone().all(|it| it.artifact != used.artifact))
        {
            let managed = modules.clone().flat_map(|it| &it.managed).find(|it| it.artifact == used.artifact);
            let version = &managed.filter(|_| used.version.is_empty()).unwrap_or(used).version;
            let (group, version) = (expand(module, &used.group), expand(module, version));
            libraries.push(Coordinates { group, artifact: used.artifact.clone(), version });
        }
    }
    // Coordinates become paths, and must stay inside the repository.
    let is_name = |it: &str| {
        it.starts_with(char::is_alphanumeric)
            && it.chars().all(|it| it.is_alphanumeric() || "._-".contains(it))
    };
    libraries.retain(|it| is_name(&it.group) && is_name(&it.artifact));
    libraries
}
