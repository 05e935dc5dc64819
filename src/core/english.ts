// Tells English from the other languages of the Latin script by their commonest small words, which
// works for a short question too. Words that are also English, or common in code, are left out.

function words(list: string): Set<string> {
  return new Set(list.split(/\s+/));
}

const ENGLISH = words(
  `the and to of for you your with that this are from how what which who where when why does can
  my it be or not should have has on at by if get`,
);

const OTHER = words(
  `der das ein eine einen einem wir sie wer wo wann warum welche welcher welches
  mein meine meinen kann muss darf soll auch gibt habe bekomme bei auf zu zum zur von dem sich werden wird sind oder nach viele
  het een niet ik hoe wat waar mijn voor zijn wordt naar bij hoeveel
  och att det jag hur vad som inte jeg hvordan hva hvad hvor ikke til af
  ja ei että miten mikä kuinka tai hogy egy nem az hogyan
  le les des un une est sont je nous vous pour dans avec sur qui quel quelle combien mon mes du au aux pas
  el los las una es del por para que cuánto quién cuándo puedo tengo hago mi hay la de en se
  um uma não como qual quanto onde posso meu dos
  il gli che sono della di quanti dove quale mio è
  și este sunt cu pentru cum
  ve bir bu için ile nedir kaç
  nie jest się jak czy na ile gdzie jsou
  yang dan untuk dengan apa bagaimana saya berapa của và không`,
);

/** These are also parts of names and of borrowed phrases, as words with accents are. */
const PARTICLES = words("de la le el der du di dos von del della los las");
/** One of these is enough. */
const UNMISTAKABLE = words("und ist ich nicht wie für qué cómo cuál cuántos cuántas dónde nasıl");
const PLAIN = /^[a-z]+$/;
/** Words in prose: neither parts of an identifier or an address, nor abbreviations. */
const WORD = /(?<![^\s("„“¿¡*])\p{Script=Latin}\p{Ll}{0,40}(?![^\s,;:?!)"”*.]|\.\S)/gu;
const SAMPLE = 2000;
/** Of its words. A table of names, or an English text with "café" in it, has fewer. */
const LEAST_SHARE = 0.08;

/** Whether a text in Latin letters is plainly in another language. Bare keywords never are. */
export function isOtherThanEnglish(text: string): boolean {
  const all = text.slice(0, SAMPLE).match(WORD) ?? [];
  let [english, other, hints] = [0, 0, 0];
  for (const [at, written] of all.entries()) {
    const word = written.toLowerCase();
    // With a capital it is likely a name, as in Los Angeles or José.
    const isName = at > 0 && word !== written;
    if (ENGLISH.has(word)) english++;
    else if (UNMISTAKABLE.has(word)) other += 2;
    else if (isName) continue;
    else if (OTHER.has(word) && !PARTICLES.has(word)) other++;
    else if (PARTICLES.has(word) || (!PLAIN.test(word) && word === written)) hints += 0.5;
  }
  const sum = other + hints;
  return sum >= (other > 0 ? 1.5 : 2) && sum > english * 2 && sum >= all.length * LEAST_SHARE;
}
