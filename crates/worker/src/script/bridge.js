// Gives a script its globals, and evaluates to the object through which mod.rs drives it.
// `exact` says that a JSON text may hold integers past 2^53, which become BigInts.
(() => {
  const { parse, rawJSON, stringify } = JSON;
  const open = new Map();
  const calls = [];
  let lastId = 0;
  let result;

  const keepDigits = (_, value, { source }) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;
  const decode = (json, exact) => (exact ? parse(json, keepDigits) : parse(json));

  // Plain JSON would turn each of these objects into `{}`, and half of an emoji into text that no parser reads.
  const keepMeaning = (_, value) => {
    if (typeof value === "string") return value.toWellFormed();
    if (typeof value !== "object") return value;
    if (value instanceof Set) return [...value];
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Error) return value.message;
    if (value instanceof Promise) throw new TypeError("a value is still a promise; await it, or use Promise.all");
    return value;
  };
  const encode = (value) => stringify(value, keepMeaning) ?? "null";

  BigInt.prototype.toJSON = function () {
    return rawJSON(String(this));
  };

  // Only the return value is seen, but a stray log line is no reason to stop between two writes.
  const ignore = () => {};
  globalThis.console = { debug: ignore, error: ignore, info: ignore, log: ignore, warn: ignore };

  globalThis.call = (operation, values, options) =>
    new Promise((resolve, reject) => {
      if (typeof operation !== "string") throw new TypeError("use call(operationName, { argument: value })");
      const id = ++lastId;
      calls.push([id, operation.toWellFormed(), encode(values ?? {}), encode(options)]);
      // Made now, while the stack still shows the line of the call.
      open.set(id, { resolve, reject, error: new Error() });
    });

  return {
    get open() {
      return open.size;
    },
    takeCalls: () => calls.splice(0),
    start(main, args, exact) {
      globalThis.args = decode(args, exact);
      result = main().then(encode);
    },
    get result() {
      return result;
    },
    answer(id, succeeded, text, exact) {
      const { resolve, reject, error } = open.get(id);
      open.delete(id);
      try {
        if (succeeded) return resolve(decode(text, exact));
        error.message = text;
      } catch (cause) {
        error.message = `the call was answered, but its body cannot be read: ${cause.message}`;
      }
      reject(error);
    },
    explain(thrown) {
      if (!(thrown instanceof Error)) return [typeof thrown === "string" ? thrown.toWellFormed() : encode(thrown), ""];
      return [String(thrown.name === "Error" ? thrown.message : thrown).toWellFormed(), thrown.stack];
    },
  };
})();
