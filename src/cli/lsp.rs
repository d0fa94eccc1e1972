//! `gridwright lsp`.

use std::io::{stdin, stdout};

use lsp_server::{ErrorCode, Message, Response};

use super::Status;
use super::console::Console;
use crate::diagnostic::{Code, Diagnostic, Failure};
use crate::lsp::Server;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Has no effect; some editors always pass it
    #[arg(long, hide = true)]
    stdio: bool,
}

/// As the protocol asks, the status is 1 if the editor leaves without `shutdown`.
pub(super) fn run(console: &Console) -> Status {
    let broken = |error: std::io::Error| {
        console.fail(Diagnostic::new(Code::Usage, format!("cannot talk with the editor: {error}")))
    };
    let (mut server, mut is_shut_down) = (Server::default(), false);
    while let Some(message) = Message::read(&mut stdin().lock()).map_err(broken)? {
        let reply: Option<Message> = match message {
            Message::Request(request) => Some(Message::Response(match request.method.as_str() {
                _ if is_shut_down => {
                    Response::new_err(request.id, ErrorCode::InvalidRequest as i32, "the server is shut down".into())
                }
                "initialize" => Response::new_ok(request.id, Server::introduction()),
                "shutdown" => {
                    is_shut_down = true;
                    Response::new_ok(request.id, ())
                }
                _ => server.answer(request),
            })),
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(notification) => server.notified(&notification).map(Message::from),
            Message::Response(_) => None,
        };
        reply.map_or(Ok(()), |reply| reply.write(&mut stdout().lock())).map_err(broken)?;
    }
    if is_shut_down { Ok(()) } else { Err(Failure::Test) }
}
