import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { outsideAddress } from "../state/address.js";

export function OutsideLink(props: { href: string; class?: string; children: ComponentChildren }) {
  return <a {...props} target="_blank" rel="noopener noreferrer" />;
}

/** Nothing for a file on the server's disk, which a browser cannot open. */
export function SourceLink({ url }: { url: string }) {
  const href = outsideAddress(url);
  return href ? <OutsideLink href={href}>Open at the source ↗</OutsideLink> : null;
}

export function Outdated({ when }: { when?: boolean }) {
  return when ? <span class="badge">Outdated</span> : null;
}

export function CopyButton({ text }: { text: string }) {
  const [outcome, setOutcome] = useState<string>();
  useEffect(() => {
    if (!outcome) return;
    const timer = setTimeout(() => setOutcome(undefined), 2500);
    return () => clearTimeout(timer);
  }, [outcome]);

  const copy = async (button: HTMLElement): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      // Browsers give no clipboard to a page on plain HTTP, but still have the older command.
      const code = button.closest(".code")?.querySelector("pre");
      if (code) getSelection()?.selectAllChildren(code);
      setOutcome(document.execCommand("copy") ? "Copied" : "Selected: copy it now");
    }
  };
  return (
    <button type="button" aria-live="polite" onClick={(event) => copy(event.currentTarget)}>
      {outcome ?? "Copy"}
    </button>
  );
}

interface CodeProps {
  text: string;
  language?: string | null;
  /** The text, with parts of it marked. */
  children?: ComponentChildren;
}

export function Code({ text, language, children = text }: CodeProps) {
  return (
    <div class="code">
      <div class="code-bar">
        <span>{language}</span>
        <CopyButton text={text} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre tabIndex={0}>
        <code>{children}</code>
      </pre>
    </div>
  );
}
