import { cancelled } from "../types/diagnostic.ts";
import type { Folder } from "./folder.ts";
import { privateFolder } from "./opfs.ts";
import { sourceOf } from "./source.ts";
import { createStopFlag, isStopped, untilStopped } from "./stop-flag.ts";

function unlessMissing(error: unknown): undefined {
  if ((error as Error).name !== "NotFoundError") throw error;
  return undefined;
}

export async function opfsFolder(folderName: string): Promise<Folder> {
  if (!isSecureContext) throw new Error("a page can keep files only if it is served by HTTPS or from localhost");
  let folder = await privateFolder(folderName);

  return {
    async list() {
      const names: string[] = [];
      for await (const name of folder.keys()) names.push(name);
      return names;
    },
    async open(name) {
      const file = await folder
        .getFileHandle(name)
        .then((handle) => handle.getFile())
        .catch(unlessMissing);
      return file && sourceOf(file, name);
    },
    // The stream fills a file of its own, which takes the name when it is closed.
    async write(name, bytes) {
      const stream = await (await folder.getFileHandle(name, { create: true })).createWritable();
      let size = 0;
      try {
        for await (const chunk of bytes) {
          size += chunk.length;
          await stream.write((chunk.buffer instanceof ArrayBuffer ? chunk : chunk.slice()) as Uint8Array<ArrayBuffer>);
        }
      } catch (error) {
        await stream.abort();
        throw error;
      }
      await stream.close();
      return size;
    },
    remove: (name) => folder.removeEntry(name).catch(unlessMissing),
    async lock(stop = createStopFlag()) {
      folder = await privateFolder(folderName);
      return untilStopped(
        stop,
        (signal) =>
          new Promise<() => void>((granted, reject) => {
            const hold = (lock: Lock | null): Promise<void> =>
              lock ? new Promise((unlock) => granted(unlock)) : Promise.reject(cancelled());
            const options = isStopped(stop) ? { ifAvailable: true } : { signal };
            navigator.locks.request(`x128 folder ${folderName}`, options, hold).catch(reject);
          }),
      );
    },
  };
}
