//! Drives the core: feeds it replies, intents and the time, sends its requests, and has the views redrawn.

use std::{collections::HashSet, ops::Deref, time::Duration};

use chrono::TimeDelta;
use dataflow_console_core::{
    Time,
    api::Config,
    console::{Conditions, Refresh},
    read::Pace,
    run::{Role, RunReport},
};
use leptos::{ev, prelude::*, reactive::graph::Source, task::spawn_local};

use crate::{
    browser::{
        clock, focus, history,
        lock::{self, Lock},
        network::Network,
        notifications, storage, tab,
    },
    model::{Address, Model, Notification, Screen},
};

/// Replies can come by the hundred each second, and share a redraw.
const REDRAW_GAP: TimeDelta = TimeDelta::milliseconds(80);

pub(crate) fn use_app() -> App {
    expect_context()
}

/// Runs the task once the views have caught up with the signals, before the next paint or key.
pub(crate) fn after_render(task: impl FnOnce() + 'static) {
    spawn_local(async {
        leptos::task::tick().await;
        task();
    });
}

#[derive(Clone, Copy)]
pub(crate) struct App {
    model: StoredValue<Model, LocalStorage>,
    changed: Trigger,
    network: StoredValue<Network, LocalStorage>,
    timers: StoredValue<Timers>,
    turn: StoredValue<Turn, LocalStorage>,
    /// The keys of the records that could not be stored.
    pub unsaved: RwSignal<HashSet<String>>,
    pub can_notify: RwSignal<bool>,
}

/// Of all tabs, the one that holds the lock sends the updates. It is asked for only while a run has steps left.
enum Turn {
    NotAsked,
    Waiting,
    Holding { _lock: Lock },
    NoLocks,
}

impl Turn {
    fn role(&self) -> Role {
        match self {
            Self::NotAsked | Self::Waiting => Role::Onlooker,
            Self::Holding { .. } => Role::Sender,
            Self::NoLocks => Role::WithoutLock,
        }
    }
}

#[derive(Default)]
struct Timers {
    poll: Option<TimeoutHandle>,
    redraw: Option<TimeoutHandle>,
    /// When replies were last drawn. What the user does is drawn at once, and keeps no reply waiting.
    drawn_at: Time,
    has_left: bool,
}

impl App {
    pub(crate) fn start(config: Config, network: Network) -> Self {
        let can_notify = notifications::can_be_delivered();
        let seed = (js_sys::Math::random() * 1e15) as u64;
        let turn = if lock::is_supported() {
            Turn::NotAsked
        } else {
            Turn::NoLocks
        };
        let app = Self {
            model: StoredValue::new_local(Model::new(config, can_notify, clock::now(), seed)),
            changed: Trigger::new(),
            network: StoredValue::new_local(network),
            timers: StoredValue::default(),
            turn: StoredValue::new_local(turn),
            unsaved: RwSignal::default(),
            can_notify: RwSignal::new(can_notify),
        };
        app.load();
        app.listen();
        app.update(|model| model.go_to(Address::parse(&history::current())));
        app
    }

    /// Reads the model, and subscribes to its changes, of which there is at least one a second.
    pub(crate) fn read(self) -> impl Deref<Target = Model> {
        self.changed.track();
        self.model.read_value()
    }

    pub(crate) fn read_untracked(self) -> impl Deref<Target = Model> {
        self.model.read_value()
    }

    /// The part of the model that a view shows. The view is touched only when that part changes.
    pub(crate) fn select<T>(self, part: impl Fn(&Model) -> T + Send + Sync + 'static) -> Memo<T>
    where
        T: PartialEq + Send + Sync + 'static,
    {
        self.select_boxed(Box::new(part))
    }

    // Compiled once for each type, not once for each closure.
    #[inline(never)]
    fn select_boxed<T>(self, part: Box<dyn Fn(&Model) -> T + Send + Sync>) -> Memo<T>
    where
        T: PartialEq + Send + Sync + 'static,
    {
        Memo::new(move |_| part(&self.read()))
    }

    /// Whether another tab, or this one after a reload, could go on with a run.
    pub(crate) fn runs_outlast_tab(self) -> bool {
        self.turn.read_value().role() != Role::WithoutLock && self.unsaved.read().is_empty()
    }

    /// Applies a user's intent.
    pub(crate) fn update(self, change: impl FnOnce(&mut Model)) {
        self.update_unseen(change);
        self.redraw();
    }

    /// For a change that nothing on screen shows at once.
    pub(crate) fn update_unseen<T>(self, change: impl FnOnce(&mut Model) -> T) -> T {
        let result = change(&mut self.model.write_value());
        self.poll();
        result
    }

    pub(crate) fn navigate(self, address: Address) {
        self.arrive(address, history::push);
    }

    /// Like [`Self::navigate`], but Back skips the address that is left.
    pub(crate) fn redirect(self, address: Address) {
        self.arrive(address, history::replace);
    }

    fn arrive(self, address: Address, record: fn(&str)) {
        let from = self.read_untracked().address.screen.clone();
        let changes_screen = from != address.screen;
        let returns_to_jobs = self.read_untracked().returns_to_jobs(&address);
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
                if !document().hidden() {
                    model.console.refresh(clock::now(), Refresh::Reconnected);
                }
            });
        };
        window_event_listener_untyped("online", catch_up);
        window_event_listener_untyped("visibilitychange", catch_up);
        window_event_listener(ev::beforeunload, move |event| {
            let is_sender = self.turn.read_value().role() != Role::Onlooker;
            if is_sender
                && self
                    .read_untracked()
                    .console
                    .runs()
                    .any(RunReport::can_stop)
            {
                event.prevent_default();
            }
        });
        window_event_listener_untyped("pagehide", move |_| {
            self.timers.write_value().has_left = true;
            self.turn.set_value(Turn::NotAsked);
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
        let network = self.network.get_value();
        let now = clock::now();
        let mut model = self.model.write_value();
        model
            .console
            .set_conditions(self.conditions(self.turn.read_value().role()));
        let requests = model.console.poll(now);
        let mut wait = model.console.poll_timeout() - now;
        drop(model);
        // Before anything is sent, so that whoever goes on with a run knows of it.
        self.store();
        for request in requests {
            let network = network.clone();
            spawn_local(async move {
                let reply = network.send(&request).await;
                self.update_unseen(|model| model.console.handle(clock::now(), request.id, reply));
                self.redraw_soon();
            });
        }
        if self.notify() {
            self.store();
            // There may be another.
            wait = TimeDelta::zero();
        }
        self.ask_for_turn();
        restart(&mut self.timers.write_value().poll, wait, move || {
            self.poll();
            self.redraw_soon();
        });
    }

    /// Asks for the lock when a run needs a sender, and gives it up when none does.
    fn ask_for_turn(self) {
        let needs_sender = self.read_untracked().console.needs_sender();
        let mut turn = self.turn.write_value();
        match *turn {
            Turn::NotAsked if needs_sender => {
                *turn = Turn::Waiting;
                spawn_local(self.take_turn());
            }
            Turn::Holding { .. } if !needs_sender => {
                *turn = Turn::NotAsked;
                // At once, as a sender passes over what other tabs store of its runs.
                let conditions = self.conditions(turn.role());
                self.model.write_value().console.set_conditions(conditions);
            }
            _ => {}
        }
    }

    async fn take_turn(self) {
        let lock = lock::acquire(&format!("{}sender", storage::prefix())).await;
        // The last sender's final writes may not have been announced yet.
        self.load();
        self.turn
            .set_value(lock.map_or(Turn::NoLocks, |lock| Turn::Holding { _lock: lock }));
        self.poll();
        self.redraw_soon();
    }

    fn conditions(self, role: Role) -> Conditions {
        let pace = if document().hidden() {
            Pace::Background
        } else {
            Pace::Foreground
        };
        Conditions {
            pace,
            connections: self.network.read_value().connections(),
            role,
        }
    }

    fn load(self) {
        let mut model = self.model.write_value();
        for (key, record) in storage::load() {
            // What could not be stored is newer here.
            if !self.unsaved.read_untracked().contains(&key) {
                model.restore(&key, Some(&record));
            }
        }
    }

    fn store(self) {
        let writes = self.model.write_value().take_writes();
        for write in writes {
            let is_saved = storage::write(&write).is_ok();
            self.unsaved.maybe_update(|keys| {
                if is_saved {
                    keys.remove(&write.key)
                } else {
                    keys.insert(write.key)
                }
            });
        }
    }

    /// Tells whether there was an alert. One that is not wanted counts as told, so that it does not come up later.
    fn notify(self) -> bool {
        let mut model = self.model.write_value();
        let Some(alert) = model.console.alert().cloned() else {
            return false;
        };
        if let Some(Notification {
            title,
            body,
            tag,
            address,
        }) = model.notification(&alert)
            && notifications::show(&title, &body, &tag, move || self.navigate(address)).is_err()
        {
            self.can_notify.set(false);
        }
        model.console.mark_told(&alert);
        true
    }

    fn redraw_soon(self) {
        let mut timers = self.timers.write_value();
        if timers.redraw.is_none() {
            let wait = (timers.drawn_at + REDRAW_GAP - clock::now()).min(REDRAW_GAP);
            restart(&mut timers.redraw, wait, move || {
                self.timers.write_value().drawn_at = clock::now();
                self.redraw();
            });
        }
    }

    fn redraw(self) {
        if let Some(timer) = self.timers.write_value().redraw.take() {
            timer.clear();
        }
        self.model.write_value().take_listing();
        let model = self.read_untracked();
        tab::show(&model.title(), model.console.paused().len());
        let focus = focus::Held::now();
        self.changed.notify();
        // Views subscribe anew as they redraw. Those that are gone would otherwise stay on the list for good.
        self.changed.clear_subscribers();
        after_render(move || focus.restore());
    }
}

fn restart(timer: &mut Option<TimeoutHandle>, wait: TimeDelta, task: impl FnOnce() + 'static) {
    timer.take().inspect(|timer| timer.clear());
    *timer = set_timeout_with_handle(task, wait.to_std().unwrap_or_default()).ok();
}
