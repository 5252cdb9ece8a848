// Numbers with more digits than a float holds, and the guard against a copy of one that has lost digits.
//
// The language asks an object for the same value in `"" + x` as in `1 + x`, so the text cannot be made exact. Instead
// each float that a long number has turned into is noted, and refused if it is about to leave the script.
/**
 * @typedef {object} Longs
 * @property {(digits: string, key?: string) => object} of The long number with these digits, read under `key`.
 * @property {(value: unknown) => boolean} isLong
 * @property {(value: number) => boolean} isUnusual Whether a float has too many digits to arise by chance.
 * @property {(value: number, key?: string) => void} checkNumber Throws if it is a rounded copy.
 * @property {(text: string) => void} checkText Throws if it holds a rounded copy.
 */
/** @returns {Longs} */
() => {
  const Float = Number;
  const FLOAT_DIGITS = 15;
  const USUAL_DIGITS = 12;
  const NUMERAL = /\d+(\.\d+)?(e[+-]\d+)?|Infinity/g;

  /** The long numbers that have been rounded, by the size of their float. @type {Map<number, Long>} */
  const rounded = new Map();
  /** Those that may have been put into a text, by how they would read there. @type {Map<string, Long>} */
  const roundedInText = new Map();
  /** One object for each number, so that `===` and sets work. @type {Map<string, Long>} */
  const known = new Map();

  /** @type {Longs["isUnusual"]} */
  const isUnusual = (value) =>
    Math.abs(value) > Float.MAX_SAFE_INTEGER || Float(value.toPrecision(USUAL_DIGITS)) !== value;

  /** @type {(long: Long, copy: number | string) => never} */
  const refuse = (long, copy) => {
    throw new RangeError(
      `${copy} looks like ${long} with digits lost. Pass that number as it is, or as String(x) and never "" + x. ` +
        "To round on purpose, use x.toFixed(n)",
    );
  };

  /** It computes as the nearest float, and is written as it was read. */
  class Long extends Float {
    #digits;
    /** The keys that it was read under. @type {Set<string | undefined>} */
    #keys = new Set();
    /** @param {string} digits */
    constructor(digits) {
      super(digits);
      this.#digits = digits;
    }
    /** @param {string} key */
    addKey(key) {
      this.#keys.add(key);
    }
    /** @param {string | undefined} key */
    hasKey(key) {
      return this.#keys.has(key);
    }
    /** @param {"string" | "number" | "default"} hint */
    [Symbol.toPrimitive](hint) {
      if (hint === "string") return this.#digits;
      const value = this.valueOf();
      if (hint === "default" && this.#losesDigits()) roundedInText.set(String(Math.abs(value)), this);
      return value;
    }
    valueOf() {
      const value = super.valueOf();
      const size = Math.abs(value);
      if (!rounded.has(size) && this.#losesDigits()) {
        rounded.set(size, this);
        if (isUnusual(size)) roundedInText.set(String(size), this);
      }
      return value;
    }
    toString(radix = 10) {
      return radix === 10 ? this.#digits : this.#ifExact(super.toString(radix));
    }
    toLocaleString() {
      return this.#digits;
    }
    /** @param {number} [places] */
    toFixed(places) {
      return this.#ifExact(super.toFixed(places));
    }
    /** @param {number} [count] */
    toPrecision(count) {
      return count === undefined ? this.#digits : this.#ifExact(super.toPrecision(count));
    }
    /** @param {number} [places] */
    toExponential(places) {
      return this.#ifExact(super.toExponential(places));
    }
    toJSON() {
      return JSON.rawJSON(this.#digits);
    }
    #losesDigits() {
      return super.toString() !== this.#digits;
    }
    /** Past a float's digits, `text` would show ones that the number never had. @param {string} text */
    #ifExact(text) {
      const count = text.replace(/^[-0.]+|\.|e[+-]\d+$/g, "").length;
      if (count <= FLOAT_DIGITS) return text;
      throw new RangeError(`${this} can be rounded to at most ${FLOAT_DIGITS} digits; String(x) gives them all`);
    }
  }

  return {
    of(digits, key) {
      const name = digits.includes(".") && !/e/i.test(digits) ? digits.replace(/0+$/, "") : digits;
      const long = known.get(name) ?? new Long(digits);
      known.set(name, long);
      if (key !== undefined) long.addKey(key);
      return long;
    },
    isLong: (value) => value instanceof Long,
    isUnusual,
    checkNumber(value, key) {
      const long = rounded.get(Math.abs(value));
      // A float such as 1.5 may come from anywhere, so it counts only under the key that the long number had.
      if (long && (isUnusual(value) || long.hasKey(key))) refuse(long, value);
    },
    checkText(text) {
      if (roundedInText.size === 0) return;
      for (const numeral of text.match(NUMERAL) ?? []) {
        const long = roundedInText.get(numeral);
        if (long) refuse(long, numeral);
      }
    },
  };
};
