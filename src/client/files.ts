import { Table } from "apache-arrow";
import type { FileInput } from "../session/services/files.ts";
import { invalidInput } from "../types/diagnostic.ts";
import type { Database } from "./api.ts";
import { type Connection } from "./connection.ts";
import type { EngineSetup } from "./engine-setup.ts";

function inputOf(source: Blob | Uint8Array | URL): FileInput {
  return source instanceof URL ? { href: source.href } : source;
}

export function fileMethods(
  connection: Connection,
  setup: EngineSetup,
): Pick<Database, "registerFile" | "unregisterFile" | "registerFolder" | "unregisterFolder" | "fileBlob"> {
  return {
    async registerFile(name, given) {
      const source = given instanceof Table ? (await import("./table-bytes.ts")).tableToIPC(given) : given;
      if (typeof name !== "string") throw invalidInput("A file's name must be a string.");
      if (!(source instanceof Blob || source instanceof Uint8Array || source instanceof URL)) {
        throw invalidInput("A file must be given as a File, Blob, Uint8Array, URL or Arrow Table.");
      }
      const input = inputOf(source);
      setup.files.set(name, await connection.ask((engine) => engine.files.register(name, input)));
    },
    async unregisterFile(name) {
      await connection.ask((engine) => engine.files.unregister(name));
      setup.files.delete(name);
      for (const files of setup.folders.values()) files.delete(name);
    },
    async registerFolder(name, files) {
      if (typeof name !== "string" || !/^[^/]+$/.test(name))
        throw invalidInput("A folder's name must be a string with no /.");
      const isInside = ([path, file]: [unknown, unknown]): boolean =>
        typeof path === "string" && path.startsWith(`${name}/`) && (file instanceof Blob || file instanceof URL);
      if (!(files instanceof Map && [...files].every(isInside)))
        throw invalidInput(
          `A folder's files must be a Map of Files, Blobs or URLs, by paths that start with "${name}/".`,
        );
      const inputs = new Map([...files].map(([path, file]) => [path, inputOf(file)]));
      setup.folders.set(name, inputs);
      return connection.ask((engine) => engine.files.registerFolder(name, inputs));
    },
    unregisterFolder(name) {
      setup.folders.delete(name);
      return connection.ask((engine) => engine.files.unregisterFolder(name));
    },
    fileBlob: (name) => connection.ask((engine) => engine.files.blob(name)),
  };
}
