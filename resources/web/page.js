// Steps through the beats that ui/publish/web_page.cpp has written into the page.

/** @typedef {{text: string, bold?: true, italic?: true, code?: true, link?: string}[][]} Prose */
/**
 * @typedef {object} Version A beat at one value of its lesson's knob.
 * @property {Prose} say
 * @property {Prose} explanation
 * @property {number | null} answer
 * @property {string} lines
 * @property {boolean} pair
 * @property {number} wide
 * @property {number} upright
 */
/** @typedef {{title: string, choices: string[], predicts: boolean, offersKnob: boolean, settles: number | null}} Beat */
/**
 * @typedef {object} Part
 * @property {string} title
 * @property {string} name
 * @property {string} chapter
 * @property {string} [cover]
 * @property {string} [knob]
 * @property {number} usual
 * @property {Beat[]} beats
 * @property {{value: string, versions: Version[]}[]} settings
 */

/**
 * @template {Element} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
function find(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) {
    throw new Error(`The page has no ${id}.`);
  }
  return found;
}

/** @param {string} id */
const element = (id) => find(id, HTMLElement);

/** @type {{title: string, glossary: Record<string, string>, parts: Part[]}} */
const course = JSON.parse(element("course").textContent ?? "");
const progress = new Progress();
const picture = find("picture", SVGSVGElement);
const seekBar = find("seek", HTMLInputElement);
const knob = find("knob-values", HTMLSelectElement);
const glossary = find("glossary", HTMLDialogElement);
const upright = matchMedia("(max-width: 700px) and (orientation: portrait)");
const still = matchMedia("(prefers-reduced-motion: reduce)");

const place = { part: 0, beat: 0, setting: 0, revealed: false, inContents: false };
/** @type {{film: Film | null, frame: number, began: number | null, asked: number, lit: number}} `began` is set while it plays. */
const playback = { film: null, frame: 0, began: null, asked: 0, lit: -1 };

const part = () => course.parts[place.part];
const beat = () => part().beats[place.beat];
const versionOf = (/** @type {number} */ index) => part().settings[place.setting].versions[index];
const isQuiz = () => beat().choices.length > 0 && !beat().predicts;

/**
 * @param {string} name
 * @param {string} words
 */
function make(name, words, className = "") {
  return Object.assign(document.createElement(name), { textContent: words, className });
}

/**
 * @param {string} words
 * @param {() => void} pressed
 */
function button(words, pressed, className = "") {
  const made = make("button", words, className);
  made.addEventListener("click", pressed);
  return made;
}

/** @param {string} id @param {string} words */
function setWords(id, words) {
  Object.assign(element(id), { textContent: words, hidden: words === "" });
}

function showGlossary(chosen = "") {
  const entries = Object.entries(course.glossary);
  element("terms").replaceChildren(
    ...entries.flatMap(([term, meaning]) => [make("dt", term, term === chosen ? "chosen" : ""), make("dd", meaning)]),
  );
  glossary.showModal();
  glossary.querySelector(".chosen")?.scrollIntoView({ block: "center" });
}

/** @param {Prose[number][number]} run */
function runOf({ text, bold, italic, code, link = "" }) {
  if (link.startsWith("glossary:")) {
    const term = Object.assign(make("a", text, "term"), { href: "#glossary" });
    term.addEventListener("click", (event) => {
      event.preventDefault();
      showGlossary(decodeURIComponent(link.slice("glossary:".length)));
    });
    return term;
  }
  if (/^https?:\/\//.test(link)) {
    return Object.assign(make("a", text), { href: link, target: "_blank", rel: "noreferrer" });
  }
  return make(code ? "code" : "span", text, `${bold ? "bold" : ""} ${italic ? "italic" : ""}`);
}

/** @param {string} id @param {Prose} prose */
function setProse(id, prose) {
  const paragraphs = prose.map((runs) => {
    const paragraph = make("p", "");
    paragraph.append(...runs.map(runOf));
    return paragraph;
  });
  element(id).replaceChildren(...paragraphs);
}

/** @param {number} frame */
function seek(frame) {
  const { film } = playback;
  if (film) {
    playback.frame = Math.max(Math.min(frame, film.last), 0);
    film.draw(picture, film.frames[playback.frame]);
    seekBar.value = String(playback.frame);
    if (element("caption").textContent !== film.captionAt(playback.frame)) {
      element("caption").textContent = film.captionAt(playback.frame);
    }
  }
}

function pause() {
  playback.began = null;
  element("play").textContent = "Play";
}

function advance() {
  const { film, began } = playback;
  if (!film || began === null) {
    return;
  }
  const frame = Math.floor(((performance.now() - began) / 1000) * film.data.rate);
  if (frame !== playback.frame) {
    seek(frame);
  }
  if (frame >= film.last) {
    pause();
  } else {
    requestAnimationFrame(advance);
  }
}

function play() {
  const { film } = playback;
  if (film) {
    seek(playback.frame < film.last ? playback.frame : 0);
    playback.began = performance.now() - (playback.frame * 1000) / film.data.rate;
    element("play").textContent = "Pause";
    advance();
  }
}

function togglePlaying() {
  if (playback.began === null) {
    play();
  } else {
    pause();
  }
}

/**
 * A phone has no height to spare for the blank above and below a chart.
 * @param {Film} film
 */
function trimPicture(film) {
  const margin = 16;
  const { y, height } = picture.getBBox();
  picture.setAttribute("viewBox", `0 ${y - margin} ${film.data.size[0]} ${height + 2 * margin}`);
}

/** @param {boolean} moves */
async function showFilm(moves) {
  pause();
  playback.film = null;
  playback.lit = -1;
  playback.asked += 1;
  const { asked } = playback;
  const version = versionOf(place.beat);
  const film = await Film.unpack(upright.matches ? version.upright : version.wide);
  if (asked !== playback.asked) {
    return;
  }
  playback.film = film;
  element("lesson").classList.toggle("pair", version.pair);
  element("transport").hidden = film.last === 0;
  seekBar.max = String(film.last);
  seek(film.last);
  if (upright.matches && film.last === 0) {
    trimPicture(film);
  }
  if (moves && !still.matches) {
    play();
  }
}

/** @param {number} index */
function choose(index) {
  const right = beat().predicts ? null : index === versionOf(place.beat).answer;
  progress.note({ lesson: part().name, question: beat().title, choice: beat().choices[index], right });
  place.revealed = isQuiz();
  showWords();
  element("next").focus({ preventScroll: true });
}

/** @param {string} choice @param {number} index */
function choiceButton(choice, index) {
  const chosen = progress.answerTo(part().name, beat().title)?.choice === choice;
  if (!place.revealed) {
    return button(`${String.fromCharCode(65 + index)}. ${choice}`, () => choose(index), chosen ? "chosen" : "");
  }
  const right = index === versionOf(place.beat).answer;
  const judged = make("button", `${right ? "Right" : "Not quite"}: ${choice}`, right ? "right" : "wrong");
  return Object.assign(judged, { disabled: true, hidden: !right && !chosen });
}

/** Says how the prediction that this beat settles came out, and notes that. */
function settlePrediction() {
  const { settles } = beat();
  const answer = settles === null ? null : versionOf(settles).answer;
  if (settles === null || answer === null) {
    return "";
  }
  const asked = part().beats[settles];
  const predicted = progress.answerTo(part().name, asked.title);
  if (!predicted) {
    return `The answer to “${asked.title}” is: ${asked.choices[answer]}.`;
  }
  const right = predicted.choice === asked.choices[answer];
  if (place.setting === part().usual) {
    progress.note({ ...predicted, right });
  }
  return `${right ? "You predicted it" : "The run says otherwise"}: ${asked.choices[answer]}.`;
}

function nextLabel() {
  if (isQuiz() && !place.revealed) {
    return "Answer";
  }
  if (place.beat + 1 < part().beats.length) {
    return "Next";
  }
  return place.part + 1 < course.parts.length ? "Next lesson" : "Finish";
}

function showWords() {
  const version = versionOf(place.beat);
  const steps = part().beats.map(({ title }, index) => {
    const step = button("", () => go(place.part, index), index <= place.beat ? "reached" : "");
    return Object.assign(step, { title, ariaLabel: title, tabIndex: -1 });
  });
  element("steps").replaceChildren(...steps);
  setWords("part-title", part().title);
  setWords("title", beat().title);
  setProse("say", version.say);
  setWords("verdict", settlePrediction());
  setWords("lines", version.pair ? "" : version.lines);
  element("choices").replaceChildren(...beat().choices.map(choiceButton));
  setProse("explanation", place.revealed ? version.explanation : []);
  const isTurned = place.setting !== part().usual;
  element("knob").hidden = !part().knob || !(beat().offersKnob || isTurned);
  element("knob-name").textContent = part().knob ?? "";
  knob.replaceChildren(...part().settings.map(({ value }) => new Option(value)));
  knob.selectedIndex = place.setting;
  element("turned").hidden = !isTurned;
  element("next").textContent = nextLabel();
  find("back", HTMLButtonElement).disabled = place.part === 0 && place.beat === 0;
}

/** @param {boolean} shown */
function setContentsShown(shown) {
  place.inContents = shown;
  element("contents").hidden = !shown;
  element("lesson").hidden = shown;
  element("contents-button").hidden = shown;
}

/** @param {number} partIndex @param {number} beatIndex */
function go(partIndex, beatIndex, moves = true) {
  if (partIndex !== place.part) {
    place.setting = course.parts[partIndex].usual;
  }
  Object.assign(place, { part: partIndex, beat: beatIndex });
  place.revealed = isQuiz() && progress.answerTo(part().name, beat().title) !== undefined;
  progress.update((kept) => {
    kept.places[course.title] = [partIndex, beatIndex];
  });
  setContentsShown(false);
  showWords();
  scrollTo(0, 0);
  void showFilm(moves);
}

/** @param {Part} one @param {number} index */
function tileOf(one, index) {
  const tile = button("", () => go(index, 0));
  if (one.cover) {
    tile.append(Object.assign(new Image(), { src: `data:image/png;base64,${one.cover}`, alt: "" }));
  }
  const state = progress.kept.done.includes(one.name) ? "Done" : `${one.beats.length} steps`;
  tile.append(make("span", one.title, "bold"), make("span", state, "muted"));
  return tile;
}

function showContents() {
  pause();
  /** @type {HTMLElement[]} */
  const chapters = [];
  for (const [index, one] of course.parts.entries()) {
    if (one.chapter !== course.parts[index - 1]?.chapter) {
      chapters.push(...(one.chapter ? [make("h2", one.chapter)] : []), make("div", "", "tiles"));
    }
    chapters.at(-1)?.append(tileOf(one, index));
  }
  const done = course.parts.filter(({ name }) => progress.kept.done.includes(name)).length;
  element("chapters").replaceChildren(...chapters);
  setWords("course-title", course.title);
  setWords("done", `${done} of ${course.parts.length} done`);
  element("part-title").textContent = "";
  element("start").textContent = place.part === 0 && place.beat === 0 ? "Start" : "Go on";
  setContentsShown(true);
  element("start").focus();
}

function next() {
  if (playback.began !== null) {
    pause();
    seek(Number.POSITIVE_INFINITY);
  } else if (isQuiz() && !place.revealed) {
    place.revealed = true;
    showWords();
  } else if (place.beat + 1 < part().beats.length) {
    go(place.part, place.beat + 1);
  } else {
    progress.update((kept) => {
      kept.done = [...new Set([...kept.done, part().name])];
    });
    if (place.part + 1 < course.parts.length) {
      go(place.part + 1, 0);
    } else {
      showContents();
    }
  }
}

function back() {
  if (place.beat > 0) {
    go(place.part, place.beat - 1, false);
  } else if (place.part > 0) {
    go(place.part - 1, course.parts[place.part - 1].beats.length - 1, false);
  }
}

/** @param {1 | -1} direction */
function lightAnother(direction) {
  const { film } = playback;
  if (film) {
    pause();
    seek(film.last);
    playback.lit += direction;
    film.draw(picture, film.withLit(film.data.taps.at(playback.lit % film.data.taps.length)));
  }
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { target, key } = event;
  const keepsArrows = target === seekBar || target === knob;
  const hasTaps = Boolean(playback.film?.data.taps.length);
  const keepsSpace = keepsArrows || target instanceof HTMLButtonElement;
  /** @type {Record<string, (() => void) | false>} */
  const actions = {
    PageDown: next,
    PageUp: back,
    ArrowRight: !keepsArrows && next,
    ArrowLeft: !keepsArrows && back,
    ArrowDown: !keepsArrows && hasTaps && (() => lightAnother(1)),
    ArrowUp: !keepsArrows && hasTaps && (() => lightAnother(-1)),
    " ": !keepsSpace && togglePlaying,
  };
  const action = actions[key];
  if (action && !place.inContents && !glossary.open && !event.altKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    action();
  }
}

/** @param {MouseEvent} event */
function onPoint(event) {
  const { film } = playback;
  const isTap = event.type === "click";
  if (!film?.data.taps.length || (!isTap && playback.frame < film.last)) {
    return;
  }
  if (playback.frame < film.last) {
    pause();
    seek(film.last);
  }
  const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM()?.inverse());
  film.draw(picture, film.tapped(point));
}

function listen() {
  /** @type {Record<string, () => void>} */
  const buttons = {
    next,
    back,
    play: togglePlaying,
    start: () => go(place.part, place.beat),
    save: () => progress.save(),
    "contents-button": showContents,
    "glossary-button": () => showGlossary(),
  };
  for (const [id, pressed] of Object.entries(buttons)) {
    element(id).addEventListener("click", pressed);
  }
  seekBar.addEventListener("input", () => {
    pause();
    seek(seekBar.valueAsNumber);
  });
  knob.addEventListener("change", () => {
    place.setting = knob.selectedIndex;
    go(place.part, place.beat);
  });
  upright.addEventListener("change", () => void showFilm(false));
  picture.addEventListener("click", onPoint);
  picture.addEventListener("mousemove", onPoint);
  document.addEventListener("keydown", onKey);
}

function begin() {
  const [partIndex, beatIndex] = progress.kept.places[course.title] ?? [];
  const wasLeft = course.parts[partIndex]?.beats[beatIndex] !== undefined;
  if (wasLeft) {
    Object.assign(place, { part: partIndex, beat: beatIndex });
  }
  place.setting = part().usual;
  listen();
  go(place.part, place.beat);
}

begin();
