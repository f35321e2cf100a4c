//! Answers agree with plain minimax, however the search is set up, shared or cut short.

use std::thread;

use fastrand::Rng;
use sprouts_games::{Nimber, Node, Outcome, Play};
use sprouts_solver::{STACK_SIZE, Searcher};

use crate::minimax::Minimax;
use crate::samples::{nodes, positions, scrambled};
use crate::support::*;

fn with_answers(nodes: Vec<Node>) -> Vec<(Node, Outcome)> {
    let mut minimax = Minimax::new();
    let answered = nodes
        .into_iter()
        .map(|node| (node.clone(), minimax.outcome(&node)));
    answered.collect()
}

fn assert_answers(searcher: &mut Searcher, cases: &[(Node, Outcome)], setting: &str) {
    for (node, expected) in cases {
        let found = searcher
            .search(node, 10_000_000, &NEVER)
            .unwrap()
            .estimate
            .outcome();
        assert_eq!(found, Some(*expected), "{}, {setting}", show(node));
    }
}

/// Starts too large for minimax, with their published outcomes.
fn starts(normal: usize, misere: usize) -> Vec<(Node, Outcome)> {
    let mut cases = Vec::new();
    for (play, column, count) in [(Play::Normal, 1, normal), (Play::Misere, 2, misere)] {
        for row in rows(include_str!("../../../testdata/starts.tsv")).take(count) {
            let node = Node::plain(position(row[0]), play);
            cases.push((node, Outcome::loss_if(row[column] == "loss")));
        }
    }
    cases
}

#[test]
fn nimbers_are_the_mex() {
    let (mut minimax, mut warm) = (Minimax::new(), searcher());
    for position in positions(1, 160, 12) {
        let (expected, text) = (minimax.nimber(&position), GAME.rules().text(&position));
        let mut cold = solver_with(|it| it.memory = 1 << 20).searcher();
        assert_eq!(nimber(&mut cold, &position), expected, "{text}");
        assert_eq!(nimber(&mut warm, &position), expected, "{text}");
        for land in position.lands() {
            nimber(&mut warm, &land.clone().into());
        }
        assert_eq!(warm.known_nimber(&position), Some(expected), "{text}");
    }
}

#[test]
fn answers_do_not_depend_on_which_lands_become_trees() {
    let cases = with_answers(nodes(2, 120, 12));
    for lives in [0, 2, 5, 8, 12] {
        let mut searcher = solver_with(|it| it.tree_lives = lives).searcher();
        assert_answers(&mut searcher, &cases, &format!("tree_lives {lives}"));
    }
}

#[test]
fn scrambling_a_spelling_keeps_its_value() {
    let mut rng = Rng::with_seed(3);
    let [mut first, mut second] = [searcher(), searcher()];
    for original in positions(3, 80, 14) {
        let typed = scrambled(&GAME.rules().text(&original), &mut rng);
        let values = |searcher: &mut Searcher, position| {
            let nimber = nimber(searcher, &position);
            (
                nimber,
                outcome(searcher, &Node::plain(position, Play::Misere)),
            )
        };
        let respelled = values(&mut second, position(&typed));
        assert_eq!(respelled, values(&mut first, original), "{typed}");
    }
}

#[test]
fn answers_do_not_depend_on_memory() {
    let small = with_answers(nodes(4, 60, 11));
    for memory in [8 << 10, 16 << 10, 64 << 10] {
        let mut searcher = solver_with(|it| it.memory = memory).searcher();
        assert_answers(&mut searcher, &small, &format!("{memory} bytes"));
    }
    let mut searcher = solver_with(|it| it.memory = 512 << 10).searcher();
    assert_answers(&mut searcher, &starts(9, 7), "512 KiB");
}

#[test]
fn a_table_too_small_to_finish_with_is_never_wrong() {
    let cases = with_answers(nodes(8, 25, 9));
    for memory in [0, 2 << 10] {
        let mut searcher = solver_with(|it| it.memory = memory).searcher();
        let mut proved = 0;
        for (node, expected) in &cases {
            if let Some(found) = searcher
                .search(node, 500, &NEVER)
                .unwrap()
                .estimate
                .outcome()
            {
                assert_eq!(found, *expected, "{}, {memory} bytes", show(node));
                proved += 1;
            }
        }
        assert!(proved > cases.len() / 3);
    }
}

#[test]
fn answers_do_not_depend_on_threads() {
    let cases = [starts(10, 8), with_answers(nodes(5, 60, 11))].concat();
    for memory in [1 << 20, 64 << 20] {
        let solver = solver_with(|it| (it.memory, it.threads) = (memory, 3));
        thread::scope(|scope| {
            for _ in 0..3 {
                let work = || assert_answers(&mut solver.searcher(), &cases, "three threads");
                let builder = thread::Builder::new().stack_size(STACK_SIZE);
                builder.spawn_scoped(scope, work).unwrap();
            }
        });
    }
}

fn assert_answers_in_slices(play: Play, budget: u64) {
    let cases = [with_answers(nodes(6, 40, 11)), starts(8, 6)].concat();
    let mut searcher = searcher();
    for (node, expected) in cases.iter().filter(|(node, _)| node.play() == play) {
        let mut slices = (0..50_000).map(|_| searcher.search(node, budget, &NEVER).unwrap());
        let found = slices.find_map(|report| report.estimate.outcome());
        assert_eq!(found, Some(*expected), "{}, budget {budget}", show(node));
    }
}

#[test]
fn answers_do_not_depend_on_how_the_search_is_cut() {
    assert_answers_in_slices(Play::Normal, 1);
    assert_answers_in_slices(Play::Normal, 30);
    assert_answers_in_slices(Play::Misere, 1_000);
}

#[test]
fn a_misere_search_gets_on_however_small_its_budget() {
    assert_answers_in_slices(Play::Misere, 1);
    assert_answers_in_slices(Play::Misere, 30);
}

#[test]
fn one_thread_does_the_same_work_every_time() {
    let run = || {
        let solver = solver_with(|it| it.memory = 4 << 20);
        let mut searcher = solver.searcher();
        let reports = starts(10, 7)
            .into_iter()
            .map(|(node, _)| solve(&mut searcher, &node));
        let reports: Vec<_> = reports.collect();
        assert_eq!(
            solver.children(),
            reports.iter().map(|it| it.children).sum::<u64>()
        );
        assert!(solver.children() > 0);
        (reports, solver.take_facts())
    };
    assert!(run() == run());
}

#[test]
fn large_heaps_are_not_mistaken_for_small_ones() {
    let (mut minimax, mut searcher) = (Minimax::new(), searcher());
    for position in positions(7, 24, 9) {
        let nimber = minimax.nimber(&position);
        for offset in [23, 24, 25, 32, 48, 64, 256, 0, 24] {
            let node = Node::Couple(position.clone(), Nimber(nimber.0 + offset));
            let expected = Outcome::loss_if(offset == 0);
            assert_eq!(outcome(&mut searcher, &node), expected, "{}", show(&node));
        }
    }
}
