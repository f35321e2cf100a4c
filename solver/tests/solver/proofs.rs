use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use sprouts_checker::Verdict;
use sprouts_games::{
    CostedFact, Fact, Nimber, Node, Outcome, Play, Position, ProofNumbers, Query, Subject,
};
use sprouts_solver::{
    Backing, Claim, Claims, ProofError, ProofProgress, Settings, Solver, write_proof,
};

use crate::support::*;

/// A real solver, whose published facts are the store.
struct Cluster {
    play: Play,
    solver: Solver,
    facts: Mutex<Vec<CostedFact>>,
    jobs: Mutex<Vec<Query>>,
}

impl Cluster {
    fn new(play: Play) -> Self {
        Self {
            play,
            solver: solver_with(|_| ()),
            facts: Mutex::default(),
            jobs: Mutex::default(),
        }
    }

    fn solve(&self, position: &Position) -> Result<Claim, String> {
        let root = Node::Root(position.clone(), self.play);
        let report = solve(&mut self.solver.searcher(), &root);
        self.facts.lock().unwrap().extend(self.solver.take_facts());
        Ok(Claim {
            position: position.clone(),
            outcome: report.estimate.outcome().unwrap(),
            nimber: None,
            winning_move: report.winning_move,
        })
    }

    fn claims(&self, answers: Vec<Claim>) -> Claims {
        Claims {
            game: GAME,
            play: self.play,
            answers,
        }
    }

    fn write(&self, answers: Vec<Claim>, settings: &Settings) -> Result<Vec<u8>, ProofError> {
        let (claims, progress) = (self.claims(answers), ProofProgress::default());
        let mut text = Vec::new();
        write_proof(&claims, settings, self, &progress, &NEVER, &mut text).map(|_| text)
    }

    fn prove(&self, answers: Vec<Claim>) -> Verdict {
        verify(&self.write(answers, &Settings::default()).unwrap()).unwrap()
    }
}

impl Backing for Cluster {
    fn look_up(&self, subjects: &[Subject]) -> Result<Vec<CostedFact>, String> {
        let subjects: std::collections::HashSet<_> = subjects.iter().collect();
        let facts = self.facts.lock().unwrap();
        let found = facts
            .iter()
            .filter(|it| subjects.contains(&it.fact.subject()));
        Ok(found.cloned().collect())
    }

    fn search(&self, query: &Query, trees: &[Fact]) -> Result<Option<ProofNumbers>, String> {
        (trees.iter()).for_each(|tree| self.solver.learn(tree, 0).unwrap());
        let budget = query.budget.unwrap_or(u64::MAX);
        let report = self.solver.searcher().search(&query.node, budget, &NEVER);
        self.facts.lock().unwrap().extend(self.solver.take_facts());
        self.jobs.lock().unwrap().push(query.clone());
        Ok(Some(report.unwrap().estimate))
    }
}

fn verify(text: &[u8]) -> Result<Verdict, sprouts_checker::Refusal> {
    sprouts_checker::verify(text, &sprouts_checker::Settings::default(), |_| ())
}

fn lost(text: &str) -> Claim {
    Claim {
        position: position(text),
        outcome: Outcome::Loss,
        nimber: None,
        winning_move: None,
    }
}

#[test]
fn the_checker_accepts_the_reference_values() {
    let table = include_str!("../../../testdata/values.tsv");
    let rows: Vec<_> = rows(table).collect();
    for play in [Play::Normal, Play::Misere] {
        let cluster = Cluster::new(play);
        let mut searcher = searcher();
        let claims = rows.iter().map(|row| {
            let report = solve(&mut searcher, &Node::Root(position(row[0]), play));
            Claim {
                position: position(row[0]),
                outcome: report.estimate.outcome().unwrap(),
                nimber: (play == Play::Normal).then(|| Nimber(row[1].parse().unwrap())),
                winning_move: report.winning_move,
            }
        });
        let settings = Settings {
            threads: 2,
            ..Settings::default()
        };
        let verdict = verify(&cluster.write(claims.collect(), &settings).unwrap()).unwrap();
        assert_eq!(verdict.answers.len(), rows.len());
        for (answer, row) in verdict.answers.iter().zip(&rows) {
            assert_eq!(position(&answer.position), position(row[0]));
            match play {
                Play::Normal => assert_eq!(answer.nimber.unwrap().to_string(), row[1]),
                Play::Misere => assert_eq!(answer.is_win, row[2] == "win", "{row:?}"),
            }
        }
    }
}

#[test]
fn proofs_have_at_most_twice_the_lost_positions_of_glops() {
    for (spots, glops) in [("11", 113), ("17", 329), ("23", 1_058)] {
        let cluster = Cluster::new(Play::Normal);
        let verdict = cluster.prove(vec![cluster.solve(&position(spots)).unwrap()]);
        assert!(verdict.lost_positions <= 2 * glops, "{spots}: {verdict:?}");
    }
}

#[test]
fn no_line_of_a_proof_can_be_left_out() {
    for (play, spots) in [(Play::Normal, "6"), (Play::Misere, "4")] {
        let cluster = Cluster::new(play);
        let claims = vec![cluster.solve(&position(spots)).unwrap()];
        let text = cluster.write(claims, &Settings::default()).unwrap();
        let lines = std::str::from_utf8(&text).unwrap().lines();
        let lines = Vec::from_iter(lines.filter(|it| !it.starts_with('#')));
        assert!(lines.len() > 50 && verify(&text).is_ok());
        for place in 0..lines.len() {
            let shorter = [&lines[..place], &lines[place + 1..]].concat().join("\n");
            assert!(verify(shorter.as_bytes()).is_err(), "{}", lines[place]);
        }
    }
}

#[test]
fn one_thread_writes_the_same_proof_every_time() {
    let write = || Cluster::new(Play::Normal).write(vec![lost("12")], &Settings::default());
    assert_eq!(write().unwrap(), write().unwrap());
}

#[test]
fn costly_steps_go_to_the_workers() {
    let impatient = Settings {
        ask_cost: 5,
        ..Settings::default()
    };
    // Nothing is stored, as when an import gives the answer alone.
    for (play, target) in [(Play::Normal, "15"), (Play::Misere, "0*10+0*2")] {
        let claim = Cluster::new(play).solve(&position(target)).unwrap();
        let cluster = Cluster::new(play);
        verify(&cluster.write(vec![claim], &impatient).unwrap()).unwrap();
        let jobs = cluster.jobs.lock().unwrap();
        let is_no_position =
            |job: &Query| job.node != Node::plain(job.node.position().clone(), play);
        assert!(jobs.iter().any(is_no_position), "{jobs:?}");
        assert!(jobs.iter().any(|job| job.budget.is_some()), "{jobs:?}");
    }
}

#[test]
#[expect(deprecated)]
fn the_position_like_a_heap_has_its_nimber() {
    let mut searcher = searcher();
    for heap in (0..8).map(Nimber) {
        assert_eq!(
            nimber(&mut searcher, &GAME.rules().like_heap(heap).unwrap()),
            heap
        );
    }
    assert_eq!(GAME.rules().like_heap(Nimber(8)), None);
}

#[test]
fn a_false_claim_gets_no_proof() {
    let wrong_nimber = Claim {
        outcome: Outcome::Win,
        nimber: Some(Nimber(2)),
        ..lost("5")
    };
    let wrong_move = |result| Claim {
        outcome: Outcome::Win,
        winning_move: Some(position(result)),
        ..lost("3")
    };
    for (play, claim) in [
        (Play::Normal, lost("5")),
        (Play::Normal, wrong_nimber),
        (Play::Normal, wrong_move("0*2.AB|AB")),
        (Play::Normal, wrong_move("0*2")),
        (Play::Misere, lost("1")),
        (Play::Misere, lost("6")),
    ] {
        let written = Cluster::new(play).write(vec![claim.clone()], &Settings::default());
        assert!(matches!(written, Err(ProofError::Refuted(_))), "{claim:?}");
    }
}

#[test]
fn a_wrong_fact_never_gets_into_a_proof() {
    let cluster = Cluster::new(Play::Normal);
    let fact = Fact::Nimber(land("11"), Nimber::ZERO);
    cluster
        .facts
        .lock()
        .unwrap()
        .push(CostedFact { fact, cost: 1 });
    let written = cluster.write(vec![lost("11")], &Settings::default());
    assert!(matches!(written, Err(ProofError::Refuted(_))));
}

#[test]
fn writing_keeps_to_its_memory_and_stops_when_told() {
    let cluster = Cluster::new(Play::Normal);
    let settings = Settings {
        memory: 600_000,
        ..Settings::default()
    };
    let written = cluster.write(vec![lost("14")], &settings);
    assert!(matches!(written, Err(ProofError::OutOfMemory)));

    let (claims, stop) = (cluster.claims(vec![lost("60")]), AtomicBool::new(true));
    let (settings, progress) = (Settings::default(), ProofProgress::default());
    let written = write_proof(
        &claims,
        &settings,
        &cluster,
        &progress,
        &stop,
        &mut Vec::new(),
    );
    assert!(matches!(written, Err(ProofError::Stopped)));
}
