// Reads and writes JSON so that no number changes on its way through a script. numbers.rs says what the kinds are.
/** @typedef {"integer" | "long" | "respelt"} Kind */
/** @typedef {(this: any, key: string, value: any, context?: { source?: string }) => unknown} Replacer */
/** @typedef {(record: object, keys: string[], place: string) => void} Visitor */
/**
 * @typedef {object} Numbers
 * @property {(json: string, place?: string, visit?: Visitor) => unknown} read
 * @property {(value: unknown, replacer: Replacer, purpose: "sent" | "shown") => string | undefined} write
 */
/** @typedef {{ marker: string, mark(json: string): string | undefined, kindOf(text: string): Kind | undefined }} Host */
(/** @type {Host} */ { marker, mark, kindOf }) => {
  const { parse, stringify, rawJSON } = /** @type {JSON & { rawJSON(json: string): unknown }} */ (JSON);
  const Float = Number;
  const { isInteger, MAX_SAFE_INTEGER } = Number;
  const { isArray } = Array;

  /** A number with more digits than a float holds. It computes as the nearest float, and is written as it was read. */
  class Long extends Float {
    #digits;
    constructor(/** @type {string} */ digits) {
      super(digits);
      this.#digits = digits;
    }
    toString(radix = 10) {
      return radix === 10 ? this.#digits : super.toString(radix);
    }
    toJSON() {
      return rawJSON(this.#digits);
    }
  }
  /** One object for each number, so that `===` and sets work. @type {Map<string, Long>} */
  const longs = new Map();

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

  /** @type {(digits: string, kind: Kind) => unknown} */
  const keep = (digits, kind) => {
    if (kind === "integer") return BigInt(digits);
    if (kind === "long") {
      const name = digits.includes(".") && !/e/i.test(digits) ? digits.replace(/0+$/, "") : digits;
      return longs.get(name) ?? longs.set(name, new Long(digits)).get(name);
    }
    hasRespelt = true;
    const value = Float(digits);
    if (Math.abs(value) > MAX_SAFE_INTEGER || (digits.length > 15 && Float(value.toPrecision(12)) !== value)) {
      byValue.set(value, digits);
    }
    return value;
  };

  /** @type {(holder: object, key: string | number, digits: string, kind: Kind) => unknown} */
  const keepAt = (holder, key, digits, kind) => {
    const value = keep(digits, kind);
    if (kind !== "respelt") return value;
    let spellings = byPlace.get(holder);
    if (!spellings) byPlace.set(holder, (spellings = Object.create(null)));
    /** @type {Record<string, string>} */ (spellings)[key] = digits;
    if (!isArray(holder)) byKey.set(`${value} ${key}`, digits);
    return value;
  };

  /** @type {(holder: object, key: string, value: number) => string | undefined} */
  const spellingOf = (holder, key, value) => {
    const here = byPlace.get(holder)?.[key];
    if (here !== undefined && Object.is(Float(here), value)) return here;
    const mayBeCopy = byKey.size > 0 && !(isInteger(value) && integerKeys.has(key));
    return (mayBeCopy ? byKey.get(`${value} ${key}`) : undefined) ?? byValue.get(value);
  };

  /** `visit` sees each object, with the key that it lies under, or `place` at the top. @type {Numbers["read"]} */
  const read = (json, place = "", visit) => {
    /** @type {(holder: any, key: string | number, value: any, place: string) => void} */
    const walk = (holder, key, value, place) => {
      if (isArray(value)) {
        for (let index = 0; index < value.length; index++) {
          const item = value[index];
          if (typeof item === "object" && item) walk(value, index, item, place);
        }
        return;
      }
      const keys = Object.keys(value);
      if (keys[0] === marker) return void (holder[key] = keepAt(holder, key, value[marker], value.kind));
      for (let index = 0; index < keys.length; index++) {
        const name = keys[index];
        const member = value[name];
        if (typeof member === "object") {
          if (member) walk(value, name, member, name);
        } else if (typeof member === "number" && member % 1 === 0) integerKeys.add(name);
      }
      visit?.(value, keys, place);
    };
    const top = [parse(mark(json.toWellFormed()) ?? json)];
    walk([], 0, top, place);
    return top[0];
  };

  /** @type {Numbers["write"]} */
  const write = (whole, replacer, purpose) =>
    stringify(whole, function (key, value) {
      if (typeof value !== "number") return replacer.call(this, key, value);
      const spelling = spellingOf(this, key, value);
      if (spelling !== undefined) return rawJSON(spelling);
      if (Math.abs(value) <= MAX_SAFE_INTEGER) return value;
      // An exponent shows that the last digits are not exact.
      if (purpose === "shown") return isFinite(value) ? rawJSON(value.toExponential()) : String(value);
      const cause = isFinite(value) ? "is past 2^53 and may be rounded; use a BigInt or a string" : "is no JSON number";
      throw new RangeError(`nothing was sent: ${value} in "${key}" ${cause}`);
    });

  Object.defineProperty(BigInt.prototype, "toJSON", {
    value() {
      return rawJSON(String(this));
    },
  });

  JSON.parse = (json, reviver) => {
    if (typeof reviver !== "function") return read(String(json));
    /** @type {Replacer} */
    const keepFirst = function (key, value, context) {
      const digits = typeof value === "number" ? context?.source : undefined;
      const kind = digits && kindOf(digits);
      return /** @type {Replacer} */ (reviver).call(this, key, kind ? keepAt(this, key, digits, kind) : value, context);
    };
    return parse(json, keepFirst);
  };
  JSON.stringify = (/** @type {unknown} */ whole, /** @type {any} */ replacer, /** @type {any} */ indent) => {
    /** @type {Replacer} */
    const respell = function (key, value) {
      const spelling = typeof value === "number" ? spellingOf(this, key, value) : undefined;
      return spelling === undefined ? value : rawJSON(spelling);
    };
    return stringify(whole, replacer ?? (hasRespelt ? respell : undefined), indent);
  };

  /** Makes `convert` keep the digits of a text that matches `form`. @type {<F extends Function>(convert: F, form: RegExp) => F} */
  const keeping = (convert, form) =>
    new Proxy(convert, {
      apply(_, __, values) {
        const value = Reflect.apply(convert, undefined, values);
        const text = values[0] instanceof Long ? String(values[0]) : values[0];
        if (typeof text !== "string" || (text.length <= 15 && !/e/i.test(text))) return value;
        const digits = text.trim().replace(/^\+/, "").replace(/^(-?)\./, "$10.");
        const kind = form.test(digits) && Float(digits) === value && kindOf(digits);
        // Whoever asks for a number means to compute with it, which a BigInt would refuse.
        return kind ? keep(digits, kind === "integer" ? "long" : kind) : value;
      },
    });
  const decimal = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
  Float.parseFloat = globalThis.parseFloat = keeping(parseFloat, decimal);
  Float.parseInt = globalThis.parseInt = keeping(parseInt, /^-?[1-9]\d*$/);
  Float.prototype.constructor = globalThis.Number = keeping(Float, decimal);
  const isFloat = Float.isFinite;
  Float.isFinite = (value) => isFloat(value instanceof Long ? +value : value);

  return { read, write };
};
