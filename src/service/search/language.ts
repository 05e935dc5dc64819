import type { EmbeddingProfile } from "../../core/recipe.js";
import { canRead } from "../../core/scripts.js";
import type { Scope } from "../../store/scope.js";
import { languageCodeOf, languagesNamed, sharesOf } from "../../text/page-languages.js";

/** A language with less of the text is not worth asking again in. */
const LEAST_SHARE = 0.1;

/**
 * What to tell someone who asks in a language that neither the model nor the pages have. Undefined
 * for any other question. It draws only on the pages that they may read.
 */
export async function otherLanguageAdvice(
  scope: Scope,
  { scripts }: EmbeddingProfile,
  question: string,
): Promise<string | undefined> {
  if (canRead(scripts, question)) return undefined;
  const pages = await scope.unfiltered().catalogue();
  const shares = sharesOf(pages.map(({ languages }) => languages));
  const main = [...shares].filter(([, share]) => share >= LEAST_SHARE).map(([code]) => code);
  // An index of an earlier release does not know its languages.
  if (main.length === 0 || main.includes(languageCodeOf(question))) return undefined;
  return (
    `The pages are in ${languagesNamed(main)}, and a question in another language cannot be ` +
    `matched to them. Ask again in ${languagesNamed(main.slice(0, 1))}.`
  );
}
