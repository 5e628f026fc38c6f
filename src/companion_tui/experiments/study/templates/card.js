// One rater's scores: kept in this browser after every change, and saved as a small file.
const data = JSON.parse(document.getElementById("data").textContent);
const LEVELS = ["high", "moderate", "failure", "cannot-judge"];
const GUESSES = ["", "own", "later", "nothing", "other", "unsure"];

// A private window, or a full disk, may refuse storage. Scoring goes on without it.
const shelf = {
  read(name) {
    try { return JSON.parse(localStorage.getItem(`companion/${data.study}/${name}`)); }
    catch { return null; }
  },
  write(name, value) {
    try { localStorage.setItem(`companion/${data.study}/${name}`, JSON.stringify(value)); }
    catch { return false; }
    return true;
  },
};

const blank = (id) => ({ id, at: "", seconds: 0, guess: "", note: "", levels: {}, flags: [] });
const isScored = (score) => data.axes.every((axis) => LEVELS.includes(score.levels[axis]));
const isBegun = (score) => Boolean(Object.keys(score.levels).length || score.note.trim() || score.flags.length);
const isScore = (s) =>
  ["id", "at", "note"].every((field) => typeof s?.[field] === "string") &&
  Number.isInteger(s.seconds) && GUESSES.includes(s.guess) &&
  Object.values(s.levels ?? { missing: "" }).every((level) => LEVELS.includes(level)) &&
  Array.isArray(s.flags) && s.flags.every((flag) => typeof flag?.text === "string");
const listOf = (value, isWanted) => (Array.isArray(value) ? value.filter(isWanted) : []);
const isName = (name) => typeof name === "string" && name.trim() !== "" && name.length <= 200;
const keyOf = (rater) => rater.trim().replace(/\s+/g, " ").toLowerCase();

// Now, unless this clock is slow: a correction must be later than whatever it corrects.
function stampAfter(earlier) {
  const time = (at) => Date.parse(at) || 0;
  return new Date(Math.max(Date.now(), time(earlier) + 1, time(data.after) + 1000)).toISOString();
}

// Other tabs share the storage, so every change is made to the score as it is there now.
class Card {
  constructor(rater) {
    this.scores = new Map();
    this.formerly = [];
    this.rater = rater;
    this.refresh();
  }

  read(what) { return shelf.read(`${what}/${keyOf(this.rater)}`); }

  write(what, value) { return shelf.write(`${what}/${keyOf(this.rater)}`, value); }

  refresh() {
    const passed = new Set();
    for (let name; isName((name = this.read("renamed"))) && !passed.has(name); passed.add(name)) this.rater = name;
    this.take(this.read("scores"), this.read("formerly"));
  }

  // Of two scores for one answer the later stands, so a second tab or an old file loses nothing.
  take(scores, formerly) {
    for (const score of listOf(scores, isScore)) {
      if (score.at > this.get(score.id).at) this.scores.set(score.id, score);
    }
    const names = new Set([...this.formerly, ...listOf(formerly, isName)]);
    this.formerly = [...names].filter((name) => name !== this.rater);
  }

  get(id) { return this.scores.get(id) ?? blank(id); }

  get begun() { return [...this.scores.values()].filter(isBegun).length; }

  // Returns false if the browser would not keep it.
  keep(id, edit) {
    this.refresh();
    if (edit) this.scores.set(id, { ...this.get(id), ...edit(this.get(id)), at: stampAfter(this.get(id).at) });
    return this.write("formerly", this.formerly) && this.write("scores", [...this.scores.values()]);
  }

  rename(rater) {
    this.refresh();
    const place = this.read("place");
    this.write("renamed", rater);
    this.formerly.push(this.rater);
    this.rater = rater;
    this.write("renamed", null);
    this.write("place", place);
    this.keep();
  }

  download() {
    this.keep();
    const { format, study } = data, { rater, formerly } = this;
    const file = { format, study, rater, judge: "human", formerly, scores: [...this.scores.values()] };
    const link = document.createElement("a");
    const name = rater.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 40);
    link.href = URL.createObjectURL(new Blob([JSON.stringify(file)], { type: "application/json" }));
    link.download = `scores-${data.subject}-${study.slice(0, 6)}-${name}.json`;
    link.click();
    return link.download;
  }
}
