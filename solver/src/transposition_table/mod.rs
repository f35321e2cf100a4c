//! The table that a worker's threads share: bounded, lock-free, and free to forget.
//!
//! An entry is two data words, each stored beside its xor with half of the fingerprint. A read
//! that races a write fails that check, or pairs two words that were both written for its own
//! fingerprint. Everything proved lives in one of the words, so a race can lose an update, which
//! costs time, but never invents a value.

#[cfg(target_os = "linux")]
mod huge_pages;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use parking_lot::Mutex;
use prefetch_index::prefetch_index;
use sprouts_games::{Fingerprint, Nimber, Outcome, ProofNumbers};

const WAYS: usize = 4;
type Entry = [AtomicU64; 4];
type Bucket = [Entry; WAYS];
const BUCKET_WORDS: usize = size_of::<Bucket>() / 8;

/// The table starts about this small, so that a short search stays in the processor's cache.
const FIRST_BUCKETS: usize = 2048;

/// How many heaps one record covers. Larger heaps go to further records.
pub(crate) const HEAPS: u16 = 24;

// The first word: a value or a mask of heaps, then flags, the estimate's heap and the cost.
const VALUE: u64 = (1 << HEAPS) - 1;
const HAS_VALUE: u64 = 1 << 24;
const IS_ASKED: u64 = 1 << 25;
const HAS_MORE_ESTIMATES: u64 = 1 << 26;
const IS_USED: u64 = 1 << 27;
const HEAP_SHIFT: u32 = 28;
const HEAP: u64 = 31 << HEAP_SHIFT;
const COST_SHIFT: u32 = 33;

/// The greatest value that a record can hold.
pub(crate) const MAX_VALUE: u32 = VALUE as u32;

/// What the table holds on one land or sum. A misère sum is filed like a land with a heap of zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Record {
    facts: u64,
    estimate: u64,
}

impl Record {
    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.facts == 0
    }

    #[inline]
    pub(crate) fn value(self) -> Option<u32> {
        (self.facts & HAS_VALUE != 0).then_some((self.facts & VALUE) as u32)
    }

    #[inline]
    pub(crate) fn nimber(self) -> Option<Nimber> {
        self.value().map(|value| Nimber(value as u16))
    }

    /// A mask of small nimbers that the land lacks, while its own is unknown.
    #[inline]
    pub(crate) fn lacks(self) -> u32 {
        match self.value() {
            Some(_) => 0,
            None => (self.facts & VALUE) as u32,
        }
    }

    /// The children generated below the land so far.
    #[inline]
    pub(crate) fn cost(self) -> u64 {
        f32::from_bits((self.facts >> COST_SHIFT) as u32) as u64
    }

    pub(crate) fn is_asked(self) -> bool {
        self.facts & IS_ASKED != 0
    }

    /// Changes whenever the record does, near enough to steer by.
    #[inline]
    pub(crate) fn stamp(self) -> u64 {
        self.facts.wrapping_add(self.estimate)
    }

    pub(crate) fn set_value(&mut self, value: u32) {
        self.facts = self.facts & !VALUE | HAS_VALUE | u64::from(value);
    }

    /// Adds a mask of nimbers that the land lacks.
    pub(crate) fn exclude(&mut self, nimbers: u32) {
        if self.value().is_none() {
            self.facts |= u64::from(nimbers) & VALUE;
        }
    }

    pub(crate) fn set_cost(&mut self, cost: u64) {
        let bits = u64::from((cost as f32).to_bits());
        self.facts = self.facts & ((1 << COST_SHIFT) - 1) | bits << COST_SHIFT;
    }

    pub(crate) fn set_asked(&mut self) {
        self.facts |= IS_ASKED;
    }

    /// The heap whose estimate the record holds.
    #[inline]
    fn heap(self) -> Option<u16> {
        (self.estimate != 0).then_some(((self.facts & HEAP) >> HEAP_SHIFT) as u16)
    }

    #[inline]
    fn open_estimate(self) -> ProofNumbers {
        let number = |bits: u64| f32::from_bits(bits as u32);
        ProofNumbers::open(number(self.estimate >> 32), number(self.estimate))
    }

    fn set_estimate(&mut self, heap: u16, estimate: ProofNumbers) {
        self.facts = self.facts & !HEAP | u64::from(heap) << HEAP_SHIFT;
        self.estimate =
            u64::from(estimate.win().to_bits()) << 32 | u64::from(estimate.loss().to_bits());
    }
}

/// The mask that holds just `nimber`, or nothing if it is too large for a mask.
#[inline]
pub(crate) fn mask_of(nimber: Nimber) -> u32 {
    if nimber.0 < HEAPS { 1 << nimber.0 } else { 0 }
}

/// A fingerprint for another record on the same subject.
#[inline]
pub(crate) fn salted(Fingerprint([a, b]): Fingerprint, salt: u64) -> Fingerprint {
    Fingerprint([
        a.wrapping_add(salt.wrapping_mul(0xa076_1d64_78bd_642f)),
        b.wrapping_add(salt.wrapping_mul(0xe703_7ed1_a0b4_28db)),
    ])
}

/// Where a couple is filed when its land's own record has no room for it.
fn annex(land: Fingerprint, heap: Nimber) -> Fingerprint {
    salted(land, u64::from(heap.0) + 1)
}

pub(crate) struct TranspositionTable {
    /// Zeroed by the system, which maps a page only when it is first used.
    words: Box<[AtomicU64]>,
    first_word: usize,
    buckets: AtomicUsize,
    max_buckets: usize,
    evictions: AtomicUsize,
    is_growing: AtomicBool,
    growth: Mutex<()>,
}

#[inline]
fn read(entry: &Entry) -> (Fingerprint, Record) {
    let [a, facts, b, estimate] = [0, 1, 2, 3].map(|word| entry[word].load(Relaxed));
    (
        Fingerprint([a ^ facts, b ^ estimate]),
        Record { facts, estimate },
    )
}

fn write(entry: &Entry, Fingerprint([a, b]): Fingerprint, Record { facts, estimate }: Record) {
    for (word, value) in entry.iter().zip([a ^ facts, facts, b ^ estimate, estimate]) {
        word.store(value, Relaxed);
    }
}

#[inline]
fn index(fingerprint: Fingerprint, buckets: usize) -> usize {
    ((u128::from(fingerprint.0[0]) * buckets as u128) >> 64) as usize
}

impl TranspositionTable {
    pub(crate) fn new(memory: usize) -> Self {
        let mut wanted = (memory / size_of::<Bucket>()).max(1);
        // A setting beyond what the system will promise gets the most that it does.
        let words = loop {
            match bytemuck::try_zeroed_slice_box::<AtomicU64>((wanted + 1) * BUCKET_WORDS) {
                Ok(words) => break words,
                Err(()) => wanted /= 2,
            }
        };
        #[cfg(target_os = "linux")]
        huge_pages::request(&words);
        let doublings = (wanted / FIRST_BUCKETS).max(1).ilog2();
        let buckets = wanted >> doublings;
        Self {
            first_word: words.as_ptr().addr().wrapping_neg() % size_of::<Bucket>() / 8,
            words,
            buckets: buckets.into(),
            max_buckets: buckets << doublings,
            evictions: 0.into(),
            is_growing: false.into(),
            growth: Mutex::new(()),
        }
    }

    #[inline]
    fn bucket_at(&self, index: usize) -> &[Entry] {
        self.words[self.first_word + index * BUCKET_WORDS..][..BUCKET_WORDS]
            .as_chunks()
            .0
    }

    #[inline]
    fn bucket(&self, fingerprint: Fingerprint) -> &[Entry] {
        self.bucket_at(index(fingerprint, self.buckets.load(Relaxed)))
    }

    /// The share of all the entries that it may grow to that are in use, by a sample of buckets.
    pub(crate) fn fill(&self) -> f32 {
        let buckets = self.buckets.load(Relaxed);
        let sample = buckets.min(FIRST_BUCKETS);
        let entries = (0..sample).flat_map(|index| self.bucket_at(index));
        let used = entries.filter(|entry| !read(entry).1.is_empty()).count();
        used as f32 / (sample * WAYS) as f32 * buckets as f32 / self.max_buckets as f32
    }

    /// Starts to pull the buckets into the cache, without waiting for them.
    #[inline]
    pub(crate) fn warm(&self, fingerprints: impl IntoIterator<Item = Fingerprint>) {
        for fingerprint in fingerprints {
            // A bucket spans two cache lines.
            let bucket = self.bucket(fingerprint);
            prefetch_index(bucket, 0);
            prefetch_index(bucket, WAYS / 2);
        }
    }

    #[inline]
    pub(crate) fn get(&self, fingerprint: Fingerprint) -> Record {
        for entry in self.bucket(fingerprint) {
            let (found, record) = read(entry);
            if found == fingerprint {
                return record;
            }
            if record.is_empty() {
                break;
            }
        }
        Record::default()
    }

    /// Changes a record, or makes one. In a full bucket the cheapest gives way.
    pub(crate) fn update(
        &self,
        fingerprint: Fingerprint,
        change: impl FnOnce(&mut Record),
    ) -> Record {
        if self.is_growing.load(Relaxed) {
            drop(self.growth.lock());
        }
        let bucket = self.bucket(fingerprint);
        let entries: [_; WAYS] = std::array::from_fn(|way| read(&bucket[way]));
        let own = entries.iter().position(|(found, _)| *found == fingerprint);
        // An empty entry is all zeros, so it is the cheapest.
        let cheapest = || (0..WAYS).min_by_key(|&way| entries[way].1.facts >> 27);
        let way = own.or_else(cheapest).unwrap_or(0);
        let mut record = own.map(|way| entries[way].1).unwrap_or_default();
        change(&mut record);
        record.facts |= IS_USED;
        write(&bucket[way], fingerprint, record);
        if own.is_none() && !entries[way].1.is_empty() {
            self.note_eviction();
        }
        record
    }

    #[cold]
    fn note_eviction(&self) {
        let buckets = self.buckets.load(Relaxed);
        if buckets < self.max_buckets && self.evictions.fetch_add(1, Relaxed) == buckets / 128 {
            self.grow();
        }
    }

    /// Doubles the table in place. Other threads wait at their next write.
    fn grow(&self) {
        let _growth = self.growth.lock();
        let buckets = self.buckets.load(Relaxed);
        if buckets >= self.max_buckets {
            return;
        }
        self.is_growing.store(true, Relaxed);
        for old in (0..buckets).rev() {
            let entries: [_; WAYS] = std::array::from_fn(|way| read(&self.bucket_at(old)[way]));
            for new in [2 * old, 2 * old + 1] {
                let mut moving = entries.into_iter().filter(|(fingerprint, record)| {
                    !record.is_empty() && index(*fingerprint, 2 * buckets) == new
                });
                for entry in self.bucket_at(new) {
                    let (fingerprint, record) = moving.next().unwrap_or_default();
                    write(entry, fingerprint, record);
                }
            }
        }
        self.buckets.store(2 * buckets, Relaxed);
        self.evictions.store(0, Relaxed);
        self.is_growing.store(false, Relaxed);
    }

    /// What is known of the land with `record` beside `heap`: a proof, an estimate or nothing.
    #[inline]
    pub(crate) fn couple(
        &self,
        land: Fingerprint,
        record: Record,
        heap: Nimber,
    ) -> Option<ProofNumbers> {
        if let Some(nimber) = record.nimber() {
            Some(ProofNumbers::proved((nimber + heap).outcome()))
        } else if record.lacks() & mask_of(heap) != 0 {
            Some(ProofNumbers::proved(Outcome::Win))
        } else if record.heap() == Some(heap.0) {
            Some(record.open_estimate())
        } else if record.facts & HAS_MORE_ESTIMATES != 0 {
            match self.get(annex(land, heap)) {
                annex if annex.lacks() != 0 => Some(ProofNumbers::proved(Outcome::Win)),
                annex => annex.heap().map(|_| annex.open_estimate()),
            }
        } else {
            None
        }
    }

    /// Files what is now known of a couple, after `change` has been made to its land's record.
    pub(crate) fn set_couple(
        &self,
        land: Fingerprint,
        heap: Nimber,
        estimate: ProofNumbers,
        change: impl FnOnce(&mut Record),
    ) -> Record {
        let mut needs_annex = false;
        let record = self.update(land, |record| {
            change(record);
            let is_taken = |other| other != heap.0 && record.lacks() & mask_of(Nimber(other)) == 0;
            match estimate.outcome() {
                Some(Outcome::Loss) => record.set_value(heap.0.into()),
                _ if record.value().is_some() => {}
                _ if heap.0 >= HEAPS => needs_annex = true,
                Some(Outcome::Win) => record.exclude(mask_of(heap)),
                None if record.heap().is_some_and(is_taken) => needs_annex = true,
                None => record.set_estimate(heap.0, estimate),
            }
            if needs_annex {
                record.facts |= HAS_MORE_ESTIMATES;
            }
        });
        if needs_annex {
            self.update(annex(land, heap), |annex| {
                annex.set_cost(record.cost());
                match estimate.outcome() {
                    Some(_) => annex.exclude(1),
                    None => annex.set_estimate(0, estimate),
                }
            });
        }
        record
    }
}

#[cfg(test)]
mod tests;
