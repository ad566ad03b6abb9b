import { describe, expect, test } from "vitest";
import createWabt from "wabt";
import { opcodeNames } from "../../src/jit/opcodes.ts";
import { helpOn, instructionOn } from "../../src/ui/code/instruction-help.ts";
import { openX128 } from "../support.ts";

const db = await openX128();
await db.query("CALL dbgen(sf = 0.001)");
const wabt = await createWabt();

const JOIN = `SELECT o_orderpriority, sum(l_extendedprice * (1 - l_discount)), max(upper(o_comment))
  FROM lineitem JOIN orders ON o_orderkey = l_orderkey WHERE l_quantity < 24 GROUP BY 1 ORDER BY 1`;
const PROGRAM = "a = [1.5, 2.5]; r = Sum(a) + sqrt(Max(a));";
const reports = {
  "a join": await db.explain(JOIN, { analyze: true }),
  "a join without fusion or SIMD": await db.explain(JOIN, { settings: { fusion: false, simd: false } }),
  "a program on its own": await db.explain(PROGRAM, { language: "dsl", analyze: true }),
};

const functionsOf = ({ primitives, routines, driver }) => [...primitives, ...routines, ...(driver ? [driver] : [])];
const instructionsOf = (listing) => listing.split("\n").map(instructionOn);

describe.each(Object.entries(reports))("the listings of %s", (_, { pipelines }) => {
  const functions = pipelines.flatMap(functionsOf);

  test("are plain JSON, with an origin and help for each line", () => {
    expect(JSON.parse(JSON.stringify(pipelines))).toEqual(pipelines);
    for (const fn of functions) {
      for (const form of ["unoptimisedIr", "ir", "wat"]) {
        expect(fn.lines[form]).toHaveLength(fn[form].split("\n").length);
        expect(instructionsOf(fn[form]).filter((instruction) => !helpOn(instruction))).toEqual([]);
      }
    }
  });

  test("put each instruction of WAT down to the same one in the IR", () => {
    const shapes = { loop: /^loop$/, block: /^block$/, if: /^when$/, br_if: /^when$/, end: /^(\}|when)$/ };
    for (const { ir, wat, lines } of functions) {
      const owners = instructionsOf(ir).map((instruction) => instruction.replace("ptr.", "i32."));
      instructionsOf(wat).forEach((instruction, line) => {
        const owner = owners[lines.wat[line]];
        if (instruction in shapes) expect(owner).toMatch(shapes[instruction]);
        else if (/^(local|br$|return|func)|\.const$/.test(instruction)) expect(owner).toBeDefined();
        else expect(owner).toBe(instruction);
      });
    }
  });

  test("are those of a valid module, which holds no other function", () => {
    const arithmetic = (text) => text.match(/\b[if]\d+(x\d+)?\.(add|sub|mul)\b/g)?.sort() ?? [];
    for (const pipeline of pipelines) {
      const bytes = Buffer.from(pipeline.wasm, "base64");
      expect(WebAssembly.validate(bytes)).toBe(true);
      const text = wabt.readWasm(new Uint8Array(bytes), { threads: true }).toText({});
      const listed = [...new Set(functionsOf(pipeline).map(({ wat }) => wat))];
      expect(text.match(/^ {2}\(func /gm)).toHaveLength(listed.length);
      expect(arithmetic(text)).toEqual(arithmetic(listed.join("\n")));
      for (const fn of functionsOf(pipeline))
        for (const index of fn.routines) expect(fn.ir).toContain(`call ${pipeline.routines[index].name}(`);
    }
  });
});

function textsOf(text, report, form, instruction) {
  return report.pipelines
    .flatMap(({ primitives }) => primitives)
    .flatMap((fn) => fn.lines[form].filter((span, line) => span && instruction.test(fn[form].split("\n")[line])))
    .map(({ from, to }) => text.slice(from, to));
}

test("a line's span is the expression that it computes", () => {
  for (const form of ["unoptimisedIr", "ir"]) {
    expect(textsOf(JOIN, reports["a join"], form, /\.sub /)).toContainEqual(
      expect.stringMatching(/^\(?1 - l_discount/),
    );
    expect(textsOf(PROGRAM, reports["a program on its own"], form, /sqrt/)).toEqual(["sqrt(Max(a))"]);
  }
});

test("the IR as staged has what optimisation removes", async () => {
  const { pipelines } = await db.explain("r = 2 * 3 + 4;", { language: "dsl" });
  expect(pipelines[0].primitives[0]).toMatchObject({
    unoptimisedIr: expect.stringContaining("i32.mul 2, 3"),
    ir: "function run() -> i32 {\n  return 10\n}",
  });
});

test("every opcode has help", () => {
  expect(opcodeNames().filter((name) => !helpOn(name))).toEqual([]);
  expect(helpOn("i16x8.lt_s")).toBe(
    "Tests whether the first value is less than the second (8 lanes of 16-bit integers at once, signed).",
  );
  expect(helpOn("i32.frobnicate")).toBeUndefined();
});

test("the last statement of a script is explained alone, and changes nothing", async () => {
  const script = "DROP TABLE region; CREATE TABLE copy AS SELECT r_name FROM region WHERE r_regionkey > 1";
  const before = await db.catalog();
  const { plan } = await db.explain(script, { analyze: true, lastStatementOnly: true });
  expect(plan.rows).toBe(3);
  expect(await db.catalog()).toEqual(before);
});

test.each([
  [
    "waste = l_tax * 2.0; r = (l_tax + 1.0) * l_tax + (l_tax + 1.0) * l_tax;",
    ["unused: waste = l_tax * 2.0", "repeated: (l_tax + 1.0) * l_tax"],
  ],
  ["r = l_linenumber * 1.5 + l_linenumber * 2.5;", []],
])("the analysis of %s names what was removed before there was IR", async (text, expected) => {
  const { ir } = await db.analyse(text, { language: "dsl", table: "lineitem" });
  expect(ir.removed.map(({ reason, text }) => `${reason}: ${text}`)).toEqual(expected);
});
