import { ColumnCache } from "../../storage/column-cache.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import type { Relation } from "../../storage/scan/relation.ts";
import { unsupported } from "../../types/diagnostic.ts";
import type { FileFormat, FileReader, OpenRequest } from "../format.ts";
import { flagOption, invalidOption } from "../options.ts";
import { readFooter } from "./footer/footer.ts";
import { ParquetRelation, type SharedFileState } from "./scan/relation.ts";
import { ROW_NUMBER } from "./scan/scanned.ts";

const MAX_OPEN_FILES = 32768;
/** As they lie in the files. A larger footer is kept too, but alone. */
const MAX_KEPT_FOOTER_BYTES = 16 * 1024 * 1024;
/** The last four are hints that change no answer. */
const OPTIONS = [
  "binary_as_string",
  ROW_NUMBER,
  "can_have_nan",
  "compression",
  "explicit_cardinality",
  "parquet_version",
];

export const PARQUET: FileFormat = {
  extensions: ["parquet"],
  functions: ["read_parquet", "parquet_scan"],
  doc: "The rows of Parquet files.",
  createReader: (heap) => new ParquetFiles(heap),
};

/** The Parquet files that queries have read lately, with their footers and cached columns. It lives on the engine's thread. */
export class ParquetFiles implements FileReader {
  private readonly fileState: SharedFileState;
  /** The least recently opened first. */
  private readonly relations = new Map<string, ParquetRelation>();
  private footerBytes = 0;

  constructor(heap: Heap) {
    this.fileState = { heap, cache: new ColumnCache(heap), distrusted: new Map() };
  }

  /** Reads the footer only if the file may have changed. */
  async open({ file, called, options }: OpenRequest): Promise<Relation> {
    for (const option of options.keys())
      if (!OPTIONS.includes(option)) throw unsupported(`The option ${option} of ${called}`);
    const binaryAsString = flagOption(options, "binary_as_string") ?? false;
    const rowNumbers = flagOption(options, ROW_NUMBER) ?? false;
    const { name } = file;
    const known = (): ParquetRelation | undefined => {
      const relation = this.relations.get(name);
      if (!relation) return undefined;
      const isAlike = relation.options.binaryAsString === binaryAsString && relation.options.rowNumbers === rowNumbers;
      return isAlike && relation.file.identity === file.identity ? relation : undefined;
    };
    let relation = known();
    if (!relation) {
      this.forget(name);
      const footer = await readFooter(file, binaryAsString);
      if (rowNumbers && footer.columns.some((column) => column.name.toLowerCase() === ROW_NUMBER))
        throw invalidOption(`"${name}" has a column named ${ROW_NUMBER} already.`);
      // Another query may have opened it meanwhile.
      relation = known() ?? new ParquetRelation(this.fileState, file, footer, { binaryAsString, rowNumbers });
    }
    if (!known()) {
      this.forget(name);
      this.footerBytes += relation.footer.bytes;
    }
    this.relations.delete(name);
    this.relations.set(name, relation);
    for (const oldest of this.relations.keys()) {
      if (oldest === name || (this.relations.size <= MAX_OPEN_FILES && this.footerBytes <= MAX_KEPT_FOOTER_BYTES))
        break;
      this.forget(oldest);
    }
    return relation;
  }

  /** Running scans keep what they read until they close. */
  forget(name: string): void {
    const relation = this.relations.get(name);
    if (!relation) return;
    this.fileState.cache.drop(relation);
    this.footerBytes -= relation.footer.bytes;
    this.relations.delete(name);
  }
}
