//! A PNG on the screen: always as coloured cells, and over those in pixels where the terminal can draw them.

use std::io::Cursor;
use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use png::{Decoder, Transformations};
use ratatui::layout::{Position, Rect, Size};

/// The most base64 that one of kitty's escapes may carry.
const KITTY_CHUNK: usize = 4096;
pub(crate) const KITTY_DELETE: &str = "\x1b_Ga=d,d=I,i=1,q=2\x1b\\";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Graphics {
    Kitty,
    Iterm,
}

pub(crate) struct Picture {
    /// Known to be base64, and so safe inside an escape sequence.
    pub base64: Rc<str>,
    width: usize,
    height: usize,
    channels: usize,
    samples: Vec<u8>,
    /// The upper and the lower colour of each cell, at the size that it was last drawn in.
    cells: (Size, Vec<[[u8; 3]; 2]>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Placement {
    pub graphics: Graphics,
    pub area: Rect,
    base64: Rc<str>,
}

impl Graphics {
    /// `value` gives a variable in lower case. tmux and screen pass neither kind on.
    pub fn of(value: impl Fn(&'static str) -> String) -> Result<Option<Self>, String> {
        Ok(
            match (value("PURLIN_GRAPHICS").as_str(), value("TERM").as_str(), value("TERM_PROGRAM").as_str())
            {
                ("kitty", ..) | ("", "xterm-kitty" | "xterm-ghostty", _) => Some(Self::Kitty),
                ("", term, _) if term.starts_with("tmux") || term.starts_with("screen") => None,
                ("iterm", ..) | ("", _, "iterm.app" | "wezterm") => Some(Self::Iterm),
                ("blocks" | "", ..) => None,
                (other, ..) => {
                    return Err(format!("PURLIN_GRAPHICS is `{other}`; it may be kitty, iterm or blocks"));
                }
            },
        )
    }
}

impl Picture {
    pub fn decode(base64: &str) -> Option<Self> {
        let mut decoder = Decoder::new(Cursor::new(BASE64_STANDARD.decode(base64).ok()?));
        decoder.set_transformations(Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().ok()?;
        let mut samples = vec![0; reader.output_buffer_size()?];
        let frame = reader.next_frame(&mut samples).ok()?;
        let (width, height, channels) =
            (frame.width as usize, frame.height as usize, frame.color_type.samples());
        Some(Self { base64: base64.into(), width, height, channels, samples, cells: Default::default() })
    }

    /// A cell is about twice as tall as it is wide.
    pub fn fitted(&self, area: Rect) -> Rect {
        let width = usize::from(area.width).min(2 * usize::from(area.height) * self.width / self.height);
        Rect { width: width as u16, height: (width * self.height).div_ceil(2 * self.width) as u16, ..area }
    }

    /// The pixel in the middle of a cell, if it is one of `area`, which the picture covers.
    pub fn pixel_at(&self, area: Rect, cell: Position) -> Option<(usize, usize)> {
        let scale = |offset: u16, cells: u16, pixels: usize| {
            (2 * usize::from(offset) + 1) * pixels / (2 * usize::from(cells))
        };
        area.contains(cell).then(|| {
            (scale(cell.x - area.x, area.width, self.width), scale(cell.y - area.y, area.height, self.height))
        })
    }

    pub fn halves(&mut self, area: Rect) -> &[[[u8; 3]; 2]] {
        if self.cells.0 != area.as_size() {
            let (columns, rows) = (usize::from(area.width), 2 * usize::from(area.height));
            let cell = |index: usize| {
                [0, 1].map(|half| self.mean((index % columns, columns), (index / columns * 2 + half, rows)))
            };
            self.cells = (area.as_size(), (0..columns * rows / 2).map(cell).collect());
        }
        &self.cells.1
    }

    /// The colour of one box of a grid, given as its column of so many, and its row of so many.
    fn mean(&self, column: (usize, usize), row: (usize, usize)) -> [u8; 3] {
        let span = |(index, count): (usize, usize), pixels: usize| {
            let start = index * pixels / count;
            start..((index + 1) * pixels / count).max(start + 1)
        };
        let (across, down, mut sums) = (span(column, self.width), span(row, self.height), [0; 3]);
        for y in down.clone() {
            let line = &self.samples[y * self.width * self.channels..];
            for pixel in line[across.start * self.channels..across.end * self.channels].chunks(self.channels)
            {
                (0..3).for_each(|channel| {
                    sums[channel] += usize::from(pixel[if self.channels < 3 { 0 } else { channel }])
                });
            }
        }
        sums.map(|sum| (sum / (across.len() * down.len())) as u8)
    }

    pub fn placed(&self, area: Rect, graphics: Graphics) -> Placement {
        Placement { graphics, area, base64: self.base64.clone() }
    }
}

impl Placement {
    /// It leaves the cursor where it was.
    pub fn escapes(&self) -> String {
        let Rect { x, y, width, height } = self.area;
        let image = match self.graphics {
            Graphics::Iterm => {
                format!(
                    "\x1b]1337;File=inline=1;width={width};height={height};preserveAspectRatio=0:{}\x07",
                    self.base64
                )
            }
            Graphics::Kitty => {
                let chunk = |start: usize| {
                    let end = self.base64.len().min(start + KITTY_CHUNK);
                    let keys = if start == 0 {
                        format!("a=T,f=100,i=1,C=1,c={width},r={height},")
                    } else {
                        String::new()
                    };
                    format!(
                        "\x1b_G{keys}q=2,m={};{}\x1b\\",
                        u8::from(end < self.base64.len()),
                        &self.base64[start..end]
                    )
                };
                (0..self.base64.len()).step_by(KITTY_CHUNK).map(chunk).collect()
            }
        };
        format!("\x1b7\x1b[{};{}H{image}\x1b8", y + 1, x + 1)
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// Red on the left and blue on the right, with noise in its green.
    pub fn halved(width: u32, height: u32) -> String {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let pixel = |index: u32| {
            let noise = (index.wrapping_mul(index).wrapping_mul(2_654_435_761) >> 28) as u8;
            if index % width < width / 2 { [255, noise, 0] } else { [0, noise, 255] }
        };
        encoder
            .write_header()
            .unwrap()
            .write_image_data(&(0..width * height).flat_map(pixel).collect::<Vec<_>>())
            .unwrap();
        BASE64_STANDARD.encode(bytes)
    }

    #[test]
    fn cells_and_clicks_fall_on_the_same_pixels() {
        let mut picture = Picture::decode(&halved(160, 100)).unwrap();
        let area = picture.fitted(Rect::new(2, 3, 200, 5));
        assert_eq!(area, Rect::new(2, 3, 16, 5));
        assert_eq!([picture.halves(area)[7][0][0], picture.halves(area)[8][1][2]], [255, 255]);
        assert_eq!(picture.pixel_at(area, Position::new(10, 3)), Some((85, 10)));
        assert_eq!(picture.pixel_at(area, Position::new(18, 3)), None);
        assert!(picture.halves(picture.fitted(Rect::ZERO)).is_empty());
    }

    #[test]
    fn kitty_gets_the_whole_file_in_chunks() {
        let base64 = halved(160, 100);
        let escapes =
            Picture::decode(&base64).unwrap().placed(Rect::new(0, 0, 16, 5), Graphics::Kitty).escapes();
        let chunks: Vec<_> = escapes
            .split("\x1b_G")
            .skip(1)
            .map(|it| it.split('\x1b').next().unwrap().split_once(';').unwrap())
            .collect();
        assert!(chunks.len() > 1 && chunks[0].0.starts_with("a=T,f=100,") && chunks[0].0.ends_with("m=1"));
        assert_eq!(chunks.last().unwrap().0, "q=2,m=0");
        assert_eq!(chunks.iter().map(|it| it.1).collect::<String>(), base64);
        assert!(Picture::decode("\x1b]0;title\x07").is_none());
    }
}
