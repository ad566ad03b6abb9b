import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Worker threads inherit this, and so run the engine from source.
    execArgv: ["--import", fileURLToPath(new URL("test/register-typescript.js", import.meta.url))],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      {
        extends: true,
        test: { name: "unit", include: ["{src,test,bench}/**/*.test.ts"], exclude: ["test/{corpus,services}/**"] },
      },
      { extends: true, test: { name: "services", include: ["test/services/*.test.ts", "test/corpus/*.services.ts"] } },
      { extends: true, test: { name: "corpus", include: ["test/corpus/**/*.test.ts"] } },
    ],
  },
});
