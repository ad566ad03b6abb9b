import { Exact } from "../../jit/exact.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import { ListBuilder } from "../../storage/staged/nested.ts";
import { listType } from "../../types/nested-type.ts";
import { type EnumType, UINTEGER, USMALLINT, UTINYINT, VARCHAR } from "../../types/sql-type.ts";
import type { ScalarDefinition, ScalarOverload } from "../definition.ts";
import { labelOf } from "../casts/enums.ts";
import type { Kernel } from "../kernel.ts";
import { nullAware, strict } from "../overload.ts";

const LABELS = listType(VARCHAR);

function onEnum(overload: (type: EnumType) => ScalarOverload): ScalarDefinition["overloads"] {
  return (args) => {
    const type = args.map((arg) => arg.type).find((each) => each.id === "ENUM");
    return type ? [overload(type)] : [];
  };
}

function label(at: number): ScalarDefinition["overloads"] {
  return onEnum((type) =>
    nullAware([type], VARCHAR, (k) => ({
      value: k.text(type.labels.at(at) ?? ""),
      valid: k.b.bool(type.labels.length > 0),
    })),
  );
}

/** A bound that is missing or NULL is that end of the type. */
function labelsBetween(k: Kernel, type: EnumType, first?: Datum, last?: Datum): Datum {
  const bound = (given: Datum | undefined, end: number): Exact =>
    given ? Exact.select(given.valid, given.value as Exact, end) : Exact.constant(k.b, end);
  const list = new ListBuilder(k, LABELS);
  k.b.for(
    bound(first, 0).to("i32"),
    bound(last, type.labels.length - 1)
      .add(1)
      .to("i32"),
    (position) => list.append(present(k.b, labelOf(k, Exact.of(position), type))),
  );
  return present(k.b, list.finish());
}

export const ENUMS: readonly ScalarDefinition[] = [
  {
    name: "enum_code",
    signatures: ["(ENUM) → UTINYINT"],
    doc: "The position of an ENUM's value among its labels, from 0.",
    example: { sql: "enum_code('b'::ENUM('a', 'b'))", result: "1" },
    overloads: onEnum((type) => {
      const { length } = type.labels;
      return strict(
        [type],
        length < 2 ** 8 ? UTINYINT : length < 2 ** 16 ? USMALLINT : UINTEGER,
        (_, position) => position,
      );
    }),
  },
  {
    name: "enum_first",
    signatures: ["(ENUM) → VARCHAR"],
    doc: "The first label of a value's ENUM type.",
    example: { sql: "enum_first(NULL::ENUM('a', 'b'))", result: "a" },
    overloads: label(0),
  },
  {
    name: "enum_last",
    signatures: ["(ENUM) → VARCHAR"],
    doc: "The last label of a value's ENUM type.",
    example: { sql: "enum_last(NULL::ENUM('a', 'b'))", result: "b" },
    overloads: label(-1),
  },
  {
    name: "enum_range",
    signatures: ["(ENUM) → VARCHAR[]"],
    doc: "All labels of a value's ENUM type.",
    example: { sql: "enum_range(NULL::ENUM('a', 'b'))", result: "[a, b]" },
    overloads: onEnum((type) => nullAware([type], LABELS, (k) => labelsBetween(k, type))),
  },
  {
    name: "enum_range_boundary",
    signatures: ["(ENUM, ENUM) → VARCHAR[]"],
    doc: "The labels from one value of an ENUM to another. NULL stands for that end of the type.",
    example: { sql: "enum_range_boundary('b'::ENUM('a', 'b', 'c'), NULL)", result: "[b, c]" },
    overloads: onEnum((type) =>
      nullAware([type, type], LABELS, (k, first, last) => labelsBetween(k, type, first, last)),
    ),
  },
];
