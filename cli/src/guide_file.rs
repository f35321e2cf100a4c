//! Reading and writing a guide's file.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use sprouts_solver::Guide;
use tempfile::NamedTempFile;

use crate::failure::Failure;
use crate::text;

/// The guide that a setting names.
#[derive(Clone, Debug)]
pub(crate) enum GuideName {
    Untrained,
    File(PathBuf),
}

impl GuideName {
    pub(crate) fn load(&self) -> Result<Guide, Failure> {
        match self {
            Self::Untrained => Ok(Guide::untrained()),
            Self::File(path) => read(path).map_err(|why| {
                Failure::bad_input(format!("cannot load {}: {why}", text::path(path)))
            }),
        }
    }
}

fn read(path: &Path) -> io::Result<Guide> {
    let mut bytes = Vec::new();
    let enough_to_refuse = Guide::MAX_BYTES as u64 + 1;
    File::open(path)?
        .take(enough_to_refuse)
        .read_to_end(&mut bytes)?;
    Guide::from_bytes(&bytes).map_err(io::Error::other)
}

/// A path that a guide can be saved to.
pub(crate) struct Destination(PathBuf);

impl Destination {
    /// Finds out now, and not after the training, whether `path` can be written.
    pub(crate) fn check(path: &Path) -> Result<Self, Failure> {
        let checked = replaceable(path).map(Self).and_then(|destination| {
            destination.draft()?;
            Ok(destination)
        });
        checked.map_err(|error| Failure::bad_input(cannot_write(path, &error)))
    }

    /// Replaces the file in one step, so that no reader or crash sees half a guide.
    pub(crate) fn save(&self, guide: &Guide) -> Result<(), Failure> {
        let saved = self.draft().and_then(|mut draft| {
            draft.write_all(&guide.to_bytes())?;
            draft.as_file().sync_all()?;
            draft.persist(&self.0)?;
            Ok(())
        });
        saved.map_err(|error| Failure::failed(cannot_write(&self.0, &error)))
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        // Those of any new file; a temporary one is otherwise private.
        let permissions = Permissions::from_mode(0o666);
        tempfile::Builder::new()
            .permissions(permissions)
            .tempfile_in(self.0.parent().unwrap_or(&self.0))
            // Its own message names the draft, which the user has never heard of.
            .map_err(|error| error.kind().into())
    }
}

/// The real path of a plain file, or of one that does not exist yet.
fn replaceable(path: &Path) -> io::Result<PathBuf> {
    let not_a_file = || io::Error::other("it is not a plain file");
    match fs::metadata(path) {
        Ok(found) if !found.is_file() => Err(not_a_file()),
        Ok(found) if found.permissions().readonly() => Err(io::Error::other("it is read-only")),
        Ok(_) => fs::canonicalize(path),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let is_name = |name: &&std::ffi::OsStr| {
                let typed = path.as_os_str().as_encoded_bytes();
                typed.ends_with(name.as_encoded_bytes())
            };
            let name = path.file_name().filter(is_name).ok_or_else(not_a_file)?;
            Ok(fs::canonicalize(path.with_file_name("."))?.join(name))
        }
        Err(error) => Err(error),
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> String {
    format!("cannot write {}: {error}", text::path(path))
}
