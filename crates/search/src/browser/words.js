// Text to words, and words to the terms that are indexed, as in words.rs.

/** @import {Action, Lexicon} from "./index.js" */
import { englishStem } from "./stemmer.js";

const LONGEST_WORD = 48;
const LETTER = /[\p{Alphabetic}\p{N}]/u;
const CAPITAL = /\p{Uppercase}/u;
const UNSPACED = Object.entries({
  han: /[々\u{3400}-\u{9fff}\u{20000}-\u{323af}]/u,
  hiragana: /[ぁ-ゟ]/u,
  katakana: /[ァ-ヺー]/u,
  hangul: /[가-힣]/u,
  thai: /[\u{e01}-\u{eff}\u{1000}-\u{109f}\u{1780}-\u{17ff}]/u,
});

/** A text's length in UTF-8, by which Rust measures it. @param {string} text */
export const bytes = (text) => new TextEncoder().encode(text).length;

/** @param {string} text */
export const isAscii = (text) => /^\p{ASCII}*$/u.test(text);

/** The script of a word's first character, if that is a letter or a digit. @param {string} word */
export function scriptOf([first]) {
  return UNSPACED.find(([, range]) => range.test(first))?.[0] ?? (LETTER.test(first) ? "spaced" : undefined);
}

/** Folds full-width and half-width forms, and drops accents. @param {string} text */
export function fold(text) {
  const apart = text.normalize("NFKD");
  return apart.replace(/[\u{300}-\u{36f}]/gu, "").normalize("NFC");
}

/** Identifiers come apart at their humps, and unspaced text wherever its script changes. @param {string} text */
export function split(text) {
  /** @type {string[]} */
  const words = [];
  const characters = [...text];
  let word = "";
  for (const [position, character] of characters.entries()) {
    const script = scriptOf(character);
    const rest = characters.slice(position, position + 3).join("");
    if (word && (script !== scriptOf(word) || startsWord(word, rest))) {
      words.push(word);
      word = "";
    }
    if (script) word += character;
  }
  return word ? [...words, word] : words;
}

/** `listUsers` and `SSHKey` are two words each, but `2FA` and `OAuth` are one.
 * @param {string} word @param {string} rest */
function startsWord(word, rest) {
  if (!CAPITAL.test([...rest][0])) return false;
  const isLong = bytes(word) > 1;
  const endsAcronym = /^(.\p{Lowercase}{2}|Id)/u.test(rest) && (isLong || word === "A");
  return endsAcronym || (isLong && !/\p{Uppercase}$/u.test(word));
}

/** The terms of one word: none for a stop word, its stem, or the bigrams of unspaced text.
 * @param {Lexicon} lexicon @param {string} word */
export function terms(lexicon, word) {
  const script = scriptOf(word) ?? "spaced";
  if (script === "spaced") {
    const lower = word.toLowerCase();
    return lexicon.lists.stopWords.includes(lower) || bytes(lower) > LONGEST_WORD ? [] : [stem(lexicon, lower)];
  }
  const characters = [...word.replace(/ー+$/, "")];
  const bigrams = characters.slice(1).map((character, before) => characters[before] + character);
  if (script === "hiragana" && characters.length < 3) return [];
  return script === "han" || script === "hangul" ? [...bigrams, ...characters] : bigrams;
}

/** @param {Lexicon} lexicon @param {string} word */
export function stem(lexicon, word) {
  if (!isAscii(word)) return word.replaceAll("ß", "ss");
  const singular = word.replace(/s$/, "");
  return /^[^aeiouy]{2,}s$/.test(word) || lexicon.lists.keptApart.includes(singular) ? singular : englishStem(word);
}

/** @param {string} word */
export const isPlural = (word) => bytes(word) > 2 && word.endsWith("s") && !/(ss|us|sis|alias)$/.test(word);

/** What a word does when it is used as a verb. @param {Lexicon} lexicon @param {string} word
 * @returns {Action | undefined} */
export const actionOf = ({ actions }, word) => (Object.hasOwn(actions, word) ? actions[word] : undefined);

/** The words that may stand for some of a query's, as in thesaurus.rs.
 * @param {Lexicon} lexicon @param {string[]} stems */
export function synonyms(lexicon, stems) {
  const phrases = (/** @type {string} */ text) => text.match(/[^\s=]+/g) ?? [];
  return lexicon.thesaurus.flatMap((line) => {
    const [sources, targets = sources] = line.split(">").map(phrases);
    return sources.flatMap((source) => {
      const places = stems.map((_, start) => find(lexicon, source, stems, start)).filter((covers) => covers.length);
      const others = targets.filter((target) => target !== source);
      return places.flatMap((covers) => others.map((phrase) => ({ covers, phrase, identical: line.startsWith("=") })));
    });
  });
}

/** The positions of a phrase's words, if it begins at `start`.
 * @param {Lexicon} lexicon @param {string} phrase @param {string[]} stems @param {number} start */
function find(lexicon, phrase, stems, start) {
  /** @type {number[]} */
  const covers = [];
  if (phrase[0] !== stems[start][0]) return covers;
  for (const word of phrase.split("-")) {
    const from = (covers.at(-1) ?? start - 1) + 1;
    const isParticle = covers.length > 0 && /^(off|out|up|down|back|away)$/.test(word);
    const distance = stems.slice(from, from + (isParticle ? 5 : 1)).indexOf(stem(lexicon, word));
    if (distance < 0) return [];
    covers.push(from + distance);
  }
  return covers;
}
