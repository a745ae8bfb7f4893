// What a learner has done, kept in their browser. engine/lesson/answers.cpp reads the file that it saves.

/** @typedef {{lesson: string, question: string, choice: string, right: boolean | null}} Answer */
/** @typedef {{learner: string, answers: Answer[], done: string[], places: Record<string, [number, number]>}} Kept */

// biome-ignore lint/correctness/noUnusedVariables: page.js uses it
class Progress {
  static key = "crossings-progress-1";

  constructor() {
    const learner = crypto.getRandomValues(new Uint32Array(4)).join("-");
    /** @type {Kept} */
    this.kept = { learner, answers: [], done: [], places: {} };
    this.read();
  }

  /** Again before each change, since another page may be open. */
  read() {
    try {
      Object.assign(this.kept, JSON.parse(localStorage.getItem(Progress.key) ?? "{}"));
    } catch {
      // A mail program's preview may have no storage. The page then remembers only while it is open.
    }
  }

  /** @param {(kept: Kept) => void} change */
  update(change) {
    this.read();
    change(this.kept);
    try {
      localStorage.setItem(Progress.key, JSON.stringify(this.kept));
    } catch {
      // As above.
    }
  }

  /**
   * @param {string} lesson
   * @param {string} question
   */
  answerTo(lesson, question) {
    return this.kept.answers.find((one) => one.lesson === lesson && one.question === question);
  }

  /** @param {Answer} answer */
  note(answer) {
    this.update((kept) => {
      const earlier = this.answerTo(answer.lesson, answer.question);
      kept.answers = [...kept.answers.filter((one) => one !== earlier), answer];
    });
  }

  save() {
    const { learner, answers } = this.kept;
    const file = JSON.stringify({ format: "crossings-answers", version: 1, learner, answers }, null, 1);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([file], { type: "application/json" }));
    link.download = "answers.json";
    link.click();
  }
}
