// Stands in for agent mode: it makes the tool calls, and runs the commands, that the test posts to it.
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { json } = require("node:stream/consumers");
const vscode = require("vscode");

async function invoke({ name, input, command, args }, token) {
  try {
    if (command) return { value: await vscode.commands.executeCommand(command, ...args) };
    const { content } = await vscode.lm.invokeTool(name, { input, toolInvocationToken: undefined }, token);
    return { text: content.map((part) => part.value).join("") };
  } catch (error) {
    return { error: error.message };
  }
}

exports.activate = (context) => {
  const server = http.createServer(async (request, response) => {
    // A kept connection can time out just as the next call goes down it.
    response.setHeader("Connection", "close");
    const source = new vscode.CancellationTokenSource();
    response.on("close", () => response.writableEnded || source.cancel());
    response.end(JSON.stringify(await invoke(await json(request), source.token)));
  });
  const portFile = path.join(vscode.workspace.workspaceFolders[0].uri.fsPath, "../driver-port");
  server.listen(0, "127.0.0.1", () => fs.writeFileSync(portFile, String(server.address().port)));
  context.subscriptions.push({ dispose: () => server.close() });
};
