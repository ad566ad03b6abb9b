import { describe, expect, test } from "vitest";
import type { Costs } from "../../types/api/machine.ts";
import { finishShared } from "../memo.ts";
import { Builder } from "../builder.ts";
import { printWat } from "../print-wat.ts";
import { buildFunction, defineRoutine } from "../routine.ts";
import type { Value } from "../value.ts";
import { estimate } from "./estimate.ts";
import type { Fact } from "./facts.ts";
import { INSTRUCTION_CLASSES } from "./kernels.ts";
import { findCaches } from "./machine.ts";

const ROWS = 1000;
const COSTS: Costs = {
  instructions: {
    ...(Object.fromEntries(
      INSTRUCTION_CLASSES.map((name) => [name, { latency: 1, throughput: 0.25 }]),
    ) as Costs["instructions"]),
    floatDivide: { latency: 20, throughput: 5 },
    store: { latency: 6, throughput: 0.25 },
  },
  branchMiss: 100,
  randomReads: [
    { bytes: 2 ** 15, latency: 1, throughput: 0.25 },
    { bytes: 2 ** 25, latency: 400, throughput: 50 },
  ],
  streamedByte: 0.1,
};

type RowBody = (b: Builder, data: Value, i: Value) => void;

function ofLoop(
  body: RowBody,
  facts: Record<string, Fact> = {},
  { lanes = 1, streamedBytes = 0, recent = new Map() } = {},
) {
  const fn = buildFunction("f", ["ptr"], (b, data) =>
    b.for(0, data.load("i32").note("rows"), (i) => body(b, data, i), lanes),
  );
  const known = Object.entries({ rows: { count: ROWS }, ...facts }).map(([name, fact]) => [name, () => fact] as const);
  const result = estimate(fn, COSTS, { facts: new Map(known), rowsPerCall: ROWS, caches: { streamedBytes, recent } });
  return { cycles: result.estimatedCyclesPerRow, bound: result.estimatedBound, bytes: result.estimatedBytesPerRow };
}

/** Entering and leaving the loop adds a little to every row. */
const about = (cycles: number) => expect.closeTo(cycles, 0);

function invert(at: Value, lanes = 1): void {
  at.store(at.b.constant("f64", 1).div(at.load("f64", 0, lanes)));
}

describe("throughput", () => {
  test("is that of the busiest port, shared among the lanes", () => {
    expect(ofLoop((_, data, i) => invert(data.at(i, 8)))).toEqual({
      cycles: about(5),
      bound: "throughput",
      bytes: about(16),
    });
    const onLanes = ofLoop((_, data, i) => invert(data.at(i, 8), 2), {}, { lanes: 2 });
    expect(onLanes).toMatchObject({ cycles: about(2.5), bytes: about(16) });
  });

  test("includes routines, and inner loops as often as they run", () => {
    const invertAll = defineRoutine("invert_all", ["ptr", "i32"], [], (b, at, count) =>
      b.for(0, count, (i) => invert(at.at(i, 8))),
    );
    expect(ofLoop((b, data, i) => void invertAll(b, data.at(i, 80), 10)).cycles).toEqual(about(50));
  });

  test("leaves out what a routine's constant arguments rule out", () => {
    const unlessZero = defineRoutine("unless_zero", ["ptr", "i32"], [], (b, at, size) =>
      b.if(size.ne(0), () => invert(at)),
    );
    const bytes = [0, 3].map((size) => ofLoop((b, data, i) => void unlessZero(b, data.at(i, 8), size)).bytes);
    expect(bytes).toEqual([about(0), about(16)]);
  });

  test("counts a branch's code by its chance, through a negation", () => {
    const guarded: RowBody = (b, data, i) =>
      b.if(data.add(i).load("i8").gt(0).note("holds").not(), () => invert(data.at(i, 8)));
    expect(ofLoop(guarded, { holds: { chance: 0.25, misses: 0 } }).bytes).toEqual(about(1 + 0.75 * 16));
  });
});

describe("dependency chains", () => {
  test("run through a variable", () => {
    const fn = buildFunction("f", ["f64"], (b, y) => {
      const x = b.variable(y);
      b.for(0, ROWS, () => x.set(x.get().div(y)));
      return [x.get()];
    });
    expect(estimate(fn, COSTS, { rowsPerCall: ROWS })).toMatchObject({
      estimatedCyclesPerRow: about(20),
      estimatedBound: "dependency chain",
    });
  });

  test("run through memory as often as an address repeats", () => {
    const update: RowBody = (_, data, i) => invert(data.at(data.add(i).load("u8"), 8).note("group"));
    const withGroups = (groups: number) => ofLoop(update, { group: { bytes: 8 * groups, repeats: 1 / groups } });
    expect(withGroups(1)).toMatchObject({ cycles: about(26), bound: "dependency chain" });
    expect(withGroups(2)).toMatchObject({ cycles: about(13), bound: "dependency chain" });
    expect(withGroups(200).bound).toBe("throughput");
  });
});

test("branches miss most at even odds", () => {
  const keep: RowBody = (b, data, i) => b.if(data.add(i).load("i8").gt(0).note("keeps"), () => data.store(i));
  const [never, seldom, even, always] = [0, 0.1, 0.5, 1].map((chance) => ofLoop(keep, { keeps: { chance } }));
  expect([never!.bound, even!.bound, always!.bound]).toEqual(["throughput", "branch misses", "throughput"]);
  expect(seldom!.cycles - never!.cycles).toEqual(about(10.3));
  expect(even!.cycles).toBeGreaterThan(50);
});

describe("memory", () => {
  const lookUp: RowBody = (_, data, i) =>
    data.at(i, 4).store(data.at(data.gather("i32", i), 4).note("table").load("i32"));

  test("bounds random reads of a large table only", () => {
    expect(ofLoop(lookUp, { table: { bytes: 1000 } }).bound).toBe("throughput");
    expect(ofLoop(lookUp, { table: { bytes: 2 ** 30 } })).toMatchObject({ cycles: about(50), bound: "memory" });
  });

  test("costs by the line when it is read in order, and more when reads are sparse", () => {
    const cycles = (stride: number) => ofLoop(lookUp, { table: { bytes: 2 ** 30, stride } }).cycles;
    expect([cycles(64), cycles(4096)]).toEqual([about(6.4), about(50)]);
  });

  test("is read only as often as a select chooses its address", () => {
    const eitherOr: RowBody = (b, data, i) => {
      const index = data.gather("i32", i);
      data.at(i, 4).store(b.select(index.gt(0).note("is far"), data.at(index, 4).note("table"), data).load("i32"));
    };
    const cycles = (chance: number) => ofLoop(eitherOr, { table: { bytes: 2 ** 30 }, "is far": { chance } }).cycles;
    expect([cycles(1), cycles(0.8)]).toEqual([about(50), about(40)]);
  });

  test("is waited for in full by an atomic instruction, unless it is read in order", () => {
    const swap: RowBody = (_, data, i) => void data.at(data.gather("i32", i), 4).note("table").exchange(data);
    expect(ofLoop(swap, { table: { bytes: 2 ** 30 } }).cycles).toBeGreaterThan(400);
    expect(ofLoop(swap, { table: { bytes: 2 ** 30, stride: 4 } }).cycles).toBeLessThan(50);
  });

  test("is cheap for the second reader, and dear when other reads push it out", () => {
    const [facts, recent] = [{ table: { bytes: 2 ** 30, key: "rows" } }, new Map()];
    const [first, second] = [0, 1].map(() => ofLoop(lookUp, facts, { recent }).cycles);
    expect(second).toBeLessThan(first! / 5);
    expect(ofLoop(lookUp, { table: { bytes: 2 ** 15 } }, { streamedBytes: 2 ** 25 }).bound).toBe("memory");
  });
});

test("a note changes no instruction, but keeps equal code with other notes apart", () => {
  const [plain, noted] = [undefined, "rare"].map((note) => {
    const b = new Builder();
    const at = b.param("ptr");
    b.if(at.load("i32").gt(0).note(note), () => invert(at));
    return finishShared(b, "f");
  });
  expect(printWat(noted!)).toBe(printWat(plain!));
  expect([plain, noted].map((fn) => estimate(fn!, COSTS).estimatedBytesPerRow)).toEqual([12, 4]);
});

test("caches are the flat stretches of a latency curve, not a disturbed point or a slow rise", () => {
  const curve = [1, 1, 9, 1, 1.1, 3, 4, 4, 4.2, 4.4, 20, 60, 90, 95, 105, 120, 140, 160].map((latencyNs, i) => ({
    bytes: 2 ** i,
    latencyNs,
  }));
  expect(findCaches(curve)).toEqual([
    { bytes: 2 ** 4, latencyNs: 1 },
    { bytes: 2 ** 9, latencyNs: 4 },
  ]);
});
