//! Receives, buffers and presents the stream, and sends input and direct shots.
