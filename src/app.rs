//! Drives the core: feeds it replies, intents and the time, sends its requests, and redraws.

use std::time::Duration;

use chrono::TimeDelta;
use dataflow_console_core::{
    Time,
    config::Config,
    list::{Address, Screen},
    memory::Switch,
    run::Run,
};
use leptos::prelude::*;

use crate::{
    browser::{clock, focus, history, later, network, notifications, storage, tab},
    model::Model,
};

const TICK: Duration = Duration::from_millis(250);
/// Replies can come by the hundred each second, and share a redraw.
const REDRAW_GAP: TimeDelta = TimeDelta::milliseconds(80);

#[derive(Clone, Copy)]
pub struct App {
    model: StoredValue<Model>,
    changed: Trigger,
    drawn_at: StoredValue<Time>,
    is_redraw_due: StoredValue<bool>,
}

impl App {
    pub fn start(config: Config) -> Self {
        let mut model = Model::new(config, clock::now(), (js_sys::Math::random() * 1e15) as u64, storage::load());
        model.console.is_hidden = document().hidden();
        model.go_to(Address::parse(&history::current()));
        let app = Self {
            model: StoredValue::new(model),
            changed: Trigger::new(),
            drawn_at: StoredValue::default(),
            is_redraw_due: StoredValue::default(),
        };
        app.listen();
        app.pump();
        app
    }

    /// Reads the model, and subscribes to its changes.
    pub fn read(self) -> impl std::ops::Deref<Target = Model> {
        self.changed.track();
        self.model.read_value()
    }

    /// Reads the model without subscribing.
    pub fn peek(self) -> impl std::ops::Deref<Target = Model> {
        self.model.read_value()
    }

    /// Applies a user's intent.
    pub fn update(self, change: impl FnOnce(&mut Model)) {
        self.update_quietly(change);
        self.pump();
        self.redraw();
    }

    /// For a change that nothing on screen shows.
    pub fn update_quietly(self, change: impl FnOnce(&mut Model)) {
        change(&mut self.model.write_value());
    }

    pub fn navigate(self, address: Address) {
        history::push(&address.href());
        self.arrive(address);
    }

    /// Like [`Self::navigate`], but Back skips the address that is left.
    pub fn redirect(self, address: Address) {
        history::replace(&address.href());
        self.arrive(address);
    }

    fn arrive(self, address: Address) {
        let changes_screen = self.peek().address.screen != address.screen;
        let returns_to_list = changes_screen && address.screen == Screen::List;
        self.update(|model| model.go_to(address));
        if changes_screen && !returns_to_list {
            window().scroll_to_with_x_and_y(0.0, 0.0);
            later::after_redraw(|| focus::by_id("main"));
        }
    }

    fn listen(self) {
        set_interval(move || self.tick(), TICK);
        window_event_listener_untyped("popstate", move |_| self.arrive(Address::parse(&history::current())));
        history::on_link_click(move |href| self.navigate(Address::parse(&href)));
        storage::on_change(move |key, record| self.update(|model| model.console.restore(key, record)));
        let catch_up = move |_| {
            self.update(|model| {
                model.console.is_hidden = document().hidden();
                if !model.console.is_hidden {
                    model.console.refresh(clock::now());
                }
            });
        };
        window_event_listener_untyped("online", catch_up);
        window_event_listener_untyped("visibilitychange", catch_up);
        window_event_listener_untyped("pagehide", move |_| self.update(|model| model.console.leave()));
        window_event_listener_untyped("beforeunload", move |event| {
            if self.peek().console.runs().iter().any(Run::is_sending) {
                event.prevent_default();
            }
        });
    }

    /// Timers run late in a hidden tab, so everything is computed from the clock and nothing from ticks.
    fn tick(self) {
        self.pump();
        if clock::now().timestamp() != self.drawn_at.get_value().timestamp() {
            self.redraw();
        }
    }

    fn pump(self) {
        let mut model = self.model.write_value();
        let requests = model.console.poll(clock::now());
        let alerts = model.console.take_alerts();
        for write in model.console.take_writes() {
            model.storage_failed |= storage::write(&write).is_err();
        }
        for request in requests {
            wasm_bindgen_futures::spawn_local(async move {
                let reply = network::send(&request.url, request.body).await;
                self.model.write_value().console.handle(clock::now(), request.id, reply);
                self.pump();
                self.redraw_soon();
            });
        }
        for alert in alerts {
            let screen = alert.job.clone().map_or(Screen::List, Screen::Job);
            notifications::show(&alert, move || {
                let address = self.peek().address.with_screen(screen);
                self.navigate(address);
            });
        }
    }

    fn redraw_soon(self) {
        if !std::mem::replace(&mut *self.is_redraw_due.write_value(), true) {
            let wait = (self.drawn_at.get_value() + REDRAW_GAP - clock::now()).min(REDRAW_GAP);
            later::after(wait.to_std().unwrap_or_default(), move || {
                if self.is_redraw_due.get_value() {
                    self.redraw();
                }
            });
        }
    }

    pub fn redraw(self) {
        self.drawn_at.set_value(clock::now());
        self.is_redraw_due.set_value(false);
        let mut model = self.model.write_value();
        model.refresh_list();
        let freshness = model.console.freshness(&model.address.projects);
        let is_doubtful = freshness.is_stale || !model.console.notices(&model.address.projects).is_empty();
        tab::show(&model.title(), model.console.paused().count(), is_doubtful);
        drop(model);
        focus::keep_across_redraw();
        self.changed.notify();
    }

    pub fn toggle_notifications(self) {
        if self.peek().notifies() {
            return self.update(|model| model.console.memory.set(Switch::Notifications, false));
        }
        wasm_bindgen_futures::spawn_local(async move {
            let is_allowed = notifications::ask().await;
            self.update(|model| {
                model.notifications_refused = !is_allowed;
                model.console.memory.set(Switch::Notifications, is_allowed);
            });
        });
    }
}
