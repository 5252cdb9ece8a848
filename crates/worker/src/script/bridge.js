// Gives a script its globals, and returns the object through which mod.rs drives it.
(/** @type {Numbers} */ numbers) => {
  /** @type {Map<number, { resolve(body: unknown): void, reject(error: Error): void, error: Error }>} */
  const open = new Map();
  /** @type {[id: number, operation: string, arguments: string, options: string][]} */
  const calls = [];
  let lastId = 0;
  /** @type {Promise<string> | undefined} */
  let result;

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
  const encode = (value) => numbers.write(value, keepMeaning, "shown");
  /** @type {(value: unknown) => string} */
  const send = (value) => numbers.write(value, keepMeaning, "sent");

  /** @type {(operation: unknown, values: unknown, options: unknown) => Promise<unknown>} */
  const call = (operation, values, options) =>
    new Promise((resolve, reject) => {
      if (typeof operation !== "string") throw new TypeError("use call(operationName, { argument: value })");
      const id = ++lastId;
      calls.push([id, operation.toWellFormed(), send(values ?? {}), encode(options)]);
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
    /** @type {(main: () => Promise<unknown>, args: string) => void} */
    start(main, args) {
      Object.assign(globalThis, { args: numbers.read(args), call, console });
      result = main().then(encode);
    },
    /** @type {(id: number, succeeded: boolean, text: string) => void} */
    answer(id, succeeded, text) {
      const caller = open.get(id);
      if (!caller) return;
      open.delete(id);
      try {
        if (succeeded) return caller.resolve(numbers.read(text));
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
};
