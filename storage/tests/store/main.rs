//! The store, on a real RocksDB in a real folder.

mod facts;
mod folder;
mod jobs;

use std::path::Path;

use sprouts_games::{Fact, GameId, Land, Position};
use sprouts_storage::{SourceId, SourceKind, Store, StoreError, Written};

const GAME: GameId = GameId::Sprouts;

fn open(folder: &Path) -> Result<Store, StoreError> {
    Store::open(folder, 16 << 20)
}

fn start(spots: usize) -> Position {
    GAME.rules().parse(&format!("0*{spots}")).unwrap()
}

fn land(spots: usize) -> Land {
    start(spots).lands()[0].clone()
}

fn worker(store: &Store, name: &str) -> SourceId {
    store.add_source(SourceKind::Worker, name).unwrap()
}

/// Writes `facts` in the current epoch, each at a cost of 7.
fn write(store: &Store, source: SourceId, facts: &[Fact]) -> Result<Written, StoreError> {
    let costed = facts.iter().map(|fact| (fact.clone(), 7));
    store.write_facts(GAME, source, store.epoch(), costed)
}
