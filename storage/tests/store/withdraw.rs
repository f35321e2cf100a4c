use sprouts_games::{Answer, Fact, Goal, Nimber, Outcome, TreeName};
use sprouts_storage::{Epoch, JobState, SourceId, Store, StoreError};

use crate::jobs::job;
use crate::{GAME, assert_counts, land, nimber, open, shown, worker, write};

/// Sources before and after a liar, each with a fact. Gives the liar and the later one.
fn with_liar(store: &Store) -> (SourceId, SourceId) {
    let [_, liar, later] = [("early", 1), ("liar", 2), ("later", 3)].map(|(name, spots)| {
        let source = worker(store, name);
        let _ = write(store, source, &[nimber(spots, 1)]).unwrap();
        source
    });
    (liar, later)
}

#[test]
fn its_facts_go_and_later_ones_are_hidden_until_proved_again() {
    let store = Store::temporary(16 << 20).unwrap();
    let (liar, _) = with_liar(&store);
    let withdrawal = store.withdraw(liar).unwrap();
    assert_eq!((withdrawal.epoch, withdrawal.removed), (Epoch(2), 1));
    assert_eq!(shown(&store), [nimber(1, 1)]);
    assert_eq!(store.look_up(GAME, &[nimber(3, 1).subject()]).unwrap(), []);

    // The truth may come before the sweep.
    let honest = worker(&store, "honest");
    assert_eq!(write(&store, honest, &[nimber(2, 0)]).unwrap().new.len(), 1);
    store.sweep().unwrap();
    assert_counts(&store);
    assert_eq!((store.stats().facts, store.stats().hidden), (2, 1));

    assert_eq!(write(&store, honest, &[nimber(3, 1)]).unwrap().new.len(), 1);
    assert_eq!(shown(&store), [nimber(1, 1), nimber(2, 0), nimber(3, 1)]);
    assert_eq!(store.stats().hidden, 0);
    assert_counts(&store);
}

#[test]
fn a_hidden_nimber_goes_once_that_nimber_is_ruled_out() {
    let store = Store::temporary(16 << 20).unwrap();
    let (liar, _) = with_liar(&store);
    store.withdraw(liar).unwrap();
    store.sweep().unwrap();
    let honest = worker(&store, "honest");
    for (lacked, hidden) in [(0, 1), (1, 0)] {
        let _ = write(&store, honest, &[Fact::NotNimber(land(3), Nimber(lacked))]).unwrap();
        assert_eq!(store.stats().hidden, hidden);
        assert_counts(&store);
    }
}

#[test]
fn the_old_epoch_and_the_source_can_no_longer_write() {
    let store = Store::temporary(16 << 20).unwrap();
    let (liar, later) = with_liar(&store);
    store.withdraw(liar).unwrap();
    assert!(matches!(store.withdraw(later), Err(StoreError::Busy)));
    store.sweep().unwrap();
    let stale = store.write_facts(GAME, later, Epoch(1), [(nimber(4, 1), 1)]);
    assert!(matches!(stale, Err(StoreError::WrongEpoch { .. })));
    let again = write(&store, liar, &[nimber(2, 1)]);
    assert!(matches!(again, Err(StoreError::Withdrawn(_))));
    assert!(matches!(
        store.withdraw(liar),
        Err(StoreError::Withdrawn(_))
    ));
    let unknown = store.withdraw(SourceId(9));
    assert!(matches!(unknown, Err(StoreError::UnknownSource(_))));

    assert_eq!(store.withdraw(later).unwrap().removed, 1);
    store.sweep().unwrap();
    assert_eq!((store.stats().facts, store.stats().hidden), (1, 0));
}

#[test]
fn a_hidden_tree_cannot_be_named() {
    let store = Store::temporary(16 << 20).unwrap();
    let (liar, later) = with_liar(&store);
    let _ = write(&store, later, &[Fact::Tree(Vec::new())]).unwrap();
    store.withdraw(liar).unwrap();
    let naming = Fact::LandTree(land(1), TreeName::of(&[]));
    let refused = write(&store, later, std::slice::from_ref(&naming));
    assert!(matches!(refused, Err(StoreError::UnknownTree(_))));
    let written = write(&store, later, &[Fact::Tree(Vec::new()), naming]);
    assert_eq!(written.unwrap().new.len(), 2);
}

#[test]
fn opening_finishes_a_sweep_of_many_pages() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path()).unwrap();
    let (liar, later) = with_liar(&store);
    let lacks = |at: u16| Fact::NotNimber(land(usize::from(10 + at % 400)), Nimber(at / 400));
    let many = Vec::from_iter((0..4_400).map(lacks));
    assert_eq!(write(&store, later, &many).unwrap().new.len(), 4_400);
    store.withdraw(liar).unwrap();
    store.stop_sweeping();
    assert!(matches!(store.sweep(), Err(StoreError::Stopped)));
    drop(store);

    let store = open(folder.path()).unwrap();
    assert_eq!(shown(&store), [nimber(1, 1)]);
    assert_eq!(store.stats().hidden, 4_401);
    assert_counts(&store);
}

#[test]
fn only_the_jobs_that_ended_since_the_source_came_are_reopened() {
    let store = Store::temporary(16 << 20).unwrap();
    let solved = JobState::Solved(Answer {
        outcome: Outcome::Loss,
        nimber: Some(Nimber::ZERO),
        winning_move: None,
    });
    let put = |id: u64, state| {
        let job = job(id, Goal::Nimber, id as usize, state);
        store.put_jobs(&[job]).unwrap();
    };
    put(1, solved.clone());
    let liar = worker(&store, "liar");
    put(2, solved);
    put(3, JobState::Failed("facts conflict".into()));
    put(4, JobState::Cancelled);
    store.put_checkpoint(b"graph").unwrap();

    let reopened = store.withdraw(liar).unwrap().reopened;
    assert_eq!(Vec::from_iter(reopened.iter().map(|job| job.id.0)), [2, 3]);
    assert_eq!(store.open_jobs().unwrap(), reopened);
    assert_eq!(store.checkpoint().unwrap(), None);
}
