import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { format, resolveConfig } from "prettier";
import { describe, expect, test } from "vitest";
import { compile, FunctionRegistry } from "../../src/client/dsl.ts";
import { SECTIONS } from "../../src/lang/dsl/builtins/index.ts";
import { signaturesOf } from "../../src/lang/dsl/definition.ts";
import { tokenise } from "../../src/lang/dsl/lexer.ts";
import { MAX_NESTING, MAX_TOKENS } from "../../src/lang/dsl/limits.ts";
import { failure, hosts, lines, pipeline, run } from "./support.ts";

describe("the language", () => {
  test.each([
    ["200u8 + 0;", 200],
    ["200u8 == 200;", 1],
    ["CastU64(-2);", 2n ** 64n - 2n],
    ["CastI8(-1) + 0u16;", 65535],
    ["pow(1, 65537) + pow(2, 65537);", Infinity],
    ["1. + .5 + 2f32 /* a */ // b\n;", 3.5],
    ["1 / (1 - 1) + 7 % (1 - 1);", 0],
    ["1 / 0.0;", Infinity],
    ["(-2147483647 - 1) / -1;", -(2 ** 31)],
    ["1u8 << 9;", 2],
    ["switch(5);", 5],
    ["3 > 2 > 1;", 0],
    ["!0 && 2 || 0;", 1],
    ["x = 1; x = 'a'; x + 'b';", "ab"],
    ["unused = Len(1.0) & 2.0; 3;", 3],
    ["max = 2; max(max, 1);", 2],
    ["constructor = 1; toString = 2; constructor + toString;", 3],
    ["'\ufeffa\nb';", "\ufeffa\nb"],
    [`20 in [${lines(30, String).split("\n")}];`, 1],
    ["CastString(0.001) + CastString(0.0001) + CastString(10000.0) + CastString(100000f32);", "0.0011e-04100001e+05"],
    ["bad = ListAdd([1], [1, 2]); Len(if(0, bad, [1])) + Len(if(0, bad, [2, 3]));", 3],
  ])("%s", (program, value) => expect(run(program)).toBe(value));

  test.each([
    ["a = 1 / 0;", "0", "division-by-zero", "column 9: division by zero"],
    ["a = 1.0 / 0;", "0", "division-by-zero", "division by zero"],
    ["a = 1.0 & 2.0;", "&", "type-mismatch", "the operator & cannot take f64 and f64"],
    ["1 << 2.0;", "<<", "type-mismatch", "cannot take i32 and f64"],
    ["a = 1;\n  b = Len(1.0);", "Len(1.0)", "type-mismatch", "line 2, column 7: function Len(f64) not found"],
    ["Len([1], exec_ctx);", "Len([1], exec_ctx)", "type-mismatch", "Len(i32list, ptr) not found"],
    ["CastI32List([1]);", "CastI32List([1])", "type-mismatch", "not found"],
    ["flor(1.0);", "flor(1.0)", "unknown-function", 'Did you mean "floor"?'],
    ["total = 1; unused = totl; 2;", "totl", "unknown-column", 'variable totl is not defined. Did you mean "total"?'],
    ["let a = 1; a = 2;", "a", "invalid-query", "cannot be assigned again"],
    ["a = 1; let a = 2;", "a", "invalid-query", "already has a value"],
    ["when 1 { a = 1; }", "when", "invalid-query", "only allowed in a pipeline"],
    ["store(output, 0, 1.0);", "store(output, 0, 1.0)", "invalid-query", "only allowed in a pipeline"],
    ["entry_arg;", "entry_arg", "type-mismatch", "cannot be ptr"],
    ["if('a', 1, 2);", "'a'", "type-mismatch", "a condition must be a number"],
    ["if(1, 'a', 2);", "if(1, 'a', 2)", "type-mismatch", "cannot choose between string and i32"],
    ["if(1, 2);", "if(1, 2)", "type-mismatch", "three arguments"],
    ["[1] == [1];", "==", "type-mismatch", "i32list and i32list"],
    ["1 in [1.0];", "in", "type-mismatch", "i32 and f64list"],
    ["300u8;", "300u8", "overflow", "too large for u8"],
    ["3000000000;", "3000000000", "overflow", "too large for i32"],
    ["1.5i32;", "1.5i32", "syntax", "suffix i32"],
    ["1e5;", "e5", "syntax", "cannot have an exponent"],
    ["max(1.5e-3, 1.0);", "e", "syntax", "cannot have an exponent"],
    ["_a = 1;", "_", "syntax", "unknown character"],
    ["'abc;", "'abc;", "syntax", "string is never closed"],
    ["1; /* a", "/* a", "syntax", "comment is never closed"],
    ["1;;", ";", "syntax", "expected an expression"],
    ["", "", "syntax", "found the end of the program"],
    ["[];", "]", "syntax", "a list holds nothing else"],
    ["[1,];", "]", "syntax", "a list holds nothing else"],
    ["[true];", "true", "syntax", "a list holds nothing else"],
    ["output = 1;", "output", "syntax", "expected a name"],
  ])("refuses %s", (program, place, code, words) => {
    const error = failure(() => compile(program, hosts()));
    expect(`${error.message} ${error.hint}`).toContain(words);
    expect([error.code, program.slice(error.span.from, error.span.to)]).toEqual([code, place]);
  });

  test("gives tokens for any text", () => {
    expect([...tokenise("let x1=.5f32<>@ // c\n'open")].map(({ kind, text }) => `${kind} ${text}`)).toEqual(
      "keyword let|name x1|symbol =|number .5f32|symbol <>|invalid @|comment // c|invalid 'open".split("|"),
    );
  });

  test.each([
    ["(", "1", ")"],
    ["-", "1", ""],
    ["abs(", "1", ")"],
    ["if(load(entry_arg, 0), ", "load(entry_arg, 1)", ", 0.0)"],
  ])("limits the nesting of %s", (open, core, close) => {
    const nest = (depth) => compile(`${open.repeat(depth)}${core}${close.repeat(depth)};`, hosts());
    expect(Math.abs(nest(MAX_NESTING - 1).execute([1, 1]))).toBe(1);
    expect(() => nest(MAX_NESTING + 1)).toThrow(`limit of ${MAX_NESTING} levels`);
    expect(() => nest(5000)).toThrow(`limit of ${MAX_NESTING} levels`);
  });

  test("limits length, and branches that nest through variables", () => {
    expect(() => compile("1;".repeat(MAX_TOKENS))).toThrow(`limit of ${MAX_TOKENS} tokens`);
    const deep = `x = 0.0; ${lines(2000, (i) => `x = if(load(entry_arg, ${i}), x, 1.0);`)}`;
    expect(() => compile(deep, hosts())).toThrow(`limit of ${MAX_NESTING} levels`);
    for (const length of [2000, 10_000])
      expect(
        failure(() =>
          run(
            lines(length, () => "x = pow(x, x);"),
            {},
            { x: "f64" },
          ),
        ).code,
      ).toBe("limit-exceeded");
    const doubling = `s = 'ab'; ${lines(40, () => "s = s + s;")} StringLen(s);`;
    expect(failure(() => run(doubling)).code).toBe("limit-exceeded");
  });

  test("takes long programs that are not deep", () => {
    const inputs = { x: "i32" };
    expect(
      run(
        lines(400, () => "x = CastI32(Max(SortAsc(ListAdd([1], x))));"),
        { x: 0 },
        inputs,
      ),
    ).toBe(400);
    expect(run(`${"x + ".repeat(20_000)}x;`, { x: 1 }, inputs)).toBe(20_001);
    expect(
      run(
        lines(10_000, () => "x = x + 1;"),
        { x: 1 },
        inputs,
      ),
    ).toBe(10_001);
    expect(run(`switch(${lines(3000, (i) => `x == ${i}, 'v${i}',`)} '');`, { x: 2999 }, inputs)).toBe("v2999");
    expect(run(`xs = [1, 2]; ${lines(2000, () => "xs = ListAdd(xs, 1);")} Sum(xs);`)).toBe(4003n);
  });

  test("reports every failure once, after the stores", () => {
    const output = [];
    const program = compile(
      ["store(output, 0, ListAdd([1], [1, 2]));\nstore(output, 1, ListMul([1], [1, 2]) + [7]);"],
      hosts("i32list"),
    );
    expect(failure(() => program.execute([], { output })).message.split("\n")).toEqual([
      "At line 1, column 18: ListAdd needs lists of equal length.",
      "At line 2, column 18: ListMul needs lists of equal length.",
    ]);
    expect(output).toEqual([Int32Array.of(), Int32Array.of(7)]);
  });
});

describe("the examples that introduced Athena", () => {
  test("load, compute and store", () => {
    expect(compile("a = load(entry_arg, 0); b = load(entry_arg, 1); r = a + b;", hosts()).execute([1.5, 2])).toBe(3.5);
    const store = (i, name) => `a = load(entry_arg, 0); b = ${name}(a, 2, exec_ctx); r = store(output, ${i}, b);`;
    const options = hosts("i32list");
    const output = pipeline([store(0, "ListAdd"), store(1, "ListMul")], [[1, 5]], options);
    expect([output, options.calls]).toEqual([[Int32Array.of(3, 7), Int32Array.of(2, 10)], [0]]);
  });

  test("filter by a bitmap", () => {
    const registry = new FunctionRegistry().readOnly(
      { name: "load", params: ["ptr"], returns: "f64list" },
      (list) => list,
    );
    const text = `a = load(entry_arg); bitmap = GenLargeBitmap(a, 2.0, exec_ctx);
      r = FilterByBitmap(a, bitmap, CountBits(bitmap), exec_ctx);`;
    expect([...compile(text, { registry }).execute([1, 3, 2, 4])]).toEqual([3, 4]);
  });

  test("the benchmark, by rows and by lists", () => {
    const registry = new FunctionRegistry();
    for (const [name, field] of [
      ["LoadV1", "v1"],
      ["LoadV2", "v2"],
    ]) {
      registry.readOnly({ name, params: ["ptr"], returns: "f64" }, (input) => input[field]);
      registry.readOnly({ name, params: ["ptr", "ptr"], returns: "f64list" }, (input) => input[field]);
    }
    const byRow =
      "v1 = LoadV1(entry_arg); v2 = LoadV2(entry_arg); r = if(v1 + v2 < 100000000, floor(log10(1 + v1 + v2)), 27.0);";
    const byList = `v1 = LoadV1(entry_arg, exec_ctx); v2 = LoadV2(entry_arg, exec_ctx);
      s = ListAddWithMinSize(v1, v2, exec_ctx);
      logs = ListFloor(ListLog10(ListAdd(s, 1.0, exec_ctx), exec_ctx), exec_ctx);
      r = IfByBitmap(GenLessBitmap(s, 100000000.0, exec_ctx), logs, 27.0, exec_ctx);`;
    const input = { v1: Float64Array.of(900, 6e7), v2: Float64Array.of(99, 5e7) };
    expect([...compile(byRow, { registry }).executeBatch(input)]).toEqual([3, 27]);
    expect([...compile(byList, { registry }).execute(input)]).toEqual([3, 27]);
  });
});

test("docs/athena.md lists the built-ins", async () => {
  const filepath = fileURLToPath(new URL("../../docs/athena.md", import.meta.url));
  const entry = (definition) =>
    `- ${signaturesOf(definition)
      .map((text) => `\`${text}\``)
      .join(", ")}: ${definition.doc}`;
  const page = [
    readFileSync(filepath, "utf8").split("\n### Numbers\n")[0],
    ...Object.entries(SECTIONS).flatMap(([heading, section]) => [`### ${heading}`, section.map(entry).join("\n")]),
  ].join("\n\n");
  await expect(await format(page, { ...(await resolveConfig(filepath)), filepath })).toMatchFileSnapshot(filepath);
});
