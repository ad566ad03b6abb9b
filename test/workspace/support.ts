import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach } from "vitest";
import { open } from "../../src/client/index.ts";
import { scratchFolder } from "../support.ts";

/** Called at the top of a test file. The databases are closed after each test. */
export function workspaces() {
  const root = scratchFolder();
  const opened = [];
  let count = 0;
  afterEach(() => Promise.all(opened.splice(0).map((db) => db.close())));
  return {
    newFolder: () => join(root, `${++count}`),
    openSaved: async (workspace, options = {}) => {
      const db = await open({ threads: 1, workspace, ...options });
      opened.push(db);
      return { ...db, rows: async (sql) => (await db.queryText(sql)).rows };
    },
  };
}

export function manifestOf(folder) {
  return JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8"));
}

export function contentsOf(folder) {
  return Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "latin1")]));
}
