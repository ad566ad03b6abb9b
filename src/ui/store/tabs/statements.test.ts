import { expect, test } from "vitest";
import { partToRun } from "./statements.ts";

test.each([
  ["|a;\nb;", "a;"],
  ["a;| b;", "a;"],
  ["a; |b", "b"],
  ["a; -- of a|\nb;", "a;"],
  ["a;\n|\nb;", "a;"],
  ["a;\n|  b;", "b;"],
  ["a;\n-- of| b; really\nb;\nc", "-- of b; really\nb;"],
  ["a;\nb;\n-- the end|\n", "b;"],
  ["a;;\nb ';' \";\" $$;$$ /* ; */| e'\\';';c", "b ';' \";\" $$;$$ /* ; */ e'\\';';"],
  ["a; b 'open;| c", "b 'open; c"],
  ["\n|only;\n", "\nonly;\n"],
  ["a = 1;| r = a;", "a = 1; r = a;", "dsl"],
])("at the caret of %j, %j runs", (marked, expected, language = "sql") => {
  const [text, at] = [marked.replace("|", ""), marked.indexOf("|")];
  const { span } = partToRun({ text, language, selection: { from: at, to: at } } as never);
  expect(text.slice(span.from, span.to)).toBe(expected);
});
