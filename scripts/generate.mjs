// Writes the *.generated.ts modules that embed text in the bundles, the facade's reference page,
// and the entries of the agents' tools in package.json.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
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
  const [workflow, worktrees, shared] = ["workflow", "worktrees", "shared"].map((part) =>
    read(`language-server/compiler/facade/${part}.d.txt`),
  );
  write(
    "extension/protocol/facade.generated.ts",
    constant("WORKFLOW_FACADE", workflow) +
      constant("WORKTREE_FACADE", worktrees) +
      constant("SHARED_FACADE", shared) +
      constant("CLAUDE_FACADE", read("language-server/compiler/facade/claude.d.txt")),
  );

  const marker = "<!-- scripts/generate.mjs writes the rest from language-server/compiler/facade. -->\n";
  const sections = `${workflow}\n${worktrees}\n${shared}`.split(/^\/\/ /m).slice(1);
  const reference = sections.map((section) => {
    const [title, ...lines] = section.split("\n");
    return `\n## ${title}\n\n\`\`\`ts\n${lines.join("\n").trim()}\n\`\`\`\n`;
  });
  write("docs/facade.md", read("docs/facade.md").split(marker)[0] + marker + reference.join(""));
}

const BINARY_NAMES = /\dArray|ClampedArray|ArrayBuffer|DataView|Atomics/;

/** The standard library: documented for hovers, and bare and in two parts for a quicker first check. Also TypeScript's Chinese. */
function embedLibrary() {
  const file = "language-server/compiler/lib.generated.ts";
  const { version } = require("typescript/package.json");
  const recipe = createHash("sha256").update(read("scripts/generate.mjs")).digest("hex");
  const stamp = `// The ES2022 library of TypeScript ${version}, by recipe ${recipe}.\n`;
  if (read(file).startsWith(stamp)) return;

  const ts = require("typescript");
  // The program's order of files decides the order of merged overloads.
  const program = ts.createProgram([pathOf("absent.ts")], { lib: ["lib.es2022.d.ts"], types: [] });
  const documented = program
    .getSourceFiles()
    .map(({ text }) => text.replaceAll("\r\n", "\n").replace(/^\/\/\/ <reference.*$/gm, ""))
    .join("\n");
  const parsed = ts.createSourceFile("lib.d.ts", documented, ts.ScriptTarget.ES2022);
  const printer = ts.createPrinter({ removeComments: true });
  const bare = (statements) =>
    statements
      .map((statement) => printer.printNode(ts.EmitHint.Unspecified, statement, parsed))
      .join("\n")
      .replace(/\r?\n\s*/g, "\n");
  const isBinary = (statement) => {
    const { name } = statement.declarationList?.declarations[0] ?? statement;
    return BINARY_NAMES.test(name.text);
  };
  const parts = [
    `export const BINARY_NAMES = ${BINARY_NAMES};\n`,
    constant("CORE_LIB", bare(parsed.statements.filter((statement) => !isBinary(statement)))),
    constant("BINARY_LIB", bare(parsed.statements.filter(isBinary))),
    constant("DOCUMENTED_LIB", documented),
    constant(
      "TYPESCRIPT_CHINESE",
      JSON.stringify(require("typescript/lib/zh-cn/diagnosticMessages.generated.json")),
    ),
  ];
  write(file, stamp + parts.join(""));
}

function declareTools() {
  const { outputFiles } = buildSync({
    entryPoints: [pathOf("extension/app/tools/registry.ts")],
    bundle: true,
    platform: "node",
    packages: "external",
    loader: { ".md": "text" },
    write: false,
  });
  const module = {};
  new Function("module", "require", outputFiles[0].text)(module, require);
  const { TOOLS, inputSchemaOf } = module.exports;
  const manifest = JSON.parse(read("package.json"));
  manifest.contributes.languageModelTools = TOOLS.map((tool) => ({
    name: tool.name,
    toolReferenceName: tool.reference,
    displayName: `%${tool.name.replace("dwf_", "tool.")}%`,
    icon: `$(${tool.icon})`,
    canBeReferencedInPrompt: true,
    modelDescription: tool.description,
    inputSchema: inputSchemaOf(tool),
  }));
  write("package.json", JSON.stringify(manifest, undefined, 2) + "\n");
}

embedFacade();
embedLibrary();
declareTools();
