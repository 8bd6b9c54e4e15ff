//! A process group that ends when it is dropped, and also when this process is killed outright.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

/// The group's leader. Its input is a pipe from us, which the kernel closes however we end. It then gives the
/// group two seconds to save its work and go.
const WARDEN: &str =
    r#"trap '' TERM HUP; read -r _; kill -s TERM 0; sleep 2; rm -rf -- "$1"; kill -s KILL 0"#;
const POLL: Duration = Duration::from_millis(10);

pub(crate) struct Group {
    warden: Child,
    members: Vec<Child>,
}

impl Group {
    /// `folder` is removed if this process dies without the chance to do so.
    pub fn new(folder: &Path) -> io::Result<Self> {
        let mut warden = Command::new("sh");
        warden.args(["-c", WARDEN, "farshot-warden"]).arg(folder).process_group(0);
        warden.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { warden: warden.spawn()?, members: Vec::new() })
    }

    pub fn spawn(&mut self, command: &mut Command) -> io::Result<&mut Child> {
        let member = command.process_group(self.id().as_raw()).stdin(Stdio::null()).spawn()?;
        Ok(self.members.push_mut(member))
    }

    pub fn newest(&mut self) -> Option<&mut Child> {
        self.members.last_mut()
    }

    fn id(&self) -> Pid {
        Pid::from_raw(self.warden.id().cast_signed())
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        drop(self.warden.stdin.take());
        for member in &mut self.members {
            let is_running = |child: &mut Child| matches!(child.try_wait(), Ok(None));
            while is_running(member) && is_running(&mut self.warden) {
                std::thread::sleep(POLL);
            }
        }
        // Until the warden is reaped, the id cannot have passed to another group.
        if matches!(self.warden.try_wait(), Ok(None)) {
            killpg(self.id(), Signal::SIGKILL).ok();
        }
        for child in self.members.iter_mut().chain([&mut self.warden]) {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}
