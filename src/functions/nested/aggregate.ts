import { layoutOfType } from "../../storage/layout.ts";
import { type Datum, layoutOf, present } from "../../storage/staged/datum.ts";
import { Text } from "../../storage/staged/text.ts";
import { type ListType, listType } from "../../types/nested-type.ts";
import { VARCHAR } from "../../types/sql-type.ts";
import { foldRows } from "../aggregate/fold.ts";
import type { Argument, Library, ScalarDefinition, ScalarOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { constantText, nullAware } from "../overload.ts";
import { asLength } from "../text/strings.ts";
import { writeText } from "../text/writer.ts";
import { asList, casting, collect, listOf, overTypedList } from "./support.ts";

/** An aggregate over a list's elements. Its own further arguments, `extra`, come after `unused` others. */
function folding(
  name: string,
  type: ListType,
  unused: readonly Argument[],
  extra: readonly Argument[],
  library: Library,
): ScalarOverload[] {
  const fn = library.aggregate(name, [{ type: type.element }, ...extra]);
  const [param, ...extraParams] = fn.params;
  const cast = library.cast(type.element, param!);
  const emit = (k: Kernel, list: Datum, ...rest: Datum[]): Datum => {
    const given = rest.slice(unused.length);
    const layouts = [layoutOfType(param!, true), ...given.map(layoutOf)];
    const { value, valid } = foldRows(k, fn, layouts, (take) =>
      listOf(list.value).forEach((element) => take([k.apply(cast, element), ...given])),
    );
    return { value, valid: valid.and(list.valid) };
  };
  return [casting(nullAware([type, ...unused.map((arg) => arg.type), ...extraParams], fn.returns, emit))];
}

/** The aggregates that have a function of their own, each with its value for the example's list. */
const SHORTHANDS: Readonly<Record<string, string>> = {
  any_value: "1",
  approx_count_distinct: "3",
  avg: "3.0",
  bit_and: "0",
  bit_or: "7",
  bit_xor: "6",
  bool_and: "true",
  bool_or: "true",
  count: "4",
  entropy: "1.5",
  first: "1",
  histogram: "{1=1, 2=2, 7=1}",
  kurtosis: "3.48",
  kurtosis_pop: "-0.74",
  last: "7",
  mad: "0.5",
  max: "7",
  median: "2.0",
  min: "1",
  mode: "2",
  product: "28.0",
  sem: "1.17",
  skewness: "1.81",
  stddev_pop: "2.35",
  stddev_samp: "2.71",
  string_agg: "1,2,2,7",
  sum: "12",
  var_pop: "5.5",
  var_samp: "7.33",
};

function shorthand([name, result]: [string, string]): ScalarDefinition {
  const call = `list_${name}(${name.startsWith("bool") ? "[true, NULL]" : "[1, 2, 2, 7]"})`;
  return {
    name: `list_${name}`,
    signatures: ["(T[]) → U"],
    doc: `The aggregate \`${name}\` of a list's elements.`,
    example: { sql: /\.\d\d/.test(result) ? `round(${call}, 2)` : call, result },
    overloads: overTypedList((type, _, library) => folding(name, type, [], [], library)),
  };
}

/** NULL elements are passed over, and a list of nothing else gives NULL. */
function joinTexts(k: Kernel, { value, valid }: Datum, ...[given]: Datum[]): Datum {
  const { b } = k;
  const list = listOf(value);
  const separator = given ? Text.select(given.valid, given.value as Text, k.text(",")) : k.text(",");
  const [count, bytes] = [b.variable(b.i32(0)), b.variable(b.i32(0))];
  list.forEach((element) => {
    count.set(count.get().add(element.valid.to("i32")));
    bytes.set(bytes.get().add((element.value as Text).length));
  });
  const length = asLength(count.get()).sub(1).max(0).mul(asLength(separator.length)).add(asLength(bytes.get()));
  const joined = writeText(k, length, (out) => {
    const between = b.variable(b.i32(0));
    list.forEach((element) =>
      b.if(element.valid, () => {
        out.append({ data: separator.data, length: between.get() });
        out.append(element.value as Text);
        between.set(separator.length);
      }),
    );
  });
  return { value: joined, valid: valid.and(count.get().gt(0).or(list.length.eq(0))) };
}

/** `concat_ws`, which takes the elements of a list as so many arguments. */
export function joiningWithSeparator([, ...args]: readonly Argument[]): ScalarOverload[] {
  const texts = listType(VARCHAR);
  const params = args.map(({ type }) => (type.id === "LIST" ? texts : VARCHAR));
  const emit = (k: Kernel, separator: Datum, ...given: Datum[]): Datum => {
    const all = collect(k, texts, undefined, (out) =>
      given.forEach((arg, i) =>
        params[i] === texts ? listOf(arg.value).forEach((each) => out.append(each)) : out.append(arg),
      ),
    );
    return { value: joinTexts(k, present(k.b, all), separator).value, valid: separator.valid };
  };
  return [casting(nullAware([VARCHAR, ...params], VARCHAR, emit))];
}

export const LIST_AGGREGATES: readonly ScalarDefinition[] = [
  {
    name: "list_aggregate",
    aliases: ["list_aggr", "array_aggregate", "array_aggr", "aggregate"],
    signatures: ["(T[], VARCHAR, …) → U"],
    doc: "Any aggregate of a list's elements, by its name and with its further arguments.",
    example: { sql: "list_aggregate([1, 2, NULL], 'sum')", result: "3" },
    overloads: overTypedList((type, [, name, ...extra], library) =>
      name
        ? folding(constantText(name, "The name of an aggregate", "min").toLowerCase(), type, [name], extra, library)
        : [],
    ),
  },
  ...Object.entries(SHORTHANDS).map(shorthand),
  {
    name: "array_to_string",
    aliases: ["array_to_string_comma_default"],
    signatures: ["(T[], VARCHAR) → VARCHAR"],
    doc: "Joins the elements as text, with a separator or commas, passing over NULLs.",
    example: { sql: "array_to_string([1, NULL, 3], '-')", result: "1-3" },
    overloads: ([list]) =>
      asList(list)
        ? [[], [VARCHAR]].map((separator) => casting(nullAware([listType(VARCHAR), ...separator], VARCHAR, joinTexts)))
        : [],
  },
];
