//! The language server: each message in, and the messages that answer it. What it knows comes from the checker.

mod completion;
mod document;
mod glossary;
mod names;

use hashbrown::HashMap;
use lsp_server::{ErrorCode, Notification, Request, Response};
use serde_json::{Value, json};

use crate::diagnostic::{Diagnostic, Label};
use crate::format::{format, with_line_ends_of};
use document::Document;

#[derive(Default)]
pub(crate) struct Server {
    /// By URI.
    documents: HashMap<String, Document>,
}

impl Server {
    pub fn introduction() -> Value {
        json!({
            "serverInfo": { "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": "utf-16",
                "textDocumentSync": { "openClose": true, "change": 1 },
                "hoverProvider": true,
                "completionProvider": { "triggerCharacters": ["."] },
                "definitionProvider": true,
                "documentFormattingProvider": true,
                "codeActionProvider": { "codeActionKinds": ["quickfix"] },
            },
        })
    }

    /// Gives the document's diagnostics, if it has changed.
    pub fn notified(&mut self, Notification { method, params }: &Notification) -> Option<Notification> {
        let (about, uri) = (&params["textDocument"], params["textDocument"]["uri"].as_str()?);
        let text = match method.as_str() {
            "textDocument/didOpen" => Some(about["text"].as_str()?.to_owned()),
            "textDocument/didChange" => {
                let before = self.documents.get(uri).map_or("", |document| &document.text);
                Some(params["contentChanges"].as_array()?.iter().fold(before.to_owned(), document::changed))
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
        let params = json!({ "uri": uri, "version": about["version"], "diagnostics": found.collect::<Vec<_>>() });
        Some(Notification::new("textDocument/publishDiagnostics".into(), without_nulls(params)))
    }

    pub fn answer(&self, Request { id, method, params }: Request) -> Response {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        let answer: fn(&str, &Document, &Value) -> Option<Value> = match method.as_str() {
            "textDocument/hover" => |_, it, params| names::hover(it, it.offset(&params["position"])?),
            "textDocument/completion" => {
                |_, it, params| Some(completion::completions(it, it.offset(&params["position"])?))
            }
            "textDocument/definition" => |uri, it, params| {
                let declared = names::mention_at(it, it.offset(&params["position"])?)?.declared?;
                Some(json!({ "uri": uri, "range": it.range(declared) }))
            },
            "textDocument/formatting" => |_, it, _| formatting(it),
            "textDocument/codeAction" => quick_fixes,
            _ => {
                return Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("`{method}` is not supported"));
            }
        };
        Response::new_ok(id, self.documents.get(uri).and_then(|document| answer(uri, document, &params)))
    }
}

/// Some editors take a `null` for a value.
fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    object
}

fn diagnostic(uri: &str, document: &Document, found: &Diagnostic) -> Value {
    let label = found.labels.first().map(|label| label.text.as_str()).filter(|text| !text.is_empty());
    let help = found.hint.iter().map(|hint| format!("help: {hint}"));
    let lines: Vec<String> = [found.message.as_str()].into_iter().chain(label).map(str::to_owned).chain(help).collect();
    let related = found
        .labels
        .iter()
        .skip(1)
        .map(|it| json!({ "location": { "uri": uri, "range": document.range(it.span) }, "message": it.text }));
    json!({
        "range": document.range(found.span().unwrap_or_default()),
        "severity": if found.is_error { 1 } else { 2 },
        "code": found.code.name(),
        "source": env!("CARGO_PKG_NAME"),
        "message": lines.join("\n"),
        "relatedInformation": related.collect::<Vec<_>>(),
    })
}

/// `None` for a file with a syntax error.
fn formatting(document: &Document) -> Option<Value> {
    let text = with_line_ends_of(document.text.as_bytes(), format(&document.source).ok()?);
    let edit = (text != document.text).then(|| json!({ "range": document.whole_range(), "newText": text }));
    Some(edit.into_iter().collect())
}

fn quick_fixes(uri: &str, document: &Document, params: &Value) -> Option<Value> {
    let asked = document.offset(&params["range"]["start"])?..=document.offset(&params["range"]["end"])?;
    let fix = |found: &Diagnostic| {
        let is_asked = |it: &Label| it.span.start <= *asked.end() && *asked.start() <= it.span.end;
        let (span, text) = found.fix.as_ref().filter(|_| found.labels.iter().any(is_asked))?;
        Some(json!({
            "title": format!("{} `{}`", if span.start == span.end { "Add" } else { "Change to" }, text.trim()),
            "kind": "quickfix",
            "isPreferred": true,
            "diagnostics": [diagnostic(uri, document, found)],
            "edit": { "changes": { uri: [{ "range": document.range(*span), "newText": text }] } },
        }))
    };
    Some(document.diagnostics.iter().filter_map(fix).collect())
}
