// What the bundles get for "typescript" (see the alias in esbuild.config.mjs). Without it, each importing
// file would copy the package's two thousand getters at start-up, and every `ts.x` would call one.
import ts from "../../node_modules/typescript/lib/typescript.js";

export default { ...ts };
