import type { Workbench } from "../workbench.ts";
import { type Example, EXAMPLES, SAMPLE_DATA } from "./examples.ts";

const SAMPLE_TABLES = ["customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier"];

export function missingSampleTables({ state }: Workbench): string[] {
  return SAMPLE_TABLES.filter((table) => !state.catalog.some(({ name }) => name.toLowerCase() === table));
}

/** Makes the sample tables again if the example reads them and all are gone, so that none is replaced. */
export async function openExample(workbench: Workbench, example: Example): Promise<void> {
  const words = [example.table, ...example.text.split(/\W+/)];
  const readsSample = EXAMPLES.includes(example) && SAMPLE_TABLES.some((table) => words.includes(table));
  const areGone = workbench.state.engine && missingSampleTables(workbench).length === SAMPLE_TABLES.length;
  if (readsSample && areGone) await workbench.configure([SAMPLE_DATA]);
  workbench.tabs.open(example);
}
