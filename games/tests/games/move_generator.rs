//! What the search relies on: fingerprints, lives and move ids.

use std::collections::HashMap;

use fastrand::Rng;
use sprouts_games::{Children, Fingerprint, Land, LandSummary, MoveGenerator, MoveHistory, MoveId};

use crate::support::*;

fn lands(seed: u64) -> Vec<Land> {
    let positions = assorted(seed).into_iter().map(|it| parse(&it.text()));
    let mut lands: Vec<Land> = positions.flat_map(|it| it.lands().to_vec()).collect();
    lands.sort();
    lands.dedup();
    Rng::with_seed(seed).shuffle(&mut lands);
    lands
}

fn names(summaries: &[LandSummary]) -> Vec<(Fingerprint, u32)> {
    summaries
        .iter()
        .map(|it| (it.fingerprint, it.lives))
        .collect()
}

fn summarise(generator: &mut dyn MoveGenerator, lands: &[Land]) -> Vec<(Fingerprint, u32)> {
    let mut out = Children::default();
    generator.summarise(lands, &mut out);
    assert_eq!(out.count(), 1);
    names(out.get(0).1)
}

type Listed = (MoveId, Vec<(Fingerprint, u32)>);

fn expand_until(generator: &mut dyn MoveGenerator, land: &Land, enough: usize) -> Vec<Listed> {
    let mut out = Children::default();
    let mut is_enough = |so_far: &Children| so_far.count() >= enough;
    generator.expand(land, &mut out, &mut is_enough).unwrap();
    listed(&out)
}

fn listed(out: &Children) -> Vec<Listed> {
    let children = (0..out.count()).map(|index| out.get(index));
    children.map(|(id, lands)| (id, names(lands))).collect()
}

fn seek(
    generator: &mut dyn MoveGenerator,
    history: &mut MoveHistory,
    land: &Land,
    wanted: Option<MoveId>,
) -> Children {
    let mut out = Children::default();
    let mut find = |so_far: &Children| {
        let last = so_far.count().checked_sub(1)?;
        (Some(so_far.get(last).0) == wanted).then_some(last)
    };
    generator.seek(land, history, &mut out, &mut find).unwrap();
    out
}

fn expand(generator: &mut dyn MoveGenerator, land: &Land) -> Vec<Listed> {
    expand_until(generator, land, usize::MAX)
}

#[test]
fn expanding_summarises_the_lands_that_another_generator_plays() {
    let (mut lister, mut player) = (move_generator(), move_generator());
    for land in lands(30) {
        for (id, listed) in expand(&mut *lister, &land) {
            let played = player.play(&land, id);
            let summarised = summarise(&mut *player, &played);
            assert_eq!(summarised, listed, "{id:?} of {}", text(&land.into()));
        }
    }
}

#[test]
fn fingerprints_are_equal_exactly_when_keys_are() {
    let mut generator = move_generator();
    let (mut by_land, mut by_print) = (HashMap::new(), HashMap::new());
    for parent in lands(31) {
        for (id, listed) in expand(&mut *generator, &parent) {
            for (land, (print, _)) in generator.play(&parent, id).into_iter().zip(listed) {
                assert_eq!(*by_land.entry(land.clone()).or_insert(print), print);
                assert_eq!(*by_print.entry(print).or_insert(land.clone()), land);
            }
        }
    }
    assert!(by_land.len() > 5_000);
}

#[test]
fn children_depend_on_neither_memory_nor_history() {
    let mut used = [0, 20_000, 16 << 20].map(|memory| GAME.rules().move_generator(memory));
    for land in lands(32) {
        let mut fresh = move_generator();
        let expected = expand(&mut *fresh, &land);
        let (last, _) = expected[expected.len() - 1];
        for generator in &mut used {
            assert_eq!(generator.play(&land, last), fresh.play(&land, last));
            let is_same = expand(&mut **generator, &land) == expected;
            assert!(is_same, "{}", text(&land.into()));
        }
    }
}

#[test]
fn lives_are_counted_right_and_every_move_lowers_them() {
    let mut generator = move_generator();
    for land in lands(33) {
        let (_, lives) = summarise(&mut *generator, std::slice::from_ref(&land))[0];
        assert_eq!(lives as usize, plain(&land.clone().into()).lives());
        for (_, child) in expand(&mut *generator, &land) {
            assert!(child.iter().map(|(_, lives)| lives).sum::<u32>() < lives);
        }
    }
}

#[test]
fn stopping_early_gives_the_first_children() {
    let (mut generator, land) = (move_generator(), land("0*6.1a1a.12AB|0*3.AB"));
    let first = expand_until(&mut *generator, &land, 10);
    let all = expand(&mut *generator, &land);
    assert!((10..all.len()).contains(&first.len()));
    assert!(all.starts_with(&first));
}

#[test]
fn seeking_in_vain_gives_the_children_of_expanding_whatever_was_found_before() {
    let (mut rng, mut history) = (Rng::with_seed(34), MoveHistory::default());
    // The last land has too many moves to rank.
    let huge = land("0*200.1a1a.1A.1B.1C.12.1|ABC");
    for mut generator in [move_generator(), GAME.rules().nimber_generator(16 << 20)] {
        for land in lands(34).iter().chain([&huge]) {
            let mut expected = expand(&mut *generator, land);
            let (wanted, _) = expected[rng.usize(..expected.len())];
            seek(&mut *generator, &mut history, land, Some(wanted));
            let children = seek(&mut *generator, &mut history, land, None);
            assert!(children.history(0).is_none() || *land != huge);
            let mut found = listed(&children);
            for list in [&mut expected, &mut found] {
                list.sort_by_cached_key(|(id, _)| format!("{id:?}"));
            }
            assert!(found == expected, "{}", text(&land.clone().into()));
        }
    }
}

#[test]
fn a_move_that_was_sought_comes_first_in_another_land_with_its_region() {
    let (mut generator, mut history) = (move_generator(), MoveHistory::default());
    let [taught, other] = ["0*6.1a1a.12AB|0*3.AB", "0*6.1a1a.12AB|0*4.AB"].map(land);
    let before = listed(&seek(&mut *generator, &mut history, &other, None));
    let in_both = expand(&mut *generator, &taught);
    let (wanted, _) = before[before.len() / 4];
    assert!(in_both.iter().any(|(id, _)| *id == wanted));

    seek(&mut *generator, &mut history, &taught, Some(wanted));
    let mut saved = MoveHistory::from_bytes(&history.to_bytes());
    let after = seek(&mut *move_generator(), &mut saved, &other, Some(wanted));
    assert_eq!(after.count(), 1);
    assert!(after.history(0) > Some(0.3));
}
