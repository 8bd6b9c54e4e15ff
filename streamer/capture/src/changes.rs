//! Follows a display's events: tells when something has been drawn, and gives new windows the keyboard.

use std::io::IoSlice;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, ClientMessageEvent, ConnectionExt, CreateWindowAux, EventMask,
    InputFocus, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::{COPY_FROM_PARENT, CURRENT_TIME, NONE};

use crate::error::{CaptureError, Result};

/// Requests of the DAMAGE extension, and the level at which it reports once until it is told to start afresh.
const QUERY_VERSION: u8 = 0;
const CREATE: u8 = 1;
const SUBTRACT: u8 = 3;
const NON_EMPTY: u8 = 3;
/// The least time between two reports, however busily a program draws.
const REST: Duration = Duration::from_millis(2);

/// The part of the screen that has been drawn on since it was last cleared.
struct Damage {
    connection: Arc<RustConnection>,
    id: u32,
    opcode: u8,
    event: u8,
}

impl Damage {
    fn track(connection: Arc<RustConnection>, root: Window) -> Result<Self> {
        let extension =
            connection.extension_information("DAMAGE")?.ok_or(CaptureError::Extension("DAMAGE"))?;
        let id = connection.generate_id()?;
        let damage = Self { connection, id, opcode: extension.major_opcode, event: extension.first_event };
        let (version, create) = ([1, 1], [id, root, u32::from_ne_bytes([NON_EMPTY, 0, 0, 0])]);
        let hello = damage.request(QUERY_VERSION, &version);
        damage.connection.send_request_with_reply::<u8>(&[IoSlice::new(&hello)], Vec::new())?.reply()?;
        damage.send(CREATE, &create)?;
        Ok(damage)
    }

    /// The next drawing is reported.
    fn clear(&self) -> Result<()> {
        self.send(SUBTRACT, &[self.id, NONE, NONE])
    }

    fn send(&self, kind: u8, words: &[u32]) -> Result<()> {
        let request = self.request(kind, words);
        self.connection.send_request_without_reply(&[IoSlice::new(&request)], Vec::new())?;
        Ok(self.connection.flush()?)
    }

    fn request(&self, kind: u8, words: &[u32]) -> Vec<u8> {
        let header = [[self.opcode, kind], (1 + words.len() as u16).to_ne_bytes()];
        header.into_iter().flatten().chain(words.iter().flat_map(|word| word.to_ne_bytes())).collect()
    }
}

/// With no window manager, nothing else would give a program's window the focus, and many then ignore keys.
pub(crate) fn focus_new_windows(connection: &RustConnection, root: Window) -> Result<()> {
    let attributes = ChangeWindowAttributesAux::new().event_mask(EventMask::SUBSTRUCTURE_NOTIFY);
    connection.change_window_attributes(root, &attributes)?.check()?;
    for window in connection.query_tree(root)?.reply()?.children {
        focus(connection, window)?;
    }
    Ok(())
}

/// The server refuses a window that is hidden or has gone, which does no harm.
fn focus(connection: &RustConnection, window: Window) -> Result<()> {
    connection.set_input_focus(InputFocus::POINTER_ROOT, window, CURRENT_TIME)?.ignore_error();
    Ok(connection.flush()?)
}

/// The thread that reads the events.
pub(crate) struct Watch {
    connection: Arc<RustConnection>,
    /// An unseen window of ours. A message to it stops the thread.
    doorbell: Window,
    thread: Option<JoinHandle<()>>,
}

impl Watch {
    pub fn start(
        connection: Arc<RustConnection>,
        root: Window,
        changed: Box<dyn Fn() + Send>,
    ) -> Result<Self> {
        let damage = Damage::track(connection.clone(), root)?;
        let (doorbell, plain) = (connection.generate_id()?, CreateWindowAux::new());
        connection
            .create_window(
                0,
                doorbell,
                root,
                0,
                0,
                1,
                1,
                0,
                WindowClass::INPUT_ONLY,
                COPY_FROM_PARENT,
                &plain,
            )?
            .check()?;
        // If the display fails, so does the camera, which is the one to say so.
        let follow = move || drop(follow(&damage, doorbell, &changed));
        let thread = std::thread::Builder::new().name("x-events".into()).spawn(follow)?;
        Ok(Self { connection, doorbell, thread: Some(thread) })
    }
}

fn follow(damage: &Damage, doorbell: Window, changed: &dyn Fn()) -> Result<()> {
    loop {
        match damage.connection.wait_for_event()? {
            // The top bit only says that another client sent it.
            Event::Unknown(bytes) if bytes.first().is_some_and(|kind| kind & 0x7f == damage.event) => {
                changed();
                std::thread::sleep(REST);
                damage.clear()?;
            }
            Event::MapNotify(shown) if !shown.override_redirect => focus(&damage.connection, shown.window)?,
            Event::ClientMessage(message) if message.window == doorbell => return Ok(()),
            _ => {}
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let ring = ClientMessageEvent::new(32, self.doorbell, AtomEnum::NONE, [0_u32; 5]);
        // A connection that fails here has already ended the thread.
        self.connection.send_event(false, self.doorbell, EventMask::NO_EVENT, ring).ok();
        self.connection.flush().ok();
        self.thread.take().map(JoinHandle::join);
    }
}
