use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::targets::TARGETS;

/// The ends of ranges, as text and as bytes.
const EXTREMES: [&[u8]; 12] = [
    b"0",
    b"-1",
    b"1e308",
    b"nan",
    b"18446744073709551615",
    "é".as_bytes(),
    b"\"",
    b"\n",
    b"\0",
    b"\xff\xff\xff\x7f",
    b"\x00\x00\xc0\x7f",
    b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01",
];

fn mutate(seeds: &[Vec<u8>], random: &mut Pcg64Mcg) -> Vec<u8> {
    let mut input = seeds.choose(random).unwrap().clone();
    for _ in 0..random.random_range(1..=3) {
        let start = random.random_range(0..=input.len());
        let replaced = [0, 1, 1, 1, 4, 40].choose(random).unwrap();
        let donor = seeds.choose(random).unwrap();
        let piece = match random.random_range(0..5) {
            0 => vec![],
            1 => vec![random.random()],
            2 => vec![random.random_range(b'0'..=b'9')],
            3 => EXTREMES.choose(random).unwrap().to_vec(),
            _ => donor.iter().skip(random.random_range(0..donor.len())).take(20).copied().collect(),
        };
        input.splice(start..input.len().min(start + replaced), piece);
    }
    input
}

#[test]
fn every_property_holds_of_its_seeds_and_their_mutations() {
    for target in TARGETS {
        let (seeds, mut random) = ((target.seeds)(), Pcg64Mcg::seed_from_u64(1));
        let refused = seeds.iter().position(|seed| !target.check(seed));
        assert_eq!(refused, None, "a seed of {} is refused", target.name);
        let accepted = (0..target.quick_runs).filter(|_| target.check(&mutate(&seeds, &mut random))).count();
        println!("{}: {accepted} of {} accepted", target.name, target.quick_runs);
        assert!(accepted > 0, "no mutation gets past the parser of {}", target.name);
    }
}
