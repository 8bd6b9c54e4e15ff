//! H.264 encoding and decoding through GStreamer.
