//! The one numbered list of models.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::future::join_all;
use purlin_config::Vendor;
use purlin_models::catalog::{self, SHORT_NAMES};
use purlin_models::{Account, Choice, HOSTED, Installed, ModelError, ModelSpec, Models, Price};
use purlin_protocol::commands::Suggestion;
use purlin_protocol::failure::{Failure, usage};
use purlin_protocol::models::{Measurement, ModelEntry, ModelGroup, ModelsReport, TokenPrice};

use crate::Agent;

/// Written by the agent benchmark, in the user's data folder.
const MEASUREMENTS: &str = "measured.json";
const COMPLETION_PATIENCE: Duration = Duration::from_secs(1);
const LINE_WIDTH: usize = 100;

/// The list as it is put together.
struct Menu {
    report: ModelsReport,
    measurements: BTreeMap<String, Measurement>,
}

impl Agent {
    pub async fn models(&self) -> Result<ModelsReport, Failure> {
        Ok(self.menu(&self.providers(self.quiet_settings()?.models).map_err(usage)?, None).await)
    }

    /// What may follow `/model`.
    pub(crate) async fn model_suggestions(&self) -> Vec<Suggestion> {
        let installed = async {
            let models = self.providers(self.quiet_settings().ok()?.models).ok()?;
            Some(join_all(models.local_vendors().into_iter().map(|it| models.installed(it))).await)
        };
        let installed = tokio::time::timeout(COMPLETION_PATIENCE, installed).await.ok().flatten();
        let installed = installed.into_iter().flatten().flatten().flatten().map(|model| {
            let size =
                model.bytes.filter(|_| !model.is_remote).map(|bytes| format!(", {}", gigabytes(bytes)));
            (model.spec.to_string(), format!("installed{}", size.unwrap_or_default()))
        });
        let short = SHORT_NAMES.map(|(name, vendor, model)| (name.to_owned(), format!("{vendor}:{model}")));
        let auto = ("auto".to_owned(), "Choose one for each task".to_owned());
        installed
            .chain(short)
            .chain([auto])
            .map(|(word, description)| Suggestion { word, description })
            .collect()
    }

    /// `named` is the model that the user has asked for, if any.
    pub(super) async fn menu(&self, models: &Models<'_>, named: Option<String>) -> ModelsReport {
        let choosing = async {
            let written = match named {
                Some(named) => named,
                None => self.default_choice(models).await.ok()?.0,
            };
            Some(if let Ok(Choice::Model(spec)) = written.parse() { spec.to_string() } else { written })
        };
        let local_vendors = models.local_vendors();
        let (current, local, live) = tokio::join!(
            choosing,
            join_all(local_vendors.iter().map(|vendor| models.installed(*vendor))),
            join_all(HOSTED.map(|vendor| models.listed(vendor))),
        );
        let mut menu =
            Menu { report: ModelsReport { current, ..Default::default() }, measurements: BTreeMap::new() };
        if let Ok(bytes) = std::fs::read(self.workspace.home().data_folder().join(MEASUREMENTS)) {
            match serde_json::from_slice(&bytes) {
                Ok(measurements) => menu.measurements = measurements,
                Err(error) => menu.report.problems.push(format!("{MEASUREMENTS} cannot be read: {error}")),
            }
        }

        let mut installed = Vec::new();
        for (vendor, found) in local_vendors.into_iter().zip(local) {
            installed.extend(found.inspect_err(|error| menu.note(vendor, error)).into_iter().flatten());
        }
        installed.iter().for_each(|model| menu.add_installed(model, models.price(&model.spec)));
        let memory = catalog::machine_memory().filter(|_| models.is_on_this_machine(Vendor::Ollama));
        for (tag, bytes) in catalog::downloads_for(memory.unwrap_or(u64::MAX)) {
            let spec = ModelSpec::new(Vendor::Ollama, tag);
            if !installed.iter().any(|model| model.spec.is(&spec)) {
                let entry =
                    menu.add(ModelGroup::Download, &spec, Some(Price::default()), vec![gigabytes(bytes)]);
                (entry.ready, entry.size_bytes) = (false, Some(bytes));
            }
        }
        for (name, vendor, model) in SHORT_NAMES {
            let lacks_key = |(hosted, list): (&Vendor, &Result<_, _>)| {
                *hosted == vendor && matches!(list, Err(ModelError::NoKey { .. }))
            };
            let (spec, ready) = (ModelSpec::new(vendor, model), !HOSTED.iter().zip(&live).any(lacks_key));
            let notes = Vec::from_iter((!ready).then(|| "needs a key".to_owned()));
            let entry = menu.add(ModelGroup::Shortlist, &spec, models.price(&spec), notes);
            (entry.ready, entry.name) = (ready, Some(name.to_owned()));
        }
        for (vendor, list) in HOSTED.into_iter().zip(live) {
            match list {
                Ok(list) => list
                    .iter()
                    .for_each(|it| _ = menu.add(ModelGroup::Vendor, &it.spec, it.price, Vec::new())),
                Err(ModelError::NoKey { .. }) => {}
                Err(error) => menu.note(vendor, &error),
            }
        }
        ModelsReport { text: render(&menu.report, memory), ..menu.report }
    }
}

impl Menu {
    fn note(&mut self, vendor: Vendor, error: &ModelError) {
        let problem = match error {
            ModelError::Unreachable { server, is_local: true, .. } => {
                format!("it is not running at {server}")
            }
            _ if error.is_key_refused() => error.to_string(),
            _ => error.summary(),
        };
        self.report
            .problems
            .push(format!("{}'s models are not listed: {problem}", Account::Vendor(vendor).title()));
    }

    fn add_installed(&mut self, model: &Installed, price: Option<Price>) {
        let traits = [
            (model.is_remote, "runs in the cloud"),
            (!model.calls_tools, "cannot call tools"),
            (model.has_vision == Some(true), "vision"),
        ];
        let traits = traits.into_iter().filter(|it| it.0).map(|it| it.1.to_owned());
        let notes =
            model.bytes.filter(|_| !model.is_remote).map(gigabytes).into_iter().chain(traits).collect();
        self.add(ModelGroup::Installed, &model.spec, price, notes).size_bytes = model.bytes;
    }

    fn add(
        &mut self,
        group: ModelGroup,
        spec: &ModelSpec,
        price: Option<Price>,
        mut notes: Vec<String>,
    ) -> &mut ModelEntry {
        let measured = self.measurements.iter().find(|(name, _)| name.parse().is_ok_and(|it| spec.is(&it)));
        let measured = measured.map(|(_, measurement)| *measurement);
        let price = price.map(|it| TokenPrice { input: rounded(it.input), output: rounded(it.output) });
        let charged = price.filter(|price| price.input + price.output > 0.0);
        notes.splice(0..0, charged.map(|price| format!("${} / ${}", price.input, price.output)));
        notes.extend(measured.map(|it| format!("measured here: passed {} of {}", it.passed, it.trials)));
        let entries = &mut self.report.models;
        entries.push_mut(ModelEntry {
            number: entries.len() + 1,
            spec: spec.to_string(),
            name: None,
            group,
            ready: true,
            size_bytes: None,
            price,
            measured,
            note: notes.join(", "),
        })
    }
}

/// A price for one token, multiplied up, has noise in its last digits.
fn rounded(dollars: f64) -> f64 {
    (dollars * 1e4).round() / 1e4
}

fn gigabytes(bytes: u64) -> String {
    format!("{:.1} GB", bytes as f64 / 1e9)
}

fn render(report: &ModelsReport, memory: Option<u64>) -> String {
    let vendor = |entry: &ModelEntry| entry.spec.split(':').next().unwrap_or_default().to_owned();
    let mut sections = Vec::new();
    for group in report
        .models
        .chunk_by(|a, b| a.group == b.group && (a.group != ModelGroup::Vendor || vendor(a) == vendor(b)))
    {
        let title = match (group[0].group, memory) {
            (ModelGroup::Installed, _) => "Installed".to_owned(),
            (ModelGroup::Download, Some(bytes)) => {
                format!("To download: these fit in {} of memory", gigabytes(bytes))
            }
            (ModelGroup::Download, None) => "To download, if Ollama's machine has the memory".to_owned(),
            (ModelGroup::Shortlist, _) => {
                format!("Hosted, in dollars for a million tokens in / out as of {}", catalog::DATE)
            }
            (ModelGroup::Vendor, _) => format!("All from {}", vendor(&group[0])),
        };
        sections.push(format!("{title}\n{}", rows(group, report.current.as_deref())));
    }
    let current =
        report.current.as_ref().map_or("There is no model yet".to_owned(), |it| format!("The model is {it}"));
    let lines = report.problems.iter().chain([&current]).map(|line| format!("{line}."));
    sections.push(lines.collect::<Vec<_>>().join("\n"));
    sections.join("\n\n")
}

/// A vendor may have hundreds of models, so its rows stand side by side.
fn rows(group: &[ModelEntry], current: Option<&str>) -> String {
    let label = |entry: &ModelEntry| {
        entry.name.as_ref().map_or(entry.spec.clone(), |it| format!("{it:8}  {}", entry.spec))
    };
    let is_long = group[0].group == ModelGroup::Vendor;
    let width = group.iter().map(|entry| label(entry).len()).max().filter(|_| !is_long).unwrap_or(0);
    let cell = |entry: &ModelEntry| {
        let mark = if current == Some(&entry.spec) { '*' } else { ' ' };
        format!("{mark}{:>3}  {:width$}  {}", entry.number, label(entry), entry.note)
    };
    let cells: Vec<_> = group.iter().map(cell).collect();
    let width = cells.iter().map(String::len).max().unwrap_or(1);
    let line = |cells: &[String]| {
        cells.iter().map(|cell| format!("{cell:width$} ")).collect::<String>().trim_end().to_owned()
    };
    cells
        .chunks(if is_long { (LINE_WIDTH / (width + 1)).max(1) } else { 1 })
        .map(line)
        .collect::<Vec<_>>()
        .join("\n")
}
