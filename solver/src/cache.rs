//! One thread's recent lists of children, so that coming back to a land generates nothing.

use std::sync::Arc;

use hashbrown::HashMap;
use sprouts_games::Fingerprint;

/// What an entry takes beyond its contents.
const OVERHEAD: usize = 200;

/// Two generations: when the young one is full, the old one is dropped whole.
pub(crate) struct Cache<T> {
    young: HashMap<Fingerprint, (Arc<T>, usize)>,
    old: HashMap<Fingerprint, (Arc<T>, usize)>,
    young_bytes: usize,
    memory: usize,
}

impl<T> Cache<T> {
    pub(crate) fn new(memory: usize) -> Self {
        Self {
            young: HashMap::new(),
            old: HashMap::new(),
            young_bytes: 0,
            memory,
        }
    }

    pub(crate) fn get(&mut self, land: Fingerprint) -> Option<Arc<T>> {
        if let Some((value, _)) = self.young.get(&land) {
            return Some(value.clone());
        }
        let (value, bytes) = self.old.remove(&land)?;
        self.insert(land, value.clone(), bytes);
        Some(value)
    }

    pub(crate) fn insert(&mut self, land: Fingerprint, value: Arc<T>, bytes: usize) {
        if self.young_bytes > self.memory / 2 {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
            self.young_bytes = 0;
        }
        self.young_bytes += bytes + OVERHEAD;
        self.young.insert(land, (value, bytes));
    }

    pub(crate) fn remove(&mut self, land: Fingerprint) {
        if let Some((_, bytes)) = self.young.remove(&land) {
            self.young_bytes -= bytes + OVERHEAD;
        }
    }
}
