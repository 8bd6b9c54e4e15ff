//! The two ways to hand pixels to the display: at once through shared memory, or in step with its refresh.

use std::num::NonZeroU32;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use farshot_protocol::picture::Size;
use winit::window::Window;

use crate::canvas::{Canvas, Target};

pub enum Output {
    Immediate(Immediate),
    Vsync(Box<Vsync>),
}

impl Output {
    pub fn open(window: &Arc<Window>, vsync: bool) -> Result<Self> {
        if vsync {
            let advice = "Cannot present with vsync. Turn it off, or install mesa-vulkan-drivers";
            Ok(Self::Vsync(Box::new(Vsync::open(window).context(advice)?)))
        } else {
            Ok(Self::Immediate(Immediate::open(window)?))
        }
    }

    /// Whether a frame of this size will still be in [`Self::last_frame`] after it has been presented.
    pub fn keeps_frames(&self, size: Size) -> bool {
        match self {
            Self::Immediate(output) => output.single_buffered && output.size == size,
            Self::Vsync(_) => true,
        }
    }

    /// Lends `read` the last frame presented. It is valid only where [`Self::keeps_frames`] said so.
    pub fn last_frame(&mut self, read: impl FnOnce(&mut Target)) -> Result<()> {
        match self {
            Self::Immediate(Immediate { surface, size, .. }) => {
                read(&mut Target { size: *size, data: &mut surface.buffer_mut().map_err(failure)? });
            }
            Self::Vsync(output) => read(&mut output.frame.resized(output.frame.size())),
        }
        Ok(())
    }

    /// Shows what `draw` draws. It must cover the whole target.
    pub fn present(&mut self, size: Size, draw: impl FnOnce(&mut Target)) -> Result<()> {
        match self {
            Self::Immediate(output) => output.present(size, draw),
            Self::Vsync(output) => output.present(size, draw),
        }
    }
}

pub struct Immediate {
    surface: softbuffer::Surface<Arc<Window>, Arc<Window>>,
    size: Size,
    /// Whether each frame gets the buffer of the one before, as on X11. Wayland alternates between two.
    single_buffered: bool,
}

/// softbuffer's errors cannot cross threads, which `anyhow` asks of them.
fn failure(error: softbuffer::SoftBufferError) -> anyhow::Error {
    anyhow!("Cannot draw in the window: {error}")
}

impl Immediate {
    fn open(window: &Arc<Window>) -> Result<Self> {
        let context = softbuffer::Context::new(Arc::clone(window)).map_err(failure)?;
        let surface = softbuffer::Surface::new(&context, Arc::clone(window)).map_err(failure)?;
        Ok(Self { surface, size: Size::new(0, 0), single_buffered: false })
    }

    fn present(&mut self, size: Size, draw: impl FnOnce(&mut Target)) -> Result<()> {
        let sides = NonZeroU32::new(size.width).zip(NonZeroU32::new(size.height));
        let (width, height) = sides.context("the window has no area")?;
        self.surface.resize(width, height).map_err(failure)?;
        self.size = size;
        let mut buffer = self.surface.buffer_mut().map_err(failure)?;
        self.single_buffered |= buffer.age() == 1;
        draw(&mut Target { size, data: &mut buffer });
        buffer.present().map_err(failure)?;
        if self.single_buffered {
            // On X11 the request is only queued so far. Asking for the buffer back sends it, and returns
            // once the server has taken the pixels.
            self.surface.buffer_mut().map_err(failure)?;
        }
        Ok(())
    }
}

pub struct Vsync {
    surface: wgpu::Surface<'static>,
    device: wgpu::Device,
    queue: wgpu::Queue,
    configuration: wgpu::SurfaceConfiguration,
    configured: bool,
    frame: Canvas,
}

impl Vsync {
    fn open(window: &Arc<Window>) -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let surface = instance.create_surface(Arc::clone(window))?;
        let options =
            wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;

        let (format, usage) = (wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureUsages::COPY_DST);
        let offered = surface.get_capabilities(&adapter);
        ensure!(
            offered.formats.contains(&format) && offered.usages.contains(usage),
            "it takes no BGRA copies"
        );
        let configuration = wgpu::SurfaceConfiguration {
            format,
            usage,
            present_mode: wgpu::PresentMode::Fifo,
            desired_maximum_frame_latency: 1,
            ..surface.get_default_config(&adapter, 1, 1).context("the GPU cannot draw in this window")?
        };
        Ok(Self { surface, device, queue, configuration, configured: false, frame: Canvas::default() })
    }

    fn present(&mut self, size: Size, draw: impl FnOnce(&mut Target)) -> Result<()> {
        self.configured &= self.frame.size() == size;
        draw(&mut self.frame.resized(size));
        let Some(image) = self.acquire(size)? else { return Ok(()) };
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(size.width * 4), ..Default::default() };
        self.queue.write_texture(
            image.texture.as_image_copy(),
            self.frame.pixels().data,
            layout,
            image.texture.size(),
        );
        self.queue.submit([]);
        self.queue.present(image);
        Ok(())
    }

    /// Waits for an image to draw on. There is none while the window is hidden or being resized.
    fn acquire(&mut self, size: Size) -> Result<Option<wgpu::SurfaceTexture>> {
        use wgpu::CurrentSurfaceTexture::*;

        if !std::mem::replace(&mut self.configured, true) {
            (self.configuration.width, self.configuration.height) = (size.width, size.height);
            let scope = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
            self.surface.configure(&self.device, &self.configuration);
            if let Some(error) = pollster::block_on(scope.pop()) {
                bail!("Cannot present {size} with vsync. Turn it off. {error}");
            }
        }
        let image = self.surface.get_current_texture();
        self.configured = !matches!(image, Suboptimal(_) | Outdated);
        match image {
            Success(image) | Suboptimal(image) => Ok(Some(image)),
            Timeout | Occluded | Outdated => Ok(None),
            Lost | Validation => bail!("The GPU lost the window. Turn vsync off."),
        }
    }
}
