// Shows what the app's painter drew. ui/publish/mark_recorder.cpp writes the marks, and vector_film.cpp the frames.

/** @typedef {string | [number, string][]} Fill A colour, or a gradient's stops in per cent. */
/** @typedef {[] | [string, number, boolean]} Outline Its colour, its width and whether it is dashed. */
/**
 * @typedef {["r", number, number, number, number, number, Fill, ...Outline]
 *   | ["p", string, Fill, ...Outline]
 *   | ["t", number, number, string, number, string, string, number, number]
 *   | ["i", number, number, number, number, string]} Mark
 */
/** @typedef {(Mark | [number, number])[]} Difference New marks, and runs of those in the frame before. */
/**
 * @typedef {object} FilmData
 * @property {[number, number]} size
 * @property {number} rate
 * @property {[number, string][]} captions
 * @property {Difference[]} frames
 * @property {[number, number, number, number, Difference][]} taps
 */

let gradientsMade = 0;

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 */
function shape(name, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [attribute, value] of Object.entries(attributes)) {
    made.setAttribute(attribute, String(value));
  }
  return made;
}

/**
 * @param {SVGElement} plain
 * @param {Fill} fill
 * @param {Outline} outline
 */
function painted(plain, fill, outline) {
  if (outline.length !== 0) {
    const [color, width, dashed] = outline;
    plain.setAttribute("stroke", color);
    plain.setAttribute("stroke-width", String(width));
    plain.setAttribute("stroke-dasharray", dashed ? `${4 * width} ${2 * width}` : "none");
  }
  if (typeof fill === "string") {
    plain.setAttribute("fill", fill);
    return plain;
  }
  gradientsMade += 1;
  const gradient = shape("linearGradient", { id: `gradient-${gradientsMade}` });
  gradient.append(...fill.map(([share, color]) => shape("stop", { offset: `${share}%`, "stop-color": color })));
  plain.setAttribute("fill", `url(#${gradient.id})`);
  const both = shape("g", {});
  both.append(gradient, plain);
  return both;
}

/** @param {Mark} mark */
function shapeOf(mark) {
  switch (mark[0]) {
    case "r": {
      const [, x, y, width, height, rx, fill, ...outline] = mark;
      return painted(shape("rect", { x, y, width, height, rx }), fill, outline);
    }
    case "p": {
      const [, d, fill, ...outline] = mark;
      return painted(shape("path", { d }), fill, outline);
    }
    case "t": {
      const [, x, y, words, size, face, fill, textLength, angle] = mark;
      const transform = `rotate(${angle} ${x} ${y})`;
      const text = shape("text", { x, y, "font-size": size, class: face, fill, textLength, transform });
      text.textContent = words;
      return text;
    }
    case "i": {
      const [, x, y, width, height, png] = mark;
      return shape("image", { x, y, width, height, href: `data:image/png;base64,${png}` });
    }
  }
}

/**
 * @param {Mark[]} before
 * @param {Difference} difference
 */
function frameAfter(before, difference) {
  return difference.flatMap((step) => (step.length === 2 ? before.slice(step[0], step[0] + step[1]) : [step]));
}

// biome-ignore lint/correctness/noUnusedVariables: page.js uses it
class Film {
  /** @param {number} number */
  static async unpack(number) {
    const packed = atob(document.getElementById(`film-${number}`)?.textContent ?? "");
    const bytes = new Blob([Uint8Array.from(packed, (letter) => letter.charCodeAt(0))]);
    return new Film(await new Response(bytes.stream().pipeThrough(new DecompressionStream("deflate"))).json());
  }

  /** @param {FilmData} data */
  constructor(data) {
    this.data = data;
    this.last = data.frames.length - 1;
    /** @type {Mark[][]} */
    this.frames = [];
    for (const difference of data.frames) {
      this.frames.push(frameAfter(this.frames.at(-1) ?? [], difference));
    }
    /** @type {Map<Mark, SVGElement>} Those that are on the page. */
    this.shapes = new Map();
  }

  /**
   * @param {Element} picture
   * @param {Mark[]} marks
   */
  draw(picture, marks) {
    this.shapes = new Map(marks.map((mark) => [mark, this.shapes.get(mark) ?? shapeOf(mark)]));
    picture.setAttribute("viewBox", `0 0 ${this.data.size.join(" ")}`);
    picture.replaceChildren(...this.shapes.values());
  }

  /** @param {number} frame */
  captionAt(frame) {
    return this.data.captions.findLast(([start]) => start <= frame)?.[1] ?? "";
  }

  /**
   * The last frame, with whatever is at that point lit.
   * @param {DOMPoint} point
   */
  tapped(point) {
    const tap = this.data.taps.find(
      ([x, y, width, height]) => point.x >= x && point.x <= x + width && point.y >= y && point.y <= y + height,
    );
    return this.withLit(tap);
  }

  /** @param {FilmData["taps"][number] | undefined} tap */
  withLit(tap) {
    return tap ? frameAfter(this.frames[this.last], tap[4]) : this.frames[this.last];
  }
}
