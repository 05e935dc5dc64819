/** Articles, pronouns and the like of the languages in languages.ts, less those that English uses much. */
const SMALL_WORDS = new Set(
  `der die das den dem des ein eine und ist wie wo wer wann ich wir sie aus auf bei mit von vor zum zur
  im nicht de het een van ik hoe wat waar och att det som hur var jag og til jeg hva hvad hvor hvem
  ja mikä miten az egy hol le la les un une du et est je que qui où pour el los las una es por para como
  os um uma em il di che sono și este cum ve bir bu`.split(/\s+/),
);

/** Whether a lower-case word is a small word of another language than English. */
export function isForeignSmallWord(word: string): boolean {
  return SMALL_WORDS.has(word);
}
