import { hostNamed } from "../functions/kernel.ts";
import { declareImport } from "../jit/routine.ts";
import { VIEW_BYTES } from "../storage/layout.ts";
import type { Heap } from "../storage/memory/heap.ts";
import type { Address } from "../storage/memory/memory.ts";
import { instantiate } from "../storage/memory/runtime.ts";
import { type ValueReader, valueReader, valueWriter } from "../storage/value-slots.ts";
import { QueryError, toDiagnostic } from "../types/diagnostic.ts";
import type { SqlValue } from "../types/value.ts";
import type { Callbacks, HostCall } from "./frame.ts";

/** Throws one of the frame's failures, and so does not return. */
export const raise = declareImport("raise", ["i32"], []);
export const callHost = declareImport("host", ["ptr", "i32"], []);
/** Milliseconds. */
export const now = declareImport("now", [], ["f64"]);
/** What `now` calls. In a browser, looking up `performance` takes twice as long as reading its clock. */
export const readClock: () => number = performance.now.bind(performance);

/** Calls the module's `run` on a frame. `interrupt` is called before each host function and amid long work, and may throw. */
export type Program = (callbacks: Callbacks, frame: Address, argument?: number, interrupt?: () => void) => number;

type PreparedHost = (frame: Address) => void;

const prepared = new WeakMap<HostCall, PreparedHost>();

function prepare(heap: Heap, { name, signature, values, strings, tolerant, span }: HostCall): PreparedHost {
  const compute = hostNamed(name).prepare(signature) as (...args: SqlValue[]) => SqlValue;
  const readers = signature.params.map((type) => valueReader(heap, type));
  const write = valueWriter(heap, signature.returns);
  const [first, second] = readers as [ValueReader, ValueReader];
  const resultAt = values + readers.length * VIEW_BYTES;
  // Spreading a list of arguments would cost more than most functions do.
  const call = (at: Address): SqlValue => {
    if (readers.length === 1) return compute(first(at));
    if (readers.length === 2) return compute(first(at), second(at + VIEW_BYTES));
    return compute(...readers.map((read, i) => read(at + i * VIEW_BYTES)));
  };
  return (frame) => {
    let result: SqlValue = null;
    let hasFailed = false;
    try {
      result = call(frame + values);
    } catch (error) {
      hasFailed = tolerant && error instanceof QueryError;
      if (!hasFailed) throw new QueryError(toDiagnostic(error, span));
    }
    write(frame + resultAt, result, frame + strings);
    heap.view.setUint16(frame + resultAt + VIEW_BYTES, hasFailed ? 0x100 : Number(result !== null), true);
  };
}

let definitions: Promise<unknown> | undefined;

/** Fetches what these host calls need. Most jobs make none, so a thread starts without the library of functions. */
export async function loadHosts({ hostCalls }: Callbacks): Promise<void> {
  if (hostCalls.length === 0) return;
  await (definitions ??= import("../functions/hosts.ts"));
  for (const { name } of hostCalls) await hostNamed(name).load?.();
}

export function link(heap: Heap, module: WebAssembly.Module): Program {
  // Queries with the same code share an instance, but never run at once on one thread.
  let current: Callbacks;
  let beforeHost: (() => void) | undefined;
  let hosts: PreparedHost[] = [];
  const hostAt = (index: number): PreparedHost => {
    const call = current.hostCalls[index]!;
    if (!prepared.has(call)) prepared.set(call, prepare(heap, call));
    return prepared.get(call)!;
  };
  const { run } = instantiate(heap, module, {
    raise(failure: number): never {
      throw new QueryError(current.failures[failure]!);
    },
    host(frame: Address, index: number): void {
      beforeHost?.();
      (hosts[index] ??= hostAt(index))(frame >>> 0);
    },
    check_stop: (): void => beforeHost?.(),
    now: readClock,
  }) as { run: (frame: Address, argument?: number) => number };
  return (callbacks, frame, argument, interrupt) => {
    if (callbacks !== current) hosts = [];
    current = callbacks;
    beforeHost = interrupt;
    heap.refresh();
    return run(frame, argument);
  };
}
