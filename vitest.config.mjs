import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [
    // As the build does, for the authoring guide.
    {
      name: "markdown-as-text",
      transform: (text, id) => (id.endsWith(".md") ? `export default ${JSON.stringify(text)};` : undefined),
    },
  ],
  test: {
    include: ["test/**/*.test.{ts,tsx}"],
    exclude: ["test/editor/**", "**/node_modules/**"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
