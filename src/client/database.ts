import type { FunctionRegistry } from "../lang/dsl/registry.ts";
import type { Request } from "../types/api/request.ts";
import { invalidInput } from "../types/diagnostic.ts";
import type { Database, OpenOptions, QueryOptions } from "./api.ts";
import { Connection } from "./connection.ts";
import { EngineSetup } from "./engine-setup.ts";
import { fileMethods } from "./files.ts";
import { queryMethods, requestOf } from "./queries.ts";

/** Opens a database in memory, apart from any other, or else the one that is saved in `workspace`. */
export async function open(options: OpenOptions = {}): Promise<Database> {
  const { registry, workspace, onCrash } = options;
  if (workspace !== undefined && (typeof workspace !== "string" || workspace === ""))
    throw invalidInput("A workspace must be given as the name of a folder.");
  const setup = new EngineSetup(options);
  const connection = new Connection(setup, onCrash);

  async function registerFunctions(functions: FunctionRegistry): Promise<void> {
    if (typeof functions?.record !== "function") throw invalidInput("Functions must be given as a FunctionRegistry.");
    const intrinsics = functions.record();
    await connection.ask((engine) => engine.registerFunctions(intrinsics));
    setup.functions.push(intrinsics);
  }

  try {
    await connection.call(async () => {});
    if (registry !== undefined) await registerFunctions(registry);
  } catch (error) {
    await connection.close();
    throw error;
  }
  return {
    ...fileMethods(connection, setup),
    ...queryMethods(connection, setup),
    ...editingMethods(connection),
    registerFunctions,
    status: () => connection.call((engine) => engine.status()),
    machine: () => connection.call((engine) => engine.machine()),
    close: () => connection.close(),
  };
}

function editingMethods(
  connection: Connection,
): Pick<Database, "analyse" | "complete" | "help" | "callHelp" | "reference" | "catalog"> {
  const about = (text: string, options?: QueryOptions): Request => requestOf(connection, text, options);
  return {
    analyse: (text, options) => connection.call(({ editing }) => editing.analyse(about(text, options))),
    complete: (text, offset, options) => connection.ask(({ editing }) => editing.suggest(about(text, options), offset)),
    help: (text, offset, options) => connection.ask(({ editing }) => editing.help(about(text, options), offset)),
    callHelp: (text, offset, options) =>
      connection.ask(({ editing }) => editing.callHelp(about(text, options), offset)),
    reference: (language) => connection.ask(({ editing }) => editing.reference(language)),
    catalog: () => connection.call(({ editing }) => editing.catalog()),
  };
}
