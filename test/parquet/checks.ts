import { expect } from "vitest";
import { typeName } from "../../src/types/sql-type.ts";
import {
  expectedFields,
  expectedText,
  firstDifference,
  newReader,
  scanText,
  scanTextWithRerun,
  startScan,
} from "./scan.ts";

export async function expectAsDuckDb(path, { input = path, reader = newReader(), ...request } = {}) {
  const relation = await reader.open(input);
  expect(relation.fields.map(({ name, type }) => ({ name, type: typeName(type) }))).toEqual(await expectedFields(path));
  for (const [i, actual] of (await scanText(reader.heap, relation, request)).entries()) {
    expect(firstDifference(actual, await expectedText(path, i)), relation.fields[i].name).toBeUndefined();
  }
  expect(reader.heap.usedBytes).toBe(reader.idleBytes);
}

export async function readAll(input) {
  const { heap, open } = newReader();
  return scanTextWithRerun(heap, await open(input));
}

export function layoutsOf(relation) {
  const scan = startScan(relation);
  scan.close();
  return scan.layouts;
}

export const failure = (code, message) => ({ code, message: expect.stringMatching(message) });
