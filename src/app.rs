//! Drives the core: feeds it replies, intents and the time, sends its requests, and has the views redrawn.

use std::{ops::Deref, time::Duration};

use chrono::TimeDelta;
use dataflow_console_core::{Time, api::Config, read::Pace};
use leptos::{ev, prelude::*, reactive::graph::Source, task::spawn_local};

use crate::{
    browser::{clock, focus, history, network::Network, notifications, storage, tab},
    model::{Address, Model, Screen},
};

/// Replies can come by the hundred each second, and share a redraw.
const REDRAW_GAP: TimeDelta = TimeDelta::milliseconds(80);

pub fn use_app() -> App {
    expect_context()
}

/// Runs the task once the views have caught up with the signals, before the next paint or key.
pub fn after_render(task: impl FnOnce() + 'static) {
    spawn_local(async {
        leptos::task::tick().await;
        task();
    });
}

#[derive(Clone, Copy)]
pub struct App {
    model: StoredValue<Model, LocalStorage>,
    changed: Trigger,
    network: StoredValue<Network, LocalStorage>,
    timers: StoredValue<Timers>,
}

#[derive(Default)]
struct Timers {
    poll: Option<TimeoutHandle>,
    redraw: Option<TimeoutHandle>,
    drawn_at: Time,
    has_left: bool,
}

impl App {
    pub fn start(config: Config, network: Network) -> Self {
        let mut model = Model::new(config, clock::now(), (js_sys::Math::random() * 1e15) as u64);
        model.can_notify = notifications::can_be_delivered();
        storage::load()
            .iter()
            .for_each(|(key, record)| model.restore(key, record));
        model.console.set_pace(pace());
        let app = Self {
            model: StoredValue::new_local(model),
            changed: Trigger::new(),
            network: StoredValue::new_local(network),
            timers: StoredValue::default(),
        };
        app.listen();
        app.update(|model| model.go_to(Address::parse(&history::current())));
        app
    }

    /// Reads the model, and subscribes to its changes, of which there is at least one a second.
    pub fn read(self) -> impl Deref<Target = Model> {
        self.changed.track();
        self.model.read_value()
    }

    pub fn read_untracked(self) -> impl Deref<Target = Model> {
        self.model.read_value()
    }

    /// The part of the model that a view shows. The view is touched only when that part changes.
    pub fn select<T>(self, part: impl Fn(&Model) -> T + Send + Sync + 'static) -> Memo<T>
    where
        T: PartialEq + Send + Sync + 'static,
    {
        Memo::new(move |_| part(&self.read()))
    }

    /// Applies a user's intent.
    pub fn update(self, change: impl FnOnce(&mut Model)) {
        self.update_unseen(change);
        self.redraw();
    }

    /// For a change that nothing on screen shows at once.
    pub fn update_unseen(self, change: impl FnOnce(&mut Model)) {
        change(&mut self.model.write_value());
        self.poll();
    }

    pub fn navigate(self, address: Address) {
        self.arrive(address, history::push);
    }

    /// Like [`Self::navigate`], but Back skips the address that is left.
    pub fn redirect(self, address: Address) {
        self.arrive(address, history::replace);
    }

    fn arrive(self, address: Address, record: fn(&str)) {
        let from = self.read_untracked().address.screen.clone();
        let (changes_screen, returns_to_jobs) = (
            from != address.screen,
            self.read_untracked().returns_to_jobs(&address),
        );
        let scrolled = window().scroll_y().unwrap_or_default();
        self.update(|model| {
            if from == Screen::Jobs {
                model.list.scrolled = scrolled;
            }
            model.list.wants_focus = returns_to_jobs;
            model.go_to(address);
        });
        record(&self.read_untracked().address.href());
        window().scroll_to_with_x_and_y(0.0, 0.0);
        if changes_screen {
            let top = if returns_to_jobs {
                self.read_untracked().list.scrolled
            } else {
                0.0
            };
            focus::on_main();
            after_render(move || window().scroll_to_with_x_and_y(0.0, top));
        }
    }

    fn listen(self) {
        set_interval(move || self.redraw_soon(), Duration::from_secs(1));
        history::on_back_or_forward(move || self.redirect(Address::parse(&history::current())));
        history::on_link_click(move |href| {
            let address = self.read_untracked().address.follow(href);
            self.navigate(address);
        });
        storage::on_change(move |key, record| {
            self.update_unseen(|model| model.restore(key, record));
            self.redraw_soon();
        });
        let catch_up = move |_| {
            self.update(|model| {
                model.console.set_pace(pace());
                if !document().hidden() {
                    model.console.catch_up(clock::now());
                }
            });
        };
        window_event_listener_untyped("online", catch_up);
        window_event_listener_untyped("visibilitychange", catch_up);
        window_event_listener(ev::beforeunload, move |event| {
            if self
                .read_untracked()
                .console
                .runs()
                .all()
                .iter()
                .any(|run| run.is_sending())
            {
                event.prevent_default();
            }
        });
        window_event_listener_untyped("pagehide", move |_| {
            self.timers.write_value().has_left = true;
            self.model.write_value().console.leave();
            self.store();
        });
        // The browser kept the page in its cache, and other tabs may have taken over its runs since.
        window_event_listener_untyped("pageshow", move |_| {
            if self.timers.read_value().has_left {
                drop(location().reload());
            }
        });
    }

    fn poll(self) {
        if self.timers.read_value().has_left {
            return;
        }
        let (network, now) = (self.network.get_value(), clock::now());
        let mut model = self.model.write_value();
        model.console.set_connections(network.connections());
        let requests = model.console.poll(now);
        let wait = model.console.poll_timeout() - now;
        drop(model);
        self.store();
        for request in requests {
            let network = network.clone();
            spawn_local(async move {
                let reply = network.send(&request).await;
                self.update_unseen(|model| model.handle(clock::now(), request.id, reply));
                self.redraw_soon();
            });
        }
        self.notify();
        restart(&mut self.timers.write_value().poll, wait, move || {
            self.poll()
        });
    }

    fn store(self) {
        let mut model = self.model.write_value();
        for write in model.take_writes() {
            model.storage_failed |= storage::write(&write).is_err();
        }
    }

    fn notify(self) {
        let mut model = self.model.write_value();
        for alert in model.take_alerts() {
            let address = alert.address.clone();
            let shown = notifications::show(&alert.title, &alert.body, &alert.tag, move || {
                self.navigate(address)
            });
            model.can_notify &= shown.is_ok();
        }
    }

    fn redraw_soon(self) {
        let mut timers = self.timers.write_value();
        if timers.redraw.is_none() {
            let wait = (timers.drawn_at + REDRAW_GAP - clock::now()).min(REDRAW_GAP);
            restart(&mut timers.redraw, wait, move || self.redraw());
        }
    }

    fn redraw(self) {
        self.timers.update_value(|timers| {
            timers.drawn_at = clock::now();
            timers.redraw.take().inspect(|timer| timer.clear());
        });
        // A new listing says what it lacks, which the core then reads.
        if self.model.write_value().refresh_screen() {
            self.poll();
        }
        let model = self.read_untracked();
        tab::show(&model.title(), model.console.paused().count());
        let focus = focus::Held::now();
        self.changed.notify();
        // Views subscribe anew as they redraw. Those that are gone would otherwise stay on the list for good.
        self.changed.clear_subscribers();
        after_render(move || focus.restore());
    }
}

fn pace() -> Pace {
    if document().hidden() {
        Pace::Background
    } else {
        Pace::Foreground
    }
}

fn restart(timer: &mut Option<TimeoutHandle>, wait: TimeDelta, task: impl FnOnce() + 'static) {
    timer.take().inspect(|timer| timer.clear());
    *timer = set_timeout_with_handle(task, wait.to_std().unwrap_or_default()).ok();
}
