// The web worker: loads Pyodide and triage (see engine.py), and diagnoses one job at a time.

const ROOT = new URL("../", import.meta.url);
const FOLDER = "/job";
const PROGRESS_MS = 100;
const INSTALL = `
import io, lzma, site, zipfile
with lzma.open("/triage.zip.xz") as packed:
    zipfile.ZipFile(io.BytesIO(packed.read())).extractall(site.getsitepackages()[0])
`;

let python;
let answer;
let lastProgress = 0;

function progress(activity, share) {
  if (share && performance.now() - lastProgress < PROGRESS_MS) return;
  lastProgress = performance.now();
  postMessage({ activity, share });
}

/** The parts, as blobs. Cache Storage keeps them whatever the server says about caching. */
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
    addresses.map(async (address, number) => {
      const kept = await cache?.match(address);
      if (kept) return kept.blob();
      const blob = await (await fetchCounted(address)).blob();
      if (blob.size !== parts[number].size) throw new Error(`${address} did not arrive whole`);
      await cache?.put(address, new Response(blob)).catch(() => {});
      return blob;
    }),
  );
}

const gunzip = (blob) => new Response(blob.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();

async function start(manifest) {
  const [{ loadPyodide }, module, [wasm, stdlib, triage]] = await Promise.all([
    import(new URL(manifest.loader.address, ROOT)),
    import(new URL(manifest.module.address, ROOT)),
    download([manifest.wasm, manifest.stdlib, manifest.triage]),
  ]);
  progress("Starting the engine");
  const [unpackedWasm, unpackedStdlib] = await Promise.all([gunzip(wasm), gunzip(stdlib)]);
  // Pyodide asks for these two by address, and needs nothing else from the network.
  self.fetch = async (address) =>
    String(address).endsWith(".wasm")
      ? new Response(unpackedWasm, { headers: { "Content-Type": "application/wasm" } })
      : new Response(unpackedStdlib);
  python = await loadPyodide({
    indexURL: new URL("engine/", ROOT).href,
    createPyodideModule: module.default,
    lockFileContents: { info: manifest.info, packages: {} },
  });
  python.FS.writeFile("/triage.zip.xz", new Uint8Array(await triage.arrayBuffer()));
  python.runPython(INSTALL);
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
