import type { Key } from "../../io/remote/protocol.ts";
import { invalidInput, unsupported } from "../../types/diagnostic.ts";
import { didYouMean } from "../../types/names/nearest-name.ts";
import type { SqlValue } from "../../types/value.ts";

/** The schemes of each type's URLs. The first is the one that the others stand for. */
export const BUCKET_SCHEMES = { s3: ["s3", "s3a", "s3n"], r2: ["r2"], gcs: ["gcs", "gs"] } as const;

export type BucketType = keyof typeof BUCKET_SCHEMES;

export interface Service {
  readonly endpoint: URL;
  readonly urlStyle: "path" | "vhost" | undefined;
}

export interface Secret {
  readonly name: string;
  readonly type: BucketType | "http";
  readonly scopes: readonly string[];
  /** For buckets. */
  readonly service?: Service;
  readonly key?: Key & { kind: "s3" };
  /** For HTTP. */
  readonly headers?: Readonly<Record<string, string>>;
  /** Its options, with every key left out. */
  readonly shown: readonly string[];
}

const SHOWN = ["region", "endpoint", "url_style", "use_ssl", "account_id"];
const HIDDEN = ["key_id", "secret", "session_token"];
const COMMON = ["type", "provider", "scope"];
const HTTP = ["bearer_token", "extra_http_headers"];
const KNOWN_TO_DUCKDB =
  /^(http_proxy\w*|verify_ssl|kms_key_id|requester_pays|url_compatibility_mode|chain|profile|refresh)$/;

/** No message repeats a value, or a name that is not known: with a quote or a comma astray, either may be a key. */
class Options {
  private readonly values: ReadonlyMap<string, SqlValue>;

  constructor(values: ReadonlyMap<string, SqlValue>) {
    this.values = values;
  }

  text(name: string, form = /^[ -~]*$/, expected = "a string of plain characters"): string {
    const value = this.values.get(name) ?? "";
    const text = typeof value === "object" ? undefined : String(value).trim();
    if (text === undefined || (text !== "" && !form.test(text)))
      throw invalidInput(`${name.toUpperCase()} must be ${expected}.`);
    return text;
  }

  has(name: string): boolean {
    return this.values.has(name);
  }

  list(name: string): readonly SqlValue[] {
    const value = this.values.get(name) ?? [];
    return Array.isArray(value) ? value : [value];
  }

  allowOnly(names: readonly string[]): void {
    for (const name of this.values.keys()) {
      if (names.includes(name)) continue;
      if (KNOWN_TO_DUCKDB.test(name)) throw unsupported(`The option ${name.toUpperCase()} of a secret`);
      throw invalidInput(
        `This type of secret has only the options ${names.join(", ").toUpperCase()}.`,
        didYouMean(name, names),
      );
    }
  }

  shown(): string[] {
    const given = [...this.values.keys()].filter((name) => !COMMON.includes(name)).sort();
    return given.map((name) => `${name}=${SHOWN.includes(name) ? this.text(name) : "redacted"}`);
  }
}

/** `values` are by their names in lower case. */
export function secretOf(given: string | undefined, values: ReadonlyMap<string, SqlValue>): Secret {
  const options = new Options(values);
  const type = options.text("type", /^[a-z\d_]{1,16}$/i, "s3, r2, gcs or http").toLowerCase();
  if (type === "") throw invalidInput("A secret needs a TYPE: s3, r2, gcs or http.");
  if (type !== "http" && !Object.hasOwn(BUCKET_SCHEMES, type)) throw unsupported(`A secret of the type ${type}`);
  if (!/^(config)?$/i.test(options.text("provider")))
    throw unsupported("Looking for credentials with a PROVIDER other than config");
  options.allowOnly([...COMMON, ...(type === "http" ? HTTP : [...HIDDEN, ...SHOWN])]);
  const own = type === "http" ? forHttp(options) : forBuckets(type as BucketType, options);
  return { name: given ?? `__default_${type}`, ...own, shown: options.shown() };
}

function forHttp(options: Options): Omit<Secret, "name" | "shown"> {
  const scopes = options.list("scope").map((scope) => (typeof scope === "string" ? webUrl(scope)?.href : undefined));
  if (scopes.length === 0 || !scopes.every((scope) => scope !== undefined))
    throw invalidInput(
      "An http secret needs a SCOPE with a host, such as 'https://example.org/data/', as it is sent nowhere else.",
    );
  const token = options.text("bearer_token");
  const pairs = [...options.list("extra_http_headers"), ...(token ? [["authorization", `Bearer ${token}`]] : [])];
  const isHeader = (pair: SqlValue): pair is [string, string] =>
    Array.isArray(pair) &&
    pair.length === 2 &&
    pair.every((part, i) => typeof part === "string" && (i ? /^[ -~]*$/ : /^[\w-]+$/).test(part));
  if (!pairs.every(isHeader))
    throw invalidInput("EXTRA_HTTP_HEADERS must be a MAP from the names of headers to their values.");
  return {
    type: "http",
    scopes,
    headers: Object.fromEntries(pairs.map(([name, value]) => [name.toLowerCase(), value])),
  };
}

function forBuckets(type: BucketType, options: Options): Omit<Secret, "name" | "shown"> {
  const schemes = BUCKET_SCHEMES[type].map((scheme) => `${scheme}://`);
  const scopes = options.list("scope").map((scope) => {
    if (typeof scope === "string" && schemes.some((scheme) => scope.startsWith(scheme))) return scope;
    throw invalidInput(`A SCOPE of this secret must start with ${schemes[0]}.`);
  });
  const [accessKeyId = "", secretAccessKey = "", sessionToken = ""] = HIDDEN.map((name) => options.text(name));
  if (!accessKeyId !== !secretAccessKey || (sessionToken && !accessKeyId))
    throw invalidInput("A key needs both KEY_ID and SECRET.");
  const region = options.text("region", /^[\w-]{1,32}$/, "a name such as 'eu-west-1'");
  const urlStyle = options.text("url_style", /^(path|vhost)$/i, "'path' or 'vhost'").toLowerCase();
  const usesSsl = !/^(f|0)/i.test(options.text("use_ssl", /^(t|f|true|false|0|1)$/i, "true or false"));
  // An empty one would send a private server's key to the default.
  if (options.has("endpoint") && !options.text("endpoint")) throw invalidInput("ENDPOINT cannot be empty.");
  const address = options.text("endpoint") || defaultEndpoint(type, region, options.text("account_id", /^\w+$/));
  const endpoint = webUrl(address.includes("://") ? address : `http${usesSsl ? "s" : ""}://${address}`);
  if (!endpoint) throw invalidInput("ENDPOINT must be a host with an optional port, such as 'localhost:9000'.");
  const key = {
    kind: "s3",
    accessKeyId,
    secretAccessKey,
    sessionToken,
    region: region || (type === "s3" ? "us-east-1" : "auto"),
  } as const;
  return {
    type,
    scopes: scopes.length > 0 ? scopes : schemes,
    service: { endpoint, urlStyle: (urlStyle || undefined) as Service["urlStyle"] },
    ...(accessKeyId && { key }),
  };
}

export function defaultEndpoint(type: BucketType, region = "", account = ""): string {
  if (type === "gcs") return "storage.googleapis.com";
  if (type === "s3") return `s3${region && `.${region}`}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`;
  if (!account) throw invalidInput("R2 needs a secret with an ACCOUNT_ID or an ENDPOINT.");
  return `${account}.r2.cloudflarestorage.com`;
}

/** Undefined unless it is only a server and a path. */
function webUrl(text: string): URL | undefined {
  return /^https?:\/\/[^@?#]+$/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
}
