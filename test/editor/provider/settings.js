// code-server does not notice a settings file written from outside, so the rig leaves its changes here.
const fs = require("node:fs");
const vscode = require("vscode");

exports.applySettingsFrom = (folder) => {
  const apply = async () => {
    for (const name of fs
      .readdirSync(folder)
      .filter((each) => each.endsWith(".json"))
      .sort()) {
      const file = `${folder}/${name}`;
      for (const [key, value] of Object.entries(JSON.parse(fs.readFileSync(file, "utf8")))) {
        await vscode.workspace
          .getConfiguration()
          .update(key, value ?? undefined, vscode.ConfigurationTarget.Global);
      }
      fs.rmSync(file);
    }
  };
  const poll = () =>
    apply()
      .catch(console.error)
      .then(() => setTimeout(poll, 100));
  poll();
};
