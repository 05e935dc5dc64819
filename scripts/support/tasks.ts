// Eight everyday tasks on the handbook-artsy set. Each makes the calls that an assistant would, and
// says whether their results hold what was wanted.

type Call = (tool: string, request: Record<string, unknown>) => Promise<any>;

export const BLOB = "https://github.com/artsy/README/blob/main";
export const EDITED = ["culture/slack.md", "playbooks/hokusai.md", "practices/web.md"];

const names = (pages: { document: string }[]) => pages.map(({ document }) => document);

export const TASKS: Record<string, (call: Call) => Promise<boolean>> = {
  async "Summarise a policy"(call) {
    const { documents } = await call("list_documents", { title: "conference" });
    const page = await call("read_document", { document: documents[0].document });
    return page.document === "docs:playbooks/conferences.md" && page.next_line === null;
  },

  async "What changed this week"(call) {
    const request = { updated_after: "2026-03-01", sort: "updated" };
    const { documents } = await call("list_documents", request);
    return `${names(documents).sort()}` === `${EDITED.map((id) => `docs:${id}`)}`;
  },

  async "List all playbooks"(call) {
    const { documents, total } = await call("list_documents", { under: "playbooks" });
    return total === 31 && documents.length === 31;
  },

  async "Open a URL"(call) {
    const page = await call("read_document", { document: `${BLOB}/playbooks/rfcs.md` });
    return page.document === "docs:playbooks/rfcs.md";
  },

  async "Which of two pages is current"(call) {
    const { documents } = await call("list_documents", { title: "web practice", sort: "updated" });
    const old = documents.find(({ document }: { document: string }) =>
      document.endsWith("historical/web_2015.md"),
    );
    return documents[0].document === "docs:practices/web.md" && old !== undefined;
  },

  async "Follow a link"(call) {
    const document = "/onboarding/sprint-rotation.md#readme";
    const from = await call("read_document", { document: "onboarding/README.md" });
    const page = await call("read_document", { document, relative_to: from.document });
    return from.text.includes(document) && page.document === "docs:onboarding/sprint-rotation.md";
  },

  async "Find an owner"(call) {
    const { shown } = await call("ask_knowledge", { question: "Who runs the incident review?" });
    // Either of the two sentences that the set's labels accept for this question.
    return /facilitated by an on-call engineer|One on-call engineer is selected/.test(shown);
  },

  async "Read one section of a long page"(call) {
    const request = { document: "careers/ladder.md", section: "Technical Leads" };
    const { text } = await call("read_document", request);
    return text.startsWith("## Technical Leads") && !text.includes("## Engineering Management");
  },
};
