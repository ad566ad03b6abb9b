import { RE2JS } from "re2js";
import { expect, test } from "vitest";
import { re2 } from "./library.ts";
import { ASSERTS, programOf } from "./program.ts";

await re2.load();

/** The instructions that the pattern itself compiles to, between the failure at 0 and the match. */
function own(pattern) {
  const regexp = RE2JS.compile(pattern);
  return programOf(regexp, true).instructions.slice(1, regexp.programSize() - 1);
}

test.each([
  ["é", [0xe9, 0xea]],
  ["[0-9a]", [48, 58, 97, 98]],
  [".", [0, 10, 11, 0x110000]],
  ["(?s).", [0, 0x110000]],
  ["(?i)k", [75, 76, 107, 108, 0x212a, 0x212b]],
])("re2js gives the characters of %s", (pattern, set) => {
  expect(own(pattern)).toEqual([{ kind: "character", set, next: 2 }]);
});

test.each([
  ["^", ASSERTS.textStart],
  ["$", ASSERTS.textEnd],
  ["(?m)^", ASSERTS.lineStart],
  ["(?m)$", ASSERTS.lineEnd],
  ["\\b", ASSERTS.boundary],
  ["\\B", ASSERTS.noBoundary],
])("re2js gives the assertion %s", (pattern, bits) => {
  expect(own(pattern)).toEqual([{ kind: "assert", bits, next: 2 }]);
});

test("re2js orders branches by preference and numbers slots by group", () => {
  expect(own("a*")[1]).toEqual({ kind: "split", branches: [1, 3] });
  expect(own("a*?")[1]).toEqual({ kind: "split", branches: [3, 1] });
  expect(own("()")).toEqual([
    { kind: "capture", slot: 2, next: 2 },
    { kind: "split", branches: [3] },
    { kind: "capture", slot: 3, next: 4 },
  ]);
});
