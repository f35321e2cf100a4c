//! What the workers see.

use std::fmt;
use std::time::Duration;

#[derive(Default)]
pub(crate) struct Tally {
    /// From sending a report to getting the next task.
    pub(crate) waits: Vec<Duration>,
    pub(crate) offered: u64,
    pub(crate) acknowledged: u64,
    pub(crate) streamed: u64,
}

/// A tally, and the time that it covers.
pub(crate) struct Rates(pub(crate) Tally, pub(crate) Duration);

impl fmt::Display for Rates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(tally, time) = self;
        let mut waits = tally.waits.clone();
        waits.sort_unstable();
        let [median, p99, most] = [50, 99, 100].map(|percent| {
            let place = (waits.len() * percent).div_ceil(100).saturating_sub(1);
            waits
                .get(place)
                .map_or(f64::NAN, |wait| wait.as_secs_f64() * 1e3)
        });
        let [tasks, stored, streamed] = [waits.len() as u64, tally.acknowledged, tally.streamed]
            .map(|count| count as f64 / time.as_secs_f64());
        writeln!(f, "facts acknowledged  {stored:.0} a second")?;
        writeln!(f, "facts streamed      {streamed:.0} a second")?;
        writeln!(f, "tasks               {tasks:.0} a second")?;
        write!(
            f,
            "wait for a task     median {median:.1} ms, 99th percentile {p99:.1} ms, longest {most:.1} ms"
        )
    }
}
