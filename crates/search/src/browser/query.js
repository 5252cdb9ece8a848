// Puts a query into the terms of an index, with what may stand for each, as in query.rs.

/** @import {Action, Index} from "./index.js" */
/** @import {Role, Word} from "./request.js" */
import { isAboutMany, readRequest } from "./request.js";
import { actionOf, bytes, scriptOf, stem, synonyms, terms } from "./words.js";

/**
 * @typedef {{terms: number[], worth: number}} Alternative
 * @typedef {{weight: number, isObject: boolean, role: Role, typed: number, alternatives: Alternative[]}} Want
 * @typedef {{wants: Want[], apis: number[], action: Action, surety: number}} Query
 */

/** The position of a term that the index lacks. */
export const UNKNOWN = -1;

/** @param {Index} index @param {string} text @returns {Query} */
export function readQuery(index, text) {
  const { lexicon, weights } = index;
  const { words, action } = readRequest(lexicon, text);
  const stems = words.map((word) => stem(lexicon, word.text));
  for (const [position, word] of words.entries()) {
    if (word.role === "subject" && index.brands.includes(index.terms.indexOf(stems[position]))) word.role = "brand";
  }
  /** @type {Partial<Record<Role, number>>} */
  const fixedWeights = { brand: weights.BRAND, plainVerb: weights.PLAIN_VERB, value: weights.VALUE };
  /** @type {Want[]} */
  const wants = [];
  let emphasis = 1;
  let isObject = true;
  for (const [position, alternatives] of standIns(index, words, stems).entries()) {
    const { text, role } = words[position];
    isObject &&=
      !lexicon.lists.prepositions.includes(text) || wants.every((want) => ["plainVerb", "verb"].includes(want.role));
    const weight = fixedWeights[role] ?? emphasis;
    if (scriptOf(text) !== "spaced") {
      wants.push(...unspacedWants(index, text, weight));
      continue;
    }
    const typed = role !== "filler" || words.length === 1 ? index.terms.indexOf(stems[position]) : UNKNOWN;
    if (["subject", "verb", "brand"].includes(role)) {
      alternatives.push(...nearForms(index, text, stems[position], typed !== UNKNOWN || alternatives.length > 0));
      emphasis *= weights.FADING;
    }
    if (typed !== UNKNOWN) alternatives.push({ terms: [typed], worth: 1 });
    if (action && role === "plainVerb") alternatives.push(...plainVerbs(index, action));
    const isRepeat = typed !== UNKNOWN && wants.some((want) => want.typed === typed);
    if (alternatives.length && !isRepeat) wants.push({ weight, isObject, role, typed, alternatives });
  }
  const apis = namedApis(index, wants);
  if (!action) return { wants, apis, action: isAboutMany(lexicon, words) ? "List" : "Get", surety: weights.IMPLIED };
  const isOutright = action === "List" && words.some((word) => word.text === "list");
  return { wants, apis, action, surety: isOutright ? weights.LIST_OUTRIGHT : 1 };
}

/** All of some terms as one alternative, if the index has them.
 * @param {Index} index @param {string[]} wanted @param {number} worth @returns {Alternative[]} */
function known(index, wanted, worth) {
  const terms = wanted.map((term) => index.terms.indexOf(term));
  return terms.length && !terms.includes(UNKNOWN) ? [{ terms, worth }] : [];
}

/** @param {Index} index @param {Want[]} wants */
function namedApis({ apis, brands, weights }, wants) {
  const counts = apis.map((name) => {
    const isItsName = (/** @type {Alternative} */ { terms, worth }) =>
      worth >= weights.SPELLING &&
      terms.every((term) => name.includes(term)) &&
      terms.some((term) => brands.includes(term));
    return wants.filter((want) => want.alternatives.some(isItsName)).length;
  });
  return [...counts.keys()].filter((api) => counts[api] === Math.max(1, ...counts));
}

/** @param {Index} index @param {Action} action */
function plainVerbs(index, action) {
  return index.lexicon.lists.plainVerbs.flatMap((verb) => {
    const own = actionOf(index.lexicon, verb);
    if (own !== action && !(action === "List" && own === "Get")) return [];
    return known(index, [stem(index.lexicon, verb)], verb === "list" ? 1 : index.weights.OTHER_VERB);
  });
}

/** For each word, its synonyms and its compounds with a neighbour.
 * @param {Index} index @param {Word[]} words @param {string[]} stems */
function standIns(index, words, stems) {
  const { lexicon, weights } = index;
  /** @type {Alternative[][]} */
  const found = words.map(() => []);
  for (const { covers, phrase, identical } of synonyms(lexicon, stems)) {
    const position = covers.find((at) => words[at].role !== "filler") ?? covers[0];
    const worth = identical || covers.length > 1 ? weights.SPELLING : weights.SYNONYM;
    const wanted = phrase.split("-").flatMap((word) => terms(lexicon, word));
    if (identical || words[position].role !== "value") found[position].push(...known(index, wanted, worth));
  }
  for (const [before, word] of words.slice(1).entries()) {
    if (bytes(word.text) < 2) continue;
    const compound = known(index, [stem(lexicon, words[before].text + word.text)], weights.SPELLING);
    for (const alternatives of found.slice(before, before + 2)) alternatives.push(...compound);
  }
  return found;
}

/** @param {Index} index @param {string} run @param {number} whole @returns {Want[]} */
function unspacedWants(index, run, whole) {
  const { lexicon, weights } = index;
  const parts = terms(lexicon, run);
  const script = scriptOf(run);
  const share = script === "katakana" || script === "thai" ? 1 / Math.sqrt(parts.length) : 1;
  return parts.flatMap((term) => {
    const others = synonyms(lexicon, [term]).flatMap(({ phrase }) => known(index, [phrase], weights.SYNONYM));
    const alternatives = [...others, ...known(index, [term], 1)];
    const isSlight = script === "hiragana" || ([...term].length === 1 && parts.length > 1);
    const weight = whole * share * (isSlight ? weights.VALUE : 1);
    const typed = index.terms.indexOf(term);
    return alternatives.length ? [{ weight, isObject: true, role: "subject", typed, alternatives }] : [];
  });
}

/** Terms that are the word written apart, cut short, inflected otherwise or mistyped.
 * @param {Index} index @param {string} word @param {string} stem @param {boolean} isKnown */
function nearForms(index, word, stem, isKnown) {
  const { lexicon, weights } = index;
  const letters = [...word];
  const forms = letters.flatMap((_, cut) => {
    const halves = [letters.slice(0, cut).join(""), letters.slice(cut).join("")];
    const wanted = halves.flatMap((half) => (bytes(half) < 2 ? [] : terms(lexicon, half)));
    return wanted.length === 2 ? known(index, wanted, isKnown ? weights.NEAR_FORM : weights.SPELLING) : [];
  });
  const own = [...stem];
  if (own.length < 4) return forms;
  for (const [position, term] of index.terms.entries()) {
    if (!term.startsWith(own[0]) || term === stem) continue;
    const other = [...term];
    let shared = 0;
    while (shared < own.length && own[shared] === other[shared]) shared++;
    const isPrefix = shared >= 4 && shared === Math.min(own.length, other.length);
    const isInflection = shared >= 5 && shared + 3 >= own.length;
    const isTypo = () =>
      own.length >= 5 && Math.abs(bytes(term) - bytes(stem)) <= 2 && isOneEdit(own.slice(shared), other.slice(shared));
    if (isKnown ? isPrefix && shared >= 5 : isPrefix || isInflection || isTypo()) {
      forms.push({ terms: [position], worth: weights.NEAR_FORM });
    }
  }
  return forms;
}

/** Whether two words that differ at their start do so by one letter, or one swap.
 * @param {string[]} a @param {string[]} b */
function isOneEdit(a, b) {
  const agree = (/** @type {number} */ i, /** @type {number} */ j) => a.slice(i).join("") === b.slice(j).join("");
  return agree(1, 1) || agree(1, 0) || agree(0, 1) || (a[0] === b[1] && a[1] === b[0] && agree(2, 2));
}
