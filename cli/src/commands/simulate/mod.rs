//! `simulate`: the same jobs on clusters of several sizes, in virtual time.

mod args;
mod row;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytesize::ByteSize;
use sprouts_games::{GameId, Goal, Play, Question, Target};
use sprouts_simulator::{Cluster, Scenario};
use sprouts_solver::Guide;
use sprouts_storage::{JobId, StoreError};

use crate::answer::{outcome_of, rounded};
use crate::failure::Failure;
use crate::memory::{self, PER_THREAD, to_usize};
use crate::settings::Settings;
use crate::stop::Stop;
use crate::{games, targets};
use row::{AnswerLine, Row};
use sprouts::text;

pub(crate) use args::Simulate;

/// The coordinator gets one of this many parts of the memory, and the workers the rest.
const MEMORY_PARTS: u64 = 8;
const MOST_JOBS: usize = 1_000;
/// Faults that come faster than a cluster recovers would else keep it from ever finishing.
const MOST_FAULTS: u64 = 200;
/// The real times of a child, with its share of the search.
const NORMAL_CHILD: Duration = Duration::from_nanos(3_500);
const MISERE_CHILD: Duration = Duration::from_nanos(1_500);

pub(super) async fn run(mut simulate: Simulate, settings: &Settings) -> Result<(), Failure> {
    let stop = Stop::listen(settings.timeout())?;
    let (game, output) = (settings.game(), settings.output());
    games::check_nimber(game, simulate.questions.nimber)?;
    let typed = std::mem::take(&mut simulate.questions.targets.typed);
    let file = simulate.questions.targets.file.take();
    let trial = Arc::new(Trial {
        game,
        targets: targets::read(game, typed, file, &stop).await?,
        guide: settings.load_guide()?,
        memory: memory::total(settings),
        simulate,
    });
    trial.check()?;

    output.heading(row::HEADING)?;
    let mut alone = None;
    for &cores in &trial.simulate.cores {
        let trial = trial.clone();
        let run = move |stopped: &_| trial.run(cores, stopped).map_err(Failure::failed);
        let (mut row, time) = stop.thread(run).await?;
        let is_cut_short = row.answers.iter().any(|it| it.outcome == "unknown");
        if cores == 1 {
            alone = Some(time);
        }
        row.speed_up = (alone.filter(|_| !is_cut_short)).map(|alone| ratio(alone, time));
        output.print(&row)?;
        if is_cut_short && stop.flag.load(Ordering::Relaxed) {
            return Err(stop.requested().await.into());
        }
        for answer in &row.answers {
            if let Some(failure) = &answer.failure {
                let target = text::shortened(&answer.target);
                return Err(Failure::failed(format!("{target} failed: {failure}")));
            }
        }
    }
    Ok(())
}

/// What all sizes of cluster have in common.
struct Trial {
    simulate: Simulate,
    game: GameId,
    targets: Vec<Target>,
    guide: Guide,
    memory: u64,
}

impl Trial {
    fn check(&self) -> Result<(), Failure> {
        if self.targets.len() > MOST_JOBS {
            return Err(Failure::bad_input(format!(
                "a simulation takes at most {MOST_JOBS} targets"
            )));
        }
        let room = to_usize(self.workers_memory() / PER_THREAD);
        match self.simulate.cores.iter().find(|&&cores| cores > room) {
            Some(cores) => Err(Failure::bad_input(format!(
                "{} of memory is enough for {room} cores, not {cores}; \
                 raise --memory or lower --cores",
                ByteSize(self.memory).display().si()
            ))),
            None => Ok(()),
        }
    }

    fn workers_memory(&self) -> u64 {
        self.memory - self.memory / MEMORY_PARTS
    }

    fn scenario(&self) -> Scenario {
        let half = to_usize(self.memory / MEMORY_PARTS / 2);
        Scenario {
            seed: self.simulate.seed,
            latency: self.simulate.latency,
            fault_every: self.simulate.faults,
            coordinator: sprouts_coordinator::Settings {
                memory: half,
                guide: Some(self.guide.clone()),
                ..Default::default()
            },
            store_memory: half,
            child_time: match self.simulate.questions.misere {
                true => MISERE_CHILD,
                false => NORMAL_CHILD,
            },
        }
    }

    /// The last has the threads that are left over.
    fn workers(&self, cores: usize) -> impl Iterator<Item = sprouts_worker::Settings> {
        let firsts = (0..cores).step_by(self.simulate.threads);
        firsts.zip(1..).map(move |(first, number)| {
            let threads = self.simulate.threads.min(cores - first);
            sprouts_worker::Settings {
                name: format!("worker-{number}"),
                largest_team: self.simulate.team,
                exit_when_idle: None,
                solver: sprouts_solver::Settings {
                    memory: to_usize(self.workers_memory()) / cores * threads,
                    threads,
                    ..sprouts_solver::Settings::with_guide(self.guide.clone())
                },
            }
        })
    }

    fn question(&self, target: &Target) -> Question {
        let questions = &self.simulate.questions;
        Question {
            game: self.game,
            position: target.position.clone(),
            goal: match (questions.misere, questions.nimber) {
                (true, _) => Goal::Outcome(Play::Misere),
                (false, true) => Goal::Nimber,
                (false, false) => Goal::Outcome(Play::Normal),
            },
        }
    }

    fn run(&self, cores: usize, stopped: &AtomicBool) -> Result<(Row, Duration), StoreError> {
        let scenario = self.scenario();
        let child_time = scenario.child_time;
        let mut cluster = Cluster::new(scenario)?;
        self.workers(cores)
            .for_each(|worker| cluster.add_worker(worker));
        let submit = |target| cluster.submit(self.question(target));
        let jobs: Vec<_> = self.targets.iter().map(submit).collect::<Result<_, _>>()?;
        while !cluster.is_idle() && !stopped.load(Ordering::Relaxed) {
            cluster.step()?;
            if cluster.summary().faults == MOST_FAULTS {
                cluster.calm();
            }
        }

        let (time, summary) = (cluster.now(), cluster.summary());
        let searching = child_time.mul_f64(summary.children as f64 / cores as f64);
        let answer = |(target, job)| answer(&cluster, target, job);
        let answers = self.targets.iter().zip(jobs).map(answer);
        let row = Row {
            cores,
            workers: self.workers(cores).count(),
            seed: self.simulate.seed,
            virtual_seconds: rounded(time.as_secs_f64()),
            speed_up: None,
            children: summary.children,
            tasks: summary.tasks,
            cores_busy: ratio(searching, time),
            coordinator_busy: ratio(summary.engine_time, time),
            faults: summary.faults,
            answers: answers.collect::<Result<_, _>>()?,
        };
        Ok((row, time))
    }
}

fn answer(
    cluster: &Cluster,
    target: &Target,
    job: Option<JobId>,
) -> Result<AnswerLine, StoreError> {
    let job = job.map(|id| cluster.job(id)).transpose()?;
    let job = job.flatten().unwrap_or_default();
    Ok(AnswerLine {
        target: target.typed.clone(),
        outcome: outcome_of(&job).unwrap_or("unknown"),
        nimber: job.nimber,
        winning_move: job.winning_move,
        drawing_move: job.drawing_move,
        failure: Some(job.failure).filter(|failure| !failure.is_empty()),
    })
}

/// A job that the rules alone answer takes no time.
fn ratio(part: Duration, whole: Duration) -> f64 {
    rounded(part.div_duration_f64(whole.max(Duration::from_nanos(1))))
}
