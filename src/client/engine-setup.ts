import type { Remote } from "comlink";
import type { ByteSource } from "../io/source.ts";
import type { RecordedIntrinsic } from "../lang/dsl/tape.ts";
import type { Engine } from "../session/engine.ts";
import type { FileInput } from "../session/services/files.ts";
import type { RequestId } from "../session/services/queries.ts";
import type { Request } from "../types/api/request.ts";
import { unwrap } from "../types/diagnostic.ts";
import type { OpenOptions } from "./api.ts";

/** All that the caller has given a database, which an engine that replaces a crashed one is given too. */
export class EngineSetup {
  readonly files = new Map<string, ByteSource>();
  readonly folders = new Map<string, Map<string, FileInput>>();
  readonly functions: (readonly RecordedIntrinsic[])[] = [];
  readonly prepared = new Map<RequestId, Request>();
  private readonly options: OpenOptions;

  constructor(options: OpenOptions) {
    this.options = { ...options };
  }

  async apply(engine: Remote<Engine>): Promise<void> {
    const { threads, memoryLimit, workspace } = this.options;
    unwrap(await engine.start({ threads, memory_limit: memoryLimit }, [...this.files.values()]));
    for (const [name, files] of this.folders) unwrap(await engine.files.registerFolder(name, files));
    for (const intrinsics of this.functions) unwrap(await engine.registerFunctions(intrinsics));
    for (const [id, request] of this.prepared) unwrap(await engine.queries.prepare(id, request));
    if (workspace !== undefined) unwrap(await engine.openWorkspace(workspace));
  }
}
