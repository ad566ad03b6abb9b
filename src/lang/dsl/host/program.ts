// Gives `compile` and `Program`: Athena on the calling thread, with JavaScript values in and out.
import { invalidInput, QueryError } from "../../../types/diagnostic.ts";
import { check } from "../check.ts";
import { FunctionRegistry } from "../registry.ts";
import { ARRAYS, isNumber, type NumberArray, type Scalar, type Type, VALUE_TYPES } from "../types.ts";
import { BatchKernel } from "./batch.ts";
import { type Code, generateCode } from "./code.ts";
import { type Execute, type ExecuteOptions, link } from "./link.ts";
import { propertyKey, wrongValue } from "./marshal.ts";

/** A 64-bit integer is a bigint, a list of numbers a typed array, and a pipeline's result `undefined`. */
export type Result = Scalar | NumberArray | string[] | undefined;

/** A typed array for a number, and an array for anything else. */
export type Column = NumberArray | unknown[];

export interface CompileOptions {
  /** The fields of `entry_arg` that programs may read by name. */
  readonly inputs?: Readonly<Record<string, Type>> | undefined;
  readonly registry?: FunctionRegistry | undefined;
}

export interface BatchOptions extends ExecuteOptions {
  /** Gets the results, from its start. */
  readonly into?: Column | undefined;
}

type ColumnClass = new (length: number) => Column;

function classOf(type: Type): ColumnClass {
  return isNumber(type) ? ARRAYS[type] : Array;
}

/** The first test is much the faster, and the second admits subclasses. */
function isOfClass(column: Column | undefined, wanted: ColumnClass): column is Column {
  return column?.constructor === wanted || column instanceof wanted;
}

/** An array of programs is a pipeline. */
export function compile(programs: string | readonly string[], { inputs = {}, registry }: CompileOptions = {}): Program {
  for (const text of [programs].flat()) if (typeof text !== "string") throw wrongValue("A program", "a string", text);
  const types = new Map(Object.entries(inputs));
  for (const [name, type] of types) {
    if (!VALUE_TYPES.includes(type)) throw invalidInput(`The input ${name} has the unknown type ${type}.`);
  }
  return new Program(generateCode(check(programs, types, registry)), { registry });
}

export class Program {
  /** Can be posted to a worker, which makes its own `Program` of it. */
  readonly code: Code;
  readonly type: Type;
  private readonly run: Execute;
  private readonly names: readonly string[];
  private readonly classes: readonly ColumnClass[];
  private readonly resultClass: ColumnClass;
  private kernel: BatchKernel | undefined;

  /** The registry must hold the host functions that the code calls. */
  constructor(code: Code, { registry = new FunctionRegistry() }: Pick<CompileOptions, "registry"> = {}) {
    this.code = code;
    this.type = code.type;
    this.run = link(code, registry);
    this.names = code.inputs.map(({ name }) => propertyKey(name));
    this.classes = code.inputs.map(({ type }) => classOf(type));
    this.resultClass = classOf(code.type);
  }

  get ir(): string {
    return this.code.ir;
  }

  get wat(): string {
    return this.code.wat;
  }

  /** `input` is what `entry_arg` stands for. */
  execute(input?: unknown, options?: ExecuteOptions): Result {
    return this.run(input, options) as Result;
  }

  /** Runs once for each row of the columns. A program on numbers alone does so in a SIMD loop. */
  executeBatch(input: Readonly<Record<string, Column>>, options?: BatchOptions): Column {
    if (typeof input !== "object" || !input) throw wrongValue("The columns", "an object", input);
    const { names, classes } = this;
    let rows = -1;
    for (let i = 0; i < names.length; i++) {
      const column = input[names[i]!];
      if (!isOfClass(column, classes[i]!)) throw wrongValue(`The column ${names[i]}`, `a ${classes[i]!.name}`, column);
      if (i === 0) rows = column.length;
      else if (column.length !== rows) throw unequalColumns(names[0]!, names[i]!);
    }
    if (rows < 0) rows = (Object.values(input)[0] ?? options?.into)?.length ?? 0;
    const into = options?.into ?? new this.resultClass(rows);
    if (!isOfClass(into, this.resultClass)) throw wrongValue("The option into", `a ${this.resultClass.name}`, into);
    if (into.length < rows) throw tooShort(into, rows);

    if (!this.kernel && this.code.batch) this.kernel = new BatchKernel(this.code, this.code.batch.module);
    if (this.kernel) this.kernel.execute(input as Record<string, NumberArray>, into as NumberArray, rows);
    else this.executeRows(input, into, rows, options);
    return into;
  }

  private executeRows(
    input: Readonly<Record<string, Column>>,
    into: unknown[] | NumberArray,
    rows: number,
    options?: ExecuteOptions,
  ): void {
    const columns = Object.entries(input);
    for (let row = 0; row < rows; row++)
      into[row] = this.run(Object.fromEntries(columns.map(([name, column]) => [name, column[row]])), options);
  }
}

function unequalColumns(first: string, second: string): QueryError {
  return invalidInput(`The columns ${first} and ${second} differ in length.`);
}

function tooShort({ length }: Column, rows: number): QueryError {
  const message = `The option into must have at least ${rows} items, but has ${length}.`;
  return invalidInput(message);
}
