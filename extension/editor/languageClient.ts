// A bundle of its own: it is nearly half of the extension's code, and activation would have to parse it.
export { LanguageClient, TransportKind } from "vscode-languageclient/node";
