//! The shooter's wgpu renderer and HUD.
