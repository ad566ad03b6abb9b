import type { FilesState, MissingFile } from "../store/files/files.ts";
import { fromHandle, type Picked } from "../store/files/picked.ts";
import type { Workbench } from "../store/workbench.ts";

/** Of all that a page can store, only IndexedDB holds a file's handle. */
const DATABASE = "x128";
const TABLE = "files";

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.addEventListener("success", () => resolve(request.result));
    request.addEventListener("error", () => reject(request.error));
  });
}

/** By name. The files that the host offers come back by themselves. */
export function filesToKeep({ added, missing }: FilesState): Map<string, MissingFile> {
  const own = added.filter(
    (each) => !((each.kind === "file" ? each.source : each.files.values().next().value) instanceof URL),
  );
  return new Map([...own, ...missing].map(({ kind, name, handle }) => [name, { kind, name, handle }]));
}

/** Brings back the files of earlier visits, and notes each change by itself, so that windows keep each other's. */
export async function keepFiles(workbench: Workbench): Promise<void> {
  const opening = indexedDB.open(DATABASE, 1);
  opening.addEventListener("upgradeneeded", () => opening.result.createObjectStore(TABLE, { keyPath: "name" }));
  const database = await resultOf(opening);
  const earlier: MissingFile[] = await resultOf(database.transaction(TABLE).objectStore(TABLE).getAll());

  const { store } = workbench.files;
  let kept = new Map<string, MissingFile>();
  const note = (state: FilesState): void => {
    const [before, now] = [kept, (kept = filesToKeep(state))];
    const transaction = database.transaction(TABLE, "readwrite");
    const table = transaction.objectStore(TABLE);
    for (const name of before.keys()) if (!now.has(name)) table.delete(name);
    for (const [name, file] of now) if (!before.has(name) || before.get(name)!.handle !== file.handle) table.put(file);
    transaction.commit();
  };
  note(store.getState());
  store.subscribe(note);
  await findAgain(workbench, earlier);
}

/** Adds the files that the page may still read, and lists the others. One that COPY has written over is there already. */
async function findAgain({ files, ready }: Workbench, earlier: readonly MissingFile[]): Promise<void> {
  if (earlier.length === 0) return;
  const present = new Set((await (await ready).catalog()).flatMap(({ kind, name }) => (kind === "file" ? name : [])));
  const found: Picked[] = [];
  const missing: MissingFile[] = [];
  const look = async (entry: MissingFile): Promise<void> => {
    try {
      if ((await entry.handle?.queryPermission?.()) === "granted") found.push(await fromHandle(entry.handle!));
      else missing.push(entry);
    } catch (error) {
      missing.push({ kind: entry.kind, name: entry.name, cause: (error as Error).message });
    }
  };
  await Promise.all(earlier.filter(({ name }) => !present.has(name)).map(look));
  const listed = new Set(filesToKeep(files.store.getState()).keys());
  files.listMissing(missing.filter(({ name }) => !listed.has(name)));
  await files.restore(found.filter(({ name }) => !listed.has(name)));
}
