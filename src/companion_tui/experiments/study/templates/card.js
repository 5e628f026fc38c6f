// One rater's scores: kept in this browser after every change, and saved as a small file.
const data = JSON.parse(document.getElementById("data").textContent);
const LEVELS = ["high", "moderate", "failure", "cannot-judge"];
const GUESSES = ["", "own", "later", "nothing", "unsure"];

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
const isScore = (s) =>
  ["id", "at", "note"].every((field) => typeof s?.[field] === "string") &&
  Number.isInteger(s.seconds) && GUESSES.includes(s.guess) &&
  Object.values(s.levels ?? { missing: "" }).every((level) => LEVELS.includes(level)) &&
  Array.isArray(s.flags) && s.flags.every((flag) => typeof flag?.text === "string");

class Card {
  constructor(rater) {
    this.rater = rater;
    this.name = `scores/${rater.toLowerCase()}`;
    this.scores = new Map();
    this.take(shelf.read(this.name));
  }

  // Of two scores for one answer the later stands, so a second tab or an old file loses nothing.
  take(scores) {
    for (const score of Array.isArray(scores) ? scores.filter(isScore) : []) {
      if (score.at > this.get(score.id).at) this.scores.set(score.id, score);
    }
  }

  get(id) { return this.scores.get(id) ?? blank(id); }

  keep(score) {
    this.take(shelf.read(this.name));
    if (score) this.scores.set(score.id, { ...score, at: new Date().toISOString() });
    return shelf.write(this.name, [...this.scores.values()]);
  }

  download() {
    this.keep();
    const { format, study } = data;
    const file = { format, study, rater: this.rater, judge: "human", scores: [...this.scores.values()] };
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([JSON.stringify(file)], { type: "application/json" }));
    link.download = `scores-${this.rater.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 40)}.json`;
    link.click();
    return link.download;
  }
}
