"use strict";
// The page is readable without this script, which adds the filters and unpacks pictures that are stored compressed.
const VERDICTS = ["fail", "inconclusive", "warn", "pass", "not_tested", "not_applicable"];
const MOST_UNFOLDED = 1000;
const resets = new Map();

function textOf(element) {
  return element ? element.textContent.toLowerCase() : "";
}

// A long list is one stop for the Tab key. The arrow keys move within it.
function leaveTabOrder(part) {
  for (const link of part.querySelectorAll(".item :is(a, summary), .title a, .group td a, a.chip")) link.tabIndex = -1;
}

function moveFocus(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.target.matches("select")) return;
  const stops = [...event.currentTarget.querySelectorAll("input, a, summary")];
  let at = stops.indexOf(event.target) + step;
  while (stops[at] && !stops[at].checkVisibility()) at += step;
  if (!stops[at]) return;
  stops[at].focus();
  event.preventDefault();
}

function makeElements(more) {
  const text = more.querySelector(":scope > script");
  if (!text) return;
  text.outerHTML = text.textContent;
  leaveTabOrder(more);
}

function standardsOf(element) {
  return element.closest("[data-standard]")?.dataset.standard.split("; ") ?? [];
}

// A group's heading counts as part of each item, but its tally does not.
function indexOf(section) {
  return [...section.querySelectorAll(".group")].map((element) => {
    const heading = textOf(element.querySelector("summary.title b, div.title"));
    element.querySelectorAll(".more").forEach(makeElements);
    const folds = [element, ...element.querySelectorAll(".more")].filter((fold) => fold.matches("details"));
    const items = [...element.querySelectorAll(".item")].map((item) => {
      const packed = item.querySelector("[data-words]")?.dataset.words.toLowerCase() ?? "";
      return { item, text: `${heading} ${textOf(item.querySelector(".words") ?? item)} ${packed}` };
    });
    return { element, folds: folds.map((fold) => ({ fold, wasOpen: fold.open })), items };
  });
}

function setUpFilter(filter) {
  const [search, verdict, standard, count] = filter.children;
  const section = filter.parentNode;
  for (const name of VERDICTS) {
    if (section.querySelector(`[data-verdict=${name}]`)) verdict.add(new Option(name.replace("_", " "), name));
  }
  for (const name of new Set([...section.querySelectorAll("[data-standard]")].flatMap(standardsOf))) {
    standard.add(new Option(name));
  }
  for (const choice of [verdict, standard]) choice.hidden = choice.length === 1;

  let groups = null;
  const apply = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const terms = [...words, verdict.value, standard.value].filter(Boolean);
    const active = terms.length > 0;
    if (!active && !section.matches(".filtered")) return;
    groups ??= indexOf(section);
    const fits = ({ item, text }) => words.every((word) => text.includes(word))
      && (!verdict.value || item.dataset.verdict === verdict.value)
      && (!standard.value || standardsOf(item).includes(standard.value));
    let total = 0;
    let all = 0;
    for (const { element, items } of groups) {
      for (const entry of items) entry.item.hidden = !fits(entry);
      const shown = items.filter(({ item }) => !item.hidden).length;
      element.hidden = active && shown === 0;
      total += shown;
      all += items.length;
    }
    for (const { fold, wasOpen } of groups.flatMap(({ folds }) => folds)) {
      fold.open = wasOpen || (active && total <= MOST_UNFOLDED);
    }
    section.classList.toggle("filtered", active);
    count.dataset.filter = terms.join(", ");
    count.value = active ? `${total} of ${all}${total > MOST_UNFOLDED ? ", some of them folded" : ""}` : "";
  };
  filter.addEventListener("input", apply);
  // After Back, the browser puts the words into the box again without an event.
  addEventListener("pageshow", () => setTimeout(apply));
  resets.set(section, () => {
    search.value = verdict.value = standard.value = "";
    apply();
  });
  filter.hidden = false;
}

document.querySelectorAll(".filter").forEach(setUpFilter);
for (const section of document.querySelectorAll("section")) {
  leaveTabOrder(section);
  section.addEventListener("keydown", moveFocus);
}

async function unpack(fold) {
  const { box, place } = fold.dataset;
  delete fold.dataset.box;
  const bytes = Uint8Array.from(atob(document.getElementById(`box-${box}`).textContent), (c) => c.charCodeAt(0));
  const text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
  fold.insertAdjacentHTML("beforeend", text.split("\0")[place]);
}
addEventListener("toggle", ({ target }) => {
  if (target.open && target.dataset.box) unpack(target);
  if (target.open) makeElements(target);
}, true);

function reveal(hash) {
  if (hash.startsWith("#breach-")) document.querySelectorAll("#findings .more").forEach(makeElements);
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) resets.get(target.closest("section"))();
  const group = target.closest("details");
  if (group) group.open = true;
  target.scrollIntoView();
}
// A second click on a link does not change the address, so no other event tells of it.
addEventListener("click", ({ target }) => {
  const link = target.closest("a[href^='#']");
  if (link) reveal(link.getAttribute("href"));
});
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("load", () => reveal(location.hash));

// Print leaves out nothing that is merely folded. A filter stays, and its list says so.
let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...document.querySelectorAll("details:not([open]):is(.group, .filtered .more)")];
  for (const fold of openedForPrint) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of openedForPrint) fold.open = false;
});
