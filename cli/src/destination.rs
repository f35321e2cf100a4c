//! A file that a long command writes at its end.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::failure::Failure;
use crate::text;

/// A path that can be written.
pub(crate) struct Destination(PathBuf);

impl Destination {
    /// Finds out now, and not after the work, whether `path` can be written.
    pub(crate) fn check(path: &Path) -> Result<Self, Failure> {
        let checked = replaceable(path).map(Self).and_then(|destination| {
            destination.draft()?;
            Ok(destination)
        });
        checked.map_err(|error| Failure::bad_input(cannot_write(path, &error)))
    }

    /// Replaces the file in one step, so that no reader or crash sees half of it.
    pub(crate) async fn save<T>(
        &self,
        write: impl AsyncFnOnce(File) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let failure = |error| self.failure(&error);
        let draft = self.draft().map_err(failure)?;
        let written = write(draft.as_file().try_clone().map_err(failure)?).await?;
        draft.as_file().sync_all().map_err(failure)?;
        draft.persist(&self.0).map_err(|it| failure(it.error))?;
        Ok(written)
    }

    pub(crate) fn failure(&self, error: &io::Error) -> Failure {
        Failure::failed(cannot_write(&self.0, error))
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
