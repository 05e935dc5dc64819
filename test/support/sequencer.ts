import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Vitest starts with the largest files. These are slow for their size, and would end the run alone. */
const SLOW = ["search/handbook", "e2e/keycloak", "e2e/cli", "search/access", "e2e/s3"];

export class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isSlow = ({ moduleId }) => SLOW.some((name) => moduleId.endsWith(`/${name}.test.ts`));
    const sorted = await super.sort(files);
    return [...sorted.filter(isSlow), ...sorted.filter((file) => !isSlow(file))];
  }
}
