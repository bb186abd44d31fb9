// Search by words, forgiving typos. The build writes the index: see search_index.py.

const MOST_RESULTS = 10;
const MOST_WORDS = 24;
const LAST_LINES = 3;
const LONGEST_QUESTION = 80;
// The share of a query that a page must have, rare words counting for more.
const LEAST_SHARE = 0.5;
const LEAST_SHARE_OF_LOG = 0.35;
const LEAST_OF_BEST = 0.25;
const KINDS = { Guide: 1.3, Cause: 1.3, Symptom: 1, Harmless: 0.9, Manual: 0.5 };
const OTHER_KINDS = 0.7;
const PRIORS = { common: 1.1, rare: 0.85 };
const BEHIND_SYMPTOM = 0.9; // the causes of a symptom that is found follow it closely

const stem = (word) => (word.length > 3 ? word.replace(/(?:ing|ed|es|e|(?<!s)s)$/, "") : word);

export function readIndex(data) {
  const terms = new Map(data.terms);
  const stems = new Map();
  for (const term of terms.keys()) stems.set(stem(term), [...(stems.get(stem(term)) ?? []), term]);
  const synonyms = data.synonyms.map(([pattern, words]) => [new RegExp(pattern, "g"), ` ${words} `]);
  return { ...data, terms, stems, synonyms };
}

/** Insertions, deletions, changes and swaps of neighbours. */
function distance(a, b) {
  let [older, old] = [[], [...Array(b.length + 1).keys()]];
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] !== b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) {
        row[j] = Math.min(row[j], older[j - 2] + 1);
      }
    }
    [older, old] = [old, row];
  }
  return old[b.length];
}

/** The word itself if a page has it, and otherwise the likeliest that it begins or misspells. */
function respell(index, word, unfinished) {
  const known = index.stems.has(stem(word)) || index.hang.includes(word) || index.filler.includes(word);
  if (known || word.length < 4 - unfinished || word.length > 30 || !/[a-z]{2}/.test(word)) return word;
  const allowed = word.length < 4 ? 0 : word.length < 8 ? 1 : 2;
  let best = { term: word, edits: allowed + 1, use: 0 };
  for (const [term, pages] of index.terms) {
    if (term[0] !== word[0]) continue;
    const near = Math.abs(term.length - word.length) <= allowed;
    const edits = unfinished && term.startsWith(word) ? 0 : near ? distance(word, term) : Infinity;
    if (edits > allowed) continue;
    // Any string is close to some rare word, so a typo must be of a word that matters.
    const use = pages.reduce((sum, value, at) => sum + (at % 2) * value, 0);
    const better = edits < best.edits || (edits === best.edits && use > best.use);
    if (better && (!edits || use >= 60)) best = { term, edits, use };
  }
  return best.term;
}

/** Typed words are respelt. A log gives its last lines, without the paths and numbers. */
function chooseWords(index, text, typed) {
  let words = text.split(/[\r\n]+/).slice(-LAST_LINES).join(" ").slice(-2000);
  for (const [pattern, meaning] of index.synonyms) words = words.replace(pattern, meaning);
  if (!typed) words = words.replace(/\x1b\[[\d;]*m|\S*\/\S*\/\S*|\[[^\]]*\]|\b\d\w*|\brank\d+/g, " ");
  return (words.match(/[a-z\d]\w*/g) ?? [])
    .flatMap((name) => [...(index.terms.has(name) ? [name] : []), ...name.split("_")])
    .map((word, at, all) => (typed ? respell(index, word, at === all.length - 1) : word));
}

/** Each page that has the word in any of its forms, with its weight there. */
function pagesWith(index, word) {
  const weights = new Map();
  for (const term of index.stems.get(stem(word)) ?? []) {
    const pairs = index.terms.get(term);
    for (let at = 0; at < pairs.length; at += 2) {
      weights.set(pairs[at], Math.max(weights.get(pairs[at]) ?? 0, pairs[at + 1]));
    }
  }
  return weights;
}

function rank(index, words, leastShare) {
  const found = new Map();
  let whole = 0;
  for (const word of words) {
    const weights = pagesWith(index, word);
    const rarity = Math.log(1 + index.pages.length / (weights.size + 5));
    whole += rarity;
    for (const [number, weight] of weights) {
      const { share = 0, score = 0 } = found.get(number) ?? {};
      found.set(number, { share: share + rarity, score: score + rarity * weight });
    }
  }
  // Somebody who types a setting's name wants the fix that sets it.
  const setting = words[0]?.includes("_") && words.every((word) => words[0].includes(word));
  const scores = new Map();
  for (const [number, { share, score }] of found) {
    const page = index.pages[number];
    const liking = setting && page.kind !== "Manual" ? 1 : (KINDS[page.kind] ?? OTHER_KINDS);
    if (share / whole >= leastShare) scores.set(page, score * (share / whole) * liking * (PRIORS[page.prior] ?? 1));
  }
  const ranked = () => [...scores.keys()].sort((a, b) => scores.get(b) - scores.get(a));
  const symptom = ranked().find((page) => page.leadsTo && page.kind !== "Harmless");
  symptom?.leadsTo.forEach((address, place) => {
    const cause = index.pages.find((page) => page.address === address);
    scores.set(cause, Math.max(scores.get(cause) ?? 0, scores.get(symptom) * BEHIND_SYMPTOM ** (place + 1)));
  });
  const least = LEAST_OF_BEST * Math.max(...scores.values());
  return ranked().filter((page) => scores.get(page) >= least);
}

/** The pages for a query, the best first. */
export function searchWords(index, query) {
  const text = query.trim().normalize("NFKC").toLowerCase();
  const typed = text.length <= LONGEST_QUESTION;
  const words = chooseWords(index, text, typed);
  const empty = (word) => word.length < 2 || index.filler.includes(word) || index.hang.includes(word);
  const telling = [...new Set(words.filter((word) => !empty(word)))].slice(-MOST_WORDS);
  const guides = index.pages.filter(
    ({ asked }) => typed && asked && [text, words.join(" ")].some((form) => new RegExp(asked).test(form)),
  );
  const onlyHang = words.some((word) => index.hang.includes(word)) && telling.every((word) => index.broad.includes(word));
  const stops = index.pages.filter((page) => onlyHang && page.address.startsWith("stops/"));
  const pages = rank(index, telling, typed ? LEAST_SHARE : LEAST_SHARE_OF_LOG);
  return [...new Set([...guides, ...stops, ...pages])].slice(0, MOST_RESULTS);
}
