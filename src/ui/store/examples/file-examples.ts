import { type CatalogEntry, type ColumnInfo, isNumberColumn } from "../../../types/api/results.ts";
import { quoteIfNeeded } from "../../../types/names/keywords.ts";
import { isTimeColumn } from "../../column-types.ts";
import { LANGUAGE_NAMES } from "../state.ts";
import { type Example, EXAMPLES } from "./examples.ts";

export interface ExampleGroup {
  readonly title: string;
  readonly examples: readonly Example[];
}

const COLUMNS_SUMMARISED = 50;

/** Those on the file that was added last, and then those of each language. */
export function exampleGroups(catalog: readonly CatalogEntry[]): ExampleGroup[] {
  const file = catalog.findLast(({ kind, columns }) => kind === "file" && columns.some((each) => !each.unreadable));
  return [
    ...(file ? [{ title: "Your latest file", examples: examplesOn(file) }] : []),
    ...Object.entries(LANGUAGE_NAMES).map(([language, title]) => ({
      title,
      examples: EXAMPLES.filter((example) => example.language === language),
    })),
  ];
}

/** Each is there if the file has a column of the type that it needs. */
function examplesOn({ name, sql, columns: all }: CatalogEntry): Example[] {
  const from = `FROM ${sql}`;
  const columns = all.filter(({ unreadable }) => !unreadable);
  const example = (title: string, summary: string, ...lines: string[]): Example => ({
    title,
    summary,
    language: "sql",
    text: `${lines.join("\n")};\n`,
  });
  const withColumn = (isFit: (column: ColumnInfo) => boolean, make: (written: string) => Example): Example[] => {
    const column = columns.find(isFit);
    return column ? [make(quoteIfNeeded(column.name))] : [];
  };
  const summarised = columns.slice(0, COLUMNS_SUMMARISED).map((column) => quoteIfNeeded(column.name));
  const source = summarised.length === all.length ? from : `SELECT ${summarised.join(", ")}\n${from}`;
  const measure = columns.find(
    (column) => isNumberColumn(column) && !column.type.includes("INT") && !/(_id|ID)$/.test(column.name),
  );
  return [
    example("Summarise the columns", `Of ${name}`, `SUMMARIZE ${source}`),
    ...withColumn(
      ({ type }) => type === "VARCHAR",
      (column) =>
        example(
          "Commonest values",
          `Of ${column}`,
          `SELECT ${column}, count(*) AS row_count`,
          from,
          "GROUP BY 1",
          "ORDER BY 2 DESC",
          "LIMIT 20",
        ),
    ),
    ...withColumn(isTimeColumn, (column) =>
      example(
        "Rows by day",
        `By ${column}`,
        `SELECT ${column}::DATE AS day, count(*) AS row_count`,
        from,
        "GROUP BY 1",
        "ORDER BY 1",
      ),
    ),
    ...withColumn(
      (column) => column === measure,
      (column) =>
        example("Quartiles", `Of ${column}`, `SELECT quantile_disc(${column}, [0.25, 0.5, 0.75]) AS quartiles`, from),
    ),
    ...withColumn(
      ({ type }) => type.endsWith("[]"),
      (column) =>
        example(
          "Unnest a list",
          `A row for each element of ${column}`,
          `SELECT unnest(${column}, recursive := true)`,
          from,
          "LIMIT 1000",
        ),
    ),
  ];
}
