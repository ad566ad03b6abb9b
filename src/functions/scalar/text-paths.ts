import type { Value } from "../../jit/value.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import { ListBuilder } from "../../storage/staged/nested.ts";
import type { Text } from "../../storage/staged/text.ts";
import { quoteExcerpt } from "../../types/text/parse.ts";
import { BOOLEAN, VARCHAR } from "../../types/sql-type.ts";
import type { ScalarDefinition, ScalarOverload } from "../definition.ts";
import { defineHost, type Kernel } from "../kernel.ts";
import { hosted, nullAware } from "../overload.ts";
import { TEXTS } from "../regexp/lists.ts";
import { type ByteTest, code, firstByte, lastByte, oneOf } from "../text/bytes.ts";
import { invalidInput } from "../../types/diagnostic.ts";

/** Any option but these three, or none, stands for both slashes. */
function separatorTest(k: Kernel, option: Datum<Text> | undefined): ByteTest {
  const is = (name: string): Value => option?.valid.and(option.value.equals(k.text(name))) ?? k.b.bool(false);
  const [slash, backslash] = ["/", "\\"].map((character) => k.b.constant("u8", code(character)));
  const first = k.b.select(is("backslash"), backslash!, slash!);
  const second = k.b.select(is("system").or(is("forward_slash")), slash!, backslash!);
  return (bytes) => bytes.eq(first).or(bytes.eq(second));
}

/** The overloads without and with an option for the separator. */
function onPath(emit: (k: Kernel, path: Text, isSeparator: ByteTest) => Text, returns = VARCHAR): ScalarOverload[] {
  return [[VARCHAR], [VARCHAR, VARCHAR]].map((params) =>
    nullAware(params, returns, (k, path: Datum<Text>, ...[option]: Datum<Text>[]) => ({
      value: emit(k, path.value, separatorTest(k, option)),
      valid: path.valid,
    })),
  );
}

/** A separator at the very start is a part of its own. */
function pathParts(k: Kernel, path: Text, isSeparator: ByteTest): Text {
  const { b } = k;
  const [list, from] = [new ListBuilder(k, TEXTS), b.variable(b.i32(0))];
  b.while(
    () => from.get().lt(path.length),
    () => {
      const at = firstByte(path, isSeparator, from.get());
      const length = at.max(1).sub(from.get());
      b.if(length.gt(0), () => list.append(present(b, path.slice(from.get(), length))));
      from.set(at.add(1));
    },
  );
  return list.finish();
}

function topDirectory({ b }: Kernel, path: Text, isSeparator: ByteTest): Text {
  const at = firstByte(path, isSeparator);
  return path.slice(b.i32(0), b.select(at.eq(path.length), 0, at.max(1)));
}

function directoryPath({ b }: Kernel, path: Text, isSeparator: ByteTest): Text {
  const at = lastByte(path, isSeparator);
  return path.slice(b.i32(0), b.select(path.length.eq(1), at.add(1), at.max(0)));
}

function fileName({ b }: Kernel, path: Text, isSeparator: ByteTest, dropsExtension = b.bool(false)): Text {
  const [start, end] = [lastByte(path, isSeparator).add(1), b.variable(path.length)];
  b.if(dropsExtension, () => {
    const point = lastByte(path, oneOf("."));
    end.set(b.select(point.ge(start), point, path.length));
  });
  return path.slice(start, end.get().sub(start));
}

function fileNameOrStem(k: Kernel, path: Datum<Text>, drops: Datum<Value>, ...[option]: Datum<Text>[]): Datum {
  return { value: fileName(k, path.value, separatorTest(k, option), drops.valid.and(drops.value)), valid: path.valid };
}

/** `root` is empty for a relative path. */
function splitRoot(written: string): { root: string; rest: string } {
  const path = written.replaceAll("\\", "/");
  const [start, scheme, host] = /^(?:(file:(?=\/(?!\/))|[a-z][a-z\d+.-]*:\/\/)([^/]*)\/?|\/)?/i.exec(path)!;
  return { root: scheme ? `${scheme.toLowerCase()}${host}/` : start, rest: path.slice(start.length) };
}

function descend(root: string, steps: string[], rest: string): string[] {
  for (const step of rest.split("/")) {
    if (step === ".." && steps.length > 0 && steps.at(-1) !== "..") steps.pop();
    else if (step === ".." ? !root : step !== "" && step !== ".") steps.push(step);
  }
  return steps;
}

/** An absolute path can be joined only to one of its own ancestors. */
const joinPaths = defineHost({
  name: "path_join",
  prepare:
    () =>
    (...paths: string[]) => {
      const { root } = splitRoot(paths[0]!);
      const steps = paths.reduce((before: string[], path) => {
        const next = splitRoot(path);
        if (!next.root) return descend(root, before, next.rest);
        const own = descend(root, [], next.rest);
        if (next.root === root && before.every((step, i) => step === own[i])) return own;
        throw invalidInput(
          `The absolute path ${quoteExcerpt(path)} cannot be joined to ${quoteExcerpt(root + before.join("/"))}.`,
        );
      }, []);
      const endsInSlash = steps.length > 0 && /[/\\]$/.test(paths.at(-1)!);
      return root + steps.join("/") + (endsInSlash ? "/" : "") || ".";
    },
});

export const TEXT_PATHS: readonly ScalarDefinition[] = [
  {
    name: "parse_filename",
    doc: "The last part of a path, and with `true` less its extension. Both slashes separate parts, unless an option is `'forward_slash'` or `'backslash'`.",
    example: { sql: "parse_filename('data/2024/trips.csv', true)", result: "trips" },
    overloads: (args) => [
      ...onPath(fileName),
      ...(args[1]?.type.id === "VARCHAR" ? [] : [nullAware([VARCHAR, BOOLEAN], VARCHAR, fileNameOrStem)]),
      nullAware([VARCHAR, BOOLEAN, VARCHAR], VARCHAR, fileNameOrStem),
    ],
  },
  {
    name: "parse_path",
    doc: "A list of a path's parts.",
    example: { sql: "parse_path('/data/trips.csv')", result: "[/, data, trips.csv]" },
    overloads: () => onPath(pathParts, TEXTS),
  },
  {
    name: "parse_dirname",
    doc: "The first directory of a path.",
    example: { sql: "parse_dirname('data/2024/trips.csv')", result: "data" },
    overloads: () => onPath(topDirectory),
  },
  {
    name: "parse_dirpath",
    doc: "A path less its last part.",
    example: { sql: "parse_dirpath('data/2024/trips.csv')", result: "data/2024" },
    overloads: () => onPath(directoryPath),
  },
  {
    name: "path_join",
    doc: "Joins paths, and resolves `.` and `..`.",
    example: { sql: "path_join('data/2024', '../zones.csv')", result: "data/zones.csv" },
    overloads: (args) => [hosted(joinPaths, [VARCHAR, ...args.slice(1).map(() => VARCHAR)], VARCHAR)],
  },
];
