// Reads a query as a sentence, as in request.rs.

/** @import {Action, Lexicon} from "./index.js" */
import { actionOf, bytes, fold, isAscii, isPlural, scriptOf, split, terms } from "./words.js";

/**
 * @typedef {"subject" | "plainVerb" | "verb" | "brand" | "value" | "filler"} Role
 * @typedef {{text: string, role: Role}} Word
 */

const MOST_WORDS = 64;
const PREAMBLE = /^((i|we) (would|d) like to|how (do|can) (i|we)|(i|we) (want|need) to|how to|(can|could) you|please) /;
/** @type {Record<string, Action>} */
const JAPANESE_STEMS = { 見: "Get", 探: "List", 作: "Create", 変: "Update", 消: "Delete" };

/** @param {Lexicon} lexicon @param {string} text */
export function readRequest(lexicon, text) {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(MOST_WORDS * 32));
  const words = wordsOf(lexicon, fold(text.slice(0, read))).slice(0, MOST_WORDS);
  const texts = words.map((word) => word.text);
  if (texts.some((word) => scriptOf(word) !== "spaced")) return { words, action: unspacedAction(lexicon, texts) };

  const start = PREAMBLE.exec(texts.join(" "))?.[1].split(" ").length ?? 0;
  const stated = statedAction(lexicon, words.slice(start));
  const action = stated === "Get" && isAboutMany(lexicon, words.slice(start + 1)) ? "List" : stated;
  for (const word of words.slice(0, start)) word.role = "filler";
  const [verb, object] = words.slice(start);
  if (object && verb.role === "subject") {
    if (lexicon.lists.plainVerbs.includes(verb.text) && verb.text !== "search") verb.role = "plainVerb";
    else if (action === "Perform" || verb.text === "search") verb.role = "verb";
  }
  return { words, action };
}

/** @param {Lexicon} lexicon @param {string} query */
function wordsOf({ lists }, query) {
  /** @type {Word[]} */
  const words = [];
  let isQuoted = false;
  for (const [position, chunk] of (query.match(/\S+/g) ?? []).entries()) {
    isQuoted ||= position > 0 && /^["'“”‘’]/.test(chunk);
    const isName = /^(called|named|titled)$/.test(words.at(-1)?.text ?? "");
    const isValue = isQuoted || isName || (position > 0 && isLiteral(chunk));
    for (const text of split(chunk).map((word) => word.toLowerCase())) {
      if (lists.stopWords.includes(text) || lists.fillers.includes(text)) words.push({ text, role: "filler" });
      else words.push({ text, role: isValue || (position > 1 && lists.times.includes(text)) ? "value" : "subject" });
    }
    isQuoted &&= !/["'“”‘’][,.?!)]*$/.test(chunk);
  }
  return words;
}

/** Whether it is an address, a number or an id, and not a word such as `ipv6` or a path. @param {string} chunk */
function isLiteral(chunk) {
  const isWord = chunk.length > 1 && /^[a-z]*\d[a-z]*$/i.test(chunk);
  const isAddress = /[@#/]|[^.]\.+[^.]/.test(chunk);
  return isAscii(chunk) && !chunk.startsWith("/") && (isAddress || (/\d/.test(chunk) && !isWord));
}

/** @param {Lexicon} lexicon @param {Word[]} words @returns {Action | undefined} */
function statedAction(lexicon, words) {
  const { determiners, onlyVerbs, plainVerbs, questions, states } = lexicon.lists;
  const texts = words.map((word) => word.text);
  const [first, second, third] = texts;
  const last = texts.at(-1) ?? "";
  const opensWith = (/** @type {string} */ pattern) => new RegExp(`^(${pattern}) `).test(`${texts.join(" ")} `);
  const isState = states.includes(last) || (bytes(last) > 5 && /(ed|ible)$/.test(last));
  const mayBeNoun = !plainVerbs.includes(first) && !onlyVerbs.includes(first);

  if (opensWith("get rid|(take|tear) (down|away|off)")) return "Delete";
  if (opensWith("(set|spin|sign) up")) return "Create";
  if (first === "make" && texts.length >= 4 && isState) return "Update";
  if (opensWith("give me|pull up|find out|who am")) return "Get";
  if (opensWith("how many|which|who")) return "List";
  if (questions.includes(first)) return "Get";
  if (second && texts.length <= 3 && plainVerbs.includes(last) && mayBeNoun && !determiners.includes(second)) {
    return actionOf(lexicon, last);
  }
  if (actionOf(lexicon, first)) return actionOf(lexicon, first);
  if (second && /ly$|^bulk$|^batch$/.test(first)) return actionOf(lexicon, second);
  if (determiners.includes(second) && words[0].role === "subject") return "Perform";
  if (["on", "to"].includes(second) && determiners.includes(third) && !isPlural(first)) return "Perform";
  return texts.length <= 4 && plainVerbs.includes(last) ? actionOf(lexicon, last) : undefined;
}

/** Whether the object, which ends at the first preposition, is plural.
 * @param {Lexicon} lexicon @param {Word[]} words */
export function isAboutMany({ lists }, words) {
  for (const { text, role } of words) {
    if (lists.prepositions.includes(text)) break;
    if ((role === "subject" && isPlural(text) && text !== "details") || text === "all" || text === "every") return true;
  }
  return false;
}

/** @param {Lexicon} lexicon @param {string[]} words */
function unspacedAction(lexicon, words) {
  const actions = words.flatMap((word) =>
    Object.hasOwn(JAPANESE_STEMS, word)
      ? JAPANESE_STEMS[word]
      : terms(lexicon, word).flatMap((term) => actionOf(lexicon, term) ?? []),
  );
  if (!actions.length) return undefined;
  return actions.reduce((earlier, later) => (earlier === "List" && later === "Get" ? earlier : later));
}
