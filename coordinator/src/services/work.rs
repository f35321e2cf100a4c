//! `sprouts.v1.Work`.

use std::pin::pin;
use std::time::Duration;

use sprouts_proto::v1::work_server::Work;
use sprouts_proto::{CoordinatorMessage, Hello, READS_COST_NETWORK, Welcome, WorkerMessage, v1};
use tokio::time::timeout;
use tonic::{Code, Request, Response, Status, Streaming};

use super::plain_guide::PlainGuide;
use super::{Replier, Replies, stream};
use crate::WorkerId;
use crate::briefing::Briefer;
use crate::hub::{Deliveries, Delivery, Hub};

const HELLO_WITHIN: Duration = Duration::from_secs(20);
const HEARTBEAT_WHILE_WAITING: Duration = Duration::from_secs(1);

pub(super) struct Sessions {
    hub: Hub,
    plain_guide: PlainGuide,
}

impl Sessions {
    pub(super) fn new(hub: Hub) -> Self {
        Self {
            hub,
            plain_guide: PlainGuide::default(),
        }
    }
}

#[tonic::async_trait]
impl Work for Sessions {
    type JoinStream = Replies<v1::CoordinatorMessage>;

    async fn join(
        &self,
        request: Request<Streaming<v1::WorkerMessage>>,
    ) -> Result<Response<Self::JoinStream>, Status> {
        let reads_costs = request.metadata().contains_key(READS_COST_NETWORK);
        let plain_guide = self.plain_guide.clone();
        let (hub, mut incoming) = (self.hub.clone(), request.into_inner());
        Ok(stream(&self.hub, |replies| async move {
            let mut guide_hash = 0;
            let joined = async {
                let hello = greeting(&mut incoming).await?;
                guide_hash = hello.guide_hash;
                hub.ask(|state, now| state.join(hello, now)).await?
            };
            let (id, deliveries) = joined.await.inspect_err(|status| {
                if status.code() != Code::Unavailable {
                    tracing::warn!(reason = status.message(), "refused a worker");
                }
            })?;
            // However the session ends, the worker's tasks are freed at once.
            let _guard = hub.on_drop(move |state, now| state.disconnect(id, now));
            let adapt = |welcome: &mut Welcome| {
                if !reads_costs {
                    plain_guide.replace_in(welcome, guide_hash);
                }
            };
            tokio::select! {
                end = listen(&hub, id, incoming) => end,
                end = speak(&hub, deliveries, &replies, adapt) => end,
            }
        }))
    }
}

async fn greeting(incoming: &mut Streaming<v1::WorkerMessage>) -> Result<Hello, Status> {
    let first = timeout(HELLO_WITHIN, incoming.message())
        .await
        .unwrap_or(Ok(None))?;
    match first.and_then(|message| message.kind) {
        Some(v1::worker_message::Kind::Hello(hello)) => Ok(hello.try_into()?),
        _ => Err(Status::invalid_argument("a session starts with a Hello")),
    }
}

async fn listen(
    hub: &Hub,
    id: WorkerId,
    mut incoming: Streaming<v1::WorkerMessage>,
) -> Result<(), Status> {
    while let Some(message) = incoming.message().await? {
        if let Some(kind) = message.kind {
            let message = WorkerMessage::try_from(kind)?;
            if matches!(message, WorkerMessage::Facts { .. }) {
                wait_for_room(hub, id).await?;
            }
            hub.tell(move |state, now| state.core.receive(id, message, now))
                .await?;
        }
    }
    Ok(())
}

/// The worker's heartbeats are stuck behind its batch meanwhile, so this sends some in their place.
async fn wait_for_room(hub: &Hub, id: WorkerId) -> Result<(), Status> {
    let mut room = pin!(async {
        let mut has_room = hub.has_room_for_facts.lock().await;
        has_room.wait_for(|&it| it).await.ok();
    });
    while timeout(HEARTBEAT_WHILE_WAITING, &mut room).await.is_err() {
        let heartbeat = WorkerMessage::Heartbeat(Vec::new());
        hub.tell(move |state, now| state.core.receive(id, heartbeat, now))
            .await?;
    }
    Ok(())
}

/// Ends when the core has dropped the session.
async fn speak(
    hub: &Hub,
    mut deliveries: Deliveries,
    replies: &Replier<v1::CoordinatorMessage>,
    adapt: impl Fn(&mut Welcome),
) -> Result<(), Status> {
    let mut briefer = Briefer::default();
    while let Some(delivery) = deliveries.recv().await {
        let message = match delivery? {
            Delivery::Message(CoordinatorMessage::Welcome(mut welcome)) => {
                adapt(&mut welcome);
                CoordinatorMessage::Welcome(welcome)
            }
            Delivery::Message(message) => message,
            Delivery::Unbriefed(mut task) => {
                let brief = move |store: &_| {
                    briefer
                        .add_children_facts(store, &mut task)
                        .map(|()| (briefer, task))
                };
                (briefer, task) = hub.read(brief).await?;
                CoordinatorMessage::Task(task)
            }
        };
        replies.send((&message).into()).await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use sprouts_storage::Store;

    use super::*;
    use crate::{Core, Settings, one_slot_hello};

    async fn join(hub: &Hub, run: u64) -> (WorkerId, Deliveries) {
        let hello = one_slot_hello(run);
        let joined = hub.ask(|state, now| state.join(hello, now)).await;
        joined.unwrap().unwrap()
    }

    #[tokio::test]
    async fn a_worker_that_waits_for_room_is_not_taken_for_silent() {
        let settings = Settings {
            worker_timeout: 4 * HEARTBEAT_WHILE_WAITING,
            ..Settings::default()
        };
        let store = Arc::new(Store::temporary(16 << 20).unwrap());
        let (hub, running) = Hub::new(Core::new(store, &settings).unwrap());
        let running = tokio::spawn(running);
        let (waiting, _session) = join(&hub, 1).await;
        let (_, mut silent_session) = join(&hub, 2).await;

        let earlier_waiter = hub.has_room_for_facts.lock().await;
        let mut wait = pin!(wait_for_room(&hub, waiting));
        tokio::select! {
            _ = &mut wait => panic!("it passed a session that was waiting before it"),
            () = async { while silent_session.recv().await.is_some() {} } => {}
        }
        drop(earlier_waiter);
        wait.await.unwrap();

        let status = hub.ask(|state, now| Ok(state.core.status(now))).await;
        let names = status.unwrap().workers.into_iter().map(|it| it.name);
        assert_eq!(Vec::from_iter(names), ["run 1"]);
        hub.stopping.cancel();
        running.await.unwrap().unwrap();
    }
}
