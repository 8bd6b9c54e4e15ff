use anyhow::Result;
use farshot_codec::DecoderChoice;
use farshot_frontend::Window;
use farshot_protocol::variables::Settings;
use farshot_thin_client::{FrameRecord, Viewer};
use farshot_transport::{JoinLink, Role};

use crate::console::{self, KEYS, OperatorFlag};
use crate::flags::{Flags, ThinClientRole, join_link};
use crate::interrupt;
use crate::logs::{FrameLogFlag, Log};

/// Run a thin client in a window
#[derive(clap::Args)]
pub struct Args {
    /// The link that `farshot stream` printed
    #[arg(value_name = "JOIN_LINK")]
    link: String,
    #[command(flatten)]
    operator: OperatorFlag,
    #[command(flatten)]
    log: FrameLogFlag,
    #[command(flatten)]
    variables: Flags<ThinClientRole>,
}

pub fn run(args: Args) -> Result<()> {
    let (link, operator) = (join_link(&args.link, Role::Client)?, args.operator.link()?);
    let client = ThinClient::prepare(args.variables.settings(), &args.log)?;
    interrupt::catch()?;
    client.run(&link, operator, &|| false)
}

/// All that a thin client needs of this machine, gathered before anything is started for it.
pub struct ThinClient {
    settings: Settings,
    window: Window,
    decoder: DecoderChoice,
    log: Log<FrameRecord>,
}

impl ThinClient {
    pub fn prepare(settings: Settings, log: &FrameLogFlag) -> Result<Self> {
        let (window, decoder) =
            (console::open_window()?, DecoderChoice::find(&settings.variables().decoder)?);
        Ok(Self { settings, window, decoder, log: Log::create(log.frame_log.as_deref())? })
    }

    pub fn run(self, link: &JoinLink, operator: Option<JoinLink>, ended: &dyn Fn() -> bool) -> Result<()> {
        let mut viewer = Viewer::connect(
            link,
            self.settings,
            &self.decoder,
            self.window.waker(),
            Box::new(self.log.sink()),
        )?;
        say!("{}\n{KEYS}", self.decoder);
        let outcome = console::run(self.window, &mut viewer, operator, ended);
        let malformed = viewer.stats().malformed + viewer.client().malformed();
        if malformed > 0 {
            eprintln!("The thin client dropped {malformed} malformed packets.");
        }
        drop(viewer);
        outcome.and(self.log.finish())
    }
}
