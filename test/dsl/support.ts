import { expect } from "vitest";
import { compile, FunctionRegistry, QueryError } from "../../src/client/dsl.ts";

export const run = (program, input, inputs) => compile(program, { inputs }).execute(input);
export const count = (text, pattern) => text.split(pattern).length - 1;
export const lines = (length, line) => Array.from({ length }, (_, i) => line(i)).join("\n");
export const loops = (ir) => count(ir, /^ *loop\d/m);

export function failure(action) {
  try {
    action();
  } catch (error) {
    expect(error).toBeInstanceOf(QueryError);
    return error;
  }
  expect.unreachable("It did not fail");
}

/** `load` and `store` index arrays, and `calls` lists what was loaded. */
export function hosts(type = "f64") {
  const calls = [];
  const registry = new FunctionRegistry()
    .readOnly({ name: "load", params: ["ptr", "i32"], returns: type }, (row, i) => (calls.push(i), row[i]))
    .store(
      { name: "store", params: ["ptr", "i32", type], returns: "i32", writes: 1 },
      (out, i, x) => ((out[i] = x), 0),
    );
  return { registry, calls };
}

export function pipeline(programs, input, options = hosts()) {
  const output = [];
  compile(programs, options).execute(input, { output });
  return output;
}
