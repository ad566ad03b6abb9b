import { compactFloat } from "../../../functions/casts/number-text.ts";
import { instantiate } from "../../../storage/memory/runtime.ts";
import { QueryError } from "../../../types/diagnostic.ts";
import { signatureOf } from "../definition.ts";
import type { FunctionRegistry } from "../registry.ts";
import { itemOf, type NumberType } from "../types.ts";
import type { Code } from "./code.ts";
import { arenaOf, ExecContext, EXECUTION_STATE, type ExecutionState, threadHeap } from "./context.ts";
import { decoder, encoder, numberDecoder, numberEncoder, propertyKey, type WasmValue } from "./marshal.ts";
import type { HostImport } from "./stage.ts";

export interface ExecuteOptions {
  /** Without one, the thread's own is used. */
  readonly context?: ExecContext | undefined;
  /** What `output` stands for. */
  readonly output?: unknown;
}

export type Execute = (input: unknown, options: ExecuteOptions | undefined) => unknown;

type Fields = Readonly<Record<string, unknown>>;
/** Wasm ignores the arguments that it does not declare. */
type Run = (...args: (number | bigint | undefined)[]) => WasmValue;

/** The execution in progress. A host function may start another. */
let current: ExecutionState | undefined;
/** For executions that are given none: one for each level of nesting. */
const defaultContexts: ExecContext[] = [];
let nesting = 0;

function hostImport({ name, params, returns }: HostImport, registry: FunctionRegistry): Run {
  const fn = registry.find(name, params);
  if (!fn?.host || fn.returns !== returns || fn.params.length !== params.length) {
    const message = `The registry has no host function ${signatureOf(name, params)} that gives ${returns}.`;
    throw new QueryError({ code: "unknown-function", message });
  }
  const host = fn.host as (...args: unknown[]) => unknown;
  const encode = encoder(returns, `The result of ${name}`);
  let position = 0;
  const readers = params.map((type) => {
    const [decode, at] = [decoder(type), position];
    position += itemOf(type) ? 2 : 1;
    return (state: ExecutionState, wasmValues: Parameters<Run>) =>
      decode(state, wasmValues[at]!, wasmValues[at + 1] as number);
  });
  if (fn.takesContext) readers.push(({ context }) => context);
  return (...wasmValues) => {
    const state = current!;
    return encode(host(...readers.map((read) => read(state, wasmValues))), state);
  };
}

/** Instantiates a program on this thread. */
export function link(code: Code, registry: FunctionRegistry): Execute {
  const { failures, imports } = code.linkage;
  const encodeText = encoder("string", "A number's text");
  const run = instantiate(threadHeap(), code.module, {
    fail: (index: number) => void current!.failures.add(failures[index]!),
    float_text: (value: number, isSingle: number) => encodeText(compactFloat(value, isSingle !== 0), current!),
    ...Object.fromEntries(imports.map((entry) => [entry.importName, hostImport(entry, registry)])),
  }).run as Run;
  return code.isScalar ? linkScalar(code, run) : linkGeneral(code, run);
}

/** A program on numbers alone needs no context. Spreading its arguments would cost more than most programs do. */
function linkScalar({ inputs, type }: Code, run: Run): Execute {
  const readers = inputs.map(({ name, type }) => {
    const key = propertyKey(name);
    const encode = numberEncoder(type as NumberType, `The input ${name}`);
    return (input: unknown) => encode((input as Fields | undefined)?.[key]);
  });
  const [first, second, third, fourth] = readers;
  const call = (input: unknown): WasmValue =>
    readers.length > 4
      ? run(...readers.map((read) => read(input)))
      : run(first?.(input), second?.(input), third?.(input), fourth?.(input));
  const decode = numberDecoder(type);
  return decode ? (input) => decode(call(input) as number) : call;
}

function linkGeneral({ inputs, type, linkage }: Code, run: Run): Execute {
  const encoders = inputs.map(({ name, type }) => encoder(type, `The input ${name}`));
  const keys = inputs.map(({ name }) => propertyKey(name));
  const decode = decoder(type);
  const heap = threadHeap();
  const constants = heap.allocate(arenaOf(run), linkage.constants.length);
  heap.write(constants, linkage.constants);

  return (input, options) => {
    const state = (options?.context ?? (defaultContexts[nesting] ??= new ExecContext()))[EXECUTION_STATE];
    state.begin(input, options?.output, constants);
    const outer = current;
    current = state;
    nesting++;
    try {
      const args: (number | bigint)[] = [];
      for (let i = 0; i < inputs.length; i++) {
        const encoded = encoders[i]!((input as Fields | undefined)?.[keys[i]!], state);
        if (typeof encoded === "object") args.push(encoded[0], encoded[1]);
        else args.push(encoded);
      }
      args.push(state.frame);
      const result = run(...args);
      if (state.failures.size > 0) {
        const failures = [...state.failures];
        throw new QueryError({ ...failures[0]!, message: failures.map(({ message }) => message).join("\n") });
      }
      return typeof result === "object" ? decode(state, result[0], result[1]) : decode(state, result);
    } finally {
      nesting--;
      current = outer;
      state.end();
    }
  };
}
