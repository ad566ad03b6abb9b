import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { describe, expect, test } from "vitest";
import { compile, ExecContext, FunctionRegistry, Program } from "../../src/client/dsl.ts";
import { threadHeap } from "../../src/lang/dsl/host/context.ts";
import { failure, hosts, lines, run } from "./support.ts";

describe("batches", () => {
  const inputs = { v1: "f64", v2: "f32", unused: "string" };
  const program = compile("if(v1 > 3 and v2 in [1f32, 2f32], CastI32(v1 * v2), -1);", { inputs });

  test.each([0, 1, 10, 2049, 100_003])("of %d rows run in a SIMD loop", (length) => {
    const [v1, v2] = [Float64Array.from({ length }, (_, i) => i), Float32Array.from({ length }, (_, i) => i % 3)];
    const expected = Int32Array.from(v1, (x, i) => (x > 3 && v2[i] > 0 ? x * v2[i] : -1));
    expect(program.code.batch.ir).toContain("f64x2.mul");
    expect(Buffer.from(program.executeBatch({ v1, v2 }).buffer).equals(Buffer.from(expected.buffer))).toBe(true);
    const into = new Int32Array(length + 1).fill(5);
    expect(program.executeBatch({ v1, v2 }, { into })).toBe(into);
    expect([into.at(-2), into.at(-1)]).toEqual([expected.at(-1), 5]);
  });

  test("outlast the growth of the memory", () => {
    const batch = () => [...program.executeBatch({ v1: Float64Array.of(4), v2: Float32Array.of(2) })];
    expect(batch()).toEqual([8]);
    const size = threadHeap().bytes.length;
    threadHeap().growTo(size + 1);
    expect(batch()).toEqual([8]);
  });

  test("of strings, lists and constants run too", () => {
    const label = compile("s + CastString(n);", { inputs: { s: "string", n: "u8" } });
    expect(label.executeBatch({ s: ["a", "b"], n: Uint8Array.of(1, 2) })).toEqual(["a1", "b2"]);
    const total = compile("Sum(xs);", { inputs: { xs: "i8list" } });
    expect(total.executeBatch({ xs: [[1, 2], Int8Array.of(-4)] })).toEqual(BigInt64Array.of(3n, -4n));
    expect(compile("1 < 2;", { inputs }).executeBatch({ v1: new Float64Array(3) })).toEqual(Uint8Array.of(1, 1, 1));
  });

  test("refuse columns that do not fit", () => {
    const [v1, v2] = [new Float64Array(2), new Float32Array(2)];
    expect(() => program.executeBatch({ v1 })).toThrow("The column v2 must be a Float32Array, but is undefined.");
    expect(() => program.executeBatch({ v1, v2: v1 })).toThrow("but is Float64Array");
    expect(() => program.executeBatch({ v1, v2: new Float32Array(3) })).toThrow("v1 and v2 differ in length");
    expect(() => program.executeBatch({ v1, v2 }, { into: new Int32Array(1) })).toThrow("at least 2 items, but has 1");
    expect(() => program.executeBatch({ v1, v2 }, { into: v1 })).toThrow("Int32Array");
  });
});

describe("the library", () => {
  test("takes inputs of every kind, and refuses others", () => {
    expect(run("x;", { x: 2n ** 64n - 1n }, { x: "u64" })).toBe(2n ** 64n - 1n);
    expect(run("x + y;", { x: 3, y: true }, { x: "i64", y: "u8" })).toBe(4n);
    expect(run("x + 0;", { x: 257 }, { x: "u8" })).toBe(1);
    expect(run("x + ['é'];", { x: ["😀", ""] }, { x: "stringlist" })).toEqual(["😀", "", "é"]);
    expect(() => run("x;", {}, { x: "f64" })).toThrow("The input x must be a number (f64), but is undefined.");
    expect(() => run("x;", undefined, { x: "f64" })).toThrow("The input x must be");
    expect(() => run("x;", { x: new Int32Array(1) }, { x: "f64list" })).toThrow("Float64Array");
    expect(() => run("x;", { x: [1] }, { x: "stringlist" })).toThrow("must be a string");
    expect(() => run("x;", {}, { x: "double" })).toThrow("unknown type double");
    expect(() => compile(5)).toThrow("A program must be a string");
  });

  test.each([0, 1, 2, 3, 4, 5, 9])("passes %d inputs in order", (length) => {
    const names = Array.from({ length }, (_, i) => `x${i}`);
    const each = (value) => Object.fromEntries(names.map((name, i) => [name, value(i)]));
    const text = `${names.reduce((sum, name) => `(${sum}) * 10 + ${name}`, "0")};`;
    expect(
      run(
        text,
        each((i) => i + 1),
        each(() => "i32"),
      ),
    ).toBe(Number("123456789".slice(0, length)));
  });

  test("hands host functions the caller's objects, and the context", () => {
    const [context, seen] = [new ExecContext(), []];
    const registry = new FunctionRegistry()
      .readOnly({ name: "field", params: ["ptr", "string"], returns: "ptr" }, (object, name) => object[name])
      .readOnly(
        { name: "tags", params: ["ptr"], returns: "stringlist", context: true },
        (user, given) => (seen.push(given), user.tags),
      )
      .store({ name: "put", params: ["stringlist", "u32", "ptr"], returns: "void", writes: 3 }, (tags, n, out) =>
        out.push(tags, n),
      );
    const output = [];
    const text = "user = field(entry_arg, 'user'); put(tags(user) + tags(user, exec_ctx), FindMiss(), output);";
    compile([text], { registry }).execute({ user: { tags: ["a"] } }, { context, output });
    expect(output).toEqual([["a", "a"], 2 ** 32 - 1]);
    expect(seen.map((given) => given === context)).toEqual([true]);
    expect(() => compile(["1 + put(['a'], 1u32, output);"], { registry })).toThrow("cannot take i32 and void");
  });

  test("lets a host function run a program, throw, or give a wrong value", () => {
    const inner = compile("s + '!';", { inputs: { s: "string" } });
    const registry = new FunctionRegistry().readOnly({ name: "ask", params: ["ptr"], returns: "string" }, (ask) =>
      ask(),
    );
    const [outer, context] = [compile("CastString(12) + ask(entry_arg) + '?';", { registry }), new ExecContext()];
    expect(() => outer.execute(() => JSON.parse("{"), { context })).toThrow(SyntaxError);
    expect(() => outer.execute(() => 1, { context })).toThrow("The result of ask must be a string");
    expect(() => outer.execute(() => inner.execute({ s: "a" }, { context }), { context })).toThrow("already in use");
    expect(outer.execute(() => inner.execute({ s: "a" }), { context })).toBe("12a!?");
    expect(outer.execute(() => inner.execute({ s: "b" }))).toBe("12b!?");
  });

  test("inlines an intrinsic, on scalars and on lanes", () => {
    const registry = new FunctionRegistry()
      .intrinsic({ name: "relu", params: ["f32"], returns: "f32" }, (b, x) => b.select(x.gt(0), x, 0))
      .intrinsic({ name: "odd", params: ["i32"], returns: "u8" }, (_, x) => x.and(1).eq(1))
      .intrinsic({ name: "wrong", params: [], returns: "u8" }, (b) => b.constant("i32", 1));
    const program = compile("relu(x) + odd(CastI32(x));", { registry, inputs: { x: "f32" } });
    expect([program.execute({ x: 3 }), program.ir.includes("call")]).toEqual([4, false]);
    expect([...program.executeBatch({ x: Float32Array.of(-2, 2, -1) })]).toEqual([0, 2, 1]);
    expect(program.code.batch.ir).toContain("f32x4.gt");
    expect(() => compile("wrong();", { registry })).toThrow("The intrinsic wrong gives i32, not u8.");
  });

  test("registers a function once, unless it overrides", () => {
    const [registry, sqrt] = [new FunctionRegistry(), { name: "sqrt", params: ["f64"], returns: "f64" }];
    expect(failure(() => registry.readOnly(sqrt, Math.cbrt)).code).toBe("already-exists");
    registry.readOnly({ ...sqrt, override: true }, Math.cbrt).readOnly({ ...sqrt, params: ["i32"] }, (x) => -x);
    expect([compile("sqrt(8.0) + sqrt(1);", { registry }).execute(), run("sqrt(4.0);")]).toEqual([1, 2]);
    expect(() => registry.readOnly({ ...sqrt, name: "if" }, Math.abs)).toThrow("could not write that name");
    expect(() => registry.readOnly({ ...sqrt, params: ["void"] }, Math.abs)).toThrow("void is not the type of a value");
    expect(() => registry.store({ ...sqrt, name: "put", writes: 1 }, Math.abs)).toThrow("position, from 1, of a ptr");
    expect(() => registry.commutative({ ...sqrt, name: "mix" }, Math.abs)).toThrow("two first parameters");
    expect(() => registry.intrinsic({ ...sqrt, returns: "string" }, Math.abs)).toThrow("only numbers");
  });

  test("reuses a context's memory, and copies results out of it", () => {
    const [program, context] = [compile("SortDesc(xs + xs);", { inputs: { xs: "i32list" } }), new ExecContext()];
    const first = program.execute({ xs: [1, 2] }, { context });
    const repeat = () => lines(50, () => program.execute({ xs: new Int32Array(10_000) }, { context }).length);
    repeat();
    const used = threadHeap().usedBytes;
    repeat();
    expect([threadHeap().usedBytes, [...first]]).toEqual([used, [2, 2, 1, 1]]);
  });

  test("runs one compiled program on several workers", async () => {
    const scalar = compile("x * 2;", { inputs: { x: "i32" } });
    const { code } = compile("'n=' + CastString(load(entry_arg, 0) + Sum([1, 2]));", hosts());
    expect(() => new Program(code)).toThrow("The registry has no host function load(ptr, i32)");
    const answers = [10, 20, 30].map(async (n) => {
      const worker = new Worker(new URL("worker.ts", import.meta.url), {
        workerData: { code, scalar: scalar.code, n },
      });
      return (await once(worker, "message"))[0];
    });
    expect(await Promise.all(answers)).toEqual([10, 20, 30].map((n) => [`n=${n + 3}`, Int32Array.of(2 * n)]));
  });

  test("loads no package, worker, SQL or file format", () => {
    const files = new Set([fileURLToPath(new URL("../../src/client/dsl.ts", import.meta.url))]);
    for (const file of files) {
      for (const [, path] of readFileSync(file, "utf8").matchAll(/^(?:import (?!type)|export \{)[^;]*?"([^"]+)";$/gm)) {
        expect(path).toMatch(/^\.(?!.*\/(io|workers|session|sql|formats|exec)\/)/);
        files.add(resolve(dirname(file), path));
      }
    }
    expect(files.size).toBeGreaterThan(40);
  });
});
