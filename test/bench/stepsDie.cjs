// Preloaded, it kills the owner in the step that reads last.txt, as the peers die in theirs.
const fs = require("node:fs");

const { openSync } = fs;
fs.openSync = (file, ...rest) =>
  String(file).endsWith("last.txt") ? process.kill(process.pid, "SIGKILL") : openSync(file, ...rest);
