// Gives a script its globals, and returns the object through which mod.rs drives it.
/** @typedef {Error & { status?: number }} CallError */
/** @typedef {(keeper: Keeper, watcher: object, place: string) => unknown} BodyReader */
/** @typedef {{ resolve(answer: unknown): void, reject(error: Error): void, error: CallError }} Caller */
(/** @type {{ numbers: Numbers, keys: Keys, timers: Timers }} */ { numbers, keys, timers }) => {
  const LOG_LIMIT = 1 << 20;
  const GLOBALS = "a script has plain JavaScript, call, request, sleep, atob and btoa";

  /** @type {Map<number, Caller & { operation: string, isRequest: boolean }>} */
  const open = new Map();
  /** @type {[id: number, operation: string, arguments: string, options: string, isRequest: boolean][]} */
  const calls = [];
  let lastId = 0;
  /** @type {string[]} */
  const log = [];
  let logged = 0;
  /** @type {Promise<string> | undefined} */
  let result;

  // Plain JSON would turn each of these objects into `{}`, and half of an emoji into text that no parser reads.
  /** @type {Replacer} */
  const keepMeaning = (_, value) => {
    if (typeof value === "string") return value.toWellFormed();
    if (typeof value !== "object") return value;
    if (value instanceof Set) return [...value];
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Error) return value.message;
    if (value instanceof Promise) throw new TypeError("a value is still a promise; await it, or use Promise.all");
    return value;
  };
  const show = (/** @type {unknown} */ value) => numbers.write(value, keepMeaning, "shown");
  const send = (/** @type {unknown} */ value) => numbers.write(value, keepMeaning, "sent") ?? "null";
  const describe = (/** @type {unknown} */ value) =>
    typeof value === "string" ? value.toWellFormed() : (show(value) ?? String(value));

  // Without this, `await call("list").items` would be undefined.
  const unawaited = new Proxy(Object.create(Promise.prototype), {
    get(target, key, promise) {
      if (typeof key === "symbol" || key in target || key === "toJSON") return Reflect.get(target, key, promise);
      throw new TypeError(`await the call before reading from it, as in (await call(…)).${key}`);
    },
  });

  /** @type {(isRequest: boolean) => (operation: unknown, values: unknown, options: unknown) => Promise<unknown>} */
  const caller = (isRequest) => (operation, values, options) => {
    const answer = new Promise((resolve, reject) => {
      if (typeof operation !== "string") {
        throw new TypeError(`use ${isRequest ? "request" : "call"}(operationName, { argument: value })`);
      }
      const id = ++lastId;
      calls.push([id, operation.toWellFormed(), send(values ?? {}), send(options), isRequest]);
      // Made now, while the stack still shows the line of the call.
      open.set(id, { resolve, reject, error: new Error(), operation, isRequest });
    });
    return Object.setPrototypeOf(answer, unawaited);
  };

  // A header's name has no case. `get` is there for those who know `fetch`.
  const anyCase = new Proxy(
    {},
    {
      get(target, key, headers) {
        const find = (/** @type {string} */ name) =>
          Object.getOwnPropertyDescriptor(headers, name.toLowerCase())?.value;
        if (typeof key === "symbol" || key in target) return Reflect.get(target, key, headers);
        return key === "get" ? (/** @type {string} */ name) => find(name) ?? null : find(key);
      },
    },
  );
  /** @type {(pairs: [string, string][]) => object} */
  const headersOf = (pairs) => {
    const byName = [...Map.groupBy(pairs, ([name]) => name.toLowerCase())];
    const joined = byName.map(([name, same]) => [name, same.map(([, value]) => value).join(", ")]);
    return Object.setPrototypeOf(Object.fromEntries(joined), anyCase);
  };

  // A log line is no reason to stop between two writes, so this never throws.
  /** @type {(...values: unknown[]) => void} */
  const print = (...values) => {
    if (logged > LOG_LIMIT) return;
    const words = values.map((value) => {
      try {
        return describe(value);
      } catch (cause) {
        return `[${cause instanceof Error ? cause.message : "cannot be shown"}]`;
      }
    });
    const line = words.join(" ");
    log.push(line.slice(0, LOG_LIMIT - logged).toWellFormed());
    logged += line.length + 1;
    if (logged > LOG_LIMIT) log.push("… the log is cut here");
  };
  const console = Object.fromEntries(
    ["debug", "dir", "error", "info", "log", "table", "warn"].map((name) => [name, print]),
  );

  /** @type {(id: number, message: string, status?: number) => void} */
  const fail = (id, message, status) => {
    const waiting = open.get(id);
    open.delete(id);
    waiting?.reject(Object.assign(waiting.error, { message }, status && { status }));
  };

  /** @type {(error: Error) => string} */
  const adviceFor = (error) => {
    if (error instanceof ReferenceError && error.message.endsWith("is not defined")) return `; ${GLOBALS}`;
    if (error instanceof TypeError && error.message.includes("BigInt")) {
      return "; an integer past 2^53 is a BigInt, so use 1n, or Number(x) where rounding does no harm";
    }
    return "";
  };

  return {
    get open() {
      return open.size;
    },
    get result() {
      return result;
    },
    takeCalls: () => calls.splice(0),
    takeLog: () => log.splice(0),
    firstTimer: timers.first,
    wake: timers.fire,
    misses: keys.misses,
    fail,
    /** @type {(main: () => Promise<unknown>, code: string, args: string) => void} */
    start(main, code, args) {
      keys.start(code);
      const functions = { call: caller(false), request: caller(true), console, ...timers.globals };
      Object.assign(globalThis, { args: JSON.parse(args), ...functions });
      result = main().then((value) => show(value) ?? "");
    },
    /** @type {(id: number, status: number, headers: [string, string][], readBody: BodyReader, failure?: string) => void} */
    respond(id, status, headers, readBody, failure) {
      const waiting = open.get(id);
      if (!waiting) return;
      if (failure !== undefined && !waiting.isRequest) return fail(id, failure, status);
      try {
        const body = readBody(numbers.keeper, keys.watcher, `${waiting.operation}()`);
        waiting.resolve(waiting.isRequest ? { status, headers: headersOf(headers), body } : body);
        open.delete(id);
      } catch (cause) {
        fail(id, `the call was answered, but its body cannot be read: ${cause}`, status);
      }
    },
    /** @type {(thrown: unknown) => [message: string, stack: string | undefined, needsCode: boolean]} */
    explain(thrown) {
      if (!(thrown instanceof Error)) return [describe(thrown), "", false];
      if (thrown.name === "Error") return [String(thrown.message).toWellFormed(), thrown.stack, false];
      const needsCode = thrown instanceof TypeError || thrown instanceof SyntaxError;
      return [`${thrown}${adviceFor(thrown)}`.toWellFormed(), thrown.stack, needsCode];
    },
  };
};
