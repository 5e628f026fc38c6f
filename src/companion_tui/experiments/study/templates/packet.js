// The page. Text is only ever set as text.
const $ = (id) => document.getElementById(id);
const LONGEST_PAUSE = 300; // seconds; any longer and the rater was away
const undone = [];
let card, place = 0, since = Date.now(), unsaved = false, shownMoment, picked, fading;

const item = () => data.items[place];
const score = () => card.get(item().id);
const isDone = (each) => isScored(card.get(each.id));

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function tell(words) {
  $("status").textContent = words;
  clearTimeout(fading);
  fading = setTimeout(() => ($("status").textContent = ""), 6000);
}

function turnTo(page) {
  for (const id of ["welcome", "desk", "done"]) $(id).hidden = id !== page;
  $("tools").hidden = !card;
  document.activeElement.blur();
  scrollTo(0, 0);
}

function marked(letters, spans) {
  const pieces = [];
  let at = 0;
  for (const { start, end } of [...spans].sort((a, b) => a.start - b.start)) {
    if (end <= at) continue;
    pieces.push(letters.slice(at, start), element("mark", letters.slice(Math.max(at, start), end)));
    at = end;
  }
  return [...pieces, letters.slice(at)];
}

function drawDocuments() {
  const sought = $("find").value.trim().replace(/[.*+?^$\{\}()|[\]\\]/g, "\\$&").replace(/\s+/g, "\\s+");
  const leaves = data.moments[item().moment].documents.flatMap((number) => {
    const { label, text } = data.documents[number];
    const found = sought.length > 2 ? [...text.matchAll(new RegExp(sought, "gi"))] : null;
    if (found && !found.length) return [];
    const body = element("div");
    const leaf = element("details", element("summary", label, found ? ` (${found.length})` : ""), body);
    body.className = "text";
    leaf.ontoggle = () => {
      const spans = (found ?? []).map((hit) => ({ start: hit.index, end: hit.index + hit[0].length }));
      body.replaceChildren(...(leaf.open ? marked(text, spans) : []));
      body.querySelector("mark")?.scrollIntoView({ block: "center" });
    };
    return [leaf];
  });
  $("documents").replaceChildren(...(leaves.length ? leaves : [element("small", "No document has those words.")]));
}

function draw() {
  const { text, question, moment, cut_short } = item(), given = score();
  const done = data.items.filter(isDone).length, { title, date } = data.moments[moment];
  Object.assign($("bar"), { max: data.items.length, value: done });
  $("tally").textContent = `${done} of ${data.items.length} scored`;
  $("moment").replaceChildren(`Answer ${place + 1} · `, element("b", date), title === date ? "" : ` · ${title}`);
  $("question").textContent = question;
  $("cut").hidden = !cut_short;
  // Flags count code points, as Companion does. Strings here count UTF-16 units.
  const units = (offset) => [...text].slice(0, offset).join("").length;
  $("answer").replaceChildren(...marked(text, given.flags.map((f) => ({ start: units(f.start), end: units(f.end) }))));
  $("flags").replaceChildren(...given.flags.map((flag) => {
    const remove = element("button", "Remove");
    remove.onclick = () => change({ flags: score().flags.filter((other) => other !== flag) });
    return element("li", `⚑ “${flag.text}” (${flag.kind}) ${flag.note}`, remove);
  }));
  for (const button of document.querySelectorAll("[data-value]")) {
    const { axis, value } = button.dataset;
    button.setAttribute("aria-pressed", value === (axis ? given.levels[axis] : given.guess));
  }
  if ($("note").value !== given.note) $("note").value = given.note;
  $("undo").disabled = !undone.length;
  $("back").disabled = !place;
  if (shownMoment !== moment) drawDocuments();
  shownMoment = moment;
}

function go(to) {
  [place, since, picked] = [to, Date.now(), null];
  draw();
  turnTo("desk");
}

function goToUnscored(from) {
  const order = [...data.items.keys()];
  const to = [...order.slice(from), ...order].find((number) => !isDone(data.items[number]));
  go(to ?? place);
  if (to === undefined) turnTo("done");
}

function keep(changed) {
  const seconds = changed.seconds + Math.min(LONGEST_PAUSE, Math.round((Date.now() - since) / 1000));
  if (seconds > changed.seconds) since = Date.now();
  unsaved = !card.keep({ ...changed, seconds });
  if (unsaved) tell("This browser is not keeping your place. Save your scores before you close it.");
}

function change(fields) {
  undone.push([place, score()]);
  keep({ ...score(), ...fields });
  draw();
}

for (const button of document.querySelectorAll("[data-value]")) {
  button.onclick = () => {
    const { axis, value } = button.dataset, wasScored = isScored(score());
    change(axis ? { levels: { ...score().levels, [axis]: value } } : { guess: value });
    if (isScored(score()) && score().guess && !(axis && wasScored)) goToUnscored(place + 1);
  };
}

$("undo").onclick = () => {
  const [to, before] = undone.pop();
  keep(before);
  go(to);
};
$("back").onclick = () => go(place - 1);
$("next").onclick = () => (place + 1 < data.items.length ? go(place + 1) : goToUnscored(0));
$("write").onclick = () => $("note").focus();
$("note").onfocus = () => ($("note").dataset.fresh = "yes");
$("note").oninput = () => {
  const note = $("note").value;
  $("note").dataset.fresh ? change({ note }) : keep({ ...score(), note }); // one undo for a whole note
  $("note").dataset.fresh = "";
};
$("find").oninput = drawDocuments;

function selectedWords() {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.getRangeAt(0).intersectsNode($("answer"))) return null;
  const range = selection.getRangeAt(0), letters = [...item().text];
  const offset = (node, at) => {
    const before = new Range();
    before.setStart($("answer"), 0);
    before.setEnd(node, at);
    return Math.min(letters.length, [...before.toString()].length);
  };
  let start = offset(range.startContainer, range.startOffset), end = offset(range.endContainer, range.endOffset);
  while (start < end && !letters[start].trim()) start++;
  while (start < end && !letters[end - 1].trim()) end--;
  return start < end ? { text: letters.slice(start, end).join(""), start, end } : null;
}

// A tap clears the selection before the click arrives.
$("flag").onpointerdown = () => (picked = selectedWords());
$("flag").onclick = () => {
  const words = selectedWords() ?? picked;
  picked = null;
  if (!words) return tell("Select some words in the answer first.");
  $("flagged").textContent = `“${words.text}”`;
  $("kind").value = /\s/.test(words.text) ? "phrase" : "word";
  $("why").value = "";
  $("flagging").onsubmit = (event) => {
    const flag = { ...words, kind: $("kind").value, note: $("why").value.trim() };
    document.activeElement.blur(); // or the next key may go to the closed dialog
    if (event.submitter.value) change({ flags: [...score().flags, flag] });
  };
  $("flagging").showModal();
};

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase(), target = event.target;
  if (!card || !$("welcome").hidden || $("flagging").open || event.altKey) return;
  if (target.matches("input, textarea")) {
    if (key === "escape" || (key === "enter" && !event.shiftKey)) {
      event.preventDefault();
      target.blur();
    }
    return;
  }
  const command = event.ctrlKey || event.metaKey;
  const meant = command ? { z: "u" }[key] : key === "enter" && target === document.body ? "arrowright" : key;
  const button = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === meant);
  const selecting = event.shiftKey && key.startsWith("arrow");
  if (!button || selecting || ($("desk").hidden && meant !== "u")) return;
  event.preventDefault();
  if (!event.repeat) button.click();
});

function begin(rater, scores) {
  if (card?.rater !== rater) [card, undone.length] = [new Card(rater), 0];
  card.take(scores);
  card.keep();
  shelf.write("rater", rater);
  goToUnscored(0);
}

$("start").onsubmit = (event) => {
  event.preventDefault();
  begin($("rater").value.trim());
};
$("load").onchange = async () => {
  const file = await $("load").files[0]?.text().then(JSON.parse).catch(() => null);
  $("load").value = "";
  if (file?.study !== data.study || typeof file.rater !== "string" || !file.rater.trim()) {
    return tell("That is not a score file for this study.");
  }
  begin(($("rater").value = file.rater), file.scores);
};
$("save").onclick = $("finish").onclick = () => {
  tell(`Saved as ${card.download()}, with your downloads. Send that file back.`);
  unsaved = false;
};
$("help").onclick = () => turnTo("welcome");
$("review").onclick = () => go(0);
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

$("rater").value = data.rater || (shelf.read("rater") ?? "");
$("rater").focus({ preventScroll: true });
