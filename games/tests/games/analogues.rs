//! The analogues of children, against the same lands with six spots struck from their text.

use fastrand::Rng;
use sprouts_games::{Children, Fingerprint, Land, MoveGenerator, Nimber};

use crate::support::*;

fn by_text(generator: &mut dyn MoveGenerator, land: &Land) -> Vec<(Fingerprint, Nimber)> {
    let whole = text(&land.clone().into());
    let smaller = whole.match_indices("0*").filter_map(|(at, _)| {
        let (before, after) = whole.split_at(at + 2);
        let rest = after.trim_start_matches(|it: char| it.is_ascii_digit());
        let count: usize = after[..after.len() - rest.len()].parse().unwrap();
        (count > 6).then(|| parse(&format!("{before}{}{rest}", count - 6)))
    });
    let named = smaller.filter_map(|position| {
        let (simpler, heap) = generator.simplify(&position);
        let mut summaries = Children::default();
        generator.summarise(simpler.lands(), &mut summaries);
        match summaries.lands() {
            [only] => Some((only.fingerprint, heap)),
            _ => None,
        }
    });
    named.collect()
}

#[test]
fn an_analogue_has_six_fewer_untouched_spots_in_one_region() {
    let mut rng = Rng::with_seed(1);
    let [mut generator, mut other] = [(); 2].map(|()| GAME.rules().nimber_generator(64 << 20));
    let (mut all, mut misnamed, mut beside_heaps, mut in_later_lands) = (0, 0, 0, 0);
    for spots in (9..40).chain(9..40) {
        let mut position = parse(&format!("0*{spots}"));
        for _ in 0..8 {
            let lands = position.lands().iter();
            let Some(land) = lands.max_by_key(|it| it.key().len()).cloned() else {
                break;
            };
            let mut children = Children::default();
            (generator.expand(&land, &mut children, &mut |_| false)).unwrap();
            for _ in 0..5 {
                let (index, mut found) = (rng.usize(..children.count()), Vec::new());
                generator.analogues(&land, &children, index, &mut found);
                let lands = generator.play(&land, children.get(index).0);
                for (place, land) in (0..).zip(&lands) {
                    let wanted = by_text(&mut *other, land);
                    let own = Vec::from_iter(found.iter().filter(|it| it.place == place));
                    assert_eq!(own.len(), wanted.len(), "{}", text(&land.clone().into()));
                    for it in own {
                        all += 1;
                        misnamed += usize::from(!wanted.contains(&(it.fingerprint, it.heap)));
                        beside_heaps += usize::from(it.heap != Nimber::ZERO);
                        in_later_lands += usize::from(place > 0);
                    }
                }
                position = lands.into_iter().collect();
            }
        }
    }
    // A few lands can get two names.
    assert!(misnamed * 100 < all, "{misnamed} of {all}");
    assert!(beside_heaps > 0 && in_later_lands > 0);
}

#[test]
fn the_analogue_of_a_sum_has_six_fewer_untouched_spots_in_its_largest_region() {
    let mut generator = GAME.rules().misere_generator(64 << 20);
    for (whole, smaller) in [
        ("0*21", Some("0*15")),
        ("0*8", Some("0*2")),
        ("0*9.AB|0*11.AB", Some("0*9.AB|0*5.AB")),
        ("0*10+0*8.A|0*2.A+1a1a", Some("0*4+0*8.A|0*2.A+1a1a")),
        ("0*4+0*15.1aAa|0.A", Some("0*4+0*9.1aAa|0.A")),
        ("0*9+0*9", Some("0*3+0*9")),
        ("0*7+0*7.A|0*6.A", None),
        ("!", None),
    ] {
        assert_eq!(
            generator.analogue_of(&parse(whole)),
            smaller.map(parse),
            "{whole}"
        );
    }
}
