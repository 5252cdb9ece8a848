// Gives a script its globals, and evaluates to the object through which mod.rs drives it.
// `exact` says that a JSON text may hold integers past 2^53, which become BigInts.
/** @typedef {(key: string, value: unknown, context: { source: string }) => unknown} Reviver */
/** @typedef {{ parse(json: string, reviver?: Reviver): unknown, rawJSON(json: string): unknown }} ExactJson */
(() => {
  const { parse, rawJSON } = /** @type {ExactJson} */ (/** @type {unknown} */ (JSON));
  const { stringify } = JSON;
  /** @type {Map<number, { resolve(body: unknown): void, reject(error: Error): void, error: Error }>} */
  const open = new Map();
  /** @type {[id: number, operation: string, arguments: string, options: string][]} */
  const calls = [];
  let lastId = 0;
  /** @type {Promise<string> | undefined} */
  let result;

  /** @type {Reviver} */
  const keepDigits = (_, value, { source }) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;
  /** @type {(json: string, exact: boolean) => unknown} */
  const decode = (json, exact) => (exact ? parse(json, keepDigits) : parse(json));

  // Plain JSON would turn each of these objects into `{}`, and half of an emoji into text that no parser reads.
  /** @type {(key: string, value: unknown) => unknown} */
  const keepMeaning = (_, value) => {
    if (typeof value === "string") return value.toWellFormed();
    if (typeof value !== "object") return value;
    if (value instanceof Set) return [...value];
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Error) return value.message;
    if (value instanceof Promise) throw new TypeError("a value is still a promise; await it, or use Promise.all");
    return value;
  };
  /** @type {(value: unknown) => string} */
  const encode = (value) => stringify(value, keepMeaning) ?? "null";

  Object.defineProperty(BigInt.prototype, "toJSON", {
    value() {
      return rawJSON(String(this));
    },
  });

  /** @type {(operation: unknown, values: unknown, options: unknown) => Promise<unknown>} */
  const call = (operation, values, options) =>
    new Promise((resolve, reject) => {
      if (typeof operation !== "string") throw new TypeError("use call(operationName, { argument: value })");
      const id = ++lastId;
      calls.push([id, operation.toWellFormed(), encode(values ?? {}), encode(options)]);
      // Made now, while the stack still shows the line of the call.
      open.set(id, { resolve, reject, error: new Error() });
    });

  // Only the return value is seen, but a stray log line is no reason to stop between two writes.
  const console = Object.fromEntries(["debug", "error", "info", "log", "warn"].map((level) => [level, () => {}]));

  return {
    get open() {
      return open.size;
    },
    get result() {
      return result;
    },
    takeCalls: () => calls.splice(0),
    /** @type {(main: () => Promise<unknown>, args: string, exact: boolean) => void} */
    start(main, args, exact) {
      Object.assign(globalThis, { args: decode(args, exact), call, console });
      result = main().then(encode);
    },
    /** @type {(id: number, succeeded: boolean, text: string, exact: boolean) => void} */
    answer(id, succeeded, text, exact) {
      const caller = open.get(id);
      if (!caller) return;
      open.delete(id);
      try {
        if (succeeded) return caller.resolve(decode(text, exact));
        caller.error.message = text;
      } catch (cause) {
        caller.error.message = `the call was answered, but its body cannot be read: ${cause}`;
      }
      caller.reject(caller.error);
    },
    /** @type {(thrown: unknown) => [message: string, stack: string | undefined]} */
    explain(thrown) {
      if (!(thrown instanceof Error)) return [typeof thrown === "string" ? thrown.toWellFormed() : encode(thrown), ""];
      return [String(thrown.name === "Error" ? thrown.message : thrown).toWellFormed(), thrown.stack];
    },
  };
})();
