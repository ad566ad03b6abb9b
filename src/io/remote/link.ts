import { type Remote, transfer, wrap } from "comlink";
import { startHelper } from "../threads.ts";
import type { Network } from "./network.ts";

// Each database has one thread for the network, which starts when a URL is first read. Every worker has a line to it.

let line: Remote<Network> | undefined;
let givenPort: MessagePort | undefined;
const unansweredPorts: MessagePort[] = [];

export function network(): Remote<Network> {
  return (line ??= givenPort ? wrap(givenPort) : start());
}

/** On the engine's thread: a port for a worker to pass to `adoptNetworkPort`. */
export function createNetworkPort(): MessagePort {
  const { port1, port2 } = new MessageChannel();
  unansweredPorts.push(port1);
  if (line) handOverPorts(line);
  return port2;
}

export function adoptNetworkPort(port: MessagePort): void {
  givenPort = port;
}

function start(): Remote<Network> {
  const started = wrap<Network>(startHelper("network"));
  handOverPorts(started);
  return started;
}

function handOverPorts(to: Remote<Network>): void {
  for (const port of unansweredPorts.splice(0)) void to.answer(transfer(port, [port]));
}
