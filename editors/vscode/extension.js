"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

exports.activate = () => {
  const command = vscode.workspace.getConfiguration("gridwright").get("path", "gridwright");
  client = new LanguageClient("gridwright", { command, args: ["lsp"] }, { documentSelector: [{ language: "puzzle" }] });
  return client.start();
};

exports.deactivate = () => client?.stop();
