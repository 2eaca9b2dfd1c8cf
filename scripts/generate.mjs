// Writes the *.generated.ts modules that embed text in the bundles, and the facade's reference page.
import fs from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import writeFileAtomic from "write-file-atomic";

const require = createRequire(import.meta.url);
const pathOf = (file) => fileURLToPath(new URL(`../${file}`, import.meta.url));
const read = (file) =>
  fs.existsSync(pathOf(file)) ? fs.readFileSync(pathOf(file), "utf8").replaceAll("\r\n", "\n") : "";
const constant = (name, text) => `export const ${name}: string = ${JSON.stringify(text)};\n`;

function write(file, text) {
  if (read(file) !== text) writeFileAtomic.sync(pathOf(file), text, { fsync: false });
}

function embedFacade() {
  const [workflow, shared] = ["workflow", "shared"].map((part) =>
    read(`language-server/compiler/facade/${part}.d.txt`),
  );
  write(
    "extension/protocol/facade.generated.ts",
    constant("WORKFLOW_FACADE", workflow) + constant("SHARED_FACADE", shared),
  );

  const marker = "<!-- scripts/generate.mjs writes the rest from language-server/compiler/facade. -->\n";
  const sections = `${workflow}\n${shared}`.split(/^\/\/ /m).slice(1);
  const reference = sections.map((section) => {
    const [title, ...lines] = section.split("\n");
    return `\n## ${title}\n\n\`\`\`ts\n${lines.join("\n").trim()}\n\`\`\`\n`;
  });
  write("docs/facade.md", read("docs/facade.md").split(marker)[0] + marker + reference.join(""));
}

/** The standard library as one file: documented for hovers, and bare for a quicker first check. */
function embedLibrary() {
  const file = "language-server/compiler/lib.generated.ts";
  const stamp = `// The ES2022 library of TypeScript ${require("typescript/package.json").version}.\n`;
  if (read(file).startsWith(stamp)) return;

  const ts = require("typescript");
  // The program's order of files decides the order of merged overloads.
  const program = ts.createProgram([pathOf("absent.ts")], { lib: ["lib.es2022.d.ts"], types: [] });
  const documented = program
    .getSourceFiles()
    .map(({ text }) => text.replaceAll("\r\n", "\n").replace(/^\/\/\/ <reference.*$/gm, ""))
    .join("\n");
  const parsed = ts.createSourceFile("lib.d.ts", documented, ts.ScriptTarget.ES2022);
  const bare = ts
    .createPrinter({ removeComments: true })
    .printFile(parsed)
    .replace(/\r?\n\s*/g, "\n");
  write(file, stamp + constant("BARE_LIB", bare) + constant("DOCUMENTED_LIB", documented));
}

embedFacade();
embedLibrary();
