import type { DuckDBConnection } from "@duckdb/node-api";
import type { ColumnInfo, TextResult } from "../src/types/api/results.ts";

type Row = TextResult["rows"][number];

/** What DuckDB says a query may answer. Rows that tie may come in any order, and at a LIMIT any of them may be kept. */
export interface Answer {
  readonly columns: ColumnInfo[];
  readonly rowCount: number;
  /** Says what is wrong with the rows, if anything is. A DOUBLE may be off by the fraction `tolerance`. */
  faultIn(rows: readonly Row[], tolerance?: number): Promise<string | undefined>;
}

interface Clauses {
  readonly select: string;
  readonly from: string;
  readonly sortKeys: readonly { readonly expr: string; readonly direction: string }[];
  readonly limit: number;
  readonly offset: number;
}

/** A row, and the positions that it and its ties fill: `first` up to but not including `end`. */
interface Candidate {
  readonly first: number;
  readonly end: number;
  readonly values: Row;
}

/** Blanks out strings and all that is in parentheses, which leaves the outermost query's own keywords and commas. */
function outline(sql: string): string {
  let depth = 0;
  return sql.replaceAll(/'[^']*'|[^]/g, (token) => {
    if (token === "(") depth++;
    const shown = depth === 0 && token.length === 1 ? token : "_".repeat(token.length);
    if (token === ")") depth--;
    return shown;
  });
}

const SELECT = /^(.*?)\b(FROM\b.*?)(?:\bORDER\s+BY\b(.*?))?(?:\bLIMIT\s+(\d+)\s*)?(?:\bOFFSET\s+(\d+)\s*)?$/dis;

function clausesOf(sql: string): Clauses {
  const match = SELECT.exec(outline(sql));
  if (!match) throw new Error(`Cannot check the answer of ${sql}`);
  const [select = "", from = "", order = ""] = [1, 2, 3].map(
    (i) => match.indices![i] && sql.slice(...match.indices![i]),
  );
  const sortKeys = [...outline(order).matchAll(/[^,]+/g)].map(({ 0: { length }, index }) => {
    const key = order.slice(index, index + length).trim();
    const [, expr, direction] = /^(.*?)((?:\s+(?:ASC|DESC))?(?:\s+NULLS\s+\w+)?)$/is.exec(key)!;
    return { expr: expr!, direction: direction! };
  });
  return { select, from, sortKeys, limit: Number(match[4] ?? Infinity), offset: Number(match[5] ?? 0) };
}

/** The rows that can stand between OFFSET and LIMIT, as text in `c0`, `c1`…, each after its place. */
function candidatesQuery({ select, from, sortKeys, limit, offset }: Clauses, columns: readonly ColumnInfo[]): string {
  const hidden: string[] = [];
  const order = sortKeys.flatMap(({ expr, direction }) => {
    if (/^all$/i.test(expr)) return columns.map((_, i) => `c${i}${direction}`);
    const named = columns.findIndex(({ name }) => name.toLowerCase() === expr.toLowerCase());
    const position = /^\d+$/.test(expr) ? Number(expr) - 1 : named;
    return `c${position >= 0 ? position : columns.length + hidden.push(expr) - 1}${direction}`;
  });
  const names = [...columns, ...hidden].map((_, i) => `c${i}`);
  const texts = names.slice(0, columns.length).map((name) => `t.${name}::VARCHAR AS ${name}`);
  return `SELECT (rank() OVER peers - 1)::INTEGER AS first_place, (count(*) OVER peers)::INTEGER AS end_place, ${texts.join()}
    FROM (${[select, ...hidden].join()} ${from}) AS t(${names.join()})
    WINDOW peers AS (${order.length > 0 ? `ORDER BY ${order.map((key) => `t.${key}`).join()}` : ""})
    QUALIFY end_place > ${offset} AND first_place < '${offset + limit}'::DOUBLE`;
}

function isNear(actual: string | null, expected: string | null, tolerance: number): boolean {
  return actual === expected || Math.abs(Number(actual ?? NaN) / Number(expected ?? NaN) - 1) < tolerance;
}

let answersMade = 0;

/** Takes one SELECT that has a FROM clause. Keeps its candidates in a temporary table of the connection. */
export async function answerOf(duckdb: DuckDBConnection, text: string): Promise<Answer> {
  const read = async (query: string, ...values: string[]) => (await duckdb.runAndReadAll(query, values)).getRows();
  const sql = text.trim().replace(/;$/, "");
  const columns = (await read(`DESCRIBE ${sql}`)).map(([name, type]) => ({ name: String(name), type: String(type) }));
  const clauses = clausesOf(sql);
  const table = `candidates_${answersMade++}`;
  await duckdb.run(`CREATE TEMP TABLE ${table} AS ${candidatesQuery(clauses, columns)}`);
  const [[end]] = (await read(`SELECT max(end_place) FROM ${table}`)) as [[number | null]];
  const rowCount = end === null ? 0 : Math.min(clauses.limit, end - clauses.offset);

  const isDouble = columns.map(({ type }) => type === "DOUBLE");
  const keyOf = (row: Row): string => JSON.stringify(row.filter((_, i) => !isDouble[i]));

  let all: ReturnType<typeof read> | undefined;
  /** Millions of rows can tie at a LIMIT, so only those that start like a given one are fetched. */
  const candidatesFor = (rows: readonly Row[]): ReturnType<typeof read> => {
    if (clauses.limit === Infinity || isDouble[0]) return (all ??= read(`FROM ${table}`));
    const starts = rows.map(([value]) => value ?? "");
    return read(`FROM ${table} WHERE coalesce(c0, '') IN (${["NULL", ...starts.map(() => "?")].join()})`, ...starts);
  };

  const faultIn = async (rows: readonly Row[], tolerance = 0): Promise<string | undefined> => {
    if (rows.length !== rowCount) return `${rows.length} rows instead of ${rowCount}`;
    const unused = new Map<string, Candidate[]>();
    for (const [first, end, ...values] of await candidatesFor(rows)) {
      const key = keyOf(values as Row);
      if (!unused.has(key)) unused.set(key, []);
      unused.get(key)!.push({ first: Number(first), end: Number(end), values: values as Row });
    }
    for (const [i, row] of rows.entries()) {
      const position = clauses.offset + i;
      const alike = unused.get(keyOf(row)) ?? [];
      const found = alike.findIndex(
        ({ first, end, values }) =>
          first <= position &&
          position < end &&
          values.every((value, column) => isNear(row[column]!, value, tolerance)),
      );
      if (found < 0) {
        const [right] = await read(
          `FROM ${table} WHERE first_place <= ${position} AND ${position} < end_place LIMIT 1`,
        );
        return `row ${i + 1} is ${JSON.stringify(row)} instead of one like ${JSON.stringify(right!.slice(2))}`;
      }
      alike.splice(found, 1);
    }
    return undefined;
  };
  return { columns, rowCount, faultIn };
}
