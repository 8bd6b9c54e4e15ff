use anyhow::Result;
use farshot_fps_game::{GameSource, Joined, LocalClient};
use farshot_frontend::Window;
use farshot_lab::roles::start_bot;
use farshot_protocol::messages::Hello;
use farshot_protocol::variables::Settings;
use farshot_transport::{JoinLink, Role};

use crate::console::{self, KEYS, OperatorFlag};
use crate::flags::{Flags, LocalClientRole, join_link};
use crate::interrupt;

/// Run a local client: the game in a window, with no stream
#[derive(clap::Args)]
pub struct Args {
    /// The local client's link that `farshot server` printed
    #[arg(value_name = "JOIN_LINK")]
    link: String,
    /// The player's name. A client that is started again with it takes its own place [default: local, or bot]
    #[arg(long)]
    name: Option<String>,
    /// Let a bot play, with no window
    #[arg(long)]
    bot: bool,
    #[command(flatten)]
    operator: OperatorFlag,
    #[command(flatten)]
    variables: Flags<LocalClientRole>,
}

pub fn run(args: Args) -> Result<()> {
    let (link, operator) = (join_link(&args.link, Role::Game)?, args.operator.link()?);
    if args.bot {
        let bot = start_bot(&link, Hello::named(args.name, "bot"), args.variables.settings())?;
        interrupt::catch()?;
        interrupt::wait(|| bot.has_ended());
        return bot.stop();
    }
    let window = console::open_window()?;
    let client = join(&link, Hello::named(args.name, "local"), args.variables.settings())?;
    interrupt::catch()?;
    show(window, client, operator)
}

pub fn join(link: &JoinLink, player: Hello, settings: Settings) -> Result<LocalClient<GameSource>> {
    let source = GameSource::new(Joined::open(link, player, settings)?)?;
    say!("Rendering on {}", source.adapter().name);
    LocalClient::new(source)
}

pub fn show(window: Window, mut client: LocalClient<GameSource>, operator: Option<JoinLink>) -> Result<()> {
    say!("{KEYS}");
    console::run(window, &mut client, operator, &|| false)
}
