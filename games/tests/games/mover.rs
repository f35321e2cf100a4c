//! What the search relies on: fingerprints, lives and move ids.

use std::collections::HashMap;

use fastrand::Rng;
use sprouts_games::{Children, Fingerprint, Glimpse, Land, MoveId, Mover};

use crate::support::*;

fn lands(seed: u64) -> Vec<Land> {
    let positions = assorted(seed).into_iter().map(|it| parse(&it.text()));
    let mut lands: Vec<Land> = positions.flat_map(|it| it.lands().to_vec()).collect();
    lands.sort();
    lands.dedup();
    Rng::with_seed(seed).shuffle(&mut lands);
    lands
}

fn names(glimpses: &[Glimpse]) -> Vec<(Fingerprint, u32)> {
    glimpses
        .iter()
        .map(|it| (it.fingerprint, it.lives))
        .collect()
}

fn glimpse(mover: &mut dyn Mover, lands: &[Land]) -> Vec<(Fingerprint, u32)> {
    let mut out = Children::default();
    mover.glimpse(lands, &mut out);
    assert_eq!(out.count(), 1);
    names(out.get(0).1)
}

type Listed = (MoveId, Vec<(Fingerprint, u32)>);

fn expand_until(mover: &mut dyn Mover, land: &Land, enough: usize) -> Vec<Listed> {
    let mut out = Children::default();
    let mut is_enough = |so_far: &Children| so_far.count() >= enough;
    mover.expand(land, &mut out, &mut is_enough).unwrap();
    let children = (0..out.count()).map(|index| out.get(index));
    children.map(|(id, lands)| (id, names(lands))).collect()
}

fn expand(mover: &mut dyn Mover, land: &Land) -> Vec<Listed> {
    expand_until(mover, land, usize::MAX)
}

#[test]
fn expanding_glimpses_the_lands_that_another_mover_plays() {
    let (mut lister, mut player) = (mover(), mover());
    for land in lands(30) {
        for (id, listed) in expand(&mut *lister, &land) {
            let played = player.play(&land, id);
            let glimpsed = glimpse(&mut *player, &played);
            assert_eq!(glimpsed, listed, "{id:?} of {}", text(&land.into()));
        }
    }
}

#[test]
fn fingerprints_are_equal_exactly_when_keys_are() {
    let mut mover = mover();
    let (mut by_land, mut by_print) = (HashMap::new(), HashMap::new());
    for parent in lands(31) {
        for (id, listed) in expand(&mut *mover, &parent) {
            for (land, (print, _)) in mover.play(&parent, id).into_iter().zip(listed) {
                assert_eq!(*by_land.entry(land.clone()).or_insert(print), print);
                assert_eq!(*by_print.entry(print).or_insert(land.clone()), land);
            }
        }
    }
    assert!(by_land.len() > 5_000);
}

#[test]
fn children_depend_on_neither_memory_nor_history() {
    let mut used = [0, 20_000, 16 << 20].map(|memory| GAME.rules().mover(memory));
    for land in lands(32) {
        let mut fresh = mover();
        let expected = expand(&mut *fresh, &land);
        let (last, _) = expected[expected.len() - 1];
        for mover in &mut used {
            assert_eq!(mover.play(&land, last), fresh.play(&land, last));
            let is_same = expand(&mut **mover, &land) == expected;
            assert!(is_same, "{}", text(&land.into()));
        }
    }
}

#[test]
fn lives_are_counted_right_and_every_move_lowers_them() {
    let mut mover = mover();
    for land in lands(33) {
        let (_, lives) = glimpse(&mut *mover, std::slice::from_ref(&land))[0];
        assert_eq!(lives as usize, plain(&land.clone().into()).lives());
        for (_, child) in expand(&mut *mover, &land) {
            assert!(child.iter().map(|(_, lives)| lives).sum::<u32>() < lives);
        }
    }
}

#[test]
fn stopping_early_gives_the_first_children() {
    let (mut mover, land) = (mover(), land("0*6.1a1a.12AB|0*3.AB"));
    let first = expand_until(&mut *mover, &land, 10);
    let all = expand(&mut *mover, &land);
    assert!((10..all.len()).contains(&first.len()));
    assert!(all.starts_with(&first));
}
