//! The worker's protocol, driven by hand with a real solver.

use std::collections::VecDeque;
use std::time::Duration;

use sprouts_games::{
    CostedFact, Fact, GameId, MisereSum, Nimber, Node, Outcome, Play, Position, ProofNumbers,
    Subject, TreeName,
};
use sprouts_proto::{
    Budget, CoordinatorMessage, FactList, Finding, GuideFile, Hello, LookUp, Report, Task, TaskId,
    Welcome, WorkerMessage, v1,
};
use sprouts_solver::Guide;
use sprouts_worker::{Action, Assignment, Call, Event, Reply, Settings, Slot, Worker};

const GAME: GameId = GameId::Sprouts;
const REPORT_WITHIN: Duration = Duration::from_secs(30);

fn position(text: &str) -> Position {
    GAME.rules().parse(text).unwrap()
}

fn start(spots: u32) -> Node {
    Node::plain(position(&format!("0*{spots}")), Play::Normal)
}

/// A worker with one slot, and what it has asked for.
struct Bench {
    worker: Worker,
    slot: Slot,
    now: Duration,
    epoch: u64,
    sent: Vec<WorkerMessage>,
    questions: VecDeque<LookUp>,
    search: Option<Assignment>,
    exited: bool,
    failed: bool,
}

impl Bench {
    fn joined() -> Self {
        let solver = sprouts_solver::Settings {
            memory: 16 << 20,
            threads: 1,
            ask_cost: u64::MAX,
            ..Default::default()
        };
        let mut bench = Self {
            worker: Worker::new(
                Settings {
                    name: "test".into(),
                    largest_team: 1,
                    exit_when_idle: None,
                    solver,
                },
                1,
            ),
            slot: Slot::default(),
            now: Duration::ZERO,
            epoch: 0,
            sent: Vec::new(),
            questions: VecDeque::new(),
            search: None,
            exited: false,
            failed: false,
        };
        bench.join(1);
        bench
    }

    fn join(&mut self, epoch: u64) {
        self.join_with_guide(epoch, None);
    }

    fn join_with_guide(&mut self, epoch: u64, guide: Option<GuideFile>) -> Hello {
        self.now = self.worker.next_timeout().unwrap();
        self.worker.handle_timeout(self.now);
        let Some(Action::Connect(hello)) = self.worker.poll_action() else {
            panic!("it did not connect");
        };
        self.epoch = epoch;
        self.sent.clear();
        let welcome = Welcome {
            epoch,
            heartbeat: Duration::from_secs(1),
            report_within: REPORT_WITHIN,
            guide,
        };
        self.hear(CoordinatorMessage::Welcome(welcome));
        hello
    }

    fn handle(&mut self, event: Event) {
        self.worker.handle(event, self.now);
        self.collect();
    }

    fn wait(&mut self, time: Duration) {
        self.now += time;
        self.worker.handle_timeout(self.now);
        self.collect();
    }

    fn collect(&mut self) {
        while let Some(action) = self.worker.poll_action() {
            match action {
                Action::Connect(_) => panic!("it connected twice"),
                Action::Send(message) => self.sent.push(message),
                Action::Ask(question) => self.questions.push_back(question),
                Action::Search(assignment) => self.search = Some(assignment),
                Action::Exit => self.exited = true,
                Action::Fail(_) => self.failed = true,
            }
        }
    }

    fn hear(&mut self, message: CoordinatorMessage) {
        self.handle(Event::Message(message));
    }

    fn list(&self, facts: impl IntoIterator<Item = Fact>) -> FactList {
        let facts = facts
            .into_iter()
            .map(|fact| CostedFact { fact, cost: 1 })
            .collect();
        FactList {
            game: GAME,
            epoch: self.epoch,
            facts,
        }
    }

    fn lease_within(&mut self, node: Node, budget: Budget) {
        let task = Task {
            thrift: 1,
            trade_every: Duration::ZERO,
            id: TaskId(1),
            node,
            budget,
            split: false,
            known: self.list([]),
        };
        self.hear(CoordinatorMessage::Task(task));
    }

    fn lease(&mut self, node: Node) {
        self.lease_within(node, Budget::of(u64::MAX));
    }

    fn run(&mut self) {
        let assignment = self.search.take().expect("no search began");
        let finished = std::iter::repeat_with(|| self.slot.advance(&assignment, u64::MAX))
            .flatten()
            .next();
        self.handle(Event::Finished(finished.unwrap()));
    }

    fn report(&self) -> &Report {
        match self.sent.last() {
            Some(WorkerMessage::Report(report)) => report,
            other => panic!("not a report: {other:?}"),
        }
    }

    fn outcome(&self) -> Option<Outcome> {
        match &self.report().finding {
            Finding::Searched { estimate, .. } => estimate.outcome(),
            other => panic!("{other:?}"),
        }
    }

    fn has_sent(&self, fact: &Fact) -> bool {
        self.sent.iter().any(|message| {
            matches!(message, WorkerMessage::Facts { list, .. } if list.facts.iter().any(|sent| sent.fact == *fact))
        })
    }
}

fn lost(spots: u32) -> Fact {
    Fact::of(&start(spots), Outcome::Loss).unwrap()
}

#[test]
fn facts_are_sent_again_until_they_are_stored() {
    let mut bench = Bench::joined();
    bench.lease(start(6));
    bench.run();
    bench.handle(Event::Disconnected);
    bench.join(1);
    assert!(bench.has_sent(&lost(6)));
    bench.hear(CoordinatorMessage::Stored(u64::MAX));
    bench.handle(Event::Disconnected);
    bench.join(1);
    assert_eq!(bench.sent, []);
}

#[test]
fn the_table_outlasts_a_session_but_not_an_epoch() {
    let mut bench = Bench::joined();
    let [cold, warm, forgotten] = [1, 1, 2].map(|epoch| {
        bench.handle(Event::Disconnected);
        bench.join(epoch);
        assert!(epoch == 1 || bench.sent.is_empty());
        bench.lease(start(6));
        bench.run();
        bench.report().children
    });
    assert!(cold > 0);
    assert_eq!((warm, forgotten), (0, cold));
}

#[test]
fn a_task_of_a_lost_session_is_not_reported_in_the_next() {
    let mut bench = Bench::joined();
    bench.lease(start(45));
    bench.handle(Event::Disconnected);
    bench.join(1);
    bench.lease(start(2));
    bench.run();
    assert_eq!(bench.sent, []);
    bench.run();
    assert_eq!(
        (&bench.report().node, bench.outcome()),
        (&start(2), Some(Outcome::Loss))
    );
}

#[test]
fn a_recall_or_the_deadline_ends_a_search() {
    let mut bench = Bench::joined();
    bench.lease(start(45));
    bench.hear(CoordinatorMessage::Recall {
        task: TaskId(1),
        split: true,
    });
    bench.run();
    assert!(matches!(
        bench.report().finding,
        Finding::Searched { split: Some(_), .. }
    ));

    bench.lease(start(45));
    bench.wait(REPORT_WITHIN);
    bench.run();
    assert!(matches!(
        bench.report().finding,
        Finding::Searched { split: None, .. }
    ));
}

#[test]
fn a_search_ends_early_once_its_estimate_passes_a_limit() {
    let mut bench = Bench::joined();
    bench.lease_within(
        start(45),
        Budget {
            least: 5_000,
            loss_limit: 1.0,
            ..Budget::of(1_000_000)
        },
    );
    bench.run();
    assert!((5_000..100_000).contains(&bench.report().children));
}

#[test]
fn a_heartbeat_says_how_far_each_task_has_come() {
    let mut bench = Bench::joined();
    bench.lease(start(45));
    let assignment = bench.search.as_ref().unwrap();
    assert!(bench.slot.advance(assignment, 1_000).is_none());
    let children = assignment.children();
    bench.wait(Duration::from_secs(1));
    assert!(
        bench
            .sent
            .contains(&WorkerMessage::Heartbeat(vec![(TaskId(1), children)]))
    );
}

#[test]
fn a_leaving_worker_reports_and_waits_for_its_facts_but_not_for_ever() {
    for stored in [true, false] {
        let mut bench = Bench::joined();
        bench.lease(start(6));
        bench.run();
        bench.lease(start(45));
        bench.handle(Event::Shutdown);
        assert!(bench.sent.contains(&WorkerMessage::Leave));
        bench.run();
        assert_eq!(bench.outcome(), None);
        bench.lease(start(2));
        assert_eq!(bench.report().finding, Finding::HandedBack);
        assert!(!bench.exited);
        if stored {
            bench.hear(CoordinatorMessage::Stored(u64::MAX));
        } else {
            bench.wait(Duration::from_secs(10));
        }
        assert!(bench.exited);
    }
}

#[test]
fn a_fact_that_contradicts_the_table_is_answered_with_the_tables_own() {
    let mut bench = Bench::joined();
    bench.lease(start(6));
    bench.run();
    bench.sent.clear();
    let wrong = Fact::Nimber(position("0*6").lands()[0].clone(), Nimber(1));
    bench.handle(Event::Streamed(bench.list([wrong])));
    bench.wait(Duration::from_secs(1));
    assert!(bench.has_sent(&lost(6)));
}

#[test]
fn unknown_trees_are_fetched_from_the_top_down_or_the_task_fails() {
    // *0, *1, *2, {*2} and {{*2}}.
    let mut trees: Vec<Vec<TreeName>> = Vec::new();
    for options in [&[][..], &[0], &[0, 1], &[2], &[3]] {
        let mut options: Vec<_> = options
            .iter()
            .map(|&place: &usize| TreeName::of(&trees[place]))
            .collect();
        options.sort();
        trees.push(options);
    }
    let node = Node::Misere(MisereSum::new(
        Position::default(),
        vec![TreeName::of(&trees[4])],
        false,
    ));
    for store in [&trees[..], &trees[4..]] {
        let mut bench = Bench::joined();
        bench.lease(node.clone());
        bench.run();
        while let Some(question) = bench.questions.pop_front() {
            let asked = |options: &&Vec<_>| {
                question
                    .subjects
                    .contains(&Subject::Tree(TreeName::of(options)))
            };
            bench.handle(Event::Answered(
                bench.list(store.iter().filter(asked).cloned().map(Fact::Tree)),
            ));
        }
        bench.run();
        if store.len() == trees.len() {
            assert_eq!(bench.outcome(), Some(Outcome::Win));
        } else {
            assert!(matches!(bench.report().finding, Finding::Failed(_)));
        }
    }
}

#[test]
fn the_coordinators_guide_replaces_the_workers_own() {
    let untrained = GuideFile::from(Guide::untrained().to_bytes());
    let work_with = |bench: &mut Bench, guide| {
        bench.handle(Event::Disconnected);
        let hello = bench.join_with_guide(1, guide);
        bench.lease(start(8));
        bench.run();
        (hello.guide_hash, bench.report().children)
    };
    let mut bench = Bench::joined();
    let (own_hash, with_own) = work_with(&mut bench, None);
    let (_, warm) = work_with(&mut bench, Some(untrained.clone()));
    let (_, cold) = work_with(&mut Bench::joined(), Some(untrained.clone()));
    assert_eq!(warm, cold);
    assert_ne!(cold, with_own);
    assert_ne!(own_hash, untrained.hash());
    assert_eq!(work_with(&mut bench, None), (untrained.hash(), 0));
}

#[test]
fn an_unreadable_guide_stops_the_worker() {
    let mut bench = Bench::joined();
    bench.handle(Event::Disconnected);
    bench.join_with_guide(1, Some(b"noise".to_vec().into()));
    assert!(bench.failed);
}

#[test]
fn a_worker_that_stops_before_its_welcome_still_says_that_it_leaves() {
    let mut bench = Bench::joined();
    bench.handle(Event::Disconnected);
    bench.worker.handle_timeout(REPORT_WITHIN);
    assert!(matches!(
        bench.worker.poll_action(),
        Some(Action::Connect(_))
    ));
    bench.handle(Event::Shutdown);
    assert_eq!(bench.sent, [WorkerMessage::Leave]);
    assert!(bench.exited);
}

impl Bench {
    /// With a task, and with the first call of its warm-up out.
    fn warming() -> Self {
        let mut bench = Self::joined();
        bench.worker = bench.worker.with_handover();
        bench.lease(start(6));
        bench
    }

    /// Answers a `Load`, if one is out, with a page that is never the last.
    fn give_page(&mut self, children: u64, facts: Vec<Fact>, nodes: Vec<v1::OpenNode>) -> bool {
        let Some(Call::Load(game, play, _)) = self.worker.poll_call() else {
            return false;
        };
        let page = v1::LoadResponse {
            facts: Some((&self.list(facts)).into()),
            nodes,
            cursor: vec![1],
            children,
            ..Default::default()
        };
        self.worker
            .handle_reply(Reply::Loaded(game, play, Some(page)), self.now);
        self.collect();
        true
    }

    fn pages_taken(&mut self, children: u64, facts: &[Fact]) -> usize {
        let mut pages = 0;
        while self.search.is_none() {
            assert!(self.give_page(children, facts.to_vec(), Vec::new()));
            pages += 1;
        }
        assert_eq!(self.worker.poll_call(), None);
        pages - 1
    }
}

#[test]
fn a_task_waits_for_pages_in_proportion_to_its_jobs_work() {
    let pages =
        [0, 1_000_000, 10_000_000].map(|children| Bench::warming().pages_taken(children, &[]));
    assert!(pages[1] > 0);
    assert_eq!(pages, [0, pages[1], 10 * pages[1]]);
}

#[test]
fn a_warm_up_ends_when_the_table_has_its_fill_and_its_facts_are_used() {
    let mut bench = Bench::warming();
    let facts = 4_096 * bench.pages_taken(u64::MAX, &vec![lost(6); 4_096]);
    assert!((50_000..(16 << 20) / 64).contains(&facts), "{facts}");
    bench.run();
    assert_eq!(
        (bench.outcome(), bench.report().children),
        (Some(Outcome::Loss), 0)
    );
}

#[test]
fn a_warm_up_that_fails_or_takes_long_lets_the_task_start() {
    let mut failed = Bench::warming();
    failed
        .worker
        .handle_reply(Reply::Loaded(GAME, Play::Normal, None), failed.now);
    failed.collect();
    assert!(failed.search.is_some());

    let mut slow = Bench::warming();
    slow.wait(REPORT_WITHIN / 30);
    assert!(slow.search.is_none());
    slow.wait(REPORT_WITHIN / 10);
    assert!(slow.search.is_some());
}

#[test]
fn an_open_node_can_neither_prove_a_node_nor_fail_it() {
    let hopeless = ProofNumbers::open(ProofNumbers::MAX, ProofNumbers::MAX);
    for estimate in [ProofNumbers::proved(Outcome::Win), hopeless] {
        let mut bench = Bench::warming();
        let open = |node: Node| v1::OpenNode {
            node: node.to_key(),
            estimate: Some(estimate.into()),
            cost: 1 << 20,
        };
        let moves = GAME
            .rules()
            .move_generator(1 << 20)
            .positions_after(&position("0*6"));
        let moves = moves
            .unwrap()
            .into_iter()
            .map(|it| Node::plain(it, Play::Normal));
        bench.give_page(0, Vec::new(), moves.chain([start(6)]).map(open).collect());
        bench.run();
        assert_eq!(bench.outcome(), Some(Outcome::Loss));
    }
}
