mod congestion;
mod encoder;
mod guests;
mod loopback;
mod measures;
mod pair;
mod repair;
mod sessions;
