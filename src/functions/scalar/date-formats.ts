import type { Exact } from "../../jit/exact.ts";
import type { Text } from "../../storage/staged/text.ts";
import { listType } from "../../types/nested-type.ts";
import { quoteExcerpt } from "../../types/text/parse.ts";
import { DATE, TIMESTAMP, TIMESTAMP_NS, TIMESTAMPTZ, TIMESTAMPTZ_NS, VARCHAR } from "../../types/sql-type.ts";
import { formatReader, tokensOf, typeOfFormats } from "../../types/text/time-format.ts";
import type { Argument, ScalarDefinition } from "../definition.ts";
import { defineHost } from "../kernel.ts";
import { formattedMoment } from "../casts/moment-text.ts";
import { constantText, strict, withSlowPath } from "../overload.ts";
import { readInFormats } from "../casts/format-readers.ts";
import { invalidInput } from "../../types/diagnostic.ts";

/** Stands in for a format that is NULL or missing, where any will do. */
const ANY_FORMAT = "%Y";

const strptime = defineHost({
  name: "strptime",
  prepare({ options, returns }) {
    const formats = options as string[];
    const readers = formats.map((format) => formatReader(format, returns));
    return (text: string) => {
      for (const read of readers) {
        const value = read(text);
        if (value !== undefined) return value;
      }
      throw invalidInput(
        `Could not read ${quoteExcerpt(text)} in the format ${formats.map(quoteExcerpt).join(" or ")}.`,
      );
    };
  },
});

function formatsOf(arg: Argument | undefined): string[] {
  if (!Array.isArray(arg?.constant)) return [arg ? constantText(arg, "A format", ANY_FORMAT) : ANY_FORMAT];
  const formats = arg.constant as unknown[];
  if (formats.length > 0 && formats.every((format) => typeof format === "string")) return formats;
  throw invalidInput("A list of formats must have at least one, and each must be text.");
}

function reading(tolerant: boolean): ScalarDefinition["overloads"] {
  return ([, format]) => {
    const formats = formatsOf(format);
    const returns = typeOfFormats(formats);
    const signature = { params: [VARCHAR], returns, options: formats };
    const params = [VARCHAR, format?.type.id === "LIST" ? listType(VARCHAR) : VARCHAR];
    const overload = strict(params, returns, (k, text: Text) => {
      const { value, isRead, isRefused } = readInFormats(k, text, formats);
      if (tolerant) k.nullWhen(isRefused);
      const needsHost = tolerant ? isRead.or(isRefused).not() : isRead.not();
      return withSlowPath(k, value, needsHost, [strptime, signature, text]);
    });
    return [{ ...overload, tolerant }];
  };
}

export const DATE_FORMATS: readonly ScalarDefinition[] = [
  {
    name: "strftime",
    doc: "Writes a date or timestamp in a constant format with `%` codes, as in C.",
    example: { sql: "strftime(DATE '2024-12-30', '%a %-d %B %Y')", result: "Mon 30 December 2024" },
    overloads(args) {
      const [first, second] = args.map(({ type }) => type.id === "VARCHAR" || type.id === "NULL");
      const formatAt = first && !second ? 0 : 1;
      const format = args.length === 2 ? constantText(args[formatAt]!, "A format", ANY_FORMAT) : ANY_FORMAT;
      const tokens = tokensOf(format);
      return [DATE, TIMESTAMP, TIMESTAMP_NS, TIMESTAMPTZ, TIMESTAMPTZ_NS].map((type) =>
        strict(formatAt ? [type, VARCHAR] : [VARCHAR, type], VARCHAR, (k, ...values) =>
          formattedMoment(k, values[1 - formatAt] as Exact, type, tokens),
        ),
      );
    },
  },
  {
    name: "strptime",
    doc: "Reads a timestamp in a constant format with `%` codes, or the first of a list that fits. With `%z` or `%Z` it gives a TIMESTAMPTZ.",
    example: { sql: "strptime('30/12/2024', '%d/%m/%Y')", result: "2024-12-30 00:00:00" },
    overloads: reading(false),
  },
  {
    name: "try_strptime",
    doc: "strptime that gives NULL for text that does not fit the format.",
    example: { sql: "try_strptime('soon', '%Y')", result: null },
    overloads: reading(true),
  },
];
