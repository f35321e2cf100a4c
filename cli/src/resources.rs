//! The cores and memory that this process may use, under cgroup and Slurm limits.

use std::num::NonZero;

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// Stands in when the system will not say how much memory it has.
const ASSUMED_MEMORY: u64 = 2 << 30;

pub(crate) fn cores() -> usize {
    // The standard library reads the affinity mask and the cgroup's quota.
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    slurm_cores(&variable).map_or(cores, |granted| cores.min(granted as usize))
}

pub(crate) fn memory() -> u64 {
    let Ok(mut system) = System::new() else {
        return slurm_memory(&variable).unwrap_or(ASSUMED_MEMORY);
    };
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let cgroup = sysinfo::get_current_pid().ok().and_then(|pid| {
        let nothing = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, nothing);
        Some(system.process(pid)?.cgroup_limits()?.total_memory)
    });
    let limits = [Some(system.total_memory()), cgroup, slurm_memory(&variable)];
    limits
        .into_iter()
        .flatten()
        .filter(|&bytes| bytes > 0)
        .min()
        .unwrap_or(ASSUMED_MEMORY)
}

/// Slurm writes 0 for "no limit".
fn variable(name: &str) -> Option<u64> {
    std::env::var(name)
        .ok()?
        .parse()
        .ok()
        .filter(|&number| number > 0)
}

fn slurm_cores(variable: &impl Fn(&str) -> Option<u64>) -> Option<u64> {
    variable("SLURM_CPUS_PER_TASK").or_else(|| variable("SLURM_CPUS_ON_NODE"))
}

/// A node's memory is shared among its tasks as its cores are.
fn slurm_memory(variable: &impl Fn(&str) -> Option<u64>) -> Option<u64> {
    let cores = slurm_cores(variable).unwrap_or(1);
    let mebibytes = match variable("SLURM_MEM_PER_NODE") {
        Some(node) => {
            let node_cores = variable("SLURM_CPUS_ON_NODE").unwrap_or(cores).max(cores);
            node.saturating_mul(cores) / node_cores
        }
        None => variable("SLURM_MEM_PER_CPU")?.saturating_mul(cores),
    };
    Some(mebibytes.saturating_mul(1 << 20))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mebibytes(variables: &[(&str, u64)]) -> Option<u64> {
        let variable = |name: &str| {
            let name = name.strip_prefix("SLURM_")?;
            Some(variables.iter().find(|(known, _)| *known == name)?.1)
        };
        slurm_memory(&variable).map(|bytes| bytes >> 20)
    }

    #[test]
    fn a_slurm_task_gets_its_share_of_the_node() {
        assert_eq!(mebibytes(&[("CPUS_ON_NODE", 8)]), None);
        assert_eq!(
            mebibytes(&[("MEM_PER_NODE", 800), ("CPUS_ON_NODE", 8)]),
            Some(800)
        );
        assert_eq!(
            mebibytes(&[
                ("MEM_PER_NODE", 800),
                ("CPUS_ON_NODE", 8),
                ("CPUS_PER_TASK", 2)
            ]),
            Some(200)
        );
        assert_eq!(
            mebibytes(&[("MEM_PER_CPU", 100), ("CPUS_PER_TASK", 3)]),
            Some(300)
        );
    }
}
