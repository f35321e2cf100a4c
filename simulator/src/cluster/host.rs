//! A worker's machine.

use std::io;
use std::time::Duration;

use sprouts_games::Fact;
use sprouts_proto::WorkerMessage;
use sprouts_worker::{Action, Assignment, Call, Event, Reply, Worker};

use super::faults::Health;
use super::head::Input;
use super::threads::Team;
use super::{Cluster, Due};
use crate::prices;

/// A host, by its place among all that there have been.
pub(crate) type HostId = usize;

/// One attempt of a host to connect. What is on its way when that ends is lost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link {
    pub(crate) host: HostId,
    attempt: u64,
}

/// Something due at a host.
pub(crate) enum HostEvent {
    Wake,
    /// It comes over this link.
    Arrival(Link, Event),
    Reply(Link, Reply),
    Local(Event),
    Search(Assignment),
    /// It is the turn of this thread of a slot's team.
    Turn {
        slot: usize,
        place: usize,
    },
}

pub(crate) struct Host {
    pub(crate) settings: sprouts_worker::Settings,
    worker: Worker,
    pub(crate) teams: Vec<Team>,
    pub(crate) link: Link,
    pub(crate) health: Health,
    /// What came due while it was frozen or stuck.
    pub(crate) backlog: Vec<HostEvent>,
    wake_at: Option<Duration>,
    /// When its last message arrives, each way. No later one passes it.
    pub(crate) up_at: Duration,
    down_at: Duration,
    /// Time spent beside the search, which its next turn pays.
    pub(crate) debt: Duration,
}

impl Host {
    pub(crate) fn new(id: HostId, settings: sprouts_worker::Settings, run: u64) -> Self {
        let worker = Worker::new(settings.clone(), run).with_handover();
        Self {
            settings,
            teams: (0..worker.slots()).map(|_| Team::default()).collect(),
            worker,
            link: Link {
                host: id,
                attempt: 0,
            },
            health: Health::Sound,
            backlog: Vec::new(),
            wake_at: None,
            up_at: Duration::ZERO,
            down_at: Duration::ZERO,
            debt: Duration::ZERO,
        }
    }
}

impl Cluster {
    pub(crate) fn attend(&mut self, id: HostId, due: HostEvent) -> io::Result<()> {
        let now = self.agenda.now();
        let Some(host) = self.hosts.get_mut(&id) else {
            return Ok(());
        };
        match (due, host.health) {
            (due, Health::Frozen) | (due @ HostEvent::Turn { .. }, Health::Stuck) => {
                host.backlog.push(due);
            }
            (HostEvent::Wake, _) => {
                if host.wake_at.take_if(|time| *time <= now).is_some() {
                    host.worker.handle_timeout(now);
                    self.obey(id);
                }
            }
            (HostEvent::Arrival(link, _) | HostEvent::Reply(link, _), health)
                if link != host.link || health == Health::CutOff => {}
            (HostEvent::Arrival(_, event) | HostEvent::Local(event), _) => {
                if matches!(event, Event::Disconnected) {
                    host.link.attempt += 1;
                }
                host.debt += prices::times(prices::LEARNING, facts_in(&event) as u64);
                host.worker.handle(event, now);
                self.obey(id);
            }
            (HostEvent::Reply(_, reply), _) => {
                if let Reply::Loaded(_, _, Some(page)) = &reply {
                    let facts = page.facts.as_ref().map_or(0, |list| list.facts.len());
                    let entries = facts + page.nodes.len() + page.likely_lost.len();
                    host.debt += prices::times(prices::LEARNING, entries as u64);
                }
                host.worker.handle_reply(reply, now);
                self.obey(id);
            }
            (HostEvent::Search(assignment), _) => self.begin_slice(id, assignment)?,
            (HostEvent::Turn { slot, place }, _) => self.take_turn(id, slot, place),
        }
        Ok(())
    }

    /// Carries out a worker's actions.
    pub(crate) fn obey(&mut self, id: HostId) {
        let now = self.agenda.now();
        while let Some(host) = self.hosts.get_mut(&id) {
            let link = host.link;
            let Some(action) = host.worker.poll_action() else {
                if let Some(call) = host.worker.poll_call() {
                    let keys = match &call {
                        Call::Save(request) => request.nodes.len(),
                        Call::Load(..) => 0,
                    };
                    self.send_up(link, Input::Call(link, call), keys);
                    continue;
                }
                let wanted = host.worker.next_timeout();
                if let Some(time) = wanted.filter(|&time| host.wake_at.is_none_or(|set| time < set))
                {
                    host.wake_at = wanted;
                    self.agenda.put(time, Due::Host(id, HostEvent::Wake));
                }
                return;
            };
            match action {
                Action::Connect(hello) => self.send_up(link, Input::Hello(link, hello), 0),
                Action::Send(mut message) => {
                    if host.health == Health::Lying {
                        super::faults::falsify(&mut message);
                    }
                    let keys = keys_in(&message);
                    // It has had to make each of them.
                    host.debt += prices::times(prices::KEY_CHECK, keys as u64);
                    self.send_up(link, Input::Message(link, message), keys);
                }
                Action::Ask(question) => {
                    let time = now + self.latency();
                    self.agenda.put(time, Due::Question(link, question));
                }
                Action::Search(assignment) => {
                    let due = HostEvent::Search(assignment);
                    self.agenda.put(now + prices::HANDOVER, Due::Host(id, due));
                }
                Action::Exit | Action::Fail(_) => self.replace(id),
            }
        }
    }

    /// Sends an event that leaves the coordinator at `time`, in order with those before it.
    pub(crate) fn send_down(&mut self, link: Link, event: Event, time: Duration) {
        let arrival = time + self.latency();
        if let Some(host) = self.hosts.get_mut(&link.host) {
            host.down_at = host.down_at.max(arrival);
            let due = HostEvent::Arrival(link, event);
            self.agenda.put(host.down_at, Due::Host(link.host, due));
        }
    }
}

fn facts_in(event: &Event) -> usize {
    match event {
        Event::Streamed(list) | Event::Answered(list) => list.facts.len(),
        Event::Message(sprouts_proto::CoordinatorMessage::Task(task)) => task.known.facts.len(),
        _ => 0,
    }
}

fn keys_in(message: &WorkerMessage) -> usize {
    match message {
        WorkerMessage::Facts { list, .. } => {
            let has_key = |fact: &&sprouts_games::CostedFact| !matches!(fact.fact, Fact::Tree(_));
            list.facts.iter().filter(has_key).count()
        }
        WorkerMessage::Report(report) => match &report.finding {
            sprouts_proto::Finding::Searched {
                split: Some(split), ..
            } => split.branches().len(),
            _ => 1,
        },
        _ => 0,
    }
}
