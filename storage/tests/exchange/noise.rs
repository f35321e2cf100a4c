//! Damaged and random files are refused, or read as facts that can be written and read again.

use fastrand::Rng;
use sprouts_storage::exchange::Format;

use crate::packing::packings;
use crate::*;

fn damaged(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    const LIKELY: &[u8] = b"0012aabABZmn()..||+*! \t\r\n\n#[]f\0\xff\xc3";
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.usize(1..=4) {
        let [at, other] = [(); 2].map(|()| rng.usize(..bytes.len()));
        let piece = bytes[other..bytes.len().min(other + rng.usize(..40))].to_vec();
        match rng.u8(..5) {
            0 => bytes[at] = rng.u8(..),
            1 => bytes[at] = *rng.choice(LIKELY).unwrap(),
            2 => bytes.insert(at, *rng.choice(LIKELY).unwrap()),
            3 => drop(bytes.splice(at..at, piece)),
            _ => drop(bytes.remove(at)),
        }
    }
    bytes
}

fn both_formats(facts: &[Fact]) -> String {
    glop(facts) + &written(Format::Misere, facts)
}

#[test]
fn a_damaged_text_gives_sound_facts_and_tame_messages() {
    let text = both_formats(&[nimbers(), misere_facts()].concat());
    let (mut rng, mut rows, mut bad_lines) = (Rng::with_seed(60), 0, 0);
    for _ in 0..2_000 {
        let bytes = damaged(text.as_bytes(), &mut rng);
        let batch = match read(&bytes[..]) {
            Ok(batch) => batch,
            Err(error) => {
                assert!(!error.to_string().contains(char::is_control), "{error:?}");
                continue;
            }
        };
        for bad in &batch.bad {
            assert!(
                (1..=bad.text.chars().count() + 1).contains(&bad.column),
                "{bad:?}"
            );
            assert!(
                bad.reason.len() < 1_000 && !bad.reason.contains(char::is_control),
                "{bad:?}"
            );
        }
        let mut found = facts_of(&batch);
        found.sort_by_key(|fact| !matches!(fact, Fact::Nimber(..)));
        assert_eq!(facts(both_formats(&found).as_bytes()), found, "{bytes:?}");
        (rows, bad_lines) = (rows + found.len(), bad_lines + batch.bad.len());
    }
    assert!(rows > 5_000 && bad_lines > 1_000, "{rows}, {bad_lines}");
}

#[test]
fn a_damaged_packing_is_noticed_or_harmless() {
    let (mut rng, mut noticed) = (Rng::with_seed(61), 0);
    for bytes in packings(NIMBERS) {
        for _ in 0..500 {
            match read(&damaged(&bytes, &mut rng)[..]) {
                Ok(batch) if batch.bad.is_empty() => assert_eq!(facts_of(&batch), nimbers()),
                _ => noticed += 1,
            }
        }
    }
    assert!(noticed > 1_000);
}
