//! Tries, and the cost network that learns from them.

use std::sync::LazyLock;

use fastrand::Rng;
use sprouts_games::{Node, Outcome, Play, Split};
use sprouts_solver::{Climb, CostLessons, Guide, Roots, Try, practise_costs};

use crate::support::*;

fn roots(least: u32, most: u32) -> Roots {
    Roots {
        starts: least..=most,
        lands: Vec::new(),
        avoided: Vec::new(),
    }
}

fn fit(from: &Guide, tries: &[Try], seed: u64, draws: usize) -> Guide {
    let mut lessons = CostLessons::new(GAME);
    tries.iter().for_each(|tried| lessons.add(tried));
    lessons.fit(from, seed, draws, &NEVER).unwrap().guide
}

static TRIES: LazyLock<Vec<Try>> =
    LazyLock::new(|| practise_costs(GAME, &Guide::built_in(), &roots(14, 20), 1, 300_000, &NEVER));

#[test]
fn tries_end_in_all_three_ways_and_tell_the_truth() {
    for ending in [Some(Outcome::Win), Some(Outcome::Loss), None] {
        assert!(TRIES.iter().any(|tried| tried.outcome == ending));
    }
    let mut checker = searcher();
    for tried in TRIES.iter().filter(|tried| tried.outcome.is_some()) {
        let couple = Node::Couple(tried.land.clone().into(), tried.heap);
        assert_eq!(tried.outcome, Some(outcome(&mut checker, &couple)));
    }
}

#[test]
fn a_try_counts_the_children_of_all_its_visits() {
    let (mut searcher, start) = (searcher(), land("27"));
    assert!(searcher.take_tries().is_empty());
    let node = Node::plain(start.clone().into(), Play::Normal);
    let visits = [(); 2].map(|()| searcher.search(&node, 5_000, &NEVER).unwrap().children);
    let tries = searcher.take_tries();
    let tried = tries.iter().find(|tried| tried.land == start).unwrap();
    assert_eq!(tried.children, visits[0] + visits[1]);
    assert_eq!(tried.outcome, None);

    let later = searcher.search(&node, 5_000, &NEVER).unwrap().children;
    let tries = searcher.take_tries();
    let tried = tries.iter().find(|tried| tried.land == start).unwrap();
    assert_eq!(tried.children, visits[0] + visits[1] + later);
}

#[test]
fn the_rivals_of_a_winning_move_are_its_open_siblings() {
    let (mut searcher, start) = (searcher(), position("21"));
    searcher.take_tries();
    let report = searcher.search(&Node::plain(start, Play::Normal), u64::MAX, &NEVER);
    let whole_cost = report.unwrap().children;
    let mut rivals = searcher.take_tries();
    rivals.retain(|tried| tried.is_rival);
    assert!(!rivals.is_empty());
    for rival in &rivals {
        assert_eq!(rival.outcome, None);
        assert!((1..=whole_cost).contains(&rival.children), "{rival:?}");
    }
}

#[test]
fn a_climb_goes_on_where_it_stopped_and_then_begins_again() {
    let guide = Guide::built_in();
    let mut climb = Climb::new(GAME, GAME.rules().targets("14..16").unwrap());
    let mut climb_once = |stretch| {
        let (mut solved, mut stretches) = (Vec::new(), 0);
        while solved.len() < 3 {
            solved.extend(climb.go_on(&guide, stretch, &NEVER).unwrap().1);
            stretches += 1;
        }
        (solved, stretches)
    };
    let (solved, stretches) = climb_once(10_000);
    let answers: Vec<_> = solved.iter().map(|it| (&*it.target, it.outcome)).collect();
    let (win, loss) = (Outcome::Win, Outcome::Loss);
    assert_eq!(answers, [("14", loss), ("15", win), ("16", win)]);
    let children: u64 = solved.iter().map(|it| it.children).sum();
    assert!(stretches > 1 && children >= (stretches - 1) * 10_000);
    assert_eq!(climb_once(10_000), (solved, stretches));
}

#[test]
fn no_search_begins_at_an_avoided_position() {
    let mut roots = Roots {
        lands: vec![land("12"), land("0*11.AB|AB")],
        ..roots(2, 2)
    };
    let tries = |roots: &Roots| practise_costs(GAME, &Guide::built_in(), roots, 2, 50_000, &NEVER);
    let has_start = |roots: &Roots| tries(roots).iter().any(|tried| tried.land == land("12"));
    assert!(has_start(&roots));
    roots.avoided.push(position("12"));
    assert!(!has_start(&roots));
    roots.avoided.push(position("0*11.AB|AB"));
    assert!(tries(&roots).is_empty());
}

#[test]
fn a_move_that_stayed_open_or_had_a_costly_winner_beside_it_is_no_longer_tried_first() {
    let favourite = |guide: &Guide| {
        let mut searcher = solver_with(|it| it.guide = guide.clone()).searcher();
        let start = Node::plain(position("0*20.1a1a"), Play::Normal);
        let Ok(Split::Moves(moves)) = searcher.split(&start) else {
            panic!("a land splits into its moves");
        };
        let by_loss = moves.into_iter();
        let best = by_loss.min_by(|a, b| a.estimate.loss().total_cmp(&b.estimate.loss()));
        best.unwrap().node
    };
    let first = favourite(&Guide::built_in());
    let Node::Couple(lands, heap) = &first else {
        panic!("a move in normal play leads to a couple");
    };
    for is_rival in [false, true] {
        let failures = lands.lands().iter().map(|land| Try {
            land: land.clone(),
            heap: *heap,
            children: 1 << 30,
            outcome: None,
            is_rival,
        });
        let tries: Vec<Try> = TRIES.iter().cloned().chain(failures).collect();
        let taught = fit(&Guide::built_in(), &tries, 1, 40_000);
        assert_ne!(favourite(&taught), first, "as a rival: {is_rival}");
    }
}

#[test]
fn a_fit_depends_on_its_seed_alone_and_leaves_the_other_networks() {
    let from = Guide::built_in().without_costs();
    let [first, again, other] = [1, 1, 2].map(|seed| fit(&from, &TRIES, seed, 1_000));
    assert!(first.to_bytes() == again.to_bytes());
    assert!(first.to_bytes() != other.to_bytes());
    assert!(first.without_costs().to_bytes() == from.to_bytes());
}

#[test]
fn no_cost_weights_change_an_answer() {
    let plain = Guide::built_in().without_costs();
    let first_float = plain.to_bytes().len() + "costs".len();
    let mut rng = Rng::with_seed(55);
    for reach in [0.0, 0.25, 2.0, 1e6, f32::INFINITY, f32::NAN] {
        let mut file = Guide::built_in().to_bytes();
        // These all lie in the first layer, which every output depends on.
        for word in file[first_float..][..32_000].as_chunks_mut().0 {
            *word = ((rng.f32() - 0.5) * reach).to_le_bytes();
        }
        let guide = Guide::from_bytes(&file).unwrap();
        let mut searcher = solver_with(|it| it.guide = guide).searcher();
        for row in rows(include_str!("../../../testdata/starts.tsv")).take(8) {
            let found = outcome(&mut searcher, &Node::plain(position(row[0]), Play::Normal));
            assert_eq!(found.to_string(), row[1], "within {reach}: {row:?}");
        }
    }
}

#[test]
fn a_file_cut_in_its_cost_network_is_refused() {
    let file = Guide::built_in().to_bytes();
    let plain_bytes = Guide::built_in().without_costs().to_bytes().len();
    assert!(Guide::from_bytes(&file[..plain_bytes]).is_ok());
    for length in [plain_bytes + 1, plain_bytes + 100, file.len() - 1] {
        assert!(Guide::from_bytes(&file[..length]).is_err(), "{length}");
    }
}
