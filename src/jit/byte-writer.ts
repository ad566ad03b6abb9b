const utf8 = new TextEncoder();
const KEY_STEP = 4096;

/** Writes WebAssembly's integers, names and vectors into a buffer that grows. */
export class ByteWriter {
  length = 0;
  private buffer = new Uint8Array(2 ** 14);

  /** Good until the next write. */
  get written(): Uint8Array<ArrayBuffer> {
    return this.buffer.subarray(0, this.length);
  }

  /** What has been written, as a key for a map. A `TextDecoder` takes longer to call than this takes in all. */
  toKey(): string {
    let key = "";
    for (let at = 0; at < this.length; at += KEY_STEP)
      key += Reflect.apply(
        String.fromCharCode,
        undefined,
        this.buffer.subarray(at, Math.min(at + KEY_STEP, this.length)),
      );
    return key;
  }

  byte(value: number): this {
    if (this.length === this.buffer.length) this.reserve(1);
    this.buffer[this.length++] = value;
    return this;
  }

  raw(bytes: ArrayLike<number>): this {
    this.reserve(bytes.length);
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
    return this;
  }

  unsigned(value: number): this {
    for (; value >= 0x80; value >>>= 7) this.byte(value | 0x80);
    return this.byte(value);
  }

  signed(value: number | bigint): this {
    if (typeof value === "bigint") {
      for (; value < -64n || value > 63n; value >>= 7n) this.byte(Number(value & 0x7fn) | 0x80);
      return this.byte(Number(value) & 0x7f);
    }
    for (; value < -64 || value > 63; value >>= 7) this.byte(value | 0x80);
    return this.byte(value & 0x7f);
  }

  /** Leaves room for an unsigned integer that `patch` writes later, and gives its place. */
  gap(): number {
    return this.byte(0).byte(0).byte(0).byte(0).length - 4;
  }

  patch(at: number, value: number): void {
    for (let i = 0; i < 4; i++) this.buffer[at + i] = ((value >>> (7 * i)) & 0x7f) | (i < 3 ? 0x80 : 0);
  }

  /** What `write` writes, after its length. */
  sized(write: () => void): this {
    const at = this.gap();
    write();
    this.patch(at, this.length - at - 4);
    return this;
  }

  vector<T>(items: readonly T[], write: (item: T, index: number) => void): this {
    this.unsigned(items.length);
    items.forEach(write);
    return this;
  }

  name(text: string): this {
    // A call of the encoder costs more than most names do.
    const bytes = /^[ -~]*$/.test(text) ? Array.from(text, (letter) => letter.charCodeAt(0)) : utf8.encode(text);
    return this.unsigned(bytes.length).raw(bytes);
  }

  private reserve(bytes: number): void {
    if (this.length + bytes <= this.buffer.length) return;
    const larger = new Uint8Array(2 * (this.length + bytes));
    larger.set(this.buffer);
    this.buffer = larger;
  }
}
