// The page's side of the worker: one diagnosis at a time, each within a time limit.

const TIME_LIMIT_S = 60;
const SILENCE_LIMIT_S = 120; // while loading, which takes as long as the connection needs
const ABANDON_S = 3; // restarting takes about this long

export class Engine {
  #worker;
  #queue = Promise.resolve();
  #newest;
  #limit;

  /** `onProgress` gets what the worker is doing and, if it knows, the share that is done. */
  constructor(manifest, onProgress) {
    this.manifest = manifest;
    this.onProgress = onProgress;
  }

  /** Resolves to what worker.py answers, or to nothing if a newer job or `cancel` came first. */
  diagnose(job) {
    this.cancel();
    this.#newest = job;
    const result = this.#queue.then(() => this.#run(job));
    this.#queue = result.catch(() => {});
    const wanted = () => job === this.#newest;
    return result.then(
      (answer) => (wanted() ? answer : undefined),
      (error) => (wanted() ? Promise.reject(error) : undefined),
    );
  }

  cancel() {
    this.#newest = undefined;
    this.#limit?.(ABANDON_S);
  }

  async #run(job) {
    if (job === this.#newest && !this.#worker) {
      this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
      await this.#ask({ manifest: this.manifest }, "The engine could not be loaded");
    }
    if (job === this.#newest) return this.#ask({ job }, "The diagnosis failed");
  }

  #ask(message, failed) {
    const worker = this.#worker;
    let timer;
    return new Promise((resolve, reject) => {
      const stop = (reason) => {
        worker.terminate();
        this.#worker = undefined;
        reject(new Error(reason));
      };
      const limit = (seconds) => {
        clearTimeout(timer);
        timer = setTimeout(stop, seconds * 1000, `${failed}: it took more than ${seconds} seconds.`);
      };
      worker.onerror = () => stop(`${failed}. Check the connection, and reload the page.`);
      worker.onmessage = ({ data }) => {
        if (data.result) return resolve(data.result);
        if (data.failure) return stop(`${failed}: ${data.failure}`);
        if (message.manifest) limit(SILENCE_LIMIT_S);
        if (this.#newest) this.onProgress(data.activity, data.share);
      };
      limit(message.job ? TIME_LIMIT_S : SILENCE_LIMIT_S);
      if (message.job) this.#limit = limit;
      worker.postMessage(message);
    }).finally(() => {
      clearTimeout(timer);
      this.#limit = undefined;
    });
  }
}
