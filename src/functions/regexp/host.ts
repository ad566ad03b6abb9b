import type { Matcher, RE2JS } from "re2js";
import { invalidInput, QueryError, unsupported } from "../../types/diagnostic.ts";
import { quoteExcerpt } from "../../types/text/parse.ts";
import type { SqlValue } from "../../types/value.ts";
import { defineHost, type HostFunction } from "../kernel.ts";
import { MAX_TEXT_BYTES, TEXT_TOO_LONG } from "../text/writer.ts";
import { getOrCreateLru } from "../../types/collections.ts";
import { regexpOfGlob } from "./glob.ts";
import { re2 } from "./library.ts";
import { MAX_GROUP } from "./walks.ts";
import type { Replacement } from "./replace.ts";

/** How many patterns that are not constants stay compiled, for each call and worker. */
const KEPT_PATTERNS = 256;

export interface Options {
  readonly flags: number;
  readonly syntax: "regexp" | "literal" | "glob";
  readonly isGlobal: boolean;
  readonly keepsUnmatched: boolean;
}

/** `extra` has the letters that only this function takes. */
export function parseOptions(letters: string, extra: string): Options {
  const { RE2JS } = re2.get();
  let flags = 0;
  for (const letter of letters) {
    if (letter === "i") flags |= RE2JS.CASE_INSENSITIVE;
    else if (letter === "c") flags &= ~RE2JS.CASE_INSENSITIVE;
    else if (letter === "s") flags |= RE2JS.DOTALL;
    else if ("mnp".includes(letter)) flags &= ~RE2JS.DOTALL;
    else if (!`l \t\n${extra}`.includes(letter)) {
      throw invalidInput(`${quoteExcerpt(letter)} is not an option of this regular expression function.`);
    }
  }
  return {
    flags,
    syntax: letters.includes("l") ? "literal" : "regexp",
    isGlobal: letters.includes("g"),
    keepsUnmatched: letters.includes("k"),
  };
}

export function compile(pattern: string, { flags, syntax }: Options): RE2JS {
  const { RE2JS, RE2JSException } = re2.get();
  try {
    return RE2JS.compile(
      syntax === "regexp" ? pattern : syntax === "glob" ? regexpOfGlob(pattern) : RE2JS.quote(pattern),
      flags,
    );
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    if (error.message.includes("`\\C`")) throw unsupported("\\C, which matches part of a character,");
    throw invalidInput(`${quoteExcerpt(pattern)} is not a regular expression (${error.message.slice(0, 200)}).`);
  }
}

function defineRegexp(
  name: string,
  prepare: (options: Options) => (regexp: RE2JS, text: string, third: never) => SqlValue,
): HostFunction {
  return defineHost({
    name,
    load: () => re2.load(),
    prepare({ options }) {
      const known = new Map<string, RE2JS>();
      const compiled = (pattern: string): RE2JS => {
        if (known.size > KEPT_PATTERNS) known.clear();
        return getOrCreateLru(known, pattern, () => compile(pattern, options as Options));
      };
      const apply = prepare(options as Options);
      return (text: string, pattern: string, third: never) => apply(compiled(pattern), text, third);
    },
  });
}

export const matches = defineRegexp("regexp_matches", () => (regexp, text) => regexp.test(text));
export const fullMatch = defineRegexp("regexp_full_match", () => (regexp, text) => regexp.testExact(text));

export function checkedGroup(group: bigint | undefined): number {
  if (group === undefined) return 0;
  if (group < 0 || group > MAX_GROUP) throw invalidInput(`The group of regexp_extract must be from 0 to ${MAX_GROUP}.`);
  return Number(group);
}

export const extract = defineRegexp("regexp_extract", ({ keepsUnmatched }) => (regexp, text, given?: bigint) => {
  const group = checkedGroup(given);
  const matcher = regexp.matcher(text);
  if (group > regexp.groupCount() || !matcher.find()) return keepsUnmatched ? text : "";
  return matcher.group(group) ?? "";
});

export function parseReplacement(replacement: string, regexp: RE2JS): Replacement {
  const pieces = replacement.split(/(\\.?)/s).map((piece, i) => {
    if (i % 2 === 0) return piece;
    if (piece === "\\\\") return "\\";
    if (!/\d/.test(piece))
      throw invalidInput("A backslash in a replacement must be followed by a digit or a backslash.");
    const group = Number(piece[1]);
    if (group <= regexp.groupCount()) return group;
    throw invalidInput(`The replacement names group ${group}, which the pattern does not have.`);
  });
  return pieces.filter((piece) => piece !== "");
}

/** As in RE2, an empty match right after another does not count. */
function* eachMatch(matcher: Matcher): Generator<void> {
  for (let end = -1; matcher.find(); end = matcher.end()) if (matcher.end() !== end) yield;
}

export const replace = defineRegexp("regexp_replace", ({ isGlobal }) => {
  return (regexp, text, replacement: string) => {
    const pieces = parseReplacement(replacement, regexp);
    const matcher = regexp.matcher(text);
    let [result, copied] = ["", 0];
    for (const _ of eachMatch(matcher)) {
      result += text.slice(copied, matcher.start());
      for (const piece of pieces) {
        result += typeof piece === "string" ? piece : (matcher.group(piece) ?? "");
        if (result.length > MAX_TEXT_BYTES) throw new QueryError({ code: "limit-exceeded", message: TEXT_TOO_LONG });
      }
      copied = matcher.end();
      if (!isGlobal) break;
    }
    return result + text.slice(copied);
  };
});

function pastCharacter(text: string, at: number): number {
  return at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);
}

/** This and `split` follow the generated code in `lists.ts`. */
function listMatches(regexp: RE2JS, text: string, describe: (matcher: Matcher) => SqlValue): SqlValue[] {
  const [matcher, list] = [regexp.matcher(text), [] as SqlValue[]];
  for (let from = 0; from <= text.length && matcher.find(from);) {
    list.push(describe(matcher));
    from = matcher.end() === matcher.start() ? pastCharacter(text, matcher.end()) : matcher.end();
  }
  return list;
}

export const extractAll = defineRegexp("regexp_extract_all", () => (regexp, text, given?: bigint) => {
  const group = given ?? 0n;
  if (group < 0) return [];
  return listMatches(regexp, text, (matcher) => {
    if (group > regexp.groupCount()) throw invalidInput(`The pattern has no group ${group}.`);
    return matcher.group(Number(group));
  });
});

export const extractNamed = defineRegexp("regexp_extract_named", () => (regexp, text, names: string[]) => {
  const matcher = regexp.matcher(text);
  const isFound = matcher.find();
  return names.map((_, i) => (isFound && matcher.group(i + 1)) || "");
});

export const extractAllNamed = defineRegexp(
  "regexp_extract_all_named",
  () => (regexp, text, names: string[]) =>
    listMatches(regexp, text, (matcher) => names.map((_, i) => matcher.group(i + 1))),
);

export const split = defineRegexp("string_split_regex", () => (regexp, text) => {
  const [matcher, parts] = [regexp.matcher(text), [] as string[]];
  let from = 0;
  while (from < text.length && matcher.find(from)) {
    const next = matcher.end() === from ? pastCharacter(text, from) : undefined;
    if (next === text.length) break;
    parts.push(text.slice(from, next ?? matcher.start()));
    from = next ?? matcher.end();
  }
  return [...parts, text.slice(from)];
});
