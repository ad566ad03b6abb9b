import { type Datum, present } from "../../storage/staged/datum.ts";
import { buildStruct } from "../../storage/staged/nested.ts";
import { Text } from "../../storage/staged/text.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { listType, type StructType, structType } from "../../types/nested-type.ts";
import { INTEGER, VARCHAR } from "../../types/sql-type.ts";
import type { Argument, ScalarDefinition, ScalarOverload, StrictOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { nullAware } from "../overload.ts";
import * as hosts from "../regexp/host.ts";
import { listMatches, splitAtMatches, TEXTS } from "../regexp/lists.ts";
import { Matcher } from "../regexp/matcher.ts";
import { MAX_GROUP } from "../regexp/walks.ts";
import { type RegexpFunction, unless, withOptions } from "../regexp/overloads.ts";
import { onlyPart } from "./text-splits.ts";

const extractAll: RegexpFunction = {
  host: hosts.extractAll,
  returns: TEXTS,
  generate(regexp, _, third) {
    const group = Number(third ?? 0);
    if (group < 0 || group > Math.min(MAX_GROUP, regexp.groupCount())) return undefined;
    return {
      groups: [0, group],
      emit: (k, table, text) => listMatches(k, table, text, TEXTS, (matcher) => matcher.captured(group)),
    };
  },
};

const split: RegexpFunction = {
  host: hosts.split,
  returns: TEXTS,
  generate: () => ({ groups: [0], emit: splitAtMatches }),
};

/** The struct with a field for each of the first groups, if the third argument is a list of their names. */
function namedGroups([, pattern, names, options]: readonly Argument[]): StructType | undefined {
  if (names?.type.id !== "LIST") return undefined;
  const refuse = (message: string): never => {
    throw new QueryError({ code: "invalid-query", message });
  };
  const given = names.constant;
  if (typeof pattern!.constant !== "string") return refuse("To name groups, the pattern must be a constant.");
  if (!Array.isArray(given) || given.length === 0 || given.some((name) => typeof name !== "string" || name === "")) {
    return refuse("The names of groups must be a constant list of one or more strings.");
  }
  if (new Set(given.map((name: string) => name.toLowerCase())).size < given.length) refuse("Two groups have one name.");
  const regexp = hosts.compile(
    pattern!.constant,
    hosts.parseOptions((options?.constant as string | undefined) ?? "", "k"),
  );
  if (regexp.groupCount() < given.length) refuse("There are more names than the pattern has groups.");
  return structType(given.map((name: string) => ({ name, type: VARCHAR })));
}

function groupsOf({ fields }: StructType): number[] {
  return fields.map((_, i) => i + 1);
}

/** For `regexp_extract`, where a group that took no part is empty. */
export function extractingNamed(args: readonly Argument[]): ScalarOverload[] {
  const type = namedGroups(args);
  if (!type) return [];
  const groups = groupsOf(type);
  const generate: RegexpFunction["generate"] = () => ({
    groups,
    emit(k, table, text) {
      const matcher = new Matcher(k, table, text);
      const isFound = matcher.find(k.b.i32(0));
      const fields = groups.map((group) => present(k.b, matcher.capturedIf(isFound, group, false)));
      return buildStruct(k, type, fields);
    },
  });
  return withOptions(
    { host: hosts.extractNamed, returns: type, extraOptions: "k", generate },
    [VARCHAR, VARCHAR, TEXTS],
    args,
  );
}

function extractingAllNamed(args: readonly Argument[]): ScalarOverload[] {
  const type = namedGroups(args);
  if (!type) return [];
  const [groups, returns] = [groupsOf(type), listType(type)];
  const describe = (k: Kernel, matcher: Matcher): Datum =>
    present(
      k.b,
      buildStruct(
        k,
        type,
        groups.map((group) => matcher.captured(group)),
      ),
    );
  const generate: RegexpFunction["generate"] = () => ({
    groups: [0, ...groups],
    emit: (k, table, text) => listMatches(k, table, text, returns, (matcher) => describe(k, matcher)),
  });
  return withOptions({ host: hosts.extractAllNamed, returns, generate }, [VARCHAR, VARCHAR, TEXTS], args);
}

/** A NULL pattern leaves the string whole. */
function wholeIfNull({ params, emit }: StrictOverload): ScalarOverload {
  return nullAware(params, TEXTS, (k, text: Datum<Text>, pattern: Datum<Text>) => {
    const parts = unless(text.valid.and(pattern.valid).not(), TEXTS, () => emit(k, text.value, pattern.value) as Text);
    const whole = unless(text.valid.not().or(pattern.valid), TEXTS, () => onlyPart(k, text.value));
    return { value: Text.select(pattern.valid, parts as Text, whole as Text), valid: text.valid };
  });
}

export const REGEXP_LISTS: readonly ScalarDefinition[] = [
  {
    name: "regexp_extract_all",
    doc: "A list of every match of a pattern, of one of its groups, or of structs of the groups that a list names.",
    example: { sql: "regexp_extract_all('a1b22', '\\d+')", result: "[1, 22]" },
    overloads: (args) => [
      ...withOptions(extractAll, [VARCHAR, VARCHAR], args).slice(0, 1),
      ...withOptions(extractAll, [VARCHAR, VARCHAR, INTEGER], args),
      ...extractingAllNamed(args),
    ],
  },
  {
    name: "string_split_regex",
    aliases: ["str_split_regex", "regexp_split_to_array"],
    doc: "A list of the parts between the matches of a pattern.",
    example: { sql: "string_split_regex('a, b;c', '[,;] *')", result: "[a, b, c]" },
    overloads: (args) => withOptions(split, [VARCHAR, VARCHAR], args).map(wholeIfNull),
  },
];
