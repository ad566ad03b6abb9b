import { expect, test } from "vitest";
import { hotLoop, linksOfLine, linksOfText } from "../../src/ui/code/lines.ts";
import { counterpart, primitiveFor } from "../../src/ui/code/place.ts";
import { highlightsOf } from "../../src/ui/store/reports/selection.ts";
import { openX128 } from "../support.ts";

const db = await openX128();
await db.query("CALL dbgen(sf = 0.001)");

const SQL = "SELECT sum(net) FROM (SELECT l_extendedprice * (1 - l_discount) AS net FROM lineitem WHERE l_tax < 0.05)";
const [fused, unfused] = await Promise.all(
  [true, false].map((fusion) => db.explain(SQL, { analyze: true, settings: { fusion } })),
);
const caret = { from: SQL.indexOf("-"), to: SQL.indexOf("-") };
const target = { kind: "text", span: caret };
const aggregate = primitiveFor(fused, target, highlightsOf(fused, target));

function linked(form, links, kind) {
  return aggregate[form].split("\n").filter((_, line) => links[line] === kind);
}

test("a caret leads to the lines for its expression, in the primitive that it was fused into", () => {
  expect(aggregate.name).toMatch(/^aggr_sum/);
  for (const form of ["unoptimisedIr", "ir", "wat"]) {
    const lines = linked(form, linksOfText(aggregate, caret, form), "related").join("\n");
    expect(lines).toContain(".sub");
    expect(lines).not.toContain("store");
  }
});

test("a line of WAT leads to its one line of IR", () => {
  const line = aggregate.wat.split("\n").findLastIndex((text) => text.includes(".store"));
  const links = linksOfLine(aggregate, { form: "wat", line }, "ir");
  expect(linked("ir", links, "same")).toEqual([expect.stringContaining(".store")]);
});

test("the counterpart of a fused primitive follows the text", () => {
  expect(counterpart(unfused, aggregate).name).toMatch(/^aggr_sum/);
  expect(counterpart(unfused, aggregate, caret).name).toMatch(/^map_sub/);
});

test("the hot loop is the longest, with those inside it", () => {
  const lines = ["f {", " loop0 {", " }", " loop1 {", "  loop2 {", "  }", " }", "}"];
  expect(hotLoop(lines)).toEqual({ from: 3, to: 7 });
  expect(hotLoop(["f {", "}"])).toBeUndefined();
});
