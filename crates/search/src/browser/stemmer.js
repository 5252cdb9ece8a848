// The English stemmer of Snowball 3 (https://snowballstem.org/algorithms/english/stemmer.html), for words of a-z and
// 0-9. `Y` stands for a `y` that is a consonant.

/** @param {string} pairs `ending:replacement`, or a bare ending that is dropped */
const table = (pairs) => new Map(pairs.split(/\s+/).map((pair) => [pair.split(":")[0], pair.split(":")[1] ?? ""]));

const EXCEPTIONS = table(`skis:ski skies:sky idly:idl gently:gentl ugly:ugli early:earli only:onli singly:singl
  sky:sky news:news howe:howe atlas:atlas cosmos:cosmos bias:bias andes:andes`);
const DERIVED = table(`tional:tion enci:ence anci:ance abli:able entli:ent izer:ize ization:ize ational:ate ation:ate
  ator:ate alism:al aliti:al alli:al fulness:ful fulli:ful ousli:ous ousness:ous iveness:ive iviti:ive biliti:ble
  bli:ble ogist:og ogi:og lessli:less li`);
const ADJECTIVAL = table("tional:tion ational:ate alize:al icate:ic iciti:ic ical:ic ful ness ative");
const RESIDUAL = table("al ance ence er ic able ible ant ement ment ent ism ate iti ous ive ize ion");
/** What must stand before some of those endings. @type {Record<string, RegExp>} */
const PRECEDED = { ogi: /l$/, li: /[cdeghkmnrt]$/, ion: /[st]$/ };

const SYLLABLE = /^.*?[aeiouy][^aeiouy]/;
const PREFIX = /^(arsen|commun|emerg|gener|inter|later|organ|past|univers)/;
const SHORT_SYLLABLE = /([^aeiouy][aeiouy][^aeiouywxY]|^[aeiouy][^aeiouy]|past)$/;

/** @param {string} text */
export function englishStem(text) {
  if (text.length < 3) return text;
  const exception = EXCEPTIONS.get(text);
  if (exception) return exception;
  let word = text.replace(/^y/, "Y").replace(/([aeiouy])y/g, "$1Y");
  const r1 = (PREFIX.exec(word) ?? SYLLABLE.exec(word) ?? [word])[0].length;
  const r2 = r1 + (SYLLABLE.exec(word.slice(r1)) ?? [word])[0].length;

  word = withoutTense(withoutPlural(word), r1).replace(/(?<=.[^aeiouy])[yY]$/, "i");
  word = replaceLongest(word, DERIVED, () => r1);
  word = replaceLongest(word, ADJECTIVAL, (ending) => (ending === "ative" ? r2 : r1));
  word = replaceLongest(word, RESIDUAL, () => r2);
  const rest = word.slice(0, -1);
  const dropsE = word.endsWith("e") && (rest.length >= r2 || (rest.length >= r1 && !SHORT_SYLLABLE.test(rest)));
  const dropsL = word.endsWith("ll") && rest.length >= r2;
  return (dropsE || dropsL ? rest : word).replaceAll("Y", "y");
}

/** @param {string} word */
function withoutPlural(word) {
  if (word.endsWith("sses")) return word.slice(0, -2);
  if (/ie[ds]$/.test(word)) return word.slice(0, word.length > 4 ? -2 : -1);
  return /[aeiouy].*[^su]s$/.test(word) ? word.slice(0, -1) : word;
}

/** @param {string} word @param {number} r1 */
function withoutTense(word, r1) {
  const [, base, ending] = /^(.*?)(eedly|eed|edly|ed|ingly|ing)$/.exec(word) ?? [];
  if (!ending) return word;
  if (ending.startsWith("eed")) return base.length < r1 || /^(succ|proc|exc)$/.test(base) ? word : `${base}ee`;
  if (ending === "ing" && /^[^aeiouy]y$/.test(base)) return `${base[0]}ie`;
  if (ending === "ing" && /^(even|cann|inn|earr|herr|out)$/.test(base)) return word;
  if (!/[aeiouy]/.test(base)) return word;
  if (/(at|bl|iz)$/.test(base)) return `${base}e`;
  if (/([bdfgmnprt])\1$/.test(base)) return /^[aeo]..$/.test(base) ? base : base.slice(0, -1);
  return base.length === r1 && SHORT_SYLLABLE.test(base) ? `${base}e` : base;
}

/** @param {string} word @param {Map<string, string>} endings @param {(ending: string) => number} earliest */
function replaceLongest(word, endings, earliest) {
  const [ending] = [...endings.keys()].filter((one) => word.endsWith(one)).sort((a, b) => b.length - a.length);
  if (!ending) return word;
  const base = word.slice(0, -ending.length);
  return base.length >= earliest(ending) && (PRECEDED[ending]?.test(base) ?? true) ? base + endings.get(ending) : word;
}
