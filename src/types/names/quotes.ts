/** As a string literal. */
export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** As a name of SQL, or a field of CSV. */
export function doubleQuoted(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}
