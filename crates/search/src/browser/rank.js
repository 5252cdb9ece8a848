// Scores entries against a query, as in rank.rs.

/** @import {Entry, Index} from "./index.js" */
/** @import {Query, Want} from "./query.js" */
import { closeness } from "./exact.js";
import { readQuery, UNKNOWN } from "./query.js";

/** Every entry that matches, best first. @param {Index} index @param {string} text */
export function hits(index, text) {
  const { entries, twins, weights } = index;
  const query = readQuery(index, text);
  const scores = textScores(index, query);
  const best = scores.reduce((a, b) => Math.max(a, b), 0);
  const asked = askedTerms(query);
  const found = scores.map((score, at) => (score > 0 ? score / best + signs(index, query, asked, entries[at]) : null));
  for (const { post, get, is_same } of twins) {
    const own = found[post];
    if (own === null) continue;
    const better = Math.max(own, found[get] ?? own);
    found[get] = better;
    found[post] = is_same ? null : Math.min(own, better - weights.BEHIND);
  }
  const ranked = found.flatMap((score, entry) => {
    const named = weights.NAMED_OUTRIGHT * closeness(entries[entry], text);
    // Scores that Rust's narrower numbers cannot tell apart must tie here too.
    return score === null && !named ? [] : [{ entry, score: Math.fround((score ?? 0) + named) }];
  });
  return ranked.sort((a, b) => b.score - a.score);
}

/** BM25F, where each term of the query scores its best alternative. @param {Index} index @param {Query} query */
function textScores(index, { wants }) {
  const rarity = (/** @type {number} */ count) => Math.log(1 + (index.entries.length - count + 0.5) / (count + 0.5));
  const scores = index.entries.map(() => 0);
  for (const { weight, typed, alternatives } of wants) {
    const ceiling = typed === UNKNOWN ? Infinity : rarity(postings(index, typed).size);
    const best = new Map();
    for (const { terms, worth } of alternatives) {
      const shared = terms.map((term) => postings(index, term)).reduce(weakerOfBoth);
      const factor = worth * Math.min(rarity(shared.size), ceiling) ** index.weights.RARITY_POWER;
      for (const [entry, strength] of shared) best.set(entry, Math.max(best.get(entry) ?? 0, factor * strength));
    }
    for (const [entry, score] of best) scores[entry] += weight * score;
  }
  return scores;
}

/** How strongly each entry has a term. @param {Index} index @param {number} term */
function postings(index, term) {
  /** @type {Map<number, number>} */
  const strengths = new Map();
  const steps = index.postings[term];
  for (let at = 0, entry = 0; at < steps.length; at += 2) {
    entry += steps[at];
    strengths.set(entry, steps[at + 1]);
  }
  return strengths;
}

/** @param {Map<number, number>} a @param {Map<number, number>} b */
function weakerOfBoth(a, b) {
  const shared = [...a].filter(([entry]) => b.has(entry));
  return new Map(shared.map(([entry, strength]) => [entry, Math.min(strength, b.get(entry) ?? 0)]));
}

/** How surely the query asks for each term. @param {Query} query */
function askedTerms({ wants }) {
  /** @type {Map<number, number>} */
  const asked = new Map();
  for (const { weight, alternatives } of wants) {
    for (const { terms, worth } of alternatives) {
      for (const term of terms) asked.set(term, Math.max(asked.get(term) ?? 0, worth * Math.sqrt(weight)));
    }
  }
  return asked;
}

/** How well some terms satisfy a want, from 0 to 1. @param {Want} want @param {number[]} held */
function metBy({ alternatives }, held) {
  const met = alternatives.filter(({ terms }) => terms.every((term) => held.includes(term)));
  return Math.max(0, ...met.map(({ worth }) => worth));
}

/** The signs that tell apart operations which share their words.
 * @param {Index} index @param {Query} query @param {Map<number, number>} asked @param {Entry} entry */
function signs({ weights, fit }, query, asked, entry) {
  const { title, path } = entry;
  const covered = (/** @type {number[]} */ terms) =>
    terms.reduce((sum, term) => sum + (asked.get(term) ?? 0), 0) / Math.max(1, terms.length);
  const last = (/** @type {number} */ count) => path.slice(Math.max(0, path.length - count));
  const object = query.wants.filter(({ isObject, role }) => isObject && (role === "subject" || role === "verb"));
  const subject = object.findLast(({ role }) => role === "subject");
  const fits = fit.find(([wish, done]) => wish === query.action && done === entry.action)?.[2] ?? 0;
  const setting = { Update: 1, Perform: weights.MAY_SET, Create: weights.MAY_SET, Get: 0, List: 0, Delete: 0 };
  const fields = object.filter((want) => metBy(want, path) < 1).map((want) => metBy(want, entry.settable));
  return (
    weights.TITLE_COVERED * covered(title.length ? title : path) +
    weights.PATH_COVERED * covered(path) +
    weights.OBJECT_NAMED * (subject ? metBy(subject, last(1)) : 0) +
    weights.ACTION_FITS * query.surety * fits +
    weights.FIELD_SET * setting[query.action] * Math.max(0, ...fields) * covered(last(entry.resource_terms)) +
    weights.API_NAMED * Number(query.apis.includes(entry.api)) +
    weights.UNASKED_PATH * Math.log1p(path.length * (1 - covered(path))) +
    weights.PARENT * entry.parents +
    weights.OUTDATED * Number(entry.is_outdated)
  );
}
