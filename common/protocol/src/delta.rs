//! Delta compression of structs whose fields are all integers: a mask of the fields that changed, then each
//! change as a variable-length integer. List the fields that change most first, so that the mask stays short.

use crate::sequence::Ack;
use crate::ticket::Seat;
use crate::time::{CommandId, SampleId, Tick, Time};
use crate::wire::Malformed;

pub(crate) trait Field: Copy {
    fn get(self) -> i64;
    fn put(value: i64) -> Self;
}

macro_rules! integer_fields {
    ($($integer:ty),*) => {$(
        impl Field for $integer {
            fn get(self) -> i64 {
                self as i64
            }
            fn put(value: i64) -> Self {
                value as Self
            }
        }
    )*};
}
integer_fields!(u8, i16, u16, i32, u32, u64);

macro_rules! wrapped_fields {
    ($($wrapper:ident),*) => {$(
        impl $crate::delta::Field for $wrapper {
            fn get(self) -> i64 {
                $crate::delta::Field::get(self.0)
            }
            fn put(value: i64) -> Self {
                Self($crate::delta::Field::put(value))
            }
        }
    )*};
}
pub(crate) use wrapped_fields;
wrapped_fields!(Ack, CommandId, SampleId, Seat, Tick);

/// For enums with a default and a `from_repr`.
macro_rules! enum_fields {
    ($($name:ident),*) => {$(
        impl $crate::delta::Field for $name {
            fn get(self) -> i64 {
                self as i64
            }
            fn put(value: i64) -> Self {
                Self::from_repr(value as u8).unwrap_or_default()
            }
        }
    )*};
}
pub(crate) use enum_fields;

impl Field for bool {
    fn get(self) -> i64 {
        self.into()
    }
    fn put(value: i64) -> Self {
        value != 0
    }
}

impl Field for Time {
    fn get(self) -> i64 {
        self.micros()
    }
    fn put(value: i64) -> Self {
        Self::from_micros(value)
    }
}

pub(crate) trait Row: Sized {
    fn write(&self, base: &Self, out: &mut Vec<i64>);
    fn read(base: &Self, input: &mut impl Iterator<Item = i64>) -> Result<Self, Malformed>;
}

/// Implements [`Row`] over the listed field paths. A field that is not listed does not travel.
macro_rules! row {
    ($name:ident: $($($path:ident).+),+ $(,)?) => {
        impl $crate::delta::Row for $name {
            fn write(&self, base: &Self, out: &mut Vec<i64>) {
                use $crate::delta::Field;
                let changes = [$(self.$($path).+.get().wrapping_sub(base.$($path).+.get())),+];
                out.push(changes.iter().rev().fold(0, |mask, change| mask << 1 | i64::from(*change != 0)));
                out.extend(changes.into_iter().filter(|change| *change != 0));
            }

            fn read(base: &Self, input: &mut impl Iterator<Item = i64>) -> Result<Self, $crate::wire::Malformed> {
                use $crate::{delta::Field, wire::Malformed};
                let (mut row, mut mask) = (*base, input.next().ok_or(Malformed)?);
                $(
                    if mask & 1 == 1 {
                        let change = input.next().ok_or(Malformed)?;
                        row.$($path).+ = Field::put(row.$($path).+.get().wrapping_add(change));
                    }
                    mask >>= 1;
                )+
                if mask == 0 { Ok(row) } else { Err(Malformed) }
            }
        }
    };
}
pub(crate) use row;
