// Drives Firefox for test_firefox.py, which Playwright cannot do unless it is Playwright's own build.
// Arguments: node_modules, the browser, the site, then files. Prints what it saw, as JSON.

import { createRequire } from "node:module";

const [packages, executablePath, home, ...files] = process.argv.slice(2);
const puppeteer = createRequire(`${packages}/`)("puppeteer-core");
const browser = await puppeteer.launch({ browser: "firefox", executablePath });
try {
  const page = await browser.newPage();
  const faults = [];
  page.setDefaultTimeout(180_000);
  page.on("console", (note) => note.type() === "error" && faults.push(note.text()));
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("request", (request) => {
    if (!request.url().startsWith(home) && !request.url().startsWith("data:")) faults.push(request.url());
  });

  async function outcome() {
    const shown = await page.waitForSelector("#diagnosis:not([hidden]):not([aria-busy]), #problem:not([hidden])");
    return shown.evaluate((part) => part.innerText);
  }

  await page.goto(home);
  await page.type("#query", "nccl timout");
  const first = await page.waitForSelector("#results:not([aria-busy]) a");
  const found = await first.evaluate((link) => link.href);
  await page.click("#diagnose");
  const typed = await outcome();
  await page.click("#clear");
  await (await page.$("#files")).uploadFile(...files);
  console.log(JSON.stringify({ found, typed, dropped: await outcome(), faults }));
} finally {
  await browser.close();
}
