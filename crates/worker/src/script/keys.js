// Notes the keys that a script spells out and does not find in a body. missing.rs judges them.
//
// The objects of a body stay plain, and get a proxy behind their prototype. So only a read that finds nothing runs
// any code of ours, and `in`, `Object.keys` and copies see what the API sent.
/**
 * @typedef {object} Keys
 * @property {(code: string) => void} start
 * @property {object} watcher The prototype that json.rs gives to the objects of a body.
 * @property {() => [key: string, isProbe: boolean, beside: string[]][]} misses
 */
/** @returns {Keys} */
() => {
  const { getPrototypeOf, hasOwn, keys: keysOf, prototype: plain } = Object;
  /** What the language reads by itself, to learn whether an object is a promise, a list or a custom value. */
  const OWN_PROBES = new Set(["length", "then", "toJSON"]);
  /** What stands after or before a read that allows for finding nothing. */
  const GUARD_AFTER = /^["'`]?\]?\s*(\?|\|\||&&|=(?![=>])|[!=]==?\s*(undefined|null))/;
  const GUARD_BEFORE = /(\b(if|while|isArray)\s*\(|!|\btypeof\s)\s*[\w$.?]+$/;

  let code = "";
  /** The words of the code. Any other key is computed, and a look-up may well find nothing. @type {Set<unknown>} */
  let unmissed = new Set();
  /** The first object that lacked each key. @type {Map<string, object>} */
  const missed = new Map();

  const noticer = new Proxy(
    {},
    {
      get(target, key, record) {
        if (unmissed.has(key) && !(key in target) && keysOf(record).length > 0) {
          unmissed.delete(key);
          missed.set(String(key), record);
        }
        return Reflect.get(target, key, record);
      },
    },
  );
  const watcher = Object.create(noticer);
  Object.getPrototypeOf = (value) => {
    const prototype = getPrototypeOf(value);
    return prototype === watcher ? plain : prototype;
  };

  /** The identifiers of the code, and what it quotes in brackets, as in `["content-type"]`. */
  const names = () => [...code.matchAll(/(?<=\[["'`])[^"'`\n]+(?=["'`]\])|[A-Za-z_$\x80-\uffff][\w$\x80-\uffff]*/g)];

  /** Whether each read of `key` allows for its absence. @type {(key: string) => boolean} */
  const isProbe = (key) => {
    const uses = names().filter(([name]) => name === key);
    // After a dot or a bracket it is a read. Elsewhere it is one only if there is no such read, as in `{ a } = b`.
    const reads = uses.filter(({ index }) => /(\.|\[["'`])$/.test(code.slice(Math.max(index - 2, 0), index)));
    return (reads.length > 0 ? reads : uses).every(
      ({ index }) =>
        GUARD_AFTER.test(code.slice(index + key.length)) ||
        GUARD_BEFORE.test(code.slice(Math.max(index - 80, 0), index)),
    );
  };
  const wellFormed = (/** @type {string} */ text) => text.toWellFormed();

  return {
    watcher,
    start(source) {
      code = source;
      unmissed = new Set(names().map(([name]) => name)).difference(OWN_PROBES);
    },
    misses: () =>
      [...missed]
        .filter(([key, record]) => !hasOwn(record, key))
        .map(([key, record]) => [key, isProbe(key), keysOf(record).map(wellFormed)]),
  };
};
