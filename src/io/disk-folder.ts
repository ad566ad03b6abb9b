import { cancelled } from "../types/diagnostic.ts";
import type { Folder } from "./folder.ts";
import { fs, path } from "./node.ts";
import { sourceOf } from "./source.ts";
import { isStopped } from "./stop-flag.ts";

const LOCK_NAME = /^(\d+)-[\da-f-]{36}\.lock$/;
const MAX_PAUSE_MS = 20;

export function diskFolder(given: string): Folder {
  const root = path.resolve(given);
  fs.mkdirSync(root, { recursive: true });
  const remove = (name: string): void => fs.rmSync(path.join(root, name), { force: true });

  /** A lock's file names its process and holds its own descriptor, which closes when the thread that opened it ends. */
  function isHeld(name: string, pid: number): boolean {
    try {
      if (pid !== process.pid) return process.kill(pid, 0);
      const descriptor = fs.readFileSync(path.join(root, name), "utf8");
      return descriptor === "" || fs.fstatSync(Number(descriptor)).ino === fs.statSync(path.join(root, name)).ino;
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === "EPERM";
    }
  }

  /** Each contender makes a file and then looks for others', so of two at once at least one backs off. */
  function tryLock(): (() => void) | undefined {
    const own = `${process.pid}-${crypto.randomUUID()}.lock`;
    const descriptor = fs.openSync(path.join(root, own), "wx");
    const unlock = (): void => {
      remove(own);
      fs.closeSync(descriptor);
    };
    let isAlone = false;
    try {
      fs.writeSync(descriptor, String(descriptor));
      for (const name of fs.readdirSync(root)) {
        const pid = LOCK_NAME.exec(name)?.[1];
        if (pid === undefined || name === own) continue;
        if (isHeld(name, Number(pid))) return undefined;
        remove(name);
      }
      isAlone = true;
      return unlock;
    } finally {
      if (!isAlone) unlock();
    }
  }

  /** Makes a rename outlast a power cut. Windows cannot open a folder. */
  function flushFolder(): void {
    if (process.platform === "win32") return;
    const descriptor = fs.openSync(root, "r");
    try {
      fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
  }

  return {
    list: async () => fs.readdirSync(root),
    open: async (name) => (fs.existsSync(path.join(root, name)) ? sourceOf(path.join(root, name), name) : undefined),
    async write(name, bytes) {
      const temporary = `${name}.tmp`;
      const descriptor = fs.openSync(path.join(root, temporary), "w");
      try {
        for await (const chunk of bytes) fs.writeFileSync(descriptor, chunk);
        fs.fsyncSync(descriptor);
        const { size } = fs.fstatSync(descriptor);
        fs.renameSync(path.join(root, temporary), path.join(root, name));
        flushFolder();
        return size;
      } finally {
        fs.closeSync(descriptor);
        remove(temporary);
      }
    },
    remove: async (name) => remove(name),
    async lock(stop) {
      for (;;) {
        const unlock = tryLock();
        if (unlock) return unlock;
        if (stop && isStopped(stop)) throw cancelled();
        await new Promise((wake) => setTimeout(wake, Math.random() * MAX_PAUSE_MS));
      }
    },
  };
}
