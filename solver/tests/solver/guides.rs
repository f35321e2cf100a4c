//! Training, the guide's file, and the promise that no guide changes an answer.

use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;

use fastrand::Rng;
use sprouts_games::{Node, Play};
use sprouts_solver::{Guide, Lessons, practise};

use crate::minimax::Minimax;
use crate::samples::{nodes, positions};
use crate::support::*;

const MAGIC_BYTES: usize = 16;

fn lessons(play: Play, seed: u64, children: u64) -> Lessons {
    let mut lessons = Lessons::new(GAME, play);
    for example in practise(GAME, play, &Guide::untrained(), &[], seed, children, &NEVER) {
        lessons.add(&example);
    }
    lessons
}

static TRAINED: LazyLock<Guide> = LazyLock::new(|| {
    lessons(Play::Normal, 1, 2_000_000)
        .fit(&Guide::untrained(), 1, 4, &NEVER)
        .unwrap()
        .guide
});

/// The trained guide with other weights. Its features stay, so that the rows are still found.
fn reweighted(mut float: impl FnMut() -> f32, rng: &mut Rng) -> Guide {
    let mut file = TRAINED.to_bytes();
    // An untrained guide has the dense layers and two counts of no rows.
    let dense_end = Guide::untrained().to_bytes().len() - 8;
    for word in file[MAGIC_BYTES..dense_end].as_chunks_mut().0 {
        *word = float().to_le_bytes();
    }
    for rows in row_bytes(&file, dense_end) {
        assert!(!rows.is_empty());
        rng.fill(&mut file[rows]);
    }
    Guide::from_bytes(&file).unwrap()
}

/// Where the rows for parts and for links lie. Their widths are private, so it tries all.
fn row_bytes(file: &[u8], dense_end: usize) -> [Range<usize>; 2] {
    let rows = |start: usize, width: usize| {
        let count = u32::from_le_bytes(*file.get(start..)?.first_chunk()?) as usize;
        let first = start + 4 + 4 * count;
        Some(first..first + count * width)
    };
    let widths = (1..=512).flat_map(|parts| (1..=512).map(move |links| (parts, links)));
    let layouts = widths.filter_map(|(part_width, link_width)| {
        let parts = rows(dense_end, part_width)?;
        let links = rows(parts.end, link_width)?;
        (links.end == file.len() && !links.is_empty()).then_some([parts, links])
    });
    // Other widths fit only by luck, where some weights look like a small count.
    let link_features = |[parts, links]: &[Range<usize>; 2]| links.start - parts.end;
    layouts.max_by_key(link_features).unwrap()
}

fn assert_answers_hold(name: &str, guide: Guide, minimax: &mut Minimax) {
    let mut searcher = solver_with(|it| it.guide = guide).searcher();
    for node in nodes(50, 60, 12) {
        let found = outcome(&mut searcher, &node);
        assert_eq!(found, minimax.outcome(&node), "{name}: {}", show(&node));
    }
    for row in rows(include_str!("../../../testdata/starts.tsv")).take(7) {
        let found = outcome(&mut searcher, &Node::plain(position(row[0]), Play::Normal));
        assert_eq!(found.to_string(), row[1], "{name}: {row:?}");
    }
}

#[test]
fn no_weights_change_an_answer() {
    let (mut minimax, mut rng) = (Minimax::new(), Rng::with_seed(51));
    assert_answers_hold("untrained", Guide::untrained(), &mut minimax);
    assert_answers_hold("trained", TRAINED.clone(), &mut minimax);
    type Draw = fn(&mut Rng) -> f32;
    // Random bits soon add up to NaN everywhere, so the others keep the guesses wild but finite.
    let draws: [(&str, Draw); 8] = [
        ("random bits", |rng| f32::from_bits(rng.u32(..))),
        ("small", |rng| (rng.f32() - 0.5) / 4.0),
        ("middling", |rng| rng.f32() * 2.0 - 1.0),
        ("large", |rng| (rng.f32() - 0.5) * 1e6),
        ("zero", |_| 0.0),
        ("NaN", |_| f32::NAN),
        ("infinite", |_| f32::INFINITY),
        ("negatively infinite", |_| f32::NEG_INFINITY),
    ];
    for (name, draw) in draws {
        let mut floats = rng.fork();
        let guide = reweighted(|| draw(&mut floats), &mut rng);
        assert_answers_hold(name, guide, &mut minimax);
    }
}

#[test]
fn no_misere_weights_change_an_answer() {
    let (mut minimax, mut rng) = (Minimax::new(), Rng::with_seed(53));
    let fit = lessons(Play::Misere, 1, 300_000).fit(&TRAINED, 1, 1, &NEVER);
    let trained = fit.unwrap().guide;
    assert_answers_hold("trained for misère", trained.clone(), &mut minimax);

    let first_float = TRAINED.to_bytes().len() + "misere".len();
    let dense_bytes = Guide::untrained().to_bytes().len() - MAGIC_BYTES - 8;
    for reach in [0.0, 0.25, 2.0, 1e6, f32::INFINITY, f32::NAN] {
        let mut file = trained.to_bytes();
        for word in file[first_float..][..dense_bytes].as_chunks_mut().0 {
            *word = ((rng.f32() - 0.5) * reach).to_le_bytes();
        }
        let guide = Guide::from_bytes(&file).unwrap();
        assert_answers_hold(&format!("within {reach}"), guide, &mut minimax);
    }
}

#[test]
fn the_built_in_guide_saves_work_in_misere_play() {
    let work = |guide: Guide| {
        let mut searcher = solver_with(|it| it.guide = guide).searcher();
        let nodes = positions(54, 20, 33).into_iter();
        let nodes = nodes.map(|position| Node::plain(position, Play::Misere));
        nodes
            .map(|node| solve(&mut searcher, &node).children)
            .sum::<u64>()
    };
    assert!(work(Guide::built_in()) < work(Guide::untrained()));
}

#[test]
fn larger_lands_look_costlier_even_among_the_open_starts() {
    let mut searcher = searcher();
    let works = [41, 53, 65, 77, 89, 101].map(|spots| {
        let node = Node::plain(position(&format!("0*{spots}.AB|0*23.AB")), Play::Normal);
        searcher.search(&node, 0, &NEVER).unwrap().estimate.loss()
    });
    assert!(works.is_sorted_by(|a, b| 2.0 * a < *b), "{works:?}");
}

/// A geometric mean, since any one position is chaotic and would rule a sum.
fn work(guide: &Guide) -> f64 {
    let cold = |position| {
        let mut searcher = solver_with(|it| it.guide = guide.clone()).searcher();
        let children = solve(&mut searcher, &Node::plain(position, Play::Normal)).children;
        (children as f64).ln_1p()
    };
    (positions(52, 40, 39).into_iter().map(cold).sum::<f64>() / 40.0).exp()
}

#[test]
fn training_saves_work_on_other_positions() {
    let works = [&Guide::built_in(), &TRAINED, &Guide::untrained()].map(work);
    assert!(works.is_sorted_by(|a, b| a < b), "{works:?}");
}

#[test]
fn a_few_more_lessons_take_little_from_a_trained_guide() {
    let fit = lessons(Play::Normal, 3, 100_000).fit(&Guide::built_in(), 3, 1, &NEVER);
    let further = fit.unwrap().guide;
    assert!(further.to_bytes() != Guide::built_in().to_bytes());
    assert!(further.to_bytes().len() >= Guide::built_in().to_bytes().len());
    let [before, after] = [&Guide::built_in(), &further].map(work);
    assert!(after < 1.1 * before, "{before} and {after}");
}

#[test]
fn the_seeds_alone_decide_the_guide() {
    for play in [Play::Normal, Play::Misere] {
        let file = |practice_seed, fit_seed| {
            let fit =
                lessons(play, practice_seed, 100_000).fit(&Guide::untrained(), fit_seed, 1, &NEVER);
            fit.unwrap().guide.to_bytes()
        };
        let first = file(1, 1);
        assert!(first == file(1, 1));
        assert!(first != file(2, 1));
        assert!(first != file(1, 2));
    }
}

#[test]
fn a_fit_on_several_threads_repeats_and_learns_as_much_as_on_one() {
    for play in [Play::Normal, Play::Misere] {
        let mut lessons = lessons(play, 1, 300_000);
        let [alone, shared, again] = [1, 3, 3].map(|threads| {
            lessons.set_replicas(threads);
            lessons.fit(&Guide::untrained(), 1, 3, &NEVER).unwrap()
        });
        assert!(shared.guide.hash() == again.guide.hash());
        assert!(shared.guide.hash() != alone.guide.hash());
        assert!(
            shared.surprise < 1.25 * alone.surprise,
            "{shared:?} {alone:?}"
        );
    }
}

#[test]
fn the_mean_of_equal_guides_is_that_guide() {
    assert!(Guide::mean(&[]).is_none());
    for guide in [Guide::built_in(), Guide::untrained()] {
        let mean = Guide::mean(&[guide.clone(), guide.clone(), guide.clone()]);
        assert_eq!(mean.unwrap().hash(), guide.hash());
    }
}

#[test]
fn the_mean_of_two_guides_has_each_weight_halfway() {
    let mut rng = Rng::with_seed(55);
    let files = [0.25, 0.75].map(|weight| reweighted(|| weight, &mut rng));
    let mean = Guide::mean(&files).unwrap().to_bytes();
    let [first, second] = files.map(|guide| guide.to_bytes());
    let dense_end = Guide::untrained().to_bytes().len() - 8;
    let floats = mean[MAGIC_BYTES..dense_end].as_chunks().0;
    assert!(floats.iter().all(|&word| f32::from_le_bytes(word) == 0.5));
    assert_eq!(mean.len(), first.len());
    for place in row_bytes(&first, dense_end).into_iter().flatten() {
        let [mean, a, b] = [&mean, &first, &second].map(|it| i32::from(it[place].cast_signed()));
        assert!((a + b - 2 * mean).abs() <= 1, "{a} and {b} give {mean}");
    }
}

#[test]
fn a_stopped_fit_gives_no_guide() {
    let stopped = AtomicBool::new(true);
    assert!(
        lessons(Play::Normal, 1, 50_000)
            .fit(&Guide::untrained(), 1, 1, &stopped)
            .is_none()
    );
}

#[test]
fn a_file_reads_back_as_it_was() {
    for guide in [Guide::built_in(), Guide::untrained(), TRAINED.clone()] {
        let file = guide.to_bytes();
        assert!(Guide::from_bytes(&file).unwrap().to_bytes() == file);
        assert_eq!(guide.hash(), xxhash_rust::xxh3::xxh3_64(&file));
    }
}

#[test]
fn cut_or_foreign_files_are_refused() {
    let refusal = |file: &[u8]| Guide::from_bytes(file).unwrap_err().to_string();
    let file = TRAINED.to_bytes();
    let dense_end = Guide::untrained().to_bytes().len() - 8;
    let [parts, links] = row_bytes(&file, dense_end);
    let seams = [dense_end, parts.start, parts.end, links.start];
    let around_seams = seams.into_iter().flat_map(|seam| seam - 4..=seam + 4);
    for length in around_seams.chain([MAGIC_BYTES, file.len() - 1]) {
        assert!(refusal(&file[..length]).contains("cut short"), "{length}");
    }

    let changed = |at: usize, bytes: &[u8]| {
        let mut file = file.clone();
        file[at..][..bytes.len()].copy_from_slice(bytes);
        file
    };
    for (foreign, reason) in [
        (Vec::new(), "does not start"),
        (changed(0, b"\x7fELF"), "does not start"),
        (changed(MAGIC_BYTES - 1, b"0"), "another version"),
        (changed(dense_end, &[0xff; 4]), "cut short"),
        ([&file[..], &[0]].concat(), "left over"),
        (vec![0; Guide::MAX_BYTES + 1], "larger"),
    ] {
        assert!(refusal(&foreign).contains(reason), "{reason}");
    }
}
