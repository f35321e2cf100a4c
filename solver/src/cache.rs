//! Recent lists of children, so that no thread generates them again when it comes to their land.

use std::sync::Arc;

use hashbrown::HashMap;
use parking_lot::{Mutex, MutexGuard};
use sprouts_games::Fingerprint;

use crate::Settings;

/// What an entry takes beyond its contents.
const OVERHEAD: usize = 200;
/// For each thread beyond the first, so that two seldom want the same lock.
const SHARDS_PER_THREAD: usize = 4;

pub(crate) struct Cache<T> {
    shards: Box<[Mutex<Shard<T>>]>,
    shard_memory: usize,
}

/// Two generations: when the young one is full, the old one is dropped whole.
#[repr(align(128))]
struct Shard<T> {
    young: HashMap<Fingerprint, (Arc<T>, usize)>,
    old: HashMap<Fingerprint, (Arc<T>, usize)>,
    young_bytes: usize,
}

impl<T> Default for Shard<T> {
    fn default() -> Self {
        Self {
            young: HashMap::new(),
            old: HashMap::new(),
            young_bytes: 0,
        }
    }
}

impl<T> Cache<T> {
    pub(crate) fn new(settings: &Settings) -> Self {
        let threads = settings.threads.max(1);
        let shards = 1 + SHARDS_PER_THREAD * (threads - 1);
        Self {
            shards: (0..shards).map(|_| Mutex::default()).collect(),
            shard_memory: settings.cache_memory() * threads / shards,
        }
    }

    #[inline]
    fn shard(&self, land: Fingerprint) -> MutexGuard<'_, Shard<T>> {
        self.shards[land.0[0] as u32 as usize % self.shards.len()].lock()
    }

    pub(crate) fn get(&self, land: Fingerprint) -> Option<Arc<T>> {
        let mut shard = self.shard(land);
        if let Some((value, _)) = shard.young.get(&land) {
            return Some(value.clone());
        }
        let (value, bytes) = shard.old.remove(&land)?;
        shard.insert(land, value.clone(), bytes, self.shard_memory);
        Some(value)
    }

    pub(crate) fn insert(&self, land: Fingerprint, value: Arc<T>, bytes: usize) {
        (self.shard(land)).insert(land, value, bytes, self.shard_memory);
    }

    pub(crate) fn remove(&self, land: Fingerprint) {
        let mut shard = self.shard(land);
        if let Some((_, bytes)) = shard.young.remove(&land) {
            shard.young_bytes -= bytes + OVERHEAD;
        }
    }

    #[cfg(feature = "train")]
    pub(crate) fn clear(&self) {
        (self.shards.iter()).for_each(|shard| *shard.lock() = Shard::default());
    }
}

impl<T> Shard<T> {
    fn insert(&mut self, land: Fingerprint, value: Arc<T>, bytes: usize, memory: usize) {
        if self.young_bytes > memory / 2 {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
            self.young_bytes = 0;
        }
        self.young_bytes += bytes + OVERHEAD;
        if let Some((_, replaced)) = self.young.insert(land, (value, bytes)) {
            self.young_bytes -= replaced + OVERHEAD;
        }
    }
}
