// Keeps a script's timers. The pool does the waiting, so that it does not count as computing.
/** @typedef {{ first(): number | undefined, fire(): void, globals: object }} Timers */
(/** @type {{ now(): number }} */ { now }) => {
  /** In the order in which they are due. @type {{ id: number, due: number, run(): void }[]} */
  const timers = [];
  let lastId = 0;

  /** @type {(run: Function, delay?: unknown, ...values: unknown[]) => number} */
  const setTimeout = (run, delay, ...values) => {
    if (typeof run !== "function") throw new TypeError("setTimeout takes a function; to wait, use await sleep(ms)");
    const timer = { id: ++lastId, due: now() + Math.max(Number(delay) || 0, 0), run: () => run(...values) };
    timers.splice(timers.findLastIndex(({ due }) => due <= timer.due) + 1, 0, timer);
    return timer.id;
  };
  /** @type {(id: unknown) => void} */
  const clearTimeout = (id) => {
    const at = timers.findIndex((timer) => timer.id === id);
    if (at >= 0) timers.splice(at, 1);
  };
  /** @type {(delay: unknown) => Promise<void>} */
  const sleep = (delay) => {
    if (Number.isNaN(Number(delay))) throw new TypeError("use await sleep(milliseconds)");
    return new Promise((resolve) => setTimeout(resolve, delay));
  };

  return {
    /** The milliseconds until the first timer is due. */
    first: () => timers[0] && Math.max(timers[0].due - now(), 0),
    fire: () => void timers.shift()?.run(),
    globals: { clearTimeout, setTimeout, sleep },
  };
};
