import { expect, test } from "vitest";
import { isoDate } from "../../src/text/dates.js";
import { isOutdated } from "../../src/text/metadata.js";

test.each([
  ...["2017-05-09", "2017/5/9", "2017.05.09", "2017年5月9日", "09.05.2017", "May 9, 2017"],
  ...["9th May 2017", "Tue, 9 May 2017", "9. Mai 2017", "9-May-2017", "9 de mayo de 2017"],
])("%s is the 9th of May", (written) => expect(isoDate(written)).toBe("2017-05-09T00:00:00.000Z"));

test.each([
  ["25/12/2017", "2017-12-25T00:00:00.000Z"],
  ["12/25/2017", "2017-12-25T00:00:00.000Z"],
  ["Sept 3, 2017 at 2:30 pm", "2017-09-03T14:30:00.000Z"],
  ["2017-05-09 10:00:00 -0700", "2017-05-09T17:00:00.000Z"],
  ["2017-05-09T10:00:00.250+02:00", "2017-05-09T08:00:00.250Z"],
  ["01/02/2024", undefined],
  ["2017-02-31", undefined],
  ["2017", undefined],
  ["last week", undefined],
])("%s is %s", (written, date) => expect(isoDate(written)).toBe(date));

const marks = (line: string) => {
  const [key, value] = line.split(": ");
  return isOutdated({ properties: { [key!]: value } } as any);
};

test.each([
  ...["superseded_by: none", "deprecated: never", "draft: off", "archives: 2026", "archive: 2026"],
  ...["superseded_by: n/a", "deprecated: not yet", "deprecated: 2999-01-01", "draft: 2"],
])("%s leaves a page current", (line) => expect(marks(line)).toBe(false));

test.each([
  ...["superseded_by: new.md", "deprecated: Use the new form", "draft: true", "draft: on"],
  ...["archived: 2020-01-01", "published: off", "status: Deprecated since May"],
])("%s makes a page outdated", (line) => expect(marks(line)).toBe(true));
