//! Draws a [`Scene`](farshot_world::scene::Scene) off screen with wgpu and hands out its pixels.
//!
//! At start-up, `level` paints the textures and bakes the light of the map and its rooms. For each frame,
//! `world` turns what the camera can see into triangles, and `overlay` does the same for the weapon and the
//! HUD, which it places either over the world or in a strip beneath it. `gpu` draws the resulting list and
//! reads it back.
//!
//! The design suits a software rasteriser, where every pixel costs processor time: light is baked,
//! a pixel samples at most one texture, and little is drawn twice.

mod drawing;
mod framing;
mod gpu;
mod level;
mod overlay;
mod packing;
mod renderer;
#[cfg(test)]
mod tests;
mod world;

pub use framing::Framing;
pub use gpu::{AdapterInfo, probe};
pub use renderer::{Frame, Renderer};

const DRIVER_REMEDY: &str = if cfg!(target_os = "linux") {
    "No Vulkan device was found. Install your GPU's Vulkan driver, or mesa-vulkan-drivers to render without a GPU."
} else {
    "No graphics device was found. Install your GPU's driver."
};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{DRIVER_REMEDY}")]
    NoAdapter,
    #[error("The graphics device failed: {0}. Update its driver, or try a lower resolution.")]
    Device(String),
    #[error("Cannot render at {0}. Use even sides from {min} to {max}.", min = Framing::SMALLEST, max = Framing::LARGEST)]
    Resolution(farshot_protocol::picture::Size),
    #[error("Cannot render a warp margin of {0} pixels. Use an even number up to {max}.", max = Framing::WIDEST_MARGIN)]
    Margin(u32),
}

impl Error {
    fn device(cause: impl ToString) -> Self {
        Self::Device(cause.to_string())
    }
}
