// The page. Text is only ever set as text.
const $ = (id) => document.getElementById(id);
const LONGEST_PAUSE = 300; // seconds; any longer and the rater was away
const undone = [];
let card, place = 0, since = Date.now(), unsaved = false, shownMoment, picked, fading, isNewNote;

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
  for (const id of ["welcome", "desk", "list", "done"]) $(id).hidden = id !== page;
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

function draw() {
  const { text, question, moment, cut_short } = item(), given = score();
  const done = data.items.filter(isDone).length, { title, date } = data.moments[moment];
  $("who").textContent = `Scoring as ${card.rater}`;
  Object.assign($("bar"), { max: data.items.length, value: done });
  $("tally").textContent = `${done} of ${data.items.length} scored`;
  $("moment").replaceChildren(`Answer ${place + 1} of ${data.items.length} · `, element("b", date), title === date ? "" : ` · ${title}`);
  $("question").textContent = question;
  $("cut").hidden = !cut_short;
  // Flags count code points, as Companion does. Strings here count UTF-16 units.
  const units = (offset) => [...text].slice(0, offset).join("").length;
  $("answer").replaceChildren(...marked(text, given.flags.map((f) => ({ start: units(f.start), end: units(f.end) }))));
  $("flags").replaceChildren(...given.flags.map((flag) => {
    const remove = element("button", "Remove");
    remove.onclick = () => change(withoutFlag(flag), withFlag(flag));
    return element("li", `⚑ “${flag.text}” (${flag.kind}) ${flag.note}`, remove);
  }));
  for (const button of document.querySelectorAll("[data-value]")) {
    const { axis, value } = button.dataset;
    button.setAttribute("aria-pressed", value === (axis ? given.levels[axis] : given.guess));
    if (!axis) button.setAttribute("aria-disabled", !isScored(given));
  }
  if ($("note").value !== given.note) $("note").value = given.note;
  $("undo").disabled = !undone.length;
  $("back").disabled = !place;
  if (shownMoment !== moment) drawDocuments();
  shownMoment = moment;
}

function drawList() {
  $("answers").replaceChildren(...data.items.map((each, number) => {
    const given = card.get(each.id), state = isScored(given) ? "scored" : isBegun(given) ? "begun" : "to do";
    const extras = [given.note.trim() && "note", given.flags.length && "flagged"].filter(Boolean);
    const about = element("span", element("small", data.moments[each.moment].date), each.question);
    const button = element("button", element("b", `${number + 1}`), about, element("i", [state, ...extras].join(", ")));
    button.dataset.state = state;
    button.setAttribute("aria-current", number === place);
    button.onclick = () => go(number);
    return button;
  }));
}

function go(to) {
  [place, since, picked] = [to, Date.now(), null];
  card.refresh();
  card.write("place", item().id);
  draw();
  turnTo("desk");
}

function goToUnscored(from) {
  const order = [...data.items.keys()];
  const to = [...order.slice(from), ...order].find((number) => !isDone(data.items[number]));
  go(to ?? place);
  if (to !== undefined) return;
  $("last-step").textContent = "One step is left: save your scores, and send that file to whoever gave you this page.";
  turnTo("done");
}

function keep(edit) {
  const spent = Math.min(LONGEST_PAUSE, Math.max(0, Math.round((Date.now() - since) / 1000)));
  if (spent) since = Date.now();
  unsaved = !card.keep(item().id, (given) => ({ ...edit(given), seconds: given.seconds + spent }));
  if (unsaved) tell("This browser is not keeping your place. Save your scores before you close it.");
}

// An edit gives the fields that it changes, and so does its undoing: neither touches the rest.
function change(edit, undo) {
  undone.push([place, undo]);
  keep(edit);
  draw();
}

const withFields = (fields) => () => fields;
const withFlag = (flag) => ({ flags }) => ({ flags: [...flags, flag] });
const withoutFlag = (flag) => ({ flags }) => ({ flags: flags.filter((f) => JSON.stringify(f) !== JSON.stringify(flag)) });
const withLevel = (axis, level) => ({ levels }) => ({
  levels: Object.fromEntries(Object.entries({ ...levels, [axis]: level }).filter(([, given]) => given)),
});

for (const button of document.querySelectorAll("[data-value]")) {
  button.onclick = (event) => {
    if (event.detail > 1) return; // the second click of two, which may have landed on the next answer
    card.refresh();
    const { axis, value } = button.dataset, before = score();
    if (axis) return change(withLevel(axis, value), withLevel(axis, before.levels[axis]));
    if (!isScored(before)) return tell("Score each row first. The guess comes last, and moves you on.");
    change(withFields({ guess: value }), withFields({ guess: before.guess }));
    goToUnscored(place + 1);
  };
}

$("undo").onclick = () => {
  const [to, undo] = undone.pop();
  place = to;
  keep(undo);
  go(to);
};
$("back").onclick = () => go(place - 1);
$("next").onclick = () => (place + 1 < data.items.length ? go(place + 1) : goToUnscored(0));
$("write").onclick = () => $("note").focus();
$("note").onfocus = () => {
  card.refresh();
  draw();
  isNewNote = true;
};
$("note").oninput = () => {
  if (isNewNote) undone.push([place, withFields({ note: score().note })]); // one undo for a whole note
  isNewNote = false;
  keep(withFields({ note: $("note").value }));
  draw();
};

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
    if (event.submitter.value) change(withFlag(flag), withoutFlag(flag));
  };
  $("flagging").showModal();
};

addEventListener("keydown", (event) => {
  const key = (event.key ?? "").toLowerCase(), target = event.target;
  if (!card || !$("welcome").hidden || $("flagging").open || event.altKey) return;
  if (target.matches("input, textarea")) {
    // Only Escape leaves a box. After Enter, people go on typing.
    if (key === "escape" && !event.isComposing) {
      event.preventDefault();
      target.blur();
    }
    return;
  }
  if (key === "escape" && !$("list").hidden) return go(place);
  const meant = event.ctrlKey || event.metaKey ? { z: "u" }[key] : key;
  const button = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === meant);
  const selecting = event.shiftKey && key.startsWith("arrow");
  if (!button || selecting || ($("desk").hidden && !["u", "l"].includes(meant))) return;
  event.preventDefault();
  if (!event.repeat) button.click();
});

function begin(opened) {
  if (card !== opened) [card, undone.length] = [opened, 0];
  card.keep();
  shelf.write("rater", ($("rater").value = card.rater));
  $("whose").hidden = true;
  const kept = data.items.findIndex((each) => each.id === card.read("place"));
  kept < 0 ? goToUnscored(0) : go(kept);
}

const typedName = () => $("rater").value.trim();
const lastCard = () => card ?? (isName(shelf.read("rater")) ? new Card(shelf.read("rater")) : null);

$("start").onsubmit = (event) => {
  event.preventDefault();
  const last = lastCard(), opened = new Card(typedName());
  if (last?.rater === typedName()) return begin(last);
  if (last && keyOf(last.rater) === keyOf(typedName())) return $("same").click();
  if (!last?.begun || (opened.begun && opened.rater !== last.rater)) return begin(opened);
  $("earlier-name").textContent = `This browser has scores by ${last.rater}. Are they yours?`;
  $("whose").hidden = false;
  $("same").focus();
};
$("same").onclick = () => {
  const last = lastCard();
  if (!typedName()) return $("rater").focus();
  last.rename(typedName());
  begin(last);
};
$("another").onclick = () => {
  if (!typedName()) return $("rater").focus();
  shelf.write(`renamed/${keyOf(typedName())}`, null);
  begin(new Card(typedName()));
};
$("load").onchange = async () => {
  const file = await $("load").files[0]?.text().then(JSON.parse).catch(() => null);
  $("load").value = "";
  if (file?.study !== data.study || !isName(file.rater)) return tell("That is not a score file for this study.");
  const opened = card?.rater === file.rater ? card : new Card(file.rater);
  opened.take(file.scores, file.formerly);
  opened.write("place", null);
  begin(opened);
};
$("save").onclick = $("finish").onclick = () => {
  const saved = `Saved as ${card.download()}, with your downloads.`, left = data.items.filter((each) => !isDone(each)).length;
  $("last-step").textContent = `${saved} Send that file to whoever gave you this page.`;
  if ($("done").hidden) tell(`${saved} ${left ? `${left} still to score: save again when you finish.` : "Send that file back."}`);
  unsaved = false;
};
$("help").onclick = $("who").onclick = () => turnTo("welcome");
$("all").onclick = $("review").onclick = () => {
  if (!$("list").hidden) return go(place);
  card.refresh();
  drawList();
  turnTo("list");
  $("answers").children[place].focus();
};
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
for (const name of ["storage", "focus"]) {
  addEventListener(name, () => {
    card?.refresh();
    if (card && !$("desk").hidden) draw();
  });
}

// A name that she has corrected stands before the one that the packet was made for.
$("rater").value = data.rater ? new Card(data.rater).rater : lastCard()?.rater ?? "";
$("rater").focus({ preventScroll: true });
