import { blobOf } from "../../io/ranges.ts";
import type { ByteSource } from "../../io/source.ts";
import type { UnreadableFile } from "../../types/api/results.ts";
import { type Outcome, outcomeOf } from "../../types/diagnostic.ts";
import type { Session } from "../session.ts";

/** A URL cannot be sent to a worker as it is. */
export type FileInput = Blob | Uint8Array | { readonly href: string };

function received(input: FileInput): Blob | Uint8Array | URL {
  return "href" in input ? new URL(input.href) : input;
}

/** Gives names to the files and folders that the client holds. */
export class FileService {
  private readonly session: Session;

  constructor(session: Session) {
    this.session = session;
  }

  register(name: string, input: FileInput): Promise<Outcome<ByteSource>> {
    return outcomeOf(async () => {
      const source = await this.session.files.register(name, received(input));
      await this.session.saved?.removeFile(name);
      return source;
    });
  }

  registerFolder(name: string, inputs: ReadonlyMap<string, FileInput>): Promise<Outcome<UnreadableFile[]>> {
    const files = new Map([...inputs].map(([path, input]) => [path, received(input)]));
    const { folders, settings, saved } = this.session;
    return outcomeOf(() => folders.register(name, files, settings.TimeZone).finally(() => saved?.restoreFiles()));
  }

  unregisterFolder(name: string): Promise<Outcome<void>> {
    return outcomeOf(() => {
      this.session.folders.unregister(name);
      return this.session.saved?.restoreFiles();
    });
  }

  blob(name: string): Promise<Outcome<Blob>> {
    const { files } = this.session;
    return outcomeOf(() =>
      files.remote.withFiles(undefined, async (remote) => blobOf(await files.currentSource(name, remote))),
    );
  }

  unregister(name: string): Promise<Outcome<void>> {
    return outcomeOf(async () => {
      await this.session.saved?.removeFile(name);
      this.session.files.unregister(name);
    });
  }
}
