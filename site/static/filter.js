// Filter a long index by words, family and stop. The choice is kept in the address.

const filter = document.getElementById("filter");
const controls = [...filter.querySelectorAll("[name]")];
const rows = [...document.querySelectorAll("[data-family]")];

function apply() {
  const chosen = controls.map((control) => [control.name, control.value]).filter(([, value]) => value);
  const { words = "", family, stop } = Object.fromEntries(chosen);
  const wanted = words.toLowerCase().split(/\s+/);
  const has = (list, value) => !value || list.split(" ").includes(value);
  for (const row of rows) {
    const text = `${row.textContent} ${row.dataset.words}`.toLowerCase();
    const placed = has(row.dataset.family, family) && has(row.dataset.stop, stop);
    row.hidden = !(placed && wanted.every((word) => text.includes(word)));
  }
  for (const section of document.querySelectorAll("main section")) {
    section.hidden = !section.querySelector("[data-family]:not([hidden])");
  }
  for (const jump of document.querySelectorAll(".jumps a")) {
    jump.hidden = document.querySelector(jump.hash).parentElement.hidden;
  }
  const shown = rows.filter((row) => !row.hidden).length;
  const count = chosen.length ? `${shown} of ${rows.length}` : rows.length;
  filter.querySelector("[role=status]").textContent = `${count} ${filter.dataset.noun}`;
  return chosen;
}

const asked = new URLSearchParams(location.search);
for (const control of controls) control.value = asked.get(control.name) ?? "";
filter.addEventListener("input", () => {
  history.replaceState(null, "", Object.assign(new URL(location), { search: new URLSearchParams(apply()) }));
});
filter.hidden = false;
apply();
