import { isInScope } from "../../io/remote/protocol.ts";
import { bindConstant } from "../../lang/sql/bind/binder.ts";
import type { BindContext } from "../../lang/sql/context.ts";
import type { CreateSecret, DropSecret, KeyOption } from "../../lang/sql/statements/parse-secret.ts";
import { invalidQuery, QueryError, toDiagnostic } from "../../types/diagnostic.ts";
import type { SqlValue } from "../../types/value.ts";
import type { SystemFunction } from "../system/functions.ts";
import { BUCKET_SCHEMES, type Secret, secretOf } from "./secret.ts";

/** A database's keys. They are no part of its catalog, so that nothing saves them, and they end with it. */
export class Secrets {
  /** By name in lower case. */
  private readonly secrets = new Map<string, Secret>();

  apply(statement: CreateSecret | DropSecret, context: BindContext): void {
    const { span } = statement;
    if (statement.kind === "drop-secret") {
      if (this.secrets.delete(statement.name.toLowerCase()) || statement.ifExists) return;
      throw invalidQuery(`There is no secret named "${statement.name}".`, span);
    }
    const secret = bindSecret(statement, context);
    const key = secret.name.toLowerCase();
    if (!this.secrets.has(key) || statement.onConflict === "replace") this.secrets.set(key, secret);
    else if (statement.onConflict === "error") {
      const message = `There is a secret named "${secret.name}" already.`;
      throw new QueryError({ code: "already-exists", message, span, hint: "CREATE OR REPLACE SECRET replaces it." });
    }
  }

  /** By name. */
  all(): Secret[] {
    return [...this.secrets].sort(([x], [y]) => (x < y ? -1 : 1)).map(([, secret]) => secret);
  }

  /** The one with the longest scope that covers the URL. */
  find(url: string): { secret: Secret; scope: string } | undefined {
    return this.all()
      .flatMap((secret) => secret.scopes.map((scope) => ({ secret, scope: withMainScheme(scope) })))
      .filter(({ scope }) => isInScope(withMainScheme(url), scope))
      .sort((x, y) => y.scope.length - x.scope.length)[0];
  }
}

function withMainScheme(url: string): string {
  return url.replace(
    /^\w+/,
    (scheme) => Object.values<readonly string[]>(BUCKET_SCHEMES).find((all) => all.includes(scheme))?.[0] ?? scheme,
  );
}

export function bindKeyOptions(options: readonly KeyOption[], context: BindContext): Map<string, SqlValue> {
  const values = new Map<string, SqlValue>();
  for (const option of options) {
    const fail = (message: string): QueryError => new QueryError({ code: "invalid-input", message, span: option.span });
    if (values.has(option.name)) throw fail("This option is given twice.");
    try {
      values.set(option.name, bindConstant(option.value, context).value);
    } catch {
      // The binder's message would repeat a part of the key.
      throw fail(
        "This option's value must be a constant, such as a string in single quotes, or a parameter that is given.",
      );
    }
  }
  return values;
}

export function bindSecret({ name, options, span }: CreateSecret, context: BindContext): Secret {
  const values = bindKeyOptions(options, context);
  try {
    return secretOf(name, values);
  } catch (error) {
    throw new QueryError(toDiagnostic(error, span));
  }
}

export const SECRET_FUNCTIONS: Readonly<Record<string, SystemFunction>> = {
  duckdb_secrets: {
    columns: "name, type, provider, persistent BOOLEAN, storage, scope VARCHAR[], secret_string",
    rows: ({ secrets }) =>
      secrets.all().map(({ name, type, scopes, shown }) => ({
        name,
        type,
        provider: "config",
        persistent: false,
        storage: "memory",
        scope: scopes,
        secret_string: [
          `name=${name};type=${type};provider=config;serializable=true;scope=${scopes.join()}`,
          ...shown,
        ].join(";"),
      })),
  },
  which_secret: {
    columns: "name, persistent, storage",
    arity: [2, 2],
    rows({ secrets }, [url, type]) {
      const secret = secrets.find(url!)?.secret;
      return secret?.type === type!.toLowerCase()
        ? [{ name: secret.name, persistent: "TEMPORARY", storage: "memory" }]
        : [];
    },
  },
};
