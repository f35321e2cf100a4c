//! Seeded fuzzing. `FUZZ_ROUNDS` makes it run for longer.

use fastrand::Rng;

use crate::*;

const PIECES: &[&str] = &[
    "0", "1", "2", "3", "a", "b", "A", "B", "m(", "Z(", "n(9)", ")", "0*", "499", ".", "|", "+",
    "*", "@", "!", "-", "[", "]", ",", " ", "\n", "é", "\0", "lost ", "reply ", "equal ", "tree ",
    "rule ", "0*10.", "0*11.", "end",
];

fn mutated(text: &str, rng: &mut Rng) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..bytes.len());
        let end = (at + rng.usize(..3)).min(bytes.len());
        let new = match rng.u8(..4) {
            0 => Vec::new(),
            1 => bytes[rng.usize(..bytes.len())..]
                .iter()
                .take(rng.usize(..40))
                .copied()
                .collect(),
            _ => PIECES[rng.usize(..PIECES.len())].into(),
        };
        bytes.splice(at..end, new);
    }
    bytes
}

#[test]
fn noise_never_panics_and_never_proves_the_opposite() {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(150, |it| it.parse().unwrap());
    let mut rng = Rng::with_seed(3);
    for proof in [NORMAL, MISERE].into_iter().chain(WITH_RULES) {
        let (text, truth) = (text_of(proof), check(proof).unwrap().answers);
        let mut refused = 0;
        for _ in 0..rounds {
            let mut damaged = proof.to_vec();
            damaged[rng.usize(..proof.len())] ^= 1 << rng.u8(..8);
            for bytes in [mutated(&text, &mut rng), damaged] {
                let Ok(verdict) = check(bytes) else {
                    refused += 1;
                    continue;
                };
                for answer in verdict.answers {
                    let mut same = truth.iter().filter(|it| it.position == answer.position);
                    assert!(same.all(|it| it.is_win == answer.is_win), "{answer:?}");
                }
            }
        }
        assert!(refused > rounds * 3 / 2, "{refused}");
    }
}
