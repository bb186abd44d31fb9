// The web worker: loads Pyodide and triage (see engine.py), and diagnoses one job at a time.

const ROOT = new URL("../", import.meta.url);
const FOLDER = "/job";
const PROGRESS_MS = 100;

let python;
let answer;
let lastProgress = 0;

function progress(activity, share) {
  if (share && performance.now() - lastProgress < PROGRESS_MS) return;
  lastProgress = performance.now();
  postMessage({ activity, share });
}

/** The parts, unpacked. Cache Storage keeps them whatever the server says about caching. */
async function download(parts) {
  // It is missing on plain HTTP and may be full, which leaves the browser's ordinary cache.
  const cache = await self.caches?.open(`triage ${ROOT.pathname}`).catch(() => undefined);
  const addresses = parts.map((part) => new URL(part.address, ROOT).href);
  for (const old of (await cache?.keys()) ?? []) {
    if (!addresses.includes(old.url)) cache.delete(old);
  }
  const total = parts.reduce((sum, part) => sum + part.size, 0);
  let done = 0;

  async function fetchCounted(address) {
    const response = await fetch(address);
    if (!response.ok) throw new Error(`${response.status} for ${address}`);
    const counter = new TransformStream({
      transform(chunk, next) {
        done += chunk.length;
        progress(`Downloading the engine, ${Math.round(total / 1e6)} MB, this once`, done / total);
        next.enqueue(chunk);
      },
    });
    return new Response(response.body.pipeThrough(counter));
  }

  return Promise.all(
    addresses.map(async (address) => {
      const kept = await cache?.match(address);
      const packed = await (kept ?? (await fetchCounted(address))).blob();
      const stream = packed.stream().pipeThrough(new DecompressionStream("gzip"));
      const bytes = await new Response(stream).arrayBuffer();
      if (!kept) await cache?.put(address, new Response(packed)).catch(() => {});
      return bytes;
    }),
  );
}

async function start(manifest) {
  const [{ loadPyodide }, module, [wasm, stdlib, triage]] = await Promise.all([
    import(new URL(manifest.loader.address, ROOT)),
    import(new URL(manifest.module.address, ROOT)),
    download([manifest.wasm, manifest.stdlib, manifest.triage]),
  ]);
  progress("Starting the engine");
  // Pyodide fetches these two itself. From here on, nothing in this worker can fetch anything else.
  self.fetch = async (address) =>
    String(address).endsWith(".wasm")
      ? new Response(wasm, { headers: { "Content-Type": "application/wasm" } })
      : new Response(stdlib);
  python = await loadPyodide({
    indexURL: new URL("engine/", ROOT).href,
    createPyodideModule: module.default,
    lockFileContents: { info: manifest.info, packages: {} },
  });
  python.unpackArchive(triage, "zip", { extractDir: python.pyimport("site").getsitepackages()[0] });
  python.FS.mkdir(FOLDER);
  answer = python.pyimport("triage.site.worker").answer;
}

/** The files are mounted and not copied, so Python reads only what it needs of them. */
function diagnose({ text, files, answers }) {
  progress("Diagnosing");
  const blobs = files.map(({ path, file }) => ({ name: path, data: file }));
  python.FS.mount(python.FS.filesystems.WORKERFS, { blobs }, FOLDER);
  try {
    const paths = [...new Set(files.map(({ path }) => path.split("/")[0]))];
    const reading = (name, done, size) => progress(`Reading ${name}`, done < size ? done / size : 0);
    return JSON.parse(answer(JSON.stringify({ folder: FOLDER, paths, text, answers }), reading));
  } finally {
    python.FS.unmount(FOLDER);
  }
}

self.onmessage = async ({ data: { manifest, job } }) => {
  try {
    if (manifest) await start(manifest);
    postMessage({ result: job ? diagnose(job) : {} });
  } catch (error) {
    postMessage({ failure: String(error.message ?? error).trim().split("\n").at(-1) });
  }
};
