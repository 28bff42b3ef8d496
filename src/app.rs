//! Drives the core: feeds it replies, intents and the time, sends its requests, and redraws.

use std::time::Duration;

use chrono::TimeDelta;
use dataflow_console_core::{
    Console, Time,
    api::{Reply, Request, RequestId},
    config::Config,
    list::{Address, Screen},
    memory::{Switch, Write},
};
use leptos::{prelude::*, reactive::graph::Source};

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
    /// Sends what the core wants sent. It reads only the heads of lists until [`crate::deferred`] has loaded.
    pump: StoredValue<fn(Self)>,
    changed: Trigger,
    drawn_at: StoredValue<Time>,
    is_redraw_due: StoredValue<bool>,
}

impl App {
    pub fn start(config: Config) -> Self {
        let mut model = Model::new(config, clock::now(), (js_sys::Math::random() * 1e15) as u64, storage::read);
        model.console.is_hidden = document().hidden();
        model.go_to(Address::parse(&history::current()));
        let app = Self {
            model: StoredValue::new(model),
            pump: StoredValue::new(Self::pump_heads),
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
    pub fn update_quietly<T>(self, change: impl FnOnce(&mut Model) -> T) -> T {
        change(&mut self.model.write_value())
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
    }

    /// Timers run late in a hidden tab, so everything is computed from the clock and nothing from ticks.
    fn tick(self) {
        self.pump();
        if clock::now().timestamp() != self.drawn_at.get_value().timestamp() {
            self.redraw();
        }
    }

    fn pump(self) {
        self.pump.get_value()(self);
    }

    fn pump_heads(self) {
        let requests = self.model.write_value().console.poll_heads(clock::now());
        self.store(|console| console.memory.take_writes());
        self.send(requests, Console::handle_head);
    }

    pub fn store(self, take_writes: fn(&mut Console) -> Vec<Write>) {
        let mut model = self.model.write_value();
        for write in take_writes(&mut model.console) {
            model.storage_failed |= storage::write(&write).is_err();
        }
    }

    pub fn replace_pump(self, pump: fn(Self)) {
        self.pump.set_value(pump);
    }

    pub fn send(self, requests: Vec<Request>, handle: fn(&mut Console, Time, RequestId, Reply)) {
        for request in requests {
            wasm_bindgen_futures::spawn_local(async move {
                let reply = network::send(&request.url, request.body).await;
                handle(&mut self.model.write_value().console, clock::now(), request.id, reply);
                self.pump();
                self.redraw_soon();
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
        tab::show(&model.title(), model.console.paused().count());
        drop(model);
        focus::keep_across_redraw();
        self.changed.notify();
        // Views subscribe anew as they redraw. Those that are gone would otherwise stay on the list for good.
        self.changed.clear_subscribers();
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
