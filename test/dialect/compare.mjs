// node test/dialect/compare.mjs [-t NAME]
// Runs the dialect's ten scripts in Qwen Code, with loopback as the only network.
import { spawnSync } from "node:child_process";
import { findQwen, LOOPBACK_ONLY } from "../support/qwen.mjs";

const [program, ...confinement] = LOOPBACK_ONLY;
const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "test/dialect/qwen"];
const env = { ...process.env, DWF_QWEN: JSON.stringify(await findQwen()) };
const args = [...confinement, ...vitest, ...process.argv.slice(2)];
process.exitCode = spawnSync(program, args, { env, stdio: "inherit" }).status ?? 1;
