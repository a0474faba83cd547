// The crashes and gaps that come before any figure, whichever view is open.
import { data, report } from "./data.js";
import { el, shortList } from "./dom.js";
import { prose } from "./highlight.js";
import { noteAlert } from "./links.js";
import { onlySaysWhose } from "./whose.js";

const FIRST_ALERTS = 3;
/** On a phone, three would fill the screen. */
const FIRST_NOTES = matchMedia("(width < 800px)").matches ? 1 : 3;

/** @param {boolean} ofBothSides of a diff; its other views show only the second */
export function bannerContents(ofBothSides) {
  const { diff } = data;
  const { alerts } = diff ? (ofBothSides ? diff : diff.new) : report.evidence;
  const notes = diff && ofBothSides ? diff.notes : report.notes.filter((n) => !onlySaysWhose(n));
  return [
    alerts.length &&
      shortList("div", alerts, FIRST_ALERTS, ({ incomplete, headline, detail }) =>
        el(
          incomplete ? "p.alert.error" : "p.alert",
          el("b", prose(headline)),
          detail && el("span", prose(detail)),
        ),
      ),
    notes.length && el("div.notes", shortList("div", notes, FIRST_NOTES, noteAlert)),
  ];
}
