//! Open nodes and cheap losses, from one worker through the store to the next.

use std::time::Duration;

use sprouts_games::{Fact, Nimber, Node, Play, ProofNumbers};
use sprouts_proto::v1::handover_client::HandoverClient;
use sprouts_proto::v1::store_client::StoreClient;
use sprouts_proto::{Task, v1};
use tonic::{Code, Status};

use crate::harness::{Cluster, Puppet, RealWorker, eventually, land, position, trusting};

const RUN: u64 = 1;

/// The first answer, and all the pages after it.
async fn load(cluster: &Cluster, task: &Task) -> Vec<v1::LoadResponse> {
    let mut client = HandoverClient::new(cluster.channel.clone());
    let (mut answers, mut cursor) = (Vec::new(), Vec::new());
    while answers.is_empty() || !cursor.is_empty() {
        let request = v1::LoadRequest {
            run: RUN,
            task: task.id.0,
            cursor,
            ..Default::default()
        };
        let answer = client.load(request).await.unwrap().into_inner();
        cursor = answer.cursor.clone();
        answers.push(answer);
    }
    answers
}

async fn open_nodes(cluster: &Cluster, task: &Task) -> Vec<v1::OpenNode> {
    let answers = load(cluster, task).await.into_iter();
    answers.flat_map(|answer| answer.nodes).collect()
}

async fn save(cluster: &Cluster, run: u64, epoch: u64, node: v1::OpenNode) -> Result<(), Status> {
    let request = v1::SaveRequest {
        run,
        epoch,
        nodes: vec![node],
        ..Default::default()
    };
    let mut client = HandoverClient::new(cluster.channel.clone());
    client.save(request).await.map(drop)
}

fn open_node() -> v1::OpenNode {
    v1::OpenNode {
        node: Node::plain(position("0*40"), Play::Normal).to_key(),
        estimate: Some(ProofNumbers::open(5.0, 7.0).into()),
        cost: 9_000,
    }
}

#[tokio::test]
async fn a_stopped_worker_leaves_its_cheap_losses_and_open_nodes_on_disk() {
    let folder = tempfile::tempdir().unwrap();
    let cluster = Cluster::in_folder(folder.path(), trusting());
    let id = cluster.ask("63").await.id;
    let worker = RealWorker::start(&cluster.channel, 1);
    cluster.watch_until(id, |job| job.children > 0).await;
    worker.stop().await;
    let children = cluster.get(id).await.children;
    cluster.stop().await;

    let cluster = Cluster::in_folder(folder.path(), trusting());
    let mut heir = Puppet::join(&cluster, RUN, "heir").await;
    let answers = load(&cluster, &heir.task().await).await;
    assert_eq!(answers[0].children, children);
    let lists = answers.iter().flat_map(|answer| &answer.facts);
    assert!(
        lists
            .flat_map(|list| &list.facts)
            .any(|fact| fact.cost < 10)
    );
    let open = answers.iter().flat_map(|answer| &answer.nodes);
    assert!(open.map(|node| node.cost).max() > Some(children / 2));
}

#[tokio::test]
async fn a_worker_saves_open_nodes_while_it_runs() {
    let cluster = Cluster::trusting();
    cluster.ask("63").await;
    let mut onlooker = Puppet::join(&cluster, RUN, "onlooker").await;
    let task = onlooker.task().await;
    cluster.ask("66").await;
    let worker = RealWorker::start(&cluster.channel, 1);
    eventually(async {
        while open_nodes(&cluster, &task).await.is_empty() {
            onlooker
                .send(&sprouts_proto::WorkerMessage::Heartbeat(Vec::new()))
                .await;
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    })
    .await;
    worker.stop().await;
}

#[tokio::test]
async fn open_nodes_are_checked_and_go_with_their_guide_and_source() {
    let folder = tempfile::tempdir().unwrap();
    let cluster = Cluster::in_folder(folder.path(), trusting());
    cluster.ask("63").await;
    let mut puppet = Puppet::join(&cluster, RUN, "puppet").await;
    let (task, epoch) = (puppet.task().await, puppet.epoch);
    let garbled = v1::OpenNode {
        node: vec![9, 9],
        ..open_node()
    };
    for (run, epoch, node, code) in [
        (RUN + 1, epoch, open_node(), Code::Aborted),
        (RUN, epoch + 1, open_node(), Code::Aborted),
        (RUN, epoch, garbled, Code::InvalidArgument),
    ] {
        assert_eq!(
            save(&cluster, run, epoch, node).await.unwrap_err().code(),
            code
        );
    }
    save(&cluster, RUN, epoch, open_node()).await.unwrap();
    assert_eq!(open_nodes(&cluster, &task).await, [open_node()]);
    cluster.stop().await;

    let untrained = sprouts_coordinator::Settings {
        guide: Some(sprouts_solver::Guide::untrained()),
        ..trusting()
    };
    let cluster = Cluster::in_folder(folder.path(), untrained);
    let mut puppet = Puppet::join(&cluster, RUN, "puppet").await;
    let task = puppet.task().await;
    assert_eq!(open_nodes(&cluster, &task).await, []);
    save(&cluster, RUN, epoch, open_node()).await.unwrap();
    assert_eq!(open_nodes(&cluster, &task).await, [open_node()]);

    let mut store = StoreClient::new(cluster.channel.clone());
    for (source, kept) in [(1, vec![open_node()]), (2, Vec::new())] {
        store
            .withdraw(v1::WithdrawRequest { source })
            .await
            .unwrap();
        let mut puppet = Puppet::join(&cluster, RUN, "puppet").await;
        assert_eq!(open_nodes(&cluster, &puppet.task().await).await, kept);
    }
}

#[tokio::test]
async fn losses_that_a_withdrawal_hides_come_as_hints_and_not_as_facts() {
    let cluster = Cluster::trusting();
    cluster.ask("63").await;
    let _withdrawn = Puppet::join(&cluster, RUN + 1, "withdrawn").await;
    let mut honest = Puppet::join(&cluster, RUN, "honest").await;
    let lost = Fact::Nimber(land("0*7"), Nimber(0));
    let won = Fact::NotNimber(land("0*9"), Nimber(0));
    honest.write(vec![lost, won]).await;
    let mut store = StoreClient::new(cluster.channel.clone());
    let request = v1::WithdrawRequest { source: 1 };
    store.withdraw(request).await.unwrap();

    let mut heir = Puppet::join(&cluster, RUN, "heir").await;
    let answers = load(&cluster, &heir.task().await).await;
    let mut lists = answers.iter().flat_map(|answer| &answer.facts);
    assert!(lists.all(|list| list.facts.is_empty()));
    let hints = answers.into_iter().flat_map(|answer| answer.likely_lost);
    let node = Node::plain(position("0*7"), Play::Normal);
    assert_eq!(Vec::from_iter(hints), [node.to_key()]);
}
