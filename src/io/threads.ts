import { type Endpoint, expose } from "comlink";
import nodeEndpoint from "comlink/dist/esm/node-adapter.mjs";
import { isNode, nodeModule } from "./node.ts";
import type { Role } from "./role.ts";

const nodeThreads = nodeModule("node:worker_threads");

export interface Thread {
  readonly endpoint: Endpoint;
  /** Rejects if the thread fails to load or dies; it never resolves. */
  readonly crashed: Promise<never>;
  /** Whether the thread keeps a Node process from exiting. */
  keepAlive(keep: boolean): void;
  terminate(): Promise<unknown>;
}

/** Spelled out, as bundlers need the URL and the options to be literals. */
const BROWSER_WORKERS: Record<Role, () => Worker> = {
  engine: () => new Worker(new URL("../workers/thread.js", import.meta.url), { name: "engine", type: "module" }),
  execution: () => new Worker(new URL("../workers/thread.js", import.meta.url), { name: "execution", type: "module" }),
  network: () => new Worker(new URL("../workers/thread.js", import.meta.url), { name: "network", type: "module" }),
};

/** What a browser's worker and the thread that made it tell each other, beside calls and their replies. */
interface Notice {
  /** A lock that the worker holds while it lives. */
  readonly lifeline?: string;
  /** A helper that the worker wants started. */
  readonly helper?: Role;
  /** Where that helper is called. */
  readonly port?: MessagePort;
}

export function startThread(name: Role): Thread {
  let crash!: (error: unknown) => void;
  const crashed = new Promise<never>((_, reject) => (crash = reject));
  crashed.catch(() => {});
  return { crashed, ...(isNode ? startInNode(name, crash) : startInBrowser(name, crash)) };
}

/** On the engine's thread: starts one that ends with it. The engine cannot go on without it, so its death is a crash. */
export function startHelper(name: Role): Endpoint {
  // Under automation, Firefox can block a worker for ever in `new Worker`, so there the client makes them all.
  // Elsewhere a helper is nested, as Safari's ports may refuse shared memory.
  if (!isNode && navigator.userAgent.includes("Firefox/")) {
    const { port1, port2 } = new MessageChannel();
    postMessage({ helper: name, port: port2 } satisfies Notice, { transfer: [port2] });
    return port1;
  }
  const { endpoint, crashed } = startThread(name);
  crashed.catch(crashThread);
  return endpoint;
}

/** Throws where nothing catches it, so that this thread's owner hears of it. */
export function crashThread(error: unknown): void {
  setTimeout(() => {
    throw error;
  });
}

function startInBrowser(name: Role, crash: (error: unknown) => void): Omit<Thread, "crashed"> {
  const workers: Worker[] = [];
  function start(role: Role): Worker {
    const worker = BROWSER_WORKERS[role]();
    workers.push(worker);
    worker.addEventListener("error", (event) => crash(new Error(event.message ?? `The ${role} worker did not load`)));
    worker.addEventListener("message", ({ data: { lifeline, helper, port } }: MessageEvent<Notice>) => {
      if (lifeline) void navigator.locks.request(lifeline, () => crash(new Error(`The ${role} worker ended`)));
      if (helper && port) start(helper).postMessage({ port } satisfies Notice, [port]);
    });
    return worker;
  }
  return {
    endpoint: start(name),
    keepAlive: () => {},
    terminate: async () => workers.forEach((one) => one.terminate()),
  };
}

function startInNode(name: Role, crash: (error: unknown) => void): Omit<Thread, "crashed"> {
  const entry = import.meta.url.replace(/[^/]+\/[^/]+$/, "workers/thread.js");
  // A worker inherits Node's flags, and `--input-type` forbids a file as its entry point.
  const worker = new nodeThreads.Worker(new URL(`data:text/javascript,${encodeURIComponent(`import "${entry}"`)}`), {
    workerData: name,
  });
  worker.on("error", crash);
  worker.on("exit", () => crash(new Error(`The ${name} worker ended`)));
  return {
    endpoint: nodeEndpoint(worker as never),
    keepAlive: (keep) => (keep ? worker.ref() : worker.unref()),
    terminate: () => worker.terminate(),
  };
}

/** On a worker: answers the calls of the thread that asked for it. */
export function serve(api: object): void {
  if (isNode) return expose(api, nodeEndpoint(nodeThreads.parentPort as never));
  // A browser has no event for a worker's end, but then frees its locks.
  const lifeline = `x128 worker ${Math.random()}`;
  if (isSecureContext) void navigator.locks.request(lifeline, () => new Promise(() => postMessage({ lifeline })));
  addEventListener("message", ({ data: { port } }: MessageEvent<Notice>) => port && expose(api, port));
  expose(api);
}

export function canShareMemory(): boolean {
  return isNode || globalThis.crossOriginIsolated;
}

export function coreCount(): number {
  return isNode ? nodeModule("node:os").availableParallelism() : navigator.hardwareConcurrency;
}

const yielders: (() => void)[] = [];
let yieldPort: MessagePort | undefined;

/** Lets this thread's messages and timers run. A browser would delay a timeout by 4 ms. */
export function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => {
    if (isNode) return void setImmediate(resolve);
    yielders.push(resolve);
    (yieldPort ??= openYieldPort()).postMessage(undefined);
  });
}

function openYieldPort(): MessagePort {
  const { port1, port2 } = new MessageChannel();
  port1.addEventListener("message", () => yielders.shift()!());
  port1.start();
  return port2;
}
