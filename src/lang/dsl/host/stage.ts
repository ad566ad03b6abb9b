import { Builder } from "../../../jit/builder.ts";
import type { IrFunction } from "../../../jit/ir.ts";
import { declareImport } from "../../../jit/routine.ts";
import { type Operand, Value } from "../../../jit/value.ts";
import { bumpAllocate } from "../../../storage/memory/bump.ts";
import type { Diagnostic, ErrorCode, Span } from "../../../types/diagnostic.ts";
import type { TypedProgram } from "../check.ts";
import type { Overload } from "../definition.ts";
import { emitProgram } from "../emit.ts";
import type { Bytes, Runtime } from "../runtime.ts";
import { elementsOf, fromParts, partsOf, type Stored } from "../slice.ts";
import type { Type } from "../types.ts";
import { ALIGNMENT, CONSTANTS_OFFSET } from "./context.ts";

const recordFailure = declareImport("fail", ["i32"], []);
const floatText = declareImport("float_text", ["f64", "bool"], ["ptr", "i32"]);

/** A host function that a module imports as `importName`. */
export interface HostImport extends Pick<Overload, "name" | "params" | "returns"> {
  readonly importName: string;
}

/** What a module needs besides its code, as plain data. */
export interface Linkage {
  readonly constants: Uint8Array;
  readonly failures: readonly Diagnostic[];
  readonly imports: readonly HostImport[];
}

/** The runtime of a program that runs by itself. A failure is noted, and the program carries on. */
export class LibraryRuntime implements Runtime {
  readonly b = new Builder();
  private readonly failures: Diagnostic[] = [];
  private readonly pieces: { offset: number; bytes: Uint8Array }[] = [];
  private constantBytes = 0;
  private readonly imports = new Map<Overload, { entry: HostImport; call: ReturnType<typeof declareImport> }>();
  private frameParam: Value | undefined;

  get linkage(): Linkage {
    const constants = new Uint8Array(this.constantBytes);
    for (const { offset, bytes } of this.pieces) constants.set(bytes, offset);
    const imports = Array.from(this.imports.values(), ({ entry }) => entry);
    return { constants, failures: this.failures, imports };
  }

  /** The last parameter, which only a program that uses memory declares. */
  private get frame(): Value {
    return (this.frameParam ??= this.b.param("ptr"));
  }

  data(bytes: Uint8Array): Value {
    const offset = this.constantBytes;
    this.pieces.push({ offset, bytes });
    this.constantBytes += Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT;
    return this.frame.loadInvariant("ptr", CONSTANTS_OFFSET).add(offset);
  }

  allocate(bytes: Operand): Value {
    const size = bytes instanceof Value ? bytes : this.b.constant("i32", bytes);
    return bumpAllocate(this.frame, size.add(ALIGNMENT - 1).and(-ALIGNMENT));
  }

  fail(condition: Value, code: ErrorCode, message: string, span: Span): void {
    this.b.if(condition, () => recordFailure(this.b, this.failures.push({ code, message, span }) - 1));
  }

  floatText(x: Value): Bytes {
    const [data, length] = floatText(this.b, x.to("f64"), this.b.bool(x.element === "f32"));
    return { data, length };
  }

  callFunction(fn: Overload, args: readonly Stored[]): Stored | undefined {
    if (!this.imports.has(fn)) {
      const { name, params, returns } = fn;
      const overloads = [...this.imports.keys()].filter((other) => other.name === name).length;
      const importName = `host.${name}${overloads ? `.${overloads}` : ""}`;
      const call = declareImport(importName, params.flatMap(elementsOf), elementsOf(returns));
      this.imports.set(fn, { entry: { name, params, returns, importName }, call });
    }
    return fromHost(fn.returns, this.imports.get(fn)!.call(this.b, ...args.flatMap(partsOf)));
  }
}

/** JavaScript may pass any 32 bits for a narrower integer. */
function fromHost(type: Type, parts: readonly Value[]): Stored {
  return fromParts(
    type,
    parts.map((part) => part.wrapped()),
  );
}

/** A function from the program's inputs to its result, not yet optimised. */
export function stageProgram(program: TypedProgram): { fn: IrFunction; linkage: Linkage } {
  const runtime = new LibraryRuntime();
  const { b } = runtime;
  const inputs = program.inputs.map(({ type }) =>
    fromHost(
      type,
      elementsOf(type).map((element) => b.param(element)),
    ),
  );
  const result = emitProgram(program, runtime, inputs);
  return { fn: b.finish("run", result ? partsOf(result) : []), linkage: runtime.linkage };
}
