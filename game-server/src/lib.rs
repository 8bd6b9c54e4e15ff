//! The authoritative server: tick, history, rewind and shot checks.
