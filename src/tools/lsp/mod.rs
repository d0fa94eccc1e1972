//! The language server: each message in, and the messages that answer it. What it knows comes from the checker.

mod completion;
mod document;
mod glossary;
mod names;

use hashbrown::HashMap;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    CodeActionKind, CodeActionOptions, CompletionOptions, DiagnosticSeverity, InitializeResult, NumberOrString, OneOf,
    PositionEncodingKind, Range, ServerCapabilities, ServerInfo, TextDocumentContentChangeEvent, TextDocumentSyncKind,
    TextDocumentSyncOptions, TextEdit,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::diagnostic::{Diagnostic, Label};
use crate::base::pool::with_deep_stack;
use crate::tools::format::format;
use document::Document;

/// Fails if the parameters lack what the answer needs.
type Answer = serde_json::Result<Value>;

/// The language server of `gridwright lsp`, for an editor that has no pipes to run it over.
///
/// ```
/// let mut server = gridwright::LanguageServer::default();
/// let opened = r#"{"jsonrpc": "2.0", "method": "textDocument/didOpen",
///     "params": {"textDocument": {"uri": "a.puzzle", "text": "query nothing"}}}"#;
/// assert!(server.handle(opened).unwrap().contains("unknown-name"));
/// ```
#[derive(Default)]
pub struct LanguageServer {
    is_initialized: bool,
    pub(crate) is_shut_down: bool,
    /// The requests for which the editor has listed the forms of text that it shows, without Markdown.
    plain_requests: Vec<&'static str>,
    /// By URI. That stays a text, and what holds one is built as JSON, because `lsp_types::Uri` refuses the brackets and
    /// letters that some editors leave unescaped.
    documents: HashMap<String, Document>,
}

impl LanguageServer {
    /// Takes one JSON-RPC message of the Language Server Protocol, without a header. Gives the response to a request, or
    /// the diagnostics of a document that has changed. Documents may be opened without `initialize`.
    pub fn handle(&mut self, message: &str) -> Option<String> {
        let reply = match serde_json::from_str(message) {
            Ok(message) => json!(with_deep_stack(|| self.reply(message))?),
            Err(error) => {
                json!({ "id": null, "error": { "code": ErrorCode::ParseError as i32, "message": error.to_string() } })
            }
        };
        let fields = reply.as_object()?.clone().into_iter().chain([("jsonrpc".to_owned(), json!("2.0"))]);
        Some(fields.collect::<Value>().to_string())
    }

    pub(crate) fn reply(&mut self, message: Message) -> Option<Message> {
        let request = match message {
            Message::Request(request) => request,
            Message::Notification(notification) => return self.notified(&notification).map(Message::from),
            Message::Response(_) => return None,
        };
        let refuse = |id, reason: &str| Response::new_err(id, ErrorCode::InvalidRequest as i32, reason.into());
        Some(Message::from(match request.method.as_str() {
            _ if self.is_shut_down => refuse(request.id, "the server is shut down"),
            "initialize" if self.is_initialized => refuse(request.id, "the server is initialized already"),
            "initialize" => {
                self.is_initialized = true;
                self.plain_requests = plain_requests(&request.params["capabilities"]["textDocument"]);
                Response::new_ok(request.id, Self::introduction())
            }
            "shutdown" => {
                self.is_shut_down = true;
                Response::new_ok(request.id, ())
            }
            _ => self.answer(request),
        }))
    }

    fn introduction() -> InitializeResult {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::FULL),
            ..Default::default()
        };
        let completion = CompletionOptions { trigger_characters: Some(vec![".".into()]), ..Default::default() };
        let actions =
            CodeActionOptions { code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]), ..Default::default() };
        let capabilities = ServerCapabilities {
            position_encoding: Some(PositionEncodingKind::UTF16),
            text_document_sync: Some(sync.into()),
            hover_provider: Some(true.into()),
            completion_provider: Some(completion),
            definition_provider: Some(OneOf::Left(true)),
            document_formatting_provider: Some(OneOf::Left(true)),
            code_action_provider: Some(actions.into()),
            ..Default::default()
        };
        let info = ServerInfo { name: env!("CARGO_PKG_NAME").into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        InitializeResult { capabilities, server_info: Some(info) }
    }

    /// Gives the document's diagnostics, if it has changed.
    fn notified(&mut self, Notification { method, params }: &Notification) -> Option<Notification> {
        let (about, uri) = (&params["textDocument"], params["textDocument"]["uri"].as_str()?);
        let text = match method.as_str() {
            "textDocument/didOpen" => Some(about["text"].as_str()?.to_owned()),
            "textDocument/didChange" => {
                let before = self.documents.get(uri).map_or("", |document| &document.original.text);
                let changes = Vec::<TextDocumentContentChangeEvent>::deserialize(&params["contentChanges"]).ok()?;
                Some(changes.into_iter().fold(before.to_owned(), document::changed))
            }
            "textDocument/didClose" => None,
            _ => return None,
        };
        self.documents.remove(uri);
        self.documents.extend(text.map(|text| (uri.to_owned(), Document::new(text))));
        let found = self
            .documents
            .get(uri)
            .into_iter()
            .flat_map(|it| it.diagnostics.iter().map(|found| diagnostic(uri, it, found)));
        let mut params = json!({ "uri": uri, "diagnostics": found.collect::<Vec<_>>() });
        // Some editors take a `null` for a version.
        if about["version"].is_number() {
            params["version"] = about["version"].clone();
        }
        Some(Notification::new("textDocument/publishDiagnostics".into(), params))
    }

    fn answer(&self, Request { id, method, params }: Request) -> Response {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        let answer: fn(&str, &Document, &Value) -> Answer = match method.as_str() {
            "textDocument/hover" => |_, it, params| Ok(json!(names::hover(it, cursor(it, params)?))),
            "textDocument/completion" => |_, it, params| Ok(json!(completion::completions(it, cursor(it, params)?))),
            "textDocument/definition" => |uri, it, params| {
                let declared = names::mention_at(it, cursor(it, params)?).and_then(|mention| mention.declared);
                Ok(json!(declared.map(|span| json!({ "uri": uri, "range": it.range(span) }))))
            },
            "textDocument/formatting" => |_, it, _| Ok(json!(formatting(it))),
            "textDocument/codeAction" => quick_fixes,
            _ => {
                return Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("`{method}` is not supported"));
            }
        };
        match self.documents.get(uri).map(|document| answer(uri, document, &params)).transpose() {
            Ok(mut result) => {
                if self.plain_requests.contains(&method.as_str()) {
                    result.iter_mut().for_each(remove_markdown);
                }
                Response::new_ok(id, result)
            }
            Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
        }
    }
}

fn plain_requests(abilities: &Value) -> Vec<&'static str> {
    let forms = [
        ("textDocument/hover", &abilities["hover"]["contentFormat"]),
        ("textDocument/completion", &abilities["completion"]["completionItem"]["documentationFormat"]),
    ];
    let is_plain = |forms: &Value| forms.as_array().is_some_and(|forms| !forms.contains(&json!("markdown")));
    forms.into_iter().filter(|(_, forms)| is_plain(forms)).map(|(method, _)| method).collect()
}

/// Turns each Markdown text in a reply into plain text. Only the fences round code would be in the way.
fn remove_markdown(reply: &mut Value) {
    match reply {
        Value::Object(fields) if fields.get("kind").is_some_and(|kind| kind == "markdown") => {
            let lines = fields["value"].as_str().unwrap_or_default().lines().filter(|line| !line.starts_with("```"));
            *reply = json!({ "kind": "plaintext", "value": Vec::from_iter(lines).join("\n") });
        }
        Value::Object(fields) => fields.values_mut().for_each(remove_markdown),
        Value::Array(items) => items.iter_mut().for_each(remove_markdown),
        _ => {}
    }
}

fn cursor(document: &Document, params: &Value) -> serde_json::Result<usize> {
    Deserialize::deserialize(&params["position"]).map(|position| document.offset(position))
}

fn diagnostic(uri: &str, document: &Document, found: &Diagnostic) -> Value {
    let label = found.labels.first().map(|label| label.text.as_str()).filter(|text| !text.is_empty());
    let help = found.hint.iter().map(|hint| format!("help: {hint}"));
    let lines: Vec<String> = [found.message.as_str()].into_iter().chain(label).map(str::to_owned).chain(help).collect();
    let mut diagnostic = json!(lsp_types::Diagnostic {
        range: document.range(found.span().unwrap_or_default()),
        severity: Some(if found.is_error { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
        code: Some(NumberOrString::String(found.code.name().into())),
        source: Some(env!("CARGO_PKG_NAME").into()),
        message: lines.join("\n"),
        ..Default::default()
    });
    let related =
        |it: &Label| json!({ "location": { "uri": uri, "range": document.range(it.span) }, "message": it.text });
    diagnostic["relatedInformation"] = found.labels.iter().skip(1).map(related).collect();
    diagnostic
}

/// `None` for a file with a syntax error.
fn formatting(document: &Document) -> Option<Vec<TextEdit>> {
    let text = format(&document.source, &document.original).ok()?;
    Some((text != document.original.text).then(|| TextEdit::new(document.whole_range(), text)).into_iter().collect())
}

fn quick_fixes(uri: &str, document: &Document, params: &Value) -> Answer {
    let range = Range::deserialize(&params["range"])?;
    let only = Option::<Vec<CodeActionKind>>::deserialize(&params["context"]["only"])?;
    // The empty kind stands above every other.
    let covers_fixes = |kind: &CodeActionKind| [CodeActionKind::QUICKFIX, CodeActionKind::EMPTY].contains(kind);
    let wants_fixes = only.is_none_or(|kinds| kinds.iter().any(covers_fixes));
    let asked = document.offset(range.start)..=document.offset(range.end);
    let fix = |found: &Diagnostic| {
        let is_asked = |it: &Label| it.span.start <= *asked.end() && *asked.start() <= it.span.end;
        let (span, text) = found.fix.as_ref().filter(|_| wants_fixes && found.labels.iter().any(is_asked))?;
        Some(json!({
            "title": format!("{} `{}`", if span.start == span.end { "Add" } else { "Change to" }, text.trim()),
            "kind": CodeActionKind::QUICKFIX,
            "isPreferred": true,
            "diagnostics": [diagnostic(uri, document, found)],
            "edit": { "changes": { uri: [TextEdit::new(document.range(*span), text.clone())] } },
        }))
    };
    Ok(document.diagnostics.iter().filter_map(fix).collect())
}
