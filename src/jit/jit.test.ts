import fc from "fast-check";
import initWabt from "wabt";
import { describe, expect, test } from "vitest";
import { Builder, NotVectorisable } from "./builder.ts";
import { bytesOf, isSigned, narrowestElement } from "./element.ts";
import { encodeModule } from "./encode.ts";
import { Exact, WIDE_RANGE } from "./exact.ts";
import { opcode, opcodeNames } from "./opcodes.ts";
import { printIr } from "./print-ir.ts";
import { printWat } from "./print-wat.ts";
import { buildFunction } from "./routine.ts";
import { Value } from "./value.ts";
import { verify } from "./verify.ts";
import { Wide } from "./wide.ts";

const memory = new WebAssembly.Memory({ initial: 1, maximum: 65536, shared: true });
const bytes = new Uint8Array(memory.buffer);

function compile(fn) {
  const module = new WebAssembly.Module(encodeModule([fn], true));
  return new WebAssembly.Instance(module, { env: { memory } }).exports[fn.name];
}

function put(at, width, value) {
  for (let i = 0; i < width; i++) bytes[at + i] = Number(BigInt.asUintN(8, value >> BigInt(8 * i)));
}

function get(at, width, signed) {
  const value = bytes.subarray(at, at + width).reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  return signed ? BigInt.asIntN(8 * width, value) : value;
}

describe("the optimiser", () => {
  test("folds constants and the branches that they decide", () => {
    const fn = buildFunction("f", [], (b) => {
      const result = b.variable(b.i32(2).mul(3).add(4));
      b.if(result.get().lt(0), () => b.constant("ptr", 0).store(result.get()));
      return [result.get()];
    });
    expect(printIr(fn)).toBe("function f() -> i32 {\n  return 10\n}");
  });

  test("computes equal expressions once, outside loops, and drops what is unused", () => {
    const fn = buildFunction("f", ["i32", "i32"], (b, x, n) => {
      const [total, unused] = [b.variable(b.i32(0)), b.variable(x)];
      b.for(0, n, (i) => {
        total.set(total.get().add(x.mul(x).xor(i)).sub(x.mul(x).and(i)));
        unused.set(unused.get().shl(1));
      });
      return [total.get()];
    });
    const text = printIr(fn);
    expect(text.match(/mul/g)).toHaveLength(1);
    expect(text.indexOf("mul")).toBeLessThan(text.indexOf("loop"));
    expect(text).not.toContain("shl");
    expect(compile(fn)(3, 4)).toBe(9 + 7 + 11 + 9);
  });

  test("keeps the span of an instruction", () => {
    const fn = buildFunction("f", ["i32"], (b, x) => {
      b.span = { from: 3, to: 8 };
      return [x.mul(x)];
    });
    expect(fn.body[0].span).toEqual({ from: 3, to: 8 });
  });
});

test("variables that swap in nested loops keep their values apart", () => {
  const fn = buildFunction("f", ["i32"], (b, n) => {
    const [x, y] = [b.variable(b.i32(0)), b.variable(b.i32(1))];
    b.for(0, 2, () =>
      b.for(0, n, () => {
        const before = x.get();
        x.set(y.get());
        y.set(before.add(y.get()));
      }),
    );
    return [x.get()];
  });
  verify(fn);
  expect([0, 1, 5].map((n) => compile(fn)(n))).toEqual([0, 1, 55]);
});

test("the verifier names a value used outside its scope, and an operand of the wrong type", () => {
  const escaping = (b, x) => {
    let inner;
    b.if(x.gt(0), () => (inner = x.add(1)));
    return [inner];
  };
  expect(() => buildFunction("f", ["i32"], escaping)).toThrow(/uses v\d+ outside its scope/);
  expect(() => buildFunction("f", ["i32"], (_, x) => [x.load("i32")])).toThrow("takes (ptr) but is given (i32)");
});

test("every opcode encodes as an independent assembler encodes its text", async () => {
  const wabt = await initWabt();
  for (const name of opcodeNames()) {
    const { params, result, immediate } = opcode(name);
    const b = new Builder();
    const args = params.map((type) => (type === "v128" ? b.bytes(Array(16).fill(7)) : b.param(type)).parts[0]);
    const made = b.emit(
      name,
      args,
      immediate && (immediate === "bytes" ? Array(16).fill(3) : immediate === "lane" ? 1 : 8),
    );
    const fn = b.finish("f", result === "void" ? [] : [new Value(b, "i32", [made])]);
    const text = `(module (import "env" "memory" (memory 1 65536 shared)) (export "f" (func $f)) ${printWat(fn)})`;
    const disassemble = (binary) => wabt.readWasm(binary, { threads: true }).toText({});
    const expected = wabt.parseWat("f.wat", text, { threads: true }).toBinary({}).buffer;
    const encoded = encodeModule([fn], true);
    expect(disassemble(encoded), name).toBe(disassemble(expected));
    expect(WebAssembly.validate(encoded), name).toBe(true);
  }
});

test("a rare branch has a hint, which an independent reader finds at that branch", async () => {
  const fn = buildFunction("f", ["ptr"], (b, at) => {
    b.if(at.load("i32").eq(1), () => at.store(b.i32(2)));
    b.if(at.load("i32").eq(3).note("rare"), () => at.store(b.i32(4)));
  });
  const features = { threads: true, code_metadata: true };
  const text = (await initWabt()).readWasm(encodeModule([fn], true), features).toText({});
  expect(text.match(/branch_hint/g)).toHaveLength(1);
  // The branch skips the rare code, and so is taken.
  expect(text).toMatch(/i32.const 3\s+i32.ne\s+\(@metadata.code.branch_hint "\\01"\)\s+br_if/);
});

test("lanes compute what scalars do, in every type and at every width", () => {
  const elements = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64"];
  const operations = [
    (x) => x,
    (x, y) => x.add(y).mul(y).sub(x.neg()),
    (x, y) => x.min(y).max(y.abs()),
    (x, y) => x.b.select(x.lt(y).xor(y.to("i16").ge(3)), x, y),
    (x, y) => x.le(y).and(x.to("f64").ne(1)),
  ];
  const cases = fc.tuple(
    fc.constantFrom(...elements),
    fc.constantFrom(...elements),
    fc.constantFrom(...operations),
    fc.constantFrom(2, 4, 8, 16),
    fc.array(fc.integer({ min: -2000, max: 2000 }), { minLength: 32, maxLength: 32 }),
  );
  fc.assert(
    fc.property(cases, ([from, to, operation, lanes, values]) => {
      values.forEach((value, i) => put(4 * i, 4, BigInt(value)));
      const run = (step) => {
        const fn = buildFunction("f", ["ptr"], (_, base) => {
          for (let i = 0; i < 16; i += step) {
            const [x, y] = [0, 64].map((at) => base.load("i32", at + 4 * i, step).to(from));
            base.store(operation(x, y).to(to), 256 + i * bytesOf(to));
          }
        });
        compile(fn)(0);
        return bytes.slice(256, 256 + 16 * bytesOf(to));
      };
      expect(run(lanes)).toEqual(run(1));
    }),
    { seed: 1, numRuns: 600 },
  );
});

test("exact arithmetic agrees with bigints for any ranges, in scalars and in lanes", () => {
  const floorDiv = (x, d) => (x - (((x % d) + d) % d)) / d;
  const operations = [
    [(x, y, over) => x.add(y, over), (x, y) => x + y],
    [(x, y, over) => x.sub(y, over), (x, y) => x - y],
    [(x, y, over) => x.mul(y, over), (x, y) => x * y],
    [(x, y, over) => x.div(y, over), (x, y) => (y ? x / y : undefined)],
    [(x, y) => x.rem(y), (x, y) => (y ? x % y : undefined)],
    [(x, _, over) => x.abs(over), (x) => (x < 0n ? -x : x)],
    [(x, y) => x.min(y), (x, y) => (x < y ? x : y)],
    [(x, y) => Exact.of(x.le(y)), (x, y) => BigInt(x <= y)],
    [(x, y) => Exact.select(x.eq(y), y, 7), (x, y) => (x === y ? y : 7n)],
    ...[7n, 1024n, 146097n, 10n ** 20n].flatMap((d) => [
      [(x) => x.floorDiv(d), (x) => floorDiv(x, d)],
      [(x) => x.floorMod(d), (x) => x - floorDiv(x, d) * d],
    ]),
  ];
  const bound = fc
    .constantFrom(1, 4, 7, 8, 15, 16, 31, 32, 50, 63, 64, 100, 127)
    .chain((bits) => fc.bigInt(-(2n ** BigInt(bits)), 2n ** BigInt(bits) - 1n));
  const operand = fc.tuple(bound, bound, fc.boolean()).chain(([p, q, based]) => {
    const range = p < q ? { min: p, max: q } : { min: q, max: p };
    return fc.oneof(fc.constantFrom(p, q), fc.bigInt(range)).map((value) => ({ range, value, based }));
  });
  fc.assert(
    fc.property(
      operand,
      operand,
      fc.constantFrom(...operations),
      fc.constantFrom(1, 4, 16),
      (x, y, [staged, plain], lanes) => {
        const expected = plain(x.value, y.value);
        fc.pre(expected !== undefined);
        let result, element, fn;
        const load = (base, { range, value, based }, at) => {
          const offset = based && range.max - range.min < 2n ** 64n ? range.min : 0n;
          const stored = narrowestElement({ min: range.min - offset, max: range.max - offset });
          put(at, stored ? bytesOf(stored) : 16, value - offset);
          const raw = stored ? base.load(stored, at, lanes) : new Wide(base.load("u64", at), base.load("i64", at + 8));
          return Exact.of(raw, range, offset);
        };
        try {
          fn = buildFunction("f", ["ptr"], (b, base) => {
            let overflowed = b.bool(false);
            result = staged(load(base, x, 0), load(base, y, 128), (condition) => (overflowed = condition));
            element = narrowestElement(result.range);
            base.store(element ? result.to(element) : result.wide().low, 256);
            if (!element) base.store(result.wide().high, 264);
            return [overflowed.lane(0)];
          });
        } catch (error) {
          fc.pre(!(error instanceof NotVectorisable));
          throw error;
        }
        const overflows = expected < WIDE_RANGE.min || expected > WIDE_RANGE.max;
        expect(compile(fn)(0)).toBe(Number(overflows));
        if (!overflows) expect(get(256, element ? bytesOf(element) : 16, !element || isSigned(element))).toBe(expected);
      },
    ),
    { seed: 1, numRuns: 4000 },
  );
});
