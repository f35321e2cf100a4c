use sprouts_games::{
    Answer, Branch, Goal, Nimber, Node, Outcome, Position, ProofNumbers, Question, Split,
};
use sprouts_proto::{Finding, Report};
use sprouts_storage::{JobState, Work};

use super::*;

const GAME: GameId = GameId::Sprouts;
const NORMAL: Goal = Goal::Outcome(Play::Normal);

fn position(text: &str) -> Position {
    GAME.rules().parse(text).unwrap()
}

fn root(text: &str) -> Node {
    Node::Root(position(text), Play::Normal)
}

fn couple(text: &str, heap: u16) -> Node {
    Node::Couple(position(text), Nimber(heap))
}

/// A scheduler beside an empty store, and what it has asked for.
struct Bench {
    scheduler: Scheduler,
    now: Duration,
    tasks: VecDeque<(WorkerId, Task)>,
    recalls: Vec<(TaskId, bool)>,
    saved: Vec<Job>,
}

impl Bench {
    fn with_workers<const N: usize>() -> (Self, [WorkerId; N]) {
        let mut bench = Self {
            scheduler: Scheduler::new(&Settings::default(), 1),
            now: Duration::ZERO,
            tasks: VecDeque::new(),
            recalls: Vec::new(),
            saved: Vec::new(),
        };
        let workers = std::array::from_fn(|_| bench.join());
        (bench, workers)
    }

    fn settle(&mut self) {
        self.act();
        self.scheduler.dispatch(self.now);
        self.act();
    }

    fn act(&mut self) {
        while let Some(action) = self.scheduler.poll_action() {
            match action {
                Action::Lease { worker, task, .. } => self.tasks.push_back((worker, task)),
                Action::Recall { task, split, .. } => self.recalls.push((task, split)),
                Action::Consult(job, ..) => self.scheduler.advance(job, &[], self.now),
                Action::Dispute(game, node, _) => {
                    self.scheduler
                        .fail_all(game, node.play(), "conflict", self.now)
                }
                Action::Save(job) => self.saved.push(job),
                Action::LookUp(..)
                | Action::Store(..)
                | Action::Release(_)
                | Action::QueryEnded(_) => {}
                Action::Dismiss { reason, .. } => panic!("{reason}"),
            }
        }
    }

    fn join(&mut self) -> WorkerId {
        let hello = crate::one_slot_hello(self.scheduler.next_id());
        self.scheduler.join(hello, self.now)
    }

    fn open(&mut self, text: &str, goal: Goal, priority: i32) {
        let question = Question {
            game: GAME,
            position: position(text),
            goal,
        };
        let id = JobId(self.scheduler.next_id());
        self.scheduler.open(
            Job {
                id,
                question,
                priority,
                state: JobState::Queued,
                work: Work::default(),
            },
            None,
        );
    }

    /// The next task, which must be of `node`.
    #[track_caller]
    fn task(&mut self, node: Node) -> (WorkerId, Task) {
        self.settle();
        let (worker, task) = self.tasks.pop_front().expect("no task was leased");
        assert_eq!(task.node, node);
        (worker, task)
    }

    fn report(
        &mut self,
        (worker, task): (WorkerId, Task),
        estimate: ProofNumbers,
        split: Option<Split>,
    ) {
        let won_root =
            matches!(task.node, Node::Root(..)) && estimate.outcome() == Some(Outcome::Win);
        let winning_move = won_root.then(|| position("0*2"));
        let finding = Finding::Searched {
            estimate,
            winning_move,
            split,
            too_wide: false,
        };
        self.end((worker, task), finding);
    }

    fn end(&mut self, (worker, task): (WorkerId, Task), finding: Finding) {
        let report = Report {
            task: task.id,
            game: GAME,
            epoch: 1,
            node: task.node,
            children: task.budget.most,
            finding,
        };
        self.scheduler.report(worker, report, self.now);
    }

    #[track_caller]
    fn prove(&mut self, node: Node, outcome: Outcome) {
        let task = self.task(node);
        self.report(task, ProofNumbers::proved(outcome), None);
        self.settle();
    }

    /// Reports these moves, each with its numbers for a win and a loss.
    fn split(&mut self, task: (WorkerId, Task), moves: &[(&str, f32, f32)]) {
        let branch = |&(text, win, loss)| Branch {
            node: couple(text, 0),
            estimate: ProofNumbers::open(win, loss),
            loss_chance: None,
        };
        self.report(
            task,
            ProofNumbers::open(1.0, 1.0),
            Some(Split::Moves(moves.iter().map(branch).collect())),
        );
    }

    fn answer(&self) -> &Answer {
        match &self.saved.last().expect("no job ended").state {
            JobState::Solved(answer) => answer,
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn a_lone_slot_keeps_the_root_until_a_second_joins() {
    let (mut bench, _) = Bench::with_workers::<1>();
    bench.open("0*9", NORMAL, 0);
    let mut budgets = Vec::new();
    for _ in 0..8 {
        let task = bench.task(root("0*9"));
        budgets.push(task.1.budget.most);
        bench.split(task, &[("0*2", 1.0, 1.0), ("0*3", 1.0, 2.0)]);
    }
    assert!(budgets.is_sorted() && budgets[0] < budgets[7]);
    assert_eq!(budgets[7], Budgets::default().most);

    let task = bench.task(root("0*9"));
    bench.join();
    bench.settle();
    assert_eq!(bench.recalls, [(task.1.id, true)]);
    let warm = task.0;
    bench.split(task, &[("0*2", 1.0, 1.0), ("0*3", 1.0, 2.0)]);
    assert_eq!(bench.task(couple("0*2", 0)).0, warm);
    bench.task(couple("0*3", 0));
}

#[test]
fn jobs_go_by_priority_and_then_in_order() {
    let (mut bench, _) = Bench::with_workers::<1>();
    for (text, priority) in [("0*6", 0), ("0*2", 0), ("0*7", 1)] {
        bench.open(text, NORMAL, priority);
    }
    for text in ["0*7", "0*6", "0*2"] {
        bench.prove(root(text), Outcome::Loss);
    }
}

#[test]
fn a_long_job_makes_way_for_a_first_turn_and_for_a_higher_priority() {
    let (mut bench, _) = Bench::with_workers::<1>();
    let open = ProofNumbers::open(1.0, 1.0);
    bench.open("0*9", NORMAL, 0);
    let first = bench.task(root("0*9"));
    bench.report(first, open, None);
    for (text, priority) in [("0*8", 0), ("0*7", 1)] {
        let long = bench.task(root("0*9"));
        bench.open(text, NORMAL, priority);
        bench.settle();
        bench.scheduler.tick(bench.now);
        bench.settle();
        assert_eq!(std::mem::take(&mut bench.recalls), [(long.1.id, true)]);
        bench.report(long, open, None);
        let turn = bench.task(root(text));
        assert_eq!(
            turn.1.budget.most < Budgets::default().first_alone,
            priority == 0
        );
        bench.scheduler.tick(bench.now);
        bench.report(turn, open, None);
    }
    bench.task(root("0*7"));
    assert_eq!(bench.recalls, []);
}

#[test]
fn a_spare_slot_leaves_a_job_only_for_likelier_work_of_the_same_priority() {
    let (looks_lost, looks_won) = (("0*2", 1e3, 1.0), ("0*2", 1.0, 1e3));
    for (best, priority, second) in [
        (looks_lost, 0, root("0*10")),
        (looks_lost, -1, couple("0*3", 0)),
        (looks_won, 0, couple("0*3", 0)),
    ] {
        let (mut bench, _) = Bench::with_workers::<2>();
        bench.open("0*9", NORMAL, 0);
        let task = bench.task(root("0*9"));
        bench.split(task, &[best, ("0*3", 1.0, 1e4)]);
        bench.open("0*10", NORMAL, priority);
        bench.task(couple("0*2", 0));
        bench.task(second);
    }
}

#[test]
fn an_expired_lease_goes_to_another_and_its_late_proof_still_counts() {
    let (mut bench, workers) = Bench::with_workers::<2>();
    bench.open("0*8", NORMAL, 0);
    let stuck = bench.task(root("0*8"));
    bench.now += Settings::default().lease * 2;
    workers
        .iter()
        .for_each(|&worker| bench.scheduler.hear(worker, bench.now));
    bench.scheduler.tick(bench.now);
    let second = bench.task(root("0*8"));
    assert_ne!(second.0, stuck.0);

    let budgets = stuck.1.budget.most + second.1.budget.most;
    bench.report(stuck, ProofNumbers::proved(Outcome::Loss), None);
    bench.settle();
    assert_eq!(bench.recalls.last(), Some(&(second.1.id, false)));
    bench.report(second, ProofNumbers::open(1.0, 1.0), None);
    bench.settle();
    assert_eq!(
        (bench.answer().outcome, bench.saved[0].work.children),
        (Outcome::Loss, budgets)
    );
}

#[test]
fn an_answer_does_not_wait_long_for_a_frozen_worker() {
    let (mut bench, _) = Bench::with_workers::<2>();
    bench.open("0*9", NORMAL, 0);
    let task = bench.task(root("0*9"));
    bench.split(task, &[("0*2", 1.0, 1.0), ("0*3", 1.0, 2.0)]);
    bench.prove(couple("0*2", 0), Outcome::Loss);
    assert_eq!(bench.saved, []);
    bench.scheduler.tick(Duration::from_secs(1));
    bench.settle();
    assert_eq!(bench.answer().winning_move, Some(position("0*2")));
}

#[test]
fn a_nimber_is_found_land_by_land_and_equal_lands_cancel() {
    let (mut bench, _) = Bench::with_workers::<1>();
    bench.open("0*3+0*9+0*9", Goal::Nimber, 0);
    bench.prove(couple("0*3", 0), Outcome::Win);
    bench.prove(couple("0*3", 1), Outcome::Loss);
    bench.prove(root("0*3+0*9+0*9"), Outcome::Win);
    assert_eq!(bench.answer().nimber, Some(Nimber(1)));
}

#[test]
fn a_sum_that_is_both_won_and_lost_fails_its_job() {
    let (mut bench, _) = Bench::with_workers::<1>();
    bench.open("0*3+0*6", NORMAL, 0);
    bench.prove(couple("0*3+0*6", 0), Outcome::Win);
    bench.prove(root("0*3+0*6"), Outcome::Loss);
    assert!(
        matches!(&bench.saved[0].state, JobState::Failed(reason) if reason.contains("conflict"))
    );
}

#[test]
fn a_node_that_cannot_be_searched_fails_a_job_only_from_the_top() {
    let (mut bench, _) = Bench::with_workers::<2>();
    bench.open("0*9", NORMAL, 0);
    let task = bench.task(root("0*9"));
    bench.split(task, &[("0*2", 1.0, 1.0), ("0*3", 1.0, 2.0)]);
    let failed = Finding::Failed("too many moves".into());
    let (first, second) = (bench.task(couple("0*2", 0)), bench.task(couple("0*3", 0)));
    bench.end(first, failed.clone());
    bench.settle();
    assert!(bench.tasks.is_empty() && bench.saved.is_empty());
    bench.report(second, ProofNumbers::proved(Outcome::Win), None);
    let task = bench.task(root("0*9"));
    bench.end(task, failed);
    bench.settle();
    assert_eq!(
        bench.saved[0].state,
        JobState::Failed("too many moves".into())
    );
}
