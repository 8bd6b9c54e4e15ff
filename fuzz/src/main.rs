//! What must hold of every parser, whatever its input.
//!
//! Each of the [`TARGETS`] has seeds and a property. The tests try seeded mutations of the seeds, and
//! `scripts/fuzz` builds this as a libFuzzer program that takes `--target=NAME`. Without that, it lists the names.

#![cfg_attr(feature = "libfuzzer", no_main)]

mod script;
mod targets;
#[cfg(test)]
mod tests;

use std::ffi::{c_int, c_void};
use std::sync::LazyLock;
use std::{env, fs, process};

use targets::{TARGETS, Target};

static CHOSEN: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::args().find_map(|word| Some(word.strip_prefix("--target=")?.to_owned()));
    TARGETS.iter().find(|target| Some(target.name) == name.as_deref()).unwrap_or_else(|| {
        list();
        process::exit(name.is_some().into())
    })
});

#[cfg(not(feature = "libfuzzer"))]
fn main() {
    list();
}

fn list() {
    TARGETS.iter().for_each(|target| println!("{}", target.name));
}

/// Puts the seeds in the folder `corpus`.
#[expect(unsafe_code, reason = "libFuzzer finds it by name")]
#[unsafe(export_name = "LLVMFuzzerInitialize")]
extern "C" fn initialise(_count: *mut c_int, _arguments: *mut c_void) -> c_int {
    let seeds = (CHOSEN.seeds)();
    fs::create_dir_all("corpus").expect("a folder that can be written");
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(format!("corpus/seed-{number}"), seed).expect("a folder that can be written");
    }
    0
}

/// A panic aborts here, and libFuzzer saves the input.
#[expect(unsafe_code, reason = "libFuzzer finds it by name, and passes `length` bytes that outlive the call")]
#[unsafe(export_name = "LLVMFuzzerTestOneInput")]
unsafe extern "C" fn test_one_input(data: *const u8, length: usize) -> c_int {
    CHOSEN.check(unsafe { std::slice::from_raw_parts(data, length) });
    0
}
