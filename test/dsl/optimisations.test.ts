import { describe, expect, test } from "vitest";
import { compile, FunctionRegistry } from "../../src/client/dsl.ts";
import { seeded } from "./model.ts";
import { count, hosts, lines, loops, pipeline, run } from "./support.ts";

describe("pipelines", () => {
  const GRADES = `x = load(entry_arg, 0); grade = 0.0;
    when x > 10 { let bonus = 1.0; grade = 2.0 + bonus; when x > 20 { store(output, 1, x); } }
    elif x > 5 { bonus = 'other'; grade = 1.0; }
    else { store(output, 2, grade); }
    store(output, 0, grade);`;

  test.each([
    [30, [3, 30]],
    [15, [3]],
    [7, [1]],
    [1, [0, undefined, 0]],
  ])("when takes one branch for %d", (x, output) => expect(pipeline([GRADES], [x])).toEqual(output));

  test.each([
    [["a = 1; a = 2.0;"], "a is i32, and in a pipeline cannot become f64"],
    [["unused = Len(1);"], "Len(i32) not found"],
    [["when 1 { a = 1; } b = a;"], "variable a is not defined"],
    [["let a = 1; when 1 { a = 2; }"], "cannot be assigned again"],
    [["a = 1; when 1 { let a = 2; }"], "already has a value"],
    [["when 1 { }"], "expected an expression"],
    [["a = 1;", "b = a;"], "At program 2, line 1, column 5: variable a"],
  ])("refuses %j", (programs, words) => expect(() => compile(programs)).toThrow(words));

  test("divides by a variable that is zero", () =>
    expect(pipeline(["z = 0; store(output, 0, 1.0 / z);"])).toEqual([Infinity]));

  test("reads what it stored, and computes a variable at its statement", () => {
    const program = `store(output, 0, 1.0); before = load(output, 0); store(output, 0, 2.0);
      when load(entry_arg, 0) { store(output, 1, before); store(output, 0, 3.0); store(output, 2, load(output, 0)); }
      store(output, 3, load(output, 0));`;
    expect(pipeline([program], [1])).toEqual([3, 1, 3, 3]);
    expect(pipeline([program], [0])).toEqual([2, undefined, undefined, 2]);
  });

  test("a load after a branch sees its stores, though the other arm made the same load", () => {
    const program = `store(output, 0, 1.0); seen = 0.0;
      when load(entry_arg, 0) { store(output, 0, 2.0); } else { seen = load(output, 0); }
      store(output, 1, load(output, 0)); store(output, 2, seen);`;
    expect(pipeline([program], [1])).toEqual([2, 2, 0]);
    expect(pipeline([program], [0])).toEqual([1, 1, 1]);
  });

  test("a load that two branches share does not see the stores that follow it", () => {
    const program = `store(output, 0, 7.0); first = if(load(entry_arg, 0), load(output, 0), 0.0);
      when load(entry_arg, 1) { old = load(output, 0); store(output, 0, 1.0); store(output, 1, old); }
      store(output, 2, first);`;
    expect(pipeline([program], [0, 1])).toEqual([1, 7, 0]);
    expect(pipeline([program], [1, 1])).toEqual([1, 7, 7]);
  });

  test("stores only in the branch of an expression that is taken", () => {
    const program =
      "if(load(entry_arg, 0), store(output, 0, 1.0), store(output, 1, 2.0)); 0 and store(output, 2, 3.0);";
    expect([pipeline([program], [1]), pipeline([program], [0])]).toEqual([[1], [undefined, 2]]);
  });
});

describe("optimisations", () => {
  const irOf = (programs) => compile(programs, hosts()).ir;

  test("constants fold", () => {
    const program = compile("r = 2 * 3 + 4;");
    expect([program.type, program.execute(), program.ir]).toEqual([
      "i32",
      10,
      "function run() -> i32 {\n  return 10\n}",
    ]);
    expect(program.code.unoptimisedIr).toContain("i32.mul");
    expect(program.wat).toContain("i32.const 10");
  });

  test("unused statements vanish, and stores stay", () => {
    expect(irOf("a = load(entry_arg, 0); b = a * a; r = 1;")).not.toMatch(/call|mul/);
    const ir = irOf(["a = sqrt(load(entry_arg, 0)); when a { b = a; } store(output, 0, 1.0); store(output, 0, 1.0);"]);
    expect([count(ir, "call host.store"), /load|sqrt|when/.test(ir)]).toEqual([2, false]);
  });

  test("equal subexpressions and calls are computed once, across a pipeline too", () => {
    const [a, b] = ["load(entry_arg, 0)", "load(entry_arg, 1)"];
    for (const programs of [`(${a} + ${b}) * (${b} + ${a});`, [0, 1].map((i) => `store(output, ${i}, ${a} + ${b});`)])
      expect([count(irOf(programs), "call host.load"), count(irOf(programs), "f64.add")]).toEqual([2, 1]);
  });

  test("a commutative call merges with its mirror image", () => {
    const signature = { name: "mix", params: ["i32", "i32"], returns: "i32" };
    const calls = (kind) =>
      count(
        compile("mix(1, 2) + mix(2, 1);", { registry: new FunctionRegistry()[kind](signature, (x, y) => x + y) }).ir,
        "call",
      );
    expect([calls("commutative"), calls("readOnly")]).toEqual([1, 2]);
  });

  test("an untaken branch makes no host call", () => {
    expect(irOf("if(2 < 1, load(entry_arg, 0), 1.0) + (1 or load(entry_arg, 1));")).not.toContain("call");
    const { registry, calls } = hosts();
    const program = compile("a = load(entry_arg, 1); b = load(entry_arg, 2); if(load(entry_arg, 0), a, b);", {
      registry,
    });
    expect([program.execute([0, 5, 6]), calls]).toEqual([6, [0, 2]]);
  });

  test("a variable that branches share has one copy of its code, and stays lazy", () => {
    const { registry, calls } = hosts();
    const step = (i) => `x = if(a > ${i}, x + load(entry_arg, 1), 1.0) + if(b > ${i}, x, 0.0);`;
    const program = compile(`x = load(entry_arg, 0); ${lines(60, step)}`, { registry, inputs: { a: "i32", b: "i32" } });
    expect(count(program.ir, "call host.load")).toBe(2);
    expect([program.execute({ a: 0, b: 0 }), calls]).toEqual([1, []]);
    expect([program.execute({ a: 99, b: 99, 0: 1, 1: 0 }), calls.toSorted()]).toEqual([2 ** 60, [0, 1]]);
  });

  test("random programs make just the calls that lazy evaluation makes, once each", () => {
    const random = seeded(7);
    for (let round = 0; round < 300; round++) {
      const variables = [];
      let sites = 0;
      const generate = (depth) => {
        const [kind, site] = [random(depth === 0 ? 2 : 8), sites++];
        if (kind === 0 && variables.length > 0) return variables[random(variables.length)];
        if (kind < 2) return [`f(0, ${site})`, (f) => f(0, site)];
        const [[a, x], [b, y], [c, z]] = [0, 1, 2].map(() => generate(random(depth)));
        return [
          [`f(${a}, ${site})`, (f) => f(x(f), site)],
          [`(${a} + ${b})`, (f) => x(f) + y(f)],
          [`CastI32(${a} and ${b})`, (f) => Number(Boolean(x(f) && y(f)))],
          [`CastI32(Sum(ListAdd(if(${a}, ListAdd([1, 2], ${b}), [3]), 1)))`, (f) => (x(f) ? 5 + 2 * y(f) : 4)],
          [`if(${a}, ${b}, ${c})`, (f) => (x(f) ? y(f) : z(f))],
        ][Math.min(kind - 2, 4)];
      };
      const text = lines(6, (i) => {
        const [expression, evaluate] = generate(3);
        variables.push([`v${i}`, evaluate]);
        return `v${i} = ${expression};`;
      });
      let [table, calls] = [[], []];
      const logged = (log) => (x, site) => (log.push(site), table[(x + site) % table.length]);
      const signature = { name: "f", params: ["i32", "i32"], returns: "i32" };
      const program = compile(text, {
        registry: new FunctionRegistry().readOnly(signature, (...args) => logged(calls)(...args)),
      });
      for (let trial = 0; trial < 4; trial++) {
        [table, calls] = [Array.from({ length: 7 }, () => random(3)), []];
        const needed = [];
        const expected = variables.at(-1)[1](logged(needed));
        expect([program.execute(), calls.toSorted()], text).toEqual([expected, [...new Set(needed)].toSorted()]);
      }
    }
  });
});

describe("fused lists", () => {
  const inputs = { a: "f64list", b: "f64list" };
  const sum = (xs) => xs.reduce((x, y) => x + y, 0);

  test.each([
    [
      "s = ListAdd(a, b); IfByBitmap(GenLessBitmap(s, 90.0), ListFloor(ListLog10(ListAdd(s, 1.5))), 27.0);",
      1,
      (a, b) => a.map((x, i) => (x + b[i] < 90 ? Math.floor(Math.log10(x + b[i] + 1.5)) : 27)),
    ],
    ["Sum(ListMul(ListSub(a, 1.0), b));", 0, (a, b) => sum(a.map((x, i) => (x - 1) * b[i]))],
    ["d = ListSub(a, b); Sum(ListMul(d, d)) + Len(d);", 0, (a, b) => sum(a.map((x, i) => (x - b[i]) ** 2)) + a.length],
    [
      "CountBits(ListBitwiseAnd(GenLargeBitmap(a, 20.0), GenLessBitmap(CastI8List(b), 50i8)));",
      0,
      (a, b) => a.filter((x, i) => x > 20 && b[i] < 50).length,
    ],
    [
      "CountBits(ListBitwiseXor(GenLargeBitmap(a, b), 255u8));",
      0,
      (a, b) => 8 * Math.ceil(a.length / 8) - a.filter((x, i) => x > b[i]).length,
    ],
    [
      "FilterByBitmap(ListAdd(a, 1.0), GenLargeBitmap(a, b));",
      1,
      (a, b) => a.filter((x, i) => x > b[i]).map((x) => x + 1),
    ],
    ["Max(FilterByBitmap(a, GenLessBitmap(a, b)));", 0, (a, b) => Math.max(0, ...a.filter((x, i) => x < b[i]))],
    [
      "Avg(FilterByBitmap(a, GenLessBitmap(a, b)));",
      0,
      (a, b) => ((xs) => sum(xs) / (xs.length || 1))(a.filter((x, i) => x < b[i])),
    ],
  ])("%s is one loop", (text, listsMade, model) => {
    const program = compile(text, { inputs });
    expect([loops(program.ir), count(program.ir, "call refill")]).toEqual([1, listsMade]);
    expect(program.ir).toContain("f64x2");
    const random = seeded(3);
    for (const length of [100, 0, 1, 8, 13]) {
      const [a, b] = [0, 1].map(() => Float64Array.from({ length }, () => random(100)));
      expect(program.execute({ a, b })).toEqual(model(a, b));
    }
  });

  test.each([
    ["IfByBitmap(GenLessBitmap([1, 9], 5), [1, 2, 3, 4], 7);", [1, 7, 7, 7]],
    ["ListBitwiseOr(GenEqualBitmap([0], 0), GenNotEqualBitmap([0, 0, 1], 0));", [5]],
    ["ListAdd(GenEqualBitmap([0, 0], 0), 1u8);", [4]],
    ["IfByBitmap(ListAdd([1u8], 1u8), [5, 6], 0);", [0, 6]],
    ["m = GenLessBitmap([1, 9, 2], 5); FilterByBitmap([1, 9, 2], m, CountBits(m), exec_ctx);", [1, 2]],
    ["x = ListAdd([1, 2], 1); ListMul(x, CastI32(Sum(x)));", [10, 15]],
    ["x = FilterByBitmap([1, 2, 3], [6u8]); ListAdd(x, CastI32(Len(x)));", [4, 5]],
  ])("%s", (text, items) => expect([...run(text)]).toEqual(items));
});
