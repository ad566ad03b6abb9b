import { coreCount, yieldToEventLoop } from "../../io/threads.ts";

/** What passes through a mailbox: JSON, and a module's bytes. */
export interface Letter {
  readonly text: Uint8Array;
  readonly code: Uint8Array;
}

const Word = { state: 0, textBytes: 1, codeBytes: 2, count: 4 } as const;
const MAX_LETTER_BYTES = 2 ** 18;

/** The state is one of these, plus the number of the visit that it is about. Only the helper leaves `busy`. */
const Phase = { away: 0, idle: 1, offered: 2, busy: 3, count: 4 } as const;

/** Longer than the engine usually takes between two jobs of a query. */
const STAY_MS = 5;
/** While the engine waits for an answer, other queries get their turn this often. */
const BLOCK_MS = 2;
/** Waking a thread takes about half as long, and most waits are shorter. */
const SPIN_MS = 0.25;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** Undefined if it is too long. */
export function letterOf(value: unknown, code: Uint8Array = new Uint8Array()): Letter | undefined {
  const text = encoder.encode(JSON.stringify(value));
  return text.length + code.length <= MAX_LETTER_BYTES ? { text, code } : undefined;
}

/**
 * Shared memory through which the engine offers one helper a job and gets its answer, several times sooner than by
 * messages. The helper looks into it only during a _visit_, which a message begins and a short time without a job ends.
 */
export class Mailbox {
  readonly buffer: SharedArrayBuffer;
  private readonly words: Int32Array;
  private readonly bytes: Uint8Array;
  private readonly spinMs: number;
  private visit: number;

  constructor(helper: number, buffer = new SharedArrayBuffer(4 * Word.count + MAX_LETTER_BYTES), visit = 0) {
    this.buffer = buffer;
    this.visit = visit;
    // A helper without a core of its own would spin on that of a worker with something to do.
    this.spinMs = helper < coreCount() ? SPIN_MS : 0;
    this.words = new Int32Array(buffer, 0, Word.count);
    this.bytes = new Uint8Array(buffer, 4 * Word.count);
  }

  read<T>(): T {
    return JSON.parse(decoder.decode(this.bytes.slice(0, this.words[Word.textBytes]))) as T;
  }

  readCode(): Uint8Array<ArrayBuffer> {
    const start = this.words[Word.textBytes]!;
    return this.bytes.slice(start, start + this.words[Word.codeBytes]!);
  }

  // The engine's side.

  /** Gives the number of a new visit, to which the helper must be called, unless it is still on one. */
  offer(letter: Letter): number | undefined {
    this.write(letter);
    if (this.move(Phase.idle, Phase.offered)) return undefined;
    this.visit = (this.visit + Phase.count) | 0;
    Atomics.store(this.words, Word.state, this.visit + Phase.offered);
    return this.visit;
  }

  /** False if the helper has taken the job. */
  withdraw(): boolean {
    return this.move(Phase.offered, Phase.idle);
  }

  async untilAnswered(): Promise<void> {
    for (let state; (state = Atomics.load(this.words, Word.state)) - this.visit >= Phase.offered;)
      if (!this.changes(state, BLOCK_MS)) await yieldToEventLoop();
  }

  /** Sends an idle helper back to its messages. */
  endVisit(): void {
    this.move(Phase.idle, Phase.away);
  }

  // The helper's side.

  /** Waits for a job. False when the visit is over. */
  take(): boolean {
    while (!this.move(Phase.offered, Phase.busy)) {
      if (!this.changes(this.visit + Phase.idle, STAY_MS)) this.endVisit();
      const state = Atomics.load(this.words, Word.state);
      if (state !== this.visit + Phase.idle && state !== this.visit + Phase.offered) return false;
    }
    return true;
  }

  answer(letter: Letter): void {
    this.write(letter);
    this.move(Phase.busy, Phase.idle);
  }

  /** Whether the state becomes another within so long. */
  private changes(state: number, withinMs: number): boolean {
    for (const end = performance.now() + this.spinMs; performance.now() < end;)
      if (Atomics.load(this.words, Word.state) !== state) return true;
    return Atomics.wait(this.words, Word.state, state, withinMs) !== "timed-out";
  }

  private write({ text, code }: Letter): void {
    this.bytes.set(text);
    this.bytes.set(code, text.length);
    this.words[Word.textBytes] = text.length;
    this.words[Word.codeBytes] = code.length;
  }

  private move(from: number, to: number): boolean {
    const { words, visit } = this;
    if (Atomics.compareExchange(words, Word.state, visit + from, visit + to) !== visit + from) return false;
    Atomics.notify(words, Word.state);
    return true;
  }
}
