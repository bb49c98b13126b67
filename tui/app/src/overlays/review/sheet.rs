//! What is under review, and which of it is ticked.

use purlin_protocol::approval::ReviewedHunk;
use purlin_protocol::checkpoints::ChangesReport;
use purlin_protocol::git::FileState;
use purlin_protocol::plan::PlanReport;

use crate::report::sections::{doubtful_site, join, mentions};
use crate::report::{not_shown, plan_warnings};
use crate::text::{Row, Shown, diff, row};
use crate::tokens::{BAD, DOUBTFUL, GOOD, GUTTER, PLACE, STRONG};

#[derive(PartialEq)]
enum Kind {
    Hunk(u32),
    /// By its place.
    Site(String),
    /// To step to, and not to tick.
    Fixed,
}

struct Item {
    kind: Kind,
    path: String,
    is_ticked: bool,
    above: Vec<Row>,
    head: Row,
    body: Vec<Row>,
}

#[derive(Default)]
pub(super) struct Sheet {
    items: Vec<Item>,
    /// What the change does not cover.
    warnings: Vec<Row>,
}

impl Sheet {
    pub(super) fn of_changes(changes: &ChangesReport) -> Self {
        let mut sheet = Self { items: Vec::new(), warnings: not_shown(&changes.not_shown) };
        for file in &changes.files {
            let fate = match file.state {
                FileState::Added => "new file",
                FileState::Deleted => "file deleted",
                _ => "",
            };
            sheet.add_hunks((&file.path, fate), &file.hunks, &changes.reverted);
        }
        sheet
    }

    pub(super) fn add_doubts(&mut self, plan: &PlanReport) {
        for site in plan.doubtful_sites() {
            let [head, cause] = doubtful_site(site);
            let title = self
                .items
                .is_empty()
                .then(|| row(DOUBTFUL.bold(), "Doubtful: tick those that are this symbol"));
            let (kind, above, body) =
                (Kind::Site(site.place()), Vec::from_iter(title), vec![cause.indented(1)]);
            self.items.push(Item { kind, path: site.path.clone(), is_ticked: false, above, head, body });
        }
        let mentions = mentions(&plan.references.mentions, "Mentions in comments and strings, not edited");
        self.warnings = join([plan_warnings(plan), mentions]);
        self.warnings.retain(|row| row.shown != Shown::InPrint);
    }

    /// `fate` is what happens to the file as a whole, if anything does.
    pub(super) fn add_hunks(&mut self, (path, fate): (&str, &str), hunks: &[ReviewedHunk], reverted: &[u32]) {
        for hunk in hunks {
            let head = row(PLACE.bold(), format!("{path}:{}", hunk.new_line))
                .then(DOUBTFUL, format!("  {fate}").trim_end())
                .indented(GUTTER)
                .at(path, hunk.line as u32);
            let (kind, head) = match reverted.contains(&hunk.id) {
                true => (Kind::Fixed, head.aside("taken back already")),
                false => (Kind::Hunk(hunk.id), head),
            };
            self.add(kind, path, head, diff::numbered(&hunk.diff, path));
        }
    }

    /// A change that stands or falls whole, a file at a time.
    pub(super) fn add_diff(&mut self, unified: &str) {
        for file in diff::numbered(unified, "").split(|row| row.place.is_none()) {
            if let [head, body @ ..] = file {
                self.add(Kind::Fixed, "", head.clone().indented(GUTTER), body.to_vec());
            }
        }
    }

    fn add(&mut self, kind: Kind, path: &str, head: Row, body: Vec<Row>) {
        let above = Vec::from_iter((!self.items.is_empty()).then(Row::default));
        self.items.push(Item { kind, path: path.to_owned(), is_ticked: true, above, head, body });
    }

    /// Without a `choice`, the other way.
    pub(super) fn tick(&mut self, index: usize, choice: Option<bool>) {
        if let Some(item) = self.items.get_mut(index) {
            item.is_ticked = choice.unwrap_or(!item.is_ticked);
        }
    }

    /// All the hunks of one file, or all its sites.
    pub(super) fn tick_file(&mut self, index: usize) {
        let Some(item) = self.items.get(index) else { return };
        let (path, kind, choice) = (item.path.clone(), std::mem::discriminant(&item.kind), !item.is_ticked);
        let alike =
            self.items.iter_mut().filter(|it| it.path == path && std::mem::discriminant(&it.kind) == kind);
        alike.for_each(|it| it.is_ticked = choice);
    }

    pub(super) fn hunks(&self) -> usize {
        self.items.iter().filter(|it| matches!(it.kind, Kind::Hunk(_))).count()
    }

    pub(super) fn sites(&self) -> usize {
        self.items.iter().filter(|it| matches!(it.kind, Kind::Site(_))).count()
    }

    pub(super) fn rejected(&self) -> Vec<u32> {
        let unticked = self.items.iter().filter(|it| !it.is_ticked);
        unticked.filter_map(|it| if let Kind::Hunk(id) = it.kind { Some(id) } else { None }).collect()
    }

    pub(super) fn picked(&self) -> Vec<String> {
        let ticked = self.items.iter().filter(|it| it.is_ticked);
        ticked
            .filter_map(|it| if let Kind::Site(place) = &it.kind { Some(place.clone()) } else { None })
            .collect()
    }

    /// With the row of each item's head.
    pub(super) fn rows(&self) -> (Vec<Row>, Vec<usize>) {
        let (mut rows, mut heads) = (Vec::new(), Vec::new());
        for Item { kind, is_ticked, above, head, body, .. } in &self.items {
            rows.extend(above.iter().cloned());
            heads.push(rows.len());
            rows.push(match (kind, is_ticked) {
                (Kind::Fixed, _) => head.clone().indented(3),
                (_, true) => head.clone().marked(GOOD.bold(), "[x]"),
                (Kind::Hunk(_), false) => head.clone().then(BAD, "  rejected").marked(STRONG, "[ ]"),
                (Kind::Site(_), false) => head.clone().marked(STRONG, "[ ]"),
            });
            rows.extend(body.iter().cloned());
        }
        (join([rows, self.warnings.clone()]), heads)
    }
}
