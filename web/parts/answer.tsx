import type { Citation } from "../../src/core/passage.js";
import type { LinksByDocument } from "../../src/http/api.js";
import type { AskResult } from "../../src/service/search/results.js";
import { answerParts, quoteMarkdown } from "../markdown/excerpt.js";
import { PageContext } from "../markdown/links.js";
import { Excerpt, type Options, splitAt } from "../markdown/markdown.js";
import { addressOf, hasFilters, quoteAddress } from "../state/address.js";
import { route } from "../state/history.js";
import { Feedback } from "./feedback.js";
import { Outdated } from "./small.js";

interface Props {
  question: string;
  result: AskResult;
  links: LinksByDocument;
}

export function Answer(props: Props) {
  if (props.result.status === "answered") return <SureAnswer {...props} />;
  return props.result.possible?.length ? <PossibleAnswer {...props} /> : <NoAnswer {...props} />;
}

function SureAnswer({ question, result, links }: Props) {
  const { answer, citations } = result;
  const cite = (mark: string) => {
    const citation = citations.find(({ n }) => mark === `[${n}]`);
    if (!citation) return mark;
    const href = quoteAddress(citation, route.value.query);
    return (
      <a class="cite" href={href} aria-label={`Citation ${citation.n}: ${citation.title}`}>
        {citation.n}
      </a>
    );
  };
  const decorate: Options["decorate"] = (text, isCode) =>
    isCode ? text : splitAt(text, /((?<!\w)\[\d+\])/, cite);
  return (
    <section class="answer">
      <h2 class="label">Answer</h2>
      {answerParts(answer, citations).map(({ markdown, citation }) => (
        <PageContext.Provider
          key={markdown}
          value={{ ...citation, ...(citation && links[citation.document]) }}
        >
          <Excerpt markdown={markdown} decorate={decorate} />
        </PageContext.Provider>
      ))}
      <ol class="citations">
        {citations.map((citation) => (
          <li key={citation.n}>
            <span class="cite">{citation.n}</span>
            <Cited citation={citation} result={result} />
          </li>
        ))}
      </ol>
      <Feedback question={question} citations={citations} />
    </section>
  );
}

function PossibleAnswer({ question, result, links }: Props) {
  const { possible = [], passages } = result;
  return (
    <section class="answer possible">
      <h2 class="label">Possible answer</h2>
      <p class="quiet">Nothing answers this for certain. Check the page before you rely on it.</p>
      {possible.map((citation) => (
        <figure key={citation.n}>
          <PageContext.Provider value={{ ...citation, ...links[citation.document] }}>
            <Excerpt markdown={quoteMarkdown(citation, passages)} />
          </PageContext.Provider>
          <figcaption>
            <Cited citation={citation} result={result} />
          </figcaption>
        </figure>
      ))}
      <Feedback question={question} citations={possible} />
    </section>
  );
}

function NoAnswer({ question, result }: Props) {
  return (
    <section class="answer missing">
      <h2 class="label">No answer</h2>
      <p>{result.answer}</p>
      <p class="quiet">
        Try other words, or{" "}
        {hasFilters(route.value.query) ? (
          <a href={addressOf({ q: question })}>search without the filters</a>
        ) : (
          <a href="?view=browse">look through the pages</a>
        )}
        .
      </p>
    </section>
  );
}

function Cited({ citation, result }: { citation: Citation; result: AskResult }) {
  const { document, title, quote } = citation;
  const passages = result.passages.filter((one) => one.document === document);
  const section = passages.find(({ text }) => text.includes(quote))?.headings.at(-1);
  return (
    <>
      <a href={quoteAddress(citation, route.value.query)}>
        {title}
        {section && section !== title && ` › ${section}`}
      </a>{" "}
      <Outdated when={passages[0]?.outdated} />
    </>
  );
}
