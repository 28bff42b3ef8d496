//! What is read only about the job whose page is open: all its messages, and the names of its stages.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use chrono::TimeDelta;

use super::cursor::{Cursor, Pages};
use crate::{
    api::{Call, wire},
    cause::{Importance, Message},
    job::{JobKey, Stage},
    known::{Known, Problem},
    text,
    time::Time,
};

/// Past this many, the oldest are dropped.
pub const MAX_MESSAGES: usize = 50_000;
/// A message may be published after later ones, so each refresh reaches this far back.
const OVERLAP: TimeDelta = TimeDelta::minutes(5);

#[derive(Debug)]
pub struct OpenJob {
    pub key: JobKey,
    pub feed: Feed,
    pub(super) stage_steps: Option<HashMap<u32, String>>,
    /// When the job was last seen to enter a phase, which outdates earlier reads.
    pub(super) phase_seen: Time,
}

impl OpenJob {
    pub(super) fn new(key: JobKey) -> Self {
        Self {
            key,
            feed: Feed::default(),
            stage_steps: None,
            phase_seen: Time::default(),
        }
    }

    /// The transforms that run in the stage, or failing that the service's name for it.
    pub fn stage_name(&self, stage: Stage) -> String {
        let steps = self
            .stage_steps
            .as_ref()
            .and_then(|steps| steps.get(&stage.number));
        steps
            .filter(|steps| !steps.is_empty())
            .cloned()
            .unwrap_or_else(|| format!("F{}", stage.number))
    }
}

/// The newest of the messages that come to the same line.
#[derive(Debug, Clone, PartialEq)]
pub struct FoldedMessage {
    /// Stays the same as more of them come.
    pub id: u64,
    pub message: Message,
    pub count: usize,
}

#[derive(Debug, Default)]
pub struct Feed {
    /// Oldest first, each with the hash of its line.
    messages: VecDeque<(Message, u64)>,
    seen: HashSet<u64>,
    since: Option<Time>,
    pub(super) cursor: Cursor,
    /// When the last page was last asked for, by the local clock.
    pub read: Known<()>,
    pub dropped: usize,
    pub unreadable: usize,
}

impl Feed {
    pub fn count(&self) -> usize {
        self.messages.len()
    }

    /// The first `limit` lines of at least this importance that hold every word, newest first, and how many
    /// messages match in all.
    pub fn search(
        &self,
        least: Importance,
        words: &str,
        limit: usize,
    ) -> (Vec<FoldedMessage>, usize) {
        let words = text::fold(words);
        let has_words = |text: &str| {
            words.trim().is_empty() || {
                let text = text::fold(text);
                words.split_whitespace().all(|word| text.contains(word))
            }
        };
        let (mut lines, mut places, mut total) =
            (Vec::<FoldedMessage>::new(), HashMap::<u64, usize>::new(), 0);
        for (message, id) in self
            .messages
            .iter()
            .rev()
            .filter(|(message, _)| message.importance >= least && has_words(&message.text))
        {
            total += 1;
            if let Some(place) = places.get(id) {
                lines[*place].count += 1;
            } else if lines.len() < limit {
                places.insert(*id, lines.len());
                lines.push(FoldedMessage {
                    id: *id,
                    message: message.clone(),
                    count: 1,
                });
            }
        }
        (lines, total)
    }

    pub(super) fn call(&self, job: &JobKey) -> Call {
        Call::messages(
            job,
            Importance::Debug,
            self.since,
            self.cursor.page_size,
            self.cursor.token(),
        )
    }

    pub(super) fn absorb(
        &mut self,
        page: &wire::Page,
        sent: Time,
        service_sent: Time,
    ) -> Result<Pages, Problem> {
        let mut unreadable = 0;
        for message in page.items::<wire::Message>() {
            match message.map(Message::from) {
                Some(message) if self.seen.insert(message.fingerprint) => {
                    let line = BuildHasherDefault::<DefaultHasher>::default()
                        .hash_one((message.importance, message.line()));
                    let place = self
                        .messages
                        .partition_point(|(earlier, _)| earlier.time <= message.time);
                    self.messages.insert(place, (message, line));
                }
                Some(_) => {}
                None => unreadable += 1,
            }
        }
        self.unreadable = self.unreadable.max(unreadable);
        for (oldest, _) in self
            .messages
            .drain(..self.messages.len().saturating_sub(MAX_MESSAGES))
        {
            self.seen.remove(&oldest.fingerprint);
            self.dropped += 1;
        }
        let pages = self.cursor.advance(page.next_token())?;
        if pages == Pages::Done {
            self.read = Known::AsOf(sent, ());
            self.since = self
                .messages
                .back()
                .and_then(|(last, _)| last.time)
                .map(|last| last.min(service_sent - OVERLAP));
        }
        Ok(pages)
    }
}
