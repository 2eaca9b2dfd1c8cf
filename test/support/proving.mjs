// Long proofs run as a small bundle of their own, in which one rule of the product can be left out.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";

const outfile = path.resolve(`node_modules/.cache/dwf-proofs/${process.pid}.cjs`);

function without([file, from, to]) {
  const target = path.resolve("extension", file);
  const source = fs.readFileSync(target, "utf8");
  if (!source.includes(from)) throw new Error(`${file} no longer has: ${from}`);
  const contents = source.replace(from, () => to);
  const load = ({ path }) => (path === target ? { contents, loader: "ts" } : undefined);
  return { name: "without", setup: (bundle) => bundle.onLoad({ filter: /\.ts$/ }, load) };
}

/** `removal` is a file under `extension`, the text in it that enforces a rule, and text that would not. */
export async function prove(entry, args, removal) {
  await build({
    entryPoints: [entry],
    outfile,
    plugins: removal ? [without(removal)] : [],
    bundle: true,
    platform: "node",
    packages: "external",
    logLevel: "error",
  });
  // Most of the time would go to syncing files.
  const env = { ...process.env, DWF_CACHE: "", ...(fs.existsSync("/dev/shm") && { TMPDIR: "/dev/shm" }) };
  return new Promise((resolve) =>
    execFile(
      process.execPath,
      [outfile, ...args],
      { env, maxBuffer: Infinity },
      (failure, stdout, stderr) => {
        fs.rmSync(outfile);
        process.stderr.write(stderr);
        resolve({ held: !failure, stdout });
      },
    ),
  );
}
