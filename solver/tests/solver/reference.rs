use sprouts_games::{Node, Play};
use sprouts_solver::{CensusError, Settings, census};

use crate::support::*;

fn check_values(table: &str, count: usize) {
    let mut searcher = searcher();
    assert_eq!(rows(table).count(), count);
    for row in rows(table) {
        let position = position(row[0]);
        assert_eq!(
            nimber(&mut searcher, &position).0.to_string(),
            row[1],
            "{row:?}"
        );
        if row[2] != "-" {
            let misere = outcome(&mut searcher, &Node::plain(position, Play::Misere));
            assert_eq!(misere.to_string(), row[2], "{row:?}");
        }
    }
}

#[test]
fn small_positions_have_their_values() {
    check_values(include_str!("../../../testdata/values.tsv"), 1203);
}

#[test]
fn larger_positions_have_their_values() {
    check_values(include_str!("../../../testdata/nimbers.tsv"), 150);
}

#[test]
fn starts_have_their_published_outcomes() {
    for (play, column, count) in [(Play::Normal, 1, 14), (Play::Misere, 2, 14)] {
        let mut searcher = searcher();
        for row in rows(include_str!("../../../testdata/starts.tsv")).take(count) {
            let found = outcome(&mut searcher, &Node::plain(position(row[0]), play));
            assert_eq!(found.to_string(), row[column], "{play} {row:?}");
        }
    }
}

#[test]
fn benchmark_positions_have_their_outcomes() {
    let mut searcher = searcher();
    for row in rows(include_str!("../../../testdata/bench.tsv")) {
        let found = outcome(&mut searcher, &Node::plain(position(row[0]), Play::Normal));
        assert_eq!(found.to_string(), row[1], "{row:?}");
    }
}

fn two_threads(memory: usize) -> Settings {
    Settings {
        memory,
        threads: 2,
        ..Settings::default()
    }
}

#[test]
fn the_census_counts_the_known_trees() {
    for row in rows(include_str!("../../../testdata/census.tsv")) {
        let found = census(GAME, &position(row[0]), &two_threads(1 << 30), &NEVER).unwrap();
        assert_eq!(
            [found.trees, found.reduced_trees].map(|n| n.to_string()),
            row[1..]
        );
    }
}

#[test]
fn a_census_that_does_not_fit_says_so() {
    assert_eq!(
        census(GAME, &position("9"), &two_threads(1 << 20), &NEVER),
        Err(CensusError::OutOfMemory)
    );
}

#[test]
fn a_region_with_four_lives_keeps_its_boundaries_apart() {
    let mut searcher = searcher();
    assert_eq!(nimber(&mut searcher, &position("2.2.A.B|2A|2B")).0, 1);
    assert_eq!(nimber(&mut searcher, &position("2.2.AB|2A|2B")).0, 2);
}
