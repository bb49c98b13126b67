//! Doing to a page what a person or a script would.

use schemars::JsonSchema;
use serde::Deserialize;

use super::page;
use crate::browser::page::{Element, key_named};
use crate::{Access, Context, Effect, Family, Need, Tool, ToolError};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Click {
    /// The element's, from browser_snapshot.
    r#ref: Option<u64>,
    /// A CSS selector, in place of `ref`.
    selector: Option<String>,
    /// With `y`, a screenshot's pixel in place of an element.
    x: Option<f64>,
    /// From the top.
    y: Option<f64>,
}

impl Tool for Click {
    const NAME: &'static str = "browser_click";
    const DESCRIPTION: &'static str = "Click an element or a point of the browser's page.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.x
            .zip(self.y)
            .map_or_else(|| named(self.r#ref, self.selector.as_ref()), |(x, y)| format!("{x}, {y}"))
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (page, needs) = (page(context)?, acting(self.subject(), context));
        let target = element(self.r#ref, self.selector);
        if target.is_some() == self.x.zip(self.y).is_some() {
            return Err(ToolError::invalid(Self::NAME, "give `ref`, or `selector`, or `x` and `y`"));
        }
        Ok(Effect::act(needs, async move {
            let point = match &target {
                Some(element) => page.middle_of(element).await?,
                None => self.x.zip(self.y).unwrap_or_default(),
            };
            page.click(point).await?;
            Ok(page.settled().await)
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Type {
    /// The element's, from browser_snapshot.
    r#ref: Option<u64>,
    /// A CSS selector, in place of `ref`.
    selector: Option<String>,
    /// What to type, or the option to choose.
    text: Option<String>,
    /// A key to press after it, such as Enter, Tab or ArrowDown.
    key: Option<String>,
}

impl Tool for Type {
    const NAME: &'static str = "browser_type";
    const DESCRIPTION: &'static str =
        "Type into the browser's page: in place of a field's text, or else where the focus is.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        let parts = [
            Some(named(self.r#ref, self.selector.as_ref())),
            self.text.as_ref().map(|it| format!("{it:?}")),
            self.key.clone(),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ").trim().to_owned()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let key = self
            .key
            .as_deref()
            .map(key_named)
            .transpose()
            .map_err(|it| ToolError::invalid(Self::NAME, it))?;
        if self.text.is_none() && key.is_none() {
            return Err(ToolError::invalid(Self::NAME, "give `text`, `key` or both"));
        }
        let page = page(context)?;
        Ok(Effect::act(acting(self.subject(), context), async move {
            match (element(self.r#ref, self.selector), self.text) {
                (Some(element), text) => page.fill(&element, text.as_deref()).await?,
                (None, Some(text)) => page.insert(&text).await?,
                (None, None) => {}
            }
            if let Some(key) = key {
                page.press(key).await?;
            }
            Ok(page.settled().await)
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Scroll {
    /// Down, or up if negative.
    pixels: i32,
}

impl Tool for Scroll {
    const NAME: &'static str = "browser_scroll";
    const DESCRIPTION: &'static str = "Scroll the browser's page.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Note;

    fn subject(&self) -> String {
        self.pixels.to_string()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let page = page(context)?;
        Ok(Effect::act([], async move {
            page.scroll(self.pixels).await?;
            Ok(page.settled().await)
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Evaluate {
    /// It may use `await`.
    expression: String,
}

impl Tool for Evaluate {
    const NAME: &'static str = "browser_evaluate";
    const DESCRIPTION: &'static str = "Run JavaScript in the browser's page, and get its value.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.expression.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let page = page(context)?;
        Ok(Effect::act(acting(self.subject(), context), async move {
            Ok(page.evaluate(&self.expression).await?.to_string())
        }))
    }
}

fn acting(deed: String, context: &Context) -> [Need; 1] {
    let tabs = context.resources.runtime.browser.tabs();
    let url = tabs.into_iter().find(|tab| tab.current).map(|tab| tab.url).unwrap_or_default();
    [Need::Foreign(format!("{deed} at {url}"))]
}

fn element(number: Option<u64>, selector: Option<String>) -> Option<Element> {
    number.map(Element::Numbered).or(selector.map(Element::Selected))
}

fn named(number: Option<u64>, selector: Option<&String>) -> String {
    number.map(|id| format!("ref {id}")).or(selector.cloned()).unwrap_or_default()
}
