//! `census`: counting the distinct trees below a position.

use std::ffi::OsString;
use std::fmt;

use serde::Serialize;
use sprouts_solver::CensusError;

use crate::failure::Failure;
use crate::memory::Plan;
use crate::settings::Settings;
use crate::stop::Stop;
use crate::{targets, text};

pub(super) async fn run(target: OsString, settings: &Settings) -> Result<(), Failure> {
    let stop = Stop::listen(settings.timeout())?;
    let game = settings.game();
    let plan = Plan::worker(settings)?;
    for target in targets::read(game, vec![target], None, &stop).await? {
        let line = stop.bound_thread(move |stopped| {
            let solver = plan.solver_settings();
            let census = sprouts_solver::census(game, &target.position, &solver, stopped);
            let census = census.map_err(|error| {
                let advice = if error == CensusError::OutOfMemory {
                    "; raise --memory"
                } else {
                    ""
                };
                Failure::failed(format!(
                    "no census of {}: {error}{advice}",
                    text::shortened(&target.typed)
                ))
            })?;
            Ok(Census {
                position: game.rules().text(&target.position),
                target: target.typed,
                positions: census.positions,
                trees: census.trees,
                reduced_trees: census.reduced_trees,
            })
        });
        settings.output().print(&line.await?)?;
    }
    Ok(())
}

#[derive(Serialize)]
struct Census {
    target: String,
    position: String,
    positions: u64,
    trees: u64,
    reduced_trees: u64,
}

impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            target,
            positions,
            trees,
            reduced_trees,
            ..
        } = self;
        let target = text::escaped(target);
        write!(
            f,
            "{target}  {trees} trees, {reduced_trees} reduced trees, {positions} positions"
        )
    }
}
