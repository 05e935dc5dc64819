/** A small company wiki. */
export const HANDBOOK = {
  "ops/deploy.md": `---
title: Deploying
tags: [Ops, runbook]
---
# Deploying

Releases go out every Tuesday and Thursday, once the test suite has passed on main.

## Rolling back

To roll back a release:

1. Find the last good version with \`shipit history\`.
2. Run \`shipit revert VERSION\`.
3. Tell the release channel what you did.

## Timeouts

The limits of each stage are these.

| Stage | Timeout |
| --- | --- |
| Build | 20 minutes |
| Canary | 45 minutes |
| Full rollout | 2 hours |
`,
  "people/leave.md": `# Holidays and leave

The office is closed on public holidays. The calendar is published each December. Managers are
asked to plan cover early.

Every employee gets 27 days of paid holiday a year. Unused days expire at the end of March.
`,
  "people/expenses.md": `# Expenses

Submit receipts within 60 days. Meals on a trip are reimbursed up to 50 euros a day.
`,
  "decisions/storage.md": `# Storage decision

DEC-0054 chose PostgreSQL for billing. State files are saved with \`atomic_write_json\`.
Clients retry according to \`config.maxRetries\`.
`,
  "decisions/queue.md": `# Queue decision

DEC-0045 chose a queue. It is atomic: we write each JSON message once, with max three retries.
`,
  "helpdesk.md": "# Help desk\n\nIT answers on extension 4100.\n",
  "zh/报销.md":
    "# 差旅报销\n\n出差人员应当在回来后十个工作日内提交发票。住宿费每晚不得超过五百元。\n",
};

/** Pages that differ, for tests that need many. */
export function manyPages(
  count: number,
  text = (n: number) => `Widget ${n} is stored on shelf ${n * 7}.`,
) {
  const page = (n: number) => [`page-${n}.md`, `# Page ${n}\n\n${text(n)}\n`];
  return Object.fromEntries(Array.from({ length: count }, (_, n) => page(n)));
}
