import { bytesOfValue, utf8 } from "../../storage/values.ts";
import { compareByteArrays } from "../../types/value.ts";
import { invalidFile } from "../binary/errors.ts";
import { append } from "../../types/collections.ts";
import type { Entry } from "./manifests.ts";
import { Reserved } from "./schema.ts";
import type { Table } from "./table.ts";

const EVERY_PARTITION = "";

/** Equality delete files that have the same key fields and apply to the same partitions. */
export interface EqualityGroup {
  readonly ids: readonly number[];
  readonly files: Entry[];
  highestSequence: bigint;
}

/** What deletes rows of one data file. */
export interface FileDeletes {
  /** Position delete files, or one deletion vector. */
  readonly positions: readonly Entry[];
  /** Only the files of a group that are later than the data file apply. */
  readonly groups: readonly EqualityGroup[];
}

/** Matches a snapshot's delete files to its data files, by the specification's rules for planning a scan. */
export class DeleteIndex {
  private readonly table: Table;
  private readonly byPath = new Map<string, Entry[]>();
  private readonly byPartition = new Map<string, { entry: Entry; lower: unknown; upper: unknown }[]>();
  private readonly groups = new Map<string, EqualityGroup[]>();

  constructor(deletes: readonly Entry[], table: Table) {
    this.table = table;
    for (const entry of deletes) {
      if (entry.content === "positions") this.addPositions(entry);
      else {
        const isGlobal = table.specOf(entry).every(({ transform }) => transform === "void");
        this.addEquality(entry, isGlobal ? EVERY_PARTITION : table.partitionKey(entry));
      }
    }
  }

  deletesOf(data: Entry): FileDeletes {
    const { path, sequence } = data;
    const partition = this.byPartition.size + this.groups.size > 0 ? this.table.partitionKey(data) : EVERY_PARTITION;
    const bytes = bytesOfValue(path);
    const isBeyond = (bound: unknown, sign: number): boolean =>
      bound instanceof Uint8Array && sign * compareByteArrays(bytes.subarray(0, bound.length), bound) > 0;
    const shared = (this.byPartition.get(partition) ?? [])
      .filter(({ lower, upper }) => !isBeyond(lower, -1) && !isBeyond(upper, 1))
      .map(({ entry }) => entry);
    // A commit may delete rows that it adds by their positions, but not by their keys.
    const positions = [...(this.byPath.get(path) ?? []), ...shared].filter((each) => each.sequence >= sequence);
    const vectors = positions.filter(({ blob }) => blob);
    if (vectors.length > 1) throw invalidFile(path, "has more than one deletion vector, so its table is damaged");
    const groups = [EVERY_PARTITION, partition].flatMap((key) => this.groups.get(key) ?? []);
    return {
      // A vector has all the earlier position deletes in it.
      positions: vectors.length > 0 ? vectors : positions,
      groups: groups.filter(({ highestSequence }) => highestSequence > sequence),
    };
  }

  private addPositions(entry: Entry): void {
    const [lower, upper] = [entry.metrics.lower?.(Reserved.deletedFile), entry.metrics.upper?.(Reserved.deletedFile)];
    const hasOnePath = lower instanceof Uint8Array && upper instanceof Uint8Array && !compareByteArrays(lower, upper);
    const path = entry.referenced ?? (hasOnePath ? utf8.decode(lower) : undefined);
    if (path !== undefined) append(this.byPath, path, entry);
    else append(this.byPartition, this.table.partitionKey(entry), { entry, lower, upper });
  }

  private addEquality(entry: Entry, partition: string): void {
    const ids = entry.equalityIds.toSorted((x, y) => x - y);
    let group = this.groups.get(partition)?.find((each) => each.ids.join() === ids.join());
    if (!group) append(this.groups, partition, (group = { ids, files: [], highestSequence: 0n }));
    group.files.push(entry);
    if (entry.sequence > group.highestSequence) group.highestSequence = entry.sequence;
  }
}
