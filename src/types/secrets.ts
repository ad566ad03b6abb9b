/** A string that is never closed ends with its line, so that the statements after a half-typed one are kept. */
const STRING = String.raw`e'(?:[^'\\\n]|\\.|'')*'?|'(?:[^'\n]|'')*'?|"[^"\n]*"?|\$\w*\$(?:[^$\n]|\$(?!\w*\$))*(?:\$\w*\$)?`;
const COMMENT = String.raw`--.*|/\*(?:[^*]|\*(?!/))*(?:\*/)?`;

const SECRET_OPENING =
  /\b(?:(?:create|replace|persistent|temporary|temp)\s+secret\b|attach(?:\s+\w+){0,4}\s*(?:'[^'\n]*'|\?|\$\w+))(?:\s*(?:\w+\b|"[^"\n]*"|\/\*[^*]*\*\/|--.*\n)){0,6}\s*\(/gi;
const TOKEN = new RegExp(String.raw`${COMMENT}|${STRING}|\w+|\s+|[^]`, "giy");
const PLAIN_VALUE = String.raw`(?:\w+|'[^'\s,]*'|"[^"\s,]*")`;
/** An option that holds no key, if its quotes are in order. Every other option's value is blanked. */
const HARMLESS_OPTION = new RegExp(
  String.raw`(?:type|provider|region|endpoint(?!\s+['"][^\s,]*@)|url_style|use_ssl|scope|user|read_only)\s+` +
    String.raw`(?:${PLAIN_VALUE}|[[(](?:\s*${PLAIN_VALUE}\s*(?:,|(?=[\])])))*[\])])(?=[ \t]*(?:[,);\r\n]|--|/\*|$))`,
  "iy",
);
const NEXT_STATEMENT = /^(?:select|from|with|create|drop|insert|update|delete|copy|set|attach|describe|explain)$/i;

/** Keys by their names, wherever they stand: in ATTACH, in SET, in a comment, in a misspelt statement. */
const NAMED_KEY = new RegExp(
  String.raw`((?:^|[(,]|--|/\*)[ \t]*(?:key_id|secret|password|(?:session_|bearer_|access_)?token)\s+(?!")|` +
    String.raw`\bset\s+(?:\w+\s+)?s3_(?:access_key_id|secret_access_key|session_token)\s*(?:=|to\b)\s*)(?:${STRING})`,
  "gim",
);
const tailOf = (character: string): string => String.raw`:\/\/(?:(?!:\/\/)(?:${character}))*`;
/** From its `://` to the end of its string or, outside one, of its word. */
const URL_TAIL = new RegExp(
  // It looks back only from a `://`, or a long word would take time by the square of its length.
  String.raw`(?=:\/\/)(?:(?<=^\w+)${tailOf(".")}|(?<='\w+)${tailOf(String.raw`[^'\r\n]|''`)}|${tailOf(String.raw`[^\s'"]|''`)})`,
  "g",
);
/** A server with no login before it, or a regular expression. An `@` further on is then a part of the path. */
const BARE_SERVER = /^(?:[([]|[^\s/?#@:]*(?:[\s/?#]|$|(:\d{1,5})\/))/;
/** A password may have any character, so it ends only at an `@` that a full name of a server follows. */
const LOGIN = /^.*?@(?=(?:[\w-]+(?:(?:\.[\w-]+)+(?::\d+)?|:\d+)|localhost|\[[^\]]*\](?::\d+)?)(?:[/?#]|$))|^.*@/;
const UNFINISHED_LOGIN = /^[^\s/?#:[]+:(?!\d*(?:[\s/?#,.;)]|$))\S/;
/** In a string, a path may have spaces and doubled quotes. */
const URL_QUERY = /(:\/\/(?:[^\r\n'"?]|'')*)(\?(?:[^\s'"]|'')*)?/g;
const SIGNING_PARAMETER =
  /([?&](?:[\w-]*(?:signature|credential|token|secret|password|pwd|hmac|authorization|key_?id|api[_-]?key|access_key)|sig|key|auth|jwt)=)[^&#]*/gi;

/**
 * Text that is fit to be stored, shared or shown: the keys, tokens and passwords of statements, even half-typed ones,
 * become `''`, and URLs lose their user, password and signature. Text without any comes back as it is.
 */
export function withoutSecrets(text: string): string {
  let [kept, position] = ["", 0];
  for (const { index, 0: opening } of text.matchAll(SECRET_OPENING)) {
    if (index < position) continue;
    const { options, end } = blankOptions(text, index + opening.length);
    kept += text.slice(position, index + opening.length) + options;
    position = end;
  }
  return urlsWithoutSecrets((kept + text.slice(position)).replace(NAMED_KEY, "$1''"));
}

export function urlsWithoutSecrets(text: string): string {
  return text
    .replace(
      URL_TAIL,
      (tail, at: number) =>
        `://${withoutLogin(tail.slice(3), text.slice(Math.max(0, at - 8), at), text[at + tail.length])}`,
    )
    .replace(URL_QUERY, (_, path: string, query = "") => path + query.replace(SIGNING_PARAMETER, "$1"));
}

/** `before` ends with the scheme, and `after` is the character that follows the URL. */
function withoutLogin(tail: string, before: string, after: string | undefined): string {
  const [server, port] = BARE_SERVER.exec(tail) ?? [];
  // Only a server on the web has a port: in `s3://id:12/ab@bucket`, that is the start of a key.
  if (server !== undefined && (!port || /https?$/i.test(before))) return tail;
  if (tail.includes("@")) return tail.replace(LOGIN, "");
  const isHalfTyped = /'\w+$/.test(before) && after !== "'";
  return UNFINISHED_LOGIN.test(tail) && (isHalfTyped || !tail.includes("/")) ? "" : tail;
}

/** From after the opening parenthesis of CREATE SECRET or ATTACH to where its options end. */
function blankOptions(text: string, from: number): { options: string; end: number } {
  const at = (pattern: RegExp, position: number): string | undefined => {
    pattern.lastIndex = position;
    return pattern.exec(text)?.[0];
  };
  let [options, end, depth, startsLine] = ["", from, 0, false];
  let expects: "name" | "value" | "comma" = "name";
  for (let token; (token = at(TOKEN, end)); end += token.length) {
    if (token === ";" || (token === ")" && depth === 0) || (startsLine && NEXT_STATEMENT.test(token))) break;
    const isBlank = /^(?:\s|--|\/\*)/.test(token);
    if (token === "," && depth === 0) {
      options += token;
      expects = "name";
    } else if (isBlank) {
      if (depth === 0) options += token.replace(/'[^'\n]*'/g, "''");
    } else if (depth === 0 && /^\w+$/.test(token) && (expects === "name" || (expects === "comma" && startsLine))) {
      const harmless = at(HARMLESS_OPTION, end);
      options += token = harmless ?? token;
      expects = harmless ? "comma" : "value";
    } else {
      if (expects !== "comma") options += "''";
      if ("([{".includes(token)) depth++;
      else if (")]}".includes(token)) depth = Math.max(0, depth - 1);
      expects = "comma";
    }
    startsLine = isBlank && token.includes("\n");
  }
  return { options, end };
}
