import { quoteExcerpt } from "../../types/text/parse.ts";
import { invalidInput } from "../../types/diagnostic.ts";

/** A number in the format, or the position of the argument that holds it. */
export type Amount = number | { readonly argument: number };

/** How to write one argument. */
export interface Field<Size = Amount> {
  readonly isPrintf: boolean;
  readonly argument: number;
  readonly fill: string;
  /** `=` fills between the sign and the digits. Without one, numbers go right and text left. */
  readonly align: "" | "<" | ">" | "^" | "=";
  /** What a number that is not negative starts with. */
  readonly sign: string;
  readonly isAlternate: boolean;
  readonly width: Size;
  readonly precision: Size | undefined;
  /** Between thousands. */
  readonly separator: string;
  /** The letters of a C type, such as `hh`. */
  readonly length: string;
  readonly type: string;
}

export type Format = readonly (string | Field)[];

const PRINTF = /%%|%(?:(\d+)\$)?([-+ #0,_']*)(\d+|\*)?(?:\.(\*|\d*))?(hh|ll|[hljztL])?(.?)|[^%]+/gs;
const BRACES = /\{\{|\}\}|\{(\d*)(?::((?:[^{}]|\{\d*\})*))?\}|[{}]|[^{}]+/gs;
const BRACE_SPEC = /^(?:(.)?([<>^=]))?(?:([-+ ])|([,_'])|t(.))?(#)?(0)?(\d+|\{\d*\})?(?:\.(\d+|\{\d*\}))?(.)?$/su;

/** Gives the position of the argument that a field names, counted from `first`, or else of the next one. */
function numbering(count: number, first: number): (written?: string) => number {
  let [next, isNamed] = [0, false];
  return (written) => {
    const position = written ? Number(written) - first : next++;
    isNamed ||= Boolean(written);
    if (isNamed && next > 0) throw invalidInput("A format must number all of its fields or none.");
    if (position < 0 || position >= count) throw invalidInput("The format has a field for which there is no argument.");
    return position;
  };
}

export function parsePrintf(format: string, argumentCount: number): Format {
  const argumentAt = numbering(argumentCount, 1);
  const amount = (written: string): Amount => (written === "*" ? { argument: argumentAt() } : Number(written));
  return Array.from(format.matchAll(PRINTF), ([text, position, flags, width = "", precision, length = "", type]) => {
    if (flags === undefined) return text === "%%" ? "%" : text;
    if (!type) throw invalidInput(`The format ends in the middle of ${quoteExcerpt(text)}.`);
    const [hasZeros, isDotted] = [flags.includes("0") && !flags.includes("-"), precision === "" && type === "d"];
    return {
      isPrintf: true,
      fill: hasZeros ? "0" : " ",
      align: hasZeros ? "=" : flags.includes("-") ? "<" : ">",
      sign: flags.includes("+") ? "+" : flags.includes(" ") ? " " : "",
      isAlternate: flags.includes("#"),
      width: amount(width),
      precision: precision === undefined || isDotted ? undefined : amount(precision),
      argument: argumentAt(position),
      separator: isDotted ? "." : (/[,_']/.exec(flags)?.[0] ?? ""),
      length,
      type,
    };
  });
}

export function parseBraces(format: string, argumentCount: number): Format {
  const argumentAt = numbering(argumentCount, 0);
  const amount = (written: string): Amount =>
    written.startsWith("{") ? { argument: argumentAt(written.slice(1, -1)) } : Number(written);
  return Array.from(format.matchAll(BRACES), ([text, position, spec = ""]) => {
    if (text === "{{" || text === "}}") return text[0]!;
    if (text === "{" || text === "}") throw invalidInput(`The format ${quoteExcerpt(format)} has a stray "${text}".`);
    if (position === undefined) return text;
    const parts = BRACE_SPEC.exec(spec);
    if (!parts) throw invalidInput(`${quoteExcerpt(text)} is not a field of a format.`);
    const [, fill = " ", align = "", sign = "", separator, custom, alternate, zeros, width = "", precision, type = ""] =
      parts;
    return {
      isPrintf: false,
      argument: argumentAt(position),
      fill: zeros ?? fill,
      align: zeros ? "=" : (align as Field["align"]),
      sign: sign === "-" ? "" : sign,
      isAlternate: alternate !== undefined,
      width: amount(width),
      precision: precision === undefined ? undefined : amount(precision),
      separator: separator ?? custom ?? "",
      length: "",
      type,
    };
  });
}
