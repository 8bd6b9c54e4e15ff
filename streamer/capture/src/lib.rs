//! Any program as a frame source.
