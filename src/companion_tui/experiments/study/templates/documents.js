// The reference documents, and finding words in them.
const LIGATURES = { ffi: "ﬃ", ffl: "ﬄ", ff: "ﬀ", fi: "ﬁ", fl: "ﬂ", ae: "æ", oe: "œ", ss: "ß" };
const WITHIN = "['’‘ʼ`\\p{M}\\u00ad]*"; // what may stand inside a word, and is passed over
const MOST_HITS = 2000;
let hits = [], hit = -1;

// Without accents, and of the same length, so that a place in it is a place in the text.
const unaccented = (text) => text.replace(/[\u00c0-\u024f\u1e00-\u1eff]/g, (letter) => letter.normalize("NFD")[0]);

function patternFor(typed) {
  let plain = unaccented(typed.normalize("NFKC").toLowerCase()).replace(/['’‘ʼ`\p{M}]/gu, "");
  for (const [letters, joined] of Object.entries(LIGATURES)) plain = plain.replaceAll(joined, letters);
  const words = plain.match(/[\p{L}\p{N}]+/gu) ?? [];
  if (words.join("").length < 2) return null;
  const piece = (letters) => (LIGATURES[letters] ? `(?:${[...letters].join(WITHIN)}|${LIGATURES[letters]})` : letters);
  const word = (letters) => letters.match(/ff[il]|f[fil]|[ao]e|ss|./gu).map(piece).join(WITHIN);
  return new RegExp(words.map(word).join("[^\\p{L}\\p{N}]*"), "giu");
}

function spansIn(paper, field, pattern) {
  paper.plain ??= { label: unaccented(paper.label), text: unaccented(paper.text) };
  const found = [...paper.plain[field].matchAll(pattern)].slice(0, MOST_HITS);
  return found.map((match) => ({ start: match.index, end: match.index + match[0].length }));
}

function drawDocuments() {
  const pattern = patternFor($("find").value);
  [hits, hit] = [[], -1];
  const leaves = data.moments[item().moment].documents.flatMap((number) => {
    const paper = data.documents[number];
    const [inLabel, inText] = ["label", "text"].map((field) => (pattern ? spansIn(paper, field, pattern) : []));
    const found = inLabel.length + inText.length;
    if (pattern && !found) return [];
    const body = element("div");
    const leaf = element("details", element("summary", ...marked(paper.label, inLabel), found ? ` (${found})` : ""), body);
    body.className = "text";
    leaf.fill = () => body.firstChild || body.append(...marked(paper.text, inText));
    leaf.ontoggle = () => {
      if (!leaf.open || body.firstChild) return;
      leaf.fill();
      reveal(body.querySelector("mark"));
    };
    for (let nth = 0; nth < found; nth++) hits.push([leaf, nth]);
    return [leaf];
  });
  $("documents").replaceChildren(...(leaves.length ? leaves : [element("small", "No document has those words.")]));
  $("found").textContent = pattern ? `${hits.length} found` : "";
  $("later").disabled = $("earlier").disabled = !hits.length;
}

function reveal(mark) {
  if (!mark) return;
  const pane = $("documents");
  pane.scrollTop += mark.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
  mark.scrollIntoView({ block: "nearest" });
}

function stepHits(step) {
  if (!hits.length) return;
  hit = (Math.max(hit, step < 0 ? 0 : -1) + step + hits.length) % hits.length;
  const [leaf, nth] = hits[hit];
  leaf.fill();
  leaf.open = true;
  $("documents").querySelector(".current")?.classList.remove("current");
  const mark = leaf.querySelectorAll("mark")[nth];
  mark.className = "current";
  reveal(mark);
  $("found").textContent = `${hit + 1} of ${hits.length}`;
}

$("find").oninput = drawDocuments;
$("find").onkeydown = (event) => {
  if (event.key === "Enter") stepHits(event.shiftKey ? -1 : 1);
};
$("later").onclick = () => stepHits(1);
$("earlier").onclick = () => stepHits(-1);
$("search").onclick = () => {
  $("find").focus();
  $("find").select();
};
