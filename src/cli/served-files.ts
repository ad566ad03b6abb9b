import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { open } from "../client/index.ts";
import { isStrayFile } from "../types/file-names.ts";
import { printable } from "./terminal.ts";

export interface ServedFile {
  /** What SQL calls it. */
  readonly name: string;
  readonly path: string;
  /** The name of the folder that it came with, with which its own starts. */
  readonly folder?: string;
}

/** The files that these paths, folders and patterns name now. Nothing that appears later is served. */
export async function servedFiles(given: readonly string[]): Promise<ServedFile[]> {
  const paths: string[] = [];
  for (const each of given) paths.push(...(statSync(each, { throwIfNoEntry: false }) ? [each] : await matching(each)));
  const unique = [...new Set(paths.map((path) => resolve(path)))];
  const names = namesOf(unique);
  return unique.flatMap((path, index) => {
    const [name, stats] = [names[index]!, statSync(path)];
    if (stats.isFile()) return { name, path };
    if (!stats.isDirectory()) throw new Error(`"${path}" is neither a file nor a folder.`);
    // To the page, a folder's name is the first part of a path.
    const folder = name.replaceAll("/", "-");
    const files = filesIn(realpathSync(path));
    if (files.length === 0) throw new Error(`The folder "${path}" has no files.`);
    return files.map((inner) => ({ name: `${folder}/${inner}`, path: join(path, inner), folder }));
  });
}

/** By the engine, so that a pattern that the shell has left alone means what it does in a query. */
async function matching(pattern: string): Promise<string[]> {
  if (!/[*?[]/.test(pattern)) throw new Error(`There is no file named "${pattern}".`);
  const db = await open({ threads: 1 });
  const params = [pattern.replaceAll(sep, "/")];
  const { rows } = await db.queryText("FROM glob(?)", { params }).finally(() => db.close());
  // As in a shell, a wildcard does not stand for what is hidden.
  const spelt = new Set(params[0]!.split("/"));
  const isHidden = (path: string): boolean => path.split("/").some((part) => part.startsWith(".") && !spelt.has(part));
  const found = rows.map(([path]) => path!).filter((path) => !isHidden(path));
  if (found.length === 0) throw new Error(`No file matches "${pattern}".`);
  return found;
}

/** Each goes by its base name, as a dropped file does. If two share one, all go by their paths from the folder above them. */
function namesOf(paths: readonly string[]): string[] {
  const names = paths.map((path) => basename(path));
  if (new Set(names).size === names.length) return names;
  let common = dirname(paths[0]!);
  while (common !== dirname(common) && !paths.every((path) => isWithin(common, dirname(path))))
    common = dirname(common);
  return paths.map((path) => relative(common, path).replaceAll(sep, "/"));
}

function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** Paths from `root`, at any depth. A link counts only if it leads to a file within. */
function filesIn(root: string, prefix = ""): string[] {
  return readdirSync(join(root, prefix), { withFileTypes: true }).flatMap((entry) => {
    const [inner, path] = [prefix + entry.name, join(root, prefix, entry.name)];
    if (isStrayFile(entry.name)) return [];
    if (entry.isDirectory()) return filesIn(root, `${inner}/`);
    if (entry.isFile() || (statSync(path, { throwIfNoEntry: false })?.isFile() && isWithin(root, realpathSync(path))))
      return inner;
    console.error(printable(`Left out "${path}", which is not a file within the folder.`));
    return [];
  });
}
