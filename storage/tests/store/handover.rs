//! What a new worker is warmed with: the newest facts, and the rings of estimates.

use sprouts_games::{Fact, Nimber, Outcome, Play};
use sprouts_storage::{EstimateRing, FactPage, Sequence, Store};

use crate::{GAME, land, start, worker, write};

const RING: EstimateRing = EstimateRing {
    game: GAME,
    play: Play::Normal,
    tier: 1,
};

fn pages(store: &Store, play: Play) -> Vec<Vec<Vec<u8>>> {
    let (mut pages, mut last) = (Vec::new(), store.last_sequence());
    while last != Sequence(0) {
        let page = store.facts_up_to(GAME, play, last).unwrap();
        pages.push(Vec::from_iter(
            page.shown
                .into_iter()
                .map(|it| [it.subject, it.value].concat()),
        ));
        last = page.earlier;
    }
    pages
}

fn encoded(fact: &Fact) -> Vec<u8> {
    [fact.subject().to_key(), fact.to_value()].concat()
}

#[test]
fn pages_go_back_through_the_shown_facts_of_one_play() {
    let store = Store::temporary(16 << 20).unwrap();
    let (honest, liar) = (worker(&store, "honest"), worker(&store, "liar"));
    let lacks =
        |land: sprouts_games::Land| (0..50).map(move |k| Fact::NotNimber(land.clone(), Nimber(k)));
    let normal = Vec::from_iter((1..=100).map(land).flat_map(lacks));
    let misere = [Fact::Misere(start(2).into(), Outcome::Loss)];
    for facts in [&normal[..10], &misere, &normal[10..]] {
        assert_eq!(write(&store, honest, facts).unwrap().new.len(), facts.len());
    }
    let mut found = pages(&store, Play::Normal);
    assert_eq!(found.len(), 2);
    found.reverse();
    assert!(found.concat().into_iter().eq(normal.iter().map(encoded)));
    assert_eq!(pages(&store, Play::Misere), [[encoded(&misere[0])]]);

    store.withdraw(liar).unwrap();
    assert_eq!(pages(&store, Play::Normal).concat().len(), 0);
}

#[test]
fn a_page_has_hidden_facts_apart_and_none_of_the_withdrawn_source() {
    let store = Store::temporary(16 << 20).unwrap();
    let facts = [1, 2, 3].map(|spots| Fact::Nimber(land(spots), Nimber(0)));
    let honest = worker(&store, "honest");
    assert_eq!(write(&store, honest, &facts[..1]).unwrap().new.len(), 1);
    let liar = worker(&store, "liar");
    assert_eq!(write(&store, liar, &facts[1..2]).unwrap().new.len(), 1);
    assert_eq!(write(&store, honest, &facts[2..]).unwrap().new.len(), 1);
    store.withdraw(liar).unwrap();
    for _before_and_after_the_sweep in 0..2 {
        let page = store.facts_up_to(GAME, Play::Normal, store.last_sequence());
        let FactPage { shown, hidden, .. } = page.unwrap();
        let shown = Vec::from_iter(shown.into_iter().map(|it| it.subject));
        assert_eq!(shown, [facts[0].subject().to_key()]);
        assert_eq!(hidden, facts[2..]);
        store.sweep().unwrap();
    }
}

#[test]
fn a_ring_gives_its_newest_batches_first_and_drops_its_oldest() {
    const BATCH: usize = EstimateRing::BYTES as usize / 8;
    let store = Store::temporary(64 << 20).unwrap();
    let other = EstimateRing { tier: 0, ..RING };
    store.add_estimates(other, b"other").unwrap();
    for number in 0..11 {
        store.add_estimates(RING, &vec![number; BATCH]).unwrap();
    }
    let (mut numbers, mut end) = (Vec::new(), u64::MAX);
    while end != 0 {
        let (batches, earlier) = store.estimates_before(RING, end, 2 * BATCH + 1).unwrap();
        numbers.push(Vec::from_iter(batches.iter().map(|batch| batch[0])));
        end = earlier;
    }
    assert_eq!(numbers, [&[10, 9, 8][..], &[7, 6, 5], &[4, 3]]);
    let kept = store.estimates_before(other, u64::MAX, 1).unwrap();
    assert_eq!(kept, (vec![b"other"[..].into()], 0));
}
