/** A folder of the origin's private file system. Find it anew for each use, as the user may clear the site's data. */
export async function privateFolder(name: string): Promise<FileSystemDirectoryHandle> {
  return (await navigator.storage.getDirectory()).getDirectoryHandle(name, { create: true });
}
