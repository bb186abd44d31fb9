// On every page: copy buttons, and "/" to search.

const RESET_MS = 1500;

/** Make `button` copy what `text` returns, and say so. */
export function copyOnClick(button, text) {
  const label = button.textContent;
  button.addEventListener("click", async () => {
    const copied = await navigator.clipboard?.writeText(text()).then(() => true, () => false);
    button.textContent = copied || copyWithoutClipboard(text()) ? "Copied" : "Could not copy";
    setTimeout(() => (button.textContent = label), RESET_MS);
  });
}

/** Pages served over plain HTTP, as a team's often are, have no `navigator.clipboard`. */
function copyWithoutClipboard(text) {
  const supply = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  return copied;
}

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function addCopyButtons(within) {
  for (const holder of within.querySelectorAll(".copyable")) {
    const button = element("button", { className: "copy", ariaLive: "polite" }, "Copy");
    copyOnClick(button, () => holder.querySelector("pre").textContent.trimEnd());
    holder.append(button);
  }
}

addCopyButtons(document);

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, textarea, select");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || typing) return;
  event.preventDefault();
  const query = document.getElementById("query");
  if (query) query.focus();
  else document.querySelector(".to-search").click();
});
