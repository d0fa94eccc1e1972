//! `gridwright lsp`.

mod transport;

use lsp_server::{Connection, Message, Request};

use super::Status;
use super::console::Console;
use crate::base::diagnostic::{Code, Diagnostic, Failure};
use crate::tools::lsp::LanguageServer;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Has no effect; some editors always pass it
    #[arg(long, hide = true)]
    stdio: bool,
    /// Has no effect, since standard input closes when the editor ends
    #[arg(long = "clientProcessId", value_name = "ID", hide = true)]
    client_process_id: Option<String>,
}

/// As the protocol asks, the status is 1 if the editor leaves without `shutdown`.
pub(super) fn run(console: &Console) -> Status {
    let is_shut_down = transport::over_stdio(serve)
        .map_err(|error| console.fail(Diagnostic::new(Code::Usage, format!("cannot talk with the editor: {error}"))))?;
    if is_shut_down { Ok(()) } else { Err(Failure::Test) }
}

/// Returns whether the editor asked for `shutdown`. The library's `initialize_finish` and `handle_shutdown` are not
/// used, because they give up on any message but the one that they expect.
fn serve(connection: Connection) -> bool {
    let Ok((id, params)) = connection.initialize_start() else { return false };
    let mut server = LanguageServer::default();
    let is_exit = |message: &Message| matches!(message, Message::Notification(it) if it.method == "exit");
    let first = Request::new(id, "initialize".into(), params).into();
    for message in [first].into_iter().chain(&connection.receiver).take_while(|message| !is_exit(message)) {
        // The transport takes replies for as long as the connection lives.
        server.reply(message).into_iter().for_each(|reply| _ = connection.sender.send(reply));
    }
    server.is_shut_down
}
