//! The shape of the picture that a caller asks for.

use farshot_protocol::picture::Size;

use crate::Error;
use crate::overlay::Arrangement;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Framing {
    pub visible: Size,
    /// With `None`, the picture is what the player sees. Otherwise the world extends this many pixels beyond
    /// each side, and the weapon and HUD travel in a strip beneath it.
    pub warp_margin: Option<u32>,
}

impl Framing {
    pub const SMALLEST: Size = Size::new(320, 180);
    pub const LARGEST: Size = Size::new(3840, 2160);
    /// Keeps the largest picture within the 8192 pixels a side that every device supports.
    pub const WIDEST_MARGIN: u32 = 1024;

    /// The size of every picture rendered with this framing.
    pub fn picture_size(self) -> Result<Size, Error> {
        Ok(Arrangement::new(self.checked()?).picture)
    }

    pub(crate) fn checked(self) -> Result<Self, Error> {
        let fits = |side: u32, min, max| side.is_multiple_of(2) && (min..=max).contains(&side);
        if !fits(self.visible.width, Self::SMALLEST.width, Self::LARGEST.width)
            || !fits(self.visible.height, Self::SMALLEST.height, Self::LARGEST.height)
        {
            return Err(Error::Resolution(self.visible));
        }
        if !fits(self.margin(), 0, Self::WIDEST_MARGIN) {
            return Err(Error::Margin(self.margin()));
        }
        Ok(self)
    }

    pub(crate) fn margin(self) -> u32 {
        self.warp_margin.unwrap_or(0)
    }

    /// The part of the picture that shows the world.
    pub(crate) fn world(self) -> Size {
        Size::new(self.visible.width + 2 * self.margin(), self.visible.height + 2 * self.margin())
    }
}

/// How many blocks of `side` pixels cover `size` from its top left. The last may hang over the edge.
pub(crate) fn in_blocks(size: Size, side: u32) -> Size {
    Size::new(size.width.div_ceil(side), size.height.div_ceil(side))
}
