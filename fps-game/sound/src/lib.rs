//! The game's sounds and music, synthesised and mixed.
