mod encoder;
mod loopback;
mod measures;
mod pair;
mod survival;
