//! The colours of the tokens, for what the terminal can show and for its background.

use anstyle::{AnsiColor, Effects, RgbColor};
use ratatui::style::{Color, Modifier, Style};

use crate::picture::Graphics;
use crate::tokens::{Band, Ink, Tone};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depth {
    NoColor,
    Sixteen,
    Indexed,
    True,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Background {
    Dark,
    Light,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Theme {
    pub(crate) depth: Depth,
    /// Until it is known, the terminal's own sixteen colours are used, which suit it whatever it is.
    pub(crate) background: Option<Background>,
    pub(crate) graphics: Option<Graphics>,
}

impl Theme {
    /// `variable` reads the environment.
    pub fn from_variables<'a>(variable: impl Fn(&str) -> Option<&'a str>) -> Result<Self, String> {
        let value = |name| variable(name).unwrap_or_default().trim().to_lowercase();
        let depth = match (value("COLORTERM").as_str(), value("TERM")) {
            _ if !value("NO_COLOR").is_empty() => Depth::NoColor,
            ("truecolor" | "24bit", _) => Depth::True,
            (_, name) if name.ends_with("-direct") => Depth::True,
            (_, name) if name.contains("256color") => Depth::Indexed,
            _ => Depth::Sixteen,
        };
        let (depth, background) = match value("PURLIN_THEME").as_str() {
            "" => (depth, None),
            "dark" => (depth, Some(Background::Dark)),
            "light" => (depth, Some(Background::Light)),
            "terminal" if depth == Depth::NoColor => (depth, None),
            "terminal" => (Depth::Sixteen, None),
            other => return Err(format!("PURLIN_THEME is `{other}`; it may be dark, light or terminal")),
        };
        Ok(Self { depth, background, graphics: Graphics::of(value)? })
    }

    /// One cell that shows two pixels, the upper first. With few colours it shows only how bright they are.
    pub(crate) fn half_blocks(self, [upper, lower]: [[u8; 3]; 2]) -> (&'static str, Style) {
        let step = |value: u8| value.saturating_sub(35) / 40;
        let colour = |[red, green, blue]: [u8; 3]| match self.depth {
            Depth::True => Color::Rgb(red, green, blue),
            _ => Color::Indexed(16 + 36 * step(red) + 6 * step(green) + step(blue)),
        };
        if matches!(self.depth, Depth::True | Depth::Indexed) {
            return ("▀", Style::new().fg(colour(upper)).bg(colour(lower)));
        }
        let brightness = upper.into_iter().chain(lower).map(usize::from).sum::<usize>() / 6;
        (["█", "▓", "▒", "░", " "][brightness * 5 / 256], Style::new())
    }

    /// Whether it is worth asking the terminal for its background.
    pub(crate) fn lacks_background(self) -> bool {
        self.background.is_none() && matches!(self.depth, Depth::Indexed | Depth::True)
    }

    pub(crate) fn style(self, ink: Ink) -> Style {
        let Some(background) = self.background.filter(|_| matches!(self.depth, Depth::Indexed | Depth::True))
        else {
            let basic = ink.in_sixteen_colours();
            let fg = match basic.get_fg_color().filter(|_| self.depth != Depth::NoColor) {
                Some(anstyle::Color::Ansi(colour)) => Some(Color::Indexed(colour as u8)),
                _ => None,
            };
            return Style { fg, ..Style::new() }.add_modifier(modifiers(basic.get_effects()));
        };
        let shade = |[dark, light]: [Shade; 2]| {
            let (rgb, index) = if background == Background::Dark { dark } else { light };
            let [_, red, green, blue] = rgb.to_be_bytes();
            if self.depth == Depth::True { Color::Rgb(red, green, blue) } else { Color::Indexed(index) }
        };
        Style { fg: of_tone(ink.tone).map(shade), bg: of_band(ink.band).map(shade), ..Style::new() }
            .add_modifier(modifiers(ink.effects))
    }
}

impl Background {
    pub(crate) fn of(RgbColor(red, green, blue): RgbColor) -> Self {
        let brightness = 299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue);
        if brightness > 128_000 { Self::Light } else { Self::Dark }
    }
}

/// In true colour, and among the 256. The nearest of those would make every tint a grey.
type Shade = (u32, u8);

/// On a dark background, and on a light one. Plain text keeps the terminal's own colour.
fn of_tone(tone: Tone) -> Option<[Shade; 2]> {
    Some(match tone {
        Tone::Text => return None,
        Tone::Faint => [(0x8f96a3, 246), (0x656c78, 242)],
        Tone::Rule => [(0x474d59, 239), (0xc4c8cf, 251)],
        Tone::Accent => [(0xe8a55c, 215), (0xa8560a, 130)],
        Tone::Green => [(0x93ce88, 151), (0x1c7030, 22)],
        Tone::Red => [(0xf58f8a, 210), (0xb62324, 124)],
        Tone::Yellow => [(0xe3c878, 222), (0x856200, 94)],
        Tone::Cyan => [(0x76c7ce, 116), (0x0b6e7a, 24)],
        Tone::Blue => [(0x86b1f2, 111), (0x215cb8, 26)],
        Tone::Magenta => [(0xc8a0ee, 183), (0x7d3cb5, 91)],
    })
}

fn of_band(band: Band) -> Option<[Shade; 2]> {
    Some(match band {
        Band::None => return None,
        Band::Panel => [(0x262a32, 235), (0xf1f2f4, 255)],
        Band::Selected => [(0x343a46, 237), (0xe2e5ea, 254)],
        Band::Added => [(0x1d3024, 22), (0xe4f6e6, 194)],
        Band::AddedWord => [(0x28522f, 28), (0xb9e8c0, 157)],
        Band::Removed => [(0x382224, 52), (0xfceaea, 224)],
        Band::RemovedWord => [(0x652c2e, 88), (0xf7c6c4, 217)],
    })
}

impl Ink {
    /// For any terminal, and for the command line. With no background to tint, emphasis stands in for it.
    pub const fn in_sixteen_colours(self) -> anstyle::Style {
        let style = match self.tone {
            Tone::Text => anstyle::Style::new(),
            Tone::Faint | Tone::Rule => anstyle::Style::new().dimmed(),
            Tone::Green => AnsiColor::Green.on_default(),
            Tone::Red => AnsiColor::Red.on_default(),
            Tone::Yellow | Tone::Accent => AnsiColor::Yellow.on_default(),
            Tone::Cyan => AnsiColor::Cyan.on_default(),
            Tone::Blue => AnsiColor::Blue.on_default(),
            Tone::Magenta => AnsiColor::Magenta.on_default(),
        };
        let style = style.effects(style.get_effects().insert(self.effects));
        match (self.band, self.tone) {
            (Band::AddedWord | Band::RemovedWord, _) => style.bold().underline(),
            (Band::Selected, Tone::Text) => style.bold(),
            _ => style,
        }
    }
}

fn modifiers(effects: Effects) -> Modifier {
    let pairs = [
        (Effects::BOLD, Modifier::BOLD),
        (Effects::DIMMED, Modifier::DIM),
        (Effects::ITALIC, Modifier::ITALIC),
        (Effects::UNDERLINE, Modifier::UNDERLINED),
        (Effects::INVERT, Modifier::REVERSED),
        (Effects::STRIKETHROUGH, Modifier::CROSSED_OUT),
    ];
    pairs.into_iter().filter(|it| effects.contains(it.0)).map(|it| it.1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn theme(variables: &[(&str, &str)]) -> Result<(Depth, Option<Background>), String> {
        let theme = Theme::from_variables(|name| variables.iter().find(|it| it.0 == name).map(|it| it.1))?;
        Ok((theme.depth, theme.background))
    }

    #[test]
    fn the_environment_decides_the_depth() {
        assert_eq!(theme(&[("TERM", "xterm"), ("NO_COLOR", "")]), Ok((Depth::Sixteen, None)));
        assert_eq!(theme(&[("TERM", "tmux-256color")]), Ok((Depth::Indexed, None)));
        assert_eq!(theme(&[("COLORTERM", "truecolor"), ("NO_COLOR", "1")]), Ok((Depth::NoColor, None)));
        assert_eq!(
            theme(&[("COLORTERM", "24bit"), ("PURLIN_THEME", "Light")]),
            Ok((Depth::True, Some(Background::Light)))
        );
        assert!(theme(&[("PURLIN_THEME", "pink")]).is_err_and(|it| it.contains("dark, light or terminal")));
    }

    /// WCAG's ratio, which it wants to be 4.5 for text.
    fn contrast(one: u32, other: u32) -> f64 {
        let luminance = |rgb: u32| {
            let linear = rgb.to_be_bytes().map(|it| ((f64::from(it) / 255.0 + 0.055) / 1.055).powf(2.4));
            0.2126 * linear[1] + 0.7152 * linear[2] + 0.0722 * linear[3] + 0.05
        };
        (luminance(one) / luminance(other)).max(luminance(other) / luminance(one))
    }

    #[test]
    fn every_tone_can_be_read_on_its_background_and_on_a_panel() {
        use Tone::*;
        for tone in [Faint, Accent, Green, Red, Yellow, Cyan, Blue, Magenta] {
            for (side, ground) in [0x1e1e1e, 0xffffff].into_iter().enumerate() {
                let (text, panel) = (of_tone(tone).unwrap()[side].0, of_band(Band::Panel).unwrap()[side].0);
                assert!(contrast(text, ground).min(contrast(text, panel)) >= 4.5, "{tone:?} on {ground:x}");
            }
        }
    }
}
