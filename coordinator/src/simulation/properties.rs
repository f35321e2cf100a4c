//! Answers do not depend on the cluster, its budgets or its faults.

use std::time::Duration;

use fastrand::Rng;
use sprouts_games::{GameId, Outcome, Play};
use sprouts_proto::v1;
use sprouts_storage::Goal;

use super::Cluster;
use crate::Settings;
use crate::scheduler::Budgets;

const SEEDS: u64 = 24;
const JOBS: usize = 8;
const FAULTS: usize = 8;
/// Far more virtual time than any run needs.
const GIVE_UP: Duration = Duration::from_secs(120);

struct Row {
    position: &'static str,
    nimber: u32,
    misere: Option<Outcome>,
}

/// The reference positions with the longest texts, which have the most lands and lives.
fn rows() -> Vec<Row> {
    let tables = [
        include_str!("../../../testdata/values.tsv"),
        include_str!("../../../testdata/nimbers.tsv"),
    ];
    let mut rows = Vec::new();
    for table in tables {
        let lines = table.lines().filter(|line| !line.starts_with('#'));
        let mut cells: Vec<Vec<&str>> = lines.map(|line| line.split('\t').collect()).collect();
        cells.sort_by_key(|cells| cells[0].len());
        rows.extend(cells.iter().rev().take(150).map(|cells| Row {
            position: cells[0],
            nimber: cells[1].parse().unwrap(),
            misere: (cells[2] != "-").then(|| Outcome::loss_if(cells[2] == "loss")),
        }));
    }
    rows
}

fn random_solver(random: &mut Rng) -> sprouts_solver::Settings {
    let usual = sprouts_solver::Settings::default();
    sprouts_solver::Settings {
        memory: 32 << 20,
        threads: random.usize(1..=3),
        publish_cost: random.choice([0, 300, u64::MAX]).unwrap(),
        ask_cost: random.choice([100, u64::MAX]).unwrap(),
        tree_lives: usual.tree_lives - random.u32(0..4),
        ..usual
    }
}

fn random_cluster(random: &mut Rng) -> Cluster {
    let settings = Settings {
        memory: random.choice([64 << 10, 1 << 20, 64 << 20]).unwrap(),
        checkpoint_every: Duration::ZERO,
        stream_bytes_per_second: random.choice([0, 10_000, 4 << 20]).unwrap(),
        ..Settings::default()
    };
    let least = random.choice([1, 50, 2_000]).unwrap();
    let budgets = Budgets {
        least,
        first_alone: least,
        most: 50_000,
    };
    let mut cluster = Cluster::new(settings, budgets);
    for _ in 0..random.usize(1..=3) {
        cluster.add_worker(random_solver(random));
    }
    cluster
}

fn cause_fault(cluster: &mut Cluster, random: &mut Rng) {
    let run = random.choice(cluster.runs()).unwrap();
    match random.u8(..4) {
        0 => cluster.cut_off(run),
        1 => {
            cluster.engine.tick(cluster.now).unwrap();
            cluster.crash_coordinator();
        }
        2 => {
            cluster.kill_worker(run);
            cluster.add_worker(random_solver(random));
        }
        _ => {
            cluster.tell(run, sprouts_worker::Event::Shutdown);
            cluster.add_worker(random_solver(random));
        }
    }
}

/// Solves random questions on a random cluster with faults, and checks every answer.
fn run(seed: u64) -> Vec<v1::Job> {
    let (mut random, rows) = (Rng::with_seed(seed), rows());
    let mut cluster = random_cluster(&mut random);
    let mut asked = Vec::new();
    for _ in 0..JOBS {
        let row = random.choice(&rows).unwrap();
        let (goal, expected) = match (random.u8(..3), row.misere) {
            (0, Some(outcome)) => (Goal::Outcome(Play::Misere), outcome),
            (1, _) => (Goal::Nimber, Outcome::loss_if(row.nimber == 0)),
            _ => (
                Goal::Outcome(Play::Normal),
                Outcome::loss_if(row.nimber == 0),
            ),
        };
        asked.push((cluster.submit(row.position, goal), row, expected));
    }
    let mut faults = 0;
    while !cluster.is_idle() {
        cluster.step();
        if faults < FAULTS && random.u32(..150) == 0 {
            faults += 1;
            cause_fault(&mut cluster, &mut random);
        }
        assert!(cluster.now < GIVE_UP, "seed {seed} is stuck");
    }
    let check = |&(id, row, expected): &(_, &Row, Outcome)| {
        let job = cluster.job(id);
        assert_eq!(
            Option::from(job.outcome()),
            Some(expected),
            "seed {seed}: {job:?}"
        );
        if job.wants_nimber || job.nimber.is_some() {
            assert_eq!(
                (job.nimber, job.play()),
                (Some(row.nimber), v1::Play::Normal),
                "seed {seed}"
            );
        }
        assert_eq!(
            job.winning_move.is_some(),
            expected == Outcome::Win,
            "seed {seed}: {job:?}"
        );
        if let Some(child) = &job.winning_move {
            assert_is_winning_move(&job.position, child, job.play().into());
        }
        job
    };
    asked.iter().map(check).collect()
}

fn assert_is_winning_move(position: &str, child: &str, play: Play) {
    let rules = GameId::Sprouts.rules();
    let moves = rules
        .mover(1 << 20)
        .positions_after(&rules.parse(position).unwrap())
        .unwrap();
    assert!(
        moves.contains(&rules.parse(child).unwrap()),
        "{child} is no move of {position}"
    );

    let mut alone = Cluster::new(Settings::default(), Budgets::default());
    alone.add_worker(sprouts_solver::Settings {
        memory: 32 << 20,
        threads: 1,
        ..Default::default()
    });
    let id = alone.submit(child, Goal::Outcome(play));
    while !alone.is_idle() {
        alone.step();
    }
    assert_eq!(
        alone.job(id).outcome(),
        v1::Outcome::Loss,
        "{position} to {child}"
    );
}

fn with_a_large_stack(test: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(sprouts_solver::STACK_SIZE);
    thread.spawn(test).unwrap().join().unwrap();
}

#[test]
fn answers_are_right_whatever_the_cluster_and_its_faults() {
    with_a_large_stack(|| (0..SEEDS).for_each(|seed| drop(run(seed))));
}

#[test]
fn one_seed_gives_one_run() {
    with_a_large_stack(|| assert_eq!(run(SEEDS), run(SEEDS)));
}

#[test]
fn one_position_keeps_every_worker_busy() {
    with_a_large_stack(|| {
        let mut cluster = Cluster::new(Settings::default(), Budgets::default());
        for _ in 0..4 {
            cluster.add_worker(sprouts_solver::Settings {
                memory: 64 << 20,
                threads: 1,
                ..Default::default()
            });
        }
        let id = cluster.submit("0*14", Goal::Outcome(Play::Normal));
        while !cluster.is_idle() {
            cluster.step();
        }
        assert_eq!(cluster.job(id).outcome(), v1::Outcome::Loss);
        for worker in cluster.engine.status(cluster.now).workers {
            assert!(worker.children > cluster.job(id).children / 8, "{worker:?}");
        }
    });
}
