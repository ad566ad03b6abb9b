import type { Datum } from "../../storage/staged/datum.ts";
import type { Text } from "../../storage/staged/text.ts";
import { BOOLEAN, INTEGER, isInteger, VARCHAR } from "../../types/sql-type.ts";
import type { Argument, ScalarDefinition, ScalarOverload } from "../definition.ts";
import type { HostFunction, Kernel } from "../kernel.ts";
import { nullAware } from "../overload.ts";
import * as hosts from "../regexp/host.ts";
import { hasMatch, Matcher } from "../regexp/matcher.ts";
import { type RegexpFunction, withOptions } from "../regexp/overloads.ts";
import { checkReplacement, replaceMatches } from "../regexp/replace.ts";
import type { Table } from "../regexp/table.ts";
import { MAX_GROUP } from "../regexp/walks.ts";
import { invalidInput } from "../../types/diagnostic.ts";
import { extractingNamed } from "./regexp-lists.ts";

/** A longer replacement is read for each row, as one from a column is, which keeps the code short. */
const MAX_REPLACEMENT_PIECES = 32;

function testing(host: HostFunction, isWhole: boolean): RegexpFunction {
  return { host, returns: BOOLEAN, generate: () => ({ groups: [], isWhole, emit: hasMatch }) };
}

const matches = testing(hosts.matches, false);
const fullMatch = testing(hosts.fullMatch, true);

const extract: RegexpFunction = {
  host: hosts.extract,
  returns: VARCHAR,
  extraOptions: "k",
  generate(regexp, { keepsUnmatched }, third) {
    const group = hosts.checkedGroup(third as bigint | undefined);
    const emit = (k: Kernel, table: Table, text: Text): Text => {
      const matcher = new Matcher(k, table, text);
      const isFound = matcher.find(k.b.i32(0)).and(k.b.bool(group <= regexp.groupCount()));
      return matcher.capturedIf(isFound, group, keepsUnmatched);
    };
    return { groups: [group], emit };
  },
};

const replace: RegexpFunction = {
  host: hosts.replace,
  returns: VARCHAR,
  extraOptions: "g",
  takesAnyThird: true,
  generate(regexp, { isGlobal }, third) {
    const pieces = typeof third === "string" ? hosts.parseReplacement(third, regexp) : undefined;
    if (pieces && pieces.length <= MAX_REPLACEMENT_PIECES) {
      return {
        groups: [0, ...pieces.filter((piece) => typeof piece === "number")],
        emit: (k, table, text) => replaceMatches(k, table, text, pieces, isGlobal),
      };
    }
    const lastGroup = Math.min(regexp.groupCount(), MAX_GROUP);
    return {
      groups: Array.from({ length: lastGroup + 1 }, (_, group) => group),
      emit(k, table, text, replacement: Text): Text {
        checkReplacement(k, replacement, lastGroup);
        return replaceMatches(k, table, text, replacement, isGlobal);
      },
    };
  },
};

/** The group must be a constant, and a NULL one is a group that never matches. */
function extractingGroup(args: readonly Argument[]): ScalarOverload[] {
  const group = args[2];
  if (group?.constant === undefined && group && isInteger(group.type))
    throw invalidInput("The group of regexp_extract must be a constant.");
  const overloads = withOptions(extract, [VARCHAR, VARCHAR, INTEGER], args);
  const nothing = (k: Kernel, text: Datum, pattern: Datum): Datum => ({
    value: k.text(""),
    valid: text.valid.and(pattern.valid),
  });
  return group?.constant === null ? overloads.map(({ params }) => nullAware(params, VARCHAR, nothing)) : overloads;
}

export const REGEXPS: readonly ScalarDefinition[] = [
  {
    name: "glob",
    doc: "Whether a whole string fits a pattern, where `*` is any run of characters, `?` is any one, and `[a-z]` or `[!a-z]` is one of a set.",
    example: { sql: "'trips.csv' GLOB '[a-z]*.csv'", result: "true" },
    overloads: (args) => withOptions({ ...fullMatch, isGlob: true }, [VARCHAR, VARCHAR], args).slice(0, 1),
  },
  {
    name: "regexp_matches",
    doc: "Whether an RE2 pattern matches anywhere. The options are `i` (ignore case), `s` (dot matches a newline) and `l` (literal).",
    example: { sql: "regexp_matches('X128', '\\d+')", result: "true" },
    overloads: (args) => withOptions(matches, [VARCHAR, VARCHAR], args),
  },
  {
    name: "regexp_full_match",
    doc: "Whether a pattern matches the whole string.",
    example: { sql: "regexp_full_match('X128', '\\d+')", result: "false" },
    overloads: (args) => withOptions(fullMatch, [VARCHAR, VARCHAR], args),
  },
  {
    name: "regexp_extract",
    doc: "The first match of a pattern, one of its groups, or a struct of the groups that a list names. If there is none it is empty, or with the option `k` the whole string.",
    example: { sql: "regexp_extract('X128', '([A-Z])(\\d+)', 2)", result: "128" },
    overloads: (args) => [
      ...withOptions(extract, [VARCHAR, VARCHAR], args),
      ...extractingGroup(args),
      ...extractingNamed(args),
    ],
  },
  {
    name: "regexp_replace",
    doc: "Replaces the first match of a pattern, or every match with the option `g`. `\\1` stands for the first group.",
    example: { sql: "regexp_replace('a1b22', '\\d+', '#', 'g')", result: "a#b#" },
    overloads: (args) => withOptions(replace, [VARCHAR, VARCHAR, VARCHAR], args),
  },
];
