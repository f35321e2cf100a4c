use std::sync::atomic::{AtomicBool, AtomicU64};

use fastrand::Rng;
use sprouts_games::{Fact, MisereSum, Nimber, Outcome, TreeName};
use sprouts_storage::{Imported, Piece, Row, SourceId, Stats, Store, StoreError};

use crate::{GAME, assert_counts, land, nimber, shown, start, worker, write};

fn try_import(store: &Store, files: &[&[Fact]], stop: bool) -> Result<Imported, StoreError> {
    let mut import = store.import(GAME);
    for (name, facts) in ('a'..).zip(files) {
        import.add(Piece::File(name.into()))?;
        let rows = (1..)
            .zip(facts.to_vec())
            .map(|(line, fact)| Row { line, fact });
        import.add(Piece::Rows(rows.collect()))?;
    }
    import.commit(&AtomicBool::new(stop), &AtomicU64::new(0))
}

/// Each file's source, and its count of new rows.
pub(crate) fn import(store: &Store, files: &[&[Fact]]) -> Vec<(SourceId, u64)> {
    match try_import(store, files, false).unwrap() {
        Imported::Files(files) => files.iter().map(|file| (file.source, file.new)).collect(),
        conflicts => panic!("{conflicts:?}"),
    }
}

fn contents(store: &Store) -> (Stats, Vec<Fact>) {
    assert_counts(store);
    (
        Stats {
            bytes: 0,
            ..store.stats()
        },
        shown(store),
    )
}

/// More distinct facts than one page holds.
pub(crate) fn many() -> Vec<Fact> {
    let sides = (1..100).flat_map(|more| (1..=more).map(move |fewer| (more, fewer)));
    let fact = |(more, fewer)| {
        let position = GAME.rules().parse(&format!("0*{more}.AB|0*{fewer}.AB"));
        Fact::Nimber(position.unwrap().lands()[0].clone(), Nimber(fewer))
    };
    sides.map(fact).collect()
}

#[test]
fn each_file_is_a_source_of_what_it_said_first() {
    let store = Store::temporary(16 << 20).unwrap();
    let lacks = Fact::NotNimber(land(2), Nimber(5));
    let _ = write(&store, worker(&store, "worker"), &[nimber(1, 0), lacks]).unwrap();
    let first = [nimber(3, 1), nimber(1, 0), nimber(2, 0), nimber(3, 1)];
    let imported = import(&store, &[&first, &[], &[nimber(2, 0), nimber(4, 1)]]);
    assert_eq!(
        imported,
        [(SourceId(2), 2), (SourceId(3), 0), (SourceId(4), 1)]
    );
    let found = store.look_up(GAME, &[nimber(2, 0).subject()]).unwrap();
    assert_eq!((found.len(), found[0].source), (1, SourceId(2)));
    assert_counts(&store);

    store.withdraw(SourceId(4)).unwrap();
    store.sweep().unwrap();
    assert_eq!((store.stats().nimbers, store.stats().hidden), (3, 0));
}

#[test]
fn conflicts_name_both_sides_and_change_nothing() {
    let store = Store::temporary(16 << 20).unwrap();
    let proved = [nimber(1, 0), Fact::NotNimber(land(2), Nimber(5))];
    let _ = write(&store, worker(&store, "worker"), &proved).unwrap();
    let before = contents(&store);
    let first = [
        nimber(3, 1),
        nimber(2, 5),
        nimber(1, 7),
        nimber(3, 2),
        nimber(4, 1),
    ];
    let imported = try_import(&store, &[&first, &many(), &[nimber(4, 0)]], false);
    let Imported::Conflicts { count: 4, first } = imported.unwrap() else {
        panic!("not four conflicts");
    };
    let told = first.iter().map(|it| {
        let [row, other] =
            [&it.row, &it.other].map(|it| format!("{} {:?} {}", it.name, it.line, it.value));
        format!("{}: {row}, {other}", it.subject)
    });
    assert_eq!(
        Vec::from_iter(told),
        [
            "0*2: a Some(2) *5, worker None not *5",
            "0!: a Some(3) *7, worker None *0",
            "0*3: a Some(4) *2, a Some(1) *1",
            "0*4: c Some(1) *0, a None *1",
        ]
    );
    assert_eq!(contents(&store), before);
}

#[test]
fn a_few_stored_facts_are_found_among_many_rows_and_what_a_failed_import_left() {
    let (store, rows) = (Store::temporary(16 << 20).unwrap(), many());
    let few = Vec::from_iter(rows.iter().step_by(500).cloned());
    let _ = write(&store, worker(&store, "worker"), &few).unwrap();
    let failed = try_import(&store, &[&rows, &[nimber(1, 0), nimber(1, 1)]], false);
    assert!(matches!(failed, Ok(Imported::Conflicts { count: 1, .. })));
    assert_eq!(
        import(&store, &[&rows])[0].1,
        (rows.len() - few.len()) as u64
    );
    assert_counts(&store);
}

#[test]
fn a_stop_or_a_missing_tree_changes_nothing() {
    let store = Store::temporary(16 << 20).unwrap();
    let before = contents(&store);
    let stopped = try_import(&store, &[&[nimber(1, 0)]], true);
    assert!(matches!(stopped, Err(StoreError::Stopped)));
    let orphan = Fact::LandTree(land(1), TreeName::of(&[]));
    let refused = try_import(&store, &[&[nimber(1, 0)], &[orphan]], false);
    assert!(matches!(refused, Err(StoreError::UnknownTree(_))));
    assert_eq!(contents(&store), before);
}

#[test]
fn trees_stay_before_what_names_them() {
    let store = Store::temporary(16 << 20).unwrap();
    let (mut heaps, mut facts) = (Vec::new(), Vec::new());
    for _ in 0..20 {
        facts.push(Fact::Tree(heaps.clone()));
        heaps.push(TreeName::of(&heaps));
        heaps.sort_unstable();
    }
    let sum = MisereSum::new(start(2), heaps.clone(), true);
    let naming = [
        Fact::LandTree(land(1), heaps[3]),
        Fact::Misere(sum, Outcome::Win),
    ];
    let file = [&facts[..], &facts, &naming].concat();
    assert_eq!(import(&store, &[&file])[0].1, 22);
    assert_eq!(shown(&store), [&facts[..], &naming].concat());
    assert_counts(&store);
}

#[test]
fn importing_again_brings_hidden_facts_back() {
    let store = Store::temporary(16 << 20).unwrap();
    let later = many();
    let imported = import(&store, &[&[nimber(1, 9)], &later]);
    store.withdraw(imported[0].0).unwrap();
    // The sweep is left to the import.
    assert_eq!(import(&store, &[&later])[0].1, later.len() as u64);
    assert_eq!(
        (store.stats().facts, store.stats().hidden),
        (later.len() as u64, 0)
    );
    assert_counts(&store);
}

#[test]
fn withdrawing_a_file_that_added_nothing_hides_nothing() {
    let store = Store::temporary(16 << 20).unwrap();
    let imported = import(&store, &[&[nimber(1, 0)], &[nimber(1, 0)], &[nimber(2, 0)]]);
    store.withdraw(imported[1].0).unwrap();
    assert_eq!(shown(&store), [nimber(1, 0), nimber(2, 0)]);
}

/// The model is a list of facts and their sources, in the order of writing.
#[test]
fn any_run_of_writes_imports_and_withdrawals_matches_a_plain_list() {
    for seed in 0..8 {
        let (store, mut rng) = (Store::temporary(16 << 20).unwrap(), Rng::with_seed(seed));
        let (mut model, mut sources) = (
            Vec::<(Fact, SourceId)>::new(),
            Vec::<(SourceId, bool)>::new(),
        );
        for _ in 0..60 {
            let facts = Vec::from_iter((0..3).map(|_| nimber(rng.usize(1..25), rng.u16(..10) / 9)));
            let is_free = |model: &[(Fact, _)], fact: &Fact| {
                model.iter().all(|(old, _)| old.subject() != fact.subject())
            };
            let source = match rng.u8(..5) {
                0 if !sources.is_empty() => {
                    let (source, is_import) = sources.swap_remove(rng.usize(..sources.len()));
                    store.withdraw(source).unwrap();
                    store.sweep().unwrap();
                    if !is_import || model.iter().any(|(_, of)| *of == source) {
                        model.retain(|(_, of)| *of < source);
                    }
                    None
                }
                1 | 2 => match try_import(&store, &[&facts], false).unwrap() {
                    Imported::Files(files) => Some((files[0].source, true)),
                    Imported::Conflicts { .. } => {
                        let all = Vec::from_iter(facts.iter().chain(model.iter().map(|it| &it.0)));
                        assert!(
                            facts
                                .iter()
                                .any(|row| all.iter().any(|it| it.contradicts(row)))
                        );
                        None
                    }
                },
                _ => {
                    let source = worker(&store, "worker");
                    let _ = write(&store, source, &facts).unwrap();
                    Some((source, false))
                }
            };
            sources.extend(source);
            for fact in facts {
                if let Some((source, _)) = source.filter(|_| is_free(&model, &fact)) {
                    model.push((fact, source));
                }
            }
            let (_, stored) = contents(&store);
            assert_eq!(stored.len(), model.len(), "seed {seed}");
            assert!(
                model.iter().all(|(fact, _)| stored.contains(fact)),
                "seed {seed}"
            );
        }
    }
}
