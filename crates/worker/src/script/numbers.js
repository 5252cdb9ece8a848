// Reads and writes JSON so that no number changes on its way through a script. numbers.rs says what the kinds are.
/** @typedef {"integer" | "long" | "respelt"} Kind */
/** @typedef {(this: object, key: string, value: unknown, context?: { source?: string }) => unknown} Replacer */
/**
 * What json.rs calls while it reads.
 * @typedef {object} Keeper
 * @property {(holder: object, key: string, digits: string, kind: Kind) => unknown} keepAt Gives a number's value.
 * @property {(key: string) => void} noteInteger
 */
/**
 * @typedef {object} Numbers
 * @property {Keeper} keeper
 * @property {(value: unknown, replacer: Replacer, purpose: "sent" | "shown") => string | undefined} write
 */
/**
 * @param {{ longs: Longs, read(json: string, keeper: Keeper): unknown, kindOf(text: string): Kind | undefined }} host
 * @returns {Numbers}
 */
({ longs, read, kindOf }) => {
  const { parse, stringify, rawJSON } = JSON;
  const Float = Number;
  const { isFinite: isFiniteFloat, isInteger, MAX_SAFE_INTEGER } = Number;
  const { isArray } = Array;
  /** A float holds any number that is written in this many characters and has no exponent. */
  const SHORT = 15;

  // A respelt number has to stay a plain float, so its spelling is kept beside it, in three ways.
  /** By where it was read. @type {WeakMap<object, Record<string, string>>} */
  const byPlace = new WeakMap();
  /** By key and value, for a copy of its record. @type {Map<string, string>} */
  const byKey = new Map();
  /** By value, if that is too unusual to arise by chance. @type {Map<number, string>} */
  const byValue = new Map();
  /** The keys that have held a plain integer, which must not become `1.0` in a copy. @type {Set<string>} */
  const integerKeys = new Set();
  let hasRespelt = false;

  /** @type {(digits: string) => number} */
  const respelt = (digits) => {
    hasRespelt = true;
    const value = Float(digits);
    const mayBeUnusual = digits.length > SHORT || Math.abs(value) > MAX_SAFE_INTEGER;
    if (mayBeUnusual && longs.isUnusual(value)) byValue.set(value, digits);
    return value;
  };

  /** @type {Keeper} */
  const keeper = {
    keepAt(holder, key, digits, kind) {
      if (kind === "integer") return BigInt(digits);
      if (kind === "long") return longs.of(digits, isArray(holder) ? undefined : key);
      const value = respelt(digits);
      const spellings = byPlace.get(holder) ?? Object.create(null);
      spellings[key] = digits;
      byPlace.set(holder, spellings);
      if (!isArray(holder)) byKey.set(`${value} ${key}`, digits);
      return value;
    },
    noteInteger: (key) => void integerKeys.add(key),
  };

  /** @type {(key: string, value: number) => boolean} */
  const isPlainInteger = (key, value) => isInteger(value) && integerKeys.has(key);

  /** @type {(holder: object, key: string, value: number) => string | undefined} */
  const spellingOf = (holder, key, value) => {
    if (!hasRespelt) return undefined;
    const here = byPlace.get(holder)?.[key];
    if (here !== undefined && Object.is(Float(here), value)) return here;
    return (isPlainInteger(key, value) ? undefined : byKey.get(`${value} ${key}`)) ?? byValue.get(value);
  };

  /** @type {(holder: object, key: string, value: number, purpose: "sent" | "shown") => unknown} */
  const writeFloat = (holder, key, value, purpose) => {
    const spelling = spellingOf(holder, key, value);
    if (spelling !== undefined) return rawJSON(spelling);
    if (Math.abs(value) <= MAX_SAFE_INTEGER) {
      longs.checkNumber(value, isPlainInteger(key, value) ? undefined : key);
      return value;
    }
    const isNumber = isFiniteFloat(value);
    // An exponent shows that the last digits are not exact.
    if (purpose === "shown") return isNumber ? rawJSON(value.toExponential()) : String(value);
    const cause = isNumber ? "is past 2^53 and may be rounded; use a BigInt or a string" : "is no JSON number";
    throw new RangeError(`nothing was sent: ${value} in "${key}" ${cause}`);
  };

  /** @type {Numbers["write"]} */
  const write = (whole, replacer, purpose) =>
    stringify(whole, function (key, value) {
      if (!isArray(this)) longs.checkText(key);
      if (typeof value === "number") return writeFloat(this, key, value, purpose);
      const replaced = replacer.call(this, key, value);
      if (typeof replaced === "string") longs.checkText(replaced);
      return replaced;
    });

  // From here on, the language's own ways from text to number and back learn to keep digits.

  Object.defineProperty(BigInt.prototype, "toJSON", {
    value() {
      return rawJSON(String(this));
    },
  });

  JSON.parse = (json, reviver) => {
    if (typeof reviver !== "function") return read(String(json).toWellFormed(), keeper);
    /** @type {Replacer} */
    const revive = reviver;
    /** @type {Replacer} */
    const keepAndRevive = function (key, value, context) {
      const digits = typeof value === "number" ? context?.source : undefined;
      const kind = digits && kindOf(digits);
      return revive.call(this, key, kind ? keeper.keepAt(this, key, digits, kind) : value, context);
    };
    return parse(json, keepAndRevive);
  };

  /** @type {Replacer} */
  const respell = function (key, value) {
    const spelling = typeof value === "number" ? spellingOf(this, key, value) : undefined;
    return spelling === undefined ? value : rawJSON(spelling);
  };
  /** @type {(whole: unknown, replacer?: any, indent?: string | number) => string} */
  JSON.stringify = (whole, replacer, indent) =>
    stringify(whole, replacer ?? (hasRespelt ? respell : undefined), indent);

  /** @type {(value: unknown) => unknown} */
  const digitsIfLong = (value) => (longs.isLong(value) ? String(value) : value);

  /**
   * Makes `convert` keep the digits of a text that matches `form`. A proxy keeps its properties and `new`.
   * @type {<F extends Function>(convert: F, form: RegExp) => F}
   */
  const keeping = (convert, form) =>
    new Proxy(convert, {
      apply(_target, _this, given) {
        const values = given.map(digitsIfLong);
        const value = Reflect.apply(convert, undefined, values);
        const [text] = values;
        if (typeof text !== "string" || (text.length <= SHORT && !/e/i.test(text))) return value;
        // JSON has no plus sign, and a zero before the point.
        const unsigned = text.trim().replace(/^\+/, "");
        const digits = unsigned.replace(/(?<=^-?)\./, "0.");
        const kind = form.test(digits) && Float(digits) === value && kindOf(digits);
        if (!kind) return value;
        // Whoever asks for a number means to compute with it, which a BigInt would refuse.
        return kind === "respelt" ? respelt(digits) : longs.of(digits);
      },
    });
  const DECIMAL = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
  const conversions = { parseFloat: keeping(parseFloat, DECIMAL), parseInt: keeping(parseInt, /^-?[1-9]\d*$/) };
  Object.assign(Float, conversions);
  Object.assign(globalThis, conversions);
  globalThis.Number = keeping(Float, DECIMAL);
  Float.prototype.constructor = Number;
  Float.isFinite = (/** @type {unknown} */ value) => isFiniteFloat(longs.isLong(value) ? Float(String(value)) : value);
  globalThis.BigInt = new Proxy(BigInt, {
    apply: (convert, _this, values) => Reflect.apply(convert, undefined, values.map(digitsIfLong)),
  });
  BigInt.prototype.constructor = BigInt;

  return { keeper, write };
};
