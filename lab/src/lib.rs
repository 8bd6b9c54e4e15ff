//! Bots, duels and the simulator.
