//! A proof that is too large for drafts. It is walked once, from the largest sums down, and each
//! step goes to the log as soon as its replies are chosen. The sums of one size do not need each
//! other, so workers make their steps side by side.

use std::io::{self, Write};
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashSet;
use parking_lot::Mutex;
use sprouts_games::{Land, Nimber};

use super::log::{Kind, Log, Record, damaged, items, push_item, push_record, records};
use super::needs::Need;
use super::pool::ProverPool;
use super::remote::{BorrowedWorker, greet};
use super::steps::{ENTRY_BYTES, NAME_BYTES, SMALLEST_BATCH, StepMaker, read_name};
use super::sum::Key;
use super::text::Writer;
use super::{Claim, Context, ProofError};
use crate::threads::side_by_side;

/// A request takes no further record of the log once it has this many bytes.
const NEWS_BYTES: usize = 1 << 20;
/// Roughly what a worker's request and reply take here.
const WORKER_BYTES: usize = 8 << 20;
const MOST_WORKERS: usize = 256;

/// Each needed sum as the log has it.
type Batch = Vec<Vec<u8>>;

struct Helper {
    worker: Box<dyn BorrowedWorker>,
    batch: usize,
    /// How many of the log's records it has been told of.
    told: usize,
    has_failed: bool,
}

pub(super) struct Walk<'a, 'b> {
    context: &'a Context<'a>,
    log: Log<'b>,
    own: StepMaker<'a>,
    own_told: usize,
    helpers: Vec<Helper>,
    memory: usize,
}

impl<'a, 'b> Walk<'a, 'b> {
    /// Goes on from what `log` holds.
    pub(super) fn new(
        context: &'a Context<'a>,
        pool: ProverPool<'a>,
        log: Log<'b>,
        memory: usize,
    ) -> Self {
        Self {
            context,
            log,
            own: StepMaker::new(context, pool, memory),
            own_told: 0,
            helpers: Vec::new(),
            memory,
        }
    }

    /// Writes the proof, and returns its number of lost sums.
    pub(super) fn write(
        mut self,
        roots: Vec<Need>,
        claims: &[Claim],
        out: &mut dyn Write,
    ) -> Result<usize, ProofError> {
        for (kind, size, contents) in records(&self.own.begin(roots)) {
            self.log.append(kind, size, contents)?;
        }
        self.context.progress.lost_sums.store(0, Relaxed);
        let mut above = u32::MAX;
        while let Some(&size) = self.log.sizes(Kind::Needed).range(..above).next_back() {
            self.walk_size(size)?;
            above = size;
        }
        self.helpers.clear();

        self.context.progress.draft.store(0, Relaxed);
        let small_lands = self.small_lands()?;
        let mut writer = Writer::start(self.context, &mut self.own.pool.provers[0].board, out)?;
        for record in self.log.records_of(Kind::Rules, 0) {
            let rules = self.log.read(record)?;
            writer.rules(items(&rules).map(|it| String::from_utf8_lossy(it).into()))?;
        }
        writer.small_lands(small_lands)?;
        for size in self.log.sizes(Kind::Text) {
            for record in self.log.records_of(Kind::Text, size) {
                self.context.go_on()?;
                writer.numbering_trees(&String::from_utf8_lossy(&self.log.read(record)?))?;
            }
        }
        writer.finish(claims)?;
        Ok(self.context.progress.lost_sums.load(Relaxed) as usize)
    }

    fn small_lands(&mut self) -> Result<Vec<Land>, ProofError> {
        let mut keys = HashSet::new();
        let mut lands = Vec::new();
        for record in self.log.records_of(Kind::SmallLands, 0) {
            for key in items(&self.log.read(record)?).filter(|it| keys.insert(it.to_vec())) {
                lands.push(Land::from_key(self.context.solver.0.game, key).map_err(damaged)?);
            }
        }
        Ok(lands)
    }

    fn borrow_workers(&mut self) {
        self.helpers.retain(|it| !it.has_failed);
        let most = (self.memory / 4 / WORKER_BYTES).clamp(2, MOST_WORKERS);
        // One that will not help may offer itself again at once, so the tries are counted.
        for _ in self.helpers.len()..most {
            let Some(mut worker) = self.context.backing.borrow_worker() else {
                break;
            };
            let batch = greet(&mut *worker, self.context.play);
            self.helpers.extend(batch.map(|batch| Helper {
                worker,
                batch,
                told: 0,
                has_failed: false,
            }));
        }
    }

    /// Makes the step of each needed sum of this size, once. If their names do not all fit in
    /// memory, it takes several passes.
    fn walk_size(&mut self, size: u32) -> Result<(), ProofError> {
        self.borrow_workers();
        let needed = self.log.records_of(Kind::Needed, size);
        let most_sums = needed.iter().map(|it| it.length).sum::<usize>() / (2 * NAME_BYTES);
        let most_names = (self.memory / 8 / ENTRY_BYTES).max(16);
        let passes = most_sums.div_ceil(most_names).max(1) as Key;
        let share = (most_sums / 2 / self.helpers.len().max(1)).max(SMALLEST_BATCH);
        for number in 0..passes {
            let pass = Pass::new(self.context, &mut self.log, size, (number, passes))?;
            let pass = Mutex::new(pass);
            let helpers = self.helpers.iter_mut().filter(|it| !it.has_failed);
            side_by_side(helpers, |helper| {
                let exchange = |it| helper.worker.exchange(it).map_err(ProofError::Backing);
                let batch = helper.batch.clamp(1, share);
                helper.has_failed = work_through(&pass, batch, &mut helper.told, exchange).is_err();
            });
            // Whatever went wrong there either passes here, or is an error here too.
            let (batch, exchange) = (self.own.batch, |it: Vec<u8>| self.own.answer(&it));
            work_through(&pass, batch, &mut self.own_told, exchange)?;
        }
        Ok(())
    }
}

/// Has `exchange` make steps until none is left. After an error, its batch is left to others.
fn work_through(
    pass: &Mutex<Pass<'_, '_>>,
    batch_size: usize,
    told: &mut usize,
    mut exchange: impl FnMut(Vec<u8>) -> Result<Vec<u8>, ProofError>,
) -> Result<(), ProofError> {
    loop {
        let batch = pass.lock().next_batch(batch_size)?;
        if batch.is_empty() {
            return Ok(());
        }
        let mut make_steps = || loop {
            let (request, has_batch) = pass.lock().request(told, &batch)?;
            let reply = exchange(request)?;
            if has_batch {
                return Ok(pass.lock().append(&batch, &reply)?);
            }
        };
        if let failed @ Err(_) = make_steps() {
            pass.lock().waiting.extend(batch);
            return failed;
        }
    }
}

/// The needed sums of one size whose keys leave one remainder.
struct Pass<'a, 'b> {
    context: &'a Context<'a>,
    log: &'a mut Log<'b>,
    size: u32,
    /// The remainder, and the divisor.
    part: (Key, Key),
    seen: HashSet<(Key, Nimber)>,
    unread: std::vec::IntoIter<Record>,
    waiting: Batch,
}

impl<'a, 'b> Pass<'a, 'b> {
    fn new(
        context: &'a Context<'a>,
        log: &'a mut Log<'b>,
        size: u32,
        part: (Key, Key),
    ) -> io::Result<Self> {
        let mut pass = Self {
            context,
            unread: log.records_of(Kind::Needed, size).into_iter(),
            log,
            size,
            part,
            seen: HashSet::new(),
            waiting: Vec::new(),
        };
        for record in pass.log.records_of(Kind::Done, size) {
            let done = pass.new_sums(record)?.len();
            context.progress.lost_sums.fetch_add(done as u64, Relaxed);
        }
        Ok(pass)
    }

    fn new_sums(&mut self, record: Record) -> io::Result<Batch> {
        let (contents, (remainder, divisor)) = (self.log.read(record)?, self.part);
        let mut is_new =
            |name: (Key, Nimber)| name.0 % divisor == remainder && self.seen.insert(name);
        let new = items(&contents).filter(|it| read_name(it).is_some_and(&mut is_new));
        Ok(new.map(Vec::from).collect())
    }

    fn next_batch(&mut self, count: usize) -> Result<Batch, ProofError> {
        self.context.go_on()?;
        while self.waiting.len() < count
            && let Some(&record) = self.unread.as_slice().first()
        {
            let new = self.new_sums(record)?;
            self.waiting.extend(new);
            self.unread.next();
        }
        Ok(self
            .waiting
            .drain(..count.min(self.waiting.len()))
            .collect())
    }

    /// The records after the first `told`, and then `batch`, if that is not too much for one request.
    fn request(&mut self, told: &mut usize, batch: &Batch) -> io::Result<(Vec<u8>, bool)> {
        let mut request = Vec::new();
        while let Some(&record) = self.log.records.get(*told) {
            if request.len() >= NEWS_BYTES {
                return Ok((request, false));
            }
            if let Some(kind @ (Kind::SmallLands | Kind::Needed)) = record.kind
                && record.size <= self.size
            {
                push_record(&mut request, kind, record.size, &self.log.read(record)?);
            }
            *told += 1;
        }
        let mut sums = Vec::new();
        batch.iter().for_each(|item| push_item(&mut sums, item));
        push_record(&mut request, Kind::Done, self.size, &sums);
        Ok((request, true))
    }

    fn append(&mut self, batch: &Batch, reply: &[u8]) -> io::Result<()> {
        let reply = Vec::from_iter(records(reply));
        let is_need = |&(kind, size, _): &(Kind, u32, &[u8])| match kind {
            Kind::SmallLands | Kind::Rules => size == 0,
            Kind::Needed => size < self.size,
            Kind::Text | Kind::Done => false,
        };
        match &reply[..] {
            [needs @ .., (Kind::Text, size, _)]
                if *size == self.size && needs.iter().all(is_need) => {}
            _ => return Err(damaged("some steps do not fit their batch")),
        }
        for (kind, size, contents) in reply {
            self.log.append(kind, size, contents)?;
        }
        let mut names = Vec::new();
        (batch.iter()).for_each(|item| push_item(&mut names, &item[..NAME_BYTES]));
        self.log.append(Kind::Done, self.size, &names)?;
        (self.context.progress.lost_sums).fetch_add(batch.len() as u64, Relaxed);
        Ok(())
    }
}
