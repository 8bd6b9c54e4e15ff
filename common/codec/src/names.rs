//! What an encoder or a decoder may be called, whether or not this machine has it.

use crate::catalogue::{DECODERS, ENCODERS, Element};

pub fn encoders() -> Vec<&'static str> {
    names(ENCODERS.iter().map(|known| &known.element))
}

pub fn decoders() -> Vec<&'static str> {
    names(DECODERS.iter())
}

fn names(elements: impl Iterator<Item = &'static Element>) -> Vec<&'static str> {
    elements.flat_map(|element| [element.name, element.alias]).chain(["auto"]).collect()
}
