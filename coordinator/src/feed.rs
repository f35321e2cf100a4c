//! The newest facts, for workers to follow within a byte budget.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::time::Duration;

use prost::Message;
use sprouts_games::GameId;
use sprouts_proto::{CostedFact, limits, v1};

/// What an entry takes beside its keys.
const ENTRY_BYTES: usize = size_of::<Entry>() + 32;

struct Entry {
    game: GameId,
    /// The run of the worker that proved it.
    author: Option<u64>,
    fact: v1::Fact,
}

/// One ring for all readers, so a slow reader costs no memory and holds up nobody.
pub(crate) struct Feed {
    epoch: u64,
    entries: VecDeque<Entry>,
    /// How many entries have left the ring.
    dropped: u64,
    bytes: usize,
    capacity: usize,
    bytes_per_second: f64,
}

/// A reader's place in the feed.
pub(crate) struct Follower {
    run: u64,
    next: u64,
    credit: f64,
    credited_at: Duration,
}

impl Feed {
    pub(crate) fn new(settings: &crate::Settings, epoch: u64) -> Self {
        Self {
            epoch,
            entries: VecDeque::new(),
            dropped: 0,
            bytes: 0,
            capacity: settings.feed_bytes(),
            bytes_per_second: settings.stream_bytes_per_second as f64,
        }
    }

    pub(crate) fn push(&mut self, game: GameId, author: Option<u64>, fact: &CostedFact) {
        let fact = v1::Fact::from(fact);
        self.bytes += ENTRY_BYTES + fact.encoded_len();
        self.entries.push_back(Entry { game, author, fact });
        while self.bytes > self.capacity
            && let Some(oldest) = self.entries.pop_front()
        {
            self.bytes -= ENTRY_BYTES + oldest.fact.encoded_len();
            self.dropped += 1;
        }
    }

    /// Forgets every fact. Readers keep their places.
    pub(crate) fn start_epoch(&mut self, epoch: u64) {
        self.dropped += self.entries.len() as u64;
        self.entries.clear();
        (self.epoch, self.bytes) = (epoch, 0);
    }

    /// A reader that starts with the dearest facts still in the ring.
    pub(crate) fn follow(&self, run: u64, now: Duration) -> Follower {
        Follower {
            run,
            next: 0,
            credit: self.burst(),
            credited_at: now,
        }
    }

    /// The dearest unread facts that the reader's budget allows, oldest first. It skips the rest.
    pub(crate) fn read(&self, reader: &mut Follower, now: Duration) -> Vec<v1::FactList> {
        let earned = now.saturating_sub(reader.credited_at).as_secs_f64() * self.bytes_per_second;
        reader.credit = self.burst().min(reader.credit + earned);
        reader.credited_at = now;

        let first = reader.next.saturating_sub(self.dropped) as usize;
        reader.next = self.dropped + self.entries.len() as u64;
        let unread = self
            .entries
            .range(first..)
            .filter(|entry| entry.author != Some(reader.run));
        let mut chosen: Vec<(usize, &Entry)> = unread.enumerate().collect();
        chosen.sort_by_key(|(_, entry)| Reverse(entry.fact.cost));
        // The last one may overdraw, or a large fact could never be sent.
        chosen.retain(|(_, entry)| {
            let affordable = reader.credit > 0.0;
            if affordable {
                reader.credit -= entry.fact.encoded_len() as f64;
            }
            affordable
        });
        chosen.sort_unstable_by_key(|&(place, _)| place);

        let list = |entries: &[(usize, &Entry)]| v1::FactList {
            game: entries[0].1.game.name().into(),
            epoch: self.epoch,
            facts: entries
                .iter()
                .map(|(_, entry)| entry.fact.clone())
                .collect(),
        };
        chosen
            .chunk_by(|a, b| a.1.game == b.1.game)
            .map(list)
            .collect()
    }

    fn burst(&self) -> f64 {
        self.bytes_per_second.min(limits::LIST_BYTES as f64)
    }
}

#[cfg(test)]
mod tests {
    use sprouts_games::Fact;

    use super::*;
    use crate::Settings;

    const SECOND: Duration = Duration::from_secs(1);

    fn fact(cost: u64) -> CostedFact {
        CostedFact {
            fact: Fact::Tree(Vec::new()),
            cost,
        }
    }

    fn push(feed: &mut Feed, author: u64, costs: impl IntoIterator<Item = u64>) {
        for cost in costs {
            feed.push(GameId::Sprouts, Some(author), &fact(cost));
        }
    }

    fn costs(lists: Vec<v1::FactList>) -> Vec<u64> {
        lists
            .iter()
            .flat_map(|list| &list.facts)
            .map(|fact| fact.cost)
            .collect()
    }

    #[test]
    fn a_reader_gets_each_fact_of_others_once() {
        let mut feed = Feed::new(&Settings::default(), 1);
        let mut reader = feed.follow(7, SECOND);
        push(&mut feed, 7, [1]);
        push(&mut feed, 8, [2, 3]);
        assert_eq!(costs(feed.read(&mut reader, SECOND)), [2, 3]);
        assert_eq!(feed.read(&mut reader, SECOND), []);
    }

    #[test]
    fn over_budget_only_the_dearest_go_and_in_order() {
        let stream_bytes_per_second = 2 * v1::Fact::from(&fact(1)).encoded_len();
        let mut feed = Feed::new(
            &Settings {
                stream_bytes_per_second,
                ..Settings::default()
            },
            1,
        );
        let mut reader = feed.follow(7, SECOND);
        push(&mut feed, 8, [1, 50, 2, 90, 3]);
        assert_eq!(costs(feed.read(&mut reader, SECOND)), [50, 90]);
        push(&mut feed, 8, [99]);
        assert_eq!(feed.read(&mut reader, SECOND), []);
        push(&mut feed, 8, [4]);
        assert_eq!(costs(feed.read(&mut reader, 2 * SECOND)), [4]);
    }

    #[test]
    fn a_lagging_reader_skips_ahead() {
        let mut feed = Feed::new(
            &Settings {
                memory: 8 << 10,
                ..Settings::default()
            },
            1,
        );
        let mut reader = feed.follow(7, SECOND);
        push(&mut feed, 8, 1..=1_000);
        let read = costs(feed.read(&mut reader, SECOND));
        assert!(read.len() < 20);
        assert_eq!(read.last(), Some(&1_000));
    }
}
