import type { Folder } from "../../io/folder.ts";
import { type Catalog, type Entry, MAIN, newOid, TEMP } from "../catalog.ts";
import type { Run } from "../run/run.ts";
import type { Manifest, SavedObject } from "./manifest.ts";
import { entryOf, savedDefinition, savedTable } from "./objects.ts";
import { type Piece, recordPieces } from "./pieces.ts";
import { writeRows } from "./table-files.ts";

/** An entry, and how the manifest has it. */
interface SavedEntry {
  readonly entry: Entry;
  readonly object: SavedObject;
  readonly json: string;
}

/** A catalog whose rows are all in files, and which a manifest has yet to name. */
interface Draft extends Pick<Manifest, "objects" | "counters"> {
  readonly isChange: boolean;
  /** To be called once the manifest does. */
  accept(): void;
}

function isSaved({ kind, schema, comment }: Entry): boolean {
  return schema !== TEMP && (kind !== "schema" || schema !== MAIN || comment !== undefined);
}

/** The committed entries of a session that are in the workspace. */
export class SavedCatalog {
  private pairs: readonly SavedEntry[] = [];
  /** The latest list that the pairs are known to be. */
  private objects: Manifest["objects"] | undefined;

  isBehind({ objects }: Manifest): boolean {
    if (objects === this.objects) return false;
    const { pairs } = this;
    if (objects.length !== pairs.length || pairs.some(({ json }, i) => json !== JSON.stringify(objects[i])))
      return true;
    this.objects = objects;
    return false;
  }

  isCurrent({ oid }: Entry, { objects }: Manifest): boolean {
    const pair = this.pairs.find(({ entry }) => entry.oid === oid);
    return objects.some((object) => object.id === pair?.object.id && JSON.stringify(object) === pair.json);
  }

  /** Makes a catalog have the manifest's objects. The tables that are unchanged stay loaded. */
  adopt({ objects }: Manifest, catalog: Catalog): void {
    const old = new Map(this.pairs.map((pair) => [pair.json, pair]));
    const added: Entry[] = [];
    this.pairs = objects.map((object) => {
      const json = JSON.stringify(object);
      const same = old.get(json);
      if (old.delete(json)) return same!;
      added.push(entryOf(object, newOid()));
      return { entry: added.at(-1)!, object, json };
    });
    for (const { entry } of old.values()) {
      if (entry.kind === "schema" && entry.name === MAIN) catalog.put({ ...entry, comment: undefined });
      else catalog.remove(entry);
    }
    for (const entry of added) catalog.put(entry);
  }

  adoptCounters({ counters }: Manifest): void {
    for (const [id, taken] of countersOf(this.pairs)) {
      const saved = BigInt(counters[id] ?? 0);
      if (Atomics.load(taken, 0) < saved) Atomics.store(taken, 0, saved);
    }
  }

  /** Those that are ahead of the manifest's, if any is. */
  countersAheadOf({ counters }: Manifest): Manifest["counters"] | undefined {
    const past = Object.entries(countsOf(this.pairs)).filter(
      ([id, count]) => BigInt(count) > BigInt(counters[id] ?? 0),
    );
    return past.length > 0 ? Object.fromEntries(past) : undefined;
  }

  async draft(run: Run, folder: Folder, catalog: Catalog): Promise<Draft> {
    const old = new Map(this.pairs.map((pair) => [pair.entry.oid, pair]));
    const existing = new Set(
      this.pairs.flatMap(({ object }) => (object.kind === "table" ? object.files.map(({ file }) => file) : [])),
    );
    const entries = catalog.all("schema", "type", "sequence", "table", "index", "macro", "table macro", "view");
    const order = new Map([...old.keys()].map((oid, position) => [oid, position]));
    const placeOf = ({ oid }: Entry): number => order.get(oid) ?? order.size + oid;
    const pairs: SavedEntry[] = [];
    const written = new Map<Entry & { kind: "table" }, Piece[]>();
    for (const entry of entries.filter(isSaved).sort((x, y) => placeOf(x) - placeOf(y))) {
      const before = old.get(entry.oid);
      if (before?.entry === entry) {
        pairs.push(before);
        continue;
      }
      const id = before?.object.id ?? crypto.randomUUID();
      if (entry.kind === "table") written.set(entry, await writeRows(run, folder, entry.relation, existing));
      const known = entry.kind === "table" ? savedTable(id, entry, written.get(entry)!) : savedDefinition(id, entry);
      const object = { ...before?.object, ...known };
      pairs.push({ entry, object, json: JSON.stringify(object) });
    }
    return {
      objects: pairs.map(({ object }) => object),
      counters: countsOf(pairs),
      isChange: pairs.length !== old.size || pairs.some(({ json }, i) => json !== this.pairs[i]!.json),
      accept: () => {
        [this.pairs, this.objects] = [pairs, undefined];
        for (const [{ relation }, pieces] of written) recordPieces(relation, pieces);
      },
    };
  }
}

function countersOf(pairs: readonly SavedEntry[]): [string, BigInt64Array][] {
  return pairs.flatMap(({ entry, object }) => (entry.kind === "sequence" ? [[object.id, entry.sequence.taken]] : []));
}

function countsOf(pairs: readonly SavedEntry[]): Manifest["counters"] {
  return Object.fromEntries(countersOf(pairs).map(([id, taken]) => [id, `${Atomics.load(taken, 0)}`]));
}
