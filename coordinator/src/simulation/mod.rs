//! A cluster in virtual time, for tests: the real engine, workers and solvers, on one thread.

mod properties;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use sprouts_games::GameId;
use sprouts_proto::{CoordinatorMessage, Hello, WorkerMessage, v1};
use sprouts_storage::{Goal, JobId, Question, Store};
use sprouts_worker::{Action, Assignment, Event, Slot, Worker};

use crate::Settings;
use crate::briefing::{self, Briefer};
use crate::engine::{Delivery, Engine, Output};
use crate::feed::Follower;
use crate::scheduler::{Budgets, WorkerId};

const CHILD: Duration = Duration::from_nanos(330);
const LATENCY: Duration = Duration::from_micros(200);
const TICK: Duration = Duration::from_millis(100);

/// Something due at a host, or due at the coordinator from that host.
enum Due {
    Connect(Hello),
    Up(WorkerMessage),
    Ask(sprouts_proto::Question),
    Down(Event),
    Search(Assignment),
    Finished(Event),
}

struct Host {
    worker: Worker,
    slots: Vec<Slot>,
    session: Option<(WorkerId, Follower)>,
}

struct Cluster {
    store: Arc<Store>,
    settings: Settings,
    budgets: Budgets,
    engine: Engine,
    briefer: Briefer,
    /// By run.
    hosts: BTreeMap<u64, Host>,
    queue: BTreeMap<(Duration, u64), (u64, Due)>,
    last_number: u64,
    now: Duration,
    tick_at: Duration,
    /// A search sees new facts and recalls after this many children.
    slice: u64,
}

impl Cluster {
    fn new(settings: Settings, budgets: Budgets) -> Self {
        let store = Arc::new(Store::temporary(16 << 20).unwrap());
        Self {
            engine: Engine::new(store.clone(), &settings, budgets).unwrap(),
            store,
            settings,
            budgets,
            briefer: Briefer::default(),
            hosts: BTreeMap::new(),
            queue: BTreeMap::new(),
            last_number: 0,
            now: Duration::ZERO,
            tick_at: TICK,
            slice: 5_000,
        }
    }

    fn add_worker(&mut self, solver: sprouts_solver::Settings) {
        self.last_number += 1;
        let run = self.last_number;
        let worker = Worker::new(
            sprouts_worker::Settings {
                name: format!("run-{run}"),
                largest_team: 1,
                solver,
            },
            run,
        );
        let slots = (0..worker.slots()).map(|_| Slot::default()).collect();
        self.hosts.insert(
            run,
            Host {
                worker,
                slots,
                session: None,
            },
        );
    }

    fn kill_worker(&mut self, run: u64) {
        self.cut_off(run);
        self.hosts.remove(&run);
        self.queue.retain(|_, (host, _)| *host != run);
    }

    /// Ends the worker's session, and loses whatever was on its way.
    fn cut_off(&mut self, run: u64) {
        self.queue.retain(|_, (host, due)| {
            *host != run || matches!(due, Due::Search(_) | Due::Finished(_))
        });
        if let Some((id, _)) = self.hosts.get_mut(&run).unwrap().session.take() {
            self.engine.disconnect(id, self.now).unwrap();
        }
        self.tell(run, Event::Disconnected);
    }

    /// Replaces the coordinator with one that has only the store.
    fn crash_coordinator(&mut self) {
        self.engine = Engine::new(self.store.clone(), &self.settings, self.budgets).unwrap();
        for run in self.runs() {
            self.hosts.get_mut(&run).unwrap().session = None;
            self.cut_off(run);
        }
    }

    fn runs(&self) -> Vec<u64> {
        self.hosts.keys().copied().collect()
    }

    fn submit(&mut self, position: &str, goal: Goal) -> JobId {
        let game = GameId::Sprouts;
        let question = Question {
            game,
            position: game.rules().parse(position).unwrap(),
            goal,
        };
        JobId(
            self.engine
                .submit(vec![question], 0, self.now)
                .unwrap()
                .unwrap()[0]
                .id,
        )
    }

    fn job(&self, id: JobId) -> v1::Job {
        self.engine.job(id, self.now).unwrap().unwrap()
    }

    fn is_idle(&self) -> bool {
        self.engine.status(self.now).open_jobs == 0
    }

    /// Does the one thing that is due next.
    fn step(&mut self) {
        self.flush();
        let timeouts = self
            .hosts
            .iter()
            .filter_map(|(run, host)| Some((host.worker.next_timeout()?, *run)));
        let (timeout, run) = timeouts.min().unwrap_or((Duration::MAX, 0));
        let queued = self
            .queue
            .keys()
            .next()
            .map_or(Duration::MAX, |(time, _)| *time);
        let next = self.tick_at.min(timeout).min(queued);
        self.now = self.now.max(next);
        if next == queued {
            let (_, (run, due)) = self.queue.pop_first().unwrap();
            self.handle(run, due);
        } else if next == timeout {
            self.hosts
                .get_mut(&run)
                .unwrap()
                .worker
                .handle_timeout(self.now);
            self.act(run);
        } else {
            self.tick_at = self.now + TICK;
            self.engine.tick(self.now).unwrap();
        }
    }

    fn handle(&mut self, run: u64, due: Due) {
        let host = self.hosts.get_mut(&run).unwrap();
        match due {
            Due::Connect(hello) => {
                let follower = self.engine.feed().read().unwrap().follow(run, self.now);
                host.session = Some((self.engine.join(hello, self.now).unwrap(), follower));
            }
            Due::Up(message) => {
                let (id, _) = host.session.as_ref().unwrap();
                self.engine.receive(*id, message, self.now).unwrap();
            }
            Due::Ask(question) => {
                let answer = briefing::look_up(&self.store, &question).unwrap();
                self.after(LATENCY, run, Due::Down(Event::Answered(answer)));
            }
            Due::Down(event) | Due::Finished(event) => self.tell(run, event),
            Due::Search(assignment) => {
                let before = assignment.children();
                let finished = host.slots[assignment.slot].advance(&assignment, self.slice);
                let time = CHILD * u32::try_from(assignment.children() - before).unwrap();
                let next = finished.map(|finished| Due::Finished(Event::Finished(finished)));
                self.after(time, run, next.unwrap_or(Due::Search(assignment)));
            }
        }
    }

    fn tell(&mut self, run: u64, event: Event) {
        self.hosts
            .get_mut(&run)
            .unwrap()
            .worker
            .handle(event, self.now);
        self.act(run);
    }

    fn act(&mut self, run: u64) {
        while let Some(action) = self
            .hosts
            .get_mut(&run)
            .and_then(|host| host.worker.poll_action())
        {
            match action {
                Action::Connect(hello) => self.after(LATENCY, run, Due::Connect(hello)),
                Action::Send(message) => self.after(LATENCY, run, Due::Up(message)),
                Action::Ask(question) => self.after(LATENCY, run, Due::Ask(question)),
                Action::Search(assignment) => {
                    self.after(Duration::ZERO, run, Due::Search(assignment))
                }
                Action::Exit => self.kill_worker(run),
                Action::Fail(error) => panic!("{error}"),
            }
        }
    }

    fn flush(&mut self) {
        while let Some(output) = self.engine.poll_output() {
            match output {
                Output::Deliver(id, delivery) => self.deliver(id, delivery),
                Output::Dismiss(_, reason) => panic!("an honest worker was dropped: {reason}"),
                Output::Sync(ticket) => self.engine.synced(ticket),
                Output::JobEnded(_) => {}
                Output::FeedGrew => self.stream(),
            }
        }
    }

    fn deliver(&mut self, id: WorkerId, delivery: Delivery) {
        let message = match delivery {
            Delivery::Message(message) => message,
            Delivery::Unbriefed(mut task) => {
                self.briefer
                    .add_children_facts(&self.store, &mut task)
                    .unwrap();
                CoordinatorMessage::Task(task)
            }
        };
        let holds = |host: &Host| {
            host.session
                .as_ref()
                .is_some_and(|(session, _)| *session == id)
        };
        if let Some((&run, _)) = self.hosts.iter().find(|(_, host)| holds(host)) {
            self.after(LATENCY, run, Due::Down(Event::Message(message)));
        }
    }

    fn stream(&mut self) {
        let feed = self.engine.feed();
        for run in self.runs() {
            if let Some((_, follower)) = &mut self.hosts.get_mut(&run).unwrap().session {
                for list in feed.read().unwrap().read(follower, self.now) {
                    self.after(
                        LATENCY,
                        run,
                        Due::Down(Event::Streamed(list.try_into().unwrap())),
                    );
                }
            }
        }
    }

    fn after(&mut self, wait: Duration, run: u64, due: Due) {
        self.last_number += 1;
        self.queue
            .insert((self.now + wait, self.last_number), (run, due));
    }
}
