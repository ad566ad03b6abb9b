import { type Login, TrinoServer } from "../../io/trino/server.ts";
import { bindConstant } from "../../lang/sql/bind/binder.ts";
import type { AttachStatement, DetachStatement } from "../../lang/sql/statements/parse-attach.ts";
import { invalidInput, invalidQuery, QueryError, toDiagnostic, unsupported } from "../../types/diagnostic.ts";
import type { SqlValue } from "../../types/value.ts";
import type { Attachment } from "../attachment.ts";
import { DATABASE, TEMP } from "../catalog.ts";
import { bindKeyOptions } from "../remote/secrets.ts";
import type { Run } from "../run/run.ts";
import { TrinoCatalog } from "./catalog.ts";

const OPTIONS = ["type", "user", "password", "token", "read_only"];
const DEFAULT_USER = "x128";
const ADDRESS = /^(https?:\/\/[^/@?#\s]+)\/([\w$.-]+)(?:\/([\w$.-]+))?\/?$/i;

/** No message repeats a value: with a quote astray, any may be a key. */
export async function attach(run: Run, statement: AttachStatement): Promise<void> {
  const { onConflict, span } = statement;
  try {
    const attachment = attachmentOf(run, statement);
    const { name } = attachment;
    const isKept = (): boolean => {
      if (!run.catalog.attachment(name) || (run.visits && onConflict === "replace")) return false;
      // A text that is being checked may have been run already.
      if (!run.visits || onConflict === "ignore") return true;
      const message = `A catalog is attached as "${name}" already.`;
      throw new QueryError({ code: "already-exists", message, hint: "ATTACH OR REPLACE replaces it." });
    };
    if (isKept()) return;
    await attachment.list({ visits: run.visits, zone: run.settings.TimeZone });
    await run.writer.change(() => isKept() || setAttachment(run, name, attachment), "reads");
  } catch (error) {
    throw new QueryError(toDiagnostic(error, span));
  }
}

export function detach(run: Run, { name, ifExists }: DetachStatement): Promise<void> {
  return run.writer.change(() => {
    if (run.catalog.attachment(name.text)) setAttachment(run, name.text, undefined);
    else if (!ifExists && run.visits) throw invalidQuery(`No catalog is attached as "${name.text}".`, name.span);
  }, "reads");
}

function setAttachment({ catalog }: Run, name: string, attachment: Attachment | undefined): void {
  const { preferences } = catalog;
  const used = preferences.used?.attachment === catalog.attachment(name) ? undefined : preferences.used;
  const others = preferences.attached.filter((each) => each !== catalog.attachment(name));
  catalog.preferences = { ...preferences, attached: attachment ? [...others, attachment] : others, used };
}

function attachmentOf(run: Run, statement: AttachStatement): Attachment {
  const options = bindKeyOptions(statement.options, run.bindContext);
  if (textOf(options, "type").toLowerCase() !== "trino") throw unsupported("ATTACH of any TYPE but trino");
  if ([...options.keys()].some((name) => !OPTIONS.includes(name)))
    throw invalidInput(`ATTACH has only the options ${OPTIONS.join(", ").toUpperCase()}.`);
  const { value } = bindConstant(statement.address, run.bindContext);
  const [, server = "", catalog, schema] = ADDRESS.exec(typeof value === "string" ? value : "") ?? [];
  if (!URL.canParse(server))
    throw invalidInput(
      "The address must be a server and a catalog, and may have a schema, as in 'https://host:8443/catalog/schema'.",
      "A user and a password go in the options USER and PASSWORD.",
    );
  const name = statement.name?.text ?? catalog!;
  if ([DATABASE, TEMP, "system"].includes(name.toLowerCase()) || run.catalog.find("schema", { text: name, path: [] }))
    throw invalidInput(`The name "${name}" is taken.`, "Give the catalog another with AS.");
  const { origin } = new URL(server);
  const secret = run.session.files.remote.secrets.find(`${origin}/`)?.secret.headers;
  return new TrinoCatalog(run.session.machine.heap, new TrinoServer(origin, loginOf(origin, options, secret)), {
    name,
    catalog: catalog!.toLowerCase(),
    schema: schema?.toLowerCase(),
    isReadOnly: options.has("read_only") && !/^(f|0)/i.test(textOf(options, "read_only")),
  });
}

function textOf(options: ReadonlyMap<string, SqlValue>, name: string): string {
  const value = options.get(name) ?? "";
  if (typeof value === "object") throw invalidInput(`${name.toUpperCase()} must be a string.`);
  return String(value);
}

/** `secret` has the headers of an http secret for the whole server. */
function loginOf(origin: string, options: ReadonlyMap<string, SqlValue>, secret?: Login["headers"]): Login {
  const [user = "", password = "", token = ""] = ["user", "password", "token"].map((name) => textOf(options, name));
  if (!/^[ -9;-~]*$/.test(user) || !/^[!-~]*$/.test(token))
    throw invalidInput("USER and TOKEN must be plain characters, and USER cannot have a colon.");
  if (options.has("password") && (!user || !password || token))
    throw invalidInput("A PASSWORD cannot be empty, needs a USER, and cannot go with a TOKEN.");
  if (options.has("token") && !token) throw invalidInput("A TOKEN cannot be empty.");
  const basic = password && btoa(String.fromCharCode(...new TextEncoder().encode(`${user}:${password}`)));
  const own = basic ? `Basic ${basic}` : token && `Bearer ${token}`;
  const isSecure = origin.startsWith("https:");
  if (own && !isSecure) throw invalidInput("A password or a token is sent only over HTTPS, and this address is not.");
  const authorization = own || (isSecure && secret?.authorization) || "";
  // A token says whose it is.
  const who = user || (authorization ? "" : DEFAULT_USER);
  return {
    headers: { ...(who && { "x-trino-user": who }), ...(authorization && { authorization }) },
    keys: [authorization.split(" ").at(-1)!, password].filter(Boolean),
  };
}
