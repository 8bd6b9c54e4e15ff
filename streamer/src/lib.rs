//! Takes frames from a source, encodes and sends them, and hands input back.
