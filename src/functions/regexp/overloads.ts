import type { RE2JS } from "re2js";
import type { Value } from "../../jit/value.ts";
import { Text } from "../../storage/staged/text.ts";
import { type SqlType, VARCHAR } from "../../types/sql-type.ts";
import type { SqlValue } from "../../types/value.ts";
import type { Argument, StrictOverload } from "../definition.ts";
import type { HostFunction, Kernel } from "../kernel.ts";
import { constantText, strict, withSlowPath } from "../overload.ts";
import { invalidInput } from "../../types/diagnostic.ts";
import { automatonOf } from "./automaton.ts";
import * as hosts from "./host.ts";
import { re2 } from "./library.ts";
import { isTooLong } from "./matcher.ts";
import { programOf } from "./program.ts";
import { type Table, tableOf } from "./table.ts";
import { MAX_GROUP } from "./walks.ts";

/** Past this, or the limits of an automaton and of its matcher, the host does the work. */
export const MAX_INSTRUCTIONS = 2000;

/** A function of a string, for one pattern. */
interface Generated {
  /** Those whose places it reads. */
  readonly groups: readonly number[];
  readonly isWhole?: boolean;
  emit(k: Kernel, table: Table, text: Text, third: never): Value | Text;
}

export interface RegexpFunction {
  readonly host: HostFunction;
  readonly returns: SqlType;
  /** The letters of the options that only it takes. */
  readonly extraOptions?: string;
  readonly isGlob?: boolean;
  /** Its generated code does not need the argument after the pattern to be a constant. */
  readonly takesAnyThird?: boolean;
  /** `third` is the constant after the pattern. Undefined leaves the work to the host. */
  generate(regexp: RE2JS, options: hosts.Options, third: SqlValue | undefined): Generated | undefined;
}

function tableFor(regexp: RE2JS, { groups, isWhole = false }: Generated): Table | undefined {
  if (regexp.programSize() > MAX_INSTRUCTIONS || groups.some((group) => group > MAX_GROUP)) return undefined;
  const slots = groups.reduce((all, group) => all | (3 << (2 * group)), 0);
  const program = programOf(regexp, isWhole);
  const automaton = automatonOf(program, slots);
  return automaton && { ...tableOf(automaton, slots !== 0), prefix: program.prefix };
}

/** Undefined unless the arguments that decide the code are constants. */
function specialised(
  fn: RegexpFunction,
  options: hosts.Options,
  constants: readonly (SqlValue | undefined)[],
): (Generated & { table: Table }) | undefined {
  const [pattern, third] = constants;
  const deciding = fn.takesAnyThird ? [pattern] : constants;
  if (deciding.some((constant) => constant === undefined || constant === null)) return undefined;
  const regexp = hosts.compile(pattern as string, options);
  const generated = fn.generate(regexp, options, third);
  const table = generated && tableFor(regexp, generated);
  return table && { ...generated, table };
}

/** Branches around code that gives a string or a boolean. The result is arbitrary where it is skipped. */
export function unless(isSkipped: Value, returns: SqlType, emit: () => Value | Text): Value | Text {
  const { b } = isSkipped;
  const variables = (returns.id === "BOOLEAN" ? [b.bool(false)] : Text.empty(b).values).map((part) => b.variable(part));
  b.if(isSkipped.not(), () => {
    const result = emit();
    (result instanceof Text ? result.values : [result]).forEach((part, i) => variables[i]!.set(part));
  });
  const parts = variables.map((variable) => variable.get());
  return returns.id === "BOOLEAN" ? parts[0]! : new Text(parts, true);
}

/** The overloads for these parameters, without and with a last one for options. */
export function withOptions(
  fn: RegexpFunction,
  params: readonly SqlType[],
  args: readonly Argument[],
): StrictOverload[] {
  // Asked for while binding, as code may be generated when rows have been handed over and there is no going back.
  re2.get();
  const { host, returns } = fn;
  // A third argument of the functions that extract may be a group instead.
  const mayBeGroup = args.length === 3 && /extract/.test(host.name);
  if (args.length === params.length + 1 && args.at(-1)!.constant === null && !mayBeGroup) {
    throw invalidInput("The options of a regular expression cannot be NULL.");
  }
  // An argument of another type is cast first, so its constant is not what the function gets.
  const constants = params.map(({ id }, i) => (args[i]?.type.id === id ? args[i].constant : undefined)).slice(1);
  return [params, [...params, VARCHAR]].map((all) => {
    let prepared: { code: ReturnType<typeof specialised> } | undefined;
    return strict(all, returns, (k, text: Text, ...others) => {
      const letters = all === params ? "" : constantText(args.at(-1)!, "A regular expression's option", "");
      const options = {
        ...hosts.parseOptions(letters, fn.extraOptions ?? ""),
        ...(fn.isGlob && { syntax: "glob" as const }),
      };
      const [signature, values] = [{ params, returns, options }, [text, ...others.slice(0, constants.length)]];
      const { code } = (prepared ??= { code: specialised(fn, options, constants) });
      if (!code) return k.callHost(host, signature, values);
      const isSlow = isTooLong(code.table, text);
      const fast = unless(isSlow, returns, () => code.emit(k, code.table, text, others[1] as never));
      return withSlowPath(k, fast, isSlow, [host, signature, ...values]);
    });
  });
}
