//! Scans and backups.

use std::collections::HashSet;
use std::fs;
use std::sync::atomic::AtomicBool;

use sprouts_games::{Fact, Nimber};
use sprouts_storage::{Backup, FileChunk, Sample, Selection, Store, StoreError, Topic};

use crate::import::{import, many};
use crate::{assert_counts, land, nimber, open, shown, worker, write};

fn scan(store: &Store, selection: Selection) -> Vec<Fact> {
    let mut facts = Vec::new();
    let scanned = store.scan(selection, &AtomicBool::new(false), |page| {
        facts.extend(page.into_iter().map(|stored| stored.fact));
        true
    });
    scanned.map(|()| facts).unwrap()
}

#[test]
fn a_scan_selects_by_topic_source_and_lot() {
    let store = Store::temporary(16 << 20).unwrap();
    let own = [
        nimber(1, 0),
        Fact::NotNimber(land(2), Nimber(1)),
        Fact::Tree(Vec::new()),
    ];
    let source = worker(&store, "worker");
    let _ = write(&store, source, &own).unwrap();
    import(&store, &[&many()]);

    let all = Selection::default();
    assert_eq!(scan(&store, all), shown(&store));
    let source = Some(source);
    assert_eq!(scan(&store, Selection { source, ..all }), own);
    assert_eq!(
        scan(
            &store,
            Selection {
                source,
                topic: Topic::Nimbers,
                ..all
            }
        ),
        own[..1]
    );
    assert_eq!(
        scan(
            &store,
            Selection {
                topic: Topic::Misere,
                ..all
            }
        ),
        own[2..]
    );

    let draw = |seed| {
        scan(
            &store,
            Selection {
                sample: Some(Sample { size: 400, seed }),
                ..all
            },
        )
    };
    let drawn = HashSet::<Fact>::from_iter(draw(1));
    assert_eq!(
        (drawn.len(), draw(1) == draw(1), draw(1) == draw(2)),
        (400, true, false)
    );
    for quarter in shown(&store).chunks_exact(1_238) {
        let share = quarter.iter().filter(|fact| drawn.contains(fact)).count();
        assert!((70..130).contains(&share), "{share}");
    }
}

#[test]
fn a_scan_sees_one_moment() {
    let store = Store::temporary(16 << 20).unwrap();
    let (source, count) = import(&store, &[&many()])[0];
    let mut seen = 0;
    let scanned = store.scan(Selection::default(), &AtomicBool::new(false), |page| {
        if seen == 0 {
            store.withdraw(source).unwrap();
            store.sweep().unwrap();
        }
        seen += page.len() as u64;
        true
    });
    scanned.unwrap();
    assert_eq!((seen, store.stats().facts), (count, 0));
}

#[test]
fn a_backup_has_what_was_written_before_it_began() {
    let folder = tempfile::tempdir().unwrap();
    let [original, copy] = ["store", "copy"].map(|name| folder.path().join(name));
    let store = open(&original).unwrap();
    store.defer_syncs();
    let source = worker(&store, "worker");
    let _ = write(&store, source, &[nimber(1, 0)]).unwrap();
    let (mut backup, mut spots) = (Backup::create(&copy).unwrap(), 2..);
    let copied = store.copy_files(|chunk| {
        let _ = write(&store, source, &[nimber(spots.next().unwrap(), 0)]).unwrap();
        backup.write(chunk).is_ok()
    });
    copied.unwrap();
    backup.finish().unwrap();

    let restored = open(&copy).unwrap();
    assert_eq!(shown(&restored), [nimber(1, 0)]);
    assert_counts(&restored);
    assert!(
        fs::read_dir(original)
            .unwrap()
            .all(|it| it.unwrap().path().is_file())
    );
}

#[test]
fn a_backup_writes_only_new_files_in_its_folder_and_leaves_none_if_it_fails() {
    let folder = tempfile::tempdir().unwrap();
    let mut backup = Backup::create(&folder.path().join("copy")).unwrap();
    let mut write = |name: &str| {
        backup.write(FileChunk {
            name: name.into(),
            bytes: vec![1],
        })
    };
    for name in ["../outside", "..", "a/b", ""] {
        assert!(write(name).is_err(), "{name}");
    }
    write("000008.sst").unwrap();
    assert!(matches!(
        Backup::create(folder.path()),
        Err(StoreError::Refused(_))
    ));
    assert!(matches!(backup.finish(), Err(StoreError::Refused(_))));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}
