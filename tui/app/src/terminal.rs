//! The terminal's modes: taking them, and giving them back however the program is interrupted.

use std::io::{self, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::event::{
    DisableBracketedPaste, DisableFocusChange, DisableMouseCapture, EnableBracketedPaste, EnableFocusChange,
    EnableMouseCapture, KeyboardEnhancementFlags, PopKeyboardEnhancementFlags, PushKeyboardEnhancementFlags,
};
use crossterm::style::Print;
use crossterm::terminal::{
    BeginSynchronizedUpdate, EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen,
    disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute, queue};
use parking_lot::Mutex;
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};

use crate::picture::{Graphics, KITTY_DELETE, Placement};

/// A panic hook belongs to the process, and so must what it reads.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);
/// What other threads said as they panicked. It would be lost with the screen.
static PANICS: Mutex<Vec<String>> = Mutex::new(Vec::new());

const ASK_FOR_BACKGROUND: &str = "\x1b]11;?\x1b\\";

/// The whole screen, until it is dropped.
pub struct Screen {
    terminal: Terminal<CrosstermBackend<Output>>,
    hears_mouse: bool,
    /// The picture that is on it.
    placement: Option<Placement>,
}

impl Screen {
    pub fn take() -> io::Result<Self> {
        static HOOK: Once = Once::new();
        HOOK.call_once(give_back_at_a_panic);
        let mut screen = Self {
            terminal: Terminal::new(CrosstermBackend::new(Output::default()))?,
            hears_mouse: false,
            placement: None,
        };
        screen.take_again()?;
        Ok(screen)
    }

    /// After another program has had it.
    pub(crate) fn take_again(&mut self) -> io::Result<()> {
        // Raw mode counts as on until it is switched off, even if a shell has reset it meanwhile.
        disable_raw_mode()?;
        enable_raw_mode()?;
        let was_taken = IS_TAKEN.swap(true, Ordering::SeqCst);
        execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste, EnableFocusChange)?;
        if !was_taken {
            // It tells Shift+Enter from Enter. A terminal without it has Alt+Enter.
            let flags = KeyboardEnhancementFlags::DISAMBIGUATE_ESCAPE_CODES;
            let _ = execute!(io::stdout(), PushKeyboardEnhancementFlags(flags));
        }
        if self.hears_mouse {
            self.hear_mouse(true)?;
        }
        self.repaint()
    }

    /// Makes the next frame draw every cell.
    pub(crate) fn repaint(&mut self) -> io::Result<()> {
        if self.placement.take().is_some_and(|it| it.graphics == Graphics::Kitty) {
            queue!(self.terminal.backend_mut(), Print(KITTY_DELETE))?;
        }
        // `clear` would ask for the cursor's position, and wait for the answer.
        self.terminal.resize(self.terminal.size()?.into())
    }

    pub(crate) fn hear_mouse(&mut self, hears: bool) -> io::Result<()> {
        self.hears_mouse = hears;
        if hears {
            execute!(io::stdout(), EnableMouseCapture)
        } else {
            execute!(io::stdout(), DisableMouseCapture)
        }
    }

    /// The answer comes among the keys, if it comes.
    pub(crate) fn ask_for_background(&self) -> io::Result<()> {
        execute!(io::stdout(), Print(ASK_FOR_BACKGROUND))
    }

    /// `draw` gives the picture that is to lie over the frame.
    pub(crate) fn draw(&mut self, mut draw: impl FnMut(&mut Frame) -> Option<Placement>) -> io::Result<()> {
        queue!(self.terminal.backend_mut(), BeginSynchronizedUpdate)?;
        let mut placement = None;
        self.terminal.draw(|frame| placement = draw(frame))?;
        // The cells under a picture that has gone may be as they were, and must still be drawn again.
        if self.placement.as_ref().is_some_and(|old| Some(old.area) != placement.as_ref().map(|it| it.area)) {
            self.repaint()?;
            self.terminal.draw(|frame| placement = draw(frame))?;
        }
        if let Some(new) = placement.as_ref().filter(|_| placement != self.placement) {
            queue!(self.terminal.backend_mut(), Print(new.escapes()))?;
        }
        self.placement = placement;
        execute!(self.terminal.backend_mut(), EndSynchronizedUpdate)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

/// Each step is tried, since there is nothing better to do about one that fails.
pub(crate) fn give_back() {
    if !IS_TAKEN.swap(false, Ordering::SeqCst) {
        return;
    }
    let _ = execute!(io::stdout(), PopKeyboardEnhancementFlags);
    let _ = execute!(io::stdout(), DisableMouseCapture);
    let _ = execute!(
        io::stdout(),
        EndSynchronizedUpdate,
        DisableFocusChange,
        DisableBracketedPaste,
        LeaveAlternateScreen,
        cursor::Show
    );
    let _ = disable_raw_mode();
    for message in PANICS.lock().drain(..) {
        let _ = writeln!(io::stderr(), "{message}");
    }
}

/// A panic on another thread ends one request of the server, and the screen stays.
fn give_back_at_a_panic() {
    let (report, drawing_thread) = (std::panic::take_hook(), std::thread::current().id());
    std::panic::set_hook(Box::new(move |panic| {
        if std::thread::current().id() != drawing_thread && IS_TAKEN.load(Ordering::SeqCst) {
            return PANICS.lock().push(crate::text::plain(&panic.to_string()));
        }
        give_back();
        report(panic);
    }));
}

/// Standard output, a frame at a time.
#[derive(Default)]
struct Output(Vec<u8>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    /// A terminal that has hung up is noticed by its signal. An error here would make `Terminal` panic.
    fn flush(&mut self) -> io::Result<()> {
        let mut frame = String::from_utf8_lossy(&std::mem::take(&mut self.0)).into_owned();
        // Crossterm writes the basic colours in a form that only a terminal with 256 knows.
        for colour in 1..7 {
            frame = frame.replace(&format!("\x1b[38;5;{colour};49m"), &format!("\x1b[3{colour};49m"));
        }
        let mut stdout = io::stdout().lock();
        let _ = stdout.write_all(frame.as_bytes()).and_then(|()| stdout.flush());
        Ok(())
    }
}
