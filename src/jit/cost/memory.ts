import type { Costs, InstructionCost } from "../../types/api/machine.ts";
import { bytesMoved, WINDOW } from "./classes.ts";
import type { Reach } from "./facts.ts";
import type { Step } from "./flow.ts";
import { LINE_BYTES } from "./kernels.ts";

/** What the code that runs in turn with this one does to the caches. */
export interface Caches {
  /** The bytes that pass through them from one call to the next, this code's own included. */
  readonly streamedBytes: number;
  /** By key, the bytes that earlier code has read for the same rows. An estimate adds its own. */
  readonly recent: Map<string, number>;
}

/** A noted address, with all the loads and stores at it or just after it. */
export interface Access extends InstructionCost {
  readonly reach: Reach;
  /** The cache lines that it touches in a call, and the share of them that no prefetcher foresees. */
  readonly lines: number;
  readonly unforeseen: number;
  /** Its address was loaded from another noted address. */
  readonly isIndirect: boolean;
}

/** A prefetcher follows reads less and less well up to this distance. */
const PREFETCHED_STRIDE = 8 * LINE_BYTES;
/** The instructions whose result points where their first argument does. */
const SAME_PLACE = /^(ptr\.add|select|phi|ptr\.\w+_bits|i32\.wrap_i64)$/;

interface Root {
  readonly root: Step;
  readonly reach: Reach;
  readonly isIndirect: boolean;
  /** How often the address is this one, and not another that a `select` offers. */
  readonly chance: number;
}

function rootOf(address: Step): Root | undefined {
  const { fact, op, args } = address;
  if (fact && "bytes" in fact) return { root: address, reach: fact, isIndirect: false, chance: 1 };
  const choice = op === "select" ? args[2]!.fact : undefined;
  if (choice && "chance" in choice) {
    const chosen = rootOf(args[0]!);
    return chosen && { ...chosen, chance: chosen.chance * choice.chance };
  }
  if (!fact || !("timesLarger" in fact)) return SAME_PLACE.test(op) && args[0] ? rootOf(args[0]) : undefined;
  const holder = rootOf(args[0]!)?.reach;
  if (!holder) return undefined;
  const { bytes, stride = Infinity, key } = holder;
  const scaled = { bytes: bytes * fact.timesLarger, stride: stride * fact.timesLarger };
  const reach = { ...holder, ...scaled, key: key && `${key} at ${String(address.immediate)}` };
  return { root: address, reach, isIndirect: true, chance: 1 };
}

export function bytesRead({ recent }: Caches): number {
  return [...recent.values()].reduce((total, bytes) => total + bytes, 0);
}

/** Gives each load and store at a noted address its access. */
export function findAccesses(steps: readonly Step[], costs: Costs, caches: Caches): Map<Step, Access> {
  const byRoot = new Map<Step, Root & { runs: number; users: Step[] }>();
  for (const step of steps) {
    const found = step.runs > 0 && bytesMoved(step.op) > 0 && rootOf(step.args[0]!);
    if (!found) continue;
    if (!byRoot.has(found.root)) byRoot.set(found.root, { ...found, runs: 0, users: [] });
    const known = byRoot.get(found.root)!;
    known.runs = Math.max(known.runs, step.runs * found.chance);
    known.users.push(step);
  }

  const accesses = new Map<Step, Access>();
  for (const { reach, isIndirect, runs, users } of byRoot.values()) {
    const { bytes, stride = Infinity, repeats = 0, key = "" } = reach;
    const lines = runs * (1 - repeats) * Math.min(1, stride / LINE_BYTES);
    const touched = Math.min(bytes, lines * LINE_BYTES);
    // A line is still in a cache if that holds all that has been read since the line last was.
    const distance = caches.recent.has(key)
      ? bytesRead(caches)
      : bytes * Math.max(1, caches.streamedBytes / Math.max(1, touched));
    if (key) caches.recent.set(key, Math.max(touched, caches.recent.get(key) ?? 0));
    const unforeseen = Math.min(1, Math.max(0, stride - LINE_BYTES) / PREFETCHED_STRIDE);
    const access = { ...randomRead(costs, distance), reach, lines, unforeseen, isIndirect };
    for (const user of users) accesses.set(user, access);
  }
  return accesses;
}

/** The longer of the time that the lines take to come, and of the waits that the processor cannot overlap. */
export function memoryCycles(accesses: ReadonlyMap<Step, Access>, instructions: number, costs: Costs): number {
  const waits = { direct: 0, indirect: 0, atomic: 0 };
  let transfer = 0;
  for (const { lines, unforeseen, latency, throughput, isIndirect } of new Set(accesses.values())) {
    const streamed = Math.min(throughput, costs.streamedByte * LINE_BYTES);
    transfer += lines * (unforeseen * throughput + (1 - unforeseen) * streamed);
    // Misses overlap only within one look ahead of each other, and only if one does not need the other's value.
    const level = isIndirect ? "indirect" : "direct";
    waits[level] = Math.max(waits[level], Math.min(lines * unforeseen, instructions / WINDOW) * latency);
  }
  for (const [{ op, runs }, { lines, unforeseen, latency }] of accesses)
    if (op.includes("atomic")) waits.atomic += runs * costs.instructions.atomic.latency + lines * unforeseen * latency;
  // An atomic instruction orders the accesses around it, so nothing overlaps with it.
  if (waits.atomic > 0) waits.atomic += instructions * costs.instructions.integer.throughput;
  return Math.max(transfer, waits.direct + waits.indirect, waits.atomic);
}

/** Between the sizes that were measured, the cost is taken to grow with the logarithm of the size. */
function randomRead({ randomReads }: Costs, bytes: number): InstructionCost {
  const below = randomReads.findLast((read) => read.bytes <= bytes) ?? randomReads[0]!;
  const above = randomReads.find((read) => read.bytes > bytes) ?? below;
  const share = above === below ? 0 : Math.log(bytes / below.bytes) / Math.log(above.bytes / below.bytes);
  const between = (field: keyof InstructionCost): number => below[field] + share * (above[field] - below[field]);
  return { latency: between("latency"), throughput: between("throughput") };
}
