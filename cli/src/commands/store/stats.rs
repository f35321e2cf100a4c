//! `store stats`.

use std::fmt;
use std::path::Path;

use bytesize::ByteSize;
use indicatif::HumanCount;
use serde::Serialize;
use sprouts_proto::v1::StatsRequest;
use sprouts_proto::v1::facts_client::FactsClient;

use crate::client::Client;
use crate::failure::Failure;
use crate::roles;
use crate::settings::{Place, Settings};

pub(super) async fn run(settings: &Settings) -> Result<(), Failure> {
    let stats = match settings.place() {
        Place::Server(server) => ask(Client::remote(*server)).await?,
        Place::Store(_) | Place::Nowhere => read(&roles::store_folder(settings.store())?)?,
    };
    settings.output().print(&stats)
}

async fn ask(client: Client) -> Result<Stats, Failure> {
    let mut facts = FactsClient::new(client.channel());
    let stats = client.reply(facts.stats(StatsRequest {}).await)?;
    Ok(Stats {
        format: stats.format,
        key_version: stats.key_version,
        epoch: stats.epoch,
        facts: stats.facts,
        nimbers: stats.nimbers,
        not_nimbers: stats.not_nimbers,
        land_trees: stats.land_trees,
        trees: stats.trees,
        misere_outcomes: stats.misere_outcomes,
        jobs: stats.jobs,
        bytes: stats.disk_bytes,
    })
}

fn read(folder: &Path) -> Result<Stats, Failure> {
    let stats = roles::existing_store(folder)?.stats();
    Ok(Stats {
        format: stats.format,
        key_version: stats.key_version,
        epoch: stats.epoch.0,
        facts: stats.facts,
        nimbers: stats.nimbers,
        not_nimbers: stats.not_nimbers,
        land_trees: stats.land_trees,
        trees: stats.trees,
        misere_outcomes: stats.misere_outcomes,
        jobs: stats.jobs,
        bytes: stats.bytes,
    })
}

#[derive(Serialize)]
struct Stats {
    format: u32,
    key_version: u32,
    epoch: u64,
    facts: u64,
    nimbers: u64,
    not_nimbers: u64,
    land_trees: u64,
    trees: u64,
    misere_outcomes: u64,
    jobs: u64,
    bytes: u64,
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, count) in [
            ("format", self.format.into()),
            ("key version", self.key_version.into()),
            ("epoch", self.epoch),
            ("facts", self.facts),
            ("  nimbers", self.nimbers),
            ("  nimbers ruled out", self.not_nimbers),
            ("  lands' trees", self.land_trees),
            ("  trees", self.trees),
            ("  misère outcomes", self.misere_outcomes),
            ("jobs", self.jobs),
        ] {
            writeln!(f, "{name:20} {}", HumanCount(count))?;
        }
        write!(
            f,
            "{:20} {}",
            "on disk",
            ByteSize(self.bytes).display().si()
        )
    }
}
