mod congestion;
mod encoder;
mod loopback;
mod measures;
mod pair;
mod repair;
mod sessions;
