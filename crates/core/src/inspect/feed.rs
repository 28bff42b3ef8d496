//! A job's messages, each once, oldest first.

use std::{
    collections::{HashSet, VecDeque},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use chrono::TimeDelta;

use crate::{
    Time,
    api::{Problem, Url, wire},
    cause::{self, Reading},
    sync::{Cursor, Pages},
    text::clip,
    time,
};

/// Past this many, the oldest are dropped.
pub const MAX_MESSAGES: usize = 50_000;
/// A message may be published a little after the time that it carries.
pub(crate) const LATENESS: TimeDelta = TimeDelta::seconds(60);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Importance {
    Debug,
    Detailed,
    Basic,
    Warning,
    Error,
}

impl Importance {
    pub const ALL: [Self; 5] = [Self::Debug, Self::Detailed, Self::Basic, Self::Warning, Self::Error];

    pub fn api_name(self) -> &'static str {
        ["JOB_MESSAGE_DEBUG", "JOB_MESSAGE_DETAILED", "JOB_MESSAGE_BASIC", "JOB_MESSAGE_WARNING", "JOB_MESSAGE_ERROR"]
            [self as usize]
    }

    pub fn label(self) -> &'static str {
        ["Debug", "Detail", "Info", "Warning", "Error"][self as usize]
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    /// The service's ids are not unique, so this is a hash of the whole message.
    pub fingerprint: u64,
    pub time: Option<Time>,
    pub importance: Importance,
    pub text: Arc<str>,
}

impl Message {
    /// One line that stands for the message: for a trace, its root cause.
    pub fn opening(&self) -> String {
        let text = self.text.trim();
        match (self.importance == Importance::Error && text.contains('\n')).then(|| cause::read(text)) {
            Some(Reading::Error(cause)) => cause.headline,
            _ => clip(text.lines().next().unwrap_or_default(), 300),
        }
    }
}

impl From<wire::Message> for Message {
    fn from(wire: wire::Message) -> Self {
        let importance =
            Importance::ALL.into_iter().find(|level| Some(level.api_name()) == wire.message_importance.as_deref());
        Self {
            fingerprint: BuildHasherDefault::<DefaultHasher>::default().hash_one((
                &wire.id,
                &wire.time,
                &wire.message_text,
            )),
            time: wire.time.as_deref().and_then(time::parse),
            importance: importance.unwrap_or(Importance::Basic),
            text: wire.message_text.unwrap_or_default().into(),
        }
    }
}

#[derive(Debug, Default)]
pub struct Feed {
    messages: VecDeque<Message>,
    seen: HashSet<u64>,
    since: Option<Time>,
    pub(crate) cursor: Cursor,
    /// When the last page was last reached, by the local clock.
    pub read_at: Option<Time>,
    pub dropped: usize,
    pub unreadable: usize,
}

impl Feed {
    pub fn messages(&self) -> impl DoubleEndedIterator<Item = &Message> + ExactSizeIterator {
        self.messages.iter()
    }

    /// The messages of at least this importance that hold every word, newest first.
    pub fn search<'a>(&'a self, least: Importance, words: &str) -> impl Iterator<Item = &'a Message> {
        let words = words.to_ascii_lowercase();
        self.messages().rev().filter(move |message| message.importance >= least && has_words(&message.text, &words))
    }

    pub(crate) fn url(&self, job: &crate::JobKey) -> Url {
        Url::messages(job, Importance::Debug.api_name(), self.since, self.cursor.token())
    }

    pub(crate) fn absorb(&mut self, page: &wire::Page, sent: Time, service_sent: Time) -> Result<Pages, Problem> {
        let (messages, unreadable) = page.items::<wire::Message>();
        self.unreadable = self.unreadable.max(unreadable);
        for message in messages.into_iter().map(Message::from) {
            if self.seen.insert(message.fingerprint) {
                let place = self.messages.partition_point(|earlier| earlier.time <= message.time);
                self.messages.insert(place, message);
            }
        }
        for oldest in self.messages.drain(..self.messages.len().saturating_sub(MAX_MESSAGES)) {
            self.seen.remove(&oldest.fingerprint);
            self.dropped += 1;
        }
        let pages = self.cursor.advance(page.next_token())?;
        if pages == Pages::Done {
            self.read_at = Some(sent);
            self.since = self.messages.back().and_then(|last| last.time).map(|last| last.min(service_sent - LATENESS));
        }
        Ok(pages)
    }
}

fn has_words(text: &str, lowercase_words: &str) -> bool {
    lowercase_words.trim().is_empty() || {
        let text = text.to_ascii_lowercase();
        lowercase_words.split_whitespace().all(|word| text.contains(word))
    }
}
