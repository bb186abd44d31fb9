// The files of a job, each as { path, file }: from a drop, the file picker or an example.

export const MOST_BYTES = 100e6;
export const MOST_FILES = 5000;

export function size(bytes) {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${Math.round(bytes / 1e5) / 10} MB`;
}

export const picked = (files) => [...files].map((file) => ({ path: file.name, file }));

/** Folders are walked, but only to just past the limit. Call it before the event ends. */
export async function dropped(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry());
  if (!entries.some((entry) => entry?.isDirectory)) return picked(transfer.files);
  const found = [];
  const waiting = entries.filter(Boolean);
  while (waiting.length && found.length <= MOST_FILES) {
    const entry = waiting.shift();
    if (entry.isFile) {
      found.push({ path: entry.fullPath.slice(1), file: await new Promise(entry.file.bind(entry)) });
      continue;
    }
    const reader = entry.createReader();
    for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length; ) {
      waiting.push(...batch);
    }
  }
  return found;
}

export function fetched({ address, paths }) {
  return Promise.all(
    paths.map(async (path) => {
      const response = await fetch(address + path);
      if (!response.ok) throw new Error(`${response.status} for ${path}`);
      return { path, file: new File([await response.blob()], path) };
    }),
  );
}

/** A file that is added twice counts once. Another of the same name, from another rank, is kept. */
export function joined(files, added) {
  const all = new Map(files.map(({ path, file }) => [path, file]));
  for (let { path, file } of added) {
    const differs = (other) => other.size !== file.size || other.lastModified !== file.lastModified;
    while (all.has(path) && differs(all.get(path))) path = `another/${path}`;
    all.set(path, file);
  }
  return [...all].map(([path, file]) => ({ path, file }));
}

/** What was given: each file or folder at the top, with the files that it stands for. */
export const topLevel = (files) => Map.groupBy(files, ({ path }) => path.replace(/\/.*/, "/"));

export const bytesOf = (files) => files.reduce((sum, { file }) => sum + file.size, 0);
