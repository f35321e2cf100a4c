//! `store backup`.

use std::fmt;
use std::path::Path;

use bytesize::ByteSize;
use serde::Serialize;
use sprouts_storage::Backup;

use super::errand::Errand;
use super::holder;
use crate::failure::Failure;
use crate::text;

pub(super) fn run(folder: &Path, errand: &Errand<'_>) -> Result<(), Failure> {
    let holder = holder::existing(errand)?;
    let cannot = |error| format!("cannot back up to {}: {error}", text::path(folder));
    let mut backup = Backup::create(folder).map_err(|error| Failure::BadInput(cannot(error)))?;
    let meter = errand.meter("bytes copied");
    holder.copy_files(&mut |chunk| {
        meter.add(chunk.bytes.len());
        backup
            .write(chunk)
            .map_err(|error| Failure::Failed(cannot(error)))
    })?;
    let bytes = backup
        .finish()
        .map_err(|error| Failure::Failed(cannot(error)))?;
    drop(meter);
    errand.settings.output().print(&Copied {
        folder: folder.to_string_lossy().into(),
        bytes,
        seconds: errand.seconds(),
    })
}

#[derive(Serialize)]
struct Copied {
    folder: String,
    bytes: u64,
    seconds: f64,
}

impl fmt::Display for Copied {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = ByteSize(self.bytes).display().si();
        write!(f, "copied {size} to {}", text::escaped(&self.folder))
    }
}
