import { Builder } from "./builder.ts";
import { type Element, ELEMENTS } from "./element.ts";
import type { Callee, IrFunction } from "./ir.ts";
import { optimise } from "./optimise.ts";
import { type Operand, Value } from "./value.ts";
import { verify } from "./verify.ts";

export type Values<Elements extends readonly Element[]> = { -readonly [I in keyof Elements]: Value };
type Operands<Elements extends readonly Element[]> = { -readonly [I in keyof Elements]: Operand };

/** Stages a call, on scalars. */
export type Routine<Params extends readonly Element[], Results extends readonly Element[]> = (
  b: Builder,
  ...args: Operands<Params>
) => Values<Results>;

export type Body<Params extends readonly Element[]> = (
  b: Builder,
  ...params: Values<Params>
) => readonly Value[] | void;

/** Stages `body` into a verified, optimised function that returns what `body` does. */
export function buildFunction<const Params extends readonly Element[]>(
  name: string,
  params: Params,
  body: Body<Params>,
  finish = finishFunction,
): IrFunction {
  const b = new Builder();
  const results = body(b, ...(params.map((element) => b.param(element)) as Values<Params>));
  return finish(b, name, results ?? []);
}

export function finishFunction(b: Builder, name: string, results: readonly Value[] = []): IrFunction {
  const fn = b.finish(name, results);
  verify(fn);
  return optimise(fn);
}

function caller<Params extends readonly Element[], Results extends readonly Element[]>(
  params: Params,
  results: Results,
  callee: () => Callee,
): Routine<Params, Results> {
  return (b, ...args) => {
    const values = (args as Operand[]).map((arg, i) => (arg instanceof Value ? arg : b.constant(params[i]!, arg)));
    return b.call(callee(), values).map((output, i) => new Value(b, results[i]!, [output])) as Values<Results>;
  };
}

/** A function that kernels call instead of inlining. It is staged once, and linked into each module that uses it. */
export function defineRoutine<const Params extends readonly Element[], const Results extends readonly Element[]>(
  name: string,
  params: Params,
  results: Results,
  body: Body<Params>,
): Routine<Params, Results> {
  let fn: IrFunction | undefined;
  return caller(params, results, () => (fn ??= buildFunction(name, params, body)));
}

/** A JavaScript function, which whoever instantiates the module supplies under this name. */
export function declareImport<const Params extends readonly Element[], const Results extends readonly Element[]>(
  name: string,
  params: Params,
  results: Results,
): Routine<Params, Results> {
  const irTypes = (elements: readonly Element[]): Callee["results"] =>
    elements.map((element) => ELEMENTS[element].scalar);
  const callee = { name, params: irTypes(params), results: irTypes(results) };
  return caller(params, results, () => callee);
}
