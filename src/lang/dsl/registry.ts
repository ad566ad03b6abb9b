// Gives `FunctionRegistry`: the built-ins and a user's functions, for the checker and, by `describe`, for an editor.
import type { Builder } from "../../jit/builder.ts";
import { Value } from "../../jit/value.ts";
import { invalidInput, QueryError, typeMismatch } from "../../types/diagnostic.ts";
import { FUNCTIONS, OPERATORS } from "./builtins/index.ts";
import { type Emit, type HostCallback, type Overload, overloadsOf, signatureOf, signaturesOf } from "./definition.ts";
import { KEYWORDS, NAME } from "./lexer.ts";
import { MAX_PARAMETERS } from "./limits.ts";
import type { Site } from "./runtime.ts";
import type { Stored } from "./slice.ts";
import { record, type RecordedIntrinsic } from "./tape.ts";
import { isNumber, type NumberType, type Type, VALUE_TYPES } from "./types.ts";

export interface FunctionSignature {
  readonly name: string;
  readonly params: readonly Type[];
  readonly returns: Type;
  readonly doc?: string;
  /** Replaces a function of the same name and parameters, even a built-in. */
  readonly override?: boolean;
}

export interface HostSignature extends FunctionSignature {
  /** The function gets the `ExecContext` after its arguments, and programs may write `exec_ctx` there. */
  readonly context?: boolean;
}

export interface StoreSignature extends HostSignature {
  /** The position, from 1, of the `ptr` that it writes through. */
  readonly writes: number;
}

export type IntrinsicBuilder = Pick<Builder, "select" | "constant">;

/**
 * Runs while compiling, on staged numbers that may be scalars or lanes, and gives a staged number of its result type.
 * A comparison stands for a `u8`. Its code may run for a branch that is not taken.
 */
export type Intrinsic = (b: IntrinsicBuilder, ...args: Value[]) => Value;

export interface FunctionDescription {
  readonly name: string;
  /** Such as `GetAt([N], u32) → N`. */
  readonly signatures: readonly string[];
  readonly doc: string;
}

/** By name, and then by parameters. A name's patterns are expanded when a program first uses it. */
const builtIns = new Map<string, Map<string, Overload>>();

function builtIn(name: string, params: readonly Type[]): Overload | undefined {
  if (!builtIns.has(name)) {
    const overloads = [...OPERATORS, ...FUNCTIONS].filter((entry) => entry.name === name).flatMap(overloadsOf);
    if (overloads.length === 0) return undefined;
    builtIns.set(name, new Map(overloads.reverse().map((overload) => [overload.params.join(), overload])));
  }
  return builtIns.get(name)!.get(params.join());
}

function refuse(name: string, problem: string): never {
  throw invalidInput(`The function ${name} cannot be registered: ${problem}.`);
}

/** The functions that programs can call. It starts with the built-ins, and can serve many compilations. */
export class FunctionRegistry {
  private readonly own = new Map<string, Overload & { readonly doc: string }>();

  /** Changes nothing, so equal calls are made once and unused ones not at all. */
  readOnly(signature: HostSignature, callback: HostCallback): this {
    return this.addHost(signature, callback, {});
  }

  /** Read-only, and its first two arguments may be swapped. */
  commutative(signature: HostSignature, callback: HostCallback): this {
    const [first, second] = signature.params;
    if (!first || first !== second) refuse(signature.name, "it needs two first parameters of one type");
    return this.addHost(signature, callback, { commutative: true });
  }

  /** Called even when its result is unused. Only a pipeline may call it. */
  store(signature: StoreSignature, callback: HostCallback): this {
    const writes = signature.writes - 1;
    if (signature.params[writes] !== "ptr") refuse(signature.name, "writes must be the position, from 1, of a ptr");
    return this.addHost(signature, callback, { writes });
  }

  /** Emits code in place of a call. */
  intrinsic(signature: FunctionSignature, intrinsic: Intrinsic): this {
    const { name, params, returns } = signature;
    if (![...params, returns].every(isNumber)) refuse(name, "an intrinsic takes and gives only numbers");
    const emit: Emit = ({ b }, ...args: Value[]) => {
      const result: unknown = intrinsic(b, ...args);
      const type = result instanceof Value ? result.element.replace("bool", "u8") : "no staged value";
      if (type === returns) return result as Value;
      throw typeMismatch(`The intrinsic ${name} gives ${type}, not ${returns}.`);
    };
    return this.add(signature, intrinsic, { emit, takesContext: false, isCheap: true });
  }

  /** The function or operator that takes exactly these types. */
  find(name: string, args: readonly Type[]): Overload | undefined {
    const exact = this.exact(name, args);
    if (exact || args.at(-1) !== "ptr") return exact;
    const shorter = this.exact(name, args.slice(0, -1));
    return shorter?.takesContext ? shorter : undefined;
  }

  describe(): FunctionDescription[] {
    return [
      ...FUNCTIONS.map((entry) => ({ name: entry.name, signatures: signaturesOf(entry), doc: entry.doc })),
      ...Array.from(this.own, ([key, { name, returns, doc }]) => ({ name, signatures: [`${key} → ${returns}`], doc })),
    ];
  }

  /** Its intrinsics as data, for a database, whose code is generated and run on other threads. */
  record(): RecordedIntrinsic[] {
    return Array.from(this.own.values(), (fn) => {
      const { name, doc, emit, host } = fn;
      if (host) refuse(name, "it is JavaScript, which a database's threads cannot call. Write it as an intrinsic");
      const params = fn.params as NumberType[];
      const returns = fn.returns as NumberType;
      try {
        const tape = record(params, (b, ...args) => emit({ b } as Site, ...(args as never[])) as Value);
        return { name, params, returns, doc, tape };
      } catch (error) {
        if (error instanceof QueryError) throw error;
        return refuse(name, error instanceof Error ? error.message : String(error));
      }
    });
  }

  private exact(name: string, params: readonly Type[]): Overload | undefined {
    return this.own.get(signatureOf(name, params)) ?? builtIn(name, params);
  }

  private addHost(signature: HostSignature, host: HostCallback, traits: Partial<Overload>): this {
    const emit: Emit = ({ runtime, fn }, ...args: Stored[]) => runtime.callFunction!(fn, args);
    return this.add(signature, host, {
      ...traits,
      host,
      emit,
      takesContext: signature.context === true,
      isCheap: false,
    });
  }

  private add(signature: FunctionSignature, callback: unknown, rest: Omit<Overload, keyof FunctionSignature>): this {
    const { name, params, returns, doc = "", override } = signature;
    if (NAME.exec(name)?.[0] !== name || KEYWORDS.has(name)) refuse(name, "a program could not write that name");
    for (const type of returns === "void" ? params : [...params, returns])
      if (!VALUE_TYPES.includes(type)) refuse(name, `${type} is not the type of a value`);
    if (params.length > MAX_PARAMETERS) refuse(name, `it has more than ${MAX_PARAMETERS} parameters`);
    if (typeof callback !== "function") refuse(name, "it is given no function to call");
    const key = signatureOf(name, params);
    if (!override && this.exact(name, params))
      throw new QueryError({
        code: "already-exists",
        message: `${key} is already registered.`,
        hint: "Pass override: true.",
      });
    this.own.set(key, { name, params: [...params], returns, doc, ...rest });
    return this;
  }
}
