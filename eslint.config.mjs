import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const impure = "This layer is deterministic: take time and chance from a port.";

export default defineConfig(
  { ignores: ["dist", "out", ".vscode-test", "**/*.generated.ts", "**/*.dwf.ts", "test/fixtures/claude"] },
  js.configs.recommended,
  { files: ["**/*.{js,mjs,cjs}"], languageOptions: { globals: globals.node } },
  { files: ["test/editor/**"], languageOptions: { globals: globals.browser } },
  { files: ["test/**/*.{ts,tsx}"], extends: [typescript.configs.recommended] },
  {
    files: ["{extension,language-server,webview-ui}/**/*.{ts,tsx}"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
    },
  },
  {
    files: [
      "language-server/compiler/**",
      "extension/{protocol,wording,runtime/engine,runtime/rehearsal}/**",
    ],
    rules: {
      "no-restricted-globals": [
        "error",
        ...["Date", "performance", "crypto", "process", "setTimeout", "setInterval"].map((name) => ({
          name,
          message: impure,
        })),
      ],
      "no-restricted-properties": ["error", { object: "Math", property: "random", message: impure }],
    },
  },
);
