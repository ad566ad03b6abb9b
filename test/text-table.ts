import { openOracle, openX128 } from "./support.ts";

export function sqlText(text) {
  return text === null ? "NULL" : `'${text.replaceAll("'", "''")}'`;
}

/** Both engines, with a table `t` of these columns and rows, numbered by `id`. */
export async function openWithRows(columns, rows) {
  const [db, oracle] = await Promise.all([openX128(), openOracle()]);
  const values = rows.map((row, id) => `(${id}, ${row.join(", ")})`).join(", ");
  const create = `CREATE TABLE t (id INTEGER, ${columns}); INSERT INTO t VALUES ${values}`;
  await Promise.all([db.query(create), oracle.run(create)]);
  return { db, oracle };
}
