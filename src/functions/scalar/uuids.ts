import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { Wide } from "../../jit/wide.ts";
import { TIMESTAMPTZ, UINTEGER, UUID } from "../../types/sql-type.ts";
import type { ScalarDefinition } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { strict } from "../overload.ts";
import { fromUnsignedBits, unsignedBits } from "../numeric/unsigned.ts";
import { randomBits } from "./utilities.ts";

/** The first half is `leading`, but for the four bits of the version. */
function randomUuid(k: Kernel, version: number, leading: Value): Exact {
  k.matters.scalar("a UUID");
  const withVariant = randomBits(k)
    .shr(2)
    .or(1n << 63n);
  return fromUnsignedBits(new Wide(withVariant, leading.and(~0xf000n).or(version << 12)));
}

function timedUuid(k: Kernel, now: Exact): Exact {
  return randomUuid(k, 7, now.floorDiv(1000).to("u64").shl(16).or(randomBits(k).shr(48)));
}

function versionOf(uuid: Exact): Exact {
  return Exact.of(unsignedBits(uuid).high.shr(12).and(15), { min: 0n, max: 15n });
}

function timestampOf(k: Kernel, uuid: Exact): Exact {
  k.fail(versionOf(uuid).ne(7), "invalid-input", "Only a UUID of version 7 has a timestamp.");
  return Exact.of(unsignedBits(uuid).high.to("u64").shr(16), { min: 0n, max: 2n ** 48n }).mul(1000);
}

export const UUIDS: readonly ScalarDefinition[] = [
  {
    name: "uuid",
    aliases: ["gen_random_uuid", "uuidv4"],
    doc: "A random UUID, of version 4. It is unique, but not fit to be a secret.",
    example: { sql: "uuid() = uuid()", result: "false" },
    overloads: () => [{ ...strict([], UUID, (k) => randomUuid(k, 4, randomBits(k))), volatile: true }],
  },
  {
    name: "uuidv7",
    doc: "A random UUID that starts with the time of `now()`.",
    example: { sql: "uuid_extract_version(uuidv7())", result: "7" },
    overloads: () => [{ ...strict([], UUID, timedUuid), volatile: true, readsClock: true }],
  },
  {
    name: "uuid_extract_version",
    doc: "The version of a UUID.",
    example: { sql: "uuid_extract_version(uuid())", result: "4" },
    overloads: () => [strict([UUID], UINTEGER, (_, uuid: Exact) => versionOf(uuid))],
  },
  {
    name: "uuid_extract_timestamp",
    doc: "The time in a UUID of version 7.",
    example: {
      sql: "uuid_extract_timestamp('019482e4-1441-7aad-8127-eec99573b0a0')",
      result: "2025-01-20 08:46:13.057+00",
    },
    overloads: () => [strict([UUID], TIMESTAMPTZ, timestampOf)],
  },
];
