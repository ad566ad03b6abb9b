export type KeyPress = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

const MAC_SIGNS: Readonly<Record<string, string>> = { Mod: "⌘", Alt: "⌥", Shift: "⇧" };

export const RUN_KEYS = "Mod+Enter";
export const RUN_ALL_KEYS = "Mod+Shift+Enter";
export const FORMAT_KEYS = "Shift+Alt+F";
export const PALETTE_KEYS = "Mod+K";

function isMac(): boolean {
  return navigator.userAgent.includes("Mac");
}

/** In lower case. With ⌥, or in another alphabet, a key types something else than the letter that its place stands for. */
export function keyName({ key, code }: KeyPress): string {
  return (/^[ -~]+$/.test(key) && key !== "Dead" ? key : code.replace("Key", "")).toLowerCase();
}

export function isPressed(keys: string, press: KeyPress): boolean {
  const { ctrlKey, metaKey, altKey, shiftKey } = press;
  const parts = keys.split("+");
  const [mod, other] = isMac() ? [metaKey, ctrlKey] : [ctrlKey, metaKey];
  if (other || mod !== parts.includes("Mod")) return false;
  if (altKey !== parts.includes("Alt") || shiftKey !== parts.includes("Shift")) return false;
  return keyName(press) === parts.at(-1)!.toLowerCase();
}

/** As the reader's system writes them. */
export function keysLabel(keys: string): string {
  return isMac() ? keys.replace(/(\w+)\+/g, (_, name: string) => `${MAC_SIGNS[name]} `) : keys.replace("Mod", "Ctrl");
}

/** For `aria-keyshortcuts`. */
export function ariaKeys(keys: string): string {
  return keys.replace("Mod", isMac() ? "Meta" : "Control");
}
