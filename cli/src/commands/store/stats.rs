//! `store stats`.

use std::fmt;

use bytesize::ByteSize;
use indicatif::HumanCount;
use serde::Serialize;

use super::errand::Errand;
use super::holder;
use crate::failure::Failure;

pub(super) fn run(errand: &Errand<'_>) -> Result<(), Failure> {
    let stats = holder::existing(errand)?.stats()?;
    errand.settings.output().print(&Stats {
        format: stats.format,
        key_version: stats.key_version,
        epoch: stats.epoch.0,
        facts: stats.facts,
        nimbers: stats.nimbers,
        not_nimbers: stats.not_nimbers,
        land_trees: stats.land_trees,
        trees: stats.trees,
        misere_outcomes: stats.misere_outcomes,
        hidden: stats.hidden,
        sources: stats.sources,
        jobs: stats.jobs,
        bytes: stats.bytes,
    })
}

/// A line for each count.
pub(super) fn write_counts(f: &mut fmt::Formatter<'_>, counts: &[(&str, u64)]) -> fmt::Result {
    let line = |&(name, count): &(&str, u64)| writeln!(f, "{name:20} {}", HumanCount(count));
    counts.iter().try_for_each(line)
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
    hidden: u64,
    sources: u64,
    jobs: u64,
    bytes: u64,
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_counts(
            f,
            &[
                ("format", self.format.into()),
                ("key version", self.key_version.into()),
                ("epoch", self.epoch),
                ("facts", self.facts),
                ("  nimbers", self.nimbers),
                ("  nimbers ruled out", self.not_nimbers),
                ("  lands' trees", self.land_trees),
                ("  trees", self.trees),
                ("  misère outcomes", self.misere_outcomes),
                ("hidden facts", self.hidden),
                ("sources", self.sources),
                ("jobs", self.jobs),
            ],
        )?;
        write!(
            f,
            "{:20} {}",
            "on disk",
            ByteSize(self.bytes).display().si()
        )
    }
}
