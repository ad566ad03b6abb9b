import { expect, test } from "vitest";
import { withoutSecrets } from "./secrets.ts";

test.each([
  [
    "CREATE SECRET lake (TYPE s3, KEY_ID 'AKIA', SECRET 'a''b;)', REGION 'eu-west-1', SCOPE ['s3://a', 's3://b']); SELECT 'x'",
    "CREATE SECRET lake (TYPE s3, KEY_ID '', SECRET '', REGION 'eu-west-1', SCOPE ['s3://a', 's3://b']); SELECT 'x'",
  ],
  [
    "create or replace secret(type s3,secret $k$a$b$k$,key_id abc)",
    "create or replace secret(type s3,secret '',key_id '')",
  ],
  [
    "CREATE SECRET (EXTRA_HTTP_HEADERS MAP {'a': 'b', 'c': 'd'}, TYPE http)",
    "CREATE SECRET (EXTRA_HTTP_HEADERS '' , TYPE http)",
  ],
  ["CREATE SECRET (TYPE s3, SECRET 'abc\nSELECT 'x', 1", "CREATE SECRET (TYPE s3, SECRET ''\nSELECT 'x', 1"],
  ["CREATE SECRET (\n KEY_ID 'a'\n SECRT 'b' -- was 'c'\n)", "CREATE SECRET (\n KEY_ID ''\n SECRT '' -- was ''\n)"],
  ["-- CRAETE SECRET (KEY_ID 'a', SECRET 'b')", "-- CRAETE SECRET (KEY_ID '', SECRET '')"],
  [
    "ATTACH 'https://me:p@ss@h/c' AS c (TYPE trino, PASSWORD 'p')",
    "ATTACH 'https://h/c' AS c (TYPE trino, PASSWORD '')",
  ],
  ["SET s3_secret_access_key = 'abc'", "SET s3_secret_access_key = ''"],
  [
    "FROM 'https://h:9000/a.csv?X-Amz-Credential=AKIA%2F1&X-Amz-Expires=60&X-Amz-Signature=ab12'",
    "FROM 'https://h:9000/a.csv?X-Amz-Credential=&X-Amz-Expires=60&X-Amz-Signature='",
  ],
  ["FROM 'https://u:p''w@h/o''brien file.csv?hmac=a''b&x=1'", "FROM 'https://h/o''brien file.csv?hmac=&x=1'"],
  ["FROM 'https://me:pass", "FROM 'https://"],
  ["FROM 'https://me:pa/ss", "FROM 'https://"],
  [
    "FROM 's3://ID:12/a+b@lake/a.csv', 'http://me:p@h.org/@a/b@c.csv'",
    "FROM 's3://lake/a.csv', 'http://h.org/@a/b@c.csv'",
  ],
  ['"https://me:a/b@h/x" failed. See http://u:c?d@h:80 too', '"https://h/x" failed. See http://h:80 too'],
  ["CREATE SECRET (TYPE s3, ENDPOINT 'me:a/b@h', REGION 'eu')", "CREATE SECRET (TYPE s3, ENDPOINT '', REGION 'eu')"],
])("blanks %j", (text, expected) => {
  expect(withoutSecrets(text)).toBe(expected);
  expect(withoutSecrets(expected)).toBe(expected);
});

test.each([...Array.from('/?#@: "\\[]%&,;)'), "''"])("a password may have %s anywhere", (mark) => {
  for (const user of ["me", "me@example.org", ""])
    for (const password of [`${mark}ZZ`, `ZZ${mark}`, `Z${mark}Z`, `Z${mark}Z/Z`, `Z/Z${mark}Z`])
      for (const rest of ["h/a.csv", "example.org:8443/a@b.csv", "[::1]:80"])
        expect(withoutSecrets(`FROM 'https://${user}:${password}@${rest}' t`)).toBe(`FROM 'https://${rest}' t`);
});

test("no key survives a statement that is cut short or lacks one character", () => {
  const text = "CREATE SECRET s (TYPE s3, REGION 'eu', KEY_ID 'ZZZZ', SECRET 'ZZ/ZZ+ZZ',\n SESSION_TOKEN 'ZZZZ');";
  for (let at = 0; at < text.length; at++) {
    expect(withoutSecrets(text.slice(0, at))).not.toContain("Z");
    expect(withoutSecrets(text.slice(0, at) + text.slice(at + 1))).not.toContain("Z");
  }
});

test.each([
  "SELECT secret, token \"t\", password FROM t WHERE token = 'a' AND kind IN ('secret', 'b')",
  "FROM 'http://localhost:8080/a@b.csv?version=2', 'http://[::1]:80', 'http://h:80'",
  "SELECT regexp_extract(url, 'http://([^:/]+):(.*)@')",
  "SELECT 'a?key=1', 'me@example.org', 'http://host:PORT/a.csv'",
  "FROM 'https://example.org/npm/data@1.2/a.csv?by=me@example.org', 's3://lake/a:b@c.csv'",
  "SELECT 'http://example.org is down: tell me@example.org' -- http://h:80 or me@example.org",
])("keeps %j", (text) => expect(withoutSecrets(text)).toBe(text));
