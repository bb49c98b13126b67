//! Asking the server without waiting for it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};
use std::time::Duration;

use purlin_protocol::failure::Failure;
use purlin_protocol::lsp_types::request::Request;
use serde::Serialize;
use serde_json::Value;

use crate::canvas::Canvas;
use crate::connection::{Message, Outbox, decode};

const LIVE_INTERVAL: Duration = Duration::from_millis(400);

type Slot = Cell<Option<Result<Value, Failure>>>;
type Arrival<T> = Box<dyn Fn() -> Option<Result<T, Failure>>>;

pub(crate) struct Server {
    outbox: RefCell<Outbox>,
    awaited: RefCell<HashMap<i32, Weak<Slot>>>,
}

impl Server {
    pub(crate) fn new(outbox: Outbox) -> Self {
        Self { outbox: outbox.into(), awaited: RefCell::default() }
    }

    /// The request is cancelled if the answer is dropped before it has come.
    pub(crate) fn ask<R: Request>(&self, params: R::Params) -> Remote<R::Result> {
        let (id, slot) = (self.outbox.borrow_mut().request(R::METHOD, params), Rc::<Slot>::default());
        self.awaited.borrow_mut().insert(id, Rc::downgrade(&slot));
        Remote { answer: None, awaited: Some(Box::new(move || Some(slot.take()?.and_then(decode)))) }
    }

    /// For a request whose answer is of no use.
    pub(crate) fn tell<R: Request>(&self, params: R::Params) {
        self.outbox.borrow_mut().request(R::METHOD, params);
    }

    pub(crate) fn respond(&self, id: Value, result: impl Serialize) {
        self.outbox.borrow().respond(id, result);
    }

    pub(crate) fn decline(&self, id: Value) {
        self.outbox.borrow().decline(id);
    }

    pub(crate) fn deliver(&self, response: Message) {
        let id = response.id.as_ref().and_then(Value::as_i64).and_then(|id| i32::try_from(id).ok());
        if let Some(slot) = id.and_then(|id| self.awaited.borrow_mut().remove(&id)?.upgrade()) {
            slot.set(Some(response.into_result()));
        }
    }

    pub(crate) fn cancel_abandoned(&self) {
        let mut awaited = self.awaited.borrow_mut();
        awaited
            .extract_if(|_, slot| slot.strong_count() == 0)
            .for_each(|(id, _)| self.outbox.borrow().cancel(id));
    }
}

/// Something that the server has been asked for.
pub(crate) struct Remote<T> {
    answer: Option<Result<T, Failure>>,
    awaited: Option<Arrival<T>>,
}

impl<T> Default for Remote<T> {
    fn default() -> Self {
        Self { answer: None, awaited: None }
    }
}

impl<T: 'static> Remote<T> {
    /// The answer to come, in another form.
    pub(crate) fn map<U>(self, shape: impl Fn(T) -> U + 'static) -> Remote<U> {
        let shaped = |arrival: Arrival<T>| Box::new(move || Some(arrival()?.map(&shape))) as Arrival<U>;
        Remote { answer: None, awaited: self.awaited.map(shaped) }
    }

    /// The answer, once: for a caller that keeps it in a form of its own.
    pub(crate) fn take(&mut self) -> Option<Result<T, Failure>> {
        let answer = self.awaited.as_ref()?()?;
        self.awaited = None;
        Some(answer)
    }

    /// Keeps the answer if it has come, and says whether it has just now.
    pub(crate) fn arrive(&mut self) -> bool {
        self.take().map(|answer| self.answer = Some(answer)).is_some()
    }

    /// Keeps the old answer until the new one has come, so that nothing flickers.
    pub(crate) fn renew(&mut self, newer: Self) {
        self.awaited = newer.awaited;
    }

    pub(crate) fn is_awaited(&self) -> bool {
        self.awaited.is_some()
    }

    pub(crate) fn answer(&self) -> Option<&Result<T, Failure>> {
        self.answer.as_ref()
    }

    pub(crate) fn get(&self) -> Option<&T> {
        self.answer.as_ref()?.as_ref().ok()
    }
}

/// Something that changes by itself, and is asked for again and again for as long as it is drawn.
pub(crate) struct Live<T> {
    pub remote: Remote<T>,
    arrived: Duration,
    is_due: bool,
}

impl<T> Default for Live<T> {
    fn default() -> Self {
        Self { remote: Remote::default(), arrived: Duration::ZERO, is_due: false }
    }
}

impl<T: 'static> Live<T> {
    pub(crate) fn keep_fresh(&mut self, canvas: &mut Canvas) {
        let left = (self.arrived + LIVE_INTERVAL).saturating_sub(canvas.now);
        if !self.remote.is_awaited() {
            self.is_due |= left.is_zero();
            canvas.draw_again_after(if left.is_zero() { LIVE_INTERVAL } else { left });
        }
    }

    pub(crate) fn ask_soon(&mut self) {
        self.is_due = true;
    }

    /// Says whether an answer has just come.
    pub(crate) fn update(&mut self, now: Duration, ask: impl FnOnce() -> Remote<T>) -> bool {
        let has_come = self.remote.arrive();
        if has_come {
            self.arrived = now;
        }
        if !self.remote.is_awaited() && std::mem::take(&mut self.is_due) {
            self.remote.renew(ask());
        }
        has_come
    }
}
