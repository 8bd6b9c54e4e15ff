//! The browser thin client and WHEP signalling.
