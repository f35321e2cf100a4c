use std::fs;
use std::path::{Path, PathBuf};

use sprouts_games::{Fact, Nimber};
use sprouts_storage::StoreError;
use tempfile::TempDir;

use crate::{land, open, worker, write};

/// A closed store whose log holds 20 writes of one fact each.
fn filled() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path()).unwrap();
    let source = worker(&store, "worker");
    for spots in 1..=20 {
        let fact = Fact::NotNimber(land(spots), Nimber(9));
        assert_eq!(write(&store, source, &[fact]).unwrap().new.len(), 1);
    }
    folder
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    files.sort();
    files
}

fn edit_log(folder: &Path, edit: impl FnOnce(&mut Vec<u8>)) {
    let is_log = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "log");
    let log = files(folder).into_iter().rfind(is_log).unwrap();
    let mut bytes = fs::read(&log).unwrap();
    edit(&mut bytes);
    fs::write(log, bytes).unwrap();
}

#[test]
fn a_store_has_one_holder_at_a_time() {
    let folder = tempfile::tempdir().unwrap();
    let first = open(folder.path()).unwrap();
    assert!(matches!(open(folder.path()), Err(StoreError::Held)));
    drop(first);
    open(folder.path()).unwrap();
}

#[test]
fn only_an_empty_folder_becomes_a_store() {
    let folder = tempfile::tempdir().unwrap();
    let thesis = folder.path().join("thesis.tex");
    fs::write(&thesis, "").unwrap();
    assert!(matches!(open(folder.path()), Err(StoreError::NotAStore)));
    assert_eq!(files(folder.path()), [thesis]);

    let volume = tempfile::tempdir().unwrap();
    fs::create_dir(volume.path().join("lost+found")).unwrap();
    open(volume.path()).unwrap();
}

#[test]
fn other_versions_are_refused_untouched() {
    let folder = filled();
    let before = files(folder.path());
    let open_marked = |marker| {
        fs::write(folder.path().join("SPROUTS-STORE"), marker).unwrap();
        open(folder.path())
    };
    assert!(matches!(
        open_marked("format 99\n"),
        Err(StoreError::NewerFormat(99))
    ));
    assert!(matches!(
        open_marked("format 1\nkeys 99\n"),
        Err(StoreError::OtherKeys(99))
    ));
    assert!(matches!(open_marked(""), Err(StoreError::Damaged(_))));
    assert_eq!(files(folder.path()), before);
}

#[test]
fn a_last_write_that_a_crash_cut_short_is_dropped() {
    let folder = filled();
    edit_log(folder.path(), |log| log.truncate(log.len() - 5));
    assert_eq!(open(folder.path()).unwrap().stats().facts, 19);
}

#[test]
fn damage_inside_the_log_is_an_error() {
    let folder = filled();
    edit_log(folder.path(), |log| {
        let middle = log.len() / 2;
        log[middle] ^= 0xff;
    });
    assert!(matches!(open(folder.path()), Err(StoreError::Damaged(_))));
}

#[test]
fn a_store_that_lost_its_list_of_files_is_not_replaced() {
    let folder = filled();
    // Opening moves the log into tables.
    drop(open(folder.path()).unwrap());
    fs::remove_file(folder.path().join("CURRENT")).unwrap();
    assert!(open(folder.path()).is_err());
}
