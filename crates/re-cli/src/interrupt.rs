//! Ctrl-C during training.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use burn_re::train::Notice;

use crate::failure::{Failure, Result, exit_at_once};
use crate::output::note;

/// Ctrl-C asks the trainer to save and stop. Before it has anything to save, or the second time, the program exits.
pub struct Interrupt {
    pub flag: Arc<AtomicBool>,
    started: Arc<AtomicBool>,
}

impl Interrupt {
    /// `tidy` is called before such an exit.
    pub fn watch(tidy: impl Fn() + Send + 'static) -> Result<Self> {
        let interrupt = Self { flag: Arc::default(), started: Arc::default() };
        let (flag, started) = (interrupt.flag.clone(), interrupt.started.clone());
        let handler = move || {
            if started.load(Ordering::Relaxed) && !flag.swap(true, Ordering::Relaxed) {
                return note("\nstopping after this step; press Ctrl-C again to stop at once");
            }
            tidy();
            note("\nerror: interrupted");
            exit_at_once()
        };
        ctrlc::set_handler(handler).map_err(Failure::other).map(|()| interrupt)
    }

    /// Passes the trainer's notices on to `show`, and learns from them that it has started.
    pub fn listening<F: Fn(Notice) + Send + Sync>(&self, show: F) -> impl Fn(Notice) + Send + Sync + use<F> {
        let started = self.started.clone();
        move |notice| {
            started.fetch_or(notice == Notice::Started, Ordering::Relaxed);
            show(notice);
        }
    }
}
