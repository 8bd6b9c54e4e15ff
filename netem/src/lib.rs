//! A link model and a UDP relay.
