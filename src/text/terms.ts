import { spellingsOf, stemOf } from "./folding.js";
import { memoizeByWord } from "./memoize.js";
import { groupedNumbersIn, numberAndUnit } from "./numbers.js";

const STOP_WORDS = new Set(
  `a about am an and any are as at be been being but by can could did do does for from had has have
  he her his how i if in into is it its me my of on or our please s she should so such t than that
  the their them then there these they this those to us was we were what when where which who whom
  whose why will with would you your`.split(/\s+/),
);

/** Words of asking, as stems. In a query they say nothing of its subject. */
const FILLERS = new Set(
  `also anyth cannot d doesn don exact explain get give happen here just kind know like ll m mani mean
  more much need now possibl re realli some someth tell thing ve want way wonder`.split(/\s+/),
);

const ASKING_PHRASES =
  /\bhow (?:often|long|soon|far)\b|\bstands? for\b|\b(?:what|where|who|when|how)s\b/gi;

const CHINESE_FILLERS =
  /请问|为什么|是什么|什么是|什么|怎么办|怎么样|怎么|怎样|如何|有哪些|哪些|哪里|是多少|多少|是否|有没有|能不能|可不可以|应该|[吗呢]/g;

/** Scripts that are written without spaces, or whose words take endings that no stemmer here knows. */
const UNSPACED =
  "\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\p{Script=Hangul}\\p{Script=Thai}ー";
/** These attach their small words to whatever follows, a Latin name too. */
const ABJADS = "\\p{Script=Arabic}\\p{Script=Hebrew}";
const WORD = `(?:(?![${UNSPACED}${ABJADS}])[\\p{L}\\p{N}\\p{M}]){1,999}`;
const TOKEN = new RegExp(
  `([${UNSPACED}]+)|(?:(?=[\\p{L}\\p{N}\\p{M}])[${ABJADS}\\p{M}]){1,999}|` +
    `${WORD}(?:(?:_+|[-.@]|::)${WORD}){0,99}(?:\\+\\+|#(?!\\w))?`,
  "gu",
);
const SEPARATOR = /[-_.:+#@]+/;
/** Soft hyphens, zero-width characters and the Arabic stretching mark lie inside words. */
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\u0640]/gu;
const CAMEL_HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const LONGEST_TERM = 128;

/**
 * The terms of a text, in order. A word gives its stem. An identifier gives its parts and itself,
 * so `maxRetries` is found by that name and by "max retries". Chinese gives characters and pairs.
 * Last come the plain digits of numbers such as 25,000, which might also be a list of two.
 */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  const plain = normalized(text);
  for (const [token, unspaced] of plain.matchAll(TOKEN)) {
    if (unspaced) addCharacters(unspaced, terms);
    else for (const term of tokenTerms(token)) terms.push(term);
  }
  for (const { digits } of groupedNumbersIn(plain)) terms.push(digits);
  return terms;
}

/** Words and identifiers as they are written. A match's group is set for unspaced text. */
export function tokensOf(text: string): Iterable<RegExpExecArray> {
  return normalized(text).matchAll(TOKEN);
}

function normalized(text: string): string {
  return text.normalize("NFKC").replace(INVISIBLE, "");
}

/** The distinct terms worth searching for. Small words count only when there is little else. */
export function queryTerms(query: string): string[] {
  const plain = query.replace(CHINESE_FILLERS, " ").replace(ASKING_PHRASES, " ");
  const terms = [...new Set(termsOf(/\p{L}/u.test(plain) ? plain : query))];
  const telling = terms.filter((term) => !isStopWord(term));
  const subject = telling.filter((term) => !FILLERS.has(term));
  // In a few keywords, such as "get pods", every word is meant.
  if (subject.length > 0 && terms.length > 3) return subject;
  return telling.length > 0 ? telling : terms;
}

export function isStopWord(term: string): boolean {
  return STOP_WORDS.has(term);
}

function addCharacters(run: string, terms: string[]): void {
  let previous = "";
  for (const character of run) {
    if (previous) terms.push(previous + character);
    terms.push(character);
    previous = character;
  }
}

const tokenTerms = memoizeByWord((written: string): string[] => {
  const token = written.replace(/^v(?=\d+\.\d)/i, "");
  const quantity = numberAndUnit(token);
  if (quantity.length > 0) return [...quantity.flatMap(tokenTerms), token.toLowerCase()];
  const terms: string[] = [];
  const parts = token.split(SEPARATOR).filter(Boolean);
  for (const part of parts) {
    const humps = numberAndUnit(part);
    if (humps.length === 0) humps.push(...part.split(CAMEL_HUMP));
    if (humps.length > 1) for (const hump of humps) terms.push(...wordTerms(hump));
    terms.push(...wordTerms(part));
    // "IT" and "WHO" are names, and keep their capitals to stand apart from the stop words.
    if (/^[A-Z]{2,}$/.test(part) && isStopWord(part.toLowerCase())) terms.push(part);
  }
  if (token !== parts[0]) terms.push(token.toLowerCase().slice(0, LONGEST_TERM));
  // A copy has no spare room, which would be most of the memory that a remembered word takes.
  return terms.slice();
});

function wordTerms(word: string): string[] {
  const lower = word.toLowerCase().slice(0, LONGEST_TERM);
  if (isStopWord(lower)) return [lower];
  return [...new Set(spellingsOf(lower).map(stemOf))].filter(Boolean);
}
