import { expect, test } from "vitest";
import { queryOf, sourceOf, spanInReport, spansInText } from "./source.ts";

const text = "SELECT 1; SELECT a + b FROM t; SELECT 2";
const source = sourceOf({ title: "", language: "sql", text }, { from: 10, to: 29 });
const sum = { from: 7, to: 12 };
const marked = (now) => spansInText(source, now, [sum]).map(({ from, to }) => now.slice(from, to));

test("spans count from the part that ran", () => {
  expect(queryOf(source).text).toBe("SELECT a + b FROM t");
  expect(marked(text)).toEqual(["a + b"]);
  expect(spanInReport(source, text, { from: 17, to: 22 })).toEqual(sum);
  expect(spanInReport(source, text, { from: 3, to: 3 })).toBeUndefined();
});

test("spans follow edits before, after and inside them", () => {
  expect(marked(`-- note\n${text}`)).toEqual(["a + b"]);
  expect(marked(text.replace("FROM t", "FROM other"))).toEqual(["a + b"]);
  expect(marked(text.replace("+", "+ 1 +"))).toEqual(["a + 1 + b"]);
  expect(spanInReport(source, `--\n${text}`, { from: 20, to: 25 })).toEqual(sum);
});

test("text that was rewritten is linked to nothing", () => {
  const now = text.replace("a + b", "count(*)");
  expect(marked(now)).toEqual([]);
  expect(marked("")).toEqual([]);
  expect(spanInReport(source, now, { from: 19, to: 19 })).toBeUndefined();
});
