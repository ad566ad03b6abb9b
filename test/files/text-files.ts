import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { openOracle, openX128, scratchFolder } from "../support.ts";

/** What the tests of CSV and JSON files share. */
export async function textFiles(extension) {
  const [db, oracle, folder] = [await openX128(), await openOracle(), scratchFolder()];
  let count = 0;
  const newPath = (suffix = "") => join(folder, `f${count++}.${extension}${suffix}`);
  const write = (content, suffix) => {
    const path = newPath(suffix);
    writeFileSync(path, content);
    return path;
  };
  const from = (path, options) => (options ? `FROM read_${extension}('${path}', ${options})` : `FROM '${path}'`);
  return {
    db,
    oracle,
    newPath,
    write,
    read: (content, options) => db.queryText(from(write(content), options)),
    /** DuckDB loads the rows first, or it would push the cast to text into its reader. */
    async expectAsDuckDB(path, options, settings = [{}]) {
      await oracle.run(`CREATE OR REPLACE TABLE expected AS ${from(path, options)}`);
      const expected = await oracle.queryText("FROM expected");
      for (const each of settings) {
        const actual = await db.queryText(from(path, options), { settings: each });
        if (JSON.stringify(actual) !== JSON.stringify(expected)) expect(actual).toEqual(expected);
      }
    },
  };
}
